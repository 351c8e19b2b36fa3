package query

import (
	"cmp"
	"maps"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
)

// A function that moves to another file makes one row smaller and another larger, or leaves
// or enters the selection. Rows keep their true sizes, and this file marks those bytes as moved.

// canShowMoves reports whether a function that moves to another file can change the size of a row.
func (g grouping) canShowMoves() bool {
	dependsOnFiles := func(d group.Dimension) bool {
		return d.OfPaths() || d == group.Category || d == group.Package || d == group.Dependency
	}
	return !g.selection.options().Whole() || slices.ContainsFunc(g.dimensions(), dependsOnFiles)
}

// followingMoves returns the grouping with all that [grouping.markMoves] needs.
func (g grouping) followingMoves() grouping {
	g.needsRanges = true
	g.alsoReads = slices.Concat(g.alsoReads, g.moveOptions().Columns())
	return g
}

func (g grouping) moveOptions() diff.MoveOptions {
	byLine := g.by == group.Line && g.selection.options().Whole() // a line is in the innermost function
	return diff.MoveOptions{Domain: g.selection.Domain, Inlined: g.selection.Inlined || byLine, ByUnit: g.by == group.Unit}
}

// A place is where a moved function has bytes: a paired row, and a part of it or else format.None.
type place struct{ move, row, part int32 }

// markMoves records in the rows, and in their parts if there are any, which bytes moved.
func (g grouping) markMoves(builds []*grouped, rows *paired, parts *pairedParts) {
	moves := diff.FindMoves(builds[0].tables, builds[1].tables, g.moveOptions())
	if len(moves.List) == 0 {
		return
	}
	inRows, inParts := map[place][2]int64{}, map[place][2]int64{}
	add := func(sums map[place][2]int64, at place, b int, bytes int64) {
		sum := sums[at]
		sum[b] += bytes
		sums[at] = sum
	}
	for b, build := range builds {
		rowOf := rows.locator(b, build)
		var partOf func(i int) int32
		if parts != nil {
			partOf = parts.all.locator(b, build)
		}
		for i, bytes := range build.selected.Bytes {
			move := moves.OfRange(b, i)
			if bytes == 0 || move == format.None {
				continue
			}
			add(inRows, place{move, rowOf(i), format.None}, b, bytes)
			if parts != nil {
				add(inParts, place{move, rowOf(i), partOf(i)}, b, bytes)
			}
		}
	}

	for _, t := range transfers(moves, inRows, func(at place) bool { return rows.isRemainder(at.row) }) {
		rows.addTransfer(t.row, t)
	}
	for _, t := range transfers(moves, inParts, func(at place) bool { return rows.isRemainder(at.row) || parts.all.isRemainder(at.part) }) {
		parts.transfers[t.row] = append(parts.transfers[t.row], t)
	}
}

// A transfer is the bytes that a moved function has at a place in one build, where it has none in the other.
type transfer struct {
	place
	files diff.Move
	build int
	bytes int64
}

// transfers returns the places that moved functions left or came to. It ignores
// a function that stays in a row, as one does in the row of its folder.
func transfers(moves *diff.Moves, sums map[place][2]int64, isRemainder func(place) bool) []transfer {
	stays := make([]bool, len(moves.List))
	for at, sum := range sums {
		if sum[0] > 0 && sum[1] > 0 && !isRemainder(at) {
			stays[at.move] = true
		}
	}
	inOrder := func(a, b place) int {
		return cmp.Or(cmp.Compare(a.move, b.move), cmp.Compare(a.row, b.row), cmp.Compare(a.part, b.part))
	}
	var all []transfer
	for _, at := range slices.SortedFunc(maps.Keys(sums), inOrder) {
		for b, bytes := range sums[at] {
			if !stays[at.move] && sums[at][1-b] == 0 {
				all = append(all, transfer{at, moves.List[at.move], b, moves.Carried(at.move, b, bytes)})
			}
		}
	}
	return all
}

// locator returns a function that gives the paired row of a selected range of build b.
func (p *paired) locator(b int, build *grouped) func(i int) int32 {
	own := p.builds[b].Rows
	pairedRow := make(map[group.ID]int32, len(own))
	for i := range own {
		pairedRow[own[i].ID()] = p.into[b][i]
	}
	identify := group.Identify(build.tables, p.by, build.options)
	return func(i int) int32 { return pairedRow[identify(i)] }
}

func (p *paired) isRemainder(row int32) bool { return group.IsRemainder(p.rows[row].Name) }

// A route is the bytes that a row lost or gained by moves between the same two files.
type route struct {
	files diff.Move
	build int
}

func (p *paired) addTransfer(index int32, t transfer) {
	row := &p.rows[index]
	row.Cells[t.build].MovedBytes += t.bytes
	if p.by.OfFunctions() && row.Cells[1-t.build].Names == 0 {
		row.Moved = true // it left or entered the selection
	}
	if p.routes == nil {
		p.routes = map[int32]map[route]int64{}
	}
	if p.routes[index] == nil {
		p.routes[index] = map[route]int64{}
	}
	p.routes[index][route{t.files, t.build}] += t.bytes
}

// mainRoute returns the files between which the most of a row's bytes moved, in the direction that prevails.
func (p *paired) mainRoute(index int32) diff.Move {
	var main diff.Move
	most, net := int64(-1), p.rows[index].MovedDelta()
	for r, bytes := range p.routes[index] {
		if net < 0 && r.build == 1 || net > 0 && r.build == 0 {
			continue
		}
		if cmp.Or(cmp.Compare(bytes, most), cmp.Compare(main.From, r.files.From), cmp.Compare(main.To, r.files.To)) > 0 {
			main, most = r.files, bytes
		}
	}
	return main
}

func (p *paired) move(files diff.Move) Move {
	return Move{From: files.From, To: files.To, FromRoot: p.roots[0], ToRoot: p.roots[1]}
}
