package querycmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

var compareCommand = cli.Command{
	Args: "PROFILE PROFILE... [--by DIM] [flags]", MinArgs: 2, MaxArgs: cli.AnyNumber,
	About: `Show several builds side by side, one column each, to compare compilers and flags.
Rows are matched as diff matches them, and each column adds up to its total.

A column is named by the labels that differ between the builds (see binsize-extract
--label), or else by its file.`,
	Examples: []cli.Example{
		{What: "Three optimisation levels, by section", Line: "binsize-query compare O2.binsize Os.binsize Oz.binsize"},
		{What: "Your own categories, seen through inlining", Line: "binsize-query compare *.binsize --categories parts.toml --inlined"},
	},
}

func setupCompare(flags *pflag.FlagSet) func(*call) error {
	g := addGroupFlags(flags, groupDefaults{by: query.BySection, rows: 20})
	label := flags.String("label", "", "name each column by its label `KEY`")
	return func(c *call) error {
		if err := g.prepare(c); err != nil {
			return err
		}
		profiles, err := c.openBuilds()
		if err != nil {
			return err
		}
		result, err := query.Compare(c.ctx, profiles, query.CompareOptions{
			Selection: g.selection, By: g.by, Categories: g.categories, Limit: g.limit(), Label: *label,
		})
		if _, ok := errors.AsType[*query.MissingLabelError](err); ok {
			return fmt.Errorf("%w; binsize-query info lists its labels", err)
		} else if err != nil {
			return err
		}
		for _, build := range result.Builds {
			c.reportMatches(build.Name, build.Matches)
		}
		g.warn(c)
		t := compareTable(result)
		t.Warnings, t.Value = result.Warnings, compareJSON(result)
		return c.write(t)
	}
}

func compareTable(result *query.CompareResult) *table.Table {
	t := &table.Table{Columns: []table.Column{{Key: "name"}}, Footer: []any{nil}}
	for _, build := range result.Builds {
		t.Columns = append(t.Columns, table.Column{Key: build.Title, Title: build.Title, Kind: table.Bytes})
		t.Footer = append(t.Footer, build.Total)
	}
	for _, row := range result.Rows {
		line := []any{row.Name}
		for _, bytes := range row.Bytes {
			line = append(line, bytes)
		}
		t.Add(line...)
	}
	addSeriesNames(t, result.By, result.Rows)

	first := result.Builds[0]
	var changes []string
	for _, build := range result.Builds[1:] {
		changes = append(changes, build.Title+" "+growth(query.Change{Old: first.Total, New: build.Total}))
	}
	t.Notes = []string{fmt.Sprintf("Against %s: %s", first.Title, strings.Join(changes, ", "))}
	return t
}

// compareJSON keeps the builds' names out of the keys, so that a script need not know them.
func compareJSON(result *query.CompareResult) table.Object {
	builds := make([]table.Object, len(result.Builds))
	for i, build := range result.Builds {
		builds[i] = table.Object{}.With("name", build.Title).With("path", build.Name).With("total", build.Total)
	}
	rows := make([]table.Object, len(result.Rows))
	for i, row := range result.Rows {
		rows[i] = table.Object{}.With("name", row.Name).With("bytes", row.Bytes)
		if hasFile(result.By) {
			rows[i] = rows[i].With("file", row.File)
		}
		if row.Name == query.Other {
			rows[i] = rows[i].With("hidden_rows", row.Hidden).With("uncategorised_bytes", row.Uncategorised)
		}
	}
	return groupFields(result.By, "", result.Domain).With("builds", builds).With("rows", rows)
}
