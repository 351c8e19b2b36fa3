package attribute

import (
	"math/bits"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/radix"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// claimMetadata claims each entry of the binary's tables for the owner of what
// the entry describes. It adds and returns a symbol for each import; importUnits has the unit of each import's users.
func claimMetadata(b *builder.Builder, m *module, claims *claimSet, metadata *objfile.Metadata, importUnits []int32, extents unitExtents) importSymbols {
	winners := claims.winners()
	entries := radix.Sorted(metadata.Entries, func(e *objfile.Entry) uint64 { return uint64(e.FileOffset) }, nil)
	claims.reserve(len(entries), len(entries))
	imports := importSymbols{}
	// Entries overlap where the linker has tail-merged their strings, for example.
	var furthest claim // of the entry that ends last so far
	var furthestEnd uint64
	for _, e := range entries {
		at := m.placeOffset(e.FileOffset)
		if !at.valid() || e.Size <= 0 {
			continue
		}
		end := at.endFor(uint64(e.Size))
		c := noOwner
		switch {
		case e.Kind != format.RangeContent:
			c.kind = e.Kind
		case e.Import:
			c.symbol = imports.findOrAdd(b, m, metadata.Imports[e.Owner], at.pos, end)
			c.frame = b.Symbols[c.symbol].Frame
			c = c.usedBy(importUnits[e.Owner])
		default:
			c = ownerAt(b, claims, winners, extents, m.placeAddress(m.likeliestSection(e.Owner, !e.OfData), e.Owner))
		}
		if c == noOwner {
			continue
		}
		if c.kind == format.RangeContent || c.kind == format.RangeShared {
			c.evidence = format.EvidenceMetadata
		}
		if at.pos < furthestEnd && c != furthest {
			claims.add(at.pos, min(end, furthestEnd), rankShared, overlapOf(c, furthest))
		}
		claims.add(at.pos, end, rankMetadata, c)
		if end > furthestEnd {
			furthest, furthestEnd = c, end
		}
	}
	return imports
}

// overlapOf returns the claim on the bytes that two entries with different owners cover.
func overlapOf(a, b claim) claim {
	c := noOwner
	c.evidence = format.EvidenceMetadata
	if a.unit == b.unit && a.unit != none {
		c.unit = a.unit
	} else {
		c.kind = format.RangeShared
	}
	return c
}

// ownerAt returns a claim for the symbol or the unit that owns a place, or noOwner.
func ownerAt(b *builder.Builder, claims *claimSet, winners []interval.Span, extents unitExtents, at place) claim {
	if !at.valid() {
		return noOwner
	}
	span, ok := interval.At(winners, at.pos)
	if !ok {
		c := noOwner
		c.unit = extents.unitAt(at.pos)
		return c
	}
	// The entry belongs to the symbol as a whole, not to a line or an inlined call in it.
	c := claims.byID[span.ID]
	if at.pos == span.Hi-1 && at.pos > span.Lo && c.frame != none && b.FunctionOf(c.frame).Kind == format.FunctionString {
		// The linker merges every empty string with the terminator of some other.
		c = noOwner
		c.kind = format.RangeShared
		return c
	}
	c.body = none
	if c.symbol != none {
		c.frame = b.Symbols[c.symbol].Frame
	}
	return c
}

// importSymbols has the symbol of each import, by name.
type importSymbols map[string]int32

// findOrAdd returns the symbol of an import that has a table entry from pos up
// to end. An import has no body, so its symbol is placed at its first entry.
func (imports importSymbols) findOrAdd(b *builder.Builder, m *module, name string, pos, end uint64) int32 {
	id, ok := imports[name]
	if !ok {
		symbol := m.symbolAt(pos, end-pos)
		symbol.Frame = b.AddFrameFor(builder.Function{Name: name, Path: none, Kind: format.FunctionImport}, none)
		symbol.LinkageName = name
		id = b.AddSymbol(symbol)
		imports[name] = id
	}
	return id
}

// claimDebugSections claims for each unit its part of the binary's debug sections.
func claimDebugSections(m *module, claims *claimSet, debug *debugInfo) {
	sections := map[string]*section{}
	for i := range m.sections {
		// The sections of a library member already belong to it as a whole.
		if s := &m.sections[i]; s.Debug != "" && s.Member == "" {
			sections[s.Debug] = s
		}
	}
	for _, u := range debug.units {
		for _, f := range u.Footprint {
			s := sections[f.Section]
			if s == nil {
				continue
			}
			c := noOwner
			c.unit, c.evidence = u.id, u.Evidence
			if u.id == none {
				c.kind = format.RangeShared
			}
			if s.InflatedSize > 0 {
				c.evidence = format.EvidenceProportion
			}
			claims.add(s.pos+s.storedOffset(f.Offset), s.pos+s.storedOffset(f.Offset+f.Size), rankMetadata, c)
		}
	}
}

// storedOffset converts an offset in a section's contents to one in the section
// as it is stored. If the section is compressed, it scales the offset in proportion.
func (s *section) storedOffset(offset uint64) uint64 {
	if s.InflatedSize <= 0 {
		return min(offset, uint64(s.Size))
	}
	hi, lo := bits.Mul64(min(offset, uint64(s.InflatedSize)), uint64(s.Size))
	scaled, _ := bits.Div64(hi, lo, uint64(s.InflatedSize))
	return scaled
}
