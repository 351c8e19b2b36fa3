package objfile

import (
	"bytes"
	"debug/macho"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/cursor"
)

// A section's flags are a type in the low byte, and attributes above it.
const (
	machoZerofill            = 0x01
	machoCStrings            = 0x02
	machoPointers            = 0x06
	machoLazyPointers        = 0x07
	machoStubs               = 0x08
	machoLargeZerofill       = 0x0c
	machoLazyDylibPointers   = 0x10
	machoThreadLocalData     = 0x11
	machoThreadLocalZerofill = 0x12
	machoThreadLocalPointers = 0x14

	machoInstructions = 0x80000400 // only, or some
)

// machoSection is what a section's header says beyond Section.
type machoSection struct {
	kind          uint8
	firstIndirect uint32
	stubSize      uint32
	relocations   extent
}

func machoName(c *cursor.Cursor) string {
	name, _, _ := bytes.Cut(c.Bytes(16), []byte{0})
	return string(name)
}

// readSegment reads a segment command, and appends its sections' relocations to parts.
func (f *machoFile) readSegment(parts []Section, c *cursor.Cursor, width int) []Section {
	segment := Segment{Name: machoName(c), Address: c.Uint(width) + f.shift, MemorySize: c.Uint(width)}
	contents := f.within(c, "segment "+segment.Name, c.Uint(width), c.Uint(width))
	segment.FileOffset, segment.FileSize = contents.offset, contents.size()
	c.Skip(4)
	protection, count := c.U32(), c.U32()
	c.Skip(4)
	segment.Permissions = permissions(protection&1 != 0, protection&2 != 0, protection&4 != 0)
	if err := checkMemory(segment.Address, segment.MemorySize); err != nil {
		c.Failf("segment %s %w", segment.Name, err)
	}
	f.segments = append(f.segments, segment)
	// __PAGEZERO only keeps addresses free.
	loaded := segment.MemorySize > 0 && protection != 0 && segment.Name != "__DWARF"
	if loaded {
		f.Segments = append(f.Segments, segment)
	}
	for range c.Count(uint64(count), 60+2*width) {
		s, header := f.readSection(c, width, &segment, loaded)
		f.Sections, f.headers = append(f.Sections, s), append(f.headers, header)
		parts = append(parts, pseudo("relocations", format.SectionRelocations, header.relocations.offset, header.relocations.size()))
	}
	return parts
}

func (f *machoFile) readSection(c *cursor.Cursor, width int, segment *Segment, loaded bool) (Section, machoSection) {
	var s Section
	s.Name, s.Segment = machoName(c), machoName(c)
	address, size, offset := c.Uint(width)+f.shift, c.Uint(width), uint64(c.U32())
	c.Skip(4)
	relocations := f.within(c, "the relocation table of "+s.Name, uint64(c.U32()), 8*uint64(c.U32()))
	flags := c.U32()
	header := machoSection{kind: uint8(flags), firstIndirect: c.U32(), stubSize: c.U32(), relocations: relocations}
	c.Skip(uint64(width - 4))

	s.Kind, s.Strings = machoSectionKind(&s, flags), header.kind == machoCStrings
	if loaded && s.Kind != format.SectionDebug {
		if address < segment.Address || size > segment.MemorySize || address-segment.Address > segment.MemorySize-size {
			c.Failf("section %s lies outside its segment", s.Name)
		}
		s.Loaded, s.Address, s.Permissions = true, address, segment.Permissions
		if f.fileType == macho.TypeObj { // whose one segment allows everything
			s.Permissions = permissions(true, strings.HasPrefix(s.Segment, "__DATA"), s.Kind == format.SectionCode)
		}
	}
	// A dSYM lists the binary's sections, at offset 0, without their contents.
	if offset == 0 || header.kind == machoZerofill || header.kind == machoLargeZerofill || header.kind == machoThreadLocalZerofill {
		s.FileOffset = segment.FileOffset + segment.FileSize
		if s.Loaded {
			s.Zerofill = int64(size)
		}
	} else {
		contents := f.within(c, "section "+s.Name, offset, size)
		s.FileOffset, s.Size = contents.offset, contents.size()
	}
	f.markDebug(&s)
	return s, header
}

func machoSectionKind(s *Section, flags uint32) format.SectionKind {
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
	case flags&machoInstructions != 0:
		return format.SectionCode
	}
	return format.SectionData
}

// markDebug recognises a DWARF section, whose name may have been cut to 16 bytes.
func (f *machoFile) markDebug(s *Section) {
	name, ok := strings.CutPrefix(s.Name, "__debug_")
	if !ok {
		if name, ok = strings.CutPrefix(s.Name, "__zdebug_"); !ok {
			return
		}
		if size := gnuCompressed(f.Contents(s)).Size; size != s.Size {
			s.InflatedSize = size
		}
	}
	s.Debug = name
	for _, whole := range []string{"str_offsets", "line_str", "rnglists", "loclists", "pubnames", "pubtypes", "gdb_scripts"} {
		if len(s.Name) == 16 && strings.HasPrefix(whole, name) {
			s.Debug = whole
		}
	}
}

// DWARF returns the sections of the __DWARF segment. Those of an object file
// need no relocating: they hold its own addresses already.
func (f *machoFile) DWARF() []DebugSections {
	byName := map[string]DebugSection{}
	for i := range f.Sections {
		switch s := &f.Sections[i]; {
		case strings.HasPrefix(s.Name, "__zdebug_"):
			byName[s.Debug] = gnuCompressed(f.Contents(s))
		case s.Debug != "" && f.shift != 0:
			byName[s.Debug] = DebugSection{Size: s.Size, Load: func(func([]byte)) ([]byte, error) { return f.shifted(i), nil }}
		case s.Debug != "":
			byName[s.Debug] = Stored(f.Contents(s))
		}
	}
	if byName["info"].Size == 0 {
		return nil
	}
	return []DebugSections{{ByName: byName}}
}

// shifted returns a copy of a section in which the addresses, which its relocations point out, are moved.
func (f *machoFile) shifted(section int) []byte {
	// A little-endian relocation has a section's number, flags, a size and a type, from the low bits up.
	const notAbsolute, sizeAt = 0xf9000000, 25
	data := bytes.Clone(f.Contents(&f.Sections[section]))
	for c := f.cursor(f.headers[section].relocations); c.Len() >= 8; {
		offset, info := c.U32(), c.U32()
		target := int(info&0xffffff) - 1
		field, ok := extent{0, data}.part(uint64(offset), 1<<(info>>sizeAt&3))
		switch {
		case !ok || info&notAbsolute != 0 || target < 0 || target >= len(f.headers) || !f.Sections[target].Loaded:
		case field.size() == 8:
			f.ByteOrder.PutUint64(field.data, f.ByteOrder.Uint64(field.data)+f.shift)
		case field.size() == 4:
			f.ByteOrder.PutUint32(field.data, f.ByteOrder.Uint32(field.data)+uint32(f.shift))
		}
	}
	return data
}

// linkEditTable is a table that a load command locates by an offset and a count.
type linkEditTable struct {
	name      string
	kind      format.SectionKind
	entrySize int
	keep      *extent // nil if nothing reads it
}

// linkEditTables returns the tables that a command locates, and how many bytes come before them.
func (f *machoFile) linkEditTables(command uint32) (tables []linkEditTable, skip uint64) {
	const symbols, relocations, metadata = format.SectionSymbols, format.SectionRelocations, format.SectionMetadata
	switch command &^ 0x80000000 { // the top bit says that dyld must know the command
	case 0x02: // LC_SYMTAB
		return []linkEditTable{{"symbol table", symbols, f.symbolSize(), &f.symtab}, {"string table", symbols, 1, &f.strtab}}, 0
	case 0x0b: // LC_DYSYMTAB
		return []linkEditTable{
			{"table of contents", symbols, 8, nil}, {"module table", symbols, 48 + f.PointerSize, nil},
			{"referenced symbols", symbols, 4, nil}, {"indirect symbols", symbols, 4, &f.indirect},
			{"external relocations", relocations, 8, nil}, {"local relocations", relocations, 8, nil},
		}, 24
	case 0x22: // LC_DYLD_INFO
		return []linkEditTable{
			{"rebase info", relocations, 1, &f.rebases}, {"binding info", symbols, 1, &f.binds},
			{"weak binding info", symbols, 1, &f.weakBinds}, {"lazy binding info", symbols, 1, &f.lazyBinds},
			{"export trie", symbols, 1, &f.exports},
		}, 0
	default:
		if table, ok := map[uint32]linkEditTable{
			0x16: {"two-level hints", symbols, 4, nil},
			0x1d: {"code signature", metadata, 1, &f.signature},
			0x1e: {"segment split info", relocations, 1, nil},
			0x26: {"function starts", symbols, 1, &f.functionStarts},
			0x29: {"data in code", metadata, 1, &f.dataInCode},
			0x2b: {"code signing requirements", metadata, 1, nil},
			0x2e: {"optimization hints", metadata, 1, nil},
			0x33: {"export trie", symbols, 1, &f.exports},
			0x34: {"chained fixups", relocations, 1, &f.fixups},
			0x36: {"atom info", metadata, 1, nil},
			0x37: {"function variants", metadata, 1, nil},
			0x38: {"function variant fixups", relocations, 1, nil},
		}[command&^0x80000000]; ok {
			tables = append(tables, table)
		}
		return tables, 0
	}
}

// readLinkEdit appends the tables that a load command locates to parts.
func (f *machoFile) readLinkEdit(parts []Section, c *cursor.Cursor, command uint32) []Section {
	tables, skip := f.linkEditTables(command)
	c.Skip(skip)
	for _, table := range tables {
		e := f.within(c, "the "+table.name, uint64(c.U32()), uint64(c.U32())*uint64(table.entrySize))
		if table.keep != nil && e.size() > 0 {
			*table.keep = e
		}
		parts = append(parts, pseudo(table.name, table.kind, e.offset, e.size()))
	}
	return parts
}

// sectionAt returns the index of the real section that holds an address, or -1.
func (f *machoFile) sectionAt(address uint64) int {
	for i := range f.headers {
		if s := &f.Sections[i]; s.Loaded && address-s.Address < uint64(s.Size+s.Zerofill) {
			return i
		}
	}
	return -1
}

// extentOf returns the contents of a section, which may be nil.
func (b *Binary) extentOf(s *Section) extent {
	if s == nil {
		return extent{}
	}
	return extent{s.FileOffset, b.Contents(s)}
}
