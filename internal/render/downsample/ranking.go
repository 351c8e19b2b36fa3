package downsample

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/base/memory"
)

// Limits name the nodes that are folded under every plan. Zero means no limit.
type Limits struct {
	MaxDepth int   // the number of levels to keep, of which a module is the first
	MinBytes int64 // the size of the smallest node to keep
}

// A Ranking holds the size classes of a tree's nodes, which a [Plan] compares
// with its threshold.
type Ranking struct {
	// FoldedNodes and FoldedBytes count what the limits fold.
	FoldedNodes, FoldedBytes int64

	tree *tree.Tree
	// node decides whether a node is folded. It is 0 if the limits fold the node.
	node []class
	// function decides a node's level of detail. It is the class of the
	// outermost function whose code the node is part of, or 0 outside code.
	function []class
}

// Rank ranks the nodes of a tree by their weights.
func Rank(t *tree.Tree, weights []int64, limits Limits) *Ranking {
	r := &Ranking{tree: t, node: memory.Zeros[class](t.Len()), function: memory.Zeros[class](t.Len())}
	withinLimits := t.Within(limits.MaxDepth, limits.MinBytes)
	inCodeSection := memory.Zeros[bool](t.Len())
	for n := int32(1); int(n) < t.Len(); n++ {
		parent, size := t.Parent[n], classOf(weights[n])

		inCodeSection[n] = inCodeSection[parent]
		switch t.Kind[n] {
		case tree.KindSection:
			inCodeSection[n] = t.ProfileOf(n).Sections[t.Ref[n]].Kind == format.SectionCode
		case tree.KindFunction:
			if inCodeSection[n] {
				r.function[n] = size
			}
		case tree.KindInlined:
			r.function[n] = r.function[parent]
		}

		switch {
		case !t.IsInput(n) && !withinLimits(n):
			r.FoldedNodes++
			if r.node[parent] != 0 { // otherwise the parent's bytes are already counted
				r.FoldedBytes += weights[n]
			}
		default:
			r.node[n] = nodeClass(weights[n], t.Kind[n] == tree.KindInlined)
		}
	}
	if t.GroupBy == tree.ByDominator {
		r.rankOwnCode()
	}
	return r
}

// rankOwnCode gives the functions of a dominator tree their classes. Such a
// tree has no sections, and a function's total includes other functions.
func (r *Ranking) rankOwnCode() {
	t, p := r.tree, r.tree.Profile
	for i, leaf := range t.Leaf {
		if leaf != format.None && t.Kind[leaf] == tree.KindFunction && p.Sections[p.Ranges.SectionID[i]].Kind == format.SectionCode {
			r.function[leaf] = classOf(t.Self[leaf])
		}
	}
}

// Keeps reports whether a plan keeps node n, provided that it keeps n's parent.
func (r *Ranking) Keeps(p Plan, n int32) bool {
	return r.node[n] != 0 && (p.Detail != ByNode || r.node[n] >= p.threshold)
}

// Detail returns the level of detail that a plan gives node n.
func (r *Ranking) Detail(p Plan, n int32) Detail {
	if p.Detail != ByNode && r.function[n] < p.threshold {
		return p.Detail + 1
	}
	return p.Detail
}

// IsCode reports whether node n is a function or an inlined call that has bytes in a code section.
func (r *Ranking) IsCode(n int32) bool { return r.function[n] != 0 }
