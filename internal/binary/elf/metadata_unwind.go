package elf

import (
	"debug/elf"
	"iter"
	"slices"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/ehframe"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// unwindFixups has each processor's relocation for a 32-bit distance, which is
// how unwind tables in an object file refer to code.
var unwindFixups = map[elf.Machine]uint32{
	elf.EM_X86_64:    uint32(elf.R_X86_64_PC32),
	elf.EM_386:       uint32(elf.R_386_PC32),
	elf.EM_ARM:       uint32(elf.R_ARM_PREL31),
	elf.EM_AARCH64:   uint32(elf.R_AARCH64_PREL32),
	elf.EM_RISCV:     uint32(elf.R_RISCV_32_PCREL),
	elf.EM_LOONGARCH: uint32(elf.R_LARCH_32_PCREL),
	elf.EM_MIPS:      uint32(elf.R_MIPS_PC32),
	elf.EM_PPC:       uint32(elf.R_PPC_REL32),
	elf.EM_PPC64:     uint32(elf.R_PPC64_REL32),
	elf.EM_S390:      uint32(elf.R_390_PC32),
}

// linkedUnwind returns the contents of an unwind table, relocated if this is an object file.
func (e *reader) linkedUnwind(section int) []byte {
	s := &e.bin.Sections[section]
	data := e.bin.Contents(s)
	table, ok := e.relocationsOf[section]
	if !ok {
		return data
	}
	data = slices.Clone(data)
	symbols := e.symbolTable(int(e.file.Sections[table].Link))
	for r := range e.relocationTable(table).all() {
		if r.kind == unwindFixups[e.file.Machine] && r.offset < uint64(len(data)) && len(data[r.offset:]) >= 4 {
			value := e.bin.ByteOrder.Uint32(data[r.offset:]) + uint32(e.address(symbols.at(r.symbol))+uint64(r.addend)-s.Address-r.offset)
			if e.file.Machine == elf.EM_ARM {
				value &^= 1 << 31
			}
			e.bin.ByteOrder.PutUint32(data[r.offset:], value)
		}
	}
	return data
}

func (e *reader) isARMIndex(section int) bool {
	return e.file.Machine == elf.EM_ARM && e.file.Sections[section].Type == shtARMExidx
}

const armIndexEntrySize = 8

// armEntries yields the offset of each entry of .ARM.exidx, with its function and
// its part of .ARM.extab, if any. See the Exception Handling ABI for the Arm Architecture, section 6.
func (e *reader) armEntries(section int) iter.Seq2[int, ehframe.ExceptionTable] {
	const cannotUnwind = 1
	base := uint32(e.bin.Sections[section].Address)
	prel31 := func(v uint32, offset int) uint64 { return uint64(base + uint32(offset) + uint32(int32(v<<1)>>1)) }
	return func(yield func(int, ehframe.ExceptionTable) bool) {
		for c := cursor.New(e.linkedUnwind(section), e.bin.ByteOrder); c.Len() >= armIndexEntrySize; {
			offset := c.Pos()
			entry := ehframe.ExceptionTable{Function: prel31(c.U32(), offset) &^ 1}
			if second := c.U32(); second != cannotUnwind && second>>31 == 0 {
				entry.Address = prel31(second, offset+4)
			}
			if !yield(offset, entry) {
				return
			}
		}
	}
}

func (t *tableReader) armIndex(section int, s *objfile.Section) {
	for offset, entry := range t.armEntries(section) {
		owner := objfile.Entry{Owner: entry.Function}
		if !t.image.IsCode(entry.Function) {
			owner = objfile.HeaderEntry // the linker's mark of where the code ends
		}
		t.add(s, offset, armIndexEntrySize, owner)
		if entry.Address != 0 {
			t.handlers = append(t.handlers, entry)
		}
	}
}

// unwindSymbols returns the functions that the unwind tables know of, without names.
func (e *reader) unwindSymbols() []objfile.Symbol {
	if e.bin.Unlinked {
		return nil
	}
	var symbols []objfile.Symbol
	image := e.bin.LoadedImage()
	for i := range e.file.Sections {
		switch s := &e.bin.Sections[i]; {
		case s.Name == ".eh_frame":
			symbols = append(symbols, ehframe.Symbols(e.bin, s)...)
		case e.isARMIndex(i):
			for _, entry := range e.armEntries(i) {
				symbols = image.AppendBounds(symbols, entry.Function, 0)
			}
		}
	}
	// The tables do not say which instruction set a function is in; the entry point is the best hint.
	if e.file.Machine == elf.EM_ARM && e.file.Entry&1 != 0 {
		for i := range symbols {
			symbols[i].Thumb = true
		}
	}
	return slices.DeleteFunc(symbols, func(s objfile.Symbol) bool { return isPLT(&e.bin.Sections[s.Section]) })
}
