package builder

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
)

// inputSection is a part of a section that the linker kept or dropped as a whole.
type inputSection struct {
	section    int32
	start, end int64
}

// AddInputSection records that a part of a section was one section of an object file.
func (b *Builder) AddInputSection(section int32, start, size uint64) {
	b.inputSections = append(b.inputSections, inputSection{section, int64(start), int64(start + size)})
}

// linkedWith returns the column [format.Symbols.LinkedWith]. Where input sections overlap, the earlier one counts.
func linkedWith(symbols *format.Symbols, inputs []inputSection) []int32 {
	slices.SortFunc(inputs, func(a, b inputSection) int {
		return cmp.Or(cmp.Compare(a.section, b.section), cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	column := slices.Repeat([]int32{none}, symbols.Len())
	symbol := 0
	isBefore := func(section int32, offset int64) bool {
		return symbol < symbols.Len() && cmp.Or(cmp.Compare(symbols.SectionID[symbol], section), cmp.Compare(symbols.Start[symbol], offset)) < 0
	}
	for _, in := range inputs {
		for isBefore(in.section, in.start) {
			symbol++
		}
		for first := symbol; isBefore(in.section, in.end); symbol++ {
			if symbol != first {
				column[symbol] = int32(first)
			}
		}
	}
	return column
}
