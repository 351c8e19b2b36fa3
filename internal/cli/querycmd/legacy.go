package querycmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/category"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/queryflags"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/query"
)

// The rest of this file serves check and explain until they use package query.

// grouping is --by, -n, --categories and the selection flags: which bytes count,
// and how they become rows. One grouping serves any number of profiles.
type grouping struct {
	by         group.Dimension
	selection  selection.Options
	categories *category.Set
	limit      int // how many rows to show, or 0 for all
	unordered  bool

	categoriesFile *string
	rows           *uint
	flags          *pflag.FlagSet
}

// groupingFlags registers the flags. After parsing them, call prepare.
func groupingFlags(flags *pflag.FlagSet, by group.Dimension, rows uint) *grouping {
	g := &grouping{by: by, flags: flags}
	flags.Var(&g.by, "by", "one row for each `DIM`")
	queryflags.Selection(flags, (*query.Selection)(&g.selection))
	g.categoriesFile = category.Flag(flags)
	g.rows = limitFlag(flags, rows)
	return g
}

// prepare checks the flags and reads the categories, which imply --by category.
func (g *grouping) prepare() (err error) {
	g.limit = int(*g.rows)
	if err := g.selection.Check(); err != nil {
		return err
	}
	if *g.categoriesFile == "" {
		if g.by == group.Category {
			return cli.Usagef("--by category needs --categories FILE")
		}
		return nil
	}
	if !g.flags.Changed("by") {
		g.by = group.Category
	}
	g.categories, err = category.Read(*g.categoriesFile)
	return err
}

// grouped is a profile's rows, largest first unless the grouping is unordered.
type grouped struct {
	rows    []group.Row
	total   int64
	matches []selection.Match
	profile *format.Profile // as far as it was loaded; it has the modules and sections
}

func (g *grouping) groupSelection(s *selection.Selection) *grouped {
	options := group.Options{Inlined: s.Inlined, Unordered: g.unordered}
	if g.by == group.Category {
		options.Categories = g.categories.Classify(s.Index)
	}
	return &grouped{group.By(s.Profile, g.by, s.Bytes, options), s.Total, s.Matches, s.Profile}
}

func (c *call) noteMatches(matches []selection.Match) {
	for _, match := range matches {
		cli.Notef(c.stderr, "%s", match)
	}
}

type alignment struct {
	by     group.Dimension
	builds []*grouped
	rows   []diff.Row
}

func (g *grouping) build(groupBy func(*grouping) (*grouped, error)) (*grouped, diff.Build, error) {
	result, err := groupBy(g)
	if result == nil {
		return nil, diff.Build{}, err
	}
	build := diff.Build{Rows: result.rows}
	if g.by == group.Dir {
		byFile := *g
		byFile.by = group.File
		files, err := groupBy(&byFile)
		if files == nil {
			return nil, build, err
		}
		for i := range files.rows {
			build.Files = append(build.Files, files.rows[i].Name)
		}
	}
	return result, build, err
}

func (a *alignment) cut(weight func(*diff.Row) int64, wanted func(*diff.Row) bool, limit int) (rows []diff.Row, hidden int) {
	other := diff.Row{Name: group.Other, Cells: make([]diff.Cell, len(a.builds))}
	for i := range a.rows {
		if row := &a.rows[i]; row.Name != group.Other && wanted(row) {
			rows = append(rows, *row)
		} else {
			other.Add(row)
		}
	}
	slices.SortStableFunc(rows, func(x, y diff.Row) int {
		if order := cmp.Compare(weight(&y), weight(&x)); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(x.Name, y.Name), strings.Compare(x.Path, y.Path))
	})
	if limit > 0 && len(rows) > limit {
		for i := limit; i < len(rows); i++ {
			other.Add(&rows[i])
		}
		rows, hidden = rows[:limit], len(rows)-limit
	}
	if slices.ContainsFunc(other.Cells, func(c diff.Cell) bool { return c.Names > 0 }) {
		rows = append(rows, other)
	}
	return rows, hidden
}

func (a *alignment) nameColumns(t *table.Table, rows []diff.Row, hidden int) {
	roots := make([]string, len(a.builds))
	parallel.For(len(roots), func(i int) { roots[i] = sourceRoot(a.by, a.builds[i].rows) })
	hasFile := a.by.OfFunctions()
	t.Columns, t.Footer = append(t.Columns, nameColumn(query.Dimension(a.by))), append(t.Footer, "total")
	if hasFile {
		t.Columns, t.Footer = append(t.Columns, table.Column{Key: "file", Title: "File", Kind: table.Path}), append(t.Footer, nil)
	}
	for i, row := range rows {
		last := len(row.Cells) - 1
		for row.Cells[last].Names == 0 {
			last--
		}
		name := row.Name
		switch alike := row.Cells[last].Names - 1; {
		case name == group.Other && hidden > 0:
			name = otherLabel(hidden, false)
		case name == group.Other && a.by != group.Category && row.Delta() == 0:
			name += " (unchanged)"
		case a.by.OfPaths():
			name = srcpath.Rel(roots[last], name)
		case name != group.Other && alike > 0:
			name = fmt.Sprintf("%s and %d alike", name, alike)
		}
		if t.Rows[i] = append(t.Rows[i], name); hasFile {
			t.Rows[i] = append(t.Rows[i], table.Shown{Value: row.Path, As: srcpath.Rel(roots[last], row.Path)})
		}
	}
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
	column(nameColumn(query.Dimension(by)), func(r *group.Row) any { return shownName(by, r, root) })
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
		t.Rows[len(rows)-1][nameAt] = otherLabel(hidden, false)
	}
	if root != "" && slices.ContainsFunc(rows, func(r group.Row) bool { return strings.HasPrefix(cmp.Or(r.Path, r.Name), root) }) {
		t.Notes = append(t.Notes, "Relative paths start at "+root)
	}
	return t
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

func shownName(by group.Dimension, r *group.Row, root string) string {
	switch n := len(r.Aliases); {
	case by.OfPaths():
		return srcpath.Rel(root, r.Name)
	case n == 1:
		return r.Name + " = " + r.Aliases[0]
	case n > 1:
		return fmt.Sprintf("%s = %s and %d more", r.Name, r.Aliases[0], n-1)
	}
	return r.Name
}
func sourceRoot(by group.Dimension, rows []group.Row) string { return by.Root(rows) }
