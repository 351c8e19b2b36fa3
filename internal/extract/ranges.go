package extract

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/memory"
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
	room  format.Ranges // only the first count rows are filled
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
		if r.Zerofill[i] != 0 { // fresh memory that stays zero costs nothing
			r.Zerofill[i] = 0
		}
		r.SectionID[i], r.Start[i], r.Size[i] = a.section, t.end, 0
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

// rewrite passes each range's attribution through change, in place.
func (t *rangeTable) rewrite(change func(*attribution)) {
	old, a := t.rows(), attribution{}
	*t = rangeTable{room: t.room}
	for i := range old.Len() {
		a = attribution{
			section: old.SectionID[i], frame: old.StackID[i], path: old.PathID[i], line: old.Line[i], symbol: old.SymbolID[i],
			unit: old.UnitID[i], kind: old.Kind[i], evidence: old.Evidence[i], zerofill: old.Zerofill[i] > 0,
		}
		change(&a)
		t.add(old.Size[i]+old.Zerofill[i], a)
	}
}
