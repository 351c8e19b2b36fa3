package querycmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/names/srcpath"
)

var topCommand = cli.Command{
	Args: "[PROFILE] [--by DIM] [flags]",
	About: `Show the largest parts of a profile. The rows add up to the total.

By symbol, a byte goes to the function or object that holds it. By function, it
goes to the innermost inlined function (Self). Total adds all that is inlined
into that function, Inlined is the part of Total in its inlined copies, and Sites
counts those copies.`,
	Examples: []cli.Example{
		{What: "The largest source files", Line: "binsize-query top app.binsize --by file"},
		{What: "What costs the most by being inlined", Line: "binsize-query top --by function --sort inlined"},
		{What: "Templates with the most instances", Line: "binsize-query top --by generic --sort instances"},
		{What: "All that takes RAM, for a script", Line: "binsize-query top --domain ram -n 0 --format json"},
	},
}

// A measure is a column of numbers that rows can be sorted by.
type measure struct {
	sort   string
	by     group.Dimension // the only dimension that has it
	column table.Column
	of     func(*group.Row) int64
}

var measures = []measure{
	{"total", group.Function, table.Column{Key: "total_bytes", Title: "Total", Kind: table.Bytes}, func(r *group.Row) int64 { return r.TotalBytes }},
	{"inlined", group.Function, table.Column{Key: "inlined_bytes", Title: "Inlined", Kind: table.Bytes}, func(r *group.Row) int64 { return r.InlinedBytes }},
	{"sites", group.Function, table.Column{Key: "call_sites", Title: "Sites", Kind: table.Count}, func(r *group.Row) int64 { return r.CallSites }},
	{"instances", group.Generic, table.Column{Key: "instances", Title: "Instances", Kind: table.Count}, func(r *group.Row) int64 { return r.Instances }},
}

func runTop(c *call) error {
	flags := c.flags(topCommand)
	g := groupingFlags(flags, group.Symbol, 20)
	sortBy := flags.String("sort", "size", "order by `COLUMN`: size; by function also total, inlined or sites; by generic also instances")
	if err := c.parse(0, 1); err != nil {
		return err
	}
	if err := g.prepare(); err != nil {
		return err
	}
	order, err := g.order(*sortBy)
	if err != nil {
		return err
	}
	source, err := c.open(c.firstArg())
	if err != nil {
		return err
	}
	result, err := g.group(source)
	if err != nil {
		return err
	}
	c.noteMatches(result.matches)
	g.warn(c.stderr)

	if order != nil {
		slices.SortStableFunc(result.rows, func(a, b group.Row) int { return cmp.Compare(order.of(&b), order.of(&a)) })
	}
	t := topTable(g.by, result, g.limit)
	t.Fields = g.fields().With("total", result.total)
	if g.by == group.Function && order == nil {
		t.Notes = append(t.Notes, inliningNote(result.rows)...)
	}
	if slices.ContainsFunc(result.rows, func(r group.Row) bool { return r.Name == group.DebugInfo }) && order == nil {
		t.Notes = append(t.Notes, c.debugNote(result.profile)...)
	}
	return c.write(t)
}

// order returns the measure to sort by, or nil for the size. Without --by, a
// measure implies its dimension.
func (g *grouping) order(name string) (*measure, error) {
	if name == "size" || name == "self" {
		return nil, nil
	}
	for i := range measures {
		if m := &measures[i]; m.sort == name {
			if g.by != m.by && g.flags.Changed("by") {
				return nil, cli.Usagef("--sort %s needs --by %s", name, m.by)
			}
			g.by = m.by
			return m, nil
		}
	}
	return nil, cli.Usagef("cannot sort by %q; try size, total, inlined, sites or instances", name)
}

// cut returns the first rows, and the others as one. It also returns how many that stands for.
func cut(rows []group.Row, limit int) (shown []group.Row, hidden int) {
	other := group.Row{Name: group.Other}
	for _, row := range rows {
		switch {
		case row.Name == group.Other:
			other.Bytes += row.Bytes
		case limit > 0 && len(shown) == limit:
			other.Bytes += row.Bytes
			other.Instances += row.Instances
			hidden++
		default:
			shown = append(shown, row)
		}
	}
	if other.TotalBytes = other.Bytes; other.Bytes > 0 || hidden > 0 {
		shown = append(shown, other)
	}
	return shown, hidden
}

func topTable(by group.Dimension, result *grouped, limit int) *table.Table {
	rows, hidden := cut(result.rows, limit)
	root := sourceRoot(by, result.rows)
	t := &table.Table{}
	var cells []func(*group.Row) any
	column := func(c table.Column, cell func(*group.Row) any) {
		t.Columns, cells = append(t.Columns, c), append(cells, cell)
	}

	// Programs get the name first; people get it after the numbers, which then line up.
	column(table.Column{Key: "name"}, func(r *group.Row) any { return r.Name })
	size := table.Column{Key: "bytes", Title: "Size", Kind: table.Bytes}
	if by == group.Function {
		size.Title = "Self"
	}
	column(size, func(r *group.Row) any { return r.Bytes })
	column(table.Column{Title: "Share", Kind: table.Percent}, func(r *group.Row) any { return table.Share(r.Bytes, result.total) })
	for _, m := range measures {
		if m.by == by {
			column(m.column, func(r *group.Row) any {
				if r.Remainder() {
					return table.Shown{Value: m.of(r)}
				}
				return blankZero(m.of(r))
			})
		}
	}
	nameAt := len(cells)
	column(nameColumn(by), func(r *group.Row) any { return shownName(by, r, root) })
	if by.OfFunctions() {
		column(table.Column{Key: "file", Title: "File", Kind: table.Path}, func(r *group.Row) any {
			return table.Shown{Value: r.Path, As: srcpath.Rel(root, r.Path)}
		})
		column(table.Column{Key: "aliases"}, func(r *group.Row) any { return append([]string{}, r.Aliases...) })
	}

	for i := range rows {
		line := make([]any, len(cells))
		for j, cell := range cells {
			line[j] = cell(&rows[i])
		}
		t.Add(line...)
	}
	t.Footer = make([]any, len(cells))
	t.Footer[1], t.Footer[2], t.Footer[nameAt] = result.total, table.Share(result.total, result.total), "total"
	if hidden > 0 {
		t.Rows[len(rows)-1][nameAt] = otherName(hidden)
	}
	if root != "" && slices.ContainsFunc(rows, func(r group.Row) bool { return strings.HasPrefix(cmp.Or(r.Path, r.Name), root) }) {
		t.Notes = append(t.Notes, "Relative paths start at "+root)
	}
	return t
}

// inliningNote points at the answer that an order by size may hide.
func inliningNote(rows []group.Row) []string {
	var most group.Row
	for i := range rows {
		if rows[i].InlinedBytes > most.InlinedBytes {
			most = rows[i]
		}
	}
	if most.InlinedBytes == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Most inlined (see --sort inlined): %s in %s of %s",
		humanize.Size(most.InlinedBytes), humanize.Counted(most.CallSites, "copy", "copies"), table.Shorten(most.Name, 60))}
}
