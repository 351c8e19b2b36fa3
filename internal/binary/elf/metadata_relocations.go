package elf

import (
	"debug/elf"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// relocationReader gives relocations to the data that they patch, or for a word
// of the GOT, to what that word points to.
type relocationReader struct {
	*tableReader
	section *objfile.Section
	symbols *symbolTable
	owners  []objfile.Entry  // of the symbols
	inPlace bool             // addends are in the patched words
	lazy    bool             // it is the PLT's table
	patched *objfile.Section // the section of the last relocation, which is mostly that of the next
	isSlots bool             // holdsSlots(patched)
}

func (t *tableReader) relocationSection(i int, s *objfile.Section) {
	if s.Kind != format.SectionRelocations {
		return
	}
	header, table := t.file.Sections[i], t.relocationTable(i)
	r := relocationReader{
		tableReader: t, section: s, symbols: t.symbolTable(int(header.Link)), owners: t.bySymbol[int(header.Link)],
		inPlace: !table.hasAddends(), lazy: strings.HasSuffix(s.Name, "plt"),
	}
	t.add(s, 0, table.headerSize(), objfile.HeaderEntry)
	switch {
	case header.Type == shtRELR, header.Type == shtAndroidRELR:
		r.relr()
	case header.Type == shtAndroidREL, header.Type == shtAndroidRELA:
		r.android()
	case s.Loaded:
		t.to.Pointers = slices.Grow(t.to.Pointers, int(s.Size)/table.fixedEntrySize())
		for relocation := range table.all() {
			if relocation.kind == 0 {
				t.add(s, relocation.entryOffset, relocation.entrySize, objfile.PaddingEntry)
			} else {
				t.add(s, relocation.entryOffset, relocation.entrySize, r.dynamic(relocation))
			}
		}
	case int(header.Info) < len(t.file.Sections) && t.bin.Sections[header.Info].Loaded:
		for relocation := range table.all() {
			t.add(s, relocation.entryOffset, relocation.entrySize, r.static(relocation, &t.bin.Sections[header.Info]))
		}
	}
}

// dynamic records the pointer that the loader will write, and returns the relocation's owner.
func (r *relocationReader) dynamic(relocation relocationEntry) objfile.Entry {
	from, target := relocation.offset, objfile.Entry{Owner: uint64(relocation.addend)}
	if r.inPlace {
		target.Owner = r.image.Pointer(from)
	}
	addend := target.Owner
	if relocation.symbol > 0 && relocation.symbol < len(r.owners) {
		target = r.owners[relocation.symbol]
	}
	if s := r.patched; s == nil || from-s.Address >= uint64(s.Size) {
		r.patched = r.image.Section(from)
		r.isSlots = r.patched != nil && holdsSlots(r.patched)
	}
	if r.to.Graph != nil && r.isIndirectFunction(relocation) {
		r.addFunctionRoot(format.RootInitializer, addend) // the loader calls the resolver
	}
	if r.lazy {
		r.lazySlots = append(r.lazySlots, from)
	}
	if r.isSlots || r.lazy {
		r.slots[from] = target
		return target
	}
	if target.Import {
		place, _ := target.Place()
		r.to.Graph.AddReference(format.ReferencePointer, objfile.At(from), place)
	}
	if !target.Import && target.Kind == format.RangeContent {
		if relocation.symbol > 0 {
			target.Owner += addend
		}
		r.to.Pointers = append(r.to.Pointers, objfile.Pointer{From: from, To: target.Owner})
	}
	return objfile.Entry{Owner: from}
}

// static records the pointer that the linker will write, and returns the relocation's owner.
func (r *relocationReader) static(relocation relocationEntry, patched *objfile.Section) objfile.Entry {
	if r.to.Graph != nil {
		r.addRelocation(relocation, patched)
	}
	from := relocation.offset
	if !r.to.Unlinked { // kept by --emit-relocs
		return objfile.Entry{Owner: from}
	}
	from += patched.Address
	symbol := r.symbols.at(relocation.symbol)
	if symbol.section == 0 {
		return objfile.Entry{Owner: from}
	}
	to := r.address(symbol) + uint64(relocation.addend)
	if patched.Kind == format.SectionUnwind {
		return objfile.Entry{Owner: to}
	}
	if r.file.Machine == elf.EM_X86_64 && patched.Kind == format.SectionCode && elf.R_X86_64(relocation.kind) == elf.R_X86_64_PC32 {
		to += 4 // the processor counts from the end of the field
	}
	// An addend in place is encoded in the instruction, which is not decoded here.
	// Without it, the symbol of a section does not say what the target is.
	if !r.inPlace || symbol.kind != elf.STT_SECTION {
		r.to.Pointers = append(r.to.Pointers, objfile.Pointer{From: from, To: to})
	}
	return objfile.Entry{Owner: from}
}

// relr reads the gABI's compact form: an address, and then bitmaps of the words
// after it. A bitmap whose first and last words have different owners is shared.
func (r *relocationReader) relr() {
	word := r.bin.PointerSize
	var next uint64
	for c := r.cursor(r.section); c.Len() >= word; {
		offset, entry := c.Pos(), c.Uint(word)
		if entry&1 == 0 {
			r.add(r.section, offset, word, r.dynamic(relocationEntry{offset: entry}))
			next = entry + uint64(word)
			continue
		}
		for rest := entry >> 1; rest != 0; rest &= rest - 1 {
			owner := r.dynamic(relocationEntry{offset: next + uint64(word*bits.TrailingZeros64(rest))})
			isFirst, isLast := rest == entry>>1, rest&(rest-1) == 0
			if isFirst || isLast {
				r.add(r.section, offset, word, owner)
			}
		}
		next += uint64(word * (8*word - 1))
	}
}

// The flags of a group of Android's packed relocations. The first three also name the fields of a relocation.
const (
	groupedByInfo   = 1
	groupedByStep   = 2
	groupedByAddend = 4
	groupHasAddends = 8
)

// packedFields are the fields of the latest of Android's packed relocations.
type packedFields struct {
	step   int64 // the distance from the word that the one before patches
	info   int64
	addend int64
}

// read reads the fields that the flags name.
func (f *packedFields) read(c *cursor.Cursor, flags int64) {
	if flags&groupedByStep != 0 {
		f.step = c.SLEB()
	}
	if flags&groupedByInfo != 0 {
		f.info = c.SLEB()
	}
	if flags&groupedByAddend != 0 {
		f.addend += c.SLEB()
	}
}

func (f *packedFields) symbol(pointerSize int) int {
	if pointerSize == 4 {
		return int(uint32(f.info) >> 8)
	}
	return int(uint64(f.info) >> 32)
}

// android reads the APS2 form of Bionic's linker. Relocations come in groups. A
// group's header has the fields that its members share, and each member has the rest.
func (r *relocationReader) android() {
	c := r.cursor(r.section)
	if string(c.Bytes(4)) != "APS2" {
		c.Failf("unknown packing")
	}
	left := c.SLEB()
	// A member may take no bytes in the table, but each patches a word of the file.
	if left > int64(len(r.bin.Data)/r.bin.PointerSize) {
		c.Failf("%d relocations are too many", left)
	}
	address := uint64(c.SLEB())
	var fields packedFields
	start := 0
	add := func(owner objfile.Entry) {
		r.add(r.section, start, c.Pos()-start, owner)
		start = c.Pos()
	}
	for left > 0 && c.Err() == nil {
		members, flags := c.SLEB(), c.SLEB()
		present := int64(groupedByInfo | groupedByStep | groupedByAddend)
		if flags&groupHasAddends == 0 {
			present &^= groupedByAddend
			fields.addend = 0
		}
		fields.read(&c, present&flags)
		add(objfile.HeaderEntry)
		for ; members > 0 && left > 0 && c.Err() == nil; members, left = members-1, left-1 {
			fields.read(&c, present&^flags)
			address += uint64(fields.step)
			add(r.dynamic(relocationEntry{offset: address, symbol: fields.symbol(r.bin.PointerSize), addend: fields.addend}))
		}
	}
	if err := c.Err(); err != nil {
		r.warn(fmt.Errorf("%s %w", r.section.Name, err))
	}
}
