// Package constants finds out who uses a binary's data. The bytes that no symbol
// covers are string literals, jump tables and constant pools: it cuts them where
// code and pointers refer to them, and follows those references, through other
// constants if need be, back to a function or a variable.
package constants

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/xref"
)

// What stands for a user or a unit when there is not exactly one.
const (
	None    = format.None
	Several = -2
)

// Symbol is a function or a variable that is already known.
type Symbol struct {
	Address, Size uint64
	Section       int32 // index in the binary's Sections
	// User is the caller's number for it, the same for all parts of a function.
	User  int32
	Unit  int32 // or None
	Code  bool
	Thumb bool
	// Counted says that its language ends a string by a length, not by a zero.
	Counted bool
}

// Constant is a stretch of data without a symbol that something uses, or that reads as text.
type Constant struct {
	Address, Size uint64
	Section       int32
	User          int32  // or None or Several
	Unit          int32  // of all its users, or None or Several
	Text          string // quoted and shortened; empty if it is no string
}

// Result is what [Find] finds. A unit here is that of all the users, or None or Several.
type Result struct {
	Constants   []Constant
	SymbolUnits []int32 // the symbol's own, unless it is a variable without one
	ImportUnits []int32
}

// finder holds a graph whose nodes are the symbols, then the imports, then the constants.
type finder struct {
	bin     *objfile.Binary
	meta    *objfile.Metadata
	symbols []Symbol
	scan    xref.Scanner // nil if the code cannot be read

	moved []uint64        // how far each section was moved to keep overlays apart
	named []interval.Span // ID is the symbol
	slots []interval.Span // table entries that code goes through; ID is the entry
	gaps  []interval.Span // what neither covers; ID is the section
	data  interval.Span   // from the first byte of data or slots to the last
	stubs interval.Span   // the same for the code that jumps to imports

	constants []Constant
}

// Find looks at the references of a binary. The result is the same at any thread count.
func Find(b *objfile.Binary, m *objfile.Metadata, symbols []Symbol) Result {
	f := &finder{bin: b, meta: m, symbols: symbols}
	if !m.Unlinked {
		f.scan = xref.For(xref.Target{Set: isa.Lookup(b.Arch), ByteOrder: b.ByteOrder, Fixed: m.Fixed, Anchor: m.Anchor})
	}
	f.separateOverlays()
	f.mapAddresses()
	intoGaps, others := f.references()
	f.cut(intoGaps)
	return f.follow(append(intoGaps, others...))
}

func (f *finder) mapAddresses() {
	taken := make([][]interval.Span, len(f.bin.Sections))
	named := make([]interval.Span, len(f.symbols))
	for i, s := range f.symbols {
		named[i] = interval.Span{Lo: s.Address, Hi: s.Address + s.Size, ID: int32(i)}
		taken[s.Section] = append(taken[s.Section], named[i])
	}
	f.named = interval.Flatten(nil, named)
	f.slots = interval.Flatten(nil, f.findSlots(taken))

	var gaps []interval.Span
	for i := range f.bin.Sections {
		s := &f.bin.Sections[i]
		if !s.Loaded || s.Overlaps || s.Kind != format.SectionData && (s.Kind != format.SectionCode || f.scan == nil) {
			continue
		}
		if s.Kind == format.SectionData {
			widen(&f.data, s.Address, s.Address+uint64(s.Size+s.Zerofill))
		}
		gaps = appendGaps(gaps, interval.Span{Lo: s.Address, Hi: s.Address + uint64(s.Size), ID: int32(i)}, taken[i])
	}
	f.gaps = interval.Flatten(nil, gaps) // overlays share addresses
}

// findSlots returns the table entries that stand in for their owners, as those of
// a GOT or a PLT do, and adds to taken the entries that lie among code or data.
func (f *finder) findSlots(taken [][]interval.Span) (slots []interval.Span) {
	var loaded []interval.Span
	for i := range f.bin.Sections {
		if s := &f.bin.Sections[i]; s.Loaded && s.Kind != format.SectionUnwind && s.Kind != format.SectionRelocations {
			loaded = append(loaded, interval.Span{Lo: uint64(s.FileOffset), Hi: uint64(s.FileOffset + s.Size), ID: int32(i)})
		}
	}
	loaded = interval.Flatten(nil, loaded)
	for i, e := range f.meta.Entries {
		in, ok := interval.At(loaded, uint64(e.FileOffset))
		if !ok {
			continue
		}
		s := &f.bin.Sections[in.ID]
		address := s.Address + uint64(e.FileOffset-s.FileOffset)
		span := interval.Span{Lo: address, Hi: address + uint64(e.Size), ID: int32(i)}
		if s.Kind == format.SectionCode || s.Kind == format.SectionData {
			taken[in.ID] = append(taken[in.ID], span)
		}
		switch {
		case e.Kind != format.RangeContent:
		case s.Kind == format.SectionCode && e.Import:
			slots = append(slots, span)
			widen(&f.stubs, span.Lo, span.Hi)
		case e.Size == int64(f.bin.PointerSize) && (e.Import || s.Kind != format.SectionSymbols):
			slots = append(slots, span)
			widen(&f.data, span.Lo, span.Hi)
		}
	}
	return slots
}

// appendGaps appends the parts of whole that no span of taken covers.
func appendGaps(gaps []interval.Span, whole interval.Span, taken []interval.Span) []interval.Span {
	interval.Sort(taken)
	for _, t := range taken {
		if end := min(t.Lo, whole.Hi); whole.Lo < end {
			gaps = append(gaps, interval.Span{Lo: whole.Lo, Hi: end, ID: whole.ID})
		}
		whole.Lo = max(whole.Lo, t.Hi)
	}
	if whole.Lo < whole.Hi {
		gaps = append(gaps, whole)
	}
	return gaps
}

func widen(s *interval.Span, lo, hi uint64) {
	if s.Lo == s.Hi {
		s.Lo, s.Hi = lo, hi
	} else if lo < hi {
		s.Lo, s.Hi = min(s.Lo, lo), max(s.Hi, hi)
	}
}

func holds(s interval.Span, address uint64) bool { return address-s.Lo < s.Hi-s.Lo }

// contents returns the file bytes of a section from one address up to another, as far as it has them.
func (f *finder) contents(section int32, lo, hi uint64) []byte {
	s := &f.bin.Sections[section]
	size := uint64(s.Size)
	start := min(lo-s.Address, size)
	return f.bin.Contents(s)[start : start+min(hi-lo, size-start)]
}

func (f *finder) isCode(section int32) bool {
	return f.bin.Sections[section].Kind == format.SectionCode
}
