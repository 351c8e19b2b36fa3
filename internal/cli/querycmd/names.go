package querycmd

import (
	"fmt"
	"strings"

	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/names/srcpath"
)

func nameColumn(by group.Dimension) table.Column {
	column := table.Column{Title: strings.ToUpper(string(by[:1])) + string(by[1:]), Kind: table.Name}
	if by.OfPaths() {
		column.Kind = table.Path
	}
	return column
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

// sourceRoot returns the folder that the rows' paths are shown relative to.
func sourceRoot(by group.Dimension, rows []group.Row) string {
	paths := by.Paths(rows)
	if by == group.Dir {
		for i := range paths {
			paths[i] += "/file"
		}
	}
	return srcpath.CommonRoot(paths)
}

// otherName is what people see for the row that stands for some hidden ones.
func otherName(hidden int) string {
	return fmt.Sprintf("%s (%s more)", group.Other, humanize.Count(int64(hidden)))
}
