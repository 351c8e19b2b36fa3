package elf

import (
	"debug/elf"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// addRoots records what the loader, the processor or other modules use.
func (t *tableReader) addRoots() {
	// A library without an entry point gives 0, but a boot loader may really start there.
	// Only section headers can show that 0 is the address of code, and not of the ELF header.
	if !t.bin.Unlinked && (t.file.Entry != 0 || !t.rebuilt) {
		t.addFunctionRoot(format.RootEntry, t.entryPoint())
	}
	tags, _ := t.dynamicSection()
	if address, ok := tags[elf.DT_INIT]; ok {
		t.addFunctionRoot(format.RootInitializer, address)
	}
	if address, ok := tags[elf.DT_FINI]; ok {
		t.addFunctionRoot(format.RootFinalizer, address)
	}
	for i, header := range t.file.Sections {
		const retain elf.SectionFlag = 0x200000 // SHF_GNU_RETAIN
		s := &t.bin.Sections[i]
		listKind, isList := functionListKind(header)
		switch {
		case header.Type == elf.SHT_DYNSYM, header.Type == elf.SHT_SYMTAB && t.bin.Unlinked:
			t.addExports(i)
		case !s.Loaded || s.Size == 0:
		case isList:
			t.addFunctionList(listKind, s)
		case header.Flags&retain != 0 && t.bin.Unlinked: // a linker may merge the flag into all of .text
			t.to.Graph.AddRoot(format.RootRuntime, objfile.At(s.Address), uint64(s.Size))
		default:
			if size := t.vectorTableSize(s); size > 0 {
				t.to.Graph.AddRoot(format.RootVector, objfile.At(s.Address), size)
			}
		}
	}
}

// entryPoint returns the address at which the entry point runs. A kernel states the physical address at which it is loaded.
func (t *tableReader) entryPoint() uint64 {
	entry := t.file.Entry
	for _, segment := range t.file.Progs {
		if !t.image.IsCode(entry&^1) && segment.Type == elf.PT_LOAD && entry-segment.Paddr < segment.Filesz {
			return entry - segment.Paddr + segment.Vaddr
		}
	}
	return entry
}

// addFunctionRoot records the function that a function pointer leads to.
func (t *tableReader) addFunctionRoot(kind format.RootKind, pointer uint64) {
	if d, ok := t.descriptors().holding(pointer); ok {
		pointer = d.function
	}
	if t.file.Machine == elf.EM_ARM || t.file.Machine == elf.EM_MIPS {
		pointer &^= 1 // bit 0 selects Thumb or microMIPS
	}
	if t.image.IsCode(pointer) {
		t.to.Graph.AddRoot(kind, objfile.At(pointer), 0)
	}
}

// addExports records the symbols of a table that other modules can use.
func (t *tableReader) addExports(section int) {
	table := t.symbolTable(section)
	for _, s := range table.all() {
		if s.local {
			continue
		}
		symbol, ok := t.convertSymbol(s, table.name(s))
		startsFile := objfile.IsEmbeddedFile(symbol.Name) && strings.HasSuffix(symbol.Name, "_start")
		if ok && (symbol.Role != objfile.Marker || startsFile) && !t.bin.Sections[symbol.Section].Overlaps {
			t.to.Graph.AddRoot(format.RootExport, objfile.At(symbol.Address), 0)
		}
	}
}

// functionListKind recognises a list of functions that run before or after main.
func functionListKind(s *elf.Section) (format.RootKind, bool) {
	switch {
	case s.Type == elf.SHT_INIT_ARRAY, s.Type == elf.SHT_PREINIT_ARRAY, strings.HasPrefix(s.Name, ".ctors"):
		return format.RootInitializer, true
	case s.Type == elf.SHT_FINI_ARRAY, strings.HasPrefix(s.Name, ".dtors"):
		return format.RootFinalizer, true
	}
	return 0, false
}

// addFunctionList records each function of a list. In an object file, or under
// a name of the linker script's own, the list itself is the root.
func (t *tableReader) addFunctionList(kind format.RootKind, s *objfile.Section) {
	if t.bin.Unlinked || !holdsSlots(s) {
		t.to.Graph.AddRoot(kind, objfile.At(s.Address), uint64(s.Size))
		return
	}
	for offset := int64(0); offset < s.Size; offset += int64(t.bin.PointerSize) {
		address := s.Address + uint64(offset)
		target, relocated := t.slots[address]
		if !relocated {
			target.Owner = t.image.Pointer(address)
		}
		if !target.Import && target.Owner != 0 {
			t.addFunctionRoot(kind, target.Owner)
		}
	}
}

// vectorSections are the names that vendors' start-up code gives to the vector table.
var vectorSections = []string{".isr_vector", ".vectors", ".vector_table", ".interrupt_vector", ".interrupts", ".intvec"}

// vectorTableSize returns the size of the vector table that a section starts with, or 0.
func (t *tableReader) vectorTableSize(s *objfile.Section) uint64 {
	if slices.Contains(vectorSections, s.Name) {
		return uint64(s.Size)
	}
	// Many linker scripts put a Cortex-M's table at the start of .text. It holds the
	// initial stack pointer, the entry point, and then a Thumb address or 0 for each handler.
	c := t.cursor(s)
	c.Skip(4)
	if t.file.Machine != elf.EM_ARM || !t.bin.Standalone || uint64(c.U32()) != t.file.Entry|1 {
		return 0
	}
	size := uint64(c.Pos())
	for c.Len() >= 4 {
		// The reserved entries may hold other things, such as the checksum that NXP's boot ROM wants.
		const firstReserved, lastReserved = 7, 10
		index, handler := c.Pos()/4, uint64(c.U32())
		switch {
		case handler&1 != 0 && t.image.IsCode(handler):
			size = uint64(c.Pos())
		case handler != 0 && (index < firstReserved || index > lastReserved):
			return size
		}
	}
	return size
}

// indirectFunctionTypes has each processor's R_*_IRELATIVE.
var indirectFunctionTypes = map[elf.Machine]uint32{
	elf.EM_X86_64:    uint32(elf.R_X86_64_IRELATIVE),
	elf.EM_386:       uint32(elf.R_386_IRELATIVE),
	elf.EM_ARM:       uint32(elf.R_ARM_IRELATIVE),
	elf.EM_AARCH64:   uint32(elf.R_AARCH64_IRELATIVE),
	elf.EM_PPC64:     uint32(elf.R_PPC64_IRELATIVE),
	elf.EM_LOONGARCH: uint32(elf.R_LARCH_IRELATIVE),
	elf.EM_RISCV:     58,
	elf.EM_S390:      61,
}

func (e *reader) isIndirectFunction(r relocationEntry) bool {
	return r.symbol == 0 && r.kind != 0 && r.kind == indirectFunctionTypes[e.file.Machine]
}

// addRelocation records a relocation that the linker reads. Markers such as
// R_RISCV_RELAX name no symbol, and so are left out.
func (r *relocationReader) addRelocation(entry relocationEntry, patched *objfile.Section) {
	if entry.kind == 0 || entry.symbol <= 0 || entry.symbol >= len(r.owners) {
		return
	}
	symbol := r.symbols.at(entry.symbol)
	relocation := objfile.Relocation{
		From: entry.offset, Addend: entry.addend,
		Section: symbol.kind == elf.STT_SECTION || r.symbols.isLocalLabel(symbol),
		InPlace: r.inPlace,
	}
	if r.bin.Unlinked {
		relocation.From += patched.Address
	}
	owner, section := r.owners[entry.symbol], &r.bin.Sections[symbol.section]
	switch {
	case owner.Import:
		relocation.Symbol, _ = owner.Place()
	case section.Loaded && !section.Overlaps: // thread-local zero-fill has no addresses of its own
		relocation.Symbol = objfile.At(r.address(symbol))
	default:
		return
	}
	r.to.Graph.Relocations = append(r.to.Graph.Relocations, relocation)
}
