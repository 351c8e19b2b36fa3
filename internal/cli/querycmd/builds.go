package querycmd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/load"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// alignment is several profiles under one grouping, with their rows paired.
type alignment struct {
	by      group.Dimension
	sources []*load.Source
	builds  []*grouped
	rows    []diff.Row
}

// align opens and groups the call's arguments. A selector need match in only one of them.
func (c *call) align(g *grouping) (*alignment, error) {
	a := &alignment{by: g.by, builds: make([]*grouped, len(c.args))}
	for _, path := range c.args {
		if path == "" {
			return nil, cli.Usagef("an argument is empty; usage: %s %s", c.command.Name, c.command.Args)
		}
		source, err := c.open(path)
		if err != nil {
			return nil, err
		}
		a.sources = append(a.sources, source)
	}
	builds, errs := make([]diff.Build, len(a.sources)), make([]error, len(a.sources))
	g.unordered = g.by.OfFunctions() // there may be millions, and pairing reads them faster in the order of their names
	groupOne := func(i int) {
		a.builds[i], builds[i], errs[i] = g.build(func(g *grouping) (*grouped, error) { return g.group(a.sources[i]) })
	}
	if g.by == group.Category { // the rules note what they match
		for i := range builds {
			groupOne(i)
		}
	} else {
		parallel.For(len(builds), groupOne)
	}
	if err := selectionError(errs); err != nil {
		return nil, err
	}
	for i, build := range a.builds {
		for _, match := range build.matches {
			cli.Notef(c.stderr, "%s: %s", a.sources[i].Path, match)
		}
	}
	g.warn(c.stderr)
	a.rows = diff.Align(g.by, builds)
	return a, nil
}

// build returns the result of groupBy(g), also in the form that package diff takes.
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

// selectionError returns the first real error, or that of a selector that failed in every build.
func selectionError(errs []error) error {
	failures := map[string]int{}
	for _, err := range errs {
		if noMatch, ok := errors.AsType[*selection.NoMatchError](err); ok {
			if failures[noMatch.Selector]++; failures[noMatch.Selector] == len(errs) {
				return err
			}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// cut orders the rows by weight, largest first, and keeps at most limit of
// those that are wanted. The rest become a last row; hidden counts the wanted among them.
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

// nameColumns adds the columns for people that say what each row is, and the file for programs too.
func (a *alignment) nameColumns(t *table.Table, rows []diff.Row, hidden int) {
	roots := make([]string, len(a.builds))
	parallel.For(len(roots), func(i int) { roots[i] = sourceRoot(a.by, a.builds[i].rows) })
	hasFile := a.by.OfFunctions()
	t.Columns, t.Footer = append(t.Columns, nameColumn(a.by)), append(t.Footer, "total")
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
			name = otherName(hidden)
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

// growth says in words how a size changed, as in "+1.20 kB (+0.4%)".
func growth(before, after int64) string {
	if before == 0 || before == after {
		return humanize.Change(after - before)
	}
	return fmt.Sprintf("%s (%+.2f%%)", humanize.Change(after-before), 100*float64(after-before)/float64(before))
}

func magnitude(n int64) int64 { return max(n, -n) }
