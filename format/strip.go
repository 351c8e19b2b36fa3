package format

import (
	"slices"
)

// FillStrippedSizes sets [Section.StrippedSize] wherever it is null. It goes by
// the other columns alone, so it also completes a profile that was stored
// without that column.
//
// It reads the modules and sections. For a Mach-O module it also reads the
// section, size and symbol of the ranges, and the function and kind of the symbols.
func (p *Profile) FillStrippedSizes() {
	removed := make([]int64, len(p.Sections))
	linked := p.linkedModules()
	for id := range p.Sections {
		s := &p.Sections[id]
		isDebug := s.Kind == SectionDebug && !s.Loaded
		if isDebug || linked[s.ModuleID] && isSymbolTable(p.Modules[s.ModuleID].Format, s) {
			removed[id] = s.Size - p.importBytes(int32(id))
		}
	}
	p.stripSectionHeaders(removed)
	for id := range p.Sections {
		if s := &p.Sections[id]; !s.StrippedSize.Valid {
			s.StrippedSize = Some(s.Size - removed[id])
		}
	}
}

// linkedModules reports for each module whether it is a program or a shared
// library. Anything else still has to be linked, and so needs its symbols.
func (p *Profile) linkedModules() []bool {
	linked := make([]bool, len(p.Modules))
	for id, m := range p.Modules {
		linked[id] = m.Format == "wasm"
	}
	for _, s := range p.Sections {
		if s.Segment != "" || s.Pseudo && s.Loaded {
			linked[s.ModuleID] = true
		}
	}
	return linked
}

// isSymbolTable reports whether only a linker or a debugger reads a section of a linked module.
func isSymbolTable(container string, s *Section) bool {
	switch container {
	case "wasm":
		return s.Name == "name"
	case "macho":
		return s.Name == "[symbol table]" || s.Name == "[string table]"
	}
	return !s.Loaded && (s.Kind == SectionSymbols || s.Kind == SectionRelocations)
}

// importBytes returns the bytes of a section that the loader needs to bind
// imports. Mach-O keeps them in the same table as the symbols that strip removes.
func (p *Profile) importBytes(section int32) (total int64) {
	if s := &p.Sections[section]; s.Kind == SectionDebug || p.Modules[s.ModuleID].Format != "macho" {
		return 0
	}
	lo, hi := p.Ranges.ofSection(section)
	for i := lo; i < hi; i++ {
		if p.isImport(i) {
			total += p.Ranges.Size[i]
		}
	}
	return total
}

// isImport reports whether range i belongs to an import.
func (p *Profile) isImport(i int) bool {
	symbol := p.Ranges.SymbolID[i]
	return symbol != None && p.Functions.Kind[p.Symbols.FunctionID[symbol]] == FunctionImport
}

// ofSection returns the rows of a section's ranges.
func (t *Ranges) ofSection(section int32) (lo, hi int) {
	lo, _ = slices.BinarySearch(t.SectionID, section)
	hi, _ = slices.BinarySearch(t.SectionID, section+1)
	return lo, hi
}

// The sizes of ELF's file header and of one section header.
const (
	elf32Header, elf32SectionHeader = 52, 40
	elf64Header, elf64SectionHeader = 64, 64
)

// stripSectionHeaders adds to removed the header and the name of each ELF section that strip removes.
func (p *Profile) stripSectionHeaders(removed []int64) {
	type savings struct{ entrySize, sections, names int64 }
	saved := make([]savings, len(p.Modules))
	for id, s := range p.Sections {
		module := &saved[s.ModuleID]
		switch {
		case s.Name == "[ELF header]" && s.Size == elf32Header:
			module.entrySize = elf32SectionHeader
		case s.Name == "[ELF header]" && s.Size == elf64Header:
			module.entrySize = elf64SectionHeader
		case !s.Pseudo && s.Size > 0 && removed[id] == s.Size:
			module.sections++
			module.names += int64(len(s.Name)) + 1
		}
	}
	for id, s := range p.Sections {
		module := &saved[s.ModuleID]
		switch {
		case s.Kind != SectionHeaders || module.entrySize == 0:
		case s.Name == "[section headers]":
			entries := min(module.sections, s.Size/module.entrySize)
			removed[id] = entries * module.entrySize
			module.sections -= entries
		case s.Name == ".shstrtab":
			removed[id] = min(module.names, s.Size)
			module.names -= removed[id]
		}
	}
}

// strippedRangeBytes is [Profile.RangeBytes] for [DomainStripped]. Where strip
// removes part of a section, that part is taken from its first ranges, and never from an import's.
func (p *Profile) strippedRangeBytes() []int64 {
	bytes := slices.Clone(p.Ranges.Size)
	for id := range p.Sections {
		s := &p.Sections[id]
		kept := DomainStripped.Count(s, s.Size, 0)
		lo, hi := p.Ranges.ofSection(int32(id))
		if kept == 0 {
			clear(bytes[lo:hi])
			continue
		}
		remove := s.Size - kept
		if remove == 0 {
			continue
		}
		imports := min(p.importBytes(int32(id)), kept)
		for i := lo; i < hi && remove > 0; i++ {
			removable := bytes[i]
			if imports > 0 && p.isImport(i) {
				spared := min(removable, imports)
				imports -= spared
				removable -= spared
			}
			n := min(removable, remove)
			bytes[i] -= n
			remove -= n
		}
	}
	return bytes
}
