package pe

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

const (
	coffSectionSize = 40
	coffSymbolSize  = 18
)

// coffFile reads what Windows images and object files share: the section table,
// the symbol table and DWARF.
type coffFile struct {
	bin      *objfile.Binary
	machine  uint16
	sections []coffSection

	symbolsAt  int64
	symbols    []byte
	symbolSize int
	strings    []byte // follows the symbols
	names      []byte // strings without any unterminated end, whose search no budget would count
}

// coffSection is an entry of the section table. Splitting may turn it into several
// of the binary's Sections, whose indexes run from first up to end.
type coffSection struct {
	objfile.Section
	header     pe.SectionHeader32
	first, end int32
}

var coffArchs = map[uint16]string{
	pe.IMAGE_FILE_MACHINE_I386:  "x86",
	pe.IMAGE_FILE_MACHINE_AMD64: "x86_64",
	pe.IMAGE_FILE_MACHINE_ARMNT: "arm",
	pe.IMAGE_FILE_MACHINE_ARM64: "arm64",
	machineARM64EC:              "arm64ec",
	machineARM64X:               "arm64x",
}

func newCOFF(data []byte, machine uint16) coffFile {
	arch, ok := coffArchs[machine]
	if !ok {
		arch = fmt.Sprintf("machine %#x", machine)
	}
	if machine == machineARM64EC || machine == machineARM64X {
		machine = pe.IMAGE_FILE_MACHINE_ARM64 // their relocations and unwind tables are the same
	}
	return coffFile{machine: machine, symbolSize: coffSymbolSize, bin: &objfile.Binary{
		Module: format.Module{Format: "pe", Arch: arch, FileSize: int64(len(data))},
		Data:   data, ByteOrder: binary.LittleEndian, PointerSize: 8,
		MergedSections: true, RelativeAddresses: true, Links: objfile.Links{Convention: objfile.MicrosoftConvention},
	}}
}

// findSymbols locates the symbol and string tables, if there are any.
func (f *coffFile) findSymbols(offset, count uint32) error {
	if offset == 0 {
		return nil
	}
	f.symbolsAt = int64(offset)
	symbols, err := f.bin.Part("the symbol table", uint64(offset), uint64(count)*uint64(f.symbolSize))
	if err != nil {
		return err
	}
	f.symbols = symbols
	c := cursor.Little(f.bin.Data)
	c.Seek(uint64(f.stringsAt()))
	f.strings, err = f.bin.Part("the string table", uint64(f.stringsAt()), uint64(c.U32()))
	if err != nil {
		return err
	}
	f.names = f.strings[:bytes.LastIndexByte(f.strings, 0)+1]
	return f.checkSymbolNames()
}

func (f *coffFile) stringsAt() int64 { return f.symbolsAt + int64(len(f.symbols)) }

// addSymbolSections adds pseudo-sections for the symbol and string tables.
func (f *coffFile) addSymbolSections() {
	f.addPseudo("symbol table", format.SectionSymbols, f.symbolsAt, int64(len(f.symbols)))
	f.addPseudo("string table", format.SectionSymbols, f.stringsAt(), int64(len(f.strings)))
}

func (f *coffFile) addPseudo(name string, kind format.SectionKind, offset, size int64) {
	if size > 0 {
		f.bin.Sections = append(f.bin.Sections, objfile.Pseudo(name, kind, offset, size))
	}
}

// readSectionTable reads the names and flags of the sections, but not where they lie.
func (f *coffFile) readSectionTable(offset, count uint64) error {
	table, err := f.bin.Part("the section table", offset, count*coffSectionSize)
	if err != nil {
		return err
	}
	f.sections = make([]coffSection, count)
	budget := f.bin.NameBudget()
	for i := range f.sections {
		s := &f.sections[i]
		if _, err := binary.Decode(table[i*coffSectionSize:], binary.LittleEndian, &s.header); err != nil {
			return err
		}
		flags := s.header.Characteristics
		s.Name = f.sectionName(s.header.Name[:])
		if err := budget.Spend(len(s.Name)); err != nil {
			return err
		}
		s.Kind = coffSectionKind(s.Name, flags)
		s.Loaded = s.Kind != format.SectionDebug
		if s.Loaded {
			s.Permissions = objfile.Permissions(flags&pe.IMAGE_SCN_MEM_READ != 0, flags&pe.IMAGE_SCN_MEM_WRITE != 0, flags&pe.IMAGE_SCN_MEM_EXECUTE != 0)
		}
	}
	return nil
}

// sectionName resolves "/4", which stands for the name at that offset of the string table.
func (f *coffFile) sectionName(field []byte) string {
	name := objfile.PaddedString(field)
	if digits, ok := strings.CutPrefix(name, "/"); ok {
		if offset, err := strconv.ParseUint(digits, 10, 32); err == nil && offset < uint64(len(f.strings)) {
			return cursor.StringAt(f.names, offset)
		}
	}
	return name
}

// isGroup reports whether the linker would put a section into a group, as it puts .text$mn into .text.
func isGroup(section, group string) bool {
	return section == group || strings.HasPrefix(section, group+"$")
}

func coffSectionKind(name string, flags uint32) format.SectionKind {
	group, _, _ := strings.Cut(name, "$")
	switch group {
	case ".pdata", ".xdata", ".eh_frame", ".eh_fram", ".gcc_except_table", ".sxdata":
		return format.SectionUnwind
	case ".reloc":
		return format.SectionRelocations
	case ".idata", ".edata", ".didat", ".symtab":
		return format.SectionSymbols
	case ".gfids", ".giats", ".gljmp", ".gehcont", ".buildid", ".drectve", ".llvm_addrsig", ".hybmp", ".a64xrm":
		return format.SectionMetadata
	}
	switch {
	case strings.HasPrefix(name, ".debug"), strings.HasPrefix(name, ".zdebug_"):
		return format.SectionDebug
	case flags&(pe.IMAGE_SCN_CNT_CODE|pe.IMAGE_SCN_MEM_EXECUTE) != 0:
		return format.SectionCode
	}
	return format.SectionData
}

// partAt returns the index of the part of s that holds an address, or format.None.
func (f *coffFile) partAt(s *coffSection, address uint64) int32 {
	for i := s.first; i < s.end; i++ {
		if part := &f.bin.Sections[i]; part.Loaded && address-part.Address < uint64(part.Size+part.Zerofill) {
			return i
		}
	}
	return format.None
}
