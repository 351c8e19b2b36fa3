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
	"github.com/binsize/binsize/internal/binary/objfile"
)

// The magic numbers of the table, each named after the Go release that introduced it.
const (
	magic12  = 0xfffffffb
	magic116 = 0xfffffffa
	magic118 = 0xfffffff0
	magic120 = 0xfffffff1
)

// table is the pclntab of a binary, together with its moduledata.
type table struct {
	image
	magic   uint32
	quantum uint64 // the size of the smallest instruction
	shift   uint   // see [image.offsetShift]
	count   int    // of functions

	header    chunk // pcHeader
	names     chunk // funcnametab
	unitFiles chunk // cutab: for each compile unit, the offsets in files of its files
	files     chunk // filetab
	values    chunk // pctab: tables that give a value, such as a line, to each instruction
	functions chunk // pclntable: an index by address, and then a record for each function
	module
}

// open returns nil and no error if b has no Go table.
func open(b *objfile.Binary) (*table, error) {
	switch {
	case b.Unlinked, b.SeparateCode && !b.BuiltByGo():
		return nil, nil
	case b.SeparateCode:
		return openWasm(b)
	}
	m := image{Binary: b, section: b.SectionFinder()}
	if s := b.GoTable(); s != nil {
		t, err := openAt(m, m.chunkOf(s))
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
func search(m image) (*table, error) {
	failure := errors.New("the Go function table is missing")
	tries := 8 // each one searches all the data for the moduledata
	// An external linker may put constants into the segment of the code.
	for _, inCode := range []bool{false, true} {
		for i := range m.Sections {
			s := &m.Sections[i]
			if !s.Loaded || s.Pseudo || (s.Kind == format.SectionCode) != inCode {
				continue
			}
			for r := m.chunkOf(s).aligned(4); len(r.data) >= 8 && tries > 0; r = r.from(4) {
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

// isHeader reports whether data starts like a pcHeader: a magic number, two zeros,
// the size of the smallest instruction and the size of a pointer.
func (m *image) isHeader(data []byte) bool {
	if len(data) < 8 || int(data[7]) != m.PointerSize || data[4] != 0 || data[5] != 0 {
		return false
	}
	magic, quantum := m.ByteOrder.Uint32(data), data[6]
	knownMagic := magic == magic12 || magic == magic116 || magic == magic118 || magic == magic120
	return knownMagic && (quantum == 1 || quantum == 2 || quantum == 4)
}

var errTooOld = errors.New("the function table is from before Go 1.18, which is not supported")

func openAt(m image, r chunk) (*table, error) {
	if !m.isHeader(r.data) {
		return nil, errors.New("the function table is damaged, or from a Go release that is not supported")
	}
	c := m.cursor(r)
	t := &table{image: m, magic: c.U32(), quantum: uint64(r.data[6])}
	if t.magic == magic12 || t.magic == magic116 {
		return nil, errTooOld
	}
	c.Skip(4)
	count := c.Uint(m.PointerSize)
	c.Skip(m.words(2)) // the number of files, and the start of the text (unused from Go 1.26)
	// The header gives the offset of each part, and a part ends where the next starts.
	parts := []*chunk{&t.header, &t.names, &t.unitFiles, &t.files, &t.values, &t.functions}
	t.header = r
	for i, part := range parts[1:] {
		*part = r.from(c.Uint(m.PointerSize))
		if part.address < parts[i].address || len(part.data) == 0 {
			return nil, errors.New("the header of the function table is damaged")
		}
		*parts[i] = parts[i].first(part.address - parts[i].address)
	}
	c = m.cursor(t.functions)
	t.count = c.Count(count, indexEntrySize)
	if c.Err() != nil {
		return nil, fmt.Errorf("function table %w", c.Err())
	}
	return t, t.readModule()
}

// textAddress converts an offset from the start of the code to an address.
func (t *table) textAddress(offset uint32) uint64 {
	if len(t.textParts) > 1 {
		for _, part := range t.textParts {
			if part.from <= uint64(offset) && uint64(offset) < part.to {
				return part.address + uint64(offset) - part.from
			}
		}
	}
	return (t.text + uint64(offset)) << t.shift
}
