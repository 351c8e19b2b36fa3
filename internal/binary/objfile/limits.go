package objfile

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/binsize/binsize/internal/base/cursor"
)

const (
	// maxZerofill bounds the memory size of a section or segment, so that no sum of sizes overflows.
	maxZerofill = 1 << 42
	// maxSegments bounds the search for each section's segment.
	maxSegments = 4096
	// maxOverlap bounds how many times over the sections may cover the file, since each is read on its own.
	maxOverlap = 8
)

var errOverlap = fmt.Errorf("its sections or their names overlap beyond the limit of %d times the file's size", maxOverlap)

// checkLimits refuses headers that would make a small file slow to read.
func (b *Binary) checkLimits() error {
	if len(b.Segments) > maxSegments {
		return fmt.Errorf("has %d segments, over the limit of %d", len(b.Segments), maxSegments)
	}
	var covered int64
	for i := range b.Sections {
		if covered += b.Sections[i].Size + int64(len(b.Sections[i].Name)); covered > maxOverlap*int64(len(b.Data)) {
			return errOverlap
		}
	}
	return nil
}

// checkELFNames comes before debug/elf, which would inflate the table of section
// names, and copy a name for each section that has it. Other faults are left to that.
func checkELFNames(data []byte) error {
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
	names, room := c.Bytes(header.Size), maxOverlap*len(data)
	names = names[:bytes.LastIndexByte(names, 0)+1] // so that each search finds a name, and pays for it
	for i := range min(count, uint64(len(data))/entrySize) {
		if room -= len(cursor.StringAt(names, uint64(section(i).Name))); room < 0 {
			return errOverlap
		}
	}
	return nil
}

// checkMemory refuses a section or a segment that no machine could load.
func checkMemory(address, size uint64) error {
	if size > maxZerofill {
		return fmt.Errorf("has %d bytes, over the limit of %d TiB", size, maxZerofill>>40)
	} else if address+size < address {
		return fmt.Errorf("has %d bytes at %#x, which is past the last address", size, address)
	}
	return nil
}
