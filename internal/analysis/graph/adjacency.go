package graph

import "slices"

// adjacency lists the neighbours of each node, in compressed sparse row form.
type adjacency struct {
	first []int32 // where each node's neighbours start in nodes, and at last the length of nodes
	nodes []int32
}

func (a adjacency) len() int { return len(a.first) - 1 }

func (a adjacency) of(node int32) []int32 { return a.nodes[a.first[node]:a.first[node+1]] }

// firstIndexes returns where each of n keys would start if keys were sorted, and
// at last their number. Negative keys do not count.
func firstIndexes(n int, keys []int32) []int32 {
	first := make([]int32, n+1)
	for _, key := range keys {
		if key >= 0 {
			first[key+1]++
		}
	}
	for key := range n {
		first[key+1] += first[key]
	}
	return first
}

// indexesByKey lists, for each of n keys, the indexes at which keys has it. It skips negative keys.
func indexesByKey(n int, keys []int32) adjacency {
	first := firstIndexes(n, keys)
	indexes, next := make([]int32, first[n]), slices.Clone(first)
	for i, key := range keys {
		if key >= 0 {
			indexes[next[key]] = int32(i)
			next[key]++
		}
	}
	return adjacency{first, indexes}
}

// newAdjacency returns the graph of n nodes that has an edge from each from[i] to to[i].
func newAdjacency(n int, from, to []int32) adjacency {
	a := indexesByKey(n, from)
	for i, edge := range a.nodes {
		a.nodes[i] = to[edge]
	}
	return a
}

// sources returns the graph with each edge reversed.
func (g *Graph) sources() adjacency { return newAdjacency(g.len(), g.to, g.from) }
