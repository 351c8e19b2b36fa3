package elf

import (
	"debug/elf"
	"encoding/binary"
	"fmt"

	"github.com/binsize/binsize/internal/base/cursor"
)

// fixup is what a relocation in debug info does with the value of its symbol.
type fixup struct {
	bits      int // the width of the field, or 0 for a ULEB128 number
	operation operation
}

type operation uint8

const (
	set operation = iota
	add
	subtract
)

// fixups has the relocations that compilers use in DWARF, by their numbers in each processor's psABI.
var fixups = map[elf.Machine]map[uint32]fixup{
	elf.EM_X86_64:  {1: {64, set}, 10: {32, set}, 11: {32, set}, 17: {64, set}, 21: {32, set}},
	elf.EM_386:     {1: {32, set}, 32: {32, set}},
	elf.EM_ARM:     {2: {32, set}, 38: {32, set}, 106: {32, set}},
	elf.EM_AARCH64: {257: {64, set}, 258: {32, set}},
	elf.EM_MIPS:    {2: {32, set}, 18: {64, set}},
	elf.EM_PPC:     {1: {32, set}, 24: {32, set}},
	elf.EM_PPC64:   {1: {32, set}, 38: {64, set}},
	elf.EM_S390:    {4: {32, set}, 22: {64, set}},
	elf.EM_SPARC:   {3: {32, set}, 23: {32, set}},
	elf.EM_SPARCV9: {3: {32, set}, 23: {32, set}, 32: {64, set}, 54: {64, set}},
	elf.EM_XTENSA:  {1: {32, add}},
	elf.EM_AVR:     {1: {32, set}, 4: {16, set}},
	elf.EM_BPF:     {2: {64, set}, 3: {32, set}},
	elf.EM_RISCV: {
		1: {32, set}, 2: {64, set}, 33: {8, add}, 34: {16, add}, 35: {32, add}, 36: {64, add},
		37: {8, subtract}, 38: {16, subtract}, 39: {32, subtract}, 40: {64, subtract},
		54: {8, set}, 55: {16, set}, 56: {32, set}, 60: {0, set}, 61: {0, subtract},
	},
	elf.EM_LOONGARCH: {
		1: {32, set}, 2: {64, set}, 47: {8, add}, 48: {16, add}, 50: {32, add}, 51: {64, add},
		52: {8, subtract}, 53: {16, subtract}, 55: {32, subtract}, 56: {64, subtract}, 107: {0, add}, 108: {0, subtract},
	},
}

// relocate applies a table of relocations to a debug section of an object file.
// It skips the kinds that fixups lacks, which occur only in location lists.
func (e *reader) relocate(data []byte, table int) error {
	known, ok := fixups[e.file.Machine]
	if !ok {
		return fmt.Errorf("relocations for %s are not supported; profile the linked binary", e.bin.Arch)
	}
	symbols := e.symbolTable(int(e.file.Sections[table].Link))
	relocations := e.relocationTable(table)
	for r := range relocations.all() {
		f, ok := known[r.kind]
		if !ok {
			continue
		}
		if !relocations.hasAddends() {
			f.operation = add
		}
		c := cursor.New(data, e.bin.ByteOrder)
		c.Seek(r.offset)
		var old uint64
		if f.bits == 0 {
			old = c.ULEB()
		} else {
			old = c.Uint(f.bits / 8)
		}
		if err := c.Err(); err != nil {
			return fmt.Errorf("relocation %w", err)
		}
		value := e.address(symbols.at(r.symbol)) + uint64(r.addend)
		switch f.operation {
		case add:
			value = old + value
		case subtract:
			value = old - value
		}
		f.store(data[r.offset:c.Pos()], value, e.bin.ByteOrder)
	}
	return nil
}

// store writes a value into a field, and keeps the length of a ULEB128 number.
func (f fixup) store(field []byte, value uint64, order binary.ByteOrder) {
	for i := range field {
		switch {
		case f.bits == 0:
			field[i] = field[i]&0x80 | byte(value>>(7*i))&0x7f
		case order == binary.BigEndian:
			field[len(field)-1-i] = byte(value >> (8 * i))
		default:
			field[i] = byte(value >> (8 * i))
		}
	}
}
