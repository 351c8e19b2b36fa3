// Package elf reads ELF executables, shared libraries, object files and debug
// files, as the System V gABI and each processor's psABI define them.
package elf

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// reader reads one file. bin.Sections starts with one entry for each of
// file.Sections, so their indexes agree.
type reader struct {
	file *elf.File
	bin  *objfile.Binary
	// RelocationsOf has the section of relocations for each section of an object file that has one.
	relocationsOf map[int]int
	// extendedIndexesOf has the SHT_SYMTAB_SHNDX section of each symbol table that has one.
	extendedIndexesOf map[int]int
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
		return nil, fmt.Errorf("ELF file is truncated: its headers reach past its %d bytes", len(data))
	}
	if err != nil {
		return nil, fmt.Errorf("damaged ELF headers: %w", err)
	}
	bin := &objfile.Binary{
		Module:      format.Module{Format: "elf", Arch: archName(file), FileSize: int64(len(data))},
		Data:        data,
		ByteOrder:   file.ByteOrder,
		PointerSize: readFileHeader(data).word,
	}
	e := &reader{file: file, bin: bin}
	e.descriptors = sync.OnceValue(e.readDescriptors)
	bin.Tables, bin.Unlinked, bin.Links.Convention = e, file.Type == elf.ET_REL, objfile.GNUConvention
	if file.Type == elf.ET_REL {
		e.assignAddresses(firstAddress)
		e.relocationsOf = e.indexRelocations()
	}
	for _, step := range []func() error{e.readSegments, e.readSections, e.addHeaders, e.indexSymbolTables} {
		if err := step(); err != nil {
			return nil, err
		}
		// The cost of each step depends on what the one before found.
		if err := bin.CheckLimits(); err != nil {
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
	bits := "32"
	if f.Class == elf.ELFCLASS64 {
		bits = "64"
	}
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
		if f.Class == elf.ELFCLASS64 {
			return "mips64"
		}
		return "mips"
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

// addHeaders adds a pseudo-section for the ELF header and for each table of headers.
func (e *reader) addHeaders() error {
	header, sectionCount := readFileHeader(e.bin.Data), len(e.file.Sections)
	if e.rebuilt {
		sectionCount = 0
	}
	for _, h := range []struct {
		name         string
		offset, size uint64
	}{
		{"ELF header", 0, header.size},
		{"program headers", header.programsOffset, header.programEntrySize * uint64(len(e.file.Progs))},
		{"section headers", header.sectionsOffset, header.sectionEntrySize * uint64(sectionCount)},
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

// findBase sets BaseAddress to the lowest address that is in use.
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
