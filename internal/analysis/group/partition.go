package group

import (
	"slices"

	"github.com/binsize/binsize/format"
)

// Partition says in which row of a dimension each range lies.
type Partition struct {
	names   []string // may have repeats
	ofRange []int32  // an index into names
}

// NewPartition sorts all the ranges of a profile into the rows of d.
func NewPartition(p *format.Profile, d Dimension, opts Options) *Partition {
	k := d.keys(p, opts)
	t := &Partition{ofRange: make([]int32, p.Ranges.Len())}
	bySlot := slices.Repeat([]int32{format.None}, k.slots())
	for i := range t.ofRange {
		key := k.of(i)
		row := &bySlot[slot(key)]
		if *row == format.None {
			*row = int32(len(t.names))
			t.names = append(t.names, k.named(key).Name)
		}
		t.ofRange[i] = *row
	}
	return t
}

// Mark marks the ranges in the rows whose name passes a test. It returns nil if there are none.
func (t *Partition) Mark(test func(name string) bool) []bool {
	passed := make([]bool, len(t.names))
	for row, name := range t.names {
		passed[row] = test(name)
	}
	if !slices.Contains(passed, true) {
		return nil
	}
	marks := make([]bool, len(t.ofRange))
	for i, row := range t.ofRange {
		marks[i] = passed[row]
	}
	return marks
}
