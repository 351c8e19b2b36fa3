package wasm

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// addGraph records the roots, and the index spaces that instructions refer to.
func (w *tableReader) addGraph() {
	graph, functions, globals := w.to.Graph, w.functionPlaces(), w.constantGlobals()
	addFunction := func(kind format.RootKind, index uint64) {
		if index < uint64(len(functions)) {
			graph.AddRoot(kind, functions[index], 0)
		}
	}
	if c := w.cursor(w.known[startSection]); c.Len() > 0 {
		addFunction(format.RootEntry, c.ULEB())
	}
	for _, export := range w.exports(func(error) {}) {
		switch {
		case export.kind == functionKind:
			addFunction(format.RootExport, export.index)
		case export.kind == globalKind && export.index < uint64(len(globals)) && globals[export.index] != 0:
			// Data is exported as a global that holds its address.
			graph.AddRoot(format.RootExport, objfile.At(globals[export.index]), 0)
		}
	}
	w.eachElement(func(index uint64) { addFunction(format.RootTable, index) })
	if !w.isMember {
		graph.Functions, graph.Globals = functions, globals
	}
}

// functionPlaces returns the function of each index.
func (w *tableReader) functionPlaces() []objfile.Place {
	space := objfile.InCode
	if w.isMember { // a library's code and data lie side by side in one address space
		space = objfile.InMemory
	}
	places := make([]objfile.Place, 0, len(w.imported)+len(w.space.bodies))
	for _, index := range w.imported {
		places = append(places, objfile.Place{Address: uint64(index), Space: objfile.InImports})
	}
	for _, body := range w.space.bodies {
		places = append(places, objfile.Place{Address: w.space.address(body), Space: space})
	}
	return places
}

// constantGlobals returns the value of each global that is an immutable integer, and 0 for the others.
func (m *module) constantGlobals() []uint64 {
	var values []uint64
	for _, entry := range m.imports(func(error) {}) {
		if entry.kind == globalKind {
			values = append(values, 0)
		}
	}
	c := m.cursor(m.known[globalSection])
	readVector(&c, func(uint64) {
		skipType(&c)
		isMutable := c.U8() != 0
		value, ok := readOffset(&c)
		if isMutable || !ok {
			value = 0
		}
		values = append(values, value)
	})
	return values
}

// The bits of an element segment's mode.
const (
	elementsPassive     = 1
	elementsExplicit    = 2 // an active segment names its table; a passive one only declares functions
	elementsExpressions = 4
)

// readElementHeader reads an element segment up to its items, and returns its mode.
func readElementHeader(c *cursor.Cursor) (mode uint64) {
	mode = c.ULEB()
	if mode&elementsPassive == 0 {
		if mode&elementsExplicit != 0 {
			c.ULEB() // the table
		}
		readOffset(c)
	}
	if mode&(elementsPassive|elementsExplicit) != 0 {
		skipType(c)
	}
	return mode
}

// eachElement visits the index of each function that an element segment can put into a table.
func (m *module) eachElement(visit func(index uint64)) {
	c := m.cursor(m.known[elementSection])
	readVector(&c, func(uint64) {
		mode := readElementHeader(&c)
		onlyDeclares := mode&elementsPassive != 0 && mode&elementsExplicit != 0
		readVector(&c, func(uint64) {
			if mode&elementsExpressions != 0 {
				if c.Len() == 0 || c.Rest()[0] != opRefFunc {
					readOffset(&c)
					return
				}
				c.U8()
			}
			if index := c.ULEB(); c.Err() == nil && !onlyDeclares {
				visit(index)
			}
			if mode&elementsExpressions != 0 {
				readOffset(&c) // the rest of the expression
			}
		})
	})
}

// functionTable returns the slots that the first element segment fills, or nil unless that is a plain list with a fixed offset.
func (m *module) functionTable() *objfile.FunctionTable {
	c := m.cursor(m.known[elementSection])
	if segments, mode := c.ULEB(), c.ULEB(); segments == 0 || mode != 0 {
		return nil
	}
	first, ok := readOffset(&c)
	if !ok {
		return nil
	}
	return &objfile.FunctionTable{First: first, Functions: func() []objfile.Symbol {
		slots, space := c, m.functions(func(error) {})
		functions := make([]objfile.Symbol, slots.Count(slots.ULEB(), 1))
		for i := range functions {
			if body, ok := space.body(slots.ULEB()); ok {
				functions[i] = objfile.Symbol{Address: space.address(body), Size: uint64(body.to - body.from)}
			}
		}
		return functions
	}}
}
