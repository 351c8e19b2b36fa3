package elf

import (
	"debug/elf"
	"fmt"
	"strings"

	"github.com/binsize/binsize/internal/binary/objfile"
)

// symbolSection gives each entry of a symbol table, and its name, to the symbol.
func (t *tableReader) symbolSection(i int, s *objfile.Section) {
	table := t.symbolTable(i)
	if table.len() == 0 {
		return
	}
	names := &objfile.Section{}
	if len(table.strings) > 0 {
		names = &t.bin.Sections[t.file.Sections[i].Link]
	}
	owners := make([]objfile.Entry, table.len())
	for n, symbol := range table.all() {
		name := table.name(symbol)
		owners[n] = t.symbolOwner(symbol, name)
		firstEntry := len(t.to.Entries)
		t.add(s, n*table.entrySize(), table.entrySize(), owners[n])
		if name != "" || n == 0 {
			t.add(names, int(symbol.name), len(name)+1, owners[n])
		}
		if labelsExceptionTable(name) {
			for entry := firstEntry; entry < len(t.to.Entries); entry++ {
				t.tableLabels = append(t.tableLabels, entry)
			}
		}
		if name == "__global_pointer$" {
			t.to.Anchor = symbol.value
		}
	}
	t.bySymbol[i] = owners
}

// assignTableLabels gives the label of each exception table to the table's function.
func (t *tableReader) assignTableLabels() {
	if len(t.tableLabels) == 0 {
		return
	}
	functionOf := make(map[uint64]uint64, len(t.handlers))
	for _, table := range t.handlers {
		functionOf[table.Address] = table.Function
	}
	for _, i := range t.tableLabels {
		entry := &t.to.Entries[i]
		if function, ok := functionOf[entry.Owner]; ok && !entry.Import {
			entry.Owner = function
		}
	}
}

func (t *tableReader) symbolOwner(s symbolEntry, name string) objfile.Entry {
	if s.undefined && name != "" && !s.local {
		name, _, _ = strings.Cut(name, "@") // .symtab adds the version
		index, ok := t.imports[name]
		if !ok {
			index = t.to.AddImport(name)
			t.imports[name] = index
		}
		return objfile.ImportEntry(index)
	}
	section := t.file.Sections[s.section]
	isMarker := s.kind == elf.STT_NOTYPE && s.size == 0 && !s.local && section.Flags&elf.SHF_EXECINSTR == 0
	if s.section == 0 || section.Flags&elf.SHF_ALLOC == 0 || isMarker || s.kind == elf.STT_SECTION && !t.to.Unlinked {
		return objfile.HeaderEntry
	}
	if t.bin.Sections[s.section].Overlaps {
		return objfile.SharedEntry // its address is also that of something else
	}
	return objfile.Entry{Owner: t.address(s)}
}

// perSymbol reads an array that has an element for each of some symbols.
func (t *tableReader) perSymbol(s *objfile.Section, offset, size int, symbols []objfile.Entry) {
	for i, owner := range symbols {
		t.add(s, offset+i*size, size, owner)
	}
}

// hash reads the gABI's hash table: two counts, the buckets, and a link for each symbol.
func (t *tableReader) hash(s *objfile.Section, symbols []objfile.Entry, entrySize uint64) {
	c := t.cursor(s)
	word := 4
	if entrySize == 8 {
		word = 8
	}
	buckets := c.Count(c.Uint(word), word)
	t.hashTable(s, c.Err(), 2*word, buckets*word)
	if c.Err() == nil {
		t.perSymbol(s, (2+buckets)*word, word, symbols)
	}
}

// gnuHash reads GNU's: four counts, a Bloom filter, the buckets, and the hash of each defined symbol.
func (t *tableReader) gnuHash(s *objfile.Section, symbols []objfile.Entry) {
	const headerSize = 16
	c := t.cursor(s)
	buckets, first := c.Count(uint64(c.U32()), 4), c.U32()
	shared := 4*buckets + t.bin.PointerSize*c.Count(uint64(c.U32()), t.bin.PointerSize)
	t.hashTable(s, c.Err(), headerSize, shared)
	if c.Err() == nil && uint64(first) < uint64(len(symbols)) {
		t.perSymbol(s, headerSize+shared, 4, symbols[first:])
	}
}

// hashTable marks the parts of a hash table that belong to no one symbol.
func (t *tableReader) hashTable(s *objfile.Section, err error, headerSize, sharedSize int) {
	if err != nil {
		t.warn(fmt.Errorf("%s %w", s.Name, err))
		return
	}
	t.add(s, 0, headerSize, objfile.HeaderEntry)
	t.add(s, headerSize, sharedSize, objfile.SharedEntry)
}
