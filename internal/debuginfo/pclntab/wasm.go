package pclntab

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// A WebAssembly module has the same tables as any Go program, with two differences.
//
// The linker leaves each run of zeros out of the file, which breaks the tables into thousands
// of data segments. So they are read from a copy of the memory as the program finds it.
//
// A program counter is not an address. Its upper bits are the function's slot in the module's table,
// and its lower bits count the points at which the function can resume. Many bytes and
// statements lie between two of those, so the tables cannot place lines or inlined calls.

// resumeBits is the number of bits in a program counter below the function's slot.
const resumeBits = 16

// wasmModule relates what the tables say to the bytes of a WebAssembly module.
type wasmModule struct {
	segments  []*objfile.Section // ordered by address
	firstSlot uint64
	functions []objfile.Symbol // for each slot from firstSlot on
}

// openWasm searches the memory of a module for the table.
func openWasm(b *objfile.Binary) (*table, error) {
	w := &wasmModule{firstSlot: b.FunctionTable.First, functions: b.FunctionTable.Functions()}
	var size uint64
	for i := range b.Sections {
		if s := &b.Sections[i]; s.Loaded && s.Kind == format.SectionData && s.Size > 0 {
			w.segments = append(w.segments, s)
			size = max(size, s.Address+uint64(s.Size))
		}
	}
	slices.SortStableFunc(w.segments, func(a, b *objfile.Section) int { return cmp.Compare(a.Address, b.Address) })
	const maxGrowth, slack = 16, 64 << 20
	if size > maxGrowth*uint64(b.FileSize)+slack {
		return nil, errors.New("the Go runtime's tables were not read, because the module's data is spread over too much memory")
	}
	memory := &objfile.Binary{
		Module: b.Module, Data: make([]byte, size), ByteOrder: b.ByteOrder, PointerSize: 8, Tables: b.Tables,
		Sections: []objfile.Section{{Section: format.Section{Kind: format.SectionData, Loaded: true, Permissions: "rw-", Size: int64(size)}}},
	}
	for _, s := range w.segments {
		copy(memory.Data[s.Address:], b.Contents(s))
	}
	return search(image{Binary: memory, section: memory.SectionFinder(), wasm: w})
}

// offsetShift returns by how many bits the offset of a function in the table must be shifted to give its
// program counter. From Go 1.26 on, a WebAssembly module stores only the slot.
func (m *image) offsetShift(firstOffset uint32) uint {
	if m.wasm != nil && firstOffset < 1<<resumeBits {
		return resumeBits
	}
	return 0
}

// function returns the code that starts at a program counter.
func (w *wasmModule) function(pc uint64) (objfile.Symbol, bool) {
	slot := pc>>resumeBits - w.firstSlot
	if slot >= uint64(len(w.functions)) || pc%(1<<resumeBits) != 0 {
		return objfile.Symbol{}, false
	}
	return w.functions[slot], w.functions[slot].Size > 0
}

// A piece is some bytes of memory that lie in one segment.
type piece struct {
	address, size uint64
	offset        int64 // in the file
}

// pieces yields the parts of a range of memory that the file has.
func (w *wasmModule) pieces(address, size uint64) iter.Seq[piece] {
	endOf := func(s *objfile.Section) uint64 { return s.Address + uint64(s.Size) }
	return func(yield func(piece) bool) {
		first := sort.Search(len(w.segments), func(i int) bool { return endOf(w.segments[i]) > address })
		for _, s := range w.segments[first:] {
			lo, hi := max(address, s.Address), min(address+size, endOf(s))
			if lo >= hi || !yield(piece{lo, hi - lo, s.FileOffset + int64(lo-s.Address)}) {
				return
			}
		}
	}
}

// place returns where the module has the function at a program counter, or the object at an address.
func (w *wasmModule) place(address uint64) (objfile.Place, bool) {
	if f, ok := w.function(address); ok {
		return objfile.Place{Address: f.Address, Space: objfile.InCode}, true
	}
	const leadingZeros = 24 // the descriptor of an empty type has that many, at most, before its hash
	for p := range w.pieces(address, leadingZeros) {
		return objfile.At(p.address), true
	}
	return objfile.Place{}, false
}

// translate returns metadata about the memory in terms of the file.
func (w *wasmModule) translate(found findings) findings {
	var t findings
	// Few entries span segments, and few of those overlap. Only a damaged table has many more pieces than this.
	limit := 2 * (len(found.entries) + len(w.segments))
	for _, e := range found.entries {
		if len(t.entries) > limit {
			break
		}
		owner, ok := w.place(e.Owner)
		if !ok && e.Kind == format.RangeContent {
			continue
		}
		for p := range w.pieces(uint64(e.FileOffset), uint64(e.Size)) {
			t.entries = append(t.entries, objfile.Entry{
				FileOffset: p.offset, Size: int64(p.size), Kind: e.Kind, Owner: owner.Address, OfData: owner.Space == objfile.InMemory,
			})
		}
	}
	for _, r := range found.references {
		from, hasFrom := w.place(r.From.Address)
		if to, hasTo := w.place(r.To.Address); hasFrom && hasTo {
			t.references = append(t.references, objfile.Reference{From: from, To: to, Kind: r.Kind})
		}
	}
	for _, root := range found.roots {
		if place, ok := w.place(root.Address); ok {
			t.roots = append(t.roots, objfile.Root{Place: place, Kind: root.Kind})
		}
	}
	return t
}
