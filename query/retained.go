package query

import (
	"errors"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
)

// checkRetainable returns an error unless each row is a set of whole symbols, which is what can retain others.
func (g grouping) checkRetainable() error {
	if !MeasureRetained.AppliesTo(Dimension(g.by)) {
		return fmt.Errorf("rows by %s have no retained size, because they are not made of whole symbols", g.by)
	}
	if g.selection.Inlined {
		return errors.New("rows of inlined code have no retained size, because they are not made of whole symbols")
	}
	return nil
}

// retainedRows groups a selection, and gives each row the retained size of its
// selected symbols. That counts all that they keep alive, whether or not it is selected.
func retainedRows(by group.Dimension, s *selection.Selection, options group.Options) ([]group.Row, error) {
	p, marks := s.Profile, s.Marks()
	if err := graph.CheckRanges(p, func(i int) bool { return marks[i] }); err != nil {
		return nil, err
	}
	rows, rowOfSymbol := group.WithSymbols(p, by, s.Bytes, marks, options)
	selected := graph.SymbolBytes(p, s.Bytes)
	for i := range rows {
		rows[i].RetainedBytes = rows[i].Bytes
	}
	for symbol, row := range rowOfSymbol {
		switch {
		case row == format.None:
		case rows[row].Remainder(): // it is not a thing that anyone could remove
			rowOfSymbol[symbol] = format.None
		default:
			rows[row].RetainedBytes -= selected[symbol] // which leaves the row's bytes that have no symbol
		}
	}
	retained := graph.New(p).RetainedByGroup(rowOfSymbol, len(rows), graph.SymbolBytes(p, p.RangeBytes(s.Domain)))
	for i := range rows {
		rows[i].RetainedBytes += retained[i]
	}
	return group.Ordered(withoutEmptyRows(rows)), nil
}

func withoutEmptyRows(rows []group.Row) []group.Row {
	return slices.DeleteFunc(rows, func(r group.Row) bool { return r.Bytes == 0 && r.RetainedBytes == 0 })
}
