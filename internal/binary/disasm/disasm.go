// Package disasm finds where each instruction in a run of machine code ends.
package disasm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// A lengthFunc returns the length of the instruction that code starts with, or
// 0 if there is none. The length may be more than the code has.
type lengthFunc func(code []byte) int

// Decoder splits the code of one binary.
type Decoder struct {
	data  []byte
	modes []mode // by offset
}

// A mode is the instruction set from a file offset on.
type mode struct {
	offset int64
	length lengthFunc
}

// New returns a decoder for x86, x86-64, ARM, Thumb, arm64 or RISC-V.
func New(b *objfile.Binary) (*Decoder, error) {
	var length lengthFunc
	switch {
	case b.Arch == "x86_64":
		length = func(code []byte) int { return x86(code, 64) }
	case b.Arch == "x86":
		length = func(code []byte) int { return x86(code, 32) }
	case strings.HasPrefix(b.Arch, "arm64"):
		length = word
	case strings.HasPrefix(b.Arch, "riscv"):
		length = riscv
	case b.Arch == "arm":
		return &Decoder{b.Data, armModes(b)}, nil
	default:
		return nil, fmt.Errorf("cannot decode %s code", cmp.Or(b.Arch, b.Format))
	}
	return &Decoder{b.Data, []mode{{0, length}}}, nil
}

// armModes tells ARM from Thumb, as only the symbols can.
func armModes(b *objfile.Binary) []mode {
	var modes []mode
	for _, symbol := range b.Symbols(func(error) {}) {
		section := &b.Sections[symbol.Section]
		if symbol.Data || section.Kind != format.SectionCode {
			continue
		}
		m := mode{section.FileOffset + int64(symbol.Address-section.Address), word}
		if symbol.Thumb {
			m.length = thumb
		}
		modes = append(modes, m)
	}
	slices.SortStableFunc(modes, func(a, b mode) int { return cmp.Compare(a.offset, b.offset) })
	return modes
}

// Holds reports whether the file has size bytes at an offset.
func (d *Decoder) Holds(offset, size int64) bool {
	return offset >= 0 && size >= 0 && size <= int64(len(d.data))-offset
}

// Split decodes the len(lengths) bytes at a file offset, and stores each
// instruction's length at the index of its first byte. It reports whether
// those bytes are whole instructions.
func (d *Decoder) Split(offset int64, lengths []uint8) bool {
	after, _ := slices.BinarySearchFunc(d.modes, offset+1, func(m mode, offset int64) int { return cmp.Compare(m.offset, offset) })
	if after == 0 || !d.Holds(offset, int64(len(lengths))) {
		return false
	}
	code := d.data[offset : offset+int64(len(lengths))]
	for at := 0; at < len(code); {
		n := d.modes[after-1].length(code[at:])
		if n == 0 || n > len(code)-at {
			return false
		}
		lengths[at] = uint8(n)
		at += n
	}
	return true
}

func word([]byte) int { return 4 }

// thumb follows "Thumb instruction set encoding" in the Arm Architecture Reference Manual.
func thumb(code []byte) int {
	if len(code) >= 2 && code[1]>>3 >= 0b11101 {
		return 4
	}
	return 2
}

// riscv follows "Base Instruction-Length Encoding" in the RISC-V unprivileged specification.
func riscv(code []byte) int {
	switch {
	case code[0]&0b11 != 0b11:
		return 2
	case code[0]&0b11100 != 0b11100:
		return 4
	}
	return 0
}
