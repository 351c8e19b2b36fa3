package builder

import (
	"slices"

	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/parallel"
)

// idMap has a new id, or none, for each old id.
type idMap []int32

// of returns the new id for an old one, which may be none.
func (m idMap) of(id int32) int32 {
	if id == none {
		return none
	}
	return m[id]
}

// apply replaces the old ids in each column with the new ones.
func (m idMap) apply(columns ...[]int32) {
	const idsPerBatch = 1 << 16
	for _, ids := range columns {
		parallel.Batches(len(ids), idsPerBatch, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				ids[i] = m.of(ids[i])
			}
		})
	}
}

// usage marks, by id, the rows that some range or kept symbol needs.
type usage struct {
	frames, functions, symbols, units, paths []bool
}

func (b *Builder) findUsage() usage {
	used := usage{
		frames:    memory.Zeros[bool](len(b.Frames)),
		functions: make([]bool, len(b.Functions)),
		symbols:   make([]bool, len(b.Symbols)),
		units:     make([]bool, len(b.units.Values)),
		paths:     make([]bool, len(b.paths.Values)),
	}
	ranges := b.ranges.rows()
	owners := parallel.Go(func() {
		mark(used.symbols, ranges.SymbolID...)
		mark(used.symbols, b.keptSymbols...)
		mark(used.units, ranges.UnitID...)
	})
	defer owners.Wait()

	mark(used.frames, ranges.StackID...)
	mark(used.paths, ranges.PathID...)
	for _, symbol := range b.keptSymbols {
		mark(used.frames, b.Symbols[symbol].Frame)
	}
	// A parent comes before its children, so one backward pass reaches all ancestors.
	for id, f := range slices.Backward(b.Frames) {
		if used.frames[id] {
			mark(used.frames, f.Parent)
			mark(used.functions, f.Function)
			mark(used.paths, f.CallPath, b.Functions[f.Function].Path)
		}
	}
	return used
}

func mark(marks []bool, ids ...int32) {
	for _, id := range ids {
		if id != none {
			marks[id] = true
		}
	}
}
