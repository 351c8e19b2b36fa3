package format

import (
	"slices"
)

// FillStrippedSizes sets [Section.StrippedSize] wherever it is null. It uses only
// the other columns, so it also completes a profile that was stored without that
// column. That is why the rules for each container are here, and not with its reader.
//
// It reads the modules and sections, and what [Profile.StripSparesImports] says.
func (p *Profile) FillStrippedSizes() {
	removed := make([]int64, len(p.Sections))
	linked := p.Linked()
	for id := range p.Sections {
		s := &p.Sections[id]
		isDebug := s.Kind == SectionDebug && !s.Loaded
		if isDebug || linked[s.ModuleID] && isSymbolTable(p.Modules[s.ModuleID].Format, s) {
			removed[id] = s.Size - p.importBytes(int32(id))
		}
	}
	p.stripSectionHeaders(removed)
	p.stripFileAlignment(removed)
	for id := range p.Sections {
		if s := &p.Sections[id]; !s.StrippedSize.Valid {
			s.StrippedSize = Some(s.Size - removed[id])
		}
	}
}

// Linked reports for each module whether it is a program or a shared library, as opposed
// to an object file, a static library or a kernel module. It reads the modules and sections.
func (p *Profile) Linked() []bool {
	laidOut, relocatable := make([]bool, len(p.Modules)), make([]bool, len(p.Modules))
	for _, s := range p.Sections {
		laidOut[s.ModuleID] = laidOut[s.ModuleID] || showsLayout(p.Modules[s.ModuleID].Format, &s)
		relocatable[s.ModuleID] = relocatable[s.ModuleID] || s.Name == "linking"
	}
	linked := make([]bool, len(p.Modules))
	for id, m := range p.Modules {
		linked[id] = laidOut[id] || m.Format == "wasm" && !relocatable[id]
	}
	return linked
}

// showsLayout reports whether a section can only have come from a linker.
func showsLayout(container string, s *Section) bool {
	switch container {
	case "archive":
		return false
	case "wasm": // an object file imports its memory
		return s.Name == "MEMORY"
	case "macho": // an object file has a segment too, but its header is not in it
		return s.Pseudo && s.Loaded && s.Kind == SectionHeaders
	}
	return s.Segment != "" || s.Pseudo && s.Loaded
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

// StripSparesImports reports whether a module has its imports in a table that strip otherwise removes.
// The stripped sizes then depend on the size and symbol of the ranges, and on the function and kind of the symbols.
func (p *Profile) StripSparesImports() bool {
	return slices.ContainsFunc(p.Modules, importsAreInSymbolTable)
}

func importsAreInSymbolTable(m Module) bool { return m.Format == "macho" }

// importBytes returns the bytes of a section that the loader needs to bind imports.
func (p *Profile) importBytes(section int32) (total int64) {
	if s := &p.Sections[section]; s.Kind == SectionDebug || !importsAreInSymbolTable(p.Modules[s.ModuleID]) {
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

// sectionHeaderSize returns the size of one section header, given the pseudo-section that holds
// a file's own header. It is 0 for a PE image, whose headers are padded to a fixed size.
func sectionHeaderSize(fileHeader *Section) int64 {
	const (
		elf32Header, elf32Section     = 52, 40
		elf64Header, elf64Section     = 64, 64
		machO32Header, machO32Section = 28, 68
		machO64Header, machO64Section = 32, 80
		coffSection                   = 40
	)
	switch name, size := fileHeader.Name, fileHeader.Size; {
	case name == "[ELF header]" && size == elf32Header:
		return elf32Section
	case name == "[ELF header]" && size == elf64Header:
		return elf64Section
	case name == "[Mach-O header]" && size == machO32Header:
		return machO32Section
	case name == "[Mach-O header]" && size == machO64Header:
		return machO64Section
	case name == "[COFF headers]":
		return coffSection
	}
	return 0
}

// stripSectionHeaders adds to removed the header of each section that strip removes, and in ELF its name.
func (p *Profile) stripSectionHeaders(removed []int64) {
	type savings struct{ headerSize, sections, names int64 }
	saved := make([]savings, len(p.Modules))
	for id := range p.Sections {
		s := &p.Sections[id]
		module := &saved[s.ModuleID]
		module.headerSize = max(module.headerSize, sectionHeaderSize(s))
		if !s.Pseudo && s.Size > 0 && removed[id] == s.Size {
			module.sections++
			module.names += int64(len(s.Name)) + 1
		}
	}
	for id, s := range p.Sections {
		module := &saved[s.ModuleID]
		if s.Kind != SectionHeaders || module.headerSize == 0 {
			continue
		}
		switch s.Name {
		case "[section headers]", "[load commands]", "[COFF headers]":
			headers := min(module.sections, s.Size/module.headerSize)
			removed[id] = headers * module.headerSize
			module.sections -= headers
		case ".shstrtab":
			removed[id] = min(module.names, s.Size)
			module.names -= removed[id]
		}
	}
}

// stripFileAlignment adds to removed the padding that rounds up a removed PE section to the file alignment.
func (p *Profile) stripFileAlignment(removed []int64) {
	for id := 1; id < len(p.Sections); id++ {
		s, before := &p.Sections[id], &p.Sections[id-1]
		followsRemoved := before.ModuleID == s.ModuleID && before.Size > 0 && removed[id-1] == before.Size
		if p.Modules[s.ModuleID].Format == "pe" && s.Kind == SectionPadding && !s.Loaded && followsRemoved {
			removed[id] = s.Size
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
