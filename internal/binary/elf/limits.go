package elf

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// checkSectionNames comes before debug/elf, which would inflate the table of section
// names, and copy a name for each section that has it. Other faults are left to that.
func checkSectionNames(data []byte) error {
	if len(data) < elf.EI_NIDENT {
		return nil
	}
	file, word := cursor.Little(data), uint64(4)
	if elf.Data(data[elf.EI_DATA]) == elf.ELFDATA2MSB {
		file = cursor.New(data, binary.BigEndian)
	}
	if elf.Class(data[elf.EI_CLASS]) == elf.ELFCLASS64 {
		word = 8
	}
	c := file.Over(data, 24+2*word)
	table := c.Uint(int(word))
	c.Skip(10)
	entrySize, count, index := uint64(c.U16()), uint64(c.U16()), uint64(c.U16())
	section := func(i uint64) (s elf.Section64) {
		c := file.Over(data, table+i*entrySize)
		s.Name, s.Type = c.U32(), c.U32()
		s.Flags, s.Addr, s.Off, s.Size, s.Link = c.Uint(int(word)), c.Uint(int(word)), c.Uint(int(word)), c.Uint(int(word)), c.U32()
		return s
	}
	if table == 0 || entrySize < 16+6*word {
		return nil
	} else if count = cmp.Or(count, section(0).Size); index == uint64(elf.SHN_XINDEX) {
		index = uint64(section(0).Link)
	}
	header := section(index)
	if index > 0 && elf.SectionFlag(header.Flags)&elf.SHF_COMPRESSED != 0 {
		return errors.New("damaged ELF headers: the names of the sections are compressed")
	}
	c = file.Over(data, header.Off)
	names, room := c.Bytes(header.Size), objfile.MaxOverlap*len(data)
	names = names[:bytes.LastIndexByte(names, 0)+1] // so that each search finds a name, and pays for it
	for i := range min(count, uint64(len(data))/entrySize) {
		if room -= len(cursor.StringAt(names, uint64(section(i).Name))); room < 0 {
			return objfile.ErrOverlap
		}
	}
	return nil
}
