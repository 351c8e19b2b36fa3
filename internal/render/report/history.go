package report

import (
	"errors"
	"slices"

	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/reader"
)

// History is the size of each release of a product.
type History struct {
	Releases []string `json:"releases"`
	Shown    int      `json:"shown"` // the release that the tree shows
	Stacks   []stack  `json:"stacks"`
}

// A stack divides every release by one dimension. Its series add up to the releases' totals.
type stack struct {
	By     string   `json:"by"`
	Series []series `json:"series"`
}

// A series is the size of one part in each release.
type series struct {
	Name  string  `json:"name"`
	Bytes []int64 `json:"bytes"`
}

// Release is a stored profile to show in the chart.
type Release struct {
	Name  string
	Path  string
	Shown bool // whether it is the profile being converted
}

// chartSeries is how many parts the chart names.
const chartSeries = 7

var chartDimensions = []group.Dimension{group.Section, group.Package}

// LoadHistory measures a selection in each release.
func LoadHistory(releases []Release, o selection.Options) (*History, error) {
	history := &History{Shown: len(releases) - 1}
	builds := make([][]diff.Build, len(chartDimensions))
	for i, release := range releases {
		if history.Releases = append(history.Releases, release.Name); release.Shown {
			history.Shown = i
		}
		rows, err := groupRelease(release.Path, o)
		if err != nil {
			return nil, err
		}
		for d, by := range chartDimensions {
			builds[d] = append(builds[d], diff.Build{Rows: rows(by)})
		}
	}
	for d, by := range chartDimensions {
		// Another producer's summary may lack a dimension.
		if d == 0 || slices.EqualFunc(builds[0], builds[d], func(a, b diff.Build) bool { return len(a.Rows) == 0 || len(b.Rows) > 0 }) {
			history.Stacks = append(history.Stacks, stack{By: string(by), Series: largestSeries(diff.Align(by, builds[d]), len(releases))})
		}
	}
	return history, nil
}

// groupRelease reads a release's summary if that is enough, and else all of it.
func groupRelease(path string, o selection.Options) (func(group.Dimension) []group.Row, error) {
	if o.Summarized() {
		if summary, err := reader.ReadSummary(path); err != nil || len(summary) > 0 {
			return func(by group.Dimension) []group.Row { return group.FromSummary(summary, by, o.Domain) }, err
		}
	}
	p, err := reader.Read(path)
	if err != nil {
		return nil, err
	}
	s, err := selection.Apply(p, o)
	if _, absent := errors.AsType[*selection.NoMatchError](err); err != nil && !absent {
		return nil, err
	}
	return func(by group.Dimension) []group.Row {
		return group.By(p, by, s.Bytes, group.Options{Inlined: o.Inlined})
	}, nil
}

// series returns the largest rows, and the others as one.
func largestSeries(rows []diff.Row, releases int) []series {
	slices.SortStableFunc(rows, diff.Compare)
	all := []series{{Name: group.Other, Bytes: make([]int64, releases)}}
	for i, row := range rows {
		if 0 < i && i <= chartSeries {
			all = append(all, series{Name: group.Other, Bytes: make([]int64, releases)})
		}
		s := &all[len(all)-1]
		if i < chartSeries {
			s.Name = row.Name
		}
		for release, cell := range row.Cells {
			s.Bytes[release] += cell.Bytes
		}
	}
	return all
}
