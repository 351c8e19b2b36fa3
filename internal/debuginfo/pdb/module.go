package pdb

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// The kinds of symbol record, which cvinfo.h calls S_.
const (
	symEnd           = 0x0006
	symThunk         = 0x1102
	symBlock         = 0x1103
	symWith          = 0x1104
	symLocalData     = 0x110c
	symGlobalData    = 0x110d
	symPublic        = 0x110e
	symLocalProc     = 0x110f
	symGlobalProc    = 0x1110
	symLocalThread   = 0x1112
	symGlobalThread  = 0x1113
	symCompile2      = 0x1116
	symGlobalManaged = 0x112a
	symLocalManaged  = 0x112b
	symTrampoline    = 0x112c
	symSeparatedCode = 0x1132
	symCompile3      = 0x113c
	symEnvironment   = 0x113d
	symLocalProcID   = 0x1146
	symGlobalProcID  = 0x1147
	symBuildInfo     = 0x114c
	symInlineSite    = 0x114d
	symInlineSiteEnd = 0x114e
	symProcIDEnd     = 0x114f
	symInlineSite2   = 0x115d
)

// languages are the values of CV_CFL_LANG.
var languages = map[uint8]string{
	0x00: "c", 0x01: "c++", 0x02: "fortran", 0x03: "asm", 0x04: "pascal",
	0x11: "objective-c", 0x12: "objective-c++", 0x13: "swift", 0x15: "rust", 0x16: "go", 'D': "d",
}

const none = debuginfo.None

// procedure is a function or a thunk.
type procedure struct {
	span
	name      string
	signature uint32 // the index of its type
	separated []span // the parts that lie elsewhere, such as cold code
	// Its inline sites form a linked list, in which each comes after its parent.
	firstSite, lastSite int32
	path                int32
}

// site is an inlined call.
type site struct {
	annotations  []byte
	inlinee      uint32
	parent, next int32
	part         uint32 // of the procedure that its offsets count from, until annotations say otherwise

	depth      int32
	first, end int32 // its range of stackBuffers.pieces
}

// scope says what encloses a record.
type scope struct {
	procedure, site int32
	part            uint32
}

type staticVariable struct {
	variable
	procedure int32
}

// worker reads modules one after another, in buffers that it reuses.
type worker struct {
	namer
	builder debuginfo.Builder
	unit    *debuginfo.Unit

	procedures []procedure
	sites      []site
	variables  []staticVariable
	scopes     []scope
	statics    map[uint32]bool // where variables start

	lineInfo
	stackBuffers
}

func newWorker(r *reader) *worker {
	w := &worker{namer: namer{reader: r, speller: speller{table: &r.types}}}
	w.builder.Budget = &r.budget
	w.paths, w.inlinees, w.statics = map[uint32]int32{}, map[uint32]inlinee{}, map[uint32]bool{}
	return w
}

// read returns as much of a module as it can, even with an error.
func (w *worker) read(index int) (*debuginfo.Unit, error) {
	const signatureSize = 4
	m := &w.modules[index]
	w.unit = &debuginfo.Unit{Object: srcpath.Clean(m.object), Archive: srcpath.Clean(m.library), Evidence: format.EvidencePDB}
	w.procedures, w.sites, w.variables, w.scopes = w.procedures[:0], w.sites[:0], w.variables[:0], w.scopes[:0]
	symbolsErr := m.stream.records(signatureSize, m.symbolsSize, w.visit)
	linesErr := w.readLineInfo(m)
	// With /d1trimfile, lines have a shorter path than the command line. One file must have one name.
	inLines := w.sourceLike(m.object)
	if w.unit.Source == "" || srcpath.IsAbs(inLines) && strings.HasSuffix(w.unit.Source, inLines) {
		w.unit.Source = inLines
	}
	for i := 0; i < len(w.procedures) && !w.builder.Exhausted(); i++ {
		w.addProcedure(&w.procedures[i])
	}
	w.addLooseLines()
	w.addVariables(w.globals[index])
	return w.builder.Finish(w.unit), cmp.Or(symbolsErr, linesErr)
}

// addVariables adds the module's own variables, and the global ones that do not repeat those.
// No record says where one is defined, so it gets the file of its function or of the module.
func (w *worker) addVariables(globals []variable) {
	clear(w.statics)
	source := w.builder.Path(w.unit.Source)
	for _, v := range w.variables {
		w.statics[v.rva] = true
		path := source
		if v.procedure != none {
			p := &w.procedures[v.procedure]
			path = p.path
			if w.hasOverloads() {
				v.name = p.name + "::" + v.name
			}
		}
		w.addVariable(&w.builder, v.variable, path)
	}
	for _, v := range globals {
		if !w.statics[v.rva] {
			w.addVariable(&w.builder, v, source)
		}
	}
}

// hasOverloads reports whether the module's functions need their parameters to tell them apart.
func (w *worker) hasOverloads() bool { return strings.HasSuffix(w.unit.Language, "c++") }

func (w *worker) scope() scope {
	if len(w.scopes) == 0 {
		return scope{procedure: none, site: none}
	}
	return w.scopes[len(w.scopes)-1]
}

func (w *worker) visit(_ int64, kind uint16, body []byte) {
	c := cursor.Little(body)
	switch kind {
	case symGlobalProc, symLocalProc, symGlobalProcID, symLocalProcID:
		w.scopes = append(w.scopes, w.readProcedure(&c, kind == symGlobalProcID || kind == symLocalProcID))
	case symThunk:
		c.Skip(12)
		offset, number, size, _ := c.U32(), c.U16(), c.U16(), c.U8()
		w.scopes = append(w.scopes, w.newProcedure(w.sections.span(number, offset, uint32(size)), c.CString(), 0))
	case symTrampoline:
		w.readTrampoline(&c)
	case symSeparatedCode:
		w.scopes = append(w.scopes, w.readSeparatedCode(&c))
	case symInlineSite, symInlineSite2:
		w.scopes = append(w.scopes, w.readSite(&c, kind == symInlineSite2))
	case symBlock, symWith, symGlobalManaged, symLocalManaged:
		w.scopes = append(w.scopes, w.scope())
	case symEnd, symInlineSiteEnd, symProcIDEnd:
		w.scopes = w.scopes[:max(0, len(w.scopes)-1)]
	case symGlobalData, symLocalData, symGlobalThread, symLocalThread:
		if v, ok := w.readVariable(c); ok && !v.isLabel() {
			w.variables = append(w.variables, staticVariable{v, w.scope().procedure})
		}
	case symCompile2, symCompile3:
		w.unit.Language = cmp.Or(w.unit.Language, languages[c.U8()])
	case symBuildInfo:
		w.readBuildInfo(c.U32())
	case symEnvironment:
		w.readEnvironment(&c)
	}
}

func (w *worker) readProcedure(c *cursor.Cursor, byID bool) scope {
	c.Skip(12)
	size := c.U32()
	c.Skip(8)
	signature, offset, number, _ := c.U32(), c.U32(), c.U16(), c.U8()
	if byID {
		_, id := w.ids.record(signature)
		_, signature = id.U32(), id.U32()
	}
	return w.newProcedure(w.sections.span(number, offset, size), c.CString(), signature)
}

func (w *worker) newProcedure(at span, name string, signature uint32) scope {
	if at.empty() {
		return scope{procedure: none, site: none}
	}
	w.procedures = append(w.procedures, procedure{span: at, name: name, signature: signature, firstSite: none, lastSite: none})
	return scope{procedure: int32(len(w.procedures) - 1), site: none}
}

func (w *worker) readTrampoline(c *cursor.Cursor) {
	kind, size, offset, _, number := c.U16(), c.U16(), c.U32(), c.U32(), c.U16()
	name := "incremental linking thunk"
	if kind != 0 {
		name = "branch island"
	}
	w.newProcedure(w.sections.span(number, offset, uint32(size)), name, 0)
}

// readSeparatedCode adds a part to the procedure that it lies in or follows.
func (w *worker) readSeparatedCode(c *cursor.Cursor) scope {
	c.Skip(8)
	size, _, offset, parentOffset, number, parentNumber := c.U32(), c.U32(), c.U32(), c.U32(), c.U16(), c.U16()
	parent := w.sections.span(parentNumber, parentOffset, 1).lo
	for i := len(w.procedures) - 1; i >= 0; i-- {
		if p := &w.procedures[i]; p.contains(parent) || slices.ContainsFunc(p.separated, func(s span) bool { return s.contains(parent) }) {
			p.separated = append(p.separated, w.sections.span(number, offset, size))
			return scope{procedure: int32(i), site: none, part: uint32(len(p.separated))}
		}
	}
	return scope{procedure: none, site: none}
}

func (w *worker) readSite(c *cursor.Cursor, counted bool) scope {
	within := w.scope()
	if within.procedure == none {
		return within
	}
	c.Skip(8)
	inlinee := c.U32()
	if counted {
		c.Skip(4)
	}
	w.sites = append(w.sites, site{annotations: c.Rest(), inlinee: inlinee, parent: within.site, next: none, part: within.part})
	within.site = int32(len(w.sites) - 1)
	p := &w.procedures[within.procedure]
	if p.lastSite == none {
		p.firstSite = within.site
	} else {
		w.sites[p.lastSite].next = within.site
	}
	p.lastSite = within.site
	return within
}

// readBuildInfo takes the source file from a compiler's working folder, program and input.
func (w *worker) readBuildInfo(id uint32) {
	if kind, c := w.ids.record(id); kind == leafBuildInfo && c.U16() >= 3 {
		dir, _, source := w.appendString(nil, c.U32(), 0), c.U32(), w.appendString(nil, c.U32(), 0)
		w.setSource(string(dir), string(source))
	}
}

// readEnvironment is readBuildInfo for assemblers and older compilers.
func (w *worker) readEnvironment(c *cursor.Cursor) {
	c.Skip(1)
	var dir, source string
	for key := c.CString(); key != ""; key = c.CString() {
		switch value := c.CString(); key {
		case "cwd":
			dir = value
		case "src":
			source = value
		}
	}
	w.setSource(dir, source)
}

func (w *worker) setSource(dir, source string) {
	if source != "" && w.unit.Source == "" {
		w.unit.Source = srcpath.Join(dir, source)
	}
}
