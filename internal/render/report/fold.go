package report

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/render/downsample"
)

// Each outline, and the forest of calls, is folded on its own, by the totals that
// its nodes have across all other levels. So a box is either there with all of
// its bytes, in every view, or all of them are in a box named [other].

// weights has a number for each node of the outlines and each call, which includes their descendants'.
type weights struct {
	nodes [levelCount][]int64
	calls []int64
}

// weigh adds up a number for each row.
func (f *facts) weigh(ofRow func(row int) int64) weights {
	pieces := f.pieces.Values()
	w := weights{calls: make([]int64, f.calls.len())}
	ofPiece := make([]int64, len(pieces))
	for i, r := range f.rows.keys {
		weight := ofRow(i)
		ofPiece[r.piece] += weight
		if r.call != format.None {
			w.calls[r.call] += weight
		}
	}
	for call := f.calls.len() - 1; call >= len(f.calls.roots); call-- {
		w.calls[f.calls.parent[call]] += w.calls[call]
	}
	for l := range f.outlines {
		nodes := f.outlines[l].nodes.Values
		w.nodes[l] = make([]int64, len(nodes))
		for i := range pieces {
			w.nodes[l][pieces[i].nodes[l]] += ofPiece[i]
		}
		for n := len(nodes) - 1; n > tree.Root; n-- {
			w.nodes[l][nodes[n].parent] += w.nodes[l][n]
		}
	}
	return w
}

// importance says how much a row matters: its largest size in any measure or build.
// The page of a diff shows sizes as well as changes, but a change matters more.
func (r *rows) importance(row int) int64 {
	const changeFactor = 16 // a changed byte matters as much as this many unchanged ones
	var most int64
	for _, builds := range r.sizes {
		size, old := builds[0][row], builds[len(builds)-1][row]
		most = max(most, size, old, changeFactor*min(max(size-old, old-size), 1<<40))
	}
	return most
}

// A ranking decides what each plan keeps.
type ranking struct {
	facts   *facts
	weights weights
	// allowedNodes and allowedCalls mark what is within the user's limits on depth and size.
	allowedNodes [levelCount][]bool
	allowedCalls []bool
}

// rank weighs the facts. The limits apply to the first measure, and count depth as in a tree that is grouped by.
func (f *facts) rank(limits downsample.Limits, by tree.GroupBy) *ranking {
	r := &ranking{facts: f, weights: f.weigh(f.rows.importance), allowedCalls: make([]bool, f.calls.len())}
	sizes := r.weights
	if builds := f.rows.sizes[0]; limits.MinBytes > 0 {
		sizes = f.weigh(func(row int) int64 {
			if len(builds) == 1 {
				return builds[0][row]
			}
			return max(builds[0][row]-builds[1][row], builds[1][row]-builds[0][row])
		})
	}
	isAllowed := func(depth int32, size int64) bool {
		return (limits.MaxDepth <= 0 || int(depth) <= limits.MaxDepth) && size >= limits.MinBytes
	}
	nodeDepths, callDepths := f.depths(by)
	for l, depths := range nodeDepths {
		for n, depth := range depths {
			r.allowedNodes[l] = append(r.allowedNodes[l], level(l) == byModule && depth == 1 || isAllowed(depth, sizes.nodes[l][n]))
		}
	}
	for call, depth := range callDepths {
		r.allowedCalls[call] = isAllowed(depth, sizes.calls[call])
	}
	return r
}

// depths returns the depth of each node and call in a tree that has a module at depth 1.
func (f *facts) depths(by tree.GroupBy) (ofNodes [levelCount][]int32, ofCalls []int32) {
	above := [levelCount]int32{bySection: 1, byPath: 2, byScope: 2, byDependency: 1, byKeeper: 1}
	for l := range f.outlines {
		ofNodes[l] = []int32{above[l]}
		for _, n := range f.outlines[l].nodes.Values[1:] {
			ofNodes[l] = append(ofNodes[l], ofNodes[l][n.parent]+1)
		}
	}
	holder := byPath
	if by == tree.ByScope || by == tree.ByDependency {
		holder = byScope
	}
	ofCalls = make([]int32, f.calls.len())
	for _, p := range f.pieces.Values() {
		if p.call != format.None {
			ofCalls[p.call] = max(ofCalls[p.call], ofNodes[holder][p.nodes[holder]]+1)
		}
	}
	for call := len(f.calls.roots); call < f.calls.len(); call++ {
		ofCalls[call] = ofCalls[f.calls.parent[call]] + 1
	}
	return ofNodes, ofCalls
}

// These are rough sizes in a compressed page.
const (
	pageCost     = 125_000
	inlinedCost  = 2.5
	nodeCost     = 16 // of a function or of a node of an outline, with its pieces
	nameCost     = 8
	nameByteCost = 0.03
)

// ladder returns the plans that give different pages.
func (r *ranking) ladder() downsample.Ladder {
	f := r.facts
	var costs downsample.NodeCosts
	// A name is written once, and is needed until its heaviest call is folded.
	heaviest := make([]int32, len(f.names.Values)) // that call plus one
	for call, weight := range r.weights.calls {
		if !r.allowedCalls[call] {
			continue
		}
		if f.calls.parent[call] == format.None {
			costs.Add(weight, false, nodeCost)
		} else {
			costs.Add(weight, true, inlinedCost)
		}
		if known := &heaviest[f.calls.name[call]]; *known == 0 || weight > r.weights.calls[*known-1] {
			*known = int32(call) + 1
		}
	}
	for name, call := range heaviest {
		if call != 0 {
			cost := nameCost + nameByteCost*float64(len(f.names.Values[name].text))
			costs.Add(r.weights.calls[call-1], f.calls.parent[call-1] != format.None, cost)
		}
	}
	for l := range f.outlines {
		for n, weight := range r.weights.nodes[l] {
			if r.allowedNodes[l][n] {
				costs.Add(weight, false, nodeCost)
			}
		}
	}
	return costs.Ladder(pageCost)
}

// A foldedTree is what a plan leaves of an outline or of the calls.
type foldedTree struct {
	nodes []foldedNode // parents come before their children
	into  []int32      // for each original node, the one that has its bytes: its copy, or an [other]
	// others has the [other] below each node that has one. That of the roots is at the key None.
	others map[int32]int32
}

type foldedNode struct {
	parent   int32
	original int32 // None for an [other]
}

// foldTree keeps the nodes that pass a test and whose ancestors all do. Parents must come before their children.
func foldTree(count int, parentOf func(n int) int32, keep func(n int) bool) *foldedTree {
	t := &foldedTree{into: make([]int32, count), others: map[int32]int32{}}
	for n := range count {
		parent := parentOf(n)
		if parent != format.None {
			parent = t.into[parent]
		}
		switch {
		case parent != format.None && t.isOther(parent):
			t.into[n] = parent
		case keep(n):
			t.into[n] = int32(len(t.nodes))
			t.nodes = append(t.nodes, foldedNode{parent, int32(n)})
		default:
			t.into[n] = t.other(parent)
		}
	}
	return t
}

func (t *foldedTree) isOther(n int32) bool { return t.nodes[n].original == format.None }

// other finds or adds the node for the folded children of a parent.
func (t *foldedTree) other(parent int32) int32 {
	n, ok := t.others[parent]
	if !ok {
		n = int32(len(t.nodes))
		t.nodes = append(t.nodes, foldedNode{parent, format.None})
		t.others[parent] = n
	}
	return n
}

// fold applies a plan to the outlines and to the calls.
func (r *ranking) fold(plan downsample.Plan) (outlines [levelCount]*foldedTree, calls *foldedTree) {
	f := r.facts
	for l := range f.outlines {
		nodes := f.outlines[l].nodes.Values
		isSoleModule := level(l) == byModule && len(nodes) == 2
		outlines[l] = foldTree(len(nodes), func(n int) int32 { return nodes[n].parent }, func(n int) bool {
			return n == tree.Root || isSoleModule || r.allowedNodes[l][n] && plan.KeepsNode(r.weights.nodes[l][n], false)
		})
	}
	calls = foldTree(f.calls.len(), func(n int) int32 { return f.calls.parent[n] }, func(n int) bool {
		return r.allowedCalls[n] && plan.KeepsNode(r.weights.calls[n], f.calls.parent[n] != format.None)
	})
	return outlines, calls
}
