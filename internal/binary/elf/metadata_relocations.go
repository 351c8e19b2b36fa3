package elf

import (
	"debug/elf"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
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
	if r.lazy {
		r.lazySlots = append(r.lazySlots, from)
	}
	if r.isSlots || r.lazy {
		r.slots[from] = target
		return target
	}
	if !target.Import && target.Kind == format.RangeContent {
		if relocation.symbol > 0 {
			target.Owner += addend
		}
		r.to.Pointers = append(r.to.Pointers, objfile.Pointer{From: from, To: target.Owner})
	}
	return objfile.Entry{Owner: from}
}

// static is dynamic for a relocation that the linker reads, as in an object file.
func (r *relocationReader) static(relocation relocationEntry, patched *objfile.Section) objfile.Entry {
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
	// Where an addend is in place depends on the instruction, so a section's symbol says too little.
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
			if rest == entry>>1 || rest&(rest-1) == 0 {
				r.add(r.section, offset, word, owner)
			}
		}
		next += uint64(word * (8*word - 1))
	}
}

// android reads the APS2 form of Bionic's linker: groups of relocations, each
// with the fields that its members have in common.
func (r *relocationReader) android() {
	const sameInfo, sameStep, sameAddend, hasAddend = 1, 2, 4, 8
	c := r.cursor(r.section)
	if string(c.Bytes(4)) != "APS2" {
		c.Failf("unknown packing")
	}
	left := c.SLEB()
	// Members may take no room, but each patches a word of the file.
	if left > int64(len(r.bin.Data)/r.bin.PointerSize) {
		c.Failf("%d relocations are too many", left)
	}
	relocation := relocationEntry{offset: uint64(c.SLEB())}
	var step, info int64
	read := func(fields int64) {
		if fields&sameStep != 0 {
			step = c.SLEB()
		}
		if fields&sameInfo != 0 {
			info = c.SLEB()
		}
		if fields&sameAddend != 0 {
			relocation.addend += c.SLEB()
		}
	}
	for start := 0; left > 0 && c.Err() == nil; {
		members, flags := c.SLEB(), c.SLEB()
		fields := int64(sameInfo | sameStep | sameAddend)
		if flags&hasAddend == 0 {
			relocation.addend, fields = 0, sameInfo|sameStep
		}
		read(fields & flags)
		r.add(r.section, start, c.Pos()-start, objfile.HeaderEntry)
		for start = c.Pos(); members > 0 && left > 0 && c.Err() == nil; members, left, start = members-1, left-1, c.Pos() {
			read(fields &^ flags)
			relocation.offset += uint64(step)
			if relocation.symbol = int(uint64(info) >> 32); r.bin.PointerSize == 4 {
				relocation.symbol = int(uint32(info) >> 8)
			}
			r.add(r.section, start, c.Pos()-start, r.dynamic(relocation))
		}
	}
	if err := c.Err(); err != nil {
		r.warn(fmt.Errorf("%s %w", r.section.Name, err))
	}
}
