// Package wasm reads WebAssembly modules, components and object files. It follows
// the "Binary Format" chapter of the core specification, the component model's
// Binary.md, and the custom sections of tool-conventions.
//
// Code and linear memory are separate address spaces. A code address counts from
// the start of the code section's contents, as it does in DWARF.
package wasm

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

const (
	magicNumber = "\x00asm"
	headerSize  = 8
	// maxNesting is far more than any tool nests components.
	maxNesting = 32
)

// The ids of a module's sections.
const (
	customSection = iota
	typeSection
	importSection
	functionSection
	tableSection
	memorySection
	globalSection
	exportSection
	startSection
	elementSection
	codeSection
	dataSection
	dataCountSection
	tagSection
)

// The ids of the sections in which a component holds further binaries.
const (
	componentModule = 1
	componentNested = 4
)

var (
	moduleSectionNames = []string{
		"", "TYPE", "IMPORT", "FUNCTION", "TABLE", "MEMORY", "GLOBAL", "EXPORT", "START", "ELEM", "CODE", "DATA", "DATACOUNT", "TAG",
	}
	componentSectionNames = []string{
		"", "CORE MODULE", "CORE INSTANCE", "CORE TYPE", "COMPONENT", "INSTANCE", "ALIAS", "COMPONENT TYPE", "CANON",
		"COMPONENT START", "COMPONENT IMPORT", "COMPONENT EXPORT", "VALUE",
	}
)

// module is a core module, with the sections of any component that lie before it.
type module struct {
	*objfile.Binary
	known    [tagSection + 1]objfile.Extent
	custom   map[string]objfile.Extent
	segments []int32 // the section of each data segment
	// codeBase and dataBase are added to the addresses of a library's member, so that members lie side by side.
	codeBase, dataBase uint64
	isMember           bool
	// globals has the value of the thread-local base, by its index, if the module has one.
	globals map[uint32]uint64
	// sections are as the file frames them. Relocations refer to them by index.
	sections []framedSection
}

// fileReader gathers the modules of a file in order.
type fileReader struct {
	data    []byte
	modules []*objfile.Binary
	loose   []objfile.Section // the sections that no module has taken yet
	end     int64             // of the last module
}

// framedSection is a section as it is framed in the file.
type framedSection struct {
	id       uint8
	name     string
	header   int64 // offset of the id
	contents objfile.Extent
}

// Open reads a module, or each core module of a component. It returns
// [objfile.ErrUnknownFormat] for any other format.
func Open(data []byte) ([]*objfile.Binary, error) {
	if !bytes.HasPrefix(data, []byte(magicNumber)) {
		return nil, objfile.ErrUnknownFormat
	}
	f := &fileReader{data: data}
	if err := f.read(objfile.WholeFile(data), 0); err != nil {
		return nil, fmt.Errorf("damaged WebAssembly file: %w", err)
	}
	if len(f.modules) == 0 {
		f.newModule(int64(len(data)))
	}
	last := f.modules[len(f.modules)-1]
	last.Sections, last.FileSize = append(last.Sections, f.loose...), int64(len(data))-last.FileOffset
	return f.modules, nil
}

func (f *fileReader) newModule(end int64) *module {
	m := &module{custom: map[string]objfile.Extent{}, Binary: &objfile.Binary{
		Module: format.Module{Format: "wasm", Arch: "wasm32", FileOffset: f.end, FileSize: end - f.end},
		Data:   f.data, ByteOrder: binary.LittleEndian, PointerSize: 4, Sections: f.loose, SeparateCode: true, NumberedFunctions: true,
		Links: objfile.Links{Convention: objfile.WebConvention},
	}}
	m.Tables = m
	f.modules, f.loose, f.end = append(f.modules, m.Binary), nil, end
	return m
}

// read reads a module or a component.
func (f *fileReader) read(e objfile.Extent, depth int) error {
	c := cursor.Little(e.Data)
	magic, version, layer := string(c.Bytes(4)), c.U16(), c.U16()
	switch {
	case c.Err() != nil || magic != magicNumber:
		return fmt.Errorf("there is no header at %#x", e.Offset)
	case layer > 1 || layer == 0 && version != 1:
		return fmt.Errorf("version %d of layer %d is not supported", version, layer)
	case depth > maxNesting:
		return errors.New("components are nested too deeply")
	}
	isComponent, names := layer == 1, moduleSectionNames
	if isComponent {
		names = componentSectionNames
	}
	sections, err := f.frame(e, names)
	if err != nil {
		return err
	}
	f.loose = append(f.loose, objfile.Pseudo("Wasm header", format.SectionHeaders, e.Offset, headerSize))
	if !isComponent {
		return f.newModule(e.Offset + e.Size()).read(sections)
	}
	for _, s := range sections {
		f.loose = append(f.loose, s.headerSection())
		if s.id != componentModule && s.id != componentNested {
			f.loose = append(f.loose, s.section(format.SectionMetadata))
			continue
		}
		if err := f.read(s.contents, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// frame splits what follows the header into sections. One with an unknown id is named by that number.
func (f *fileReader) frame(e objfile.Extent, names []string) ([]framedSection, error) {
	c := f.cursor(e)
	var sections []framedSection
	for c.Skip(headerSize); c.Len() > 0; {
		s := framedSection{header: int64(c.Pos())}
		s.id = c.U8()
		contents := c.Sub(c.ULEB())
		switch {
		case s.id == customSection:
			s.name = readName(&contents)
		case int(s.id) < len(names):
			s.name = names[s.id]
		default:
			s.name = fmt.Sprintf("section %d", s.id)
		}
		if contents.Err() != nil {
			return nil, fmt.Errorf("the section at %#x is truncated", s.header)
		}
		s.contents = objfile.Extent{Offset: int64(contents.Pos()), Data: contents.Rest()}
		sections = append(sections, s)
	}
	return sections, nil
}

func (f *fileReader) cursor(e objfile.Extent) cursor.Cursor { return e.FileCursor(f.data) }
func (m *module) cursor(e objfile.Extent) cursor.Cursor     { return e.FileCursor(m.Data) }

func readName(c *cursor.Cursor) string { return cursor.String(c.Bytes(c.ULEB())) }

// headerSection covers the id, the size and any name. Its Segment is the
// name of the Wasm section, so that a segment is a whole section with its header.
func (s *framedSection) headerSection() objfile.Section {
	header := objfile.Pseudo("section headers", format.SectionHeaders, s.header, s.contents.Offset-s.header)
	header.Segment = s.name
	return header
}

func (s *framedSection) section(kind format.SectionKind) objfile.Section {
	name := s.name
	if name == "" {
		name = "CUSTOM"
	}
	return objfile.Section{Section: format.Section{Segment: s.name, Name: name, Kind: kind, FileOffset: s.contents.Offset, Size: s.contents.Size()}}
}

func (s *framedSection) kind() format.SectionKind {
	switch {
	case s.id == codeSection:
		return format.SectionCode
	case s.id == importSection, s.id == exportSection, s.name == "name", s.name == "linking":
		return format.SectionSymbols
	case strings.HasPrefix(strings.TrimPrefix(s.name, "reloc."), ".debug_"), s.name == "external_debug_info", s.name == "sourceMappingURL":
		return format.SectionDebug
	case strings.HasPrefix(s.name, "reloc."):
		return format.SectionRelocations
	case s.id == customSection || s.id > tagSection:
		return format.SectionOther
	}
	return format.SectionMetadata
}

func (m *module) read(sections []framedSection) error {
	m.sections = sections
	for _, s := range sections {
		m.Sections = append(m.Sections, s.headerSection())
		section := s.section(s.kind())
		switch {
		case s.id == customSection:
			m.custom[s.name] = s.contents
			if name, ok := strings.CutPrefix(s.name, ".debug_"); ok {
				section.Debug = strings.TrimSuffix(name, ".dwo")
			}
		case s.id > tagSection:
		case m.known[s.id].Offset != 0:
			return fmt.Errorf("there are two %s sections", s.name)
		default:
			m.known[s.id] = s.contents
		}
		if s.id == codeSection {
			section.Loaded, section.Permissions = true, "r-x"
		}
		if s.id != dataSection {
			m.Sections = append(m.Sections, section)
		}
	}
	m.readIDs()
	// A linker writes this section too if it keeps relocations, but then usually defines a memory.
	m.Unlinked = m.custom["linking"].Size() > 0 && m.known[memorySection].Size() == 0
	m.DebugOnly = m.debugFileKind()
	m.FunctionTable = m.functionTable()
	if m.is64() {
		m.Arch, m.PointerSize = "wasm64", 8
	}
	if err := m.readData(); err != nil {
		return fmt.Errorf("DATA %w", err)
	}
	return nil
}

func (m *module) readIDs() {
	c := m.cursor(m.custom["external_debug_info"])
	m.Links.Path = readName(&c)
	c = m.cursor(m.custom["sourceMappingURL"])
	m.Links.SourceMap = readName(&c)
	c = m.cursor(m.custom["build_id"])
	if id := c.Bytes(c.ULEB()); len(id) > 0 {
		m.BuildID = hex.EncodeToString(id)
		m.CodeID, m.DebugID = m.BuildID, objfile.BreakpadID(id, binary.BigEndian, 0)
	}
}

// debugFileKind recognises a module that has DWARF but nothing for it to describe.
func (m *module) debugFileKind() objfile.DebugFileKind {
	has := func(name string) bool { return m.custom[name].Size() > 0 }
	switch {
	case m.known[codeSection].Size() > 0, m.known[dataSection].Size() > 0, has("linking"):
		return ""
	case has(".debug_cu_index"):
		return objfile.DWARFPackage
	case has(".debug_info.dwo"):
		return objfile.SplitDWARFFile
	case has(".debug_info"):
		return objfile.SeparateDebugFile
	}
	return ""
}
