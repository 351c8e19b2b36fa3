package group

import "github.com/binsize/binsize/format"

// Runs merges the consecutive ranges that have the same section, symbol, unit and kind.
// A run also ends where the stack changes, if differ is not nil and tells the two stacks apart.
//
// starts has the index of the first range of each run, and then the number of ranges.
func Runs(r *format.Ranges, differ func(a, b int32) bool) (runs format.Ranges, starts []int32) {
	for i, section := range r.SectionID {
		isNew := i == 0 || section != r.SectionID[i-1] || r.SymbolID[i] != r.SymbolID[i-1] || r.UnitID[i] != r.UnitID[i-1] || r.Kind[i] != r.Kind[i-1]
		if isNew || differ != nil && r.StackID[i] != r.StackID[i-1] && differ(r.StackID[i-1], r.StackID[i]) {
			starts = append(starts, int32(i))
		}
	}
	starts = append(starts, int32(r.Len()))
	return format.Ranges{
		SectionID: firsts(r.SectionID, starts), StackID: firsts(r.StackID, starts), SymbolID: firsts(r.SymbolID, starts),
		UnitID: firsts(r.UnitID, starts), Kind: firsts(r.Kind, starts),
		Size: sums(r.Size, starts), Zerofill: sums(r.Zerofill, starts),
	}, starts
}

// firsts returns the first value of each run, or nil if the column is not loaded.
func firsts[T any](column []T, starts []int32) []T {
	if len(column) == 0 {
		return nil
	}
	values := make([]T, len(starts)-1)
	for run := range values {
		values[run] = column[starts[run]]
	}
	return values
}

func sums(column []int64, starts []int32) []int64 {
	totals := make([]int64, len(starts)-1)
	for run := range totals {
		for _, n := range column[starts[run]:starts[run+1]] {
			totals[run] += n
		}
	}
	return totals
}
