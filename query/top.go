package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
)

// TopOptions adjusts [Profile.Top]. The zero value lists all symbols of the file.
type TopOptions struct {
	Selection Selection
	// By chooses the rows. The default is the dimension that Sort needs, else
	// ByCategory if there are categories, else BySymbol.
	By Dimension
	// ThenBy, if set, divides each row into parts.
	ThenBy     Dimension
	Categories *Categories
	Sort       Measure // the default is MeasureSize
	Limit      int     // the most rows, and parts of a row, before [Other]; 0 for all
}

// TopResult is the answer of [Profile.Top].
type TopResult struct {
	By, ThenBy Dimension
	Sort       Measure
	Domain     format.Domain
	Total      int64
	Rows       []TopRow // they add up to Total
	Matches    []Match
	// MostInlined is the function whose inlined copies take the most bytes, even
	// if the limit hides it. It is nil unless rows are by function and one was inlined.
	MostInlined *TopRow
}

// TopRow is the size of one name.
type TopRow struct {
	Item
	Bytes         int64
	Uncategorised int64 // in the row [Other]: the part of Bytes that is in no category

	// RetainedBytes is set with [MeasureRetained]. It is Bytes, and all that the roots
	// reach only through the row's symbols. The retained sizes of rows overlap.
	RetainedBytes int64

	// InstantiatedBytes is set by package and by dependency. It is the library code that was
	// instantiated for the row. Those bytes are in the Bytes of the rows that define that code.
	InstantiatedBytes int64

	TotalBytes   int64    // by function: Bytes and all that is inlined into it
	InlinedBytes int64    // by function: the part of TotalBytes that is in its inlined copies
	CallSites    int64    // by function: how many inlined copies there are
	Instances    int64    // by generic: how many different functions there are
	Copies       int64    // by generic: how many bodies those have, as several units may each have their own
	Aliases      []string // by symbol and function: further names of the same bytes

	// Parts divide the row by ThenBy, largest first, and add up to Bytes. They have no measure but their size.
	Parts []TopRow
}

// Top returns the largest parts of a profile.
func (p *Profile) Top(ctx context.Context, opts TopOptions) (*TopResult, error) {
	g, err := opts.grouping()
	if err != nil {
		return nil, err
	}
	if opts.Sort == MeasureInlined || opts.Sort == MeasureSites {
		if err := p.checkDetail(format.DetailInlines); err != nil {
			return nil, err
		}
	}
	build, err := g.ofProfile(ctx, p)
	if err != nil {
		return nil, err
	}
	return opts.result(g, build)
}

// topOf is [Profile.Top] for bytes that the caller selects.
func topOf(ctx context.Context, selectBytes selectFunc, opts TopOptions) (*TopResult, error) {
	g, err := opts.grouping()
	if err != nil {
		return nil, err
	}
	build, err := g.ofSelection(ctx, selectBytes)
	if err != nil {
		return nil, err
	}
	return opts.result(g, build)
}

func (opts TopOptions) grouping() (grouping, error) {
	if opts.Sort != "" && !slices.Contains(Measures(), opts.Sort) {
		return grouping{}, fmt.Errorf("no measure is called %q", opts.Sort)
	}
	g, err := newGrouping(opts.Selection, cmp.Or(opts.By, opts.Sort.Dimension()), opts.ThenBy, opts.Categories, BySymbol)
	if err != nil {
		return g, err
	}
	g.instantiated = g.by.Traits().Instantiated
	if opts.Sort == MeasureRetained {
		g.retained = true
		return g, g.checkRetainable()
	}
	if !opts.Sort.AppliesTo(Dimension(g.by)) {
		return grouping{}, fmt.Errorf("rows by %s do not have the measure %q; try %s", g.by, opts.Sort, opts.Sort.Dimension())
	}
	return g, nil
}

func (opts TopOptions) result(g grouping, build *grouped) (*TopResult, error) {
	if build.noMatch != nil {
		return nil, build.noMatch
	}
	rows := build.rows.Rows
	root := g.by.Root(rows)
	result := &TopResult{
		By: Dimension(g.by), ThenBy: opts.ThenBy, Sort: cmp.Or(opts.Sort, MeasureSize), Domain: opts.Selection.Domain,
		Total: build.total, Matches: build.matches, MostInlined: mostInlined(rows, root),
	}
	opts.Sort.order(rows)
	shown, folded := splitRows(rows, opts.Limit)
	result.Rows = topRows(shown, folded, root)
	if g.retained && len(folded) > 0 {
		other := &result.Rows[len(shown)]
		other.RetainedBytes = other.Bytes // the rows' own retained sizes overlap
	}
	if g.thenBy == "" {
		return result, nil
	}
	partRoot := g.thenBy.Root(build.allParts.Rows)
	for i := range result.Rows {
		members := folded
		if i < len(shown) {
			members = shown[i : i+1]
		}
		shownParts, foldedParts := splitRows(build.sumParts(members), opts.Limit)
		result.Rows[i].Parts = topRows(shownParts, foldedParts, partRoot)
	}
	return result, nil
}

// splitRows returns the rows to show, and those that go into the row [Other]. It reorders rows.
func splitRows(rows []group.Row, limit int) (shown, folded []group.Row) {
	named := len(rows)
	if i := slices.IndexFunc(rows, func(r group.Row) bool { return r.Name == Other }); i >= 0 {
		uncategorised := rows[i]
		rows = append(slices.Delete(rows, i, i+1), uncategorised)
		named--
	}
	if limit > 0 {
		named = min(named, limit)
	}
	return rows[:named], rows[named:]
}

func topRows(shown, folded []group.Row, root string) []TopRow {
	rows := make([]TopRow, 0, len(shown)+1)
	for i := range shown {
		rows = append(rows, topRow(&shown[i], root))
	}
	if len(folded) == 0 {
		return rows
	}
	other := TopRow{Item: Item{Name: Other}}
	for i := range folded {
		row := &folded[i]
		other.Bytes += row.Bytes
		other.Instances += row.Instances
		other.Copies += row.Copies
		other.InstantiatedBytes += row.InstantiatedBytes
		if row.Name == Other {
			other.Uncategorised = row.Bytes
		} else {
			other.Hidden++
		}
	}
	other.TotalBytes = other.Bytes // the rows' own totals overlap
	return append(rows, other)
}

func topRow(r *group.Row, root string) TopRow {
	return TopRow{
		Item:  Item{Name: r.Name, File: r.Path, Line: int(r.Line), Root: root},
		Bytes: r.Bytes, RetainedBytes: r.RetainedBytes, TotalBytes: r.TotalBytes, InlinedBytes: r.InlinedBytes,
		CallSites: r.CallSites, Instances: r.Instances, Copies: r.Copies, InstantiatedBytes: r.InstantiatedBytes, Aliases: r.Aliases,
	}
}

// sumParts returns the parts of some rows taken together, largest first.
func (b *grouped) sumParts(rows []group.Row) []group.Row {
	var sums []group.Row
	index := map[group.ID]int{}
	for i := range rows {
		for _, part := range b.partsOf[rows[i].ID()] {
			if at, ok := index[part.ID()]; ok {
				sums[at].Bytes += part.Bytes
			} else {
				index[part.ID()] = len(sums)
				sums = append(sums, part)
			}
		}
	}
	slices.SortFunc(sums, group.Compare)
	return sums
}

func mostInlined(rows []group.Row, root string) *TopRow {
	most := &group.Row{}
	for i := range rows {
		if rows[i].InlinedBytes > most.InlinedBytes {
			most = &rows[i]
		}
	}
	if most.InlinedBytes == 0 {
		return nil
	}
	row := topRow(most, root)
	return &row
}
