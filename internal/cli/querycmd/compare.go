package querycmd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/load"
	"github.com/binsize/binsize/internal/cli/table"
)

var compareCommand = cli.Command{
	Args: "PROFILE PROFILE... [--by DIM] [flags]",
	About: `Show several builds side by side, one column each, to compare compilers and flags.
Rows are matched as diff matches them, and each column adds up to its total.

A column is named by the labels that differ between the builds (see binsize-extract
--label), or else by its file.`,
	Examples: []cli.Example{
		{What: "Three optimisation levels, by section", Line: "binsize-query compare O2.binsize Os.binsize Oz.binsize"},
		{What: "Your own categories, seen through inlining", Line: "binsize-query compare *.binsize --categories parts.toml --inlined"},
	},
}

func runCompare(c *call) error {
	flags := c.flags(compareCommand)
	g := groupingFlags(flags, group.Section, 20)
	label := flags.String("label", "", "name each column by its label `KEY`")
	if err := c.parse(2, many); err != nil {
		return err
	}
	if err := g.prepare(); err != nil {
		return err
	}
	a, err := c.align(g)
	if err != nil {
		return err
	}
	titles, err := buildTitles(a.sources, *label)
	if err != nil {
		return err
	}
	rows, hidden := a.cut((*diff.Row).Largest, func(r *diff.Row) bool { return r.Largest() > 0 }, g.limit)
	t := compareTable(a, titles, rows)
	a.nameColumns(t, rows, hidden)
	t.Value = append(g.fields(), compareJSON(a, titles, rows)...)
	return c.write(t)
}

func compareTable(a *alignment, titles []string, rows []diff.Row) *table.Table {
	t := &table.Table{Columns: []table.Column{{Key: "name"}}, Footer: []any{nil}}
	var changes []string
	for i, build := range a.builds {
		t.Columns = append(t.Columns, table.Column{Key: titles[i], Title: titles[i], Kind: table.Bytes})
		t.Footer = append(t.Footer, build.total)
		changes = append(changes, titles[i]+" "+growth(a.builds[0].total, build.total))
	}
	t.Notes = []string{fmt.Sprintf("Against %s: %s", titles[0], strings.Join(changes[1:], ", "))}
	for _, row := range rows {
		cells := []any{row.Name}
		for _, cell := range row.Cells {
			cells = append(cells, cell.Bytes)
		}
		t.Add(cells...)
	}
	return t
}

// compareJSON keeps the builds' names out of the keys, so that a script need not know them.
func compareJSON(a *alignment, titles []string, rows []diff.Row) table.Object {
	builds, objects := make([]table.Object, len(titles)), make([]table.Object, len(rows))
	for i, title := range titles {
		builds[i] = table.Object{}.With("name", title).With("path", a.sources[i].Path).With("total", a.builds[i].total)
	}
	for i, row := range rows {
		bytes := make([]int64, len(row.Cells))
		for b, cell := range row.Cells {
			bytes[b] = cell.Bytes
		}
		objects[i] = table.Object{}.With("name", row.Name).With("bytes", bytes)
		if a.by.OfFunctions() {
			objects[i] = objects[i].With("file", row.Path)
		}
	}
	return table.Object{}.With("builds", builds).With("rows", objects)
}

// buildTitles returns the first way of naming the builds that tells them all apart.
func buildTitles(sources []*load.Source, key string) ([]string, error) {
	labels := make([]map[string]string, len(sources))
	var names, paths []string
	for i, source := range sources {
		p, err := source.Load("labels")
		if err != nil {
			return nil, err
		}
		labels[i] = map[string]string{}
		for _, label := range p.Labels {
			if key == "" || label.Key == key {
				labels[i][label.Key] = label.Value
			}
		}
		if key != "" && labels[i][key] == "" {
			return nil, fmt.Errorf("%s has no label %s; binsize-query info lists its labels", source.Path, escape.Shell(key))
		}
		names, paths = append(names, source.Name()), append(paths, source.Path)
	}
	for _, titles := range [][]string{differingLabels(labels), names, paths} {
		if sorted := slices.Compact(slices.Sorted(slices.Values(titles))); len(sorted) == len(titles) && sorted[0] != "" {
			return titles, nil
		}
	}
	for i := range names {
		names[i] = fmt.Sprintf("%s (%d)", names[i], i+1)
	}
	return names, nil
}

// differingLabels returns, for each build, the labels that not all builds share: the values alone if there is one such key.
func differingLabels(labels []map[string]string) []string {
	differing := map[string]bool{}
	for _, own := range labels {
		for key, value := range own {
			if slices.ContainsFunc(labels, func(other map[string]string) bool { return other[key] != value }) {
				differing[key] = true
			}
		}
	}
	titles := make([]string, len(labels))
	for i, own := range labels {
		var words []string
		for _, key := range slices.Sorted(maps.Keys(differing)) {
			if value, ok := own[key]; ok && len(differing) == 1 {
				words = append(words, value)
			} else if ok {
				words = append(words, key+"="+value)
			}
		}
		titles[i] = strings.Join(words, " ")
	}
	return titles
}
