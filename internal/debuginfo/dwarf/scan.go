package dwarf

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/debuginfo"
)

const none = debuginfo.None

// maxNesting bounds the depth of entries. Real inline stacks reach about 50.
const maxNesting = 2000

// scanner reads one unit after another, in buffers that it reuses.
type scanner struct {
	*reader
	builder debuginfo.Builder
	lines   lineTable
	namer   namer

	unit     *unit
	linkTime bool // whether link-time optimisation made the unit
	firstErr error
	// ownPaths has the builder's index for each of the unit's file numbers, or unresolved.
	ownPaths   []int32
	otherPaths map[fileRef]int32
	uncertain  []uncertainPath
	spellings  []spelling
	functions  map[ref]int32
	movable    []movable              // functions for moveToBodies to consider
	unnamed    map[int32]*declaration // functions that have no linkage name
	origins    map[int32]*unit        // by outermost frame, after link-time optimisation

	inlines      []interval.Span // of the functions being read, outermost first
	extents      []debuginfo.Extent
	covered      []debuginfo.Extent // all code that has a function
	discardedEnd uint64             // code of discarded sections may lie below this address
}

// scope is the scan's position in the tree of entries.
type scope struct {
	frame      int32 // innermost, or none outside live code
	inFunction bool
	depth      int
}

func newScanner(r *reader) *scanner {
	return &scanner{
		reader: r, builder: debuginfo.Builder{Budget: &r.budget}, namer: newNamer(),
		otherPaths: map[fileRef]int32{}, functions: map[ref]int32{},
		unnamed: map[int32]*declaration{}, origins: map[int32]*unit{},
	}
}

// scan fills out from the entries of u. It reads as much as it can, and returns the first error.
func (s *scanner) scan(u *unit, out *debuginfo.Unit) error {
	s.reset(u)
	header, err := u.lineHeader()
	s.noteErr(err)
	if header != nil {
		s.ownPaths = append(s.ownPaths, slices.Repeat([]int32{unresolved}, len(header.files))...)
		s.builder.Spend(header.program.Len())
	}
	s.discardedEnd = 2 // linkers use both 0 and 1
	s.noteErr(s.lines.run(header, s.keepSequence, func(file uint64) int32 { return s.path(fileRef{unit: u, number: file}) }))
	for i := 0; i < len(s.lines.sequences) && s.lines.sequences[i].lo == 0; i++ {
		s.discardedEnd = max(s.discardedEnd, s.lines.sequences[i].hi)
	}
	if u.root.children {
		c := u.cursorAt(u.root.end)
		s.siblings(&c, scope{frame: none})
		if c.Err() != nil {
			s.noteErr(infoError(c.Err()))
		}
	}
	s.addUncoveredLines(out)
	s.builder.Finish(out)
	s.nameFunctions(out)
	s.moveToBodies(out)
	s.setOrigins(out)
	u.parents.release()
	return s.firstErr
}

func (s *scanner) reset(u *unit) {
	s.unit, s.firstErr = u, nil
	s.ownPaths, s.covered, s.movable = s.ownPaths[:0], s.covered[:0], s.movable[:0]
	s.linkTime, s.uncertain, s.spellings = u.isLinkTime(), nil, nil
	clear(s.otherPaths)
	clear(s.functions)
	clear(s.unnamed)
	clear(s.origins)
	s.namer.reset()
}

func (s *scanner) noteErr(err error) {
	if s.firstErr == nil {
		s.firstErr = err
	}
}

// keepSequence reports whether a line sequence that starts at an address is needed.
// Those at 0 are kept even if no code is there, since they show how far discarded code reaches.
func (s *scanner) keepSequence(address uint64) bool { return address == 0 || s.job.IsCode(address) }

// siblings reads a list of entries and all below them.
func (s *scanner) siblings(c *cursor.Cursor, at scope) {
	at.depth++
	if at.depth > maxNesting {
		c.Failf("entries nest deeper than the limit of %d", maxNesting)
	}
	// In C and C++, only a class inside a function has entries with code among its members.
	skipClasses := !at.inFunction && (s.unit.language == "c" || s.unit.language == "c++")
	var e entry
	for c.Len() > 0 && !s.builder.Exhausted() && e.begin(s.unit, c) {
		e.decode(c, &e.scan)
		if c.Err() != nil {
			return
		}
		switch {
		case e.action == actionFunction:
			s.function(&e, c, at)
		case e.action == actionInline && at.frame != none:
			s.inline(&e, c, at)
		case e.action == actionAbstract:
			s.siblings(c, scope{frame: none, inFunction: true, depth: at.depth})
		case e.action == actionDescend, e.action == actionClass && !skipClasses:
			s.siblings(c, at)
		case e.action == actionVariable:
			s.variable(&e)
			e.skipChildren(c)
		default:
			e.skipChildren(c)
		}
	}
}

func (s *scanner) function(e *entry, c *cursor.Cursor, at scope) {
	firstExtent, firstInline := len(s.extents), len(s.inlines)
	var err error
	s.extents, err = e.appendExtents(s.extents, &s.builder)
	s.noteErr(err)
	var decl declaration
	code := s.liveCode(e, s.extents[firstExtent:], &decl)
	s.covered = append(s.covered, code...)

	frame := int32(none)
	if len(code) > 0 && s.described.isFirst(code[0], &decl, s.unit) {
		frame = s.outermost(&decl, code[0])
	}
	if e.children {
		s.siblings(c, scope{frame: frame, inFunction: true, depth: at.depth})
	}
	if frame != none {
		for _, span := range s.inlines[firstInline:] {
			s.builder.Inline(span.ID, span.Lo, span.Hi)
		}
		for _, part := range code {
			var rows []debuginfo.Line
			if seq := s.lines.find(part, decl.line); seq != nil {
				seq.used, rows = true, s.lines.rowsOf(seq)
			}
			s.builder.Code(frame, part.Lo, part.Hi, rows)
		}
		s.builder.EndFunction()
	}
	s.extents, s.inlines = s.extents[:firstExtent], s.inlines[:firstInline]
}

func (s *scanner) inline(e *entry, c *cursor.Cursor, at scope) {
	first := len(s.extents)
	var err error
	s.extents, err = e.appendExtents(s.extents, &s.builder)
	s.noteErr(err)
	if len(s.extents) > first || e.children {
		frame := debuginfo.Frame{Parent: at.frame, Function: s.inlinedFunction(e), CallPath: none, CallLine: int32(e.number(atCallLine))}
		if e.has.has(atCallFile) {
			frame.CallPath = s.path(fileRef{unit: s.unit, number: e.number(atCallFile)})
		}
		at.frame = s.builder.Frame(frame)
	}
	for _, part := range s.extents[first:] {
		s.inlines = append(s.inlines, interval.Span{Lo: part.Lo, Hi: part.Hi, ID: at.frame})
	}
	s.extents = s.extents[:first]
	if e.children {
		s.siblings(c, at)
	}
}

// addUncoveredLines records the unit's extents, and the lines of code that no function entry covers.
func (s *scanner) addUncoveredLines(out *debuginfo.Unit) {
	slices.SortFunc(s.covered, func(a, b debuginfo.Extent) int { return cmp.Compare(a.Lo, b.Lo) })
	covered := s.covered
	for i := range s.lines.sequences {
		seq := &s.lines.sequences[i]
		if seq.lo <= 1 && !seq.used {
			continue
		}
		out.Extents = append(out.Extents, debuginfo.Extent{Lo: seq.lo, Hi: seq.hi})
		for len(covered) > 0 && covered[0].Hi <= seq.lo {
			covered = covered[1:]
		}
		pos := seq.lo
		for _, part := range covered {
			if part.Lo >= seq.hi {
				break
			}
			s.builder.Code(none, pos, part.Lo, s.lines.rowsOf(seq))
			pos = max(pos, part.Hi)
		}
		s.builder.Code(none, pos, seq.hi, s.lines.rowsOf(seq))
	}
}
