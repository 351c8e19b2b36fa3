package tree

import "github.com/binsize/binsize/internal/base/memory"

// Survivors returns, for each node, the node that takes its bytes if only the
// nodes that pass a test remain: itself, or its nearest ancestor that remains.
// The inputs always remain, and the children of a folded node never do.
func (t *Tree) Survivors(keep func(n int32) bool) []int32 {
	into := memory.Zeros[int32](t.Len())
	for n := int32(1); int(n) < len(into); n++ {
		parent := t.Parent[n]
		if t.IsInput(n) || into[parent] == parent && keep(n) {
			into[n] = n
		} else {
			into[n] = into[parent]
		}
	}
	return into
}

// Within returns a test for the nodes that are no deeper than maxDepth, where a
// module is at depth 1, and weigh at least minBytes. Zero is no limit.
func (t *Tree) Within(maxDepth int, minBytes int64) func(n int32) bool {
	if maxDepth <= 0 && minBytes <= 0 {
		return func(int32) bool { return true }
	}
	depths, weights := t.Depths(), t.Weights()
	return func(n int32) bool { return (maxDepth <= 0 || int(depths[n]) <= maxDepth) && weights[n] >= minBytes }
}
