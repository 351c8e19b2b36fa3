// Package tree arranges the selected bytes of a profile as one hierarchy: module,
// section, folders and file or else scopes, function, inlined calls. It says which
// nodes take the bytes of small and deep ones, so that folding changes no total.
//
// The members of a package are modules below its folders.
//
// A dominator tree has other levels: module, and then each symbol under the one
// that keeps it alive. A node's total is then its retained size.
package tree

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/memory"
)

// Kind says what a node stands for.
type Kind uint8

// The kinds of node.
const (
	KindRoot          Kind = iota
	KindPackageFolder      // a folder of a package, or a package within one
	KindModule
	KindSection
	KindFolder
	KindFile
	KindScope
	KindGroup    // symbols that belong together: a dependency, or "[unreached]" in a dominator tree
	KindUnnamed  // bytes that have no owner, such as "[padding]"
	KindFunction // a function, data object or literal
	KindInlined  // all calls to one function that its parent inlines, or a literal that its parent uses
)

var kinds = []string{"root", "folder", "module", "section", "folder", "file", "scope", "group", "unnamed", "function", "inlined"}

// String returns the kind as a word.
func (k Kind) String() string { return kinds[k] }

// IsFunction reports whether nodes of this kind refer to a row of the functions table.
func (k Kind) IsFunction() bool { return k >= KindFunction }

// hasLabel reports whether nodes of this kind refer to one of the tree's labels, and not into the profile.
func (k Kind) hasLabel() bool { return k != KindModule && k != KindSection && !k.IsFunction() }

// Root is the node that holds everything.
const Root = 0

// Tree has one row per node. Parents come before their children, and siblings
// are in the order of their first bytes. No node is empty.
type Tree struct {
	Profile *format.Profile
	GroupBy GroupBy

	Parent []int32 // None for the root
	Kind   []Kind
	// Ref is the id of a node's module, section or function. See [Tree.Name] for the other kinds.
	Ref   []int32
	Self  []int64 // bytes that are in none of its children
	Total []int64

	// Leaf is the node of each range of the profile, or None for one that is left out.
	Leaf []int32

	// Base is set in a tree from [Diff]. The columns above are then of the new build.
	Base *Base

	labels  []string
	modules []string // the names of the profile's modules
}

// Base has the columns of the old build. A node that only one of the builds has
// gets a Total of 0 in the other.
type Base struct {
	Profile *format.Profile
	Self    []int64
	Total   []int64
	Leaf    []int32

	modules []string
}

// ProfileOf returns the profile that a node's Ref points into.
func (t *Tree) ProfileOf(n int32) *format.Profile {
	if t.Base != nil && t.Total[n] == 0 {
		return t.Base.Profile
	}
	return t.Profile
}

// Weights returns how much each node matters: its total or, in a tree from
// [Diff], the bytes that were added or removed anywhere within it.
func (t *Tree) Weights() []int64 {
	if t.Base == nil {
		return t.Total
	}
	changed := make([]int64, t.Len())
	for n := range changed {
		changed[n] = max(t.Self[n]-t.Base.Self[n], t.Base.Self[n]-t.Self[n])
	}
	return t.totals(changed)
}

// Len returns the number of nodes.
func (t *Tree) Len() int { return len(t.Parent) }

// Name returns what a node is called. Functions have their qualified names, and
// folders, files and scopes their last part.
func (t *Tree) Name(n int32) string {
	p, ref := t.ProfileOf(n), t.Ref[n]
	switch t.Kind[n] {
	case KindModule:
		return t.moduleName(n)
	case KindSection:
		return p.Sections[ref].Name
	case KindFunction, KindInlined:
		return p.Text(p.Functions.NameID[ref])
	default:
		return t.labels[ref]
	}
}

// Module returns the id of the module that node n is in. It must not be called on a diff.
func (t *Tree) Module(n int32) int32 {
	for t.Kind[n] != KindModule {
		n = t.Parent[n]
	}
	return t.Ref[n]
}

// Depths returns each node's distance from the root, so 1 for a module outside any folder.
func (t *Tree) Depths() []int32 {
	depths := make([]int32, t.Len())
	for n := 1; n < len(depths); n++ {
		depths[n] = depths[t.Parent[n]] + 1
	}
	return depths
}

// Path appends the nodes from below the root down to n.
func (t *Tree) Path(to []int32, n int32) []int32 {
	start := len(to)
	for ; n != Root; n = t.Parent[n] {
		to = append(to, n)
	}
	slices.Reverse(to[start:])
	return to
}

// Children lists the children of every node of a tree.
type Children struct {
	tree  *Tree
	start []int32
	nodes []int32
}

// Children indexes the tree for walking from the top.
func (t *Tree) Children() *Children {
	c := &Children{tree: t, start: make([]int32, t.Len()+1), nodes: make([]int32, t.Len()-1)}
	for _, parent := range t.Parent[1:] {
		c.start[parent]++
	}
	for n := range t.Len() {
		c.start[n+1] += c.start[n]
	}
	for n := t.Len() - 1; n > Root; n-- {
		c.start[t.Parent[n]]--
		c.nodes[c.start[t.Parent[n]]] = int32(n)
	}
	return c
}

// Of returns a node's children, largest first and then by name. It sorts them
// on demand, so it is not for concurrent use.
func (c *Children) Of(n int32) []int32 {
	t, nodes := c.tree, c.nodes[c.start[n]:c.start[n+1]]
	slices.SortFunc(nodes, func(a, b int32) int {
		if order := cmp.Compare(t.Total[b], t.Total[a]); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(t.Name(a), t.Name(b)), cmp.Compare(a, b))
	})
	return nodes
}

// totals adds each node's own bytes to those of its ancestors.
func (t *Tree) totals(self []int64) []int64 {
	total := memory.Clone(self)
	for n := t.Len() - 1; n > Root; n-- {
		total[t.Parent[n]] += total[n]
	}
	return total
}
