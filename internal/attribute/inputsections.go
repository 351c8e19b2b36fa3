package attribute

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
)

// addInputSections tells b which stretches the linker took as one section of an object
// file. A linker map lists those, and so do a PDB's contributions. In DWARF, each
// sequence of a line table is one.
func addInputSections(b *builder.Builder, m *module, listed []mapSection, debug *debugInfo) {
	add := func(section int32, address, size uint64) {
		if at := m.placeAddress(section, address); at.valid() {
			whole := m.symbolAt(at.pos, size)
			b.AddInputSection(whole.Section, whole.Start, whole.Size)
		}
	}
	for _, s := range listed {
		for _, in := range s.Inputs {
			add(s.index, s.Address+in.Offset, in.Size)
		}
	}
	for _, u := range debug.units {
		for _, e := range u.Extents {
			if e.Lo < e.Hi {
				add(m.likeliestSection(e.Lo, u.Evidence == format.EvidenceDWARF), e.Lo, e.Hi-e.Lo)
			}
		}
	}
}
