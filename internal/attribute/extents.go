package attribute

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/base/interval"
)

// unitExtents is a flat list that says which unit each stretch of positions came
// from. It gives a unit to bytes whose claim has none, and to unclaimed bytes.
// The ID of a span is a unit, and its Rank is an index in extentEvidence.
type unitExtents []interval.Span

// extentEvidence lists the kinds of evidence for an extent, from the weakest to the strongest.
var extentEvidence = []format.Evidence{
	format.EvidenceNeighbours, format.EvidenceDWARF, format.EvidenceContribution, format.EvidenceMap,
}

func newExtent(lo, hi uint64, unit int32, evidence format.Evidence) interval.Span {
	return interval.Span{Lo: lo, Hi: hi, Rank: int32(slices.Index(extentEvidence, evidence)), ID: unit}
}

// unitAt returns the unit that a position came from, or none.
func (e unitExtents) unitAt(pos uint64) int32 {
	if span, ok := interval.At(e, pos); ok {
		return span.ID
	}
	return none
}

// recordedExtents returns the extents that the debug info records, and those of a static library's members.
func recordedExtents(b *builder.Builder, m *module, debug *debugInfo) unitExtents {
	var spans []interval.Span
	unitsByObject := map[string]int32{}
	for _, u := range debug.units {
		if u.id == none {
			continue
		}
		unitsByObject[u.Object] = u.id
		// DWARF records the extents of a unit's code. A PDB records all that the linker took from it.
		onlyCode := u.Evidence == format.EvidenceDWARF
		evidence := format.EvidenceContribution
		if onlyCode {
			evidence = format.EvidenceDWARF
		}
		for _, e := range u.Extents {
			at := m.placeAddress(m.likeliestSection(e.Lo, onlyCode), e.Lo)
			if at.valid() && e.Lo < e.Hi {
				spans = append(spans, newExtent(at.pos, at.endFor(e.Hi-e.Lo), u.id, evidence))
			}
		}
	}
	for i := range m.sections {
		s := &m.sections[i]
		if s.Member == "" {
			continue
		}
		unit, ok := unitsByObject[s.Member]
		if !ok {
			unit = b.UnitID(format.Unit{ModuleID: m.id, Object: s.Member, Archive: m.bin.Name})
			unitsByObject[s.Member] = unit
		}
		spans = append(spans, newExtent(s.pos, s.end(), unit, format.EvidenceContribution))
	}
	return interval.Flatten(nil, spans)
}

// extendToNeighbours adds an extent for the data that lies between two claims of
// the same unit, since a linker keeps each object file's data together. That is
// not so for code, which a linker may sort by how often it runs. Each variable
// that has no unit then gets that of its extent.
//
// It overwrites the extents that it is given.
func extendToNeighbours(b *builder.Builder, m *module, claims *claimSet, extents unitExtents) unitExtents {
	winners := claims.winners()
	for i := range m.sections {
		s := &m.sections[i]
		if s.Kind != format.SectionData {
			continue
		}
		previousUnit, previousEnd := int32(none), s.pos
		for span := range interval.Cover(winners, s.pos, s.end()) {
			if span.ID == interval.Gap || claims.byID[span.ID].unit == none {
				continue
			}
			unit := claims.byID[span.ID].unit
			if unit == previousUnit && previousEnd < span.Lo {
				extents = append(extents, newExtent(previousEnd, span.Lo, unit, format.EvidenceNeighbours))
			}
			previousUnit, previousEnd = unit, span.Hi
		}
	}
	extents = interval.Flatten(nil, extents)

	units := map[int32]int32{}
	for id, s := range m.symbols(b) {
		if s.Unit != none || b.FunctionOf(s.Frame).Kind != format.FunctionObject {
			continue
		}
		if unit := extents.unitAt(m.positionOf(s)); unit != none {
			units[id] = unit
		}
	}
	claims.setUnits(b, units)
	return extents
}
