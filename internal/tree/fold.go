package tree

import (
	"slices"

	"github.com/binsize/binsize/format"
)

// Survivors returns, for each node, the node that takes its bytes if only the
// nodes that pass a test remain: itself, or its nearest ancestor that remains.
// Modules always remain, and the children of a folded node never do.
func (t *Tree) Survivors(keep func(n int32) bool) []int32 {
	into := make([]int32, t.Len())
	for n := int32(1); int(n) < len(into); n++ {
		parent := t.Parent[n]
		if parent == Root || into[parent] == parent && keep(n) {
			into[n] = n
		} else {
			into[n] = into[parent]
		}
	}
	return into
}

// Fold returns a tree of the survivors of a test, which keep their totals.
func (t *Tree) Fold(keep func(n int32) bool) *Tree {
	out := &Tree{Profile: t.Profile, labels: t.labels}
	into := t.Survivors(keep)
	into[Root] = out.add(format.None, KindRoot, t.Ref[Root])
	out.Folded = []int64{0}
	for n := 1; n < len(into); n++ {
		if int(into[n]) != n {
			into[n] = into[into[n]]
			out.Folded[into[n]] += t.Self[n]
			continue
		}
		into[n] = out.add(into[t.Parent[n]], t.Kind[n], t.Ref[n])
		out.Folded = append(out.Folded, 0)
		if t.Folded != nil {
			out.Folded[into[n]] = t.Folded[n]
		}
	}
	out.Self, out.Total, out.Leaf = out.gather(into, t.Self, t.Leaf)
	if t.Base != nil {
		out.Base = &Base{Profile: t.Base.Profile}
		out.Base.Self, out.Base.Total, out.Base.Leaf = out.gather(into, t.Base.Self, t.Base.Leaf)
	}
	return out
}

// gather carries another tree's bytes and leaves over to t, given the node that each of its nodes became.
func (t *Tree) gather(into []int32, from []int64, leaves []int32) (self, total []int64, leaf []int32) {
	self = make([]int64, t.Len())
	for n, bytes := range from {
		self[into[n]] += bytes
	}
	leaf = slices.Clone(leaves)
	for i, n := range leaf {
		if n != format.None {
			leaf[i] = into[n]
		}
	}
	return self, t.totals(self), leaf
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
