// Package annotate charges bytes to the source lines of a file or a function.
package annotate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/lookup"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/store/column"
)

// Columns is what this package reads of a profile.
var Columns = slices.Concat(selection.Columns, lookup.NameColumns, []column.Name{column.RangeLine, column.RangeKind, column.StackCallLine, column.Sources})

// Bytes is what a line costs.
type Bytes struct {
	Own     int64 // compiled from the line itself
	Inlined int64 // in the calls that are inlined at the line, and the literals that it uses
}

func (b *Bytes) add(other Bytes) {
	b.Own += other.Own
	b.Inlined += other.Inlined
}

// Line is a source line's cost within one function.
type Line struct {
	Function string
	Path     string // empty if unknown
	Number   int32  // 0 for bytes that have no line, such as unwind data
	Bytes
}

// position is a line in a function, by their ids.
type position struct{ function, path, line int32 }

// Measure returns the target's lines that have any of the selected bytes,
// ordered by path, function and number.
//
// A byte is an own byte of the innermost line of its stack, and an inlined byte of
// each line further out. A line counts a byte only once, even in a recursion.
func Measure(s *selection.Selection, target Target) []Line {
	p := s.Profile
	wanted := target.test(p)
	r, stacks := &p.Ranges, &p.Stacks
	// Few calls are in the target, so link each stack to its nearest ancestor whose call is.
	nearest := make([]int32, stacks.Len())
	call := func(stack int32) position {
		return position{stacks.FunctionID[stacks.ParentID[stack]], stacks.CallPathID[stack], stacks.CallLine[stack]}
	}
	for stack, parent := range stacks.ParentID {
		switch {
		case parent == format.None:
			nearest[stack] = format.None
		case wanted(call(int32(stack))):
			nearest[stack] = int32(stack)
		default:
			nearest[stack] = nearest[parent]
		}
	}

	costs := map[position]Bytes{}
	var counted []position // the lines that the current range has been charged to
	charge := func(at position, b Bytes) {
		if !slices.ContainsFunc(counted, func(c position) bool { return c.path == at.path && c.line == at.line }) {
			counted = append(counted, at)
			sum := costs[at]
			sum.add(b)
			costs[at] = sum
		}
	}
	for i, stack := range r.StackID {
		if s.Bytes[i] == 0 {
			continue
		}
		counted = counted[:0]
		own := position{format.None, r.PathID[i], r.Line[i]}
		if stack != format.None {
			own.function = stacks.FunctionID[stack]
			stack = nearest[stack]
		}
		if wanted(own) {
			charge(own, Bytes{Own: s.Bytes[i]})
		}
		for ; stack != format.None; stack = nearest[stacks.ParentID[stack]] {
			charge(call(stack), Bytes{Inlined: s.Bytes[i]})
		}
	}
	return lines(p, costs)
}

func lines(p *format.Profile, costs map[position]Bytes) []Line {
	all := make([]Line, 0, len(costs))
	for at, bytes := range costs {
		line := Line{Path: p.Text(at.path), Number: at.line, Bytes: bytes}
		if at.function != format.None {
			line.Function = p.Text(p.Functions.NameID[at.function])
			line.Path = cmp.Or(line.Path, p.Text(p.Functions.PathID[at.function]))
		}
		all = append(all, line)
	}
	slices.SortFunc(all, compareLines)
	return all
}

func compareLines(a, b Line) int {
	return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Function, b.Function), cmp.Compare(a.Number, b.Number))
}

// Row is a source line's cost in all functions, and in an older build.
type Row struct {
	Path     string
	Number   int32
	New, Old Bytes
}

// Rows adds up the lines of a build and, if there is one, those of an older
// build from [BaseLines]. The rows are ordered by path and number.
func Rows(current, old []Line) []Row {
	var all []Row
	for _, line := range current {
		all = append(all, Row{Path: line.Path, Number: line.Number, New: line.Bytes})
	}
	for _, line := range old {
		all = append(all, Row{Path: line.Path, Number: line.Number, Old: line.Bytes})
	}
	compare := func(a, b Row) int { return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Number, b.Number)) }
	slices.SortFunc(all, compare)
	var rows []Row
	for _, row := range all {
		if last := len(rows) - 1; last >= 0 && compare(rows[last], row) == 0 {
			rows[last].New.add(row.New)
			rows[last].Old.add(row.Old)
		} else {
			rows = append(rows, row)
		}
	}
	return rows
}

// Sum returns the total of rows.
func Sum(rows []Row) (sum Row) {
	for _, row := range rows {
		sum.New.add(row.New)
		sum.Old.add(row.Old)
	}
	return sum
}

// ByFile splits the result of [Rows] into files, largest first.
func ByFile(rows []Row) (files [][]Row) {
	for i, row := range rows {
		if i == 0 || row.Path != rows[i-1].Path {
			files = append(files, nil)
		}
		files[len(files)-1] = append(files[len(files)-1], row)
	}
	size := func(file []Row) int64 {
		sum := Sum(file).New
		return sum.Own + sum.Inlined
	}
	slices.SortStableFunc(files, func(a, b []Row) int { return cmp.Compare(size(b), size(a)) })
	return files
}
