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
	for n, survivor := range into {
		if int(survivor) != n {
			into[n] = into[survivor]
			out.Folded[into[n]] += t.Self[n]
		} else {
			parent := t.Parent[n]
			if n != Root {
				parent = into[parent]
			}
			into[n] = out.add(parent, t.Kind[n], t.Ref[n])
			out.Total = append(out.Total, t.Total[n])
			out.Folded = append(out.Folded, 0)
			if t.Folded != nil {
				out.Folded[into[n]] = t.Folded[n]
			}
		}
		out.Self[into[n]] += t.Self[n]
	}
	out.Leaf = slices.Clone(t.Leaf)
	for i, leaf := range out.Leaf {
		if leaf != format.None {
			out.Leaf[i] = into[leaf]
		}
	}
	return out
}

// Limit folds the nodes that are deeper than maxDepth, where a module is at
// depth 1, or that hold fewer than minBytes. Zero is no limit.
func (t *Tree) Limit(maxDepth int, minBytes int64) *Tree {
	if maxDepth <= 0 && minBytes <= 0 {
		return t
	}
	depths := t.Depths()
	return t.Fold(func(n int32) bool {
		return (maxDepth <= 0 || int(depths[n]) <= maxDepth) && t.Total[n] >= minBytes
	})
}
