package references

import (
	"math"
	"math/bits"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// addressMap finds what lies at an address.
//
// Addresses are not unique: overlays share theirs, and WebAssembly's code has an
// address space of its own. So the map is keyed by an address plus the shift of its section.
type addressMap struct {
	shift []uint64        // by section; 0 for most
	spans []interval.Span // disjoint and in order; Rank says what the ID is

	// buckets[(key-lowest)>>bucketBits] is the first span that can hold a key.
	buckets    []int32
	lowest     uint64
	bucketBits int
}

// The ranks of spans. Where spans overlap, the highest has the bytes.
const (
	rankGap    = iota // ID is a node
	rankEntry         // an entry of a table that leads nowhere
	rankSymbol        // ID is a node
	rankSlot          // an entry of a GOT or a PLT; ID is an index in the metadata's Entries
)

const (
	// codeShift is the shift of code that has its own address space.
	codeShift = 1 << 62
	// overlayBits is the width of the addresses of firmware that has overlays.
	overlayBits = 32
	// maxNodeSize keeps the offsets of places within an int32.
	maxNodeSize = math.MaxInt32
)

// mapAddresses indexes the nodes so far, and adds the gaps between them.
func (c *collector) mapAddresses() {
	m := &addressMap{shift: sectionShifts(c.bin)}
	spans := c.appendEntries(make([]interval.Span, 0, len(c.Nodes)+len(c.bin.Sections)), m.shift)
	for i := range c.Nodes {
		if node := &c.Nodes[i]; node.Section != format.None {
			lo := node.Address + m.shift[node.Section]
			spans = append(spans, interval.Span{Lo: lo, Hi: lo + min(node.Size, maxNodeSize), Rank: rankSymbol, ID: int32(i)})
		}
	}
	for i := range c.bin.Sections {
		s := &c.bin.Sections[i]
		if s.Loaded && !s.Overlaps && (s.Kind == format.SectionData || s.Kind == format.SectionCode && c.scans) {
			lo := s.Address + m.shift[i]
			spans = append(spans, interval.Span{Lo: lo, Hi: lo + min(uint64(s.Size), maxNodeSize), Rank: rankGap, ID: int32(i)})
		}
	}
	m.spans = slices.DeleteFunc(interval.Flatten(make([]interval.Span, 0, 2*len(spans)), spans), func(s interval.Span) bool { return s.Rank == rankEntry })

	c.FirstGap = int32(len(c.Nodes))
	for i := range m.spans {
		if span := &m.spans[i]; span.Rank == rankGap {
			section := span.ID
			span.ID = int32(len(c.Nodes))
			c.Nodes = append(c.Nodes, Symbol{
				Address: span.Lo - m.shift[section], Size: span.Hi - span.Lo, Section: section,
				Code: c.bin.Sections[section].Kind == format.SectionCode,
			})
		}
	}
	m.makeBuckets()
	c.addresses = m
}

// sectionShifts moves separate code, and each overlay but the first, to addresses that do not exist.
func sectionShifts(b *objfile.Binary) []uint64 {
	shifts := make([]uint64, len(b.Sections))
	var copied []*objfile.Section
	for i := range b.Sections {
		s := &b.Sections[i]
		switch {
		case b.SeparateCode && s.Kind == format.SectionCode:
			shifts[i] = codeShift
		case !s.Copied || b.PointerSize*8 > overlayBits:
		case slices.ContainsFunc(copied, func(other *objfile.Section) bool { return s.Address-other.Address < uint64(other.Size) }):
			shifts[i] = uint64(i+1) << overlayBits
		default:
			copied = append(copied, s)
		}
	}
	return shifts
}

// reservedSlots is how many words of a GOT may be the loader's own.
const reservedSlots = 3

// appendEntries appends a span for each table entry that is a slot, or that lies among code or data.
func (c *collector) appendEntries(spans []interval.Span, shift []uint64) []interval.Span {
	var loaded []interval.Span // by file offset
	for i := range c.bin.Sections {
		if s := &c.bin.Sections[i]; s.Loaded && s.Kind != format.SectionUnwind && s.Kind != format.SectionRelocations {
			loaded = append(loaded, interval.Span{Lo: uint64(s.FileOffset), Hi: uint64(s.FileOffset + s.Size), ID: int32(i)})
		}
	}
	loaded = interval.Flatten(nil, loaded)
	// By section: the spans of the words that may lead to the module's own symbols.
	pointers := make([][]interval.Span, len(c.bin.Sections))
	importBytes := make([]int64, len(c.bin.Sections))
	for i := range c.meta.Entries {
		entry := &c.meta.Entries[i]
		in, ok := interval.At(loaded, uint64(entry.FileOffset))
		if !ok {
			continue
		}
		s := &c.bin.Sections[in.ID]
		lo := s.Address + shift[in.ID] + uint64(entry.FileOffset-s.FileOffset)
		switch isSlot := c.isSlot(entry, s); {
		case isSlot && !entry.Import && s.Kind != format.SectionCode:
			pointers[in.ID] = append(pointers[in.ID], interval.Span{Lo: lo, Hi: lo + uint64(entry.Size), Rank: rankSlot, ID: int32(i)})
		case isSlot:
			importBytes[in.ID] += entry.Size
			spans = append(spans, interval.Span{Lo: lo, Hi: lo + uint64(entry.Size), Rank: rankSlot, ID: int32(i)})
		case s.Kind == format.SectionCode, s.Kind == format.SectionData:
			spans = append(spans, interval.Span{Lo: lo, Hi: lo + uint64(entry.Size), Rank: rankEntry})
		}
	}
	// A GOT fills its section. Among other data, an entry only happens to have the size of a pointer.
	for section, words := range pointers {
		isTable := 2*(int64(len(words)*c.bin.PointerSize)+importBytes[section]) >= c.bin.Sections[section].Size-reservedSlots*int64(c.bin.PointerSize)
		for _, word := range words {
			if !isTable {
				word.Rank = rankEntry
			}
			spans = append(spans, word)
		}
	}
	return spans
}

// isSlot reports whether code reaches an entry's owner through the entry: whether it is a stub or a pointer.
func (c *collector) isSlot(entry *objfile.Entry, s *objfile.Section) bool {
	switch {
	case entry.Kind != format.RangeContent, c.bin.SeparateCode:
		return false
	case s.Kind == format.SectionCode:
		return true
	}
	return entry.Size == int64(c.bin.PointerSize) && (entry.Import || s.Kind != format.SectionSymbols)
}

// makeBuckets divides the keys into about as many equal parts as there are spans.
func (m *addressMap) makeBuckets() {
	if len(m.spans) == 0 {
		return
	}
	m.lowest = m.spans[0].Lo
	extent := m.spans[len(m.spans)-1].Hi - 1 - m.lowest
	m.bucketBits = bits.Len64(extent / uint64(2*len(m.spans)))
	m.buckets = make([]int32, extent>>m.bucketBits+2)
	next := 0
	for i := range m.buckets[:len(m.buckets)-1] {
		for m.spans[next].Hi <= m.lowest+uint64(i)<<m.bucketBits {
			next++
		}
		m.buckets[i] = int32(next)
	}
	m.buckets[len(m.buckets)-1] = int32(len(m.spans) - 1)
}

// at returns the span that holds a key.
func (m *addressMap) at(key uint64) (interval.Span, bool) {
	bucket := (key - m.lowest) >> m.bucketBits
	if key < m.lowest || bucket >= uint64(max(len(m.buckets)-1, 0)) {
		return interval.Span{}, false
	}
	return interval.At(m.spans[m.buckets[bucket]:m.buckets[bucket+1]+1], key)
}

// key returns the key of an address that a section refers to. An overlay that refers
// to its own address range means itself, since no other overlay is loaded then.
func (c *collector) key(section int32, address uint64) uint64 {
	shift := c.addresses.shift[section]
	if shift == 0 || shift == codeShift {
		return address
	}
	if s := &c.bin.Sections[section]; address-s.Address < uint64(s.Size) {
		return address + shift
	}
	return address
}

// keyOf returns the key of a place that is not an import.
func (c *collector) keyOf(p Place) uint64 {
	return c.Address(p) + c.addresses.shift[c.Nodes[p.Node].Section]
}

// placeIn returns the place of a key that lies in the span of a node.
func (c *collector) placeIn(span interval.Span, key uint64) Place {
	node := &c.Nodes[span.ID]
	return Place{span.ID, uint32(key - c.addresses.shift[node.Section] - node.Address)}
}

// holder returns the place of a key, if a node holds it.
func (c *collector) holder(key uint64) (Place, bool) {
	span, ok := c.addresses.at(key)
	if !ok || span.Rank == rankSlot {
		return Place{}, false
	}
	return c.placeIn(span, key), true
}

// destination is where a reference to some address leads.
type destination struct {
	Place
	// slotOffset is the offset of the address in the GOT or PLT entry that leads here, or -1 if there is none.
	slotOffset int
}

// resolve returns where a reference to a key leads.
func (c *collector) resolve(key uint64) (destination, bool) {
	const maxSlots = 3 // A GOT entry may hold the address of a PLT entry.
	slotOffset := -1
	for range maxSlots {
		span, ok := c.addresses.at(key)
		if !ok {
			break
		}
		if span.Rank != rankSlot {
			return destination{c.withoutThumbBit(c.placeIn(span, key)), slotOffset}, true
		}
		if slotOffset < 0 {
			slotOffset = int(key - span.Lo)
		}
		entry := &c.meta.Entries[span.ID]
		if entry.Import {
			return destination{Place{Node: c.FirstImport + int32(entry.Owner)}, slotOffset}, entry.Owner < uint64(len(c.meta.Imports))
		}
		key = entry.Owner
	}
	return destination{}, false
}

// withoutThumbBit clears the bit that marks the address of a Thumb function. In a
// gap the bit stays, because it shows that a function starts there.
func (c *collector) withoutThumbBit(p Place) Place {
	if c.target.Set.Family == isa.Arm && !c.IsGap(p.Node) && c.Nodes[p.Node].Code {
		p.Offset &^= 1
	}
	return p
}

// resolvePlace is resolve for a place that the container names.
func (c *collector) resolvePlace(p objfile.Place) (Place, bool) {
	switch p.Space {
	case objfile.InImports:
		return Place{Node: c.FirstImport + int32(p.Address)}, p.Address < uint64(len(c.meta.Imports))
	case objfile.InCode:
		return c.holder(p.Address + codeShift)
	}
	to, ok := c.resolve(p.Address)
	return to.Place, ok
}
