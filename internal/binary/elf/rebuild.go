package elf

// A loader needs no section headers, and tools such as sstrip remove them. The
// program headers and the dynamic section still locate the tables that the loader
// and the unwinder use, so this file rebuilds a header for each of those. What is
// left of a segment becomes sections that have the segment's name.

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/ehframe"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// Dynamic tags that debug/elf has no name for.
const (
	dtRELRSZ        elf.DynTag = 35
	dtRELR          elf.DynTag = 36
	dtAndroidREL    elf.DynTag = 0x6000000f
	dtAndroidRELSZ  elf.DynTag = 0x60000010
	dtAndroidRELA   elf.DynTag = 0x60000011
	dtAndroidRELASZ elf.DynTag = 0x60000012
	dtAndroidRELR   elf.DynTag = 0x6fffe000
	dtAndroidRELRSZ elf.DynTag = 0x6fffe001
)

// sizedTables are the tables for which the dynamic section gives an address and a size.
var sizedTables = []struct {
	name          string
	kind          elf.SectionType
	address, size elf.DynTag
}{
	{".dynstr", elf.SHT_STRTAB, elf.DT_STRTAB, elf.DT_STRSZ},
	{".rel.dyn", elf.SHT_REL, elf.DT_REL, elf.DT_RELSZ},
	{".rela.dyn", elf.SHT_RELA, elf.DT_RELA, elf.DT_RELASZ},
	{".relr.dyn", shtRELR, dtRELR, dtRELRSZ},
	{".rel.dyn", shtAndroidREL, dtAndroidREL, dtAndroidRELSZ},
	{".rela.dyn", shtAndroidRELA, dtAndroidRELA, dtAndroidRELASZ},
	{".relr.dyn", shtAndroidRELR, dtAndroidRELR, dtAndroidRELRSZ},
	{".preinit_array", elf.SHT_PREINIT_ARRAY, elf.DT_PREINIT_ARRAY, elf.DT_PREINIT_ARRAYSZ},
	{".init_array", elf.SHT_INIT_ARRAY, elf.DT_INIT_ARRAY, elf.DT_INIT_ARRAYSZ},
	{".fini_array", elf.SHT_FINI_ARRAY, elf.DT_FINI_ARRAY, elf.DT_FINI_ARRAYSZ},
}

// sectionFinder gathers the tables that can be found without section headers.
type sectionFinder struct {
	*reader
	tags   dynamicTags
	tables []elf.SectionHeader // with only a name, a type, an address and a size
}

// rebuildSections returns headers that cover the loaded segments, ordered by address after the null section.
func (e *reader) rebuildSections() []*elf.Section {
	f := &sectionFinder{reader: e}
	f.findByProgramHeaders()
	f.findByDynamicTags()
	slices.SortStableFunc(f.tables, func(a, b elf.SectionHeader) int { return cmp.Compare(a.Addr, b.Addr) })

	sections := []*elf.Section{{}}
	for _, segment := range e.bin.Segments {
		sections = f.appendSegment(sections, segment)
	}
	slices.SortStableFunc(sections[1:], func(a, b *elf.Section) int { return cmp.Compare(a.Addr, b.Addr) })
	indexOf := func(kind elf.SectionType) uint32 {
		return uint32(max(0, slices.IndexFunc(sections, func(s *elf.Section) bool { return s.Type == kind })))
	}
	names, symbols := indexOf(elf.SHT_STRTAB), indexOf(elf.SHT_DYNSYM)
	for _, s := range sections[1:] {
		switch s.Type {
		case elf.SHT_DYNSYM, elf.SHT_DYNAMIC:
			s.Link = names
		case elf.SHT_HASH:
			s.Link, s.Entsize = symbols, uint64(hashWordSize(f.cursorAt(s.Addr)))
		default:
			s.Link = symbols
		}
	}
	return sections
}

// appendSegment divides a segment into the tables that it holds, the rest, and its zero-fill.
func (f *sectionFinder) appendSegment(sections []*elf.Section, segment objfile.Segment) []*elf.Section {
	flags := elf.SHF_ALLOC
	if strings.Contains(segment.Permissions, "w") {
		flags |= elf.SHF_WRITE
	}
	restFlags := flags
	if strings.Contains(segment.Permissions, "x") {
		restFlags |= elf.SHF_EXECINSTR
	}
	next, fileEnd := segment.Address, segment.Address+uint64(segment.FileSize)
	appendUpTo := func(end uint64, name string, kind elf.SectionType, flags elf.SectionFlag) {
		if next < end {
			sections = append(sections, &elf.Section{SectionHeader: elf.SectionHeader{
				Name: name, Type: kind, Flags: flags, Addr: next, Size: end - next, FileSize: end - next,
				Offset: uint64(segment.FileOffset) + next - segment.Address,
			}})
			next = end
		}
	}
	for i, table := range f.tables {
		if table.Addr < next || table.Addr >= fileEnd {
			continue
		}
		end := table.Addr + min(table.Size, fileEnd-table.Addr)
		if i+1 < len(f.tables) { // DT_RELASZ may include the PLT's relocations
			end = min(end, f.tables[i+1].Addr)
		}
		appendUpTo(table.Addr, segment.Name, elf.SHT_PROGBITS, restFlags)
		appendUpTo(end, table.Name, table.Type, flags)
	}
	appendUpTo(fileEnd, segment.Name, elf.SHT_PROGBITS, restFlags)
	appendUpTo(segment.Address+segment.MemorySize, segment.Name, elf.SHT_NOBITS, flags)
	return sections
}

// rebuiltSectionOf returns the index of the rebuilt section that holds a symbol, or 0.
func (e *reader) rebuiltSectionOf(s symbolEntry) int {
	if s.kind == elf.STT_TLS {
		// Thread-local zero-fill takes no room in any segment.
		if tls := e.program(elf.PT_TLS); tls == nil || s.value >= tls.Filesz {
			return 0
		}
	}
	address, sections := e.address(s), e.file.Sections
	last := sort.Search(len(sections), func(i int) bool { return sections[i].Addr > address }) - 1
	if last < 0 || address-sections[last].Addr >= sections[last].Size {
		return 0
	}
	return last
}

func (f *sectionFinder) add(name string, kind elf.SectionType, address, size uint64) {
	// Each kind of table occurs once or twice, and the limit keeps the work small.
	const maxTables = 64
	if size > 0 && len(f.tables) < maxTables {
		f.tables = append(f.tables, elf.SectionHeader{Name: name, Type: kind, Addr: address, Size: size})
	}
}

// bytesAt returns at most size of the file's bytes from an address on.
func (f *sectionFinder) bytesAt(address, size uint64) []byte {
	for _, s := range f.bin.Segments {
		if offset := address - s.Address; offset < uint64(s.FileSize) {
			rest := f.bin.Data[s.FileOffset : s.FileOffset+s.FileSize][offset:]
			return rest[:min(size, uint64(len(rest)))]
		}
	}
	return nil
}

// cursorAt returns a cursor from an address to the end of its segment.
func (f *sectionFinder) cursorAt(address uint64) cursor.Cursor {
	return cursor.New(f.bytesAt(address, uint64(len(f.bin.Data))), f.bin.ByteOrder)
}

func (f *sectionFinder) findByProgramHeaders() {
	if p := f.program(elf.PT_DYNAMIC); p != nil {
		f.add(".dynamic", elf.SHT_DYNAMIC, p.Vaddr, p.Filesz)
		f.tags = f.readDynamicTags(f.bytesAt(p.Vaddr, p.Filesz))
	}
	if p := f.program(elf.PT_INTERP); p != nil {
		f.add(".interp", elf.SHT_PROGBITS, p.Vaddr, p.Filesz)
	}
	if p := f.program(elf.PT_GNU_EH_FRAME); p != nil {
		f.add(".eh_frame_hdr", elf.SHT_PROGBITS, p.Vaddr, p.Filesz)
		f.findEHFrame(p.Vaddr, p.Filesz)
	}
	if p := f.program(elf.PT_ARM_EXIDX); p != nil && f.file.Machine == elf.EM_ARM {
		f.add(".ARM.exidx", shtARMExidx, p.Vaddr, p.Filesz)
	}
	for _, p := range f.file.Progs {
		if p.Type == elf.PT_NOTE {
			f.add(".note", elf.SHT_NOTE, p.Vaddr, p.Filesz)
		}
	}
}

// findEHFrame finds .eh_frame through its index. It ends after the last record
// that the index lists, and after the zero word that usually follows.
func (f *sectionFinder) findEHFrame(indexAddress, indexSize uint64) {
	start, last, ok := ehframe.Bounds(f.bin, indexAddress, f.bytesAt(indexAddress, indexSize))
	c := f.cursorAt(last)
	c.Skip(uint64(c.U32()))
	if !ok || c.Err() != nil || last <= start {
		return
	}
	size := last - start + uint64(c.Pos())
	if c.U32() == 0 && c.Err() == nil {
		size += 4
	}
	f.add(".eh_frame", elf.SHT_PROGBITS, start, size)
}

func (f *sectionFinder) findByDynamicTags() {
	for _, t := range sizedTables {
		if address, ok := f.tags[t.address]; ok {
			f.add(t.name, t.kind, address, f.tags[t.size])
		}
	}
	f.findPLTTables()
	symbols := max(f.findHash(), f.findGNUHash(), f.relocatedSymbolCount())
	if address, ok := f.tags[elf.DT_SYMTAB]; ok {
		f.add(".dynsym", elf.SHT_DYNSYM, address, symbols*uint64(f.symbolSize()))
	}
	if address, ok := f.tags[elf.DT_VERSYM]; ok {
		f.add(".gnu.version", elf.SHT_GNU_VERSYM, address, 2*symbols)
	}
	f.findVersions(neededVersions)
	f.findVersions(definedVersions)
}

// findPLTTables finds the PLT's relocations, and the part of the GOT that they patch.
func (f *sectionFinder) findPLTTables() {
	address, ok := f.tags[elf.DT_JMPREL]
	if !ok {
		return
	}
	name, table := ".rel.plt", relocationTable{f.reader, elf.SHT_REL, f.bytesAt(address, f.tags[elf.DT_PLTRELSZ])}
	if elf.DynTag(f.tags[elf.DT_PLTREL]) == elf.DT_RELA {
		name, table.kind = ".rela.plt", elf.SHT_RELA
	}
	f.add(name, table.kind, address, uint64(len(table.data)))

	const loaderWords = 3 // at most so many precede the patched words
	got, word := f.tags[elf.DT_PLTGOT], uint64(f.bin.PointerSize)
	var count, size uint64
	for r := range table.all() {
		count, size = count+1, max(size, r.offset+word-got)
	}
	if size <= (loaderWords+count)*word {
		f.add(".got.plt", elf.SHT_PROGBITS, got, size)
	}
}

// findHash finds the gABI's hash table, and returns the number of symbols that it states.
func (f *sectionFinder) findHash() (symbols uint64) {
	address, ok := f.tags[elf.DT_HASH]
	if !ok {
		return 0
	}
	c := f.cursorAt(address)
	word := hashWordSize(c)
	buckets, symbols := c.Uint(word), c.Uint(word)
	c.Skip(uint64(word * c.Count(buckets, word)))
	c.Skip(uint64(word * c.Count(symbols, word)))
	if c.Err() != nil {
		return 0
	}
	f.add(".hash", elf.SHT_HASH, address, uint64(c.Pos()))
	return symbols
}

// hashWordSize returns the size of the numbers in the gABI's hash table at c. On
// s390x GNU ld uses 8 bytes, so the count of buckets starts with four zeros.
func hashWordSize(c cursor.Cursor) int {
	if c.U32() == 0 {
		return 8
	}
	return 4
}

// findGNUHash finds GNU's hash table, and returns the number of symbols up to the
// last that it lists. That one ends the chain of the highest bucket.
func (f *sectionFinder) findGNUHash() (symbols uint64) {
	address, ok := f.tags[elf.DT_GNU_HASH]
	if !ok {
		return 0
	}
	c := f.cursorAt(address)
	buckets, firstListed, filterWords, _ := c.U32(), uint64(c.U32()), c.U32(), c.U32()
	c.Skip(uint64(filterWords) * uint64(f.bin.PointerSize))
	var lastChain uint64
	for range c.Count(uint64(buckets), 4) {
		lastChain = max(lastChain, uint64(c.U32()))
	}
	symbols = firstListed
	if lastChain != 0 && lastChain >= firstListed {
		const endOfChain = 1
		c.Skip(4 * (lastChain - firstListed))
		symbols = lastChain + 1
		for c.U32()&endOfChain == 0 && c.Err() == nil {
			symbols++
		}
	}
	if c.Err() != nil {
		return 0
	}
	f.add(".gnu.hash", elf.SHT_GNU_HASH, address, uint64(c.Pos()))
	return symbols
}

// relocatedSymbolCount returns the number of symbols up to the last that a
// relocation names. GNU's hash table does not count imports if there are no exports.
func (f *sectionFinder) relocatedSymbolCount() (symbols uint64) {
	for _, header := range f.tables {
		if isRelocationTable(header.Type) {
			table := relocationTable{f.reader, header.Type, f.bytesAt(header.Addr, header.Size)}
			for r := range table.all() {
				symbols = max(symbols, uint64(r.symbol)+1)
			}
		}
	}
	return symbols
}

// versionTable is the layout of a table of symbol versions. It is a linked list of
// entries, each with a number of auxiliary entries. See "Symbol Versioning" in the
// Linux Standard Base Core Specification.
type versionTable struct {
	name                     string
	kind                     elf.SectionType
	address                  elf.DynTag
	entrySize, auxiliarySize uint64
	countOffset              uint64 // of the number of auxiliary entries; the link to the next entry comes last
}

var (
	neededVersions  = versionTable{".gnu.version_r", elf.SHT_GNU_VERNEED, elf.DT_VERNEED, 16, 16, 2}
	definedVersions = versionTable{".gnu.version_d", elf.SHT_GNU_VERDEF, elf.DT_VERDEF, 20, 8, 6}
)

func (f *sectionFinder) findVersions(t versionTable) {
	address, ok := f.tags[t.address]
	if !ok {
		return
	}
	c := f.cursorAt(address)
	var size uint64
	for entry := uint64(0); ; {
		c.Seek(entry + t.countOffset)
		size += t.entrySize + t.auxiliarySize*uint64(c.U16())
		c.Seek(entry + t.entrySize - 4)
		next := c.U32()
		if next == 0 {
			break
		}
		entry += uint64(next)
	}
	if c.Err() == nil {
		f.add(t.name, t.kind, address, size)
	}
}
