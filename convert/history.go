package convert

import (
	"errors"
	"slices"

	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/render/report"
	"github.com/binsize/binsize/reader"
)

// Release is a stored profile in the chart of HTML output.
type Release struct {
	Name  string
	Path  string
	Shown bool // whether it is the profile being converted
}

// chartSeries is how many parts the chart names.
const chartSeries = 7

var chartDimensions = []group.Dimension{group.Section, group.Package}

// loadHistory measures the selection in each release.
func (j *job) loadHistory() error {
	releases := j.opts.Releases
	if len(releases) == 0 || j.opts.Format != HTML {
		return nil
	}
	j.history = &report.History{Shown: len(releases) - 1}
	builds := make([][]diff.Build, len(chartDimensions))
	for i, release := range releases {
		if j.history.Releases = append(j.history.Releases, release.Name); release.Shown {
			j.history.Shown = i
		}
		rows, err := j.groupRelease(release.Path)
		if err != nil {
			return err
		}
		for d, by := range chartDimensions {
			builds[d] = append(builds[d], diff.Build{Rows: rows(by)})
		}
	}
	for d, by := range chartDimensions {
		// Another producer's summary may lack a dimension.
		if d == 0 || slices.EqualFunc(builds[0], builds[d], func(a, b diff.Build) bool { return len(a.Rows) == 0 || len(b.Rows) > 0 }) {
			j.history.Stacks = append(j.history.Stacks, report.Stack{By: string(by), Series: series(diff.Align(by, builds[d]), len(releases))})
		}
	}
	return nil
}

// groupRelease reads a release's summary if that is enough, and else all of it.
func (j *job) groupRelease(path string) (func(group.Dimension) []group.Row, error) {
	o := j.opts.selection()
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
func series(rows []diff.Row, releases int) []report.Series {
	slices.SortStableFunc(rows, diff.Compare)
	all := []report.Series{{Name: group.Other, Bytes: make([]int64, releases)}}
	for i, row := range rows {
		if 0 < i && i <= chartSeries {
			all = append(all, report.Series{Name: group.Other, Bytes: make([]int64, releases)})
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
