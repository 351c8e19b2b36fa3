package report

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/render/downsample"
	"github.com/binsize/binsize/internal/render/index"
)

// An encoder makes the tables of one plan. Until the last step, its columns have the ids of the facts' names.
type encoder struct {
	*Report
	tables   tables
	outlines [levelCount]*foldedTree
	calls    *foldedTree
	// nodeRows and callRows have the row of the table that each node of those trees has.
	nodeRows [levelCount][]int32
	callRows []int32
}

// encode returns the tables of what a plan keeps.
func (r *Report) encode(plan downsample.Plan) tables {
	e := &encoder{Report: r, tables: tables{Outlines: map[string]outlineTable{}}}
	e.outlines, e.calls = r.ranking.fold(plan)
	pieces, pieceIDs := e.foldPieces()
	for l := range levelCount {
		e.encodeOutline(l, pieces)
	}
	e.encodeCalls(pieces)
	e.encodeRows(e.encodePieces(pieces, pieceIDs))

	t := &e.tables
	columns := [][]int32{t.Calls.Name, t.Calls.MovedFrom, t.Terms.Name, t.Steps.Name}
	for _, outline := range t.Outlines {
		columns = append(columns, outline.Name)
	}
	t.Names = encodeNames(r.facts.names.Values, r.nameOrder, r.isLarge, columns...)
	return *t
}

// foldPieces returns the pieces that are left, in terms of the folded trees, and the one that each piece becomes.
func (e *encoder) foldPieces() (pieces []piece, ids []int32) {
	var table index.Table[piece]
	for _, p := range e.facts.pieces.Values() {
		for l, outline := range e.outlines {
			p.nodes[l] = outline.into[p.nodes[l]]
		}
		switch {
		case p.call != format.None:
			p.call = e.calls.into[p.call]
		case e.outlines[byPath].isOther(p.nodes[byPath]) || e.outlines[byModule].isOther(p.nodes[byModule]):
			p.call = e.calls.other(format.None) // which tells the page that it cannot search these bytes
		}
		ids = append(ids, table.ID(p))
	}
	return table.Values(), ids
}

// preorder lists the nodes of a tree that are needed, and their depths. It sorts siblings by their keys.
// rows has the position of each listed node.
func (t *foldedTree) preorder(isNeeded []bool, key func(n int32) int32) (order, depths, rows []int32) {
	// The children of node n are children[first[n+1]:first[n+2]], and the roots come before all.
	first := make([]int32, len(t.nodes)+3)
	for n, node := range t.nodes {
		if isNeeded[n] {
			first[node.parent+3]++
		}
	}
	for i := 1; i < len(first); i++ {
		first[i] += first[i-1]
	}
	children := make([]int32, first[len(first)-1])
	for n, node := range t.nodes {
		if isNeeded[n] {
			children[first[node.parent+2]] = int32(n)
			first[node.parent+2]++
		}
	}

	order, depths, rows = make([]int32, 0, len(children)), make([]int32, 0, len(children)), make([]int32, len(t.nodes))
	var addChildren func(parent, depth int32)
	addChildren = func(parent, depth int32) {
		siblings := children[first[parent+1]:first[parent+2]]
		slices.SortFunc(siblings, func(a, b int32) int { return cmp.Or(cmp.Compare(key(a), key(b)), cmp.Compare(a, b)) })
		for _, n := range siblings {
			rows[n] = int32(len(order))
			order, depths = append(order, n), append(depths, depth)
			addChildren(n, depth+1)
		}
	}
	addChildren(format.None, 0)
	return order, depths, rows
}

func (e *encoder) encodeOutline(l level, pieces []piece) {
	folded, nodes := e.outlines[l], e.facts.outlines[l].nodes.Values
	isNeeded := make([]bool, len(folded.nodes))
	isNeeded[tree.Root] = true
	for i := range pieces {
		for n := pieces[i].nodes[l]; !isNeeded[n]; n = folded.nodes[n].parent {
			isNeeded[n] = true
		}
	}
	nodeOf := func(n int32) node {
		if folded.isOther(n) {
			return node{name: e.otherName, kind: kindFolded}
		}
		return nodes[folded.nodes[n].original]
	}
	order, depths, rows := folded.preorder(isNeeded, func(n int32) int32 { return e.nameRanks[nodeOf(n).name] })
	e.nodeRows[l] = rows

	table := outlineTable{Depth: depths}
	var removable []int32 // for each row, the original node if that has a retained size, and else None
	for _, n := range order {
		node, original := nodeOf(n), int32(format.None)
		if node.kind == tree.KindFile.String() || node.kind == kindDependency {
			original = folded.nodes[n].original
		}
		table.Name, table.Kind, removable = append(table.Name, node.name), append(table.Kind, node.kind), append(removable, original)
	}
	if e.retention != nil {
		table.Retained = pickSizes(e.retention.ofNodes[l], removable)
	}
	e.tables.Outlines[levelNames[l]] = table
}

// pickSizes encodes the values that each measure's column has at some indexes. The index None gives 0.
func pickSizes(columns [][]int64, indexes []int32) measured {
	picked := make([][]int64, len(columns))
	for m, column := range columns {
		picked[m] = make([]int64, len(indexes))
		for i, at := range indexes {
			if at != format.None {
				picked[m][i] = column[at]
			}
		}
	}
	return newMeasured(picked)
}

// encodeCalls orders functions by file, and inlined calls by name. Then similar runs of values recur in each column.
func (e *encoder) encodeCalls(pieces []piece) {
	nameOf := func(n int32) int32 {
		if e.calls.isOther(n) {
			return format.None
		}
		return e.facts.calls.name[e.calls.nodes[n].original]
	}
	keys := make([]int32, len(e.calls.nodes))
	for n := range keys {
		if name := nameOf(int32(n)); name != format.None {
			keys[n] = e.nameRanks[name]
		}
	}
	for i := range pieces {
		if p := &pieces[i]; p.call != format.None {
			keys[p.call] = e.nodeRows[byPath][p.nodes[byPath]]
		}
	}
	order, depths, rows := e.calls.preorder(slices.Repeat([]bool{true}, len(keys)), func(n int32) int32 { return keys[n] })
	e.callRows = rows

	table := &e.tables.Calls
	table.Depth, table.Name = depths, make([]int32, len(order))
	var roots []int32 // as calls of the facts, or None
	for i, n := range order {
		table.Name[i] = nameOf(n)
		if depths[i] == 0 {
			roots = append(roots, e.calls.nodes[n].original)
		}
	}
	if len(e.facts.calls.movedFrom) > 0 {
		table.MovedFrom = slices.Repeat([]int32{format.None}, len(roots))
		for i, call := range roots {
			if file, ok := e.facts.calls.movedFrom[call]; ok {
				table.MovedFrom[i] = file
			}
		}
	}
	if e.retention != nil {
		table.Retained = pickSizes(e.retention.ofCalls, roots)
		table.Step = e.encodeSteps(roots)
	}
}

// encodeSteps adds the paths to some functions, and returns the last step of each, or None.
func (e *encoder) encodeSteps(calls []int32) []int32 {
	var symbols index.Table[int32]
	last := slices.Repeat([]int32{format.None}, len(calls))
	for i, call := range calls {
		if symbol, ok := e.retention.stepOfCall[call]; ok {
			last[i] = symbols.ID(symbol)
		}
	}
	table := &e.tables.Steps
	for len(table.Name) < len(symbols.Values()) { // the loop adds the symbols that come before
		step := e.retention.steps[symbols.Values()[len(table.Name)]]
		if step.from != format.None {
			step.from = symbols.ID(step.from)
		}
		table.Name, table.From, table.Kind = append(table.Name, step.name), append(table.From, step.from), append(table.Kind, step.kind)
	}
	return last
}
