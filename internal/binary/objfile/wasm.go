package objfile

// WebAssembly: the "Binary Format" chapter of the core specification, the
// component model's Binary.md, and the custom sections of tool-conventions.
//
// Code and linear memory are separate address spaces. A code address counts from
// the start of the code section's contents, as in DWARF.

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
)

const (
	wasmMagic      = "\x00asm"
	wasmHeaderSize = 8
	// wasmMaxNesting is far more than any tool nests components.
	wasmMaxNesting = 32
)

// The ids of a module's sections.
const (
	wasmCustom = iota
	wasmTypes
	wasmImports
	wasmFunctions
	wasmTables
	wasmMemories
	wasmGlobals
	wasmExports
	wasmStart
	wasmElements
	wasmCode
	wasmData
	wasmDataCount
	wasmTags
)

// The ids of the sections in which a component holds further binaries.
const (
	componentModule = 1
	componentNested = 4
)

var (
	wasmSectionNames = []string{
		"", "TYPE", "IMPORT", "FUNCTION", "TABLE", "MEMORY", "GLOBAL", "EXPORT", "START", "ELEM", "CODE", "DATA", "DATACOUNT", "TAG",
	}
	componentSectionNames = []string{
		"", "CORE MODULE", "CORE INSTANCE", "CORE TYPE", "COMPONENT", "INSTANCE", "ALIAS", "COMPONENT TYPE", "CANON",
		"COMPONENT START", "COMPONENT IMPORT", "COMPONENT EXPORT", "VALUE",
	}
)

// wasmModule is a core module, with the sections of any component that lie before it.
type wasmModule struct {
	*Binary
	known    [wasmTags + 1]extent
	custom   map[string]extent
	segments []int32 // the section of each data segment
	// codeBase and dataBase are added to the addresses of a library's member, so that members lie side by side.
	codeBase, dataBase uint64
	// globals has the value of the thread-local base, by its index, if the module has one.
	globals map[uint32]uint64
	// sections are as the file frames them. Relocations refer to them by index.
	sections []wasmSection
}

// wasmFile gathers the modules of a file in order.
type wasmFile struct {
	data    []byte
	modules []*Binary
	loose   []Section // a component's own, since the last module
	end     int64     // of the last module
}

// wasmSection is a section as it is framed in the file.
type wasmSection struct {
	id       uint8
	name     string
	header   int64 // offset of the id
	contents extent
}

func openWasm(data []byte) ([]*Binary, error) {
	if !bytes.HasPrefix(data, []byte(wasmMagic)) {
		return nil, ErrUnknownFormat
	}
	f := &wasmFile{data: data}
	if err := f.read(extent{0, data}, 0); err != nil {
		return nil, fmt.Errorf("damaged WebAssembly file: %w", err)
	}
	if len(f.modules) == 0 {
		f.newModule(int64(len(data)))
	}
	last := f.modules[len(f.modules)-1]
	last.Sections, last.FileSize = append(last.Sections, f.loose...), int64(len(data))-last.FileOffset
	return f.modules, nil
}

func (f *wasmFile) newModule(end int64) *wasmModule {
	m := &wasmModule{custom: map[string]extent{}, Binary: &Binary{
		Module: format.Module{Format: "wasm", Arch: "wasm32", FileOffset: f.end, FileSize: end - f.end},
		Data:   f.data, ByteOrder: binary.LittleEndian, PointerSize: 4, Sections: f.loose, SeparateCode: true,
		Links: Links{Convention: WebConvention},
	}}
	m.Tables = m
	f.modules, f.loose, f.end = append(f.modules, m.Binary), nil, end
	return m
}

// read reads a module or a component.
func (f *wasmFile) read(e extent, depth int) error {
	c := cursor.Little(e.data)
	magic, version, layer := string(c.Bytes(4)), c.U16(), c.U16()
	switch {
	case c.Err() != nil || magic != wasmMagic:
		return fmt.Errorf("there is no header at %#x", e.offset)
	case layer > 1 || layer == 0 && version != 1:
		return fmt.Errorf("version %d of layer %d is not supported", version, layer)
	case depth > wasmMaxNesting:
		return errors.New("components are nested too deeply")
	}
	names := [][]string{wasmSectionNames, componentSectionNames}[layer]
	sections, err := f.frame(e, names)
	if err != nil {
		return err
	}
	f.loose = append(f.loose, pseudo("Wasm header", format.SectionHeaders, e.offset, wasmHeaderSize))
	if layer == 0 {
		return f.newModule(e.offset + e.size()).read(sections)
	}
	for _, s := range sections {
		f.loose = append(f.loose, s.headerSection())
		if s.id != componentModule && s.id != componentNested {
			f.loose = append(f.loose, s.section(format.SectionMetadata))
		} else if err := f.read(s.contents, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// frame splits what follows the header into sections. One without a name goes by its number.
func (f *wasmFile) frame(e extent, names []string) ([]wasmSection, error) {
	c := f.cursor(e)
	var sections []wasmSection
	for c.Skip(wasmHeaderSize); c.Len() > 0; {
		s := wasmSection{header: int64(c.Pos())}
		s.id = c.U8()
		contents := c.Sub(c.ULEB())
		switch {
		case s.id == wasmCustom:
			s.name = wasmName(&contents)
		case int(s.id) < len(names):
			s.name = names[s.id]
		default:
			s.name = fmt.Sprintf("section %d", s.id)
		}
		if contents.Err() != nil {
			return nil, fmt.Errorf("the section at %#x is cut short", s.header)
		}
		s.contents = extent{int64(contents.Pos()), contents.Rest()}
		sections = append(sections, s)
	}
	return sections, nil
}

func (f *wasmFile) cursor(e extent) cursor.Cursor   { return e.fileCursor(f.data) }
func (m *wasmModule) cursor(e extent) cursor.Cursor { return e.fileCursor(m.Data) }

func wasmName(c *cursor.Cursor) string { return cursor.String(c.Bytes(c.ULEB())) }

// headerSection covers the id, the size and any name. Segments here are whole
// Wasm sections, with their headers.
func (s *wasmSection) headerSection() Section {
	header := pseudo("section headers", format.SectionHeaders, s.header, s.contents.offset-s.header)
	header.Segment = s.name
	return header
}

func (s *wasmSection) section(kind format.SectionKind) Section {
	name := s.name
	if name == "" {
		name = "CUSTOM"
	}
	return Section{Section: format.Section{Segment: s.name, Name: name, Kind: kind, FileOffset: s.contents.offset, Size: s.contents.size()}}
}

func (s *wasmSection) kind() format.SectionKind {
	switch {
	case s.id == wasmCode:
		return format.SectionCode
	case s.id == wasmImports, s.id == wasmExports, s.name == "name", s.name == "linking":
		return format.SectionSymbols
	case strings.HasPrefix(strings.TrimPrefix(s.name, "reloc."), ".debug_"), s.name == "external_debug_info", s.name == "sourceMappingURL":
		return format.SectionDebug
	case strings.HasPrefix(s.name, "reloc."):
		return format.SectionRelocations
	case s.id == wasmCustom || s.id > wasmTags:
		return format.SectionOther
	}
	return format.SectionMetadata
}

func (m *wasmModule) read(sections []wasmSection) error {
	m.sections = sections
	for _, s := range sections {
		m.Sections = append(m.Sections, s.headerSection())
		section := s.section(s.kind())
		switch {
		case s.id == wasmCustom:
			m.custom[s.name] = s.contents
			if name, ok := strings.CutPrefix(s.name, ".debug_"); ok {
				section.Debug = strings.TrimSuffix(name, ".dwo")
			}
		case s.id > wasmTags:
		case m.known[s.id].offset != 0:
			return fmt.Errorf("there are two %s sections", s.name)
		default:
			m.known[s.id] = s.contents
		}
		if s.id == wasmCode {
			section.Loaded, section.Permissions = true, "r-x"
		}
		if s.id != wasmData {
			m.Sections = append(m.Sections, section)
		}
	}
	m.readIDs()
	// A linker writes this section too if it keeps relocations, but then usually defines a memory.
	m.Unlinked = m.custom["linking"].size() > 0 && m.known[wasmMemories].size() == 0
	m.DebugOnly = m.debugFileKind()
	if m.is64() {
		m.Arch, m.PointerSize = "wasm64", 8
	}
	if err := m.readData(); err != nil {
		return fmt.Errorf("DATA %w", err)
	}
	return nil
}

func (m *wasmModule) readIDs() {
	c := m.cursor(m.custom["external_debug_info"])
	m.Links.Path = wasmName(&c)
	c = m.cursor(m.custom["build_id"])
	if id := c.Bytes(c.ULEB()); len(id) > 0 {
		m.BuildID = hex.EncodeToString(id)
		m.CodeID, m.DebugID = m.BuildID, breakpadID(id, binary.BigEndian, 0)
	}
}

// debugFileKind recognises a module that has DWARF but nothing for it to describe.
func (m *wasmModule) debugFileKind() DebugFileKind {
	has := func(name string) bool { return m.custom[name].size() > 0 }
	switch {
	case m.known[wasmCode].size() > 0, m.known[wasmData].size() > 0, has("linking"):
		return ""
	case has(".debug_cu_index"):
		return DWARFPackage
	case has(".debug_info.dwo"):
		return SplitDWARFFile
	case has(".debug_info"):
		return SeparateDebugFile
	}
	return ""
}
