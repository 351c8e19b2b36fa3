// Package elf reads ELF executables, shared libraries, object files and debug
// files, as the System V gABI and each processor's psABI define them.
package elf

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// reader reads ELF, as the System V gABI defines it. bin.Sections starts with
// one entry for each of file.Sections, so their indexes agree.
type reader struct {
	file *elf.File
	bin  *objfile.Binary
	// RelocationsOf has the section of relocations for each section of an object file that has one.
	relocationsOf map[int]int
	// rebuilt says that the file has no section headers, and file.Sections was made from its program headers.
	rebuilt bool
	// descriptors returns the function descriptors, if the ABI has them.
	descriptors func() descriptorTable
}

// Open reads an ELF file of any type. It returns [objfile.ErrUnknownFormat] for any other format.
func Open(data []byte) ([]*objfile.Binary, error) {
	b, err := OpenObject(data, 0)
	if err != nil {
		return nil, err
	}
	return []*objfile.Binary{b}, nil
}

// OpenObject is [Open] for a member of a static library, whose sections it lays out from firstAddress.
func OpenObject(data []byte, firstAddress uint64) (*objfile.Binary, error) {
	if !bytes.HasPrefix(data, []byte(elf.ELFMAG)) {
		return nil, objfile.ErrUnknownFormat
	}
	e, err := newReader(data, firstAddress)
	if err != nil {
		return nil, err
	}
	return e.bin, nil
}

// newReader reads the headers. The sections of an object file all claim address 0,
// so they are laid out one after another from firstAddress, as a linker would.
func newReader(data []byte, firstAddress uint64) (*reader, error) {
	if err := checkSectionNames(data); err != nil {
		return nil, err
	}
	file, err := elf.NewFile(bytes.NewReader(data))
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("ELF file is cut short: its headers reach past its %d bytes", len(data))
	} else if err != nil {
		return nil, fmt.Errorf("damaged ELF headers: %w", err)
	}
	bin := &objfile.Binary{
		Module:      format.Module{Format: "elf", Arch: archName(file), FileSize: int64(len(data))},
		Data:        data,
		ByteOrder:   file.ByteOrder,
		PointerSize: 4 * int(file.Class),
	}
	e := &reader{file: file, bin: bin}
	e.descriptors = sync.OnceValue(e.readDescriptors)
	bin.Tables, bin.Unlinked, bin.Links.Convention = e, file.Type == elf.ET_REL, objfile.GNUConvention
	if file.Type == elf.ET_REL {
		e.assignAddresses(firstAddress)
		e.relocationsOf = e.indexRelocations()
	}
	for _, step := range []func() error{e.readSegments, e.readSections, e.addHeaders} {
		if err := cmp.Or(step(), bin.CheckLimits()); err != nil {
			return nil, err
		}
	}
	if bin.Unlinked && bin.IsSlimLTO() {
		return nil, objfile.ErrGCCLTO
	}
	bin.Standalone = file.Type == elf.ET_EXEC && e.program(elf.PT_INTERP) == nil && e.program(elf.PT_DYNAMIC) == nil
	bin.Markers = e.markers
	e.classifyDebugRelocations()
	bin.DebugOnly = e.debugFileKind()
	e.findBase()
	e.readIDs()
	e.readLinks()
	return e, nil
}

func archName(f *elf.File) string {
	bits := map[elf.Class]string{elf.ELFCLASS32: "32", elf.ELFCLASS64: "64"}[f.Class]
	switch f.Machine {
	case elf.EM_386:
		return "x86"
	case elf.EM_AARCH64:
		return "arm64"
	case elf.EM_RISCV:
		return "riscv" + bits
	case elf.EM_LOONGARCH:
		return "loongarch" + bits
	case elf.EM_MIPS:
		return "mips" + strings.TrimPrefix(bits, "32")
	}
	return strings.ToLower(strings.TrimPrefix(f.Machine.String(), "EM_"))
}

func (e *reader) assignAddresses(next uint64) {
	for _, s := range e.file.Sections {
		if s.Flags&elf.SHF_ALLOC != 0 {
			s.Addr = objfile.AlignSection(next)
			next = s.Addr + s.Size
		}
	}
}

// checkExtent refuses a part that lies beyond the end of the file.
func (e *reader) checkExtent(what string, offset, size uint64) error {
	if _, err := e.bin.Part(what, offset, size); err != nil {
		return fmt.Errorf("ELF %w", err)
	}
	return nil
}

// program returns the first program header of a type, or nil.
func (e *reader) program(kind elf.ProgType) *elf.Prog {
	for _, p := range e.file.Progs {
		if p.Type == kind {
			return p
		}
	}
	return nil
}

func (e *reader) readSegments() error {
	for _, p := range e.file.Progs {
		switch p.Type {
		case elf.PT_TLS:
			e.bin.ThreadLocal = p.Vaddr
		case elf.PT_LOAD:
			perms := objfile.Permissions(p.Flags&elf.PF_R != 0, p.Flags&elf.PF_W != 0, p.Flags&elf.PF_X != 0)
			name := fmt.Sprintf("LOAD %d (%s)", len(e.bin.Segments), perms)
			// A debug file may keep the program headers of the binary that it came from.
			have := uint64(len(e.bin.Data))
			if err := e.checkExtent("segment "+name, p.Off, p.Filesz); err != nil && len(e.file.Sections) == 0 {
				return err
			}
			if err := objfile.CheckMemory(p.Vaddr, p.Memsz); err != nil {
				return fmt.Errorf("damaged ELF headers: segment %s %w", name, err)
			}
			offset := min(p.Off, have)
			size := min(p.Filesz, have-offset)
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

func (e *reader) placeInMemory(section *objfile.Section, s *elf.Section) {
	section.Loaded, section.Address = true, s.Addr
	section.Permissions = objfile.Permissions(true, s.Flags&elf.SHF_WRITE != 0, s.Flags&elf.SHF_EXECINSTR != 0)
	if s.Type == elf.SHT_NOBITS {
		section.Zerofill = int64(s.Size)
		section.Overlaps = s.Flags&elf.SHF_TLS != 0
	}
	// Some linkers leave all physical addresses at zero.
	physical := slices.ContainsFunc(e.file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD && p.Paddr != 0 })
	loads := 0
	for _, p := range e.file.Progs {
		if p.Type != elf.PT_LOAD {
			continue
		}
		loads++
		// Overlays share their addresses, so the offset must fit too.
		if s.Addr-p.Vaddr < p.Memsz && (s.Type == elf.SHT_NOBITS || s.Offset-p.Off < p.Filesz) {
			section.Segment = e.bin.Segments[loads-1].Name
			if physical && p.Paddr != p.Vaddr && section.Size > 0 {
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
	case s.Flags&elf.SHF_EXECINSTR != 0:
		return format.SectionCode
	case s.Flags&elf.SHF_ALLOC == 0, named(".got", ".opd", ".interp", ".gopclntab", ".data.rel.ro.gopclntab"):
		return format.SectionMetadata
	}
	return format.SectionData
}

// addHeaders reads the file header again, since debug/elf keeps no offsets.
func (e *reader) addHeaders() error {
	c := cursor.New(e.bin.Data, e.bin.ByteOrder)
	c.Seek(24 + uint64(e.bin.PointerSize))
	programs, sections := c.Uint(e.bin.PointerSize), c.Uint(e.bin.PointerSize)
	c.Skip(6) // e_flags, e_ehsize
	programSize := uint64(c.U16()) * uint64(len(e.file.Progs))
	c.Skip(2)
	sectionSize := uint64(c.U16()) * uint64(len(e.file.Sections))
	if e.rebuilt {
		sectionSize = 0
	}
	c.Skip(4)
	for _, h := range []struct {
		name         string
		offset, size uint64
	}{
		{"ELF header", 0, uint64(c.Pos())},
		{"program headers", programs, programSize},
		{"section headers", sections, sectionSize},
	} {
		if err := e.checkExtent("the table of "+h.name, h.offset, h.size); err != nil {
			return err
		}
		if h.size > 0 {
			e.bin.Sections = append(e.bin.Sections, objfile.Pseudo(h.name, format.SectionHeaders, int64(h.offset), int64(h.size)))
		}
	}
	return nil
}

func (e *reader) findBase() {
	base := uint64(math.MaxUint64)
	for _, s := range e.bin.Segments {
		base = min(base, s.Address)
	}
	for _, s := range e.bin.Sections {
		if s.Loaded && s.Size+s.Zerofill > 0 {
			base = min(base, s.Address)
		}
	}
	if base != math.MaxUint64 {
		e.bin.BaseAddress = base
	}
}
