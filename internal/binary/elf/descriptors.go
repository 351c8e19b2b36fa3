package elf

// In the first ABI of 64-bit PowerPC, a function's symbol and every pointer to it
// give the address of its descriptor in .opd. A descriptor is the address of the
// code, the address of the TOC, and an optional third word. See "Function
// Descriptors" in the 64-bit PowerPC ELF ABI Supplement 1.9.

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

const maxDescriptorSize = 24

type descriptor struct {
	address, size   uint64
	fileOffset      int64
	function        uint64
	functionSection int32
}

// descriptorTable is ordered by address.
type descriptorTable []descriptor

func (e *reader) readDescriptors() descriptorTable {
	section := slices.IndexFunc(e.file.Sections, func(s *elf.Section) bool { return s.Name == ".opd" })
	if e.file.Machine != elf.EM_PPC64 || e.bin.PointerSize != 8 || section < 0 {
		return nil
	}
	opd, image := &e.bin.Sections[section], e.bin.LoadedImage()
	var table descriptorTable
	// Descriptors differ in size, but only the first word of each points to code.
	addIfCode := func(offset, target uint64) {
		code := image.Index(target)
		if offset < uint64(opd.Size) && code != format.None && e.bin.Sections[code].Kind == format.SectionCode {
			table = append(table, descriptor{
				address: opd.Address + offset, size: min(maxDescriptorSize, uint64(opd.Size)-offset),
				fileOffset: opd.FileOffset + int64(offset), function: target, functionSection: code,
			})
		}
	}
	if relocations, ok := e.relocationsOf[section]; ok {
		symbols := e.symbolTable(int(e.file.Sections[relocations].Link))
		for r := range e.relocationTable(relocations).all() {
			if symbol := symbols.at(r.symbol); elf.R_PPC64(r.kind) == elf.R_PPC64_ADDR64 && symbol.section != 0 {
				addIfCode(r.offset, e.address(symbol)+uint64(r.addend))
			}
		}
	} else {
		for offset := uint64(0); offset+8 <= uint64(opd.Size); offset += 8 {
			if target := e.bin.Word(e.bin.Contents(opd)[offset:]); target != 0 {
				addIfCode(offset, target)
			}
		}
	}
	slices.SortStableFunc(table, func(a, b descriptor) int { return cmp.Compare(a.address, b.address) })
	for i := 1; i < len(table); i++ {
		table[i-1].size = min(table[i-1].size, table[i].address-table[i-1].address)
	}
	return table
}

// holding returns the descriptor that holds an address.
func (t descriptorTable) holding(address uint64) (descriptor, bool) {
	after := sort.Search(len(t), func(i int) bool { return t[i].address > address })
	if after == 0 || address-t[after-1].address >= t[after-1].size {
		return descriptor{}, false
	}
	return t[after-1], true
}

// metadata gives each descriptor to its function, and with it the entries from
// firstEntry on that serve the descriptor.
func (t descriptorTable) metadata(to *objfile.Metadata, firstEntry int) {
	if len(t) == 0 {
		return
	}
	for i := firstEntry; i < len(to.Entries); i++ {
		entry := &to.Entries[i]
		if d, ok := t.holding(entry.Owner); ok && !entry.Import && entry.Kind == format.RangeContent {
			entry.Owner = d.function
		}
	}
	for _, d := range t {
		to.Serves(d.fileOffset, int64(d.size), d.function)
	}
}
