package elf

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

func (e *reader) readSegments() error {
	for _, p := range e.file.Progs {
		switch p.Type {
		case elf.PT_TLS:
			e.bin.ThreadLocal = p.Vaddr
		case elf.PT_LOAD:
			perms := objfile.Permissions(p.Flags&elf.PF_R != 0, p.Flags&elf.PF_W != 0, p.Flags&elf.PF_X != 0)
			name := fmt.Sprintf("LOAD %d (%s)", len(e.bin.Segments), perms)
			// A debug file may keep the program headers of the binary that it came from.
			if err := e.checkExtent("segment "+name, p.Off, p.Filesz); err != nil && len(e.file.Sections) == 0 {
				return err
			}
			if err := objfile.CheckMemory(p.Vaddr, p.Memsz); err != nil {
				return fmt.Errorf("damaged ELF headers: segment %s %w", name, err)
			}
			fileSize := uint64(len(e.bin.Data))
			offset := min(p.Off, fileSize)
			size := min(p.Filesz, fileSize-offset)
			e.bin.Segments = append(e.bin.Segments, objfile.Segment{
				Name: name, Permissions: perms, FileOffset: int64(offset), FileSize: int64(size),
				Address: p.Vaddr, MemorySize: max(p.Memsz, size),
			})
		}
	}
	return nil
}

func (e *reader) readSections() error {
	if len(e.file.Sections) <= 1 {
		e.file.Sections = e.rebuildSections()
		e.rebuilt, e.bin.MergedSections = true, true
	}
	e.bin.Sections = make([]objfile.Section, len(e.file.Sections))
	for i, s := range e.file.Sections {
		if s.Type == elf.SHT_NULL {
			continue
		}
		section := &e.bin.Sections[i]
		section.Name, section.Kind = s.Name, sectionKind(s)
		if s.Name == "" {
			section.Name = fmt.Sprintf("section %d", i)
		}
		section.FileOffset = int64(min(s.Offset, uint64(len(e.bin.Data))))
		section.Alignment = s.Addralign
		section.Strings = s.Flags&elf.SHF_STRINGS != 0 && s.Entsize <= 1
		if s.Type != elf.SHT_NOBITS {
			if err := e.checkExtent("section "+section.Name, s.Offset, s.FileSize); err != nil {
				return err
			}
			section.Size = int64(s.FileSize)
			e.describeDebug(section, s)
		}
		if s.Flags&elf.SHF_ALLOC != 0 {
			if err := objfile.CheckMemory(s.Addr, s.Size); err != nil {
				return fmt.Errorf("damaged ELF headers: section %s %w", section.Name, err)
			}
			e.placeInMemory(section, s)
		}
	}
	return nil
}

// placeInMemory sets a loaded section's addresses and segment.
func (e *reader) placeInMemory(section *objfile.Section, s *elf.Section) {
	section.Loaded, section.Address = true, s.Addr
	section.Permissions = objfile.Permissions(true, s.Flags&elf.SHF_WRITE != 0, s.Flags&elf.SHF_EXECINSTR != 0)
	if s.Type == elf.SHT_NOBITS {
		section.Zerofill = int64(s.Size)
		section.Overlaps = s.Flags&elf.SHF_TLS != 0
	}
	// Some linkers leave all physical addresses at zero.
	hasLoadAddresses := slices.ContainsFunc(e.file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD && p.Paddr != 0 })
	loads := 0
	for _, p := range e.file.Progs {
		if p.Type != elf.PT_LOAD {
			continue
		}
		loads++
		// Overlays share their addresses, so the offset must fit too.
		if s.Addr-p.Vaddr < p.Memsz && (s.Type == elf.SHT_NOBITS || s.Offset-p.Off < p.Filesz) {
			section.Segment = e.bin.Segments[loads-1].Name
			if hasLoadAddresses && p.Paddr != p.Vaddr && section.Size > 0 {
				section.Copied, section.LoadAddress = true, p.Paddr+(s.Offset-p.Off)
			}
			return
		}
	}
}

// Section types that debug/elf has no name for.
const (
	shtRELR        elf.SectionType = 19
	shtARMExidx    elf.SectionType = 0x70000001
	shtCREL        elf.SectionType = 0x40000014
	shtAndroidREL  elf.SectionType = 0x60000001
	shtAndroidRELA elf.SectionType = 0x60000002
	shtAndroidRELR elf.SectionType = 0x6fffff00
)

func sectionKind(s *elf.Section) format.SectionKind {
	named := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s.Name, p) })
	}
	switch s.Type {
	case elf.SHT_REL, elf.SHT_RELA, shtCREL, shtRELR, shtAndroidREL, shtAndroidRELA, shtAndroidRELR:
		return format.SectionRelocations
	case elf.SHT_SYMTAB, elf.SHT_DYNSYM, elf.SHT_SYMTAB_SHNDX, elf.SHT_HASH, elf.SHT_GNU_HASH,
		elf.SHT_GNU_VERSYM, elf.SHT_GNU_VERDEF, elf.SHT_GNU_VERNEED:
		return format.SectionSymbols
	case elf.SHT_STRTAB:
		if s.Name == ".shstrtab" {
			return format.SectionHeaders
		}
		return format.SectionSymbols
	case elf.SHT_NOTE, elf.SHT_DYNAMIC:
		return format.SectionMetadata
	}
	switch {
	case named(".debug", ".gnu.debuglto_", ".zdebug", ".stab", ".gdb_index", ".gnu_debugdata", ".mdebug"):
		return format.SectionDebug
	case named(".eh_frame", ".gcc_except_table", ".ARM.exidx", ".ARM.extab", ".sframe"):
		return format.SectionUnwind
	case s.Name == ".relro_padding": // With it, lld and mold fill the last page that becomes read-only.
		return format.SectionPadding
	case s.Flags&elf.SHF_EXECINSTR != 0:
		return format.SectionCode
	case s.Flags&elf.SHF_ALLOC == 0, named(".got", ".opd", ".interp", ".gopclntab", ".data.rel.ro.gopclntab"):
		return format.SectionMetadata
	}
	return format.SectionData
}
