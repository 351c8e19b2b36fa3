package querycmd

import (
	"fmt"
	"strings"

	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
)

var diffCommand = cli.Command{
	Args: "OLD NEW [--by DIM] [flags]",
	About: `Show what grew and what shrank between two builds, largest change first. The rows
add up to the totals; those that did not change are in [other].

Hashes, clone suffixes, the numbers of lambdas and closures, another build folder,
and versions in the names of dependencies and modules are not changes.

By function, a byte goes to the innermost inlined function, so growth that
inlining spread over many callers is in one row. Inlined is the change in that
function's inlined copies, and Sites counts them.`,
	Examples: []cli.Example{
		{What: "The functions and data that changed", Line: "binsize-query diff old.binsize new.binsize"},
		{What: "Growth that came from inlining", Line: "binsize-query diff old.binsize new.binsize --by function"},
		{What: "A comment for a pull request", Line: "binsize-query diff old.binsize new.binsize --domain flash -o comment.md"},
	},
}

func runDiff(c *call) error {
	flags := c.flags(diffCommand)
	g := groupingFlags(flags, group.Symbol, 20)
	unchanged := flags.Bool("unchanged", false, "also list the rows that did not change")
	if err := c.parse(2, 2); err != nil {
		return err
	}
	if err := g.prepare(); err != nil {
		return err
	}
	a, err := c.align(g)
	if err != nil {
		return err
	}
	rows, hidden := a.cut(
		func(r *diff.Row) int64 { return magnitude(r.Delta()) },
		func(r *diff.Row) bool { return *unchanged || r.Delta() != 0 }, g.limit)
	before, after := a.builds[0].total, a.builds[1].total
	t := diffTable(a, rows, hidden)
	t.Title = fmt.Sprintf("Size change (%s): %s, from %s to %s", g.selection.Domain, growth(before, after), humanize.Size(before), humanize.Size(after))
	t.Fields = g.fields().With("old", before).With("new", after).With("delta", after-before)
	t.Notes = append([]string{tally(a.rows)}, inlinedGrowthNote(a.rows)...)
	return c.write(t)
}

func diffTable(a *alignment, rows []diff.Row, hidden int) *table.Table {
	before, after := a.builds[0].total, a.builds[1].total
	t := &table.Table{
		Columns: []table.Column{
			{Key: "name"},
			{Key: "old", Title: "Old", Kind: table.Bytes},
			{Key: "new", Title: "New", Kind: table.Bytes},
			{Key: "delta", Title: "Change", Kind: table.Change},
			{Key: "percent", Title: "%", Kind: table.PercentChange},
			{Key: "status"},
		},
		Footer: []any{nil, before, after, after - before, table.Share(after-before, before), nil},
	}
	if a.by == group.Function {
		t.Columns = append(t.Columns,
			table.Column{Key: "inlined_delta", Title: "Inlined", Kind: table.Change},
			table.Column{Key: "old_call_sites"}, table.Column{Key: "new_call_sites"}, table.Column{Title: "Sites", Kind: table.Count})
		t.Footer = append(t.Footer, nil, nil, nil, nil)
	}
	for i := range rows {
		r := &rows[i]
		percent, state := table.Share(r.Delta(), r.Cells[0].Bytes), status(r)
		if state == "added" || state == "removed" {
			percent = table.Shown{Value: percent, As: state}
		}
		cells := []any{r.Name, r.Cells[0].Bytes, r.Cells[1].Bytes, r.Delta(), percent, state}
		if a.by == group.Function {
			cells = append(cells, inliningCells(r)...)
		}
		t.Add(cells...)
	}
	a.nameColumns(t, rows, hidden)
	return t
}

func inliningCells(r *diff.Row) []any {
	before, after := r.Cells[0].CallSites, r.Cells[1].CallSites
	switch {
	case r.Name == group.Other: // nested copies would count twice
		return make([]any, 4)
	case before == 0 && after == 0:
		return []any{table.Shown{Value: 0}, 0, 0, nil}
	case before == after:
		return []any{inlinedDelta(r), before, after, after}
	}
	return []any{inlinedDelta(r), before, after, humanize.Count(before) + " → " + humanize.Count(after)}
}

func inlinedDelta(r *diff.Row) int64 { return r.Cells[1].InlinedBytes - r.Cells[0].InlinedBytes }

func status(r *diff.Row) string {
	switch {
	case r.Delta() == 0:
		return "unchanged"
	case r.Name != group.Other && r.Cells[0].Names == 0:
		return "added"
	case r.Name != group.Other && r.Cells[1].Names == 0:
		return "removed"
	case r.Delta() > 0:
		return "grew"
	}
	return "shrank"
}

// tally counts all rows, shown or not, by their status.
func tally(rows []diff.Row) string {
	counts, deltas := map[string]int64{}, map[string]int64{}
	for i := range rows {
		state := status(&rows[i])
		counts[state]++
		deltas[state] += rows[i].Delta()
	}
	var parts []string
	for _, state := range []string{"added", "removed", "grew", "shrank"} {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprintf("%s %s (%s)", humanize.Count(counts[state]), state, humanize.Change(deltas[state])))
		}
	}
	if parts == nil {
		return "Nothing changed in size."
	}
	return fmt.Sprintf("%s, %s unchanged.", strings.Join(parts, ", "), humanize.Count(counts["unchanged"]))
}

// inlinedGrowthNote points at a function that may have few bytes of its own, because it only calls others.
func inlinedGrowthNote(rows []diff.Row) []string {
	most := diff.Most(rows, inlinedDelta)
	if most == nil {
		return nil
	}
	return []string{fmt.Sprintf("Most growth by inlining: %s in %s of %s",
		humanize.Change(inlinedDelta(most)), humanize.Counted(most.Cells[1].CallSites, "copy", "copies"), table.Shorten(most.Name, 60))}
}
