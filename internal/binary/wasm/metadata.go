package wasm

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// tableReader is the state of one call of Metadata.
type tableReader struct {
	*module
	to       *objfile.Metadata
	space    *functionSpace
	imported []int // the import that each imported function is
}

// Metadata gives each function its size field, its type index, its table slots,
// its exports and its names. What describes the module as a whole is headers.
func (m *module) Metadata(to *objfile.Metadata, warn func(error)) {
	quiet := func(error) {} // Symbols has warned of these
	w := &tableReader{module: m, to: to, space: m.functions(quiet)}
	for _, entry := range m.imports(quiet) {
		index := to.AddImport(entry.name)
		to.ServesImport(int64(entry.from), int64(entry.to-entry.from), index)
		if entry.kind == functionKind {
			w.imported = append(w.imported, index)
		}
	}
	for _, body := range w.space.bodies {
		to.Serves(int64(body.sizeAt), int64(body.from-body.sizeAt), w.space.address(body))
	}
	for _, entry := range m.exports(quiet) {
		if entry.kind == functionKind {
			w.function(entry.from, entry.to, entry.index)
		} else {
			w.headers(entry.from, entry.to)
		}
	}
	for _, id := range []int{importSection, functionSection, exportSection, elementSection, codeSection} {
		c := m.cursor(m.known[id])
		c.ULEB() // the count
		w.headers(int(m.known[id].Offset), c.Pos())
	}
	for _, id := range []int{tableSection, memorySection, startSection, dataCountSection} {
		to.Mark(m.known[id].Offset, m.known[id].Size(), format.RangeHeaders)
	}
	for _, name := range []string{"dylink.0", "target_features", "producers", "build_id", "sourceMappingURL", "external_debug_info"} {
		to.Mark(m.custom[name].Offset, m.custom[name].Size(), format.RangeHeaders)
	}
	for _, id := range []int{typeSection, globalSection, tagSection} {
		to.Mark(m.known[id].Offset, m.known[id].Size(), format.RangeShared)
	}

	c := m.cursor(m.known[functionSection])
	readVector(&c, func(i uint64) {
		from := c.Pos()
		c.ULEB()
		w.function(from, c.Pos(), w.space.imported+i)
	})
	warnOf(warn, "FUNCTION", &c)
	m.eachRelocation(m.known[codeSection].Offset, func(r relocation) {
		to.Serves(int64(r.from), int64(r.to-r.from), m.codeBase+r.offset)
	})
	w.elements()
	w.names()
	if to.Graph != nil {
		w.addGraph()
	}
}

// function gives the bytes between two offsets to the function of an index.
func (w *tableReader) function(from, to int, index uint64) {
	if body, ok := w.space.body(index); ok {
		w.to.Serves(int64(from), int64(to-from), w.space.address(body))
	} else if index < uint64(len(w.imported)) {
		w.to.ServesImport(int64(from), int64(to-from), w.imported[index])
	}
}

func (w *tableReader) headers(from, to int) {
	if from < to {
		w.to.Mark(int64(from), int64(to-from), format.RangeHeaders)
	}
}

// elements reads the segments that list functions by index, up to the first that uses expressions.
func (w *tableReader) elements() {
	c := w.cursor(w.known[elementSection])
	readVector(&c, func(uint64) {
		from := c.Pos()
		if readElementHeader(&c) >= elementsExpressions {
			c.Failf("segments of expressions are not read")
		}
		w.functionList(&c, from, func() {})
	})
}

// functionList reads a vector whose items start with a function's index. The bytes
// from the offset from up to the first item count as headers.
func (w *tableReader) functionList(c *cursor.Cursor, from int, skipRest func()) {
	count := c.Count(c.ULEB(), 1)
	if c.Err() == nil {
		w.headers(from, c.Pos())
	}
	for range count {
		from, index := c.Pos(), c.ULEB()
		skipRest()
		if c.Err() != nil {
			return
		}
		w.function(from, c.Pos(), index)
	}
}

// names reads the name section. Names of the module, globals, segments and so on are headers.
func (w *tableReader) names() {
	const functions, locals, labels = 1, 2, 3
	for section := w.cursor(w.custom["name"]); section.Len() > 0; {
		from, id := section.Pos(), section.U8()
		c := section.Sub(section.ULEB())
		switch {
		case c.Err() != nil:
		case id == functions:
			w.functionList(&c, from, func() { readName(&c) })
		case id == locals || id == labels:
			w.functionList(&c, from, func() {
				readVector(&c, func(uint64) { c.ULEB(); readName(&c) })
			})
		default:
			w.headers(from, section.Pos())
		}
	}
}
