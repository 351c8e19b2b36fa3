package breakpad

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/internal/debuginfo"
)

// callersPath stands for the file of a call until the caller's own is known.
const callersPath = debuginfo.None - 1

// body gathers the records of one FUNC.
type body struct {
	open   bool
	lo, hi uint64
	name   string
	rows   []row
	sites  []site
	spans  []span // their id is an index in sites

	lines        []debuginfo.Line
	outer, inner []span // their id is a frame
}

// row is a line record.
type row struct {
	lo, hi     uint64
	path, line int32
}

// site is an INLINE record.
type site struct {
	function, path, line int32
	parent, frame        int32 // the frame that was last made of it, and below which
}

type span struct {
	lo, hi    uint64
	depth, id int32
}

func (b *body) start(address, size uint64, name string) {
	b.open, b.lo, b.hi, b.name = true, address, address+size, name
	b.rows, b.sites, b.spans = b.rows[:0], b.sites[:0], b.spans[:0]
}

// lineTable returns the rows in order, with the gaps between them marked.
func (b *body) lineTable() []debuginfo.Line {
	if byAddress := func(x, y row) int { return cmp.Compare(x.lo, y.lo) }; !slices.IsSortedFunc(b.rows, byAddress) {
		slices.SortStableFunc(b.rows, byAddress)
	}
	b.lines = b.lines[:0]
	for i, r := range b.rows {
		b.lines = append(b.lines, debuginfo.Line{Address: r.lo, Path: r.path, Line: r.line})
		if r.lo < r.hi && (i+1 == len(b.rows) || r.hi < b.rows[i+1].lo) {
			b.lines = append(b.lines, debuginfo.Line{Address: r.hi, Path: debuginfo.None})
		}
	}
	return b.lines
}

// addInlines makes the frames below the outermost, one depth at a time. A call's
// parent is whichever holds its address one depth up. The order of the records
// does not tell: Mozilla's dump_syms merges like calls that have different parents.
func (b *body) addInlines(to *debuginfo.Builder, outermost int32) {
	slices.SortFunc(b.spans, func(x, y span) int {
		switch {
		case x.depth != y.depth:
			return int(x.depth - y.depth)
		case x.lo != y.lo:
			return cmp.Compare(x.lo, y.lo)
		}
		return int(x.id - y.id)
	})
	b.outer = append(b.outer[:0], span{lo: b.lo, hi: b.hi, id: outermost})
	for spans, depth := b.spans, int32(0); len(spans) > 0 && spans[0].depth == depth; depth++ {
		b.inner = b.inner[:0]
		parents, pos := b.outer, b.lo
		for ; len(spans) > 0 && spans[0].depth == depth; spans = spans[1:] {
			call := spans[0]
			for pos = max(pos, call.lo); pos < call.hi && len(parents) > 0 && parents[0].lo < call.hi; {
				parent := parents[0]
				if parent.hi <= pos {
					parents = parents[1:]
					continue
				}
				part := span{lo: max(pos, parent.lo), hi: min(call.hi, parent.hi), id: b.sites[call.id].below(parent.id, to)}
				to.Inline(part.id, part.lo, part.hi)
				b.inner = append(b.inner, part)
				pos = part.hi
			}
		}
		b.outer, b.inner = b.inner, b.outer
	}
}

// below returns a frame for the call with the given parent.
func (s *site) below(parent int32, to *debuginfo.Builder) int32 {
	if s.frame == debuginfo.None || s.parent != parent {
		s.parent = parent
		s.frame = to.Frame(debuginfo.Frame{Parent: parent, Function: s.function, CallPath: s.path, CallLine: s.line})
	}
	return s.frame
}
