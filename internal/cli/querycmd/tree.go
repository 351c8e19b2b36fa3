package querycmd

import (
	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/queryflags"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

var treeCommand = cli.Command{
	Args: "[PROFILE] [flags]", MaxArgs: 1,
	About: `Show sizes as a tree: module, section, folders, file, function, inlined calls.
With --group-by dominator, each symbol is under the one that keeps it alive, and
its size is what removing it would save.

It shows the largest nodes that fit on a screen or, with --max-depth or
--min-bytes, all that those allow.`,
	Examples: []cli.Example{
		{What: "Look into one part", Line: "binsize-query tree --subtree libxul::dom"},
		{What: "Code by namespace and type", Line: "binsize-query tree --subtree section:.text --group-by scope"},
		{What: "What a function inlines", Line: "binsize-query tree --subtree fn:main --min-bytes 100"},
		{What: "What keeps the most alive", Line: "binsize-query tree --group-by dominator"},
		{What: "All that one function keeps alive", Line: "binsize-query tree --group-by dominator --subtree fn:main --retained"},
	},
}

func setupTree(flags *pflag.FlagSet) func(*call) error {
	var opts query.TreeOptions
	var minBytes cli.Size
	queryflags.Selection(flags, &opts.Selection)
	queryflags.Retained(flags, &opts.Retained)
	queryflags.GroupBy(flags, &opts.GroupBy)
	maxDepth := flags.Uint("max-depth", 0, "show `N` levels, of which the module is the first")
	flags.Var(&minBytes, "min-bytes", "show only nodes of at least this `SIZE`")
	rows := limitFlag(flags, 40)
	return func(c *call) error {
		if err := opts.Selection.Validate(); err != nil {
			return err
		}
		opts.MaxDepth, opts.MinBytes, opts.Compact = asLimit(*maxDepth), int64(minBytes), c.forPeople()
		hasOtherLimit := flags.Changed("max-depth") || flags.Changed("min-bytes")
		if flags.Changed("rows") || !hasOtherLimit {
			opts.Limit = asLimit(*rows)
		}
		p, err := c.openProfile(c.firstArg())
		if err != nil {
			return err
		}
		result, err := p.Tree(c.ctx, opts)
		if err != nil {
			return err
		}
		if err := c.noteMissingInlines(p, opts.Selection, ""); err != nil {
			return err
		}
		c.reportMatches("", result.Matches)
		queryflags.NoteOnDominators(c.stderr, opts.GroupBy, opts.Selection, opts.Retained)
		t := treeTable(result, c.format)
		if t.Notes, err = c.debugInfoNote(p); err != nil {
			return err
		}
		return c.write(t)
	}
}

func treeTable(result *query.TreeResult, f table.Format) *table.Table {
	if f == table.JSON {
		return &table.Table{Value: table.Object{}.With("domain", result.Domain.String()).
			With("total", result.Total).With("children", nodesJSON(result.Modules))}
	}
	t := &table.Table{Columns: []table.Column{
		{Key: "depth"}, {Key: "kind"}, {Key: "name"},
		{Key: "bytes", Title: "Size", Kind: table.Bytes}, {Key: "self_bytes"},
		{Title: "Share", Kind: table.Percent}, {Title: "Name", Kind: table.Name},
	}}
	// add adds a node and all below it. Its own line starts with prefix, and theirs with indent.
	var add func(node *query.Node, depth int, prefix, indent string)
	add = func(node *query.Node, depth int, prefix, indent string) {
		label := table.Indented{Prefix: prefix, Name: node.Name}
		if node.Hidden > 0 {
			label.Name = otherLabel(node.Hidden, false)
		}
		t.Add(depth, node.Kind, node.Name, node.Bytes, node.SelfBytes, table.Share(node.Bytes, result.Total), label)
		for i, child := range node.Children {
			if i < len(node.Children)-1 {
				add(child, depth+1, indent+"├ ", indent+"│ ")
			} else {
				add(child, depth+1, indent+"└ ", indent+"  ")
			}
		}
	}
	for _, module := range result.Modules {
		add(module, 1, "", "")
	}
	return t
}

type nodeJSON struct {
	Name      string     `json:"name"`
	Kind      string     `json:"kind"`
	Bytes     int64      `json:"bytes"`
	SelfBytes int64      `json:"self_bytes"`
	Children  []nodeJSON `json:"children"`
}

func nodesJSON(nodes []*query.Node) []nodeJSON {
	all := make([]nodeJSON, len(nodes))
	for i, n := range nodes {
		all[i] = nodeJSON{Name: n.Name, Kind: n.Kind, Bytes: n.Bytes, SelfBytes: n.SelfBytes, Children: nodesJSON(n.Children)}
	}
	return all
}
