package report

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/render/index"
	"github.com/binsize/binsize/internal/render/view"
)

// kindFolded is the kind of a node that stands for the folded children of its parent.
const kindFolded = "folded"

// A nodeList builds the page's table of nodes.
type nodeList struct {
	nodes
	names  index.Table[string]
	isDiff bool
}

// add adds an empty node and returns its id.
func (l *nodeList) add(parent int32, name, file, kind string, tone int32) int32 {
	l.Parent = append(l.Parent, parent)
	l.Name = append(l.Name, l.names.ID(name))
	l.File = append(l.File, l.names.ID(file))
	l.Kind = append(l.Kind, l.names.ID(kind))
	l.Tone = append(l.Tone, tone)
	l.Size = append(l.Size, 0)
	if l.isDiff {
		l.Old = append(l.Old, 0)
		l.Churn = append(l.Churn, 0)
	}
	return int32(len(l.Parent) - 1)
}

// listNodes returns the nodes that the view keeps, and the strings that they
// refer to. The folded children of a node become one child named "[other]".
func listNodes(v *view.View) (nodes, []string) {
	t := v.Tree
	list := nodeList{isDiff: t.Base != nil}
	tones, churn := tones(v), t.Weights()

	keepsChild := make([]bool, t.Len())
	for n := int32(1); int(n) < t.Len(); n++ {
		if v.Survivor[n] == n {
			keepsChild[t.Parent[n]] = true
		}
	}
	ids := make([]int32, t.Len())      // the page's id for each node that is kept
	otherIDs := make([]int32, t.Len()) // the id of each node's "[other]" child, or 0
	for n := range int32(t.Len()) {
		var id int32
		switch parent := t.Parent[n]; {
		case n == tree.Root:
			id = list.add(format.None, "all", "", t.Kind[n].String(), tones[n])
		case v.Survivor[n] == n:
			file := ""
			if t.Kind[n].IsFunction() {
				file = v.File(v.Definition(n))
			}
			id = list.add(ids[parent], v.Label(n), file, t.Kind[n].String(), tones[n])
			ids[n] = id
		case v.Survivor[n] == parent && keepsChild[parent]: // a node that lost all its children looks like a leaf
			if otherIDs[parent] == 0 {
				otherIDs[parent] = list.add(ids[parent], group.Other, "", kindFolded, tones[parent])
			}
			id = otherIDs[parent]
		default:
			continue
		}
		list.Size[id] += t.Total[n]
		if list.isDiff {
			list.Old[id] += t.Base.Total[n]
			list.Churn[id] += churn[n]
		}
	}
	return list.nodes, list.names.Values()
}

// tones returns the category that colours each node.
func tones(v *view.View) []int32 {
	if v.Categories != nil {
		return largestCategories(v)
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
