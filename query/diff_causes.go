package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// This file is how a diff is ordered by retained size. Comparing each row's
// retained size would list a change once for every function between it and the
// entry point. Instead, each symbol that only one build has is charged to one
// row: that of the caller which brought it in. The charges add up to the total.

// causes says to which row each symbol of one build is charged.
type causes struct {
	profile *format.Profile
	rows    []group.Row // with the charges as their retained bytes

	isCaller []bool  // for each symbol, whether it is charged to itself, along with what only it brings in
	rowOf    []int32 // for each symbol, the index of the row that is charged, or format.None
	brings   []int64 // for each symbol, the bytes that would go with it
}

// chargeCallers replaces the rows of two builds by rows that have their charges.
func (g grouping) chargeCallers(builds []*grouped) []*causes {
	common := commonSymbols(builds)
	all := make([]*causes, len(builds))
	parallel.For(len(builds), func(b int) {
		all[b] = findCauses(g.by, builds[b].selected, common[b])
		builds[b].rows.Rows = withoutEmptyRows(slices.Clone(all[b].rows))
	})
	return all
}

// commonSymbols marks, in each of two builds, the symbols whose function or object the other has too.
func commonSymbols(builds []*grouped) [][]bool {
	functions, functionOf := make([]diff.Build, len(builds)), make([][]int32, len(builds))
	parallel.For(len(builds), func(b int) {
		p := builds[b].selected.Profile
		functions[b].Rows, functionOf[b] = group.WithSymbols(p, group.Symbol, p.Ranges.Size, nil, group.Options{})
		functions[b].Inventory = diff.InventoryOf(p, group.Symbol)
	})
	rows, into := diff.Pair(group.Symbol, functions)
	common := make([][]bool, len(builds))
	for b := range builds {
		common[b] = make([]bool, len(functionOf[b]))
		for symbol, function := range functionOf[b] {
			common[b][symbol] = function != format.None && rows[into[b][function]].Cells[1-b].Names > 0
		}
	}
	return common
}

func findCauses(by group.Dimension, s *selection.Selection, common []bool) *causes {
	p := s.Profile
	rows, ownRow := group.WithSymbols(p, by, s.Bytes, nil, group.Options{Domain: s.Domain})
	tree := graph.New(p).Causes(representatives(ownRow, len(rows), common))
	bytes := graph.SymbolBytes(p, s.Bytes)
	c := &causes{profile: p, rows: rows, isCaller: slices.Clone(common), rowOf: slices.Clone(ownRow), brings: tree.Sum(bytes)}
	for i := range rows {
		rows[i].RetainedBytes = rows[i].Bytes
	}
	for _, symbol := range tree.Order {
		parent := tree.Parent[symbol]
		switch {
		case parent == format.None || c.rowOf[parent] == format.None:
		case common[parent] && isWrittenBeside(p, symbol, parent):
			c.isCaller[symbol] = true
		default:
			c.rowOf[symbol] = c.rowOf[parent]
			if ownRow[symbol] != format.None {
				rows[ownRow[symbol]].RetainedBytes -= bytes[symbol]
				rows[c.rowOf[symbol]].RetainedBytes += bytes[symbol]
			}
		}
	}
	return c
}

// representatives returns, for each common symbol, the first common one in its row.
func representatives(rowOf []int32, rows int, common []bool) []int32 {
	first := slices.Repeat([]int32{format.None}, rows)
	standsFor := slices.Repeat([]int32{format.None}, len(rowOf))
	for symbol, row := range rowOf {
		if !common[symbol] {
			continue
		}
		if first[row] == format.None {
			first[row] = int32(symbol)
		}
		standsFor[symbol] = first[row]
	}
	return standsFor
}

// isWrittenBeside reports whether a symbol is a function whose source is in the
// folder of its caller's, or below that. A new one is then part of the same
// change, and not library code, so its name says more than the caller's.
func isWrittenBeside(p *format.Profile, symbol, caller int32) bool {
	function := p.Symbols.FunctionID[symbol]
	file, callerFile := p.Text(p.Functions.PathID[function]), p.Text(p.Functions.PathID[p.Symbols.FunctionID[caller]])
	if p.Functions.Kind[function] != format.FunctionCode || file == "" || callerFile == "" {
		return false
	}
	return strings.HasPrefix(srcpath.Dir(file)+"/", srcpath.Dir(callerFile)+"/")
}

// maxCausePaths is the most paths in a [DiffRow].
const maxCausePaths = 5

// references lists, for each row, the references from callers to the code that is charged to it.
func (c *causes) references() map[group.ID][]int32 {
	byRow := map[group.ID][]int32{}
	table := &c.profile.References
	for i, target := range table.ToID {
		if row := c.rowOf[target]; !c.isCaller[target] && c.isCaller[table.FromID[i]] && row != format.None && c.brings[target] > 0 {
			id := c.rows[row].ID()
			byRow[id] = append(byRow[id], int32(i))
		}
	}
	return byRow
}

// pathsOfRows returns, for each paired row that is shown, the paths of the
// references that bring in the most of what is charged to it in this build.
func (c *causes) pathsOfRows(build *grouped, into []int32, shown []shownRow) [][]Path {
	byRow, byPairedRow := c.references(), map[int][]int32{}
	for i := range build.rows.Rows {
		if references, ok := byRow[build.rows.Rows[i].ID()]; ok {
			byPairedRow[int(into[i])] = append(byPairedRow[int(into[i])], references...)
		}
	}
	p, paths := c.profile, make([][]Path, len(shown))
	for i, row := range shown {
		if row.Name == Other {
			continue
		}
		references := byPairedRow[row.members[0]]
		slices.SortStableFunc(references, func(a, b int32) int {
			return cmp.Compare(c.brings[p.References.ToID[b]], c.brings[p.References.ToID[a]])
		})
		for _, reference := range references[:min(len(references), maxCausePaths)] {
			edge := graph.EdgeOf(p, reference)
			paths[i] = append(paths[i], Path{{Name: symbolName(p, edge.From)}}.follow(p, edge))
		}
	}
	return paths
}
