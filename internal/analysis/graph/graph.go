// Package graph says why a symbol is in a binary, and what removing it would save.
//
// # The model
//
// The nodes are a profile's symbols, and the edges are the references that a
// linker's garbage collection follows. The roots are what the linker keeps in
// any case, such as the entry point, exports and initializers. What a set of
// symbols retains is the set itself and all that the roots no longer reach
// without it. That is more than the sum over its members: a function that two
// members call is retained by neither alone.
//
// Some symbols are reached from no root. Either the linker kept dead code, or
// extraction missed a reference. The two cannot be told apart, so every
// unreached symbol counts as a root. Whatever it refers to then stays alive, and
// a missed reference to it makes retained sizes too small instead of too large.
//
// There is one exception. A linker keeps or drops each section of an object file
// as a whole, and a library that was compiled without -ffunction-sections has
// several functions in one. Calling printf then also links the unused _printf_r,
// which as a root would keep all the formatting code alive. So where the profile
// knows that an unreached symbol shares its input section with kept ones, it
// gets an edge from each of those, called a tie, and goes when they all do.
//
// # The algorithms
//
// One symbol retains exactly those that it dominates: the symbols to which every
// path from a root leads through it. [Graph.Dominators] finds the dominator tree
// with the Semi-NCA algorithm of Georgiadis, which has three steps:
//
//  1. A depth-first search numbers the symbols, from a virtual root that refers
//     to all the real ones.
//  2. In reverse order, each symbol gets its semidominator: the lowest-numbered
//     symbol from which a path leads to it through higher-numbered ones only. As
//     in the algorithm of Lengauer and Tarjan, path compression makes this step
//     take O(E log N) time for E edges and N symbols.
//  3. In forward order, each symbol gets its immediate dominator: the nearest
//     common ancestor, in the tree built so far, of its semidominator and its
//     parent in the search. This step is quadratic for contrived graphs, and
//     linear for those of programs, whose dominator trees are shallow.
//
// No step recurses, because a linked list in a binary's data can be a path of a
// million symbols.
//
// The dominator tree says nothing about sets. [Graph.Without] answers for one set
// with a breadth-first search that avoids it, which also finds the shortest
// paths to it. [Graph.RetainedByGroup] answers for many sets at once, and visits
// only a part of the graph for each.
//
// # The limits
//
// A retained size is what a linker could drop if each function and object had a
// section of its own. Where several reached ones share a section, the linker keeps
// them all for the sake of one. Padding, debug info and other bytes without a symbol
// are never retained. A compiler that sees less code also inlines differently.
//
// If extraction misses one of several references to a symbol, the symbol is still
// reached, nothing reveals the gap, and its other users seem to retain it. A weak
// reference looks like any other, although it makes the linker keep nothing.
// References between modules are not followed: what one module exports is a root.
package graph

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/store/column"
)

// Columns is what [New] and [SymbolBytes] read.
var Columns = []column.Name{column.ReferenceTo, column.Roots, column.SymbolLinkedWith, column.RangeSymbol}

// Graph is the reference graph of a profile. It is safe for concurrent use.
type Graph struct {
	profile *format.Profile
	// An edge is an index in from and to. The rows of the references table come first, and then the ties.
	from, to []int32
	// references has the targets of the former, and an index in its nodes is an edge. targets has the ties too.
	references, targets adjacency

	kept  []bool // whether edges lead to a symbol from a root
	reach []format.Reach
}

// New returns the graph of a profile that has [Columns] loaded. It is meaningful
// only for the modules that pass [CheckModule].
func New(p *format.Profile) *Graph {
	n := p.Symbols.Len()
	g := &Graph{
		profile: p, from: slices.Clip(p.References.FromID), to: slices.Clip(p.References.ToID),
		references: adjacency{first: firstIndexes(n, p.References.FromID), nodes: p.References.ToID},
		kept:       make([]bool, n), reach: slices.Repeat([]format.Reach{format.ReachUnreached}, n),
	}
	for _, symbol := range g.keep(g.rootsWhere(func(kind format.RootKind) bool { return kind != format.RootExport })) {
		g.reach[symbol] = format.ReachReached
	}
	for _, symbol := range g.keep(p.Roots.SymbolID) {
		g.reach[symbol] = format.ReachExportsOnly
	}
	g.tieSections()
	g.targets = g.references
	if len(g.from) > p.References.Len() {
		g.targets = newAdjacency(n, g.from, g.to)
	}
	return g
}

func (g *Graph) len() int { return len(g.kept) }

// Reach says which roots reach each symbol. The result must not be changed.
func (g *Graph) Reach() []format.Reach { return g.reach }

func (g *Graph) rootsWhere(wanted func(format.RootKind) bool) []int32 {
	var symbols []int32
	for i, kind := range g.profile.Roots.Kind {
		if wanted(kind) {
			symbols = append(symbols, g.profile.Roots.SymbolID[i])
		}
	}
	return symbols
}

// keep marks as kept all that references lead to from some symbols, and returns those that were not yet.
func (g *Graph) keep(starts []int32) []int32 {
	var found []int32
	expanded := 0 // how many of those have had their targets visited
	visit := func(symbols []int32) {
		for _, symbol := range symbols {
			if !g.kept[symbol] {
				g.kept[symbol] = true
				found = append(found, symbol)
			}
		}
	}
	visit(starts)
	for expanded < len(found) {
		visit(g.references.of(found[expanded]))
		expanded++
	}
	return found
}

// retentionRoots marks the symbols that nothing else can retain: the roots, and all that no edge leads to from those.
func (g *Graph) retentionRoots() []bool {
	isRoot := make([]bool, g.len())
	for symbol, kept := range g.kept {
		isRoot[symbol] = !kept
	}
	for _, symbol := range g.profile.Roots.SymbolID {
		isRoot[symbol] = true
	}
	return isRoot
}

// SymbolBytes returns the size of each symbol with all that serves it, given a size for each range.
func SymbolBytes(p *format.Profile, rangeBytes []int64) []int64 {
	bytes := make([]int64, p.Symbols.Len())
	for i, symbol := range p.Ranges.SymbolID {
		if symbol != format.None {
			bytes[symbol] += rangeBytes[i]
		}
	}
	return bytes
}
