package dwarf

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/binsize/binsize/internal/debuginfo"
)

// lineTable is the rows of one unit's line-number program. Its buffers are reused.
type lineTable struct {
	rows      []debuginfo.Line
	sequences []sequence // ordered by address
}

// sequence is the rows of a contiguous range of code.
type sequence struct {
	lo, hi     uint64
	reach      uint64 // the highest hi of this sequence and all before it
	first, end int    // in rows; the last one ends the range
	used       bool   // whether a live function lies in it
}

// Opcodes of section 6.2.5.
const (
	lnsExtended       = 0
	lnsCopy           = 1
	lnsAdvancePC      = 2
	lnsAdvanceLine    = 3
	lnsSetFile        = 4
	lnsConstAddPC     = 8
	lnsFixedAdvancePC = 9
	lneEndSequence    = 1
	lneSetAddress     = 2
)

// run executes a program. It keeps the sequences whose start passes keep, and
// turns file numbers into paths with path.
func (t *lineTable) run(h *lineHeader, keep func(address uint64) bool, path func(file uint64) int32) error {
	t.rows, t.sequences = t.rows[:0], t.sequences[:0]
	if h == nil {
		return nil
	}
	// Dividing for each special opcode would take most of the time.
	var addressStep [256]uint64
	var lineStep [256]int32
	for op := int(h.opcodeBase); op < 256; op++ {
		n := op - int(h.opcodeBase)
		addressStep[op] = uint64(n/int(h.lineRange)) * h.minInstruction
		lineStep[op] = int32(h.lineBase) + int32(n%int(h.lineRange))
	}
	start := debuginfo.Line{Path: path(1), Line: 1}
	row, first := start, 0
	c := h.program
	for c.Len() > 0 {
		switch op := c.U8(); {
		case op >= h.opcodeBase:
			row.Address += addressStep[op]
			row.Line += lineStep[op]
			t.add(row, first)
		case op == lnsCopy:
			t.add(row, first)
		case op == lnsAdvancePC:
			row.Address += c.ULEB() * h.minInstruction
		case op == lnsAdvanceLine:
			row.Line += int32(c.SLEB())
		case op == lnsSetFile:
			row.Path = path(c.ULEB())
		case op == lnsConstAddPC:
			row.Address += addressStep[255]
		case op == lnsFixedAdvancePC:
			row.Address += uint64(c.U16())
		case op == lnsExtended:
			operands := c.Sub(c.ULEB())
			switch extended := operands.U8(); {
			case extended == lneEndSequence:
				t.endSequence(row.Address, first, keep)
				row, first = start, len(t.rows)
			case extended == lneSetAddress && operands.Len() >= 1 && operands.Len() <= 8:
				row.Address = operands.Uint(operands.Len())
			}
		default:
			for range h.operandCounts[op-1] {
				c.ULEB()
			}
		}
	}
	t.index()
	if err := c.Err(); err != nil {
		return fmt.Errorf(".debug_line %w", err)
	}
	return nil
}

// add appends a row to the sequence that starts at first, unless it changes nothing.
func (t *lineTable) add(row debuginfo.Line, first int) {
	if n := len(t.rows); n > first {
		switch last := &t.rows[n-1]; {
		case last.Address == row.Address:
			*last = row
			return
		case last.Address > row.Address, last.Line == row.Line && last.Path == row.Path:
			return
		}
	}
	t.rows = append(t.rows, row)
}

func (t *lineTable) endSequence(hi uint64, first int, keep func(uint64) bool) {
	if first == len(t.rows) || hi <= t.rows[first].Address || !keep(t.rows[first].Address) {
		t.rows = t.rows[:first]
		return
	}
	t.add(debuginfo.Line{Address: hi, Path: debuginfo.None}, first)
	t.sequences = append(t.sequences, sequence{lo: t.rows[first].Address, hi: hi, first: first, end: len(t.rows)})
}

func (t *lineTable) index() {
	slices.SortFunc(t.sequences, func(a, b sequence) int { return cmp.Or(cmp.Compare(a.lo, b.lo), a.first-b.first) })
	reach := uint64(0)
	for i := range t.sequences {
		reach = max(reach, t.sequences[i].hi)
		t.sequences[i].reach = reach
	}
}

func (t *lineTable) rowsOf(s *sequence) []debuginfo.Line { return t.rows[s.first:s.end] }

// rowAt returns the row of a sequence that holds an address, or its first if it starts later.
func (t *lineTable) rowAt(s *sequence, address uint64) debuginfo.Line {
	rows := t.rowsOf(s)
	return rows[max(0, sort.Search(len(rows), func(i int) bool { return rows[i].Address > address })-1)]
}

// find returns the sequence of a function's code, or nil. Discarded, folded and
// overlaid functions share addresses; then the best fit in size and in the line
// of declaration is taken.
func (t *lineTable) find(code debuginfo.Extent, declLine int32) *sequence {
	// Each of these outweighs any distance in lines.
	const otherBounds, partialCover = 1 << 34, 1 << 35
	penalty := func(s *sequence) int64 {
		row := t.rowAt(s, code.Lo)
		// A body starts at or after its declaration, so a line before that counts double.
		n := max(int64(row.Line)-int64(declLine), 2*(int64(declLine)-int64(row.Line)))
		if s.lo != code.Lo || s.hi != code.Hi {
			n += otherBounds
		}
		if s.hi < code.Hi || row.Address != code.Lo {
			n += partialCover
		}
		return n
	}
	var best *sequence
	// A cold part may start before the first row of its sequence.
	i := sort.Search(len(t.sequences), func(i int) bool { return t.sequences[i].lo >= code.Hi })
	for i--; i >= 0 && t.sequences[i].reach > code.Lo; i-- {
		if s := &t.sequences[i]; s.hi > code.Lo && (best == nil || penalty(s) <= penalty(best)) {
			best = s
		}
	}
	return best
}
