package objfile

import (
	"debug/pe"
	"fmt"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
)

// Metadata gives the entries of each table to what they serve.
func (p *peFile) Metadata(to *Metadata, warn func(error)) {
	for _, table := range []struct {
		name string
		read func(*Metadata) error
	}{
		{"import table", p.importMetadata},
		{"delay-load table", p.delayImportMetadata},
		{"export table", p.exportMetadata},
		{"unwind table", p.unwindMetadata},
		{"base relocations", p.relocationMetadata},
		{"load configuration", p.guardMetadata},
		{"hybrid metadata", p.hybridMetadata},
	} {
		if err := table.read(to); err != nil {
			warn(fmt.Errorf("%s: %w", table.name, err))
		}
	}
	if s := p.ehFrame(); s != nil {
		p.bin.exceptionMetadata(p.bin.ehFrameMetadata(s, to, warn), to)
	}
	to.Fixed = p.directories[pe.IMAGE_DIRECTORY_ENTRY_BASERELOC].Size == 0
	if p.bin.Arch == "x86_64" { // MSVC indexes arrays and jump tables from the image's base
		to.Anchor = p.bin.BaseAddress
	}
	p.directoryMetadata(to)
	p.resourceMetadata(to)
	p.symbolMetadata(to)
}

// relocationMetadata gives each base relocation to the bytes that it patches ("The .reloc Section").
func (p *peFile) relocationMetadata(to *Metadata) error {
	const headerSize, filler, pointer32, pointer64 = 8, 0, 3, 10
	c := p.directory(pe.IMAGE_DIRECTORY_ENTRY_BASERELOC)
	for c.Len() >= headerSize {
		to.mark(int64(c.Pos()), headerSize, format.RangeHeaders)
		page, size := c.U32(), c.U32()
		if size == 0 {
			break
		}
		for block := c.Sub(uint64(size) - headerSize); block.Len() >= 2; {
			offset, entry := int64(block.Pos()), block.U16()
			kind, rva := entry>>12, page+uint32(entry&0xfff)
			if kind == filler {
				to.mark(offset, 2, format.RangePadding)
				continue
			}
			to.serves(offset, 2, p.address(rva))
			if kind != pointer32 && kind != pointer64 {
				continue
			}
			if target := p.at(rva); target.Len() >= p.bin.PointerSize {
				to.Pointers = append(to.Pointers, Pointer{From: p.address(rva), To: target.Uint(p.bin.PointerSize)})
			}
		}
	}
	return c.Err()
}

// peLoadConfig is the load configuration ("The Load Configuration Structure").
type peLoadConfig struct {
	data []byte
	is64 bool
}

func (p *peFile) loadConfig() (peLoadConfig, error) {
	rva := p.directories[pe.IMAGE_DIRECTORY_ENTRY_LOAD_CONFIG].VirtualAddress
	if rva == 0 {
		return peLoadConfig{}, nil
	}
	c := p.at(rva)
	header := c
	data := c.Bytes(uint64(header.U32()))
	return peLoadConfig{data, p.bin.PointerSize == 8}, c.Err()
}

// field reads a field, given its offsets in a 32-bit and a 64-bit image. The
// structure has grown over the years, and a field that it lacks reads as zero.
func (l peLoadConfig) field(at32, at64 uint64, size int) uint64 {
	c := cursor.Little(l.data)
	if l.is64 {
		c.Seek(at64)
	} else {
		c.Seek(at32)
	}
	return c.Uint(size)
}

// peGuardTable is where the load configuration has the address of a table of
// code addresses, followed by its length.
type peGuardTable struct {
	at32, at64 uint64
	flagged    bool // each entry has flags after the address
}

var peGuardTables = []peGuardTable{
	{64, 96, false},  // safe exception handlers
	{80, 128, true},  // targets of indirect calls
	{112, 176, true}, // targets of longjmp
	{164, 264, true}, // where exception handlers may continue
}

// guardMetadata gives the entries of Control Flow Guard's tables to their
// functions ("The Load Configuration Structure").
func (p *peFile) guardMetadata(to *Metadata) error {
	config, err := p.loadConfig()
	if err != nil {
		return err
	}
	flagBytes := int(config.field(88, 144, 4) >> 28)
	for _, t := range peGuardTables {
		address, count := config.field(t.at32, t.at64, p.bin.PointerSize), config.field(t.at32+4, t.at64+8, p.bin.PointerSize)
		if count == 0 {
			continue
		}
		size := 4
		if t.flagged {
			size += flagBytes
		}
		table := p.at(uint32(address - p.bin.BaseAddress))
		for range table.Count(count, size) {
			to.serves(int64(table.Pos()), int64(size), p.address(table.U32()))
			table.Skip(uint64(size - 4))
		}
		if table.Err() != nil {
			return table.Err()
		}
	}
	return nil
}

// directoryMetadata marks the debug directory and its records as headers.
func (p *peFile) directoryMetadata(to *Metadata) {
	if c := p.directory(pe.IMAGE_DIRECTORY_ENTRY_DEBUG); c.Len() > 0 {
		to.mark(int64(c.Pos()), int64(c.Len()), format.RangeHeaders)
	}
	for _, entry := range p.debugEntries() {
		to.mark(entry.offset, int64(len(entry.data)), format.RangeHeaders)
	}
}
