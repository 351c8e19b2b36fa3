package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dataset"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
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

// Diff returns what grew and what shrank between two builds. Names are paired so
// that hashes, clone suffixes, version numbers and another build folder are no change.
func Diff(ctx context.Context, before, after *Profile, opts DiffOptions) (*DiffResult, error) {
	g, err := opts.grouping()
	if err != nil {
		return nil, err
	}
	if g.canShowMoves() {
		g = g.followingMoves()
	}
	profiles, warnings, err := g.atCommonDetail(ctx, before, after)
	if err != nil {
		return nil, err
	}
	builds, err := g.ofProfiles(ctx, profiles)
	if err != nil {
		return nil, err
	}
	bySize := opts.ranking((*diff.Row).Delta, (*paired).hasChanged)
	ofRows := bySize
	if g.retained {
		isCharged := func(p *paired, row int32) bool { return p.rows[row].RetainedDelta() != 0 }
		ofRows = opts.ranking((*diff.Row).RetainedDelta, isCharged)
	}
	result := g.diff(builds, ofRows, bySize) // parts have no retained size
	result.Warnings = append(result.Warnings, warnings...)
	return result, nil
}

// ranking puts the largest changes first, in either direction.
func (opts DiffOptions) ranking(change func(*diff.Row) int64, hasChanged func(*paired, int32) bool) ranking {
	return ranking{
		wanted:  func(p *paired, row int32) bool { return opts.Unchanged || hasChanged(p, row) },
		compare: byLargest(func(r *diff.Row) int64 { return magnitude(change(r)) }),
		limit:   opts.Limit,
	}
}

// hasChanged reports whether a row has another size, another file, or as a dependency another version.
func (p *paired) hasChanged(index int32) bool {
	row := &p.rows[index]
	if status(row) != Unchanged {
		return true
	}
	return p.by == group.Dependency && p.oldName(index) != ""
}

// oldName returns the name that the old build has for a row, or "" if it has the same or none.
func (p *paired) oldName(index int32) string {
	row, old := &p.rows[index], p.oldest(index)
	if old == nil || old.Name == row.Name || row.Cells[0].Names == 0 || row.Cells[1].Names == 0 {
		return ""
	}
	return old.Name
}

// growthOf is [Diff] for bytes that the caller selects. It lists only the rows that grew.
func growthOf(ctx context.Context, before, after selectFunc, opts DiffOptions) (*DiffResult, error) {
	g, err := opts.grouping()
	if err != nil {
		return nil, err
	}
	// The caller's selection may be narrower than that of the options.
	g = g.followingMoves()
	g.alsoReads = slices.Concat(g.alsoReads, dataset.DomainColumns(format.DomainCompressed))
	builds := make([]*grouped, 2)
	for b, selectBytes := range []selectFunc{before, after} {
		if builds[b], err = g.ofSelection(ctx, selectBytes); err != nil {
			return nil, err
		}
		g.takeInventory(builds[b])
	}
	growth := ranking{
		wanted:  func(p *paired, row int32) bool { return p.rows[row].Delta() > 0 },
		compare: byLargest((*diff.Row).Delta),
		limit:   opts.Limit,
	}
	return g.diff(builds, growth, growth), nil
}

func (opts DiffOptions) grouping() (grouping, error) {
	g, err := newGrouping(opts.Selection, opts.By, opts.ThenBy, opts.Categories, BySymbol)
	if err != nil {
		return g, err
	}
	g = g.paired()
	g.retained = opts.Sort == MeasureRetained
	switch {
	case g.retained:
		g.alsoReads = slices.Concat(g.alsoReads, diff.InventoryColumns(group.Symbol))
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
	var parts *pairedParts
	if g.thenBy != "" {
		parts = g.pairParts(builds, rows)
	}
	if g.needsRanges {
		g.markMoves(builds, rows, parts)
	}
	result := g.headline(before, after)
	result.Tally = tally(rows.rows)
	inlinedGrowth := func(r *diff.Row) int64 { return r.Cells[1].InlinedBytes - r.Cells[0].InlinedBytes }
	if most := diff.Most(rows.rows, inlinedGrowth); most != nil {
		row := diffRow(rows.item(most), most)
		result.MostInlined = &row
	}
	shownRows := rows.show(ofRows)
	for _, shown := range shownRows {
		row := rows.diffRow(shown)
		if parts != nil {
			ofRow := parts.of(shown.members)
			for _, part := range ofRow.show(ofParts) {
				row.Parts = append(row.Parts, ofRow.diffRow(part))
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

// headline returns a result that has all but its rows.
func (g grouping) headline(before, after *grouped) *DiffResult {
	changeIn := func(domain format.Domain) Change {
		return Change{before.sizeIn(domain), after.sizeIn(domain)}
	}
	result := &DiffResult{
		By: Dimension(g.by), ThenBy: Dimension(g.thenBy), Sort: MeasureSize, Domain: g.selection.Domain,
		Total:      Change{before.total, after.total},
		File:       changeIn(format.DomainFile),
		Stripped:   Change{before.stripped.Value, after.stripped.Value},
		Memory:     changeIn(format.DomainVM),
		Warnings:   diff.Warnings(before.tables, after.tables, g.selection.Domain),
		OldMatches: before.matches, NewMatches: after.matches,
	}
	if before.tables.Has(format.DomainCompressed) && after.tables.Has(format.DomainCompressed) {
		result.Download = format.Some(changeIn(format.DomainCompressed))
		result.DownloadIsEstimate = before.tables.CompressionIsEstimate() || after.tables.CompressionIsEstimate() || !g.selection.options().Whole()
	}
	return result
}

func (p *paired) diffRow(shown shownRow) DiffRow {
	if shown.Name == Other {
		row := diffRow(shown.Item, &diff.Row{Name: Other, Cells: shown.cells})
		row.Uncategorised = Change{shown.uncategorised[0], shown.uncategorised[1]}
		row.Inlined, row.CallSites = Change{}, Change{}
		return row
	}
	index := int32(shown.members[0])
	paired := &p.rows[index]
	row := diffRow(shown.Item, paired)
	row.OldName = p.oldName(index)
	switch old := p.oldest(index); {
	case paired.Moved && old != nil && old.Path != paired.Path:
		row.Move = p.move(diff.Move{From: old.Path, To: paired.Path})
	case paired.Moved || row.MovedBytes != 0:
		row.Move = p.move(p.mainRoute(index))
	}
	return row
}

func diffRow(item Item, r *diff.Row) DiffRow {
	before, after := r.Cells[0], r.Cells[1]
	return DiffRow{
		Item: item, Change: Change{before.Bytes, after.Bytes}, Status: status(r),
		Inlined:       Change{before.InlinedBytes, after.InlinedBytes},
		CallSites:     Change{before.CallSites, after.CallSites},
		RetainedDelta: r.RetainedDelta(),
		MovedBytes:    r.MovedDelta(),
	}
}

func status(r *diff.Row) Status {
	before, after := r.Cells[0], r.Cells[1]
	switch moved := r.MovedDelta(); {
	case r.Moved, r.Name != Other && magnitude(moved) > magnitude(r.Delta()-moved):
		return Moved
	case before.Bytes == after.Bytes:
		return Unchanged
	case r.Name != Other && before.Names == 0:
		return Added
	case r.Name != Other && after.Names == 0:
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
		s := status(row)
		sum := tallies[s]
		tallies[s] = Tally{Rows: sum.Rows + 1, Delta: sum.Delta + row.Delta()}
	}
	return tallies
}
