package elf

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/ehframe"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// tableReader finds the symbol that each entry of the file's tables serves.
type tableReader struct {
	*reader
	to    *objfile.Metadata
	warn  func(error)
	image objfile.LoadedImage

	imports map[string]int
	// bySymbol has, for the section of each symbol table, the owner of each symbol.
	bySymbol map[int][]objfile.Entry
	// slots has the owner of each word of the GOT and of the constructor lists, by address.
	slots map[uint64]objfile.Entry
	// lazySlots are the words of the GOT that the PLT's entries jump through.
	lazySlots []uint64
	handlers  []ehframe.ExceptionTable
	// tableLabels has the index in to.Entries of each entry that serves the label of an exception table.
	tableLabels []int
}

// fileProperties are the sections that describe the file as a whole.
var fileProperties = []string{
	".interp", ".note", ".note.gnu.build-id", ".note.go.buildid", ".note.gnu.property", ".note.ABI-tag", ".note.package",
	".gnu_debuglink", ".gnu_debugaltlink", ".ARM.attributes", ".riscv.attributes", ".gnu.attributes",
}

// Metadata reads the tables in three rounds, since relocations refer to
// symbols, and the GOT and PLT are known only through relocations.
func (e *reader) Metadata(to *objfile.Metadata, warn func(error)) {
	t := &tableReader{
		reader: e, to: to, warn: warn, image: e.bin.LoadedImage(),
		imports: map[string]int{}, bySymbol: map[int][]objfile.Entry{}, slots: map[uint64]objfile.Entry{},
	}
	to.Fixed, to.Unlinked = e.file.Type == elf.ET_EXEC, e.file.Type == elf.ET_REL
	if got := cmp.Or(e.bin.Section(".got.plt"), e.bin.Section(".got")); got != nil && e.file.Machine == elf.EM_386 {
		to.Anchor = got.Address
	}
	firstEntry := len(to.Entries)
	to.Entries = slices.Grow(to.Entries, e.expectedEntries())
	for _, round := range []func(int, *objfile.Section){t.symbolSection, t.relocationSection, t.otherSection} {
		for i := range e.file.Sections {
			if s := &e.bin.Sections[i]; s.Size > 0 {
				round(i, s)
			}
		}
	}
	ehframe.ExceptionMetadata(e.bin, t.handlers, to)
	t.assignTableLabels()
	e.descriptors().metadata(to, firstEntry)
	if to.Graph != nil {
		t.addRoots()
		to.Build.RELRSaving, to.Build.HidesSymbols = e.relrSaving(), e.hidesSymbols()
	}
}

// expectedEntries estimates the number of entries, so that they can be allocated at once.
func (e *reader) expectedEntries() int {
	var n int64
	for i := range e.bin.Sections {
		switch s := &e.bin.Sections[i]; s.Kind {
		case format.SectionRelocations, format.SectionUnwind, format.SectionSymbols:
			n += s.Size / 24
		}
	}
	return int(min(n, int64(len(e.bin.Data))/24))
}

// add records an entry for a part of a section.
func (t *tableReader) add(s *objfile.Section, offset, size int, owner objfile.Entry) {
	if size := min(int64(size), s.Size-int64(offset)); offset >= 0 && size > 0 {
		t.to.Add(s.FileOffset+int64(offset), size, owner)
	}
}

func (t *tableReader) cursor(s *objfile.Section) cursor.Cursor {
	return cursor.New(t.bin.Contents(s), t.bin.ByteOrder)
}

func (t *tableReader) otherSection(i int, s *objfile.Section) {
	header := t.file.Sections[i]
	symbols := t.bySymbol[int(header.Link)]
	switch header.Type {
	case elf.SHT_GNU_VERSYM:
		t.perSymbol(s, 0, 2, symbols)
	case elf.SHT_SYMTAB_SHNDX:
		t.perSymbol(s, 0, 4, symbols)
	case elf.SHT_HASH:
		t.hash(s, symbols, header.Entsize)
	case elf.SHT_GNU_HASH:
		t.gnuHash(s, symbols)
	case elf.SHT_DYNAMIC, elf.SHT_GNU_VERNEED, elf.SHT_GNU_VERDEF, elf.SHT_GROUP:
		t.add(s, 0, int(s.Size), objfile.HeaderEntry)
	}
	switch {
	case s.Name == ".eh_frame":
		t.handlers = append(t.handlers, ehframe.RelocatedMetadata(t.bin, s, t.linkedUnwind(i), t.to, t.warn)...)
	case s.Name == ".eh_frame_hdr":
		ehframe.IndexMetadata(t.bin, s, t.to, t.warn)
	case s.Name == ".comment": // the linker merges the compilers' names
		t.add(s, 0, int(s.Size), objfile.SharedEntry)
	case slices.Contains(fileProperties, s.Name):
		t.add(s, 0, int(s.Size), objfile.HeaderEntry)
	case t.isARMIndex(i):
		t.armIndex(i, s)
	case s.Name == ".note.stapsdt" && !t.to.Unlinked:
		t.probes(s)
	case holdsSlots(s) && !t.to.Unlinked:
		t.slotSection(s)
	case isPLT(s):
		t.plt(s, int(header.Entsize))
	}
}

// probes gives each of SystemTap's notes to the code whose address it starts with.
func (t *tableReader) probes(s *objfile.Section) {
	for c := t.cursor(s); c.Len() > 0; {
		start := c.Pos()
		nameSize, size := c.U32(), c.U32()
		c.Skip(4 + uint64(nameSize))
		c.Align(4)
		note := c.Sub(uint64(size))
		c.Align(4)
		if address := note.Uint(t.bin.PointerSize); note.Err() == nil {
			t.add(s, start, c.Pos()-start, objfile.Entry{Owner: address})
		}
	}
}

// holdsSlots reports whether each word of a section exists for the sake of what it points to.
func holdsSlots(s *objfile.Section) bool {
	switch s.Name {
	case ".got", ".got.plt", ".igot.plt", ".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors":
		return s.Loaded
	case ".plt": // on PowerPC
		return s.Kind != format.SectionCode
	}
	return false
}

func isPLT(s *objfile.Section) bool {
	return s.Kind == format.SectionCode && (s.Name == ".plt" || s.Name == ".iplt" || strings.HasPrefix(s.Name, ".plt."))
}

// slotSection gives each word to the target of its relocation, or else to what it points to.
func (t *tableReader) slotSection(s *objfile.Section) {
	word := t.bin.PointerSize
	for offset := 0; offset < int(s.Size); offset += word {
		address := s.Address + uint64(offset)
		owner, relocated := t.slots[address]
		if !relocated {
			owner = objfile.Entry{Owner: t.image.Pointer(address)}
			// The loader's own words come first, and lists end with 0 or -1.
			if target := t.image.Section(owner.Owner); owner.Owner == 0 || target != nil && target.Kind == format.SectionMetadata {
				owner = objfile.HeaderEntry
			}
		}
		t.add(s, offset, word, owner)
	}
}
