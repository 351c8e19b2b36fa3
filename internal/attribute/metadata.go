package attribute

import (
	"math/bits"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// claimMetadata gives each entry of the binary's tables to the owner of what it serves.
func (m *module) claimMetadata() {
	owners, entries := m.settle(), interval.SortedBy(m.meta.Entries, func(e *objfile.Entry) uint64 { return uint64(e.FileOffset) }, nil)
	m.claims, m.spans = memory.Grow(m.claims, len(entries)), memory.Grow(m.spans, len(entries))
	imports := map[string]int32{}
	var last claim // of the entry that reaches furthest
	var reach uint64
	for _, e := range entries {
		pos, room := m.layout.placeOffset(e.FileOffset)
		if room == 0 || e.Size <= 0 {
			continue
		}
		end := pos + min(room, uint64(e.Size))
		c := noClaim
		switch {
		case e.Kind != format.RangeContent:
			c.kind = e.Kind
		case e.Import:
			c = m.importClaim(imports, m.meta.Imports[e.Owner], pos, end).usedBy(m.importUnits[e.Owner])
		default:
			c = m.ownerOf(e.Owner, owners)
		}
		if c == noClaim {
			continue
		} else if c.kind == format.RangeContent || c.kind == format.RangeShared {
			c.evidence = format.EvidenceMetadata
		}
		if pos < reach && c != last {
			m.claim(pos, min(end, reach), rankShared, sharedBy(c, last))
		}
		m.claim(pos, end, rankMetadata, c)
		if end > reach {
			last, reach = c, end
		}
	}
	m.meta = objfile.Metadata{}
}

// sharedBy returns the claim on bytes that two different claims cover.
func sharedBy(a, b claim) claim {
	c := noClaim
	c.evidence = format.EvidenceMetadata
	if c.kind = format.RangeShared; a.unit == b.unit && a.unit != none {
		c.kind, c.unit = format.RangeContent, a.unit
	}
	return c
}

// ownerOf returns a claim for the owner of an address, or noClaim.
func (m *module) ownerOf(address uint64, owners []interval.Span) claim {
	pos, room := m.layout.place(m.layout.sectionFor(address, true), address)
	c := noClaim
	if room == 0 {
		return c
	}
	if span, ok := interval.At(owners, pos); ok {
		c = m.claims[span.ID]
		if c.body = none; c.symbol != none {
			c.frame = m.symbols[c.symbol].frame
		}
		return c
	}
	c.unit = m.unitAt(pos)
	return c
}

// importClaim returns a claim for an import. Its first entry stands in for the body that it lacks.
func (m *module) importClaim(imports map[string]int32, name string, pos, end uint64) claim {
	id, ok := imports[name]
	if !ok {
		id = int32(len(m.symbols))
		imports[name] = id
		s := symbol{size: end - pos, unit: none, linkageName: name}
		s.frame = m.addFrame(function{name: name, path: none, language: m.languages.ID(""), kind: format.FunctionImport}, none)
		m.setPosition(&s, pos)
		m.symbols = append(m.symbols, s)
	}
	return claim{symbol: id, frame: m.symbols[id].frame, unit: m.symbols[id].unit, body: none}
}

// claimFootprints gives each unit its part of the debug sections.
func (m *module) claimFootprints() {
	sections := map[string]*section{}
	for i := range m.layout.sections {
		// An archive's members own their sections whole.
		if s := &m.layout.sections[i]; s.Debug != "" && s.Member == "" {
			sections[s.Debug] = s
		}
	}
	for _, source := range m.sources {
		for _, f := range source.Footprint {
			s := sections[f.Section]
			if s == nil {
				continue
			}
			c := noClaim
			if c.unit, c.evidence = source.unit, source.Evidence; c.unit == none {
				c.kind = format.RangeShared
			}
			if s.InflatedSize > 0 {
				c.evidence = format.EvidenceProportion
			}
			m.claim(s.pos+s.deflated(f.Offset), s.pos+s.deflated(f.Offset+f.Size), rankMetadata, c)
		}
	}
}

// deflated scales an offset in a section's inflated contents to the section as it is stored.
func (s *section) deflated(offset uint64) uint64 {
	if s.InflatedSize <= 0 {
		return min(offset, uint64(s.Size))
	}
	hi, lo := bits.Mul64(min(offset, uint64(s.InflatedSize)), uint64(s.Size))
	scaled, _ := bits.Div64(hi, lo, uint64(s.InflatedSize))
	return scaled
}
