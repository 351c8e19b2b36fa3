package builder

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/parallel"
)

// Range is the attribution of some bytes. Each id except Section may be None.
type Range struct {
	Section  int32
	Frame    int32 // the innermost frame
	Path     int32 // the innermost frame's source file at these bytes
	Line     int32 // or 0
	Symbol   int32
	Unit     int32
	Kind     format.RangeKind
	Evidence format.Evidence
	Zerofill bool // the bytes exist only in memory
}

// rangeTable collects ranges, and merges each with the previous one if they have the same attribution.
type rangeTable struct {
	table format.Ranges // only the first count rows are filled, and the rest are zero
	count int
	last  Range
	end   int64 // of the last range, within its section

	attributes []column // the columns that are copied from a Range
	all        []column
}

func newRangeTable() *rangeTable {
	t := &rangeTable{}
	table, last := &t.table, &t.last
	// This is the builder's only list of the columns. Those in which neighbours
	// most often differ come first, because rows are compared in this order.
	t.attributes = []column{
		bind(&table.Line, &last.Line),
		bind(&table.StackID, &last.Frame),
		bind(&table.PathID, &last.Path),
		bind(&table.SymbolID, &last.Symbol),
		bind(&table.UnitID, &last.Unit),
		bind(&table.Kind, &last.Kind),
		bind(&table.Evidence, &last.Evidence),
		bind(&table.SectionID, &last.Section),
	}
	t.all = append([]column{bind(&table.Start, nil), bind(&table.Size, nil), bind(&table.Zerofill, nil)}, t.attributes...)
	return t
}

func (t *rangeTable) add(size int64, r Range) {
	if t.count == 0 || r != t.last {
		t.startRow(r)
	}
	if r.Zerofill {
		t.table.Zerofill[t.count-1] += size
	} else {
		t.table.Size[t.count-1] += size
	}
	t.end += size
}

func (t *rangeTable) startRow(r Range) {
	if t.count == t.table.Len() {
		t.resize(t.count + 1)
	}
	if r.Section != t.last.Section {
		t.end = 0
	}
	t.last = r
	for _, c := range t.attributes {
		c.store(t.count)
	}
	t.table.Start[t.count] = t.end
	t.count++
}

func (t *rangeTable) resize(rows int) {
	for _, c := range t.all {
		c.resize(rows)
	}
}

// reserve makes room for n more ranges.
func (t *rangeTable) reserve(n int) {
	t.resize(t.count) // so that growing copies only the filled rows
	t.resize(t.count + n)
	// Zerofill is nearly all zeros, and takes no memory as long as it is not written.
	written := append([]column{bind(&t.table.Start, nil), bind(&t.table.Size, nil)}, t.attributes...)
	parallel.For(len(written), func(i int) { written[i].prefault(t.count) })
}

// rows ends the adding of ranges, and returns them.
func (t *rangeTable) rows() *format.Ranges {
	t.resize(t.count)
	return &t.table
}

// mergeNeighbours merges the consecutive rows that have become equal through renumbering.
func (t *rangeTable) mergeNeighbours() {
	r := &t.table
	var merged []int // the rows that have been added to the previous one
	for i := r.Len() - 1; i > 0; i-- {
		if !t.continuesPrevious(i) {
			continue
		}
		merged = append(merged, i)
		if r.Size[i] > 0 {
			r.Size[i-1] += r.Size[i]
		} else {
			r.Zerofill[i-1] += r.Zerofill[i]
		}
	}
	slices.Reverse(merged)
	parallel.For(len(t.all), func(i int) { t.all[i].remove(merged) })
}

// continuesPrevious reports whether a row has the same attribution as the one before it.
func (t *rangeTable) continuesPrevious(row int) bool {
	for _, c := range t.attributes {
		if !c.equalsPrevious(row) {
			return false
		}
	}
	return (t.table.Size[row] == 0) == (t.table.Size[row-1] == 0)
}

// column is a column of the ranges, whatever the type of its values.
type column interface {
	// store copies the column's field of the last Range into a row.
	store(row int)
	equalsPrevious(row int) bool
	resize(rows int)
	prefault(firstRow int)
	// remove deletes rows, which must be in ascending order.
	remove(rows []int)
}

// bind returns a column. The field is nil for one that is not copied from a Range.
func bind[T comparable](values *[]T, field *T) column { return &typedColumn[T]{values, field} }

type typedColumn[T comparable] struct {
	values *[]T
	field  *T
}

func (c *typedColumn[T]) store(row int) { (*c.values)[row] = *c.field }

func (c *typedColumn[T]) equalsPrevious(row int) bool { return (*c.values)[row] == (*c.values)[row-1] }

func (c *typedColumn[T]) resize(rows int) {
	*c.values = memory.Grow(*c.values, rows-len(*c.values))[:rows]
}

func (c *typedColumn[T]) prefault(firstRow int) { memory.Prefault((*c.values)[firstRow:]) }

func (c *typedColumn[T]) remove(rows []int) {
	values := *c.values
	for removed, row := range rows {
		end := len(values)
		if removed+1 < len(rows) {
			end = rows[removed+1]
		}
		from, to := values[row+1:end], values[row-removed:end-removed-1]
		// Copying zeros over zeros would make the system back their pages with memory.
		if !slices.Equal(to, from) {
			copy(to, from)
		}
	}
	*c.values = values[:len(values)-len(rows)]
}
