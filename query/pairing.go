package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dataset"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/parallel"
)

// paired returns the grouping for builds that will be paired.
func (g grouping) paired() grouping {
	g.forPairing = true
	for _, d := range g.dimensions() {
		g.alsoReads = slices.Concat(g.alsoReads, diff.InventoryColumns(d))
	}
	if !g.selection.options().Whole() {
		g.alsoReads = slices.Concat(g.alsoReads, dataset.DomainColumns(format.DomainCompressed))
	}
	return g
}

// takeInventory adds to a build's rows what its tables say about their names.
func (g grouping) takeInventory(build *grouped) {
	build.rows.Inventory = diff.InventoryOf(build.tables, g.by)
	if g.thenBy != "" {
		build.allParts.Inventory = diff.InventoryOf(build.tables, g.thenBy)
	}
}

// sizeIn returns the size of a build's selection in any domain, or 0 if its profile lacks the domain.
func (b *grouped) sizeIn(domain format.Domain) int64 {
	switch {
	case !b.tables.Has(domain):
		return 0
	case b.selected == nil:
		return b.tables.Total(domain)
	}
	return b.selected.TotalIn(domain)
}

// ofProfiles groups several profiles in parallel. A selector need match in only one of them.
func (g grouping) ofProfiles(ctx context.Context, profiles []*Profile) ([]*grouped, error) {
	builds, errs := make([]*grouped, len(profiles)), make([]error, len(profiles))
	parallel.For(len(profiles), func(i int) {
		builds[i], errs[i] = g.ofProfile(ctx, profiles[i])
		if errs[i] == nil {
			g.takeInventory(builds[i])
		}
	})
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
	by     group.Dimension
	builds []diff.Build
	rows   []diff.Row
	into   [][]int32 // for each build and each of its own rows, the index in rows
	roots  []string  // for each build, the folder that holds its sources

	// oldest returns the row that the first build has for a paired row, or nil. Of several, it is the largest.
	oldest func(row int32) *group.Row
	routes map[int32]map[route]int64 // for each row that bytes moved into or out of, how many took each route
}

func pair(by group.Dimension, builds []diff.Build) *paired {
	p := &paired{by: by, builds: builds, roots: make([]string, len(builds))}
	oldest := sync.OnceValue(p.oldestRows)
	p.oldest = func(row int32) *group.Row { return oldest()[row] }
	p.rows, p.into = diff.Pair(by, builds)
	parallel.For(len(builds), func(b int) { p.roots[b] = by.Root(builds[b].Rows) })
	return p
}

func (p *paired) oldestRows() []*group.Row {
	oldest := make([]*group.Row, len(p.rows))
	for i, index := range p.into[0] {
		if row := &p.builds[0].Rows[i]; oldest[index] == nil || group.Compare(*row, *oldest[index]) < 0 {
			oldest[index] = row
		}
	}
	return oldest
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
	wanted  func(p *paired, row int32) bool
	compare func(a, b *diff.Row) int
	limit   int // 0 for none
}

// byLargest returns an order with the greatest weight first.
func byLargest(weight func(*diff.Row) int64) func(a, b *diff.Row) int {
	return func(a, b *diff.Row) int { return cmp.Compare(weight(b), weight(a)) }
}

func hasBytes(p *paired, row int32) bool { return p.rows[row].Largest() > 0 }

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
		if p.rows[i].Name != Other && r.wanted(p, int32(i)) {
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
	all       *paired
	shares    [][]share            // for each paired row of the first dimension
	transfers map[int32][]transfer // likewise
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
	parts := &pairedParts{all: pair(g.thenBy, wholes), shares: make([][]share, len(rows.rows)), transfers: map[int32][]transfer{}}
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
	var partOf []int32 // for each row of the sum
	sum := &paired{by: p.all.by, roots: p.all.roots, oldest: func(row int32) *group.Row { return p.all.oldest(partOf[row]) }}
	index := map[int32]int{}
	for _, row := range rows {
		for _, s := range p.shares[row] {
			at, ok := index[s.part]
			if !ok {
				at = len(sum.rows)
				index[s.part] = at
				part := p.all.rows[s.part]
				part.Cells = make([]diff.Cell, len(sum.roots))
				sum.rows, partOf = append(sum.rows, part), append(partOf, s.part)
			}
			cell := &sum.rows[at].Cells[s.build]
			cell.Names = 1
			cell.Bytes += s.bytes
		}
	}
	for _, row := range rows {
		for _, t := range p.transfers[int32(row)] {
			sum.addTransfer(int32(index[t.part]), t)
		}
	}
	return sum
}
