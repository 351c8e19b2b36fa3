package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/binsize/binsize/internal/analysis/dependency"
	"github.com/binsize/binsize/query"
)

// changeTitles has the dimensions by which the page lists changes.
var changeTitles = map[query.Dimension]string{
	query.BySymbol:     "Functions and data",
	query.ByFile:       "Files",
	query.ByDependency: "Dependencies",
	query.BySection:    "Sections",
	query.ByModule:     "Modules",
}

// listedChanges is how many rows that grew a list has at most, and likewise how many that shrank.
const listedChanges = 4

// changes returns the overview of a diff.
func (a *asker) changes(ctx context.Context) (*overview, error) {
	o := &overview{Lists: []list{}}
	before, after := query.New(a.builds[1].Profile), query.New(a.builds[0].Profile)
	dimensions := []query.Dimension{query.BySymbol, query.ByFile, query.ByDependency, query.BySection}
	if len(a.builds[0].Profile.Modules) > 1 {
		dimensions = slices.Insert(dimensions, 0, query.ByModule)
	}
	for _, by := range dimensions {
		result, err := query.Diff(ctx, before, after, query.DiffOptions{Selection: a.selection, By: by})
		if err != nil {
			return nil, err
		}
		o.Warnings = result.Warnings
		o.Lists = a.appendChanges(o.Lists, by, result.Rows)
	}
	return o, nil
}

// appendChanges adds a list of the rows that grew the most and of those that shrank the most, if there are any.
func (a *asker) appendChanges(lists []list, by query.Dimension, rows []query.DiffRow) []list {
	var grew, shrank []query.DiffRow
	for _, row := range rows {
		switch {
		case row.Name == query.Other:
		case row.Delta() > 0:
			grew = append(grew, row)
		case row.Delta() < 0:
			shrank = append(shrank, row)
		}
	}
	slices.SortStableFunc(grew, func(a, b query.DiffRow) int { return cmp.Compare(b.Delta(), a.Delta()) })
	slices.SortStableFunc(shrank, func(a, b query.DiffRow) int { return cmp.Compare(a.Delta(), b.Delta()) })

	changes := list{entry: entry{Name: changeTitles[by]}}
	for _, row := range slices.Concat(grew[:min(len(grew), listedChanges)], shrank[:min(len(shrank), listedChanges)]) {
		e := a.rowEntry(by, row.Item)
		e.Bytes, e.Old = new(row.New), new(row.Old)
		switch {
		case by == query.ByDependency && row.OldName != "":
			_, version := dependency.Split(row.OldName)
			e.Note = "was " + cmp.Or(version, row.OldName)
		case row.Status != query.Grew && row.Status != query.Shrank:
			e.Note = string(row.Status)
		}
		changes.Rows = append(changes.Rows, e)
	}
	if len(changes.Rows) == 0 {
		return lists
	}
	return append(lists, changes)
}
