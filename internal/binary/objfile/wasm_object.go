package objfile

// WebAssembly object files, as Linking.md of tool-conventions describes them.

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
)

// newWasmMember reads an object file in a static library, and lays out its code
// and then its data from firstAddress.
func newWasmMember(data []byte, firstAddress uint64) (*Binary, error) {
	binaries, err := openWasm(data)
	if err != nil {
		return nil, err
	}
	m, ok := binaries[0].Tables.(*wasmModule)
	if !ok || len(binaries) > 1 {
		return nil, ErrUnknownFormat // a component
	}
	m.codeBase = (firstAddress + 15) &^ 15
	m.dataBase = (m.codeBase + uint64(m.known[wasmCode].size()) + 16) &^ 15
	for i := range m.Sections {
		switch s := &m.Sections[i]; {
		case s.Kind == format.SectionCode:
			s.Address += m.codeBase
		case s.Loaded:
			s.Address += m.dataBase
		}
	}
	return m.Binary, nil
}

// The types of relocation that give an address in DWARF.
const (
	wasmMemoryAddress32  = 5
	wasmFunctionOffset32 = 8
	wasmMemoryAddress64  = 16
	wasmFunctionOffset64 = 22
)

// wasmTypesWithAddend are the types of relocation for memory addresses, function offsets and section offsets.
var wasmTypesWithAddend = []uint8{3, 4, 5, 8, 9, 11, 14, 15, 16, 17, 21, 22, 23, 25}

// wasmRelocation is an entry of a reloc.* section.
type wasmRelocation struct {
	from, to int // of the entry in the file
	kind     uint8
	offset   uint64 // of the patched bytes, in the contents of their section
}

// eachRelocation visits the relocations of the section whose contents start at a file offset.
func (m *wasmModule) eachRelocation(contentsAt int64, visit func(wasmRelocation)) {
	for _, s := range m.sections {
		if s.id != wasmCustom || !strings.HasPrefix(s.name, "reloc.") {
			continue
		}
		c := m.cursor(s.contents)
		if target := c.ULEB(); target >= uint64(len(m.sections)) || m.sections[target].contents.offset != contentsAt {
			continue
		}
		wasmVector(&c, func(uint64) {
			r := wasmRelocation{from: c.Pos()}
			r.kind, r.offset = c.U8(), c.ULEB()
			c.ULEB() // the symbol
			if slices.Contains(wasmTypesWithAddend, r.kind) {
				c.SLEB()
			}
			r.to = c.Pos()
			if c.Err() == nil {
				visit(r)
			}
		})
	}
}

// DWARF returns the custom sections that hold it. Those of an object file hold
// its own addresses already, so they need relocating only if it was moved.
func (m *wasmModule) DWARF() []DebugSections {
	sets := m.debugSections(func(i int) (DebugSection, bool) {
		s := &m.Sections[i]
		if m.dataBase == 0 {
			return Stored(m.Contents(s)), true
		}
		return DebugSection{Size: s.Size, Load: func(func([]byte)) ([]byte, error) { return m.shifted(s), nil }}, true
	})
	for i := range sets {
		sets[i].Globals = m.globals
	}
	return sets
}

// shifted returns a copy of a debug section in which the addresses are moved by codeBase and dataBase.
func (m *wasmModule) shifted(s *Section) []byte {
	data, order := slices.Clone(m.Contents(s)), binary.LittleEndian
	m.eachRelocation(s.FileOffset, func(r wasmRelocation) {
		field := data[min(r.offset, uint64(len(data))):]
		shift := m.dataBase
		if r.kind == wasmFunctionOffset32 || r.kind == wasmFunctionOffset64 {
			shift = m.codeBase
		}
		switch {
		case (r.kind == wasmMemoryAddress32 || r.kind == wasmFunctionOffset32) && len(field) >= 4:
			order.PutUint32(field, order.Uint32(field)+uint32(shift))
		case (r.kind == wasmMemoryAddress64 || r.kind == wasmFunctionOffset64) && len(field) >= 8:
			order.PutUint64(field, order.Uint64(field)+shift)
		}
	})
	return data
}
