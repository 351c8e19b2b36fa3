package graph

import (
	"slices"

	"github.com/binsize/binsize/format"
)

// FillReach sets the column Reach of a profile's symbols, unless no module has a graph.
func (g *Graph) FillReach() {
	if !g.coversAnyModule() {
		return
	}
	reach := slices.Clone(g.reach)
	for _, symbol := range g.uncoveredSymbols() {
		reach[symbol] = format.ReachUnknown
	}
	g.profile.Symbols.Reach = reach
}

// RetentionColumns returns the columns KeptBy and RetainedBytes of a profile's
// symbols. They are nil if no module has a graph.
func (g *Graph) RetentionColumns() (keptBy []int32, retainedBytes []int64) {
	if !g.coversAnyModule() {
		return nil, nil
	}
	tree := g.Dominators()
	retainedBytes = tree.Sum(SymbolBytes(g.profile, g.profile.Ranges.Size))
	for _, symbol := range g.uncoveredSymbols() {
		retainedBytes[symbol] = format.None
	}
	return tree.Parent, retainedBytes
}

func (g *Graph) coversAnyModule() bool { return g.len() > 0 && CheckAny(g.profile) == nil }

// uncoveredSymbols returns the symbols of the modules that have no graph.
func (g *Graph) uncoveredSymbols() []int32 {
	p := g.profile
	var symbols []int32
	for symbol, section := range p.Symbols.SectionID {
		if CheckModule(p, p.Sections[section].ModuleID) != nil {
			symbols = append(symbols, int32(symbol))
		}
	}
	return symbols
}
