package report

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
)

// encodePieces fills the table of pieces, all but the number of their rows. ids has
// the index in pieces of each piece of the facts. It returns the row of each of those.
func (e *encoder) encodePieces(pieces []piece, ids []int32) []int32 {
	for i := range pieces {
		p := &pieces[i]
		for l, rows := range e.nodeRows {
			p.nodes[l] = rows[p.nodes[l]]
		}
		if p.call != format.None {
			p.call = e.callRows[p.call]
		}
	}
	order, positions := sortedOrder(pieces, func(a, b *piece) int {
		if a.call != b.call {
			return cmp.Compare(a.call, b.call)
		}
		return slices.Compare(a.nodes[:], b.nodes[:])
	})

	table := &e.tables.Pieces
	var nodes [levelCount][]int32
	for _, i := range order {
		p := &pieces[i]
		if p.isBare {
			table.Bare = append(table.Bare, positions[i])
		}
		for l := range nodes {
			nodes[l] = append(nodes[l], p.nodes[l])
		}
		table.Call, table.Tone, table.Focuses = append(table.Call, p.call), append(table.Tone, p.tone), append(table.Focuses, p.focuses)
	}
	table.Nodes = map[string][]int32{}
	for l, column := range nodes {
		table.Nodes[levelNames[l]] = differences(column)
	}
	renumber(ids, positions)
	return ids
}

// sortedOrder returns the indexes of some values in order, and the position of each value in that order.
func sortedOrder[T any](values []T, compare func(a, b *T) int) (order, positions []int32) {
	order, positions = make([]int32, len(values)), make([]int32, len(values))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int {
		if c := compare(&values[a], &values[b]); c != 0 {
			return c
		}
		return cmp.Compare(a, b)
	})
	for position, i := range order {
		positions[i] = int32(position)
	}
	return order, positions
}

// encodeRows fills the tables of rows and terms, and finishes that of pieces. pieceRows is the result of encodePieces.
func (e *encoder) encodeRows(pieceRows []int32) {
	pieces := &e.tables.Pieces
	var merged rows
	into := make([]int32, len(e.facts.rows.keys))
	for i, r := range e.facts.rows.keys {
		key := row{piece: pieceRows[r.piece], call: pieces.Call[pieceRows[r.piece]], terms: r.terms}
		if r.call != format.None {
			key.call = e.callRows[e.calls.into[r.call]]
		}
		if key.call != format.None && e.tables.Calls.Name[key.call] == format.None {
			key.terms = e.facts.withoutNames(r.terms) // they are folded along with the call
		}
		into[i] = merged.id(key)
	}
	order, positions := sortedOrder(merged.keys, func(a, b *row) int {
		return cmp.Or(cmp.Compare(a.piece, b.piece), cmp.Compare(a.call, b.call))
	})
	renumber(into, positions)

	table := &e.tables.Rows
	pieces.Rows = make([]int32, len(pieces.Call))
	var previousCall int32
	for _, i := range order {
		r := merged.keys[i]
		if pieces.Rows[r.piece] == 0 {
			previousCall = pieces.Call[r.piece]
		}
		pieces.Rows[r.piece]++
		table.Call, table.Terms = append(table.Call, r.call-previousCall), append(table.Terms, r.terms)
		previousCall = r.call
	}
	differences(pieces.Call)
	e.encodeTerms(table.Terms)

	var sizes, old [][]int64
	for _, builds := range e.facts.rows.sizes {
		sizes = append(sizes, sumInto(len(order), into, builds[0]))
		if len(builds) > 1 {
			old = append(old, sumInto(len(order), into, builds[1]))
		}
	}
	table.Size, table.Old = newMeasured(sizes), newMeasured(old)
}

// encodeTerms makes the table of the terms that a column uses, and changes the column to refer to it.
func (e *encoder) encodeTerms(column []int32) {
	terms := e.facts.terms.Values()
	isUsed := make([]bool, len(terms))
	for _, list := range column {
		for ; list != format.None && !isUsed[list]; list = terms[list].next {
			isUsed[list] = true
		}
	}
	table := &e.tables.Terms
	newIDs := make([]int32, len(terms))
	for id, t := range terms {
		if isUsed[id] {
			newIDs[id] = int32(len(table.Name))
			table.Name, table.Next = append(table.Name, t.name), append(table.Next, t.next)
		}
	}
	renumber(table.Next, newIDs)
	renumber(column, newIDs)
}
