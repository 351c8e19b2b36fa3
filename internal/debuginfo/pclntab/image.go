package pclntab

import (
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// chunk is some consecutive bytes of the binary, with their address and file offset.
type chunk struct {
	address uint64
	offset  int64 // in the file
	data    []byte
}

// from returns r without its first pos bytes. The result is empty if r is shorter than that.
func (r chunk) from(pos uint64) chunk {
	pos = min(pos, uint64(len(r.data)))
	return chunk{r.address + pos, r.offset + int64(pos), r.data[pos:]}
}

// aligned returns r from its first address that is a multiple of n, which is a power of two.
func (r chunk) aligned(n uint64) chunk { return r.from(-r.address & (n - 1)) }

// first returns at most size bytes from the start of r.
func (r chunk) first(size uint64) chunk {
	r.data = r.data[:min(size, uint64(len(r.data)))]
	return r
}

// image reads a binary by address, as if it were loaded.
type image struct {
	*objfile.Binary
	section func(address uint64) *objfile.Section
	// relocated maps the address of a pointer to its value, if the file stores
	// pointers only in its relocations.
	relocated map[uint64]uint64
	// wasm is set if the binary is a copy of the memory of a WebAssembly module.
	wasm *wasmModule
}

func (m *image) chunkOf(s *objfile.Section) chunk {
	return chunk{s.Address, s.FileOffset, m.Contents(s)}
}

// at returns the bytes from an address to the end of its section.
func (m *image) at(address uint64) chunk {
	if s := m.section(address); s != nil {
		return m.chunkOf(s).from(address - s.Address)
	}
	return chunk{}
}

func (m *image) cursor(r chunk) cursor.Cursor { return cursor.New(r.data, m.ByteOrder) }

// word returns the pointer or integer at an address, or 0.
func (m *image) word(address uint64) uint64 {
	if target, ok := m.relocated[address]; ok {
		return target
	}
	c := m.cursor(m.at(address))
	return c.Uint(m.PointerSize)
}

// words returns the size in bytes of n pointers.
func (m *image) words(n uint64) uint64 { return n * uint64(m.PointerSize) }

// uint32At returns the integer at pos, and reports whether data is long enough to hold it.
func (m *image) uint32At(data []byte, pos uint64) (uint32, bool) {
	if n := uint64(len(data)); pos > n || n-pos < 4 {
		return 0, false
	}
	return m.ByteOrder.Uint32(data[pos:]), true
}
