// Package pe reads Windows images and COFF object files, as Microsoft's "PE Format" defines them.
package pe

import (
	"bytes"
	"cmp"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/ehframe"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// imageFile reads a Windows image: an .exe, .dll, .sys or .efi. Its tables hold
// relative virtual addresses (RVAs), which count from bin.BaseAddress.
type imageFile struct {
	coffFile
	directories   [16]pe.DataDirectory
	headersSize   uint32 // as mapped, with padding
	imageSize     uint32
	entry         uint32 // the RVA of the entry point, or 0
	directoriesAt uint32 // the RVA of the data directories
	hybrid        hybridTables
}

// Open reads an image or an object file. It returns [objfile.ErrUnknownFormat] for
// any other format. An object file has no magic number, so try other formats first.
func Open(data []byte) ([]*objfile.Binary, error) {
	var b *objfile.Binary
	var err error
	if bytes.HasPrefix(data, []byte("MZ")) {
		b, err = openImage(data)
	} else {
		b, err = OpenObject(data, 0)
	}
	if err != nil {
		return nil, err
	}
	return []*objfile.Binary{b}, nil
}

func openImage(data []byte) (*objfile.Binary, error) {
	c := cursor.Little(data)
	c.Seek(0x3c) // where the MS-DOS header has the offset of the PE header
	c.Seek(uint64(c.U32()))
	var header pe.FileHeader
	signature := c.Bytes(4)
	if _, err := binary.Decode(c.Bytes(20), binary.LittleEndian, &header); err != nil {
		return nil, fmt.Errorf("PE file is truncated: its headers reach past its %d bytes", len(data))
	}
	if string(signature) != "PE\x00\x00" {
		return nil, errors.New("an MS-DOS or 16-bit Windows program, which is not supported")
	}
	p := &imageFile{coffFile: newCOFF(data, header.Machine)}
	p.bin.Tables = p
	if err := p.readOptionalHeader(uint32(c.Pos()), c.Bytes(uint64(header.SizeOfOptionalHeader))); err != nil {
		return nil, err
	}
	if err := p.findSymbols(header.PointerToSymbolTable, header.NumberOfSymbols); err != nil {
		return nil, err
	}
	if err := p.readSectionTable(uint64(c.Pos()), uint64(header.NumberOfSections)); err != nil {
		return nil, err
	}
	if err := p.placeSections(); err != nil {
		return nil, err
	}
	p.readHybrid()
	p.splitSections()
	if err := p.addPseudoSections(int64(c.Pos() + len(p.sections)*coffSectionSize)); err != nil {
		return nil, err
	}
	p.bin.CodeID = fmt.Sprintf("%08X%x", header.TimeDateStamp, p.imageSize)
	p.readDebugID()
	// objcopy --only-keep-debug keeps the section table, but not the code.
	if code := p.bin.MainCode(); code != nil && code.Size == 0 && len(p.DWARF()) > 0 {
		p.bin.DebugOnly = objfile.SeparateDebugFile
	}
	tls := p.directory(pe.IMAGE_DIRECTORY_ENTRY_TLS)
	p.bin.ThreadLocal = tls.Uint(p.bin.PointerSize)
	return p.bin, nil
}

func (p *imageFile) readOptionalHeader(offset uint32, header []byte) error {
	const magic32, magic64 = 0x10b, 0x20b
	c := cursor.Little(header)
	switch magic := c.U16(); {
	case magic == magic32:
		p.bin.PointerSize = 4
	case magic != magic64 && c.Err() == nil:
		return fmt.Errorf("damaged PE headers: the optional header starts with %#x", magic)
	}
	c.Seek(16) // AddressOfEntryPoint
	p.entry = c.U32()
	c.Seek(32 - uint64(p.bin.PointerSize)) // ImageBase
	p.bin.BaseAddress = c.Uint(p.bin.PointerSize)
	c.Seek(56) // SizeOfImage
	p.imageSize, p.headersSize = c.U32(), c.U32()
	c.Seek(76 + 4*uint64(p.bin.PointerSize)) // NumberOfRvaAndSizes
	p.directoriesAt = offset + uint32(c.Pos()) + 4
	for i := range min(c.U32(), uint32(len(p.directories))) {
		p.directories[i] = pe.DataDirectory{VirtualAddress: c.U32(), Size: c.U32()}
	}
	if c.Err() != nil {
		return errors.New("PE file is truncated in its optional header")
	}
	if p.bin.BaseAddress > math.MaxUint64-1<<34 {
		return fmt.Errorf("damaged PE headers: an image does not fit at %#x", p.bin.BaseAddress)
	}
	return nil
}

// placeSections finds the sections in the file and in memory. Where a section is
// longer in the file than in memory, the rest is left to become padding.
func (p *imageFile) placeSections() error {
	next := uint64(0)
	for i := range p.sections {
		s := &p.sections[i]
		h := &s.header
		memory := cmp.Or(h.VirtualSize, h.SizeOfRawData)
		if uint64(h.VirtualAddress) < next {
			return fmt.Errorf("damaged PE headers: section %s overlaps the one before it", s.Name)
		}
		next = uint64(h.VirtualAddress) + uint64(memory)
		if h.PointerToRawData != 0 && h.SizeOfRawData != 0 {
			s.FileOffset, s.Size = int64(h.PointerToRawData), int64(min(memory, h.SizeOfRawData))
		}
		if _, err := p.bin.Part("section "+s.Name, uint64(s.FileOffset), uint64(s.Size)); err != nil {
			return err
		}
		p.bin.MarkDebug(&s.Section, ".")
		if !s.Loaded {
			continue
		}
		s.Segment, s.Address, s.Zerofill = s.Name, p.address(h.VirtualAddress), int64(memory)-s.Size
		p.bin.Segments = append(p.bin.Segments, objfile.Segment{
			Name: s.Name, Permissions: s.Permissions,
			FileOffset: s.FileOffset, FileSize: s.Size, Address: s.Address, MemorySize: uint64(memory),
		})
	}
	return nil
}

func (p *imageFile) addPseudoSections(headersEnd int64) error {
	mapped := min(int64(p.headersSize), int64(len(p.bin.Data)))
	for i := range p.sections {
		if s := &p.sections[i]; s.Size > 0 {
			mapped = min(mapped, s.FileOffset, int64(s.header.VirtualAddress))
		}
	}
	p.bin.Segments = slices.Insert(p.bin.Segments, 0, objfile.Segment{
		Name: "[headers]", Permissions: "r--", FileSize: mapped, Address: p.bin.BaseAddress, MemorySize: uint64(mapped),
	})
	p.addPseudo("PE headers", format.SectionHeaders, 0, headersEnd)
	if p.sectionNamed(".symtab") == nil { // Go's linker wraps the tables in a section
		p.addSymbolSections()
	}
	// This directory is never mapped, so it has a file offset for an address.
	if d := p.directories[pe.IMAGE_DIRECTORY_ENTRY_SECURITY]; d.VirtualAddress != 0 {
		if _, err := p.bin.Part("the certificate", uint64(d.VirtualAddress), uint64(d.Size)); err != nil {
			return err
		}
		p.addPseudo("certificate", format.SectionMetadata, int64(d.VirtualAddress), int64(d.Size))
	}
	return nil
}

func (p *imageFile) address(rva uint32) uint64 { return p.bin.BaseAddress + uint64(rva) }

func (p *imageFile) sectionNamed(name string) *coffSection {
	if i := slices.IndexFunc(p.sections, func(s coffSection) bool { return s.Name == name }); i >= 0 {
		return &p.sections[i]
	}
	return nil
}

// sectionAt returns the last section that starts at or below an RVA, or nil.
func (p *imageFile) sectionAt(rva uint32) *coffSection {
	if i := sort.Search(len(p.sections), func(i int) bool { return p.sections[i].header.VirtualAddress > rva }); i > 0 {
		return &p.sections[i-1]
	}
	return nil
}

// partOf returns the index of the Section that holds an RVA, or format.None.
func (p *imageFile) partOf(rva uint32) int32 {
	if s := p.sectionAt(rva); s != nil {
		return p.partAt(s, p.address(rva))
	}
	return format.None
}

// at returns a cursor from an RVA to the end of its section. Its offsets are the file's.
func (p *imageFile) at(rva uint32) cursor.Cursor {
	s := p.sectionAt(rva)
	if s == nil || int64(rva-s.header.VirtualAddress) >= s.Size {
		var c cursor.Cursor
		c.Failf("no section holds RVA %#x", rva)
		return c
	}
	c := cursor.Little(p.bin.Data[:s.FileOffset+s.Size])
	c.Seek(uint64(s.FileOffset) + uint64(rva-s.header.VirtualAddress))
	return c
}

// directory returns a cursor over a data directory. It is empty if there is none.
func (p *imageFile) directory(index int) cursor.Cursor { return p.table(p.directories[index]) }

// table returns a cursor over the bytes that an RVA and a size locate.
func (p *imageFile) table(d pe.DataDirectory) cursor.Cursor {
	if d.VirtualAddress == 0 || d.Size == 0 {
		return cursor.Cursor{}
	}
	c := p.at(d.VirtualAddress)
	return c.Sub(min(uint64(d.Size), uint64(c.Len())))
}

// Symbols returns the COFF symbols, the exports and the resources, and nameless
// functions for the rest of the code that has unwind entries.
func (p *imageFile) Symbols(warn func(error)) []objfile.Symbol {
	symbols := p.tableSymbols()
	symbols = append(symbols, p.exportSymbols()...)
	symbols = append(symbols, p.resourceSymbols(warn)...)
	if s := p.ehFrame(); s != nil {
		symbols = append(symbols, ehframe.Symbols(p.bin, s)...)
	}
	return append(symbols, p.functionBounds()...)
}

// ehFrame returns the unwind section of 32-bit MinGW, whose name may be truncated to eight bytes.
func (p *imageFile) ehFrame() *objfile.Section {
	return cmp.Or(p.bin.Section(".eh_frame"), p.bin.Section(".eh_fram"))
}
