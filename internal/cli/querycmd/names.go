package querycmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/query"
)

// groupFields returns the members that the JSON of every grouped result starts with.
func groupFields(by, thenBy query.Dimension, domain format.Domain) table.Object {
	name := string(by)
	if thenBy != "" {
		name += "," + string(thenBy)
	}
	return table.Object{}.With("by", name).With("domain", domain.String())
}

// hasFile reports whether the rows of a dimension have a file beside their name.
func hasFile(d query.Dimension) bool { return d != "" && group.Dimension(d).OfFunctions() }

// nameColumn returns the column that tells people what each row is.
func nameColumn(d query.Dimension) table.Column {
	column := table.Column{Title: strings.ToUpper(string(d[:1])) + string(d[1:]), Kind: table.Name}
	if group.Dimension(d).OfPaths() {
		column.Kind = table.Path
	}
	return column
}

var fileColumn = table.Column{Key: "file", Title: "File", Kind: table.Path}

// fileCell is relative for people, and whole for programs.
func fileCell(item query.Item) table.Shown {
	return table.Shown{Value: item.File, As: shortPath(item.Root, item.File)}
}

// shortPath returns a path relative to root, or without a package cache. The root itself stays whole, because "." would not select it.
func shortPath(root, path string) string {
	if path == root {
		return path
	}
	return srcpath.Short(root, path)
}

// itemLabel returns the name of a row as people see it.
func itemLabel(d query.Dimension, item query.Item, hasUncategorised bool) string {
	switch {
	case item.Name == query.Other:
		return otherLabel(item.Hidden, hasUncategorised)
	case group.Dimension(d).OfPaths():
		return shortPath(item.Root, item.Name)
	case item.Alike > 0:
		return fmt.Sprintf("%s and %d alike", item.Name, item.Alike)
	}
	return item.Name
}

func otherLabel(hidden int, hasUncategorised bool) string {
	switch {
	case hidden == 0:
		return query.Other
	case hasUncategorised:
		return fmt.Sprintf("%s (%s more, and no category)", query.Other, humanize.Count(int64(hidden)))
	}
	return fmt.Sprintf("%s (%s more)", query.Other, humanize.Count(int64(hidden)))
}

// growth describes a change of size, as in "+1.20 kB (+0.40%)".
func growth(c query.Change) string {
	if c.Old == 0 || c.Delta() == 0 {
		return humanize.Change(c.Delta())
	}
	return fmt.Sprintf("%s (%+.2f%%)", humanize.Change(c.Delta()), 100*float64(c.Delta())/float64(c.Old))
}

// addSeriesNames adds to a table of several builds the columns that name its rows.
func addSeriesNames(t *table.Table, by query.Dimension, rows []query.Series) {
	t.Columns = append(t.Columns, nameColumn(by))
	t.Footer = append(t.Footer, "total")
	for i, row := range rows {
		hasUncategorised := slices.ContainsFunc(row.Uncategorised, func(n int64) bool { return n > 0 })
		t.Rows[i] = append(t.Rows[i], itemLabel(by, row.Item, hasUncategorised))
	}
	if !hasFile(by) {
		return
	}
	t.Columns = append(t.Columns, fileColumn)
	t.Footer = append(t.Footer, nil)
	for i, row := range rows {
		t.Rows[i] = append(t.Rows[i], fileCell(row.Item))
	}
}
