package elf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// fileHeader has the fields of the ELF header that debug/elf does not keep.
type fileHeader struct {
	order binary.ByteOrder
	word  int // the size of an address
	size  uint64

	programsOffset, programEntrySize uint64
	sectionsOffset, sectionEntrySize uint64
	sectionCount, namesIndex         uint64
}

// readFileHeader reads the header without checking it. The fields of a truncated one are 0.
func readFileHeader(data []byte) fileHeader {
	h := fileHeader{order: binary.LittleEndian, word: 4}
	if len(data) < elf.EI_NIDENT {
		return h
	}
	if elf.Data(data[elf.EI_DATA]) == elf.ELFDATA2MSB {
		h.order = binary.BigEndian
	}
	if elf.Class(data[elf.EI_CLASS]) == elf.ELFCLASS64 {
		h.word = 8
	}
	c := cursor.New(data, h.order)
	c.Skip(elf.EI_NIDENT + 8 + uint64(h.word)) // e_type, e_machine, e_version and e_entry
	h.programsOffset, h.sectionsOffset = c.Uint(h.word), c.Uint(h.word)
	c.Skip(6) // e_flags and e_ehsize
	h.programEntrySize = uint64(c.U16())
	c.Skip(2) // e_phnum
	h.sectionEntrySize, h.sectionCount, h.namesIndex = uint64(c.U16()), uint64(c.U16()), uint64(c.U16())
	h.size = uint64(c.Pos())
	return h
}

// section reads a section header up to sh_link.
func (h *fileHeader) section(data []byte, index uint64) (s elf.Section64) {
	c := cursor.New(data, h.order)
	c.Seek(h.sectionsOffset + index*h.sectionEntrySize)
	s.Name, s.Type = c.U32(), c.U32()
	s.Flags, s.Addr, s.Off, s.Size = c.Uint(h.word), c.Uint(h.word), c.Uint(h.word), c.Uint(h.word)
	s.Link = c.U32()
	return s
}

// checkSectionNames refuses a file that would make debug/elf use too much memory.
// That package inflates a compressed table of section names, and copies a name
// once for each section that has it. It reports any other damage itself.
func checkSectionNames(data []byte) error {
	h := readFileHeader(data)
	minEntrySize := uint64(16 + 6*h.word)
	if h.sectionsOffset == 0 || h.sectionEntrySize < minEntrySize {
		return nil
	}
	// Numbers that are too large for the ELF header are kept in the first section header.
	if h.sectionCount == 0 {
		h.sectionCount = h.section(data, 0).Size
	}
	if h.namesIndex == uint64(elf.SHN_XINDEX) {
		h.namesIndex = uint64(h.section(data, 0).Link)
	}
	table := h.section(data, h.namesIndex)
	if h.namesIndex > 0 && elf.SectionFlag(table.Flags)&elf.SHF_COMPRESSED != 0 {
		return errors.New("damaged ELF headers: the names of the sections are compressed")
	}
	c := cursor.New(data, h.order)
	c.Seek(table.Off)
	names := c.Bytes(table.Size)
	// Drop any unterminated end, which would be searched for each section without counting towards the limit.
	names = names[:bytes.LastIndexByte(names, 0)+1]
	total := 0
	for i := range min(h.sectionCount, uint64(len(data))/h.sectionEntrySize) {
		total += len(cursor.StringAt(names, uint64(h.section(data, i).Name)))
		if total > objfile.MaxOverlap*len(data) {
			return objfile.ErrOverlap
		}
	}
	return nil
}
