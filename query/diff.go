package query

import (
	"context"
	"fmt"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/diff"
)

// DiffOptions adjusts [Diff]. The zero value lists all symbols that changed in size.
type DiffOptions struct {
	Selection Selection
	// By chooses the rows. The default is ByCategory if there are categories, and else BySymbol.
	By Dimension
	// ThenBy, if set, divides each row into parts.
	ThenBy     Dimension
	Categories *Categories
	// Sort is MeasureSize, which is the default, or MeasureRetained. See [DiffRow.RetainedDelta].
	Sort      Measure
	Limit     int  // the most rows, and parts of a row, before [Other]; 0 for all
	Unchanged bool // also list the rows that did not change, instead of folding them into [Other]
}

// Change is a size in an old build and in a new one.
type Change struct{ Old, New int64 }

// Delta returns the growth, which is negative if the size shrank.
func (c Change) Delta() int64 { return c.New - c.Old }

// Status says what happened to a row between two builds.
type Status string

// The statuses.
const (
	Added     Status = "added"
	Removed   Status = "removed"
	Grew      Status = "grew"
	Shrank    Status = "shrank"
	Unchanged Status = "unchanged"
)

// DiffResult is the answer of [Diff].
type DiffResult struct {
	By, ThenBy Dimension
	Sort       Measure
	Domain     format.Domain
	Total      Change
	Stripped   Change    // the same selection in the stripped domain
	Rows       []DiffRow // largest change first; they add up to Total
	// Tally sums up all rows by their status, including those that the limit hides.
	Tally map[Status]Tally
	// MostInlined is the function whose inlined copies grew the most, even if the
	// limit hides it. It is nil unless rows are by function and some copies grew.
	MostInlined            *DiffRow
	OldMatches, NewMatches []Match
}

// Tally is a number of rows, and the sum of their changes.
type Tally struct {
	Rows  int
	Delta int64
}

// DiffRow is the change of one name.
type DiffRow struct {
	Item
	Change
	Status        Status
	Uncategorised Change // in the row [Other]: the bytes that are in no category

	// By function, these are the bytes of its inlined copies and their number.
	// They are zero in the row [Other], where nested copies would count twice.
	Inlined, CallSites Change

	// RetainedDelta is set with [MeasureRetained]. It is the change with each added or
	// removed symbol charged to the caller that brought it in. These also add up to the total.
	RetainedDelta int64
	// Paths are the references that brought in the most of that code, or that did in
	// the old build if the row shrank. Each leads from a caller to a symbol that only one build has.
	Paths []Path

	Parts []DiffRow // they divide the row by ThenBy, and add up to its Change
}

// Diff returns what grew and what shrank between two builds. Names are paired so
// that hashes, clone suffixes, version numbers and another build folder are no change.
func Diff(ctx context.Context, before, after *Profile, opts DiffOptions) (*DiffResult, error) {
	g, err := opts.grouping()
	if err != nil {
		return nil, err
	}
	builds, err := g.ofProfiles(ctx, []*Profile{before, after})
	if err != nil {
		return nil, err
	}
	change := (*diff.Row).Delta
	if g.retained {
		change = (*diff.Row).RetainedDelta
	}
	// Parts have no retained size.
	return g.diff(builds, opts.ranking(change), opts.ranking((*diff.Row).Delta)), nil
}

// ranking puts the largest changes first, in either direction.
func (opts DiffOptions) ranking(change func(*diff.Row) int64) ranking {
	return ranking{
		wanted:  func(r *diff.Row) bool { return opts.Unchanged || change(r) != 0 },
		compare: byLargest(func(r *diff.Row) int64 { return magnitude(change(r)) }),
		limit:   opts.Limit,
	}
}

// growthOf is [Diff] for bytes that the caller selects. It lists only the rows that grew.
func growthOf(ctx context.Context, before, after selectFunc, opts DiffOptions) (*DiffResult, error) {
	g, err := opts.grouping()
	if err != nil {
		return nil, err
	}
	builds := make([]*grouped, 2)
	for b, selectBytes := range []selectFunc{before, after} {
		if builds[b], err = g.ofSelection(ctx, selectBytes); err != nil {
			return nil, err
		}
	}
	growth := ranking{
		wanted:  func(r *diff.Row) bool { return r.Delta() > 0 },
		compare: byLargest((*diff.Row).Delta),
		limit:   opts.Limit,
	}
	return g.diff(builds, growth, growth), nil
}

func (opts DiffOptions) grouping() (grouping, error) {
	g, err := newGrouping(opts.Selection, opts.By, opts.ThenBy, opts.Categories, BySymbol)
	g.forPairing, g.retained = true, opts.Sort == MeasureRetained
	switch {
	case err != nil:
		return g, err
	case g.retained:
		return g, g.checkRetainable()
	case opts.Sort != "" && opts.Sort != MeasureSize:
		return g, fmt.Errorf("changes cannot be sorted by %q", opts.Sort)
	}
	return g, nil
}

func (g grouping) diff(builds []*grouped, ofRows, ofParts ranking) *DiffResult {
	before, after := builds[0], builds[1]
	var charged []*causes
	if g.retained {
		charged = g.chargeCallers(builds)
	}
	rows := g.pairRows(builds)
	result := &DiffResult{
		By: Dimension(g.by), ThenBy: Dimension(g.thenBy), Sort: MeasureSize, Domain: g.selection.Domain,
		Total:      Change{before.total, after.total},
		Stripped:   Change{before.stripped.Value, after.stripped.Value},
		Tally:      tally(rows.rows),
		OldMatches: before.matches, NewMatches: after.matches,
	}
	inlinedGrowth := func(r *diff.Row) int64 { return r.Cells[1].InlinedBytes - r.Cells[0].InlinedBytes }
	if most := diff.Most(rows.rows, inlinedGrowth); most != nil {
		row := diffRow(shownRow{Item: rows.item(most), cells: most.Cells})
		result.MostInlined = &row
	}
	var parts *pairedParts
	if g.thenBy != "" {
		parts = g.pairParts(builds, rows)
	}
	shownRows := rows.show(ofRows)
	for _, shown := range shownRows {
		row := diffRow(shown)
		if parts != nil {
			for _, part := range parts.of(shown.members).show(ofParts) {
				row.Parts = append(row.Parts, diffRow(part))
			}
		}
		result.Rows = append(result.Rows, row)
	}
	if g.retained {
		result.Sort = MeasureRetained
		removed := charged[0].pathsOfRows(before, rows.into[0], shownRows)
		added := charged[1].pathsOfRows(after, rows.into[1], shownRows)
		for i := range result.Rows {
			row := &result.Rows[i]
			row.Paths = added[i]
			if row.RetainedDelta < 0 {
				row.Paths = removed[i]
			}
		}
	}
	return result
}

func diffRow(shown shownRow) DiffRow {
	before, after := shown.cells[0], shown.cells[1]
	row := DiffRow{Item: shown.Item, Change: Change{before.Bytes, after.Bytes}, Status: status(shown.Name, before, after)}
	row.RetainedDelta = after.RetainedBytes - before.RetainedBytes
	if shown.Name == Other {
		row.Uncategorised = Change{shown.uncategorised[0], shown.uncategorised[1]}
	} else {
		row.Inlined = Change{before.InlinedBytes, after.InlinedBytes}
		row.CallSites = Change{before.CallSites, after.CallSites}
	}
	return row
}

func status(name string, before, after diff.Cell) Status {
	switch {
	case before.Bytes == after.Bytes:
		return Unchanged
	case name != Other && before.Names == 0:
		return Added
	case name != Other && after.Names == 0:
		return Removed
	case after.Bytes > before.Bytes:
		return Grew
	}
	return Shrank
}

func tally(rows []diff.Row) map[Status]Tally {
	tallies := map[Status]Tally{}
	for i := range rows {
		row := &rows[i]
		s := status(row.Name, row.Cells[0], row.Cells[1])
		sum := tallies[s]
		tallies[s] = Tally{Rows: sum.Rows + 1, Delta: sum.Delta + row.Delta()}
	}
	return tallies
}
