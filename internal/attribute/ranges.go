package attribute

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/parallel"
)

// attribution is all that a range says besides its size.
type attribution struct {
	section, frame, path, line, symbol, unit int32
	kind                                     format.RangeKind
	evidence                                 format.Evidence
	zerofill                                 bool
}

// rangeTable collects ranges that tile their sections in order, and joins neighbours that are alike.
type rangeTable struct {
	room  format.Ranges // only the first count rows are filled, and the rest are zero
	count int
	last  attribution
	end   int64 // of the last range in its section
}

func (t *rangeTable) add(size int64, a attribution) {
	r := &t.room
	if t.count == 0 || a != t.last {
		if t.count == r.Len() {
			t.room = resized(t.room, t.count+1)
		}
		if a.section != t.last.section {
			t.end = 0
		}
		i := t.count
		r.SectionID[i], r.Start[i] = a.section, t.end
		r.StackID[i], r.PathID[i], r.Line[i] = a.frame, a.path, a.line
		r.SymbolID[i], r.UnitID[i], r.Kind[i], r.Evidence[i] = a.symbol, a.unit, a.kind, a.evidence
		t.last, t.count = a, i+1
	}
	if t.end += size; a.zerofill {
		r.Zerofill[t.count-1] += size
	} else {
		r.Size[t.count-1] += size
	}
}

// reserve makes room for n more ranges.
func (t *rangeTable) reserve(n int) {
	t.room = resized(t.rows(), t.count+n)
	r := &t.room
	memory.Prefault(t.count, r.Start, r.Size)
	memory.Prefault(t.count, r.SectionID, r.StackID, r.PathID, r.Line, r.SymbolID, r.UnitID)
}

// rows returns the ranges so far.
func (t *rangeTable) rows() format.Ranges { return resized(t.room, t.count) }

func resized(r format.Ranges, n int) format.Ranges {
	return format.Ranges{
		SectionID: resize(r.SectionID, n), Start: resize(r.Start, n), Size: resize(r.Size, n), Zerofill: resize(r.Zerofill, n),
		StackID: resize(r.StackID, n), PathID: resize(r.PathID, n), Line: resize(r.Line, n),
		SymbolID: resize(r.SymbolID, n), UnitID: resize(r.UnitID, n), Kind: resize(r.Kind, n), Evidence: resize(r.Evidence, n),
	}
}

func resize[T any](s []T, n int) []T { return memory.Grow(s, n-len(s))[:n] }

// joinAlike joins the neighbours that renumbering has made alike, in place.
func joinAlike(r format.Ranges) format.Ranges {
	var joined []int // the rows that go into the one before them
	for i := r.Len() - 1; i > 0; i-- {
		if r.StackID[i] == r.StackID[i-1] && r.Line[i] == r.Line[i-1] && r.PathID[i] == r.PathID[i-1] && r.SymbolID[i] == r.SymbolID[i-1] &&
			r.UnitID[i] == r.UnitID[i-1] && r.Kind[i] == r.Kind[i-1] && r.Evidence[i] == r.Evidence[i-1] &&
			r.SectionID[i] == r.SectionID[i-1] && (r.Size[i] == 0) == (r.Size[i-1] == 0) {
			if joined = append(joined, i); r.Size[i] > 0 {
				r.Size[i-1] += r.Size[i]
			} else {
				r.Zerofill[i-1] += r.Zerofill[i]
			}
		}
	}
	slices.Reverse(joined)
	columns := []func(){
		func() { drop(joined, &r.Start, &r.Size) }, func() { drop(joined, &r.SectionID, &r.StackID, &r.PathID) },
		func() { drop(joined, &r.Line, &r.SymbolID, &r.UnitID) },
		func() { drop(joined, &r.Zerofill); drop(joined, &r.Kind); drop(joined, &r.Evidence) },
	}
	parallel.For(len(columns), func(i int) { columns[i]() })
	return r
}

// drop removes some rows, which are in order, from columns.
func drop[T comparable](rows []int, columns ...*[]T) {
	for _, column := range columns {
		for n, row := range rows {
			end := len(*column)
			if n+1 < len(rows) {
				end = rows[n+1]
			}
			// Fresh memory that stays zero costs nothing.
			if from, to := (*column)[row+1:end], (*column)[row-n:end-n-1]; !slices.Equal(to, from) {
				copy(to, from)
			}
		}
		*column = (*column)[:len(*column)-len(rows)]
	}
}
