package report

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/render/index"
	"github.com/binsize/binsize/internal/render/view"
)

// nodes has one row for each node of the page's tree, in preorder: a node is
// followed by all its descendants. The first is the root.
type nodes struct {
	Depth []int32 `json:"depth"`
	// Name, File and Kind are indexes into page.Names. A kind is a word such as "section" or "inlined".
	Name []int32 `json:"name"`
	File []int32 `json:"file"`
	Kind []int32 `json:"kind"`
	// Tone is an index into page.Categories, or -1. Without a category file, it is a built-in category of package view.
	Tone []int32 `json:"tone"`
	// Self is the bytes that are in none of the node's children. The page adds them up.
	Self []int64 `json:"self"`
	// Only a diff has Old, which is Self in the base, and Churn, the part of those that was added or removed.
	Old   []int64 `json:"old,omitempty"`
	Churn []int64 `json:"churn,omitempty"`
}

// kindFolded is the kind of a node that stands for the folded children of its parent.
const kindFolded = "folded"

// sizes are a node's bytes. Only a diff uses old and churn.
type sizes struct{ size, old, churn int64 }

// A nodeLister builds the page's table of nodes.
type nodeLister struct {
	*view.View
	nodes nodes
	ids   []int32 // the row of each tree node that is kept

	names    *index.Table[string]
	children *tree.Children
	tones    []int32
	churn    []int64
}

// listNodes returns the nodes that the view keeps, and the row that each has.
// The folded children of a node become one child named "[other]".
func listNodes(v *view.View, names *index.Table[string]) (nodes, []int32) {
	l := &nodeLister{
		View:     v,
		ids:      make([]int32, v.Tree.Len()),
		names:    names,
		children: v.Tree.Children(),
		tones:    tones(v),
		churn:    v.Tree.Weights(),
	}
	l.addSubtree(tree.Root, 0)
	return l.nodes, l.ids
}

func (l *nodeLister) addSubtree(n, depth int32) {
	t := l.Tree
	file := ""
	if t.Kind[n].IsFunction() {
		file = l.File(l.Definition(n))
	}
	self := sizes{size: t.Self[n]}
	if t.Base != nil {
		self.old = t.Base.Self[n]
		self.churn = max(self.size-self.old, self.old-self.size)
	}
	l.ids[n] = l.add(depth, l.Label(n), file, t.Kind[n].String(), l.tones[n], self)

	var folded sizes
	for _, child := range l.children.Of(n) {
		if l.Survivor[child] == child {
			l.addSubtree(child, depth+1)
			continue
		}
		folded.size += t.Total[child]
		if t.Base != nil {
			folded.old += t.Base.Total[child]
			folded.churn += l.churn[child]
		}
	}
	if folded != (sizes{}) {
		l.add(depth+1, group.Other, "", kindFolded, l.tones[n], folded)
	}
}

// add adds a row and returns its number.
func (l *nodeLister) add(depth int32, name, file, kind string, tone int32, self sizes) int32 {
	t := &l.nodes
	t.Depth = append(t.Depth, depth)
	t.Name = append(t.Name, l.names.ID(name))
	t.File = append(t.File, l.names.ID(file))
	t.Kind = append(t.Kind, l.names.ID(kind))
	t.Tone = append(t.Tone, tone)
	t.Self = append(t.Self, self.size)
	if l.Base != nil {
		t.Old = append(t.Old, self.old)
		t.Churn = append(t.Churn, self.churn)
	}
	return int32(len(t.Depth) - 1)
}

// tones returns the category that colours each node.
func tones(v *view.View) []int32 {
	if v.Categories != nil {
		return largestCategories(v)
	}
	if v.GroupBy == tree.ByDominator {
		return ownTones(v)
	}
	t := v.Tree
	tones := make([]int32, t.Len())
	for n, kind := range t.Kind {
		node := int32(n)
		switch {
		case kind == tree.KindRoot, kind == tree.KindModule, kind == tree.KindUnnamed && t.Name(node) == group.Padding:
			tones[n] = view.CategoryPadding // which is grey
		case kind == tree.KindSection:
			tones[n] = view.SectionCategory(&t.ProfileOf(node).Sections[t.Ref[n]])
		default:
			tones[n] = tones[t.Parent[n]]
		}
	}
	return tones
}

// ownTones returns the tones of a dominator tree, which has no nodes for sections.
// A node has the tone of the section that holds most of its own bytes.
func ownTones(v *view.View) []int32 {
	t := v.Tree
	tones := slices.Repeat([]int32{view.CategoryPadding}, t.Len()) // which is grey
	largest := make([]int64, t.Len())
	for r := range v.Rows() {
		isPadding := t.Kind[r.Node] == tree.KindUnnamed && t.Name(r.Node) == group.Padding
		if r.Folded || isPadding || r.Size <= largest[r.Node] {
			continue
		}
		section, _ := v.Section(r)
		tones[r.Node], largest[r.Node] = view.SectionCategory(section), r.Size
	}
	for n := range tones {
		if v.Ranking.IsCode(int32(n)) { // a small function's symbol and unwind entries are larger than its code
			tones[n] = view.CategoryCode
		}
	}
	return tones
}

// largestCategories returns, for each node, the category that has most of its bytes.
func largestCategories(v *view.View) []int32 {
	type share struct{ node, category int32 }
	t := v.Tree
	shares := map[share]int64{}
	largest, largestBytes := make([]int32, t.Len()), make([]int64, t.Len())
	for r := range v.Rows() {
		for n := r.Node; n != format.None; n = t.Parent[n] {
			key := share{n, r.Category}
			shares[key] += r.Size
			if largestBytes[n] == 0 || shares[key] > largestBytes[n] {
				largest[n], largestBytes[n] = r.Category, shares[key]
			}
		}
	}
	return largest
}
