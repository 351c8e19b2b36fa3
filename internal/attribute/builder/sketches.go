package builder

import "slices"

// Sketch is the value of the column [format.Symbols.Sketch] for one symbol.
type Sketch struct {
	Symbol int32
	Value  int64
}

// AddSketches records the sketches of some symbols.
func (b *Builder) AddSketches(sketches []Sketch) { b.sketches = append(b.sketches, sketches...) }

// sketchColumn returns the sketches in the order of the symbols table, or nil if there are none.
func sketchColumn(sketches []Sketch, symbolIDs idMap, symbols int) []int64 {
	if len(sketches) == 0 {
		return nil
	}
	column := slices.Repeat([]int64{none}, symbols)
	for _, s := range sketches {
		if row := symbolIDs[s.Symbol]; row != none {
			column[row] = s.Value
		}
	}
	return column
}
