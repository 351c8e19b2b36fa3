package attribute

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/interval"
)

// findNeighbours extends a unit over the data that lies between two things of
// its own, since a linker keeps each object file's data together. It does not
// do that with code, which it sorts by how often it runs.
func (m *module) findNeighbours() {
	owners := m.settle()
	extents := m.extents
	for i := range m.layout.sections {
		s := &m.layout.sections[i]
		if s.Kind != format.SectionData {
			continue
		}
		unit, from := int32(none), s.pos
		for piece := range pieces(owners, s.pos, s.end()) {
			if piece.ID == none || m.claims[piece.ID].unit == none {
				continue
			}
			if m.claims[piece.ID].unit == unit && from < piece.Lo {
				extents = append(extents, extentSpan(from, piece.Lo, unit, format.EvidenceNeighbours))
			}
			unit, from = m.claims[piece.ID].unit, piece.Hi
		}
	}
	m.extents = interval.Flatten(nil, extents)

	units := map[int32]int32{}
	for i, s := range m.symbols[m.firstSymbol:] {
		if s.unit == none && m.functions[m.frames[s.frame].Function].kind == format.FunctionObject {
			if unit := m.unitAt(m.layout.sections[s.section-m.firstSection].pos + s.start); unit != none {
				units[m.firstSymbol+int32(i)] = unit
			}
		}
	}
	m.setUnits(units)
}
