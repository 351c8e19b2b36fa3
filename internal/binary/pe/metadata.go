package pe

import (
	"debug/pe"
	"fmt"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/ehframe"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// Metadata gives the entries of each table to what they serve.
func (p *imageFile) Metadata(to *objfile.Metadata, warn func(error)) {
	for _, table := range []struct {
		name string
		read func(*objfile.Metadata) error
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
		ehframe.ExceptionMetadata(p.bin, ehframe.Metadata(p.bin, s, to, warn), to)
	}
	to.Fixed = p.directories[pe.IMAGE_DIRECTORY_ENTRY_BASERELOC].Size == 0
	if p.bin.Arch == "x86_64" { // MSVC indexes arrays and jump tables from the image's base
		to.Anchor = p.bin.BaseAddress
	}
	p.directoryMetadata(to)
	p.resourceMetadata(to)
	p.symbolMetadata(to)
	if to.Graph != nil {
		p.addRoots(to.Graph)
		p.addUnwindReferences(to.Graph)
		to.Build.LTO = p.usesLTCG()
	}
}

// relocationMetadata gives each base relocation to the bytes that it patches ("The .reloc Section").
func (p *imageFile) relocationMetadata(to *objfile.Metadata) error {
	const headerSize, filler, pointer32, thumbMoves, pointer64 = 8, 0, 3, 7, 10
	c := p.directory(pe.IMAGE_DIRECTORY_ENTRY_BASERELOC)
	for c.Len() >= headerSize {
		to.Mark(int64(c.Pos()), headerSize, format.RangeHeaders)
		page, size := c.U32(), c.U32()
		if size == 0 {
			break
		}
		for block := c.Sub(uint64(size) - headerSize); block.Len() >= 2; {
			offset, entry := int64(block.Pos()), block.U16()
			kind, rva := entry>>12, page+uint32(entry&0xfff)
			if kind == filler {
				to.Mark(offset, 2, format.RangePadding)
				continue
			}
			to.Serves(offset, 2, p.address(rva))
			patched, pointer := p.at(rva), objfile.Pointer{From: p.address(rva)}
			switch {
			case kind == pointer32, kind == pointer64:
				pointer.To = patched.Uint(p.bin.PointerSize)
			case kind == thumbMoves && p.machine == pe.IMAGE_FILE_MACHINE_ARMNT:
				low, high := thumbImmediate(&patched), thumbImmediate(&patched)
				pointer.To = high<<16 | low
			default:
				continue
			}
			if patched.Err() == nil {
				to.Pointers = append(to.Pointers, pointer)
			}
		}
	}
	return c.Err()
}

// thumbImmediate reads a MOVW or MOVT instruction, and returns its 16-bit operand.
func thumbImmediate(c *cursor.Cursor) uint64 {
	first, second := uint64(c.U16()), uint64(c.U16())
	return first&0xf<<12 | first>>10&1<<11 | second>>12&7<<8 | second&0xff
}

// loadConfig is the load configuration ("The Load Configuration Structure").
type loadConfig struct {
	data []byte
	is64 bool
}

func (p *imageFile) loadConfig() (loadConfig, error) {
	rva := p.directories[pe.IMAGE_DIRECTORY_ENTRY_LOAD_CONFIG].VirtualAddress
	if rva == 0 {
		return loadConfig{}, nil
	}
	c := p.at(rva)
	header := c
	data := c.Bytes(uint64(header.U32()))
	return loadConfig{data, p.bin.PointerSize == 8}, c.Err()
}

// field reads a field, given its offsets in a 32-bit and a 64-bit image. The
// structure has grown over the years, and a field that it lacks reads as zero.
func (l loadConfig) field(at32, at64 uint64, size int) uint64 {
	c := cursor.Little(l.data)
	if l.is64 {
		c.Seek(at64)
	} else {
		c.Seek(at32)
	}
	return c.Uint(size)
}

// guardTable is where the load configuration has the address of a table of
// code addresses, followed by its length.
type guardTable struct {
	at32, at64 uint64
	flagged    bool // each entry has flags after the address
}

var guardTables = []guardTable{
	{64, 96, false},  // safe exception handlers
	{80, 128, true},  // targets of indirect calls
	{112, 176, true}, // targets of longjmp
	{164, 264, true}, // where exception handlers may continue
}

// guardMetadata gives the entries of Control Flow Guard's tables to their
// functions ("The Load Configuration Structure").
func (p *imageFile) guardMetadata(to *objfile.Metadata) error {
	config, err := p.loadConfig()
	if err != nil {
		return err
	}
	flagBytes := int(config.field(88, 144, 4) >> 28)
	for _, t := range guardTables {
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
			to.Serves(int64(table.Pos()), int64(size), p.address(table.U32()))
			table.Skip(uint64(size - 4))
		}
		if table.Err() != nil {
			return table.Err()
		}
	}
	return nil
}

// directoryMetadata marks the debug directory and its records as headers.
func (p *imageFile) directoryMetadata(to *objfile.Metadata) {
	if c := p.directory(pe.IMAGE_DIRECTORY_ENTRY_DEBUG); c.Len() > 0 {
		to.Mark(int64(c.Pos()), int64(c.Len()), format.RangeHeaders)
	}
	for _, entry := range p.debugEntries() {
		to.Mark(entry.offset, int64(len(entry.data)), format.RangeHeaders)
	}
}
