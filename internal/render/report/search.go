package report

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/render/index"
	"github.com/binsize/binsize/internal/render/view"
)

// The page's search takes the same bytes as [selection.Index.Grep]: those with
// a function or a file in their stack that matches. The tree has most of those
// names, as the name and file of a node and of its ancestors. The tables here
// have the rest, such as aliases, and lines that are in another file than their function.

// terms is a set of linked lists of names. A row comes after the row that it links to.
type terms struct {
	Name []int32 `json:"name"` // an index into page.Names
	Next []int32 `json:"next"` // the rest of the list, or -1
}

// parts has the parts of nodes' own bytes that further names apply to, ordered by node.
type parts struct {
	Skip  []int32 `json:"skip"`  // the part's node, minus that of the previous part
	Terms []int32 `json:"terms"` // the start of its list in terms
	Size  []int64 `json:"size"`
	Old   []int64 `json:"old,omitempty"`
}

type term struct{ name, next int32 }

type part struct{ node, terms int32 }

// listParts returns the names that the tree lacks. ids has the row of each tree node that is kept.
func listParts(v *view.View, ids []int32, names *index.Table[string]) (terms, parts) {
	var lists index.Table[term]
	var found index.Table[part]
	var bytes []sizes // for each part that was found
	for b := range v.Builds {
		build := &v.Builds[b]
		finder := newTermFinder(v, build, &lists, names)
		for i, leaf := range build.Leaves {
			if leaf == format.None || v.Survivor[leaf] != leaf {
				continue
			}
			list := finder.ofRange(i)
			if list == format.None {
				continue
			}
			id, added := found.Add(part{ids[leaf], list})
			if added {
				bytes = append(bytes, sizes{})
			}
			if b == 0 {
				bytes[id].size += build.Bytes[i]
			} else {
				bytes[id].old += build.Bytes[i]
			}
		}
	}

	t := terms{Name: []int32{}, Next: []int32{}}
	for _, term := range lists.Values() {
		t.Name = append(t.Name, term.name)
		t.Next = append(t.Next, term.next)
	}
	return t, orderParts(found.Values(), bytes, v.Base != nil)
}

func orderParts(found []part, bytes []sizes, isDiff bool) parts {
	order := make([]int, len(found))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(found[a].node, found[b].node), cmp.Compare(a, b)) })

	p := parts{Skip: []int32{}, Terms: []int32{}, Size: []int64{}}
	var previous int32
	for _, i := range order {
		p.Skip = append(p.Skip, found[i].node-previous)
		previous = found[i].node
		p.Terms = append(p.Terms, found[i].terms)
		p.Size = append(p.Size, bytes[i].size)
		if isDiff {
			p.Old = append(p.Old, bytes[i].old)
		}
	}
	return p
}

// A termFinder finds the names of one build's ranges that the tree lacks.
type termFinder struct {
	view    *view.View
	profile *format.Profile
	owners  []int32 // the function that the tree places each stack under
	aliases map[int32][]int32

	lists  *index.Table[term]
	names  *index.Table[string]
	stacks []int32 // the list of each stack, or notFound
}

const notFound = -2

func newTermFinder(v *view.View, build *view.Build, lists *index.Table[term], names *index.Table[string]) *termFinder {
	p := build.Profile
	owners := selection.NewIndex(p, v.PlacesInlined()).Owners()
	f := &termFinder{
		view:    v,
		profile: p,
		owners:  owners,
		aliases: map[int32][]int32{},
		lists:   lists,
		names:   names,
		stacks:  slices.Repeat([]int32{notFound}, p.Stacks.Len()),
	}
	for i, symbol := range p.Aliases.SymbolID {
		f.aliases[symbol] = append(f.aliases[symbol], p.Aliases.NameID[i])
	}
	return f
}

// ofRange returns the list of range i, or None if it is empty.
func (f *termFinder) ofRange(i int) int32 {
	p, ranges := f.profile, &f.profile.Ranges
	list, stack := int32(format.None), ranges.StackID[i]
	ownerPath, innermostPath := int32(format.None), int32(format.None)
	if stack != format.None {
		list = f.ofStack(stack)
		ownerPath = p.Functions.PathID[f.owners[stack]]
		innermostPath = p.Functions.PathID[p.Stacks.FunctionID[stack]]
	}
	if ranges.PathID[i] != innermostPath {
		list = f.addPath(list, p.Text(ranges.PathID[i]))
	}
	if unit := ranges.UnitID[i]; unit != format.None && ownerPath == format.None {
		list = f.addPath(list, p.Units[unit].Source)
	}
	for _, alias := range f.aliases[ranges.SymbolID[i]] {
		list = f.add(list, p.Text(alias))
	}
	return list
}

// ofStack returns the list that all ranges of a stack share.
func (f *termFinder) ofStack(stack int32) int32 {
	if f.stacks[stack] != notFound {
		return f.stacks[stack]
	}
	p, stacks := f.profile, &f.profile.Stacks
	list, function := int32(format.None), stacks.FunctionID[stack]
	if parent := stacks.ParentID[stack]; parent != format.None {
		list = f.ofStack(parent)
		caller := stacks.FunctionID[parent]
		if f.view.Selection.Inlined || f.view.GroupBy == tree.ByDominator {
			// The tree has only the function that the bytes are charged to.
			list = f.addFunction(list, caller)
			if function != f.owners[stack] {
				list = f.addFunction(list, function)
			}
		}
		if stacks.CallPathID[stack] != p.Functions.PathID[caller] {
			list = f.addPath(list, p.Text(stacks.CallPathID[stack]))
		}
	}
	f.stacks[stack] = list
	return list
}

func (f *termFinder) addFunction(list, function int32) int32 {
	p := f.profile
	list = f.add(list, p.Text(p.Functions.NameID[function]))
	return f.addPath(list, p.Text(p.Functions.PathID[function]))
}

func (f *termFinder) addPath(list int32, path string) int32 {
	return f.add(list, f.view.LocalPath(path))
}

// add returns a list with one more name, unless that is empty.
func (f *termFinder) add(list int32, name string) int32 {
	if name == "" {
		return list
	}
	return f.lists.ID(term{f.names.ID(name), list})
}
