package querycmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

var topCommand = cli.Command{
	Args: "[PROFILE] [--by DIM[,DIM]] [flags]", MaxArgs: 1,
	About: `Show the largest parts of a profile. The rows add up to the total.

By symbol, a byte goes to the function or object that holds it. By function, it
goes to the innermost inlined function (Self). Total adds all that is inlined
into that function, Inlined is the part of Total in its inlined copies, and Sites
counts those copies.

By package and dependency, Instantiated is the library code that was instantiated
for a row. Its bytes are in the Size of the library. By generic, Instances counts
different functions, and Copies their bodies.

Retained is a row's size with all that the roots reach only through it, which is
what the linker could drop without it.`,
	Examples: []cli.Example{
		{What: "The largest source files", Line: "binsize-query top app.binsize --by file"},
		{What: "The largest crates, modules and libraries", Line: "binsize-query top --by dependency --domain stripped"},
		{What: "What costs the most by being inlined", Line: "binsize-query top --by function --sort inlined"},
		{What: "What pulls in the most", Line: "binsize-query top --sort retained --domain vm"},
		{What: "Templates with the most instances", Line: "binsize-query top --by generic --sort instances"},
		{What: "Each package by section, without debug info", Line: "binsize-query top --by package,section --domain stripped"},
		{What: "All that takes RAM, for a script", Line: "binsize-query top --domain ram -n 0 --format json"},
	},
}

func setupTop(flags *pflag.FlagSet) func(*call) error {
	g := addGroupFlags(flags, groupDefaults{by: query.BySymbol, rows: 20, allowsPair: true})
	sortBy := flags.String("sort", "size", "order by `COLUMN`: size or retained; by function also total, inlined or sites; by generic also instances or copies; by package or dependency also instantiated")
	cli.Complete(flags, "sort", measureNames()...)
	return func(c *call) error {
		opts := query.TopOptions{Selection: g.selection, By: g.by, ThenBy: g.thenBy, Sort: query.Measure(*sortBy), Limit: g.limit()}
		if err := cmp.Or(checkSort(opts), g.checkRetained(opts.Sort)); err != nil {
			return err
		}
		if err := g.prepare(c); err != nil {
			return err
		}
		opts.Categories = g.categories
		p, err := c.openProfile(c.firstArg())
		if err != nil {
			return err
		}
		result, err := p.Top(c.ctx, opts)
		if err != nil {
			return err
		}
		if err := c.noteMissingInlines(p, g.selection, result.By); err != nil {
			return err
		}
		c.reportMatches("", result.Matches)
		g.warn(c)
		t := topResultTable(result, c.format)
		if opts.Sort == query.MeasureSize || opts.Sort == query.MeasureRetained {
			hints, err := c.topHints(p, result)
			if err != nil {
				return err
			}
			t.Notes = append(t.Notes, hints...)
		}
		return c.write(t)
	}
}

func measureNames() []string {
	var names []string
	for _, m := range query.Measures() {
		names = append(names, string(m))
	}
	return names
}

func checkSort(opts query.TopOptions) error {
	if !slices.Contains(query.Measures(), opts.Sort) {
		return cli.Usagef("cannot sort by %q; try one of %s", opts.Sort, strings.Join(measureNames(), ", "))
	}
	if needed := opts.Sort.Dimension(); needed != "" && opts.By != "" && !opts.Sort.AppliesTo(opts.By) {
		return cli.Usagef("--sort %s needs --by %s", opts.Sort, strings.Join(dimensionsWith(opts.Sort), " or "))
	}
	return nil
}

// checkRetained rejects the flags that give rows which have no retained size.
func (g *groupFlags) checkRetained(sortBy query.Measure) error {
	if sortBy != query.MeasureRetained {
		return nil
	}
	if g.selection.Inlined {
		return cli.Usagef("--sort retained cannot be used with --inlined; for an inlined function, try `binsize-query why`")
	}
	if sortBy.AppliesTo(g.by) || g.by == "" && g.categoriesFile == "" {
		return nil
	}
	return cli.Usagef("--sort retained needs --by one of %s", strings.Join(dimensionsWith(sortBy), ", "))
}

func dimensionsWith(m query.Measure) []string {
	return slices.DeleteFunc(dimensionNames(), func(name string) bool { return !m.AppliesTo(query.Dimension(name)) })
}

// topHints points at what an order by size may hide.
func (c *call) topHints(p *query.Profile, result *query.TopResult) ([]string, error) {
	var hints []string
	if most := result.MostInlined; most != nil {
		hints = append(hints, fmt.Sprintf("Most inlined (see --sort inlined): %s in %s of %s",
			humanize.Size(most.InlinedBytes), humanize.Counted(most.CallSites, "copy", "copies"), table.Shorten(most.Name, 60)))
	}
	if !slices.ContainsFunc(result.Rows, func(r query.TopRow) bool { return r.Name == group.DebugInfo }) {
		return hints, nil
	}
	note, err := c.debugInfoNote(p)
	return append(hints, note...), err
}

// measureColumns has the column of each measure other than the size.
var measureColumns = []struct {
	measure query.Measure
	column  table.Column
	of      func(*query.TopRow) int64
}{
	{query.MeasureTotal, table.Column{Key: "total_bytes", Title: "Total", Kind: table.Bytes}, func(r *query.TopRow) int64 { return r.TotalBytes }},
	{query.MeasureInlined, table.Column{Key: "inlined_bytes", Title: "Inlined", Kind: table.Bytes}, func(r *query.TopRow) int64 { return r.InlinedBytes }},
	{query.MeasureSites, table.Column{Key: "call_sites", Title: "Sites", Kind: table.Count}, func(r *query.TopRow) int64 { return r.CallSites }},
	{query.MeasureInstances, table.Column{Key: "instances", Title: "Instances", Kind: table.Count}, func(r *query.TopRow) int64 { return r.Instances }},
	{query.MeasureCopies, table.Column{Key: "copies", Title: "Copies", Kind: table.Count}, func(r *query.TopRow) int64 { return r.Copies }},
	{
		query.MeasureInstantiated, table.Column{Key: "instantiated_bytes", Title: "Instantiated", Kind: table.Bytes},
		func(r *query.TopRow) int64 { return r.InstantiatedBytes },
	},
}

// plainFilesNote goes with the one row that stands for all the other files of a package.
const plainFilesNote = group.Files + " are the files that are not binaries; --by module lists them."

func topResultTable(result *query.TopResult, f table.Format) *table.Table {
	t := topLayout(result).table(result.Rows, f, groupFields(result.By, result.ThenBy, result.Domain).With("total", result.Total))
	if root := usedRoot(result.Rows); root != "" {
		t.Notes = []string{"Relative paths start at " + root}
	}
	if slices.ContainsFunc(result.Rows, func(row query.TopRow) bool { return row.Name == group.Files }) {
		t.Notes = append(t.Notes, plainFilesNote)
	}
	return t
}

func topLayout(result *query.TopResult) *layout[query.TopRow] {
	type row = query.TopRow
	size := table.Column{Key: "bytes", Title: "Size", Kind: table.Bytes}
	if result.By == query.MeasureTotal.Dimension() {
		size.Title = "Self" // as opposed to Total
	}
	l := &layout[row]{
		by: result.By, thenBy: result.ThenBy,
		sizes: []field[row]{
			{size, func(r *row) any { return r.Bytes }, result.Total},
			{table.Column{Title: "Share", Kind: table.Percent}, func(r *row) any { return table.Share(r.Bytes, result.Total) }, table.Share(result.Total, result.Total)},
		},
		item:      func(r *row) query.Item { return r.Item },
		label:     topLabel,
		parts:     func(r *row) []row { return r.Parts },
		otherKeys: func(o table.Object, r *row) table.Object { return o.With("uncategorised_bytes", r.Uncategorised) },
	}
	for _, m := range measureColumns {
		if !m.measure.AppliesTo(result.By) {
			continue
		}
		l.measures = append(l.measures, field[row]{Column: m.column, cell: func(r *row) any {
			if group.IsRemainder(r.Name) {
				return table.Shown{Value: m.of(r)} // it would mean nothing to people
			}
			return blankZero(m.of(r))
		}})
	}
	if result.Sort == query.MeasureRetained {
		l.measures = append(l.measures, field[row]{
			Column: table.Column{Key: "retained_bytes", Title: "Retained", Kind: table.Bytes},
			cell: func(r *row) any {
				if r.Name == query.Other {
					return table.Shown{Value: r.RetainedBytes} // it would mean nothing to people
				}
				return r.RetainedBytes
			},
		})
	}
	if hasFile(result.By) {
		l.details = []field[row]{{Column: table.Column{Key: "aliases"}, cell: func(r *row) any { return append([]string{}, r.Aliases...) }}}
	}
	return l
}

func topLabel(d query.Dimension, r *query.TopRow) string {
	label := itemLabel(d, r.Item, r.Uncategorised > 0)
	switch len(r.Aliases) {
	case 0:
		return label
	case 1:
		return label + " = " + r.Aliases[0]
	}
	return fmt.Sprintf("%s = %s and %d more", label, r.Aliases[0], len(r.Aliases)-1)
}

// usedRoot returns the folder that the path of a row or a part is shown relative to, if any is.
func usedRoot(rows []query.TopRow) string {
	for i := range rows {
		row := &rows[i]
		if row.Root != "" && strings.HasPrefix(cmp.Or(row.File, row.Name), row.Root) {
			return row.Root
		}
		if root := usedRoot(row.Parts); root != "" {
			return root
		}
	}
	return ""
}
