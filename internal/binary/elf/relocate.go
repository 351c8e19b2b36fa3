package elf

import (
	"debug/elf"
	"encoding/binary"
	"fmt"

	"github.com/binsize/binsize/internal/base/cursor"
)

// fixup is what a relocation in debug info does with the value of its symbol.
type fixup struct {
	bits int  // width of the field; 0 for a ULEB128 number
	sign int8 // 0 sets the field, 1 adds to it, -1 subtracts from it
}

// fixups has the relocations that compilers use in DWARF, from each processor's psABI.
var fixups = map[elf.Machine]map[uint32]fixup{
	elf.EM_X86_64:  {1: {64, 0}, 10: {32, 0}, 11: {32, 0}, 17: {64, 0}, 21: {32, 0}},
	elf.EM_386:     {1: {32, 0}, 32: {32, 0}},
	elf.EM_ARM:     {2: {32, 0}, 38: {32, 0}, 106: {32, 0}},
	elf.EM_AARCH64: {257: {64, 0}, 258: {32, 0}},
	elf.EM_MIPS:    {2: {32, 0}, 18: {64, 0}},
	elf.EM_PPC:     {1: {32, 0}, 24: {32, 0}},
	elf.EM_PPC64:   {1: {32, 0}, 38: {64, 0}},
	elf.EM_S390:    {4: {32, 0}, 22: {64, 0}},
	elf.EM_SPARC:   {3: {32, 0}, 23: {32, 0}},
	elf.EM_SPARCV9: {3: {32, 0}, 23: {32, 0}, 32: {64, 0}, 54: {64, 0}},
	elf.EM_XTENSA:  {1: {32, 1}},
	elf.EM_AVR:     {1: {32, 0}, 4: {16, 0}},
	elf.EM_BPF:     {2: {64, 0}, 3: {32, 0}},
	elf.EM_RISCV: {
		1: {32, 0}, 2: {64, 0}, 33: {8, 1}, 34: {16, 1}, 35: {32, 1}, 36: {64, 1},
		37: {8, -1}, 38: {16, -1}, 39: {32, -1}, 40: {64, -1},
		54: {8, 0}, 55: {16, 0}, 56: {32, 0}, 60: {0, 0}, 61: {0, -1},
	},
	elf.EM_LOONGARCH: {
		1: {32, 0}, 2: {64, 0}, 47: {8, 1}, 48: {16, 1}, 50: {32, 1}, 51: {64, 1},
		52: {8, -1}, 53: {16, -1}, 55: {32, -1}, 56: {64, -1}, 107: {0, 1}, 108: {0, -1},
	},
}

// relocate applies a table of relocations to a debug section of an object file.
// Other kinds than those in fixups serve location lists, which are not read.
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
			f.sign = 1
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
		if f.sign != 0 {
			value = old + uint64(f.sign)*value
		}
		f.store(data[r.offset:c.Pos()], value, e.bin.ByteOrder)
	}
	return nil
}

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
