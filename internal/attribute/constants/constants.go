// Package constants finds the users of a binary's anonymous data.
//
// The data that no symbol covers consists of string literals, jump tables and
// constant pools. This package splits those gaps of the reference graph
// at each address that is referred to, and then traces each piece back to the
// functions and variables that use it, through other constants if necessary.
package constants

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/references"
)

// These values replace a user or a unit when there is not exactly one.
const (
	None    = format.None
	Several = -2
)

// Node is what the caller knows of a node of the graph that is not a gap.
type Node struct {
	// User is the caller's id for the symbol, or None for an import. All parts of a split function have the same one.
	User int32
	Unit int32 // or None
	// Counted says that the symbol's language stores a string with its length and
	// without a terminator, as Rust and Go do.
	Counted bool
}

// Constant is a piece of anonymous data that something refers to, or that looks like text.
type Constant struct {
	references.Place // in a gap
	Size             uint32
	User             int32  // or None or Several
	Unit             int32  // of all its users, or None or Several
	Text             string // quoted and shortened; empty if the constant is not a string

	// Standalone says that it is a symbol of its own, because it is large or its
	// users are not exactly one. If it is not a string, Name is the symbol's name.
	Standalone bool
	Name       string
	// Holder is the index of the standalone constant that all its users reach it through, or None.
	Holder int32
	// Marked says that it is a table that the linker assembled. The code that refers to it is not its user.
	Marked bool
}

// Result holds the constants, and the units that follow from references.
type Result struct {
	Constants []Constant // in order of place
	// Units has a unit for each of the caller's nodes. A variable or an import that had
	// none gets the unit that all its users are in, or None, or Several.
	Units []int32
}

// finder is the state of one call of Find.
type finder struct {
	graph     *references.Graph
	nodes     []Node
	constants []Constant
}

// Find returns a binary's constants and their users. nodes has an entry for each node of the graph that is not a gap.
func Find(graph *references.Graph, nodes []Node) Result {
	f := &finder{graph: graph, nodes: nodes}
	f.cut()
	result := f.follow()
	f.nameStandalone()
	return result
}

// usesData reports whether a reference into a gap shows that a constant lies there.
// In code, only a load does: an address that is taken may be that of more code.
func (f *finder) usesData(r *references.Reference) bool {
	return r.Access || !f.graph.Nodes[r.To.Node].Code
}
