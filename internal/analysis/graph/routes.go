package graph

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
)

// Routes has a shortest path to every symbol, from the best [Origin] that reaches it.
type Routes struct {
	// Last is the last edge on each symbol's path. Its From is format.None if the path starts at the symbol.
	Last []Edge
	// Order lists all symbols by origin, and then by the length of their paths.
	Order []int32
}

// Routes finds the paths to all symbols at once. The profile must have [RemovalColumns] loaded.
func (g *Graph) Routes() Routes {
	arrivals := g.Without(make([]bool, g.profile.Ranges.Len())).arrivals
	routes := Routes{Last: make([]Edge, g.len()), Order: make([]int32, g.len())}
	for symbol := range int32(g.len()) {
		routes.Order[symbol] = symbol
		routes.Last[symbol] = Edge{From: format.None, To: symbol, Offset: format.None}
		if edge := arrivals[symbol].edge; edge != format.None {
			routes.Last[symbol] = g.edge(edge)
		}
	}
	slices.SortFunc(routes.Order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(arrivals[a].origin, arrivals[b].origin), cmp.Compare(arrivals[a].length, arrivals[b].length), cmp.Compare(a, b))
	})
	return routes
}
