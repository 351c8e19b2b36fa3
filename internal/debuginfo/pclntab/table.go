// Package pclntab reads the tables that the Go runtime keeps for stack traces and
// reflection, which stripping leaves in place. It knows Go 1.18 to 1.27.
//
// The layouts are those of the Go source: runtime/symtab.go (pcHeader and
// moduledata), runtime/runtime2.go (_func), runtime/symtabinl.go and internal/abi.
package pclntab

import (
	"errors"
	"fmt"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

const (
	magic12  = 0xfffffffb
	magic116 = 0xfffffffa
	magic118 = 0xfffffff0
	magic120 = 0xfffffff1
)

// region is a stretch of the binary's memory image.
type region struct {
	address uint64
	offset  int64 // in the file
	data    []byte
}

// from returns the rest of r, which is empty if r is too short.
func (r region) from(pos uint64) region {
	pos = min(pos, uint64(len(r.data)))
	return region{r.address + pos, r.offset + int64(pos), r.data[pos:]}
}

// first returns at most size bytes from the start of r.
func (r region) first(size uint64) region {
	r.data = r.data[:min(size, uint64(len(r.data)))]
	return r
}

// memory reads a binary as it is once loaded.
type memory struct {
	*objfile.Binary
	section func(address uint64) *objfile.Section
	// relocated has the pointers that the file does not hold in place, if there are any.
	relocated map[uint64]uint64
}

func (m *memory) regionOf(s *objfile.Section) region {
	return region{s.Address, s.FileOffset, m.Contents(s)}
}

// at returns the bytes from an address to the end of its section.
func (m *memory) at(address uint64) region {
	if s := m.section(address); s != nil {
		return m.regionOf(s).from(address - s.Address)
	}
	return region{}
}

func (m *memory) cursor(r region) cursor.Cursor { return cursor.New(r.data, m.ByteOrder) }

// word returns the pointer or integer at an address, or 0.
func (m *memory) word(address uint64) uint64 {
	if target, ok := m.relocated[address]; ok {
		return target
	}
	c := m.cursor(m.at(address))
	return c.Uint(m.PointerSize)
}

// words returns the size of some pointers.
func (m *memory) words(n uint64) uint64 { return n * uint64(m.PointerSize) }

// table is the pclntab of a binary, with what its moduledata adds.
type table struct {
	memory
	magic   uint32
	quantum uint64 // the size of the smallest instruction
	count   int    // of functions

	header, names, unitFiles, files, values, functions region
	module
}

// open returns nil and no error if b has no Go table.
func open(b *objfile.Binary) (*table, error) {
	if b.SeparateCode || b.Unlinked {
		return nil, nil
	}
	m := memory{Binary: b, section: b.SectionFinder()}
	if s := b.GoTable(); s != nil {
		t, err := openAt(m, m.regionOf(s))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		return t, nil
	}
	if !b.BuiltByGo() {
		return nil, nil
	}
	return search(m)
}

// search looks for a table that has no section of its own, as in PE files and in
// ELF files without section headers. The table of a program that is only embedded
// as data is skipped, because no moduledata refers to it.
func search(m memory) (*table, error) {
	failure := errors.New("the Go function table is missing")
	tries := 8 // each one searches all the data for the moduledata
	// An external linker may put constants into the segment of the code.
	for _, inCode := range []bool{false, true} {
		for i := range m.Sections {
			s := &m.Sections[i]
			if !s.Loaded || s.Pseudo || (s.Kind == format.SectionCode) != inCode {
				continue
			}
			for r := m.regionOf(s).from(-s.Address & 3); len(r.data) >= 8 && tries > 0; r = r.from(4) {
				if !m.isHeader(r.data) {
					continue
				}
				t, err := openAt(m, r)
				if err == nil {
					return t, nil
				}
				tries--
				if errors.Is(err, errTooOld) || errors.Is(err, errUnknownModule) {
					failure = err
				}
			}
		}
	}
	return nil, failure
}

func (m *memory) isHeader(data []byte) bool {
	if len(data) < 8 || int(data[7]) != m.PointerSize || data[4] != 0 || data[5] != 0 {
		return false
	}
	magic, quantum := m.ByteOrder.Uint32(data), data[6]
	return (magic == magic12 || magic == magic116 || magic == magic118 || magic == magic120) && (quantum == 1 || quantum == 2 || quantum == 4)
}

var errTooOld = errors.New("the function table is from before Go 1.18, which is not supported")

func openAt(m memory, r region) (*table, error) {
	if !m.isHeader(r.data) {
		return nil, errors.New("the function table is damaged, or from a Go release that is not supported")
	}
	c := m.cursor(r)
	t := &table{memory: m, magic: c.U32(), quantum: uint64(r.data[6])}
	if t.magic == magic12 || t.magic == magic116 {
		return nil, errTooOld
	}
	c.Skip(4)
	count := c.Uint(m.PointerSize)
	c.Skip(m.words(2)) // the number of files, and what once was the start of the text
	parts := []*region{&t.header, &t.names, &t.unitFiles, &t.files, &t.values, &t.functions}
	t.header = r
	for i, part := range parts[1:] {
		*part = r.from(c.Uint(m.PointerSize))
		if part.address < parts[i].address || len(part.data) == 0 {
			return nil, errors.New("the header of the function table is damaged")
		}
		*parts[i] = parts[i].first(part.address - parts[i].address)
	}
	c = m.cursor(t.functions)
	if t.count = c.Count(count, 8); c.Err() != nil {
		return nil, fmt.Errorf("function table %w", c.Err())
	}
	return t, t.readModule()
}

func (t *table) textAddress(offset uint32) uint64 {
	if len(t.textParts) > 1 {
		for _, part := range t.textParts {
			if part.from <= uint64(offset) && uint64(offset) < part.to {
				return part.address + uint64(offset) - part.from
			}
		}
	}
	return t.text + uint64(offset)
}

func (t *table) uint32At(data []byte, pos uint64) (uint32, bool) {
	if n := uint64(len(data)); pos > n || n-pos < 4 {
		return 0, false
	}
	return t.ByteOrder.Uint32(data[pos:]), true
}
