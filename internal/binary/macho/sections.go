package macho

import (
	"debug/macho"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// A section's flags are a type in the low byte, and attributes above it.
const (
	sectionZerofill            = 0x01
	sectionCStrings            = 0x02
	sectionPointers            = 0x06
	sectionLazyPointers        = 0x07
	sectionStubs               = 0x08
	sectionInitializers        = 0x09
	sectionFinalizers          = 0x0a
	sectionLargeZerofill       = 0x0c
	sectionLazyDylibPointers   = 0x10
	sectionThreadLocalData     = 0x11
	sectionThreadLocalZerofill = 0x12
	sectionThreadLocalPointers = 0x14
	sectionInitializerOffsets  = 0x16

	attributeNoDeadStrip  = 0x10000000
	attributeInstructions = 0x80000400 // S_ATTR_PURE_INSTRUCTIONS or S_ATTR_SOME_INSTRUCTIONS
)

// sectionHeader has the fields of a section's header that [objfile.Section] lacks.
type sectionHeader struct {
	kind          uint8
	keep          bool // the linker must not remove it
	firstIndirect uint32
	stubSize      uint32
	relocations   objfile.Extent
}

func readName(c *cursor.Cursor) string { return strings.Clone(objfile.PaddedString(c.Bytes(16))) }

// readSegment reads a segment command, and appends its sections' relocations to parts.
func (f *reader) readSegment(parts []objfile.Section, c *cursor.Cursor, width int) []objfile.Section {
	segment := objfile.Segment{Name: readName(c), Address: c.Uint(width) + f.shift, MemorySize: c.Uint(width)}
	contents := f.within(c, "segment "+segment.Name, c.Uint(width), c.Uint(width))
	segment.FileOffset, segment.FileSize = contents.Offset, contents.Size()
	c.Skip(4)
	protection, count := c.U32(), c.U32()
	c.Skip(4)
	segment.Permissions = objfile.Permissions(protection&1 != 0, protection&2 != 0, protection&4 != 0)
	if err := objfile.CheckMemory(segment.Address, segment.MemorySize); err != nil {
		c.Failf("segment %s %w", segment.Name, err)
	}
	f.segments = append(f.segments, segment)
	// __PAGEZERO only reserves addresses.
	loaded := segment.MemorySize > 0 && protection != 0 && segment.Name != "__DWARF"
	if loaded {
		f.Segments = append(f.Segments, segment)
	}
	for range c.Count(uint64(count), 60+2*width) {
		s, header := f.readSection(c, width, &segment, loaded)
		f.Sections, f.headers = append(f.Sections, s), append(f.headers, header)
		parts = append(parts, objfile.RelocationsOf(&s, header.relocations.Offset, header.relocations.Size()))
	}
	return parts
}

func (f *reader) readSection(c *cursor.Cursor, width int, segment *objfile.Segment, loaded bool) (objfile.Section, sectionHeader) {
	var s objfile.Section
	s.Name, s.Segment = readName(c), readName(c)
	address, size, offset := c.Uint(width)+f.shift, c.Uint(width), uint64(c.U32())
	c.Skip(4)
	relocations := f.within(c, "the relocation table of "+s.Name, uint64(c.U32()), 8*uint64(c.U32()))
	flags := c.U32()
	header := sectionHeader{
		kind: uint8(flags), keep: flags&attributeNoDeadStrip != 0,
		firstIndirect: c.U32(), stubSize: c.U32(), relocations: relocations,
	}
	c.Skip(uint64(width - 4))

	s.Kind, s.Strings = sectionKind(&s, flags), header.kind == sectionCStrings
	if loaded && s.Kind != format.SectionDebug {
		if address < segment.Address || size > segment.MemorySize || address-segment.Address > segment.MemorySize-size {
			c.Failf("section %s lies outside its segment", s.Name)
		}
		s.Loaded, s.Address, s.Permissions = true, address, segment.Permissions
		if f.fileType == macho.TypeObj { // whose one segment allows everything
			s.Permissions = objfile.Permissions(true, strings.HasPrefix(s.Segment, "__DATA"), s.Kind == format.SectionCode)
		}
	}
	// A dSYM lists the binary's sections, at offset 0, without their contents.
	if offset == 0 || header.kind == sectionZerofill || header.kind == sectionLargeZerofill || header.kind == sectionThreadLocalZerofill {
		s.FileOffset = segment.FileOffset + segment.FileSize
		if s.Loaded {
			s.Zerofill = int64(size)
		}
	} else {
		contents := f.within(c, "section "+s.Name, offset, size)
		s.FileOffset, s.Size = contents.Offset, contents.Size()
	}
	f.describeDebug(&s)
	return s, header
}

func sectionKind(s *objfile.Section, flags uint32) format.SectionKind {
	switch s.Name {
	case "__unwind_info", "__compact_unwind", "__eh_frame", "__gcc_except_tab":
		return format.SectionUnwind
	case "__gopclntab", "__gosymtab", "__typelink", "__itablink", "__go_buildinfo", "__info_plist":
		return format.SectionMetadata
	case "__text":
		return format.SectionCode
	}
	switch {
	case s.Segment == "__DWARF":
		return format.SectionDebug
	case s.Segment == "__LLVM":
		return format.SectionOther
	case flags&attributeInstructions != 0:
		return format.SectionCode
	}
	return format.SectionData
}

// sectionAt returns the index of the real section that holds an address, or -1.
func (f *reader) sectionAt(address uint64) int {
	for i := range f.headers {
		if s := &f.Sections[i]; s.Loaded && address-s.Address < uint64(s.Size+s.Zerofill) {
			return i
		}
	}
	return -1
}
