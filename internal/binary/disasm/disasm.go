// Package disasm finds where each instruction in a run of machine code ends, and disassembles functions.
package disasm

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// Decoder splits the code of one binary.
type Decoder struct {
	data  []byte
	modes []mode // ordered by offset
}

// A mode says how to measure the instructions from a file offset up to the next mode.
type mode struct {
	offset int64
	length isa.LengthFunc
	thumb  bool
}

// New returns a decoder for x86, x86-64, Arm, Thumb, arm64 or RISC-V.
func New(b *objfile.Binary) (*Decoder, error) {
	set := isa.Lookup(b.Arch)
	if set.Family == isa.Arm {
		return &Decoder{b.Data, armModes(b, set)}, nil
	}
	length := set.Length(false)
	if length == nil {
		return nil, fmt.Errorf("cannot decode %s code", cmp.Or(b.Arch, b.Format))
	}
	return &Decoder{b.Data, []mode{{length: length}}}, nil
}

// armModes returns a mode for each function, because only its symbol says whether it is A32 or Thumb.
func armModes(b *objfile.Binary, set isa.Set) []mode {
	var modes []mode
	for _, symbol := range b.Symbols(func(error) {}) {
		section := &b.Sections[symbol.Section]
		if !symbol.Data && section.Kind == format.SectionCode {
			modes = append(modes, mode{section.FileOffset + int64(symbol.Address-section.Address), set.Length(symbol.Thumb), symbol.Thumb})
		}
	}
	slices.SortStableFunc(modes, func(a, b mode) int { return cmp.Compare(a.offset, b.offset) })
	return modes
}

// Holds reports whether the file has size bytes at an offset.
func (d *Decoder) Holds(offset, size int64) bool {
	return offset >= 0 && size >= 0 && size <= int64(len(d.data))-offset
}

// modeAt returns the mode of the code at a file offset.
func (d *Decoder) modeAt(offset int64) (mode, bool) {
	after := sort.Search(len(d.modes), func(i int) bool { return d.modes[i].offset > offset })
	if after == 0 {
		return mode{}, false
	}
	return d.modes[after-1], true
}

// Split decodes the len(lengths) bytes at a file offset, and stores each
// instruction's length at the index of its first byte. It reports whether
// those bytes are whole instructions.
func (d *Decoder) Split(offset int64, lengths []uint8) bool {
	m, ok := d.modeAt(offset)
	if !ok || !d.Holds(offset, int64(len(lengths))) {
		return false
	}
	code := d.data[offset : offset+int64(len(lengths))]
	for at := 0; at < len(code); {
		n := m.length(code[at:])
		if n == 0 || n > len(code)-at {
			return false
		}
		lengths[at] = uint8(n)
		at += n
	}
	return true
}
