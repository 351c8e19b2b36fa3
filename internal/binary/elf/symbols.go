package elf

import (
	"bytes"
	"debug/elf"
	"fmt"
	"iter"
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// symbolEntry is an entry of a symbol table, as the file has it.
type symbolEntry struct {
	name        uint32 // offset in the table's strings
	value, size uint64
	kind        elf.SymType
	local       bool
	strong      bool
	hidden      bool // its visibility keeps it from being exported
	undefined   bool
	section     int // 0 if it is undefined, absolute or common
}

// symbolTable reads entries in place. debug/elf would copy every name.
type symbolTable struct {
	e       *reader
	entries []byte
	strings []byte
	indexes []byte // SHT_SYMTAB_SHNDX, for files with very many sections
}

// symbolTable returns the table in a section, or an empty one if that has none.
func (e *reader) symbolTable(section int) *symbolTable {
	t := &symbolTable{e: e}
	sections := e.file.Sections
	if section >= len(sections) || sections[section].Type != elf.SHT_SYMTAB && sections[section].Type != elf.SHT_DYNSYM {
		return t
	}
	t.entries = e.bin.Contents(&e.bin.Sections[section])
	if link := int(sections[section].Link); link < len(sections) {
		t.strings = e.bin.Contents(&e.bin.Sections[link])
	}
	if i, ok := e.extendedIndexesOf[section]; ok {
		t.indexes = e.bin.Contents(&e.bin.Sections[i])
	}
	return t
}

// indexSymbolTables finds each table's extended section indexes, and refuses names that would be slow to read.
func (e *reader) indexSymbolTables() error {
	e.extendedIndexesOf = map[int]int{}
	budget := e.bin.NameBudget()
	for i, header := range e.file.Sections {
		if header.Type == elf.SHT_SYMTAB_SHNDX {
			e.extendedIndexesOf[int(header.Link)] = i
		}
		table := e.symbolTable(i)
		for n := range table.len() {
			offset := e.bin.ByteOrder.Uint32(table.entries[n*table.entrySize():])
			if _, err := budget.StringAt(table.strings, uint64(offset)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *reader) symbolSize() int { return 8 + 2*e.bin.PointerSize }

func (t *symbolTable) entrySize() int { return t.e.symbolSize() }

func (t *symbolTable) len() int { return len(t.entries) / t.entrySize() }

func (t *symbolTable) name(s symbolEntry) string { return cursor.StringAt(t.strings, uint64(s.name)) }

// isLocalLabel reports whether a symbol's name starts with ".L". It does not search for the name's end.
func (t *symbolTable) isLocalLabel(s symbolEntry) bool {
	return uint64(s.name) < uint64(len(t.strings)) && bytes.HasPrefix(t.strings[s.name:], []byte(".L"))
}

// at returns an entry, or an undefined symbol if the index is out of range.
func (t *symbolTable) at(i int) symbolEntry {
	if i < 0 || i >= t.len() {
		return symbolEntry{}
	}
	order := t.e.bin.ByteOrder
	c := cursor.New(t.entries[i*t.entrySize():], order)
	s := symbolEntry{name: c.U32()}
	if t.e.bin.PointerSize == 4 {
		s.value, s.size = c.Uint(4), c.Uint(4)
	}
	info, other, index := c.U8(), c.U8(), elf.SectionIndex(c.U16())
	if t.e.bin.PointerSize == 8 {
		s.value, s.size = c.U64(), c.U64()
	}
	s.kind, s.local = elf.ST_TYPE(info), elf.ST_BIND(info) == elf.STB_LOCAL
	s.strong = elf.ST_BIND(info) == elf.STB_GLOBAL
	s.hidden = elf.ST_VISIBILITY(other) == elf.STV_HIDDEN
	s.undefined = index == elf.SHN_UNDEF
	switch {
	case s.undefined:
	case t.e.rebuilt && index < elf.SHN_LORESERVE: // the index is one of the lost table
		s.section = t.e.rebuiltSectionOf(s)
	case index < elf.SHN_LORESERVE:
		s.section = int(index)
	case index == elf.SHN_XINDEX && 4*i+4 <= len(t.indexes):
		s.section = int(order.Uint32(t.indexes[4*i:]))
	}
	if s.section >= len(t.e.file.Sections) {
		s.section = 0
	}
	return s
}

func (t *symbolTable) all() iter.Seq2[int, symbolEntry] {
	return func(yield func(int, symbolEntry) bool) {
		for i := range t.len() {
			if !yield(i, t.at(i)) {
				return
			}
		}
	}
}

// address returns where a defined symbol starts.
func (e *reader) address(s symbolEntry) uint64 {
	address := s.value
	if e.file.Type == elf.ET_REL {
		address += e.file.Sections[s.section].Addr
	} else if s.kind == elf.STT_TLS {
		address += e.bin.ThreadLocal
	}
	// Bit 0 selects Thumb or microMIPS.
	if s.isFunction() && (e.file.Machine == elf.EM_ARM || e.file.Machine == elf.EM_MIPS) {
		address &^= 1
	}
	return address
}

func (s symbolEntry) isFunction() bool { return s.kind == elf.STT_FUNC || s.kind == elf.STT_GNU_IFUNC }

// Symbols returns the named symbols. For a stripped binary it adds the bounds of
// the functions that the unwind tables describe.
func (e *reader) Symbols(warn func(error)) []objfile.Symbol {
	if e.file.SectionByType(elf.SHT_SYMTAB) != nil {
		return e.namedSymbols(warn)
	}
	return append(e.namedSymbols(warn), e.unwindSymbols()...)
}

// namedSymbols reads the full symbol table, or failing that the dynamic one.
func (e *reader) namedSymbols(warn func(error)) []objfile.Symbol {
	var table *symbolTable
	for i, s := range e.file.Sections {
		if e.bin.Sections[i].Size > 0 && (s.Type == elf.SHT_SYMTAB || s.Type == elf.SHT_DYNSYM && table == nil) {
			table = e.symbolTable(i)
		}
	}
	if table == nil {
		return nil
	}
	symbols := make([]objfile.Symbol, 0, table.len())
	files, unnamed := e.fileTracker(), 0
	for _, s := range table.all() {
		name := table.name(s)
		file := files.next(s, name)
		if uint64(s.name) >= uint64(len(table.strings)) && s.name != 0 {
			unnamed++
		}
		if symbol, ok := e.convertSymbol(s, name); ok {
			symbol.File = file
			symbols = append(symbols, symbol)
		}
	}
	if unnamed > 0 {
		warn(fmt.Errorf("the names of %d symbols lie outside the string table", unnamed))
	}
	return symbols
}

// markers returns the defined symbols that have no size and are not functions. For a section that is
// named like a C identifier it adds __start_NAME, which the linker defines even if it was stripped later.
func (e *reader) markers() map[string]uint64 {
	markers := map[string]uint64{}
	for i := range e.file.Sections {
		if s := &e.bin.Sections[i]; s.Loaded && s.Name != "" && !strings.ContainsAny(s.Name, ".-$ ") {
			markers["__start_"+s.Name] = s.Address
		}
	}
	for i, header := range e.file.Sections {
		if header.Type != elf.SHT_SYMTAB {
			continue
		}
		table := e.symbolTable(i)
		for _, s := range table.all() {
			if !s.undefined && s.size == 0 && (s.kind == elf.STT_NOTYPE || s.kind == elf.STT_OBJECT) {
				markers[table.name(s)] = e.address(s)
			}
		}
		break
	}
	return markers
}

// labelsExceptionTable recognises the name that LLVM gives to a function's exception table.
func labelsExceptionTable(name string) bool { return strings.HasPrefix(name, "GCC_except_table") }

// convertSymbol returns false for symbols that say nothing about the bytes: imports, and the labels that compilers make.
func (e *reader) convertSymbol(s symbolEntry, name string) (objfile.Symbol, bool) {
	section := e.file.Sections[s.section]
	if s.section == 0 || name == "" || section.Flags&elf.SHF_ALLOC == 0 || s.kind == elf.STT_SECTION {
		return objfile.Symbol{}, false
	}
	inCode := section.Flags&elf.SHF_EXECINSTR != 0
	symbol := objfile.Symbol{
		Name: name, Address: e.address(s), Size: s.size, Section: int32(s.section), Local: s.local, Strong: s.strong,
		Data:  !s.isFunction() && (s.kind != elf.STT_NOTYPE || !inCode),
		Thumb: e.file.Machine == elf.EM_ARM && s.isFunction() && s.value&1 != 0,
	}
	offset := symbol.Address - section.Addr
	switch {
	case offset > section.Size, offset == section.Size && (s.size > 0 || s.isFunction()):
		return objfile.Symbol{}, false
	case s.kind == elf.STT_NOTYPE && name[0] == '$', strings.HasPrefix(name, ".L"), labelsExceptionTable(name):
		return objfile.Symbol{}, false // mapping symbols and local labels
	case s.kind == elf.STT_NOTYPE && s.local && s.size == 0 && strings.Contains(name, "."):
		return objfile.Symbol{}, false // NASM's local labels
	case offset == section.Size:
		symbol.Role, symbol.Data = objfile.Marker, true
	case s.size == 0 && !s.isFunction() && !strings.HasPrefix(name, "go:"): // Go's markers name the data after them.
		symbol.Role = objfile.Marker // An object with the size 0 may really be empty.
		if s.kind == elf.STT_NOTYPE {
			symbol.Role = objfile.LabelRole(name, inCode, s.local)
		}
		symbol.Data = symbol.Data || symbol.Role == objfile.Marker
	case s.isFunction() && e.file.Machine == elf.EM_PPC64 && !inCode:
		d, ok := e.descriptors().holding(symbol.Address)
		symbol.Address, symbol.Section = d.function, d.functionSection
		return symbol, ok
	}
	return symbol, true
}
