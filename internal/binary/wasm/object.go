package wasm

// WebAssembly object files, as Linking.md of tool-conventions describes them.

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// OpenObject reads an object file in a static library, and lays out its code
// and then its data from firstAddress.
func OpenObject(data []byte, firstAddress uint64) (*objfile.Binary, error) {
	binaries, err := Open(data)
	if err != nil {
		return nil, err
	}
	m, ok := binaries[0].Tables.(*module)
	if !ok || len(binaries) > 1 {
		return nil, objfile.ErrUnknownFormat // a component
	}
	m.isMember = true
	m.codeBase = objfile.AlignSection(firstAddress)
	m.dataBase = objfile.AlignSection(m.codeBase + uint64(m.known[codeSection].Size()) + 1)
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
	relocMemoryAddress32  = 5
	relocFunctionOffset32 = 8
	relocMemoryAddress64  = 16
	relocFunctionOffset64 = 22
)

// typesWithAddend are the types of relocation for memory addresses, function offsets and section offsets.
var typesWithAddend = []uint8{3, 4, 5, 8, 9, 11, 14, 15, 16, 17, 21, 22, 23, 25}

// relocation is an entry of a reloc.* section.
type relocation struct {
	from, to int // of the entry in the file
	kind     uint8
	offset   uint64 // of the patched bytes, in the contents of their section
}

// eachRelocation visits the relocations of the section whose contents start at a file offset.
func (m *module) eachRelocation(contentsAt int64, visit func(relocation)) {
	for _, s := range m.sections {
		if s.id != customSection || !strings.HasPrefix(s.name, "reloc.") {
			continue
		}
		c := m.cursor(s.contents)
		if target := c.ULEB(); target >= uint64(len(m.sections)) || m.sections[target].contents.Offset != contentsAt {
			continue
		}
		readVector(&c, func(uint64) {
			r := relocation{from: c.Pos()}
			r.kind, r.offset = c.U8(), c.ULEB()
			c.ULEB() // the symbol
			if slices.Contains(typesWithAddend, r.kind) {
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
func (m *module) DWARF() []objfile.DebugSections {
	sets := m.CollectDWARF(func(i int) (objfile.DebugSection, bool) {
		s := &m.Sections[i]
		if !m.isMember {
			return objfile.Stored(m.Contents(s)), true
		}
		return objfile.DebugSection{Size: s.Size, Load: func(func([]byte)) ([]byte, error) { return m.shifted(s), nil }}, true
	})
	for i := range sets {
		sets[i].Globals = m.globals
	}
	return sets
}

// shifted returns a copy of a debug section in which the addresses are moved by codeBase and dataBase.
func (m *module) shifted(s *objfile.Section) []byte {
	data, order := slices.Clone(m.Contents(s)), binary.LittleEndian
	m.eachRelocation(s.FileOffset, func(r relocation) {
		field := data[min(r.offset, uint64(len(data))):]
		shift := m.dataBase
		if r.kind == relocFunctionOffset32 || r.kind == relocFunctionOffset64 {
			shift = m.codeBase
		}
		switch {
		case (r.kind == relocMemoryAddress32 || r.kind == relocFunctionOffset32) && len(field) >= 4:
			order.PutUint32(field, order.Uint32(field)+uint32(shift))
		case (r.kind == relocMemoryAddress64 || r.kind == relocFunctionOffset64) && len(field) >= 8:
			order.PutUint64(field, order.Uint64(field)+shift)
		}
	})
	return data
}
