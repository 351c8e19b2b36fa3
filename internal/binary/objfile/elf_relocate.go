package objfile

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"iter"

	"github.com/binsize/binsize/internal/base/cursor"
)

// elfRelocation is an entry of a REL or RELA table.
type elfRelocation struct {
	offset uint64 // an address; in an object file, an offset in the section
	kind   uint32
	symbol int
	addend int64 // 0 in a REL table, where the addend is in place
}

// relocationSize returns the size of an entry of a REL or RELA section.
func (e *elfFile) relocationSize(section int) int {
	if e.file.Sections[section].Type == elf.SHT_RELA {
		return 3 * e.bin.PointerSize
	}
	return 2 * e.bin.PointerSize
}

// relocations yields the entries of a REL or RELA section, with their offsets in it.
func (e *elfFile) relocations(section int) iter.Seq2[int, elfRelocation] {
	return func(yield func(int, elfRelocation) bool) {
		word, size := e.bin.PointerSize, e.relocationSize(section)
		for c := cursor.New(e.bin.Contents(&e.bin.Sections[section]), e.bin.ByteOrder); c.Len() >= size; {
			at := c.Pos()
			r := elfRelocation{offset: c.Uint(word)}
			switch {
			case word == 4:
				info := c.U32()
				r.symbol, r.kind = int(info>>8), info&0xff
			case e.file.Machine == elf.EM_MIPS: // a symbol, then three types, the first one last
				r.symbol, r.kind = int(c.U32()), uint32(c.Bytes(4)[3])
			default:
				info := c.U64()
				r.symbol, r.kind = int(info>>32), uint32(info)
			}
			if size == 3*word {
				r.addend = int64(c.Uint(word)) << (64 - 8*word) >> (64 - 8*word)
			}
			if !yield(at, r) {
				return
			}
		}
	}
}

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
func (e *elfFile) relocate(data []byte, table int) error {
	known, ok := fixups[e.file.Machine]
	if !ok {
		return fmt.Errorf("relocations for %s are not supported; profile the linked binary", e.bin.Arch)
	}
	symbols := e.symbolTable(int(e.file.Sections[table].Link))
	for _, r := range e.relocations(table) {
		f, ok := known[r.kind]
		if !ok {
			continue
		}
		if e.file.Sections[table].Type == elf.SHT_REL {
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
