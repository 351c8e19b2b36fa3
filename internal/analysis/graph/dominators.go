package graph

import (
	"slices"

	"github.com/binsize/binsize/format"
)

// Forest is a set of trees over all symbols.
type Forest struct {
	Parent []int32 // of each symbol, or format.None at the top
	Order  []int32 // all symbols, each after its parent
}

// Sum returns the total of each symbol's subtree. In the dominator tree, with
// the result of [SymbolBytes], that is each symbol's retained size.
func (f *Forest) Sum(bytes []int64) []int64 {
	sums := slices.Clone(bytes)
	for _, symbol := range slices.Backward(f.Order) {
		if parent := f.Parent[symbol]; parent != format.None {
			sums[parent] += sums[symbol]
		}
	}
	return sums
}

// Dominators returns the dominator tree. A symbol is at the top if no other
// retains it: it is a root, is unreached, or is shared between those.
func (g *Graph) Dominators() *Forest { return dominators(g.targets, g.sources(), g.retentionRoots()) }

// dominators is Semi-NCA, as the package comment describes it. The roots must reach every node.
func dominators(targets, sources adjacency, isRoot []bool) *Forest {
	search := searchDepthFirst(targets, isRoot)
	semi := semidominators(search, sources, isRoot)

	forest := &Forest{Parent: make([]int32, targets.len()), Order: search.node[1:]}
	immediate := make([]int32, len(search.node)) // by number
	for w := 1; w < len(search.node); w++ {
		if semi[w] != virtualRoot {
			ancestor := search.parent[w]
			for ancestor > semi[w] {
				ancestor = immediate[ancestor]
			}
			immediate[w] = ancestor
		}
		forest.Parent[search.node[w]] = search.node[immediate[w]]
	}
	return forest
}

// virtualRoot is the number of the node that refers to all roots.
const virtualRoot = 0

// A numbering is the result of a depth-first search.
type numbering struct {
	number []int32 // of each node, from 1, in preorder
	node   []int32 // of each number; format.None for the virtual root
	parent []int32 // for each number, that of the node from which the search came
}

func searchDepthFirst(targets adjacency, isRoot []bool) numbering {
	n := targets.len()
	s := numbering{number: make([]int32, n), node: make([]int32, 1, n+1), parent: make([]int32, 1, n+1)}
	s.node[virtualRoot] = format.None

	type frame struct{ node, nextEdge int32 }
	var stack []frame
	enter := func(node, parent int32) {
		s.number[node] = int32(len(s.node))
		s.node, s.parent = append(s.node, node), append(s.parent, parent)
		stack = append(stack, frame{node, targets.first[node]})
	}
	for root := range int32(n) {
		if isRoot[root] && s.number[root] == 0 {
			enter(root, virtualRoot)
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if top.nextEdge == targets.first[top.node+1] {
				stack = stack[:len(stack)-1]
				continue
			}
			target := targets.nodes[top.nextEdge]
			top.nextEdge++
			if s.number[target] == 0 {
				enter(target, s.number[top.node])
			}
		}
	}
	return s
}

// semidominators returns, for each number, the number of its semidominator.
func semidominators(search numbering, sources adjacency, isRoot []bool) []int32 {
	semi := make([]int32, len(search.node))
	paths := compressedPaths{ancestor: slices.Clone(search.parent), least: make([]int32, len(search.node))}
	for w := int32(len(search.node)) - 1; w > virtualRoot; w-- {
		node := search.node[w]
		if isRoot[node] {
			continue // its semidominator is the virtual root, which is the zero value
		}
		semi[w] = search.parent[w]
		for _, source := range sources.of(node) {
			candidate := search.number[source]
			if candidate > w {
				candidate = paths.leastAbove(candidate, w)
			}
			semi[w] = min(semi[w], candidate)
		}
		paths.least[w] = semi[w]
	}
	return semi
}

// compressedPaths is the search tree with shortcuts. Its slices are indexed by number.
type compressedPaths struct {
	ancestor []int32
	least    []int32 // the least semidominator from a node up to its ancestor, without that ancestor's
	path     []int32 // scratch space
}

// leastAbove returns the least semidominator of v and of those of its ancestors
// whose numbers are above limit. The limit must never rise from call to call.
func (c *compressedPaths) leastAbove(v, limit int32) int32 {
	c.path = c.path[:0]
	for u := v; c.ancestor[u] > limit; u = c.ancestor[u] {
		c.path = append(c.path, u)
	}
	for _, u := range slices.Backward(c.path) {
		above := c.ancestor[u]
		c.least[u] = min(c.least[u], c.least[above])
		c.ancestor[u] = c.ancestor[above]
	}
	return c.least[v]
}
