package macho

// The symbol table and the debug map in it: <mach-o/nlist.h> and <mach-o/stab.h>.

import (
	"cmp"
	"debug/macho"
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/names/srcpath"
)

const (
	symbolStabMask  = 0xe0
	symbolTypeMask  = 0x0e
	symbolUndefined = 0x00
	symbolInSection = 0x0e
	symbolExternal  = 0x01
	symbolThumb     = 0x08 // in the description
	symbolWeak      = 0x80 // in the description

	stabGlobal        = 0x20
	stabFunction      = 0x24
	stabStatic        = 0x26
	stabBeginFunction = 0x2e
	stabEndFunction   = 0x4e
	stabSource        = 0x64
	stabObject        = 0x66
)

// nlist is an entry of the symbol table.
type nlist struct {
	raw         string // the name as it is stored
	nameOffset  uint32
	kind        uint8
	section     uint8 // counted from 1
	description uint16
	value       uint64
}

func (n *nlist) is(kind uint8) bool { return n.kind&(symbolStabMask|symbolTypeMask) == kind }
func (n *nlist) name() string       { return symbolName(n.raw) }

// symbolName removes the leading underscore from a stored name. It also gives the
// initial value of a thread-local variable the name of the variable.
func symbolName(raw string) string {
	return strings.TrimSuffix(strings.TrimPrefix(raw, "_"), "$tlv$init")
}

// isLabel reports whether the assembler made the name up. Such a symbol is left
// out, so that its bytes go to the code that uses them.
func (n *nlist) isLabel() bool {
	return n.raw == "" || n.kind&symbolExternal == 0 && (n.raw[0] == 'l' || n.raw[0] == 'L' || strings.HasPrefix(n.raw, "GCC_except_table"))
}

// role tells a label in assembly from a function. Compilers put an underscore before
// a function's name, and the names that lack one have punctuation, as in "-[Shape area]".
func (n *nlist) role(s *objfile.Section) objfile.Role {
	if s.Kind == format.SectionCode && n.kind&symbolExternal == 0 && n.raw[0] != '_' && !strings.ContainsAny(n.raw, " .:<$") {
		return objfile.Label
	}
	return objfile.Definition
}

func (f *reader) symbolSize() int  { return 8 + f.PointerSize }
func (f *reader) symbolCount() int { return len(f.symtab.Data) / f.symbolSize() }

func (f *reader) symbol(i int) nlist {
	c := cursor.New(f.symtab.Data[i*f.symbolSize():], f.ByteOrder)
	n := nlist{nameOffset: c.U32(), kind: c.U8(), section: c.U8(), description: c.U16(), value: c.Uint(f.PointerSize)}
	if n.is(symbolInSection) {
		n.value += f.shift
	}
	if n.nameOffset != 0 {
		n.raw = cursor.StringAt(f.strtab.Data, uint64(n.nameOffset))
	}
	return n
}

// checkSymbolNames refuses names that would be slow to read.
func (f *reader) checkSymbolNames() error {
	budget := f.NameBudget()
	for i := range f.symbolCount() {
		offset := f.ByteOrder.Uint32(f.symtab.Data[i*f.symbolSize():])
		if _, err := budget.StringAt(f.strtab.Data, uint64(offset)); err != nil {
			return err
		}
	}
	return nil
}

func (f *reader) nlists() iter.Seq2[int, nlist] {
	return func(yield func(int, nlist) bool) {
		for i := range f.symbolCount() {
			if !yield(i, f.symbol(i)) {
				return
			}
		}
	}
}

// Symbols merges the symbol table, the exports and the function starts. None of them has sizes.
func (f *reader) Symbols(warn func(error)) []objfile.Symbol {
	sources := map[uint64]string{}
	for _, object := range f.debugMap() {
		for _, s := range object.Symbols {
			sources[s.Address] = cmp.Or(object.Source, object.Path)
		}
	}
	var symbols []objfile.Symbol
	known := map[uint64]bool{}
	add := func(s objfile.Symbol) {
		// Markers such as _mh_execute_header lie outside the section that they name.
		if i := f.sectionAt(s.Address); i >= 0 {
			s.Section, s.Data, s.File = int32(i), f.Sections[i].Kind != format.SectionCode, sources[s.Address]
			symbols, known[s.Address] = append(symbols, s), true
		}
	}
	for _, n := range f.nlists() {
		if !n.is(symbolInSection) || n.isLabel() || n.section == 0 {
			continue
		}
		section, external := int(n.section)-1, n.kind&symbolExternal != 0
		switch {
		case section == f.sectionAt(n.value):
			add(objfile.Symbol{
				Name: n.name(), Address: n.value, Local: !external, Role: n.role(&f.Sections[section]),
				Strong: external && n.description&symbolWeak == 0, Thumb: n.description&symbolThumb != 0,
			})
		case section == f.sectionAt(n.value-1) && f.fileType != macho.TypeObj: // It lies at the end of its section.
			symbols = append(symbols, objfile.Symbol{Name: n.name(), Address: n.value, Section: int32(section), Data: true, Role: objfile.Marker})
		}
	}
	err := f.walkExports(func(node *exportNode) {
		if node.defined && !known[node.address] {
			add(objfile.Symbol{Name: symbolName(string(node.name)), Address: node.address})
		}
	})
	if err != nil {
		warn(fmt.Errorf("export trie: %w", err))
	}
	f.walkFunctionStarts(func(address uint64, thumb bool, _, _ int) {
		if !known[address] {
			add(objfile.Symbol{Address: address, Local: true, Thumb: thumb})
		}
	})
	return symbols
}

// walkFunctionStarts visits each function's address, with the bytes of the table that give it.
func (f *reader) walkFunctionStarts(visit func(address uint64, thumb bool, from, to int)) {
	c := f.cursor(f.functionStarts)
	for address := f.BaseAddress; c.Len() > 0; {
		from, delta := c.Pos(), c.ULEB()
		if delta == 0 {
			return
		}
		address += delta
		if f.cpu == macho.CpuArm {
			visit(address&^1, address&1 != 0, from, c.Pos())
		} else {
			visit(address, false, from, c.Pos())
		}
	}
}

// definitions returns the address of each symbol, by its stored name. An external one hides a local one.
func (f *reader) definitions() map[string]uint64 {
	addresses := map[string]uint64{}
	for _, n := range f.nlists() {
		if _, seen := addresses[n.raw]; n.is(symbolInSection) && (!seen || n.kind&symbolExternal != 0) {
			addresses[n.raw] = n.value
		}
	}
	return addresses
}

// debugMap reads the stabs. For each object file they list the folder and the
// name of its source, its own path, and its symbols. A source stab without a name ends the list.
func (f *reader) debugMap() []objfile.LinkedObject {
	var objects []objfile.LinkedObject
	var current map[string]objfile.LinkedSymbol
	var source, function string
	globals := sync.OnceValue(f.definitions)
	for _, n := range f.nlists() {
		switch {
		case n.kind == stabSource && n.raw == "":
			current, source = nil, ""
		case n.kind == stabSource:
			source = srcpath.Join(source, n.raw)
		case n.kind == stabObject:
			current = map[string]objfile.LinkedSymbol{}
			objects = append(objects, objfile.LinkedObject{Path: n.raw, Source: source, Modified: int64(n.value), Symbols: current})
		case current == nil:
		case n.kind == stabFunction && n.raw == "":
			if s, ok := current[function]; ok {
				current[function] = objfile.LinkedSymbol{Address: s.Address, Size: n.value}
			}
			function = ""
		case n.isLabel():
		case n.kind == stabFunction || n.kind == stabStatic:
			function = strings.TrimPrefix(n.raw, "_") // the initial value of a thread-local variable keeps its suffix
			current[function] = objfile.LinkedSymbol{Address: n.value}
		case n.kind == stabGlobal: // has no address of its own
			if address, ok := globals()[n.raw]; ok {
				current[n.name()] = objfile.LinkedSymbol{Address: address}
			}
		}
	}
	return objects
}
