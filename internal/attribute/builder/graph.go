package builder

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/parallel"
)

// Reference says that one symbol keeps another alive.
type Reference struct {
	From, To int32
	Offset   int32 // in the body of From, or None
	Kind     format.ReferenceKind
}

type root struct {
	symbol int32
	kind   format.RootKind
}

// SetGraph records how a module's references were found. See [format.Module.Graph].
func (b *Builder) SetGraph(module int32, method string) { b.profile.Modules[module].Graph = method }

// AddReferences adds references, in any order. Of several between the same two
// symbols, the profile has the one with the lowest offset, and the highest offset. The builder keeps the slice.
func (b *Builder) AddReferences(references []Reference) {
	b.references = append(b.references, references)
}

// AddRoot records a reason to keep a symbol that nothing need refer to.
func (b *Builder) AddRoot(symbol int32, kind format.RootKind) {
	b.roots = append(b.roots, root{symbol, kind})
}

// KeepSymbol keeps a symbol in the profile even if no range has it. Any other such
// symbol is dropped, with its references.
func (b *Builder) KeepSymbol(symbol int32) { b.keptSymbols = append(b.keptSymbols, symbol) }

// referenceTable returns the references between the symbols that have new ids,
// in order and without repeats. It empties the batches.
func referenceTable(batches [][]Reference, symbolIDs idMap, symbolCount int) format.References {
	// Sort by From by counting. Each symbol's references are then sorted on their own.
	ends := make([]int, symbolCount+1)
	for _, batch := range batches {
		for i := range batch {
			r := &batch[i]
			r.From, r.To = symbolIDs[r.From], symbolIDs[r.To]
			if r.From != none && r.To != none && r.From != r.To {
				ends[r.From+1]++
			}
		}
	}
	for i := range symbolCount {
		ends[i+1] += ends[i]
	}
	keys := memory.Zeros[uint64](ends[symbolCount])
	kinds := make([]format.ReferenceKind, len(keys))
	for i, batch := range batches {
		for _, r := range batch {
			if r.From != none && r.To != none && r.From != r.To {
				keys[ends[r.From]], kinds[ends[r.From]] = uint64(r.To)<<32|uint64(uint32(r.Offset)), r.Kind
				ends[r.From]++
			}
		}
		batches[i] = nil
	}

	counts := make([]int, symbolCount)
	lastOffsets := memory.Zeros[int32](len(keys))
	startOf := func(symbol int) int {
		if symbol == 0 {
			return 0
		}
		return ends[symbol-1]
	}
	const symbolsPerBatch = 1 << 12
	parallel.Batches(symbolCount, symbolsPerBatch, func(lo, hi int) {
		var buffer []keyedKind
		for symbol := lo; symbol < hi; symbol++ {
			start, end := startOf(symbol), ends[symbol]
			buffer = firstForEachTarget(buffer[:0], keys[start:end], kinds[start:end])
			for i, r := range buffer {
				keys[start+i], kinds[start+i], lastOffsets[start+i] = r.key, r.kind, r.lastOffset
			}
			counts[symbol] = len(buffer)
		}
	})

	total := 0
	for _, count := range counts {
		total += count
	}
	t := format.References{
		FromID: memory.Make[int32](0, total), ToID: memory.Make[int32](0, total),
		Offset: memory.Make[int32](0, total), Kind: make([]format.ReferenceKind, 0, total),
		LastOffset: memory.Make[int32](0, total),
	}
	for symbol, count := range counts {
		for i := startOf(symbol); i < startOf(symbol)+count; i++ {
			t.FromID, t.ToID = append(t.FromID, int32(symbol)), append(t.ToID, int32(keys[i]>>32))
			t.Offset, t.Kind = append(t.Offset, int32(keys[i])), append(t.Kind, kinds[i])
			t.LastOffset = append(t.LastOffset, lastOffsets[i])
		}
	}
	return t
}

// keyedKind is a reference of one symbol. Its key has the target in the upper
// half and the offset in the lower half, where None sorts last.
type keyedKind struct {
	key        uint64
	kind       format.ReferenceKind
	lastOffset int32 // of a later reference to the same target, or None
}

// firstForEachTarget appends to buffer, in order, the first reference to each target.
func firstForEachTarget(buffer []keyedKind, keys []uint64, kinds []format.ReferenceKind) []keyedKind {
	for i, key := range keys {
		buffer = append(buffer, keyedKind{key, kinds[i], none})
	}
	slices.SortFunc(buffer, func(a, b keyedKind) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Compare(a.kind, b.kind)
	})
	firsts := buffer[:0]
	for _, r := range buffer {
		latest := len(firsts) - 1
		switch {
		case latest < 0 || firsts[latest].key>>32 != r.key>>32:
			firsts = append(firsts, r)
		case r.key != firsts[latest].key && int32(r.key) != none:
			firsts[latest].lastOffset = int32(r.key)
		}
	}
	return firsts
}

// rootTable returns the roots whose symbols have new ids, in order and without repeats.
func rootTable(roots []root, symbolIDs idMap) format.Roots {
	for i := range roots {
		roots[i].symbol = symbolIDs[roots[i].symbol]
	}
	slices.SortFunc(roots, func(a, b root) int { return cmp.Or(cmp.Compare(a.symbol, b.symbol), cmp.Compare(a.kind, b.kind)) })
	var t format.Roots
	for _, r := range slices.Compact(roots) {
		if r.symbol != none {
			t.SymbolID, t.Kind = append(t.SymbolID, r.symbol), append(t.Kind, r.kind)
		}
	}
	return t
}
