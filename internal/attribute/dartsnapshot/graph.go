package dartsnapshot

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
)

// addReferences adds the edges that lead from one symbol to another.
//
// A method that is called through the dispatch table is in the snapshot because its
// class is. So it gets a reference from its class, and none from the table.
func (w *writer) addReferences() {
	h := w.heap
	var references []builder.Reference
	add := func(from, to int32, kind format.ReferenceKind) {
		if from != none && w.symbolOf[from] != none && w.symbolOf[to] != none && w.symbolOf[from] != w.symbolOf[to] {
			references = append(references, builder.Reference{
				From: w.firstSymbol + w.symbolOf[from], To: w.firstSymbol + w.symbolOf[to], Offset: none, Kind: kind,
			})
		}
	}
	for from := range int32(len(h)) {
		isDispatchTable := w.tables[from] == dispatchTable
		for _, e := range h[from].edges {
			switch {
			case isDispatchTable:
				add(h.classOf(h.ownerOf(e.to)), e.to, format.ReferenceMethod)
			case h.is(from, "Array") && h.is(e.to, "Code"): // a function's list of the code that it calls
				add(from, e.to, format.ReferenceCall)
			default:
				add(from, e.to, format.ReferencePointer)
			}
		}
	}
	w.b.AddReferences(references)
}

// addRoots adds the program's main function, and the objects that the VM keeps itself.
func (w *writer) addRoots() {
	h := w.heap
	mainLibrary := int32(none)
	for _, e := range h[root].edges {
		if e.property == "root_library_" {
			mainLibrary = e.to
		}
		if w.symbolOf[e.to] != none {
			w.b.AddRoot(w.firstSymbol+w.symbolOf[e.to], format.RootRuntime)
		}
	}
	for id := range int32(len(h)) {
		if h.is(id, "Function") && w.symbolOf[id] != none && w.symbols[w.symbolOf[id]].name == "main" && h.libraryOf(id) == mainLibrary {
			w.b.AddRoot(w.firstSymbol+w.symbolOf[id], format.RootEntry)
		}
	}
}
