package elf

import (
	"debug/elf"
	"iter"

	"github.com/binsize/binsize/internal/base/cursor"
)

// relocationEntry is an entry of a REL, RELA or CREL table.
type relocationEntry struct {
	offset uint64 // an address; in an object file, an offset in the section
	kind   uint32
	symbol int
	addend int64 // 0 if the table keeps addends in the bytes that it patches

	entryOffset, entrySize int // where the entry lies in its table
}

// relocationTable is the contents of a REL, RELA or CREL section.
type relocationTable struct {
	e    *reader
	kind elf.SectionType
	data []byte
}

func isRelocationTable(kind elf.SectionType) bool {
	return kind == elf.SHT_REL || kind == elf.SHT_RELA || kind == shtCREL
}

func (e *reader) relocationTable(section int) relocationTable {
	return relocationTable{e, e.file.Sections[section].Type, e.bin.Contents(&e.bin.Sections[section])}
}

// indexRelocations returns, for each section of an object file that has relocations, the section that holds them.
func (e *reader) indexRelocations() map[int]int {
	tables := map[int]int{}
	for i, header := range e.file.Sections {
		if isRelocationTable(header.Type) {
			tables[int(header.Info)] = i
		}
	}
	return tables
}

// The header of a CREL table is a ULEB128 number with these fields, from the low bits up.
const (
	crelShiftMask  = 3 // offsets are stored shifted right by so many bits
	crelHasAddends = 4
	crelCountShift = 3
)

// hasAddends reports whether the entries hold the addends. Otherwise the patched bytes do.
func (t relocationTable) hasAddends() bool {
	if t.kind == shtCREL {
		return len(t.data) > 0 && t.data[0]&crelHasAddends != 0
	}
	return t.kind == elf.SHT_RELA || t.kind == shtAndroidRELA
}

// fixedEntrySize returns the size of an entry of a REL or RELA table.
func (t relocationTable) fixedEntrySize() int {
	if t.hasAddends() {
		return 3 * t.e.bin.PointerSize
	}
	return 2 * t.e.bin.PointerSize
}

// all yields the entries, up to the first that is damaged.
func (t relocationTable) all() iter.Seq[relocationEntry] {
	if t.kind == shtCREL {
		return t.compactEntries
	}
	return t.fixedEntries
}

func (t relocationTable) fixedEntries(yield func(relocationEntry) bool) {
	word, size, hasAddends := t.e.bin.PointerSize, t.fixedEntrySize(), t.hasAddends()
	for c := cursor.New(t.data, t.e.bin.ByteOrder); c.Len() >= size; {
		r := relocationEntry{entryOffset: c.Pos(), entrySize: size}
		r.offset = c.Uint(word)
		switch {
		case word == 4:
			info := c.U32()
			r.symbol, r.kind = int(info>>8), info&0xff
		case t.e.file.Machine == elf.EM_MIPS: // a symbol, then three types, the first one last
			r.symbol, r.kind = int(c.U32()), uint32(c.Bytes(4)[3])
		default:
			info := c.U64()
			r.symbol, r.kind = int(info>>32), uint32(info)
		}
		if hasAddends {
			r.addend = t.e.signedWord(c.Uint(word))
		}
		if !yield(r) {
			return
		}
	}
}

// compactEntries reads LLVM's CREL form. Each entry is the difference from the one before.
// It starts with a ULEB128 number whose low bits say which other fields differ,
// and whose remaining bits are the distance to the patched bytes.
func (t relocationTable) compactEntries(yield func(relocationEntry) bool) {
	const newSymbol, newKind, newAddend, continued = 1, 2, 4, 0x80
	c := cursor.Little(t.data)
	header := c.ULEB()
	flagBits := 2
	if t.hasAddends() {
		flagBits = 3
	}
	var offset, addend uint64
	var symbol, kind uint32
	for range header >> crelCountShift {
		start := c.Pos()
		// With its flags the number may exceed 64 bits, so its first byte is read apart.
		first := c.U8()
		offset += uint64(first &^ continued >> flagBits)
		if first&continued != 0 {
			offset += c.ULEB() << (7 - flagBits)
		}
		flags := first & (1<<flagBits - 1)
		if flags&newSymbol != 0 {
			symbol += uint32(c.SLEB())
		}
		if flags&newKind != 0 {
			kind += uint32(c.SLEB())
		}
		if flags&newAddend != 0 {
			addend += uint64(c.SLEB())
		}
		r := relocationEntry{
			offset: offset << (header & crelShiftMask), kind: kind, symbol: int(symbol), addend: t.e.signedWord(addend),
			entryOffset: start, entrySize: c.Pos() - start,
		}
		if t.e.bin.PointerSize == 4 {
			r.offset = uint64(uint32(r.offset))
		}
		if t.e.file.Machine == elf.EM_MIPS {
			r.kind &= 0xff // the first of three types
		}
		if c.Err() != nil || !yield(r) {
			return
		}
	}
}

// headerSize returns how many bytes precede the entries.
func (t relocationTable) headerSize() int {
	c := cursor.Little(t.data)
	if t.kind == shtCREL {
		c.ULEB()
	}
	return c.Pos()
}

// signedWord extends the sign of a number that has the size of a pointer.
func (e *reader) signedWord(v uint64) int64 {
	if e.bin.PointerSize == 4 {
		return int64(int32(v))
	}
	return int64(v)
}
