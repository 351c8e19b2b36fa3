// Package annotate charges bytes to the source lines of a file or a function.
package annotate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// Columns is what [Measure] reads beside what a [selection.Index] does.
var Columns = []string{"ranges.line", "stacks.call_line", "symbols.function_id"}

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

// Target is what to annotate: one file, or else the functions with a name.
type Target struct {
	Path     string
	Function string
}

// Files returns those of paths that name stands for: itself, or else all that end in it.
func Files(paths []string, name string) []string {
	name = srcpath.Clean(name)
	var found []string
	for _, path := range paths {
		if path == name {
			return []string{path}
		}
		if strings.HasSuffix(path, "/"+name) {
			found = append(found, path)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

type position struct{ function, path, line int32 }

// Measure returns the target's lines that have any of the selected bytes,
// ordered by path, function and number.
//
// Each byte is the own byte of at most one line. A line counts a byte once,
// even in a recursion, but one file can have several lines of the byte's stack.
func Measure(s *selection.Selection, target Target) []Line {
	p := s.Profile
	wanted := target.test(s)
	r, stacks := &p.Ranges, &p.Stacks
	// Few stacks have a call that is wanted, so each is linked to the nearest that has.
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
	var counted []position
	charge := func(at position, b Bytes) {
		if !slices.ContainsFunc(counted, func(c position) bool { return c.path == at.path && c.line == at.line }) {
			counted = append(counted, at)
			b.add(costs[at])
			costs[at] = b
		}
	}
	for i, stack := range r.StackID {
		if s.Bytes[i] == 0 {
			continue
		}
		counted = counted[:0]
		own := position{format.None, r.PathID[i], r.Line[i]}
		if stack != format.None {
			own.function, stack = stacks.FunctionID[stack], nearest[stack]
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

func (t Target) test(s *selection.Selection) func(position) bool {
	if t.Path == "" {
		functions := s.Functions(t.Function)
		return func(at position) bool { return at.function != format.None && functions[at.function] }
	}
	id, found := slices.BinarySearch(s.Profile.Strings, t.Path)
	return func(at position) bool { return found && int(at.path) == id }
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
// build that [Follow] has moved. The rows are ordered by path and number.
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

// ByFile cuts the result of [Rows] into files, largest first.
func ByFile(rows []Row) (files [][]Row) {
	for start, i := 0, 1; i <= len(rows); i++ {
		if i == len(rows) || rows[i].Path != rows[start].Path {
			files, start = append(files, rows[start:i]), i
		}
	}
	size := func(file []Row) int64 {
		sum := Sum(file).New
		return sum.Own + sum.Inlined
	}
	slices.SortStableFunc(files, func(a, b []Row) int { return cmp.Compare(size(b), size(a)) })
	return files
}
