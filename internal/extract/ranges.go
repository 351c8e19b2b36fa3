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
	format.Ranges
	last attribution
	end  int64 // of the last range in its section
}

func (t *rangeTable) add(size int64, a attribution) {
	if t.Len() == 0 || a != t.last {
		if a.section != t.last.section {
			t.end = 0
		}
		t.last = a
		t.SectionID, t.Start = append(t.SectionID, a.section), append(t.Start, t.end)
		t.Size, t.Zerofill = append(t.Size, 0), append(t.Zerofill, 0)
		t.StackID, t.PathID, t.Line = append(t.StackID, a.frame), append(t.PathID, a.path), append(t.Line, a.line)
		t.SymbolID, t.UnitID = append(t.SymbolID, a.symbol), append(t.UnitID, a.unit)
		t.Kind, t.Evidence = append(t.Kind, a.kind), append(t.Evidence, a.evidence)
	}
	if t.end += size; a.zerofill {
		t.Zerofill[t.Len()-1] += size
	} else {
		t.Size[t.Len()-1] += size
	}
}

// reserve makes room for n more ranges.
func (t *rangeTable) reserve(n int) {
	for _, column := range []*[]int32{&t.SectionID, &t.StackID, &t.PathID, &t.Line, &t.SymbolID, &t.UnitID} {
		*column = memory.Grow(*column, n)
	}
	t.Start, t.Size, t.Zerofill = memory.Grow(t.Start, n), memory.Grow(t.Size, n), memory.Grow(t.Zerofill, n)
	t.Kind, t.Evidence = memory.Grow(t.Kind, n), memory.Grow(t.Evidence, n)
}

// rewrite passes each range's attribution through change, in place.
func (t *rangeTable) rewrite(change func(attribution) attribution) {
	old := t.Ranges
	*t = rangeTable{Ranges: format.Ranges{
		SectionID: old.SectionID[:0], Start: old.Start[:0], Size: old.Size[:0], Zerofill: old.Zerofill[:0],
		StackID: old.StackID[:0], PathID: old.PathID[:0], Line: old.Line[:0],
		SymbolID: old.SymbolID[:0], UnitID: old.UnitID[:0], Kind: old.Kind[:0], Evidence: old.Evidence[:0],
	}}
	for i := range old.Len() {
		t.add(old.Size[i]+old.Zerofill[i], change(attribution{
			section: old.SectionID[i], frame: old.StackID[i], path: old.PathID[i], line: old.Line[i], symbol: old.SymbolID[i],
			unit: old.UnitID[i], kind: old.Kind[i], evidence: old.Evidence[i], zerofill: old.Zerofill[i] > 0,
		}))
	}
}
