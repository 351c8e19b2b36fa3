package querycmd

import (
	"fmt"
	"math"
	"slices"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

var historyCommand = cli.Command{
	Args: "ARCHIVE [--product NAME] [--by DIM] [flags]", MinArgs: 1, MaxArgs: 1,
	About: `Show the size of each release of an archive, in version order, and where it jumped.

Beside each release is the section that changed the most. With --by, it is the row
of that dimension, and a second table shows the trend of each row. A jump is a change
of at least 1% that is more than three times the median of the other changes.`,
	Examples: []cli.Example{
		{What: "The total of every release", Line: "binsize-query history sizes"},
		{What: "Which crates or namespaces grew, and when", Line: "binsize-query history sizes --by package"},
		{What: "One part, for a spreadsheet", Line: "binsize-query history sizes --subtree libxul::dom -o dom.csv"},
	},
}

func setupHistory(flags *pflag.FlagSet) func(*call) error {
	g := addGroupFlags(flags, groupDefaults{by: query.BySection, rows: 20})
	product := flags.String("product", "", "show only the product called `NAME`")
	return func(c *call) error {
		if err := g.prepare(c); err != nil {
			return err
		}
		releases, err := query.Releases(c.firstArg(), *product)
		if err != nil {
			return err
		}
		c.addInput(c.firstArg())
		for _, release := range releases {
			c.addInput(release.Path) // it may be a link to a folder outside the archive
		}
		result, err := query.History(c.ctx, releases, query.HistoryOptions{
			Selection: g.selection, By: g.by, Categories: g.categories, Limit: g.limit(),
		})
		if err != nil {
			return err
		}
		c.reportMatches("", result.Matches)
		g.warn(c)
		withParts := g.by != "" || g.categories != nil
		return c.write(historyTables(result, withParts, c.format)...)
	}
}

// historyTables lays out the result. withParts says whether the user asked for the rows of a dimension.
func historyTables(result *query.HistoryResult, withParts bool, f table.Format) []*table.Table {
	switch {
	case f == table.JSON:
		return []*table.Table{{Value: historyJSON(result, withParts)}}
	case f == table.CSV && withParts:
		return []*table.Table{partRecords(result)}
	case f == table.CSV:
		return []*table.Table{releaseRecords(result)}
	}
	var tables []*table.Table
	for _, timeline := range result.Timelines {
		releases := releaseTable(result, timeline.Releases)
		releases.Warnings = timeline.Warnings
		tables = append(tables, releases)
		if withParts {
			tables = append(tables, trendTable(result.By, timeline))
		}
	}
	return tables
}

func releaseTable(result *query.HistoryResult, releases []query.ReleaseSize) *table.Table {
	// Debug info can hide the change that matters, so the stripped one is shown beside that of the file.
	withStripped := result.Domain == format.DomainFile
	stripped := table.Column{Kind: table.Change}
	if withStripped {
		stripped.Title = "Stripped"
	}
	t := &table.Table{Title: releases[0].Product, Columns: []table.Column{
		{Title: "Release", Kind: table.Name}, {Title: "Size", Kind: table.Bytes}, {Title: "Change", Kind: table.Change},
		{Title: "Growth", Kind: table.PercentChange}, stripped, {Title: "Jump", Kind: table.Word},
		{Title: "Most", Kind: table.Change}, nameColumn(result.By),
	}}
	for _, r := range releases {
		var percent, jump any
		if r.Delta != 0 {
			percent = table.Share(r.Delta, r.Bytes-r.Delta)
		}
		if r.Jump {
			jump = "jump"
		}
		t.Add(r.Name, r.Bytes, blankZero(r.Delta), percent, blankZero(r.StrippedDelta.Or(0)), jump, blankZero(r.MoverDelta), r.Mover)
	}
	if len(releases) == 1 {
		return t
	}
	first, last := releases[0], releases[len(releases)-1]
	note := fmt.Sprintf("From %s to %s: %s", first.Name, last.Name, growth(query.Change{Old: first.Bytes, New: last.Bytes}))
	if withStripped && first.StrippedBytes.Valid && last.StrippedBytes.Valid {
		note += "; stripped: " + growth(query.Change{Old: first.StrippedBytes.Value, New: last.StrippedBytes.Value})
	}
	t.Notes = []string{note}
	return t
}

func trendTable(by query.Dimension, timeline query.Timeline) *table.Table {
	releases := timeline.Releases
	last := len(releases) - 1
	t := &table.Table{
		Columns: []table.Column{
			{Title: "First", Kind: table.Bytes}, {Title: "Last", Kind: table.Bytes}, {Title: "Change", Kind: table.Change},
			{Title: "Trend", Kind: table.Word}, {Title: "Largest step", Kind: table.Change}, {Title: "In", Kind: table.Name},
		},
		Footer: []any{releases[0].Bytes, releases[last].Bytes, releases[last].Bytes - releases[0].Bytes, nil, nil, nil},
	}
	for _, row := range timeline.Rows {
		var largest int64
		var in string
		for i, release := range releases {
			if change := step(row.Bytes, i); max(change, -change) > max(largest, -largest) {
				largest, in = change, release.Name
			}
		}
		t.Add(row.Bytes[0], row.Bytes[last], row.Bytes[last]-row.Bytes[0], sparkline(row.Bytes), blankZero(largest), in)
	}
	addSeriesNames(t, by, timeline.Rows)
	return t
}

// step returns the change from the release before. The first release has none.
func step(sizes []int64, release int) int64 { return sizes[release] - sizes[max(0, release-1)] }

// sparkline draws up to 16 evenly spaced sizes, scaled from the smallest of all to the largest.
func sparkline(sizes []int64) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	smallest := slices.Min(sizes)
	span := float64(max(1, slices.Max(sizes)-smallest))
	line := make([]rune, min(len(sizes), 16))
	for i := range line {
		size := sizes[i*(len(sizes)-1)/max(1, len(line)-1)]
		height := float64(size-smallest) / span
		line[i] = bars[int(math.Round(height*float64(len(bars)-1)))]
	}
	return string(line)
}

func releaseRecords(result *query.HistoryResult) *table.Table {
	t := &table.Table{Columns: []table.Column{{Key: "product"}, {Key: "release"}, {Key: "bytes"}, {Key: "delta"}, {Key: "jump"}}}
	for _, timeline := range result.Timelines {
		for _, r := range timeline.Releases {
			t.Add(r.Product, r.Name, r.Bytes, r.Delta, r.Jump)
		}
	}
	return t
}

func partRecords(result *query.HistoryResult) *table.Table {
	t := &table.Table{Columns: []table.Column{{Key: "product"}, {Key: "release"}, {Key: "name"}, {Key: "bytes"}, {Key: "delta"}}}
	for _, timeline := range result.Timelines {
		for i, r := range timeline.Releases {
			for _, row := range timeline.Rows {
				t.Add(r.Product, r.Name, row.Name, row.Bytes[i], step(row.Bytes, i))
			}
		}
	}
	return t
}

func historyJSON(result *query.HistoryResult, withParts bool) table.Object {
	var releases []table.Object
	for _, timeline := range result.Timelines {
		for i, r := range timeline.Releases {
			release := table.Object{}.With("product", r.Product).With("release", r.Name).
				With("bytes", r.Bytes).With("delta", r.Delta).With("jump", r.Jump).
				With("stripped_bytes", optionalCell(r.StrippedBytes)).With("stripped_delta", optionalCell(r.StrippedDelta))
			if withParts {
				release = release.With("parts", partsJSON(timeline.Rows, i))
			}
			releases = append(releases, release)
		}
	}
	return groupFields(result.By, "", result.Domain).With("rows", releases)
}

func partsJSON(rows []query.Series, release int) []table.Object {
	parts := make([]table.Object, len(rows))
	for i, row := range rows {
		parts[i] = table.Object{}.With("name", row.Name).With("bytes", row.Bytes[release]).With("delta", step(row.Bytes, release))
		if row.Name == query.Other {
			parts[i] = parts[i].With("hidden_rows", row.Hidden).With("uncategorised_bytes", row.Uncategorised[release])
		}
	}
	return parts
}
