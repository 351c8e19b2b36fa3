package graph

import "github.com/binsize/binsize/format"

// Causes finds out why a build has the symbols that another build lacks.
//
// standsFor has format.None for each such symbol. For one that both builds have,
// it has the symbol that stands for its row, such as the first of its function.
// The result is the dominator tree of a graph in which all of those are roots. So
// a symbol that only this build has is below the one common symbol that leads
// to it, or else is at the top or below another of its kind.
func (g *Graph) Causes(standsFor []int32) *Forest {
	isRoot := g.retentionRoots()
	for symbol, representative := range standsFor {
		if representative != format.None {
			isRoot[symbol] = true
		}
	}
	var from, to []int32
	for edge, target := range g.to {
		if isRoot[target] {
			continue
		}
		source := g.from[edge]
		if standsFor[source] != format.None {
			source = standsFor[source]
		}
		from, to = append(from, source), append(to, target)
	}
	return dominators(newAdjacency(g.len(), from, to), newAdjacency(g.len(), to, from), isRoot)
}
