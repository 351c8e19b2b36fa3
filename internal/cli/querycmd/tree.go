package querycmd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/load"
	"github.com/binsize/binsize/internal/cli/table"
)

var treeCommand = cli.Command{
	Args: "[PROFILE] [flags]",
	About: `Show sizes as a tree: module, section, folders, file, function, inlined calls.

It shows the largest nodes that fit on a screen or, with --max-depth or
--min-bytes, all that those allow.`,
	Examples: []cli.Example{
		{What: "Look into one part", Line: "binsize-query tree --subtree libxul::dom"},
		{What: "Code by namespace and type", Line: "binsize-query tree --subtree section:.text --group-by scope"},
		{What: "What a function inlines", Line: "binsize-query tree --subtree fn:main --min-bytes 100"},
	},
}

func runTree(c *call) error {
	flags := c.flags(treeCommand)
	var (
		options  selection.Options
		by       tree.GroupBy
		minBytes cli.Size
	)
	options.AddFlags(flags)
	flags.Var(&by, "group-by", "arrange functions by source path or by scope")
	maxDepth := flags.Uint("max-depth", 0, "show `N` levels, of which the module is the first")
	flags.Var(&minBytes, "min-bytes", "show only nodes of at least this `SIZE`")
	limit := limitFlag(flags, 40)
	if err := c.parse(0, 1); err != nil {
		return err
	}
	if err := options.Check(); err != nil {
		return err
	}
	if !flags.Changed("rows") && (flags.Changed("max-depth") || flags.Changed("min-bytes")) {
		*limit = 0
	}
	source, err := c.open(c.firstArg())
	if err != nil {
		return err
	}
	s, err := source.Select(options, slices.Concat(load.IndexColumns, []string{"ranges.kind"})...)
	if err != nil {
		return err
	}
	c.noteMatches(s.Matches)

	whole := tree.Build(s, by)
	v := treeView{
		Tree: whole, children: whole.Children(), forPeople: c.forPeople(),
		shown: largestNodes(whole, int(*limit), int(*maxDepth), int64(minBytes)),
	}
	t := &table.Table{Columns: []table.Column{
		{Key: "depth"}, {Key: "kind"}, {Key: "name"},
		{Key: "bytes", Title: "Size", Kind: table.Bytes}, {Key: "self_bytes"},
		{Title: "Share", Kind: table.Percent}, {Title: "Name", Kind: table.Name},
	}}
	modules := v.branches(tree.Root)
	t.Value = table.Object{}.With("domain", options.Domain.String()).With("total", s.Total).With("children", modules)
	for _, module := range modules {
		module.addRows(t, s.Total, 1, "", "")
	}
	t.Notes = c.debugNote(s.Profile)
	return c.write(t)
}

// largestNodes marks the nodes to show. A limit of zero is none.
func largestNodes(t *tree.Tree, limit, maxDepth int, minBytes int64) []bool {
	shown := make([]bool, t.Len())
	var nodes []int32
	for n, depth := range t.Depths() {
		if depth <= 1 {
			shown[n] = true
		} else if t.Total[n] >= minBytes && (maxDepth == 0 || int(depth) <= maxDepth) {
			nodes = append(nodes, int32(n))
		}
	}
	if 0 < limit && limit < len(nodes) {
		// A parent is no smaller than its child and has a lower number, so it comes first.
		slices.SortFunc(nodes, func(a, b int32) int { return cmp.Or(cmp.Compare(t.Total[b], t.Total[a]), cmp.Compare(a, b)) })
		nodes = nodes[:limit]
	}
	for _, n := range nodes {
		shown[n] = true
	}
	return shown
}

type treeView struct {
	*tree.Tree
	children  *tree.Children
	shown     []bool
	forPeople bool // whether to save rows and width at the cost of regularity
}

// branch is a node that is shown.
type branch struct {
	Name      string    `json:"name"`
	Kind      string    `json:"kind"`
	Bytes     int64     `json:"bytes"`
	SelfBytes int64     `json:"self_bytes"` // in none of Children
	Children  []*branch `json:"children"`
	hidden    int       // how many nodes it stands for, if it is [other]
}

// branches returns the children of n that are shown, and then the others as one.
func (v *treeView) branches(n int32) []*branch {
	branches := []*branch{}
	other := &branch{Name: group.Other, Kind: "other", Children: []*branch{}}
	children := v.children.Of(n)
	for i, child := range children {
		// A last child would take a row as [other] too.
		if v.shown[child] || i == len(children)-1 && i > 0 && other.hidden == 0 && v.forPeople {
			branches = append(branches, v.branch(child))
		} else {
			other.Bytes += v.Total[child]
			other.hidden++
		}
	}
	if other.SelfBytes = other.Bytes; other.hidden > 0 && len(branches) > 0 {
		branches = append(branches, other)
	}
	return branches
}

func (v *treeView) branch(n int32) *branch {
	b := &branch{Name: v.Name(n), Kind: v.Kind[n].String(), Bytes: v.Total[n], SelfBytes: v.Total[n], Children: v.branches(n)}
	for _, child := range b.Children {
		b.SelfBytes -= child.Bytes
	}
	if v.forPeople && v.Kind[n] == tree.KindFunction && v.Kind[v.Parent[n]] == tree.KindScope {
		b.Name = strings.Replace(b.Name, v.Profile.Text(v.Profile.Functions.ScopeID[v.Ref[n]])+"::", "", 1)
	}
	// A folder or scope shares a line with its only child.
	if !v.forPeople || len(b.Children) != 1 || b.SelfBytes > 0 {
		return b
	}
	switch only := b.Children[0]; {
	case v.Kind[n] == tree.KindFolder:
		b.Name, b.Children = b.Name+"/"+only.Name, only.Children
	case v.Kind[n] == tree.KindScope && only.Kind == b.Kind:
		b.Name, b.Children = b.Name+"::"+only.Name, only.Children
	}
	return b
}

// addRows adds a branch and all below it. Its own line starts with first, and the others with rest.
func (b *branch) addRows(t *table.Table, total int64, depth int, first, rest string) {
	label := b.Name
	if b.hidden > 0 {
		label = otherName(b.hidden)
	}
	t.Add(depth, b.Kind, b.Name, b.Bytes, b.SelfBytes, table.Share(b.Bytes, total), table.Indented{Prefix: first, Name: label})
	for i, child := range b.Children {
		if i < len(b.Children)-1 {
			child.addRows(t, total, depth+1, rest+"├ ", rest+"│ ")
		} else {
			child.addRows(t, total, depth+1, rest+"└ ", rest+"  ")
		}
	}
}
