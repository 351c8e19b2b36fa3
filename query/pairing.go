package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/parallel"
)

// ofProfiles groups several profiles in parallel. A selector need match in only one of them.
func (g grouping) ofProfiles(ctx context.Context, profiles []*Profile) ([]*grouped, error) {
	builds, errs := make([]*grouped, len(profiles)), make([]error, len(profiles))
	parallel.For(len(profiles), func(i int) { builds[i], errs[i] = g.ofProfile(ctx, profiles[i]) })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return builds, g.checkMatched(builds, func(s Selection) error {
		_, err := profiles[len(profiles)-1].selectBytes(ctx, s)
		return err
	})
}

// paired is the rows of several builds by one dimension, with each name paired across the builds.
type paired struct {
	rows  []diff.Row
	into  [][]int32 // for each build and each of its own rows, the index in rows
	roots []string  // for each build, the folder that holds its sources
}

func pair(by group.Dimension, builds []diff.Build) *paired {
	p := &paired{roots: make([]string, len(builds))}
	p.rows, p.into = diff.Pair(by, builds)
	parallel.For(len(builds), func(b int) { p.roots[b] = by.Root(builds[b].Rows) })
	return p
}

// pairRows pairs the builds by the grouping's first dimension.
func (g grouping) pairRows(builds []*grouped) *paired {
	rows := make([]diff.Build, len(builds))
	for b, build := range builds {
		rows[b] = build.rows
	}
	return pair(g.by, rows)
}

// A ranking says which paired rows to show, and in what order.
type ranking struct {
	wanted  func(*diff.Row) bool
	compare func(a, b *diff.Row) int
	limit   int // 0 for none
}

// byLargest returns an order with the greatest weight first.
func byLargest(weight func(*diff.Row) int64) func(a, b *diff.Row) int {
	return func(a, b *diff.Row) int { return cmp.Compare(weight(b), weight(a)) }
}

func hasBytes(r *diff.Row) bool { return r.Largest() > 0 }

func magnitude(n int64) int64 { return max(n, -n) }

// A shownRow is a row of a result. The row [Other] stands for many paired rows, and any other for one.
type shownRow struct {
	Item
	cells         []diff.Cell
	uncategorised []int64 // for each build; only in the row Other
	members       []int   // the indexes of the paired rows
}

// show returns the rows that a ranking picks, and then all the rest as the row [Other].
func (p *paired) show(r ranking) []shownRow {
	var picked, rest []int
	for i := range p.rows {
		if p.rows[i].Name != Other && r.wanted(&p.rows[i]) {
			picked = append(picked, i)
		} else {
			rest = append(rest, i)
		}
	}
	slices.SortStableFunc(picked, func(i, j int) int {
		a, b := &p.rows[i], &p.rows[j]
		if order := r.compare(a, b); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Path, b.Path))
	})
	var hidden []int
	if r.limit > 0 && len(picked) > r.limit {
		picked, hidden = picked[:r.limit], picked[r.limit:]
	}
	shown := make([]shownRow, 0, len(picked)+1)
	for at, i := range picked {
		shown = append(shown, shownRow{Item: p.item(&p.rows[i]), cells: p.rows[i].Cells, members: picked[at : at+1]})
	}
	if len(rest)+len(hidden) > 0 {
		other := p.other(append(rest, hidden...))
		other.Hidden = len(hidden)
		shown = append(shown, other)
	}
	return shown
}

// item names a row as the newest build that has it does.
func (p *paired) item(row *diff.Row) Item {
	newest := len(row.Cells) - 1
	for row.Cells[newest].Names == 0 {
		newest--
	}
	return Item{Name: row.Name, File: row.Path, Line: int(row.Line), Root: p.roots[newest], Alike: row.Cells[newest].Names - 1}
}

func (p *paired) other(members []int) shownRow {
	sum := diff.Row{Cells: make([]diff.Cell, len(p.roots))}
	uncategorised := make([]int64, len(p.roots))
	for _, i := range members {
		row := &p.rows[i]
		sum.Add(row)
		if row.Name != Other {
			continue
		}
		for b, cell := range row.Cells {
			uncategorised[b] += cell.Bytes
		}
	}
	return shownRow{Item: Item{Name: Other}, cells: sum.Cells, uncategorised: uncategorised, members: members}
}

// Series is the size of one name in each of several builds.
type Series struct {
	Item
	Bytes []int64
	// Uncategorised is set in the row [Other]. It has the part of each size that is in no category.
	Uncategorised []int64
}

func (p *paired) series(r ranking) []Series {
	var all []Series
	for _, row := range p.show(r) {
		bytes := make([]int64, len(row.cells))
		for b, cell := range row.cells {
			bytes[b] = cell.Bytes
		}
		all = append(all, Series{Item: row.Item, Bytes: bytes, Uncategorised: row.uncategorised})
	}
	return all
}

// pairedParts divides paired rows by a second dimension. That dimension is
// paired once for the whole builds, so a part means the same in every row.
type pairedParts struct {
	all    *paired
	shares [][]share // for each paired row of the first dimension
}

// A share is the bytes that one build has in one part of a row.
type share struct {
	build, part int32
	bytes       int64
}

func (g grouping) pairParts(builds []*grouped, rows *paired) *pairedParts {
	wholes := make([]diff.Build, len(builds))
	for b, build := range builds {
		wholes[b] = build.allParts
	}
	parts := &pairedParts{all: pair(g.thenBy, wholes), shares: make([][]share, len(rows.rows))}
	for b, build := range builds {
		pairedPart := make(map[group.ID]int32, len(wholes[b].Rows))
		for i := range wholes[b].Rows {
			pairedPart[wholes[b].Rows[i].ID()] = parts.all.into[b][i]
		}
		for i := range build.rows.Rows {
			row := rows.into[b][i]
			for _, part := range build.partsOf[build.rows.Rows[i].ID()] {
				parts.shares[row] = append(parts.shares[row], share{int32(b), pairedPart[part.ID()], part.Bytes})
			}
		}
	}
	return parts
}

// of returns the parts of some paired rows taken together.
func (p *pairedParts) of(rows []int) *paired {
	sum := &paired{roots: p.all.roots}
	index := map[int32]int{}
	for _, row := range rows {
		for _, s := range p.shares[row] {
			at, ok := index[s.part]
			if !ok {
				at = len(sum.rows)
				index[s.part] = at
				part := &p.all.rows[s.part]
				sum.rows = append(sum.rows, diff.Row{Name: part.Name, Path: part.Path, Line: part.Line, Cells: make([]diff.Cell, len(sum.roots))})
			}
			cell := &sum.rows[at].Cells[s.build]
			cell.Names = 1
			cell.Bytes += s.bytes
		}
	}
	return sum
}
