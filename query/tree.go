package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/analysis/tree"
)

// TreeGrouping chooses the levels between a module and its functions.
type TreeGrouping string

// The groupings of a tree.
const (
	TreeByPath  TreeGrouping = "path"  // section, folders and file
	TreeByScope TreeGrouping = "scope" // section, namespaces and types
	// TreeByDominator puts each symbol under the one that keeps it alive, so that
	// a node's Bytes is its retained size, as far as the selection takes it.
	// There are no sections or inlined calls. It needs the reference graph.
	TreeByDominator TreeGrouping = "dominator"

	TreeByDependency TreeGrouping = "dependency" // section, dependency, namespaces and types
)

// TreeOptions adjusts [Profile.Tree]. The zero value gives the whole tree, by
// path. Binaries that are not in a package are always shown, and no limit counts them.
type TreeOptions struct {
	Selection Selection
	Retained  bool // add to the selection all that only it keeps alive; needs the reference graph
	GroupBy   TreeGrouping
	MaxDepth  int   // the most levels, of which the module is the first; 0 for all
	MinBytes  int64 // the size of the smallest node to show
	Limit     int   // the most nodes, of which the largest are shown; 0 for all
	// Compact makes the tree easier to read and less regular. A folder or scope
	// is joined with its only child, a function's name loses the scope above it,
	// and a single hidden node is shown instead of [Other].
	Compact bool
}

// TreeResult is the answer of [Profile.Tree].
type TreeResult struct {
	Domain  format.Domain
	Total   int64
	Modules []*Node // with the top folders of packages; they add up to Total
	Matches []Match
}

// Node is a node of the tree.
type Node struct {
	Name string
	// Kind is one of module, section, folder, file, scope, function, inlined,
	// unnamed (bytes without an owner), group (a dependency, or such as "[unreached]") and other (hidden nodes).
	Kind      string
	Bytes     int64
	SelfBytes int64   // the part of Bytes that is in none of Children
	Children  []*Node // largest first, and then [Other] if some of them are hidden
	Hidden    int     // how many nodes [Other] stands for
}

// Tree arranges a profile's bytes by module, section, path or scope, function
// and inlined call, or else by what keeps them alive.
func (p *Profile) Tree(ctx context.Context, opts TreeOptions) (*TreeResult, error) {
	by, err := tree.ParseGroupBy(string(cmp.Or(opts.GroupBy, TreeByPath)))
	if err != nil {
		return nil, err
	}
	columns := by.Columns()
	if opts.Retained {
		columns = slices.Concat(columns, selection.RetainColumns)
	}
	s, err := p.selectBytes(ctx, opts.Selection, columns...)
	if err != nil {
		return nil, err
	}
	if opts.Retained {
		if err := s.Retain(); err != nil {
			return nil, p.blame(err)
		}
	}
	if err := by.Check(s); err != nil {
		return nil, p.blame(err)
	}
	whole := tree.Build(s, by)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	v := treeView{tree: whole, children: whole.Children(), shown: shownNodes(whole, opts), compact: opts.Compact}
	return &TreeResult{Domain: s.Domain, Total: s.Total, Modules: v.childrenOf(tree.Root), Matches: publicMatches(s.Matches)}, nil
}

func shownNodes(t *tree.Tree, opts TreeOptions) []bool {
	shown := make([]bool, t.Len())
	var candidates []int32
	for n, depth := range t.Depths() {
		if depth == 0 || t.IsInput(int32(n)) {
			shown[n] = true
		} else if t.Total[n] >= opts.MinBytes && (opts.MaxDepth <= 0 || int(depth) <= opts.MaxDepth) {
			candidates = append(candidates, int32(n))
		}
	}
	if opts.Limit > 0 && len(candidates) > opts.Limit {
		// A parent is no smaller than its child and has a lower number, so it is never cut off before it.
		slices.SortFunc(candidates, func(a, b int32) int { return cmp.Or(cmp.Compare(t.Total[b], t.Total[a]), cmp.Compare(a, b)) })
		candidates = candidates[:opts.Limit]
	}
	for _, n := range candidates {
		shown[n] = true
	}
	return shown
}

// treeView turns the shown nodes of a tree into [Node] values.
type treeView struct {
	tree     *tree.Tree
	children *tree.Children
	shown    []bool
	compact  bool
}

// childrenOf returns the children of n that are shown, and then the others as one.
func (v *treeView) childrenOf(n int32) []*Node {
	var nodes []*Node
	other := &Node{Name: Other, Kind: "other"}
	children := v.children.Of(n)
	for i, child := range children {
		isOnlyHidden := i > 0 && i == len(children)-1 && other.Hidden == 0
		if v.shown[child] || v.compact && isOnlyHidden {
			nodes = append(nodes, v.node(child))
		} else {
			other.Bytes += v.tree.Total[child]
			other.Hidden++
		}
	}
	if other.Hidden == 0 || len(nodes) == 0 && n != tree.Root {
		return nodes
	}
	other.SelfBytes = other.Bytes
	return append(nodes, other)
}

func (v *treeView) node(n int32) *Node {
	t := v.tree
	node := &Node{Name: t.ShortName(n), Kind: t.Kind[n].String(), Bytes: t.Total[n], SelfBytes: t.Total[n], Children: v.childrenOf(n)}
	for _, child := range node.Children {
		node.SelfBytes -= child.Bytes
	}
	if v.compact {
		v.shorten(node, n)
	}
	return node
}

func (v *treeView) shorten(node *Node, n int32) {
	t := v.tree
	if t.Kind[n] == tree.KindFunction && t.Kind[t.Parent[n]] == tree.KindScope {
		scope := t.Profile.Text(t.Profile.Functions.ScopeID[t.Ref[n]])
		node.Name = strings.Replace(node.Name, scope+"::", "", 1)
	}
	if len(node.Children) != 1 || node.SelfBytes > 0 {
		return
	}
	only := node.Children[0]
	switch {
	case t.Kind[n] == tree.KindPackageFolder:
		node.Name, node.Kind, node.SelfBytes, node.Children = node.Name+"/"+only.Name, only.Kind, only.SelfBytes, only.Children
	case t.Kind[n] == tree.KindFolder:
		node.Name += "/" + only.Name
		node.Children = only.Children
	case t.Kind[n] == tree.KindScope && only.Kind == node.Kind:
		node.Name += "::" + only.Name
		node.Children = only.Children
	}
}
