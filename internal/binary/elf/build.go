package elf

import (
	"debug/elf"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
)

// relativeTypes has the R_*_RELATIVE of each processor for which a linker can write RELR.
var relativeTypes = map[elf.Machine]uint32{
	elf.EM_X86_64:    uint32(elf.R_X86_64_RELATIVE),
	elf.EM_386:       uint32(elf.R_386_RELATIVE),
	elf.EM_ARM:       uint32(elf.R_ARM_RELATIVE),
	elf.EM_AARCH64:   uint32(elf.R_AARCH64_RELATIVE),
	elf.EM_PPC64:     uint32(elf.R_PPC64_RELATIVE),
	elf.EM_RISCV:     uint32(elf.R_RISCV_RELATIVE),
	elf.EM_LOONGARCH: uint32(elf.R_LARCH_RELATIVE),
}

// relrSaving returns by how many bytes the dynamic relocations would shrink if the linker packed them as RELR.
// That form holds only relative relocations of aligned words.
func (e *reader) relrSaving() int64 {
	relative, ok := relativeTypes[e.file.Machine]
	if !ok || !e.canUseRELR() {
		return 0
	}
	word := uint64(e.bin.PointerSize)
	var addresses []uint64
	var tableBytes int64
	for i, header := range e.file.Sections {
		if !isRelocationTable(header.Type) || !e.bin.Sections[i].Loaded {
			continue
		}
		for relocation := range e.relocationTable(i).all() {
			if relocation.kind == relative && relocation.offset%word == 0 {
				addresses = append(addresses, relocation.offset)
				tableBytes += int64(relocation.entrySize)
			}
		}
	}
	slices.Sort(addresses)
	return max(0, tableBytes-relrWords(addresses, word)*int64(word))
}

// canUseRELR is false if the binary has that form already, or relocates itself as a boot
// loader does. The linker then neither lists libraries nor marks memory to protect afterwards.
func (e *reader) canUseRELR() bool {
	if e.file.SectionByType(shtRELR) != nil || e.file.SectionByType(shtAndroidRELR) != nil {
		return false
	}
	tags, _ := e.dynamicSection()
	_, needsLibraries := tags[elf.DT_NEEDED]
	return needsLibraries || e.program(elf.PT_GNU_RELRO) != nil
}

// relrWords returns the length of the RELR table for some sorted addresses. An entry is
// an address, or a bitmap of the next 31 or 63 words after those that the last entry covers.
func relrWords(addresses []uint64, word uint64) int64 {
	bitmapSpan := (8*word - 1) * word
	var words int64
	for i := 0; i < len(addresses); {
		next := addresses[i] + word
		words++
		i++
		for i < len(addresses) && addresses[i]-next < bitmapSpan {
			for i < len(addresses) && addresses[i]-next < bitmapSpan {
				i++
			}
			words++
			next += bitmapSpan
		}
	}
	return words
}

// hidesSymbols reports whether the build keeps global functions out of the dynamic
// symbol table. In a library the linker makes those local: lld and gold keep their
// visibility, and GNU ld lists them under a file without a name. The result is null
// for a stripped binary, unless symbol versions show that it has a version script.
func (e *reader) hidesSymbols() format.Optional[bool] {
	if e.file.SectionByType(elf.SHT_GNU_VERDEF) != nil {
		return format.Some(true)
	}
	if e.file.SectionByType(elf.SHT_SYMTAB) == nil {
		return format.Optional[bool]{}
	}
	global, exported := e.countGlobalFunctions(elf.SHT_SYMTAB), e.countGlobalFunctions(elf.SHT_DYNSYM)
	// A few hidden functions may come from a static library.
	return format.Some(exported == 0 || 20*(global-exported) > exported)
}

// countGlobalFunctions counts the functions in a symbol table that were global in their object files.
// In a program it leaves out the hidden ones, which say nothing about whether it exports the rest.
func (e *reader) countGlobalFunctions(kind elf.SectionType) int {
	section := slices.IndexFunc(e.file.Sections, func(s *elf.Section) bool { return s.Type == kind })
	if section < 0 {
		return 0
	}
	table := e.symbolTable(section)
	isLibrary := e.program(elf.PT_INTERP) == nil
	count, inNamelessFile := 0, false
	for _, s := range table.all() {
		switch {
		case s.kind == elf.STT_FILE:
			inNamelessFile = table.name(s) == ""
		case !s.isFunction() || s.undefined:
		case !isLibrary && (s.local || s.hidden):
		case (!s.local || s.hidden || inNamelessFile) && !isToolchainFunction(table.name(s)):
			count++
		}
	}
	return count
}

// isToolchainFunction recognises the hidden functions that the compiler's and the C library's own objects bring.
func isToolchainFunction(name string) bool {
	isReserved := strings.HasPrefix(name, "_") && !strings.HasPrefix(name, "_Z")
	return isReserved || name == "atexit" || name == "at_quick_exit" || name == "pthread_atfork"
}
