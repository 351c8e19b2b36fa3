// Package constants finds the users of a binary's anonymous data.
//
// The data that no symbol covers consists of string literals, jump tables and
// constant pools. This package collects the references into that data, splits it
// at each address that is referred to, and then traces each piece back to the
// functions and variables that use it, through other constants if necessary.
package constants

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/xref"
)

// These values replace a user or a unit when there is not exactly one.
const (
	None    = format.None
	Several = -2
)

// Symbol is a function or a variable that is already known.
type Symbol struct {
	Address, Size uint64
	Section       int32 // index in the binary's Sections
	// User is the caller's id for the symbol. All parts of a split function have the same one.
	User  int32
	Unit  int32 // or None
	Code  bool
	Thumb bool
	// Counted says that the symbol's language stores a string with its length and
	// without a terminator, as Rust and Go do.
	Counted bool
}

// Constant is a piece of anonymous data that something refers to, or that looks like text.
type Constant struct {
	Address, Size uint64
	Section       int32
	User          int32  // or None or Several
	Unit          int32  // of all its users, or None or Several
	Text          string // quoted and shortened; empty if the constant is not a string
}

// Result holds the constants, and the units that follow from references. Each of
// those is the unit that all users are in, or None, or Several.
type Result struct {
	Constants   []Constant
	SymbolUnits []int32 // a symbol keeps its own unit if it has one
	ImportUnits []int32
}

// finder holds a graph whose nodes are the symbols, then the imports, then the constants.
type finder struct {
	bin     *objfile.Binary
	meta    *objfile.Metadata
	symbols []Symbol
	scan    xref.Scanner // nil if the instruction set has no scanner, or the code is not linked yet

	moved []uint64        // how far each section was moved to keep overlays apart
	named []interval.Span // the symbols; ID is an index in symbols
	slots []interval.Span // GOT and PLT entries; ID is an index in meta.Entries
	gaps  []interval.Span // the bytes outside symbols and table entries; ID is the section
	data  interval.Span   // encloses all data and GOT entries
	stubs interval.Span   // encloses all PLT entries

	constants []Constant
}

// Find returns a binary's constants and their users. The result does not depend on the number of threads.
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

// mapAddresses divides the address space into symbols, slots and gaps.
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
		holdsConstants := s.Kind == format.SectionData || s.Kind == format.SectionCode && f.scan != nil
		if !s.Loaded || s.Overlaps || !holdsConstants {
			continue
		}
		if s.Kind == format.SectionData {
			widen(&f.data, s.Address, s.Address+uint64(s.Size+s.Zerofill))
		}
		gaps = appendGaps(gaps, interval.Span{Lo: s.Address, Hi: s.Address + uint64(s.Size), ID: int32(i)}, taken[i])
	}
	f.gaps = interval.Flatten(nil, gaps) // Overlays share addresses.
}

// findSlots returns the table entries through which code reaches something else,
// such as those of a GOT or a PLT. It also adds to taken, by section, all entries
// that lie in code or data.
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

// widen extends a span to enclose the addresses from lo up to hi.
func widen(s *interval.Span, lo, hi uint64) {
	if s.Lo == s.Hi {
		s.Lo, s.Hi = lo, hi
	} else if lo < hi {
		s.Lo, s.Hi = min(s.Lo, lo), max(s.Hi, hi)
	}
}

func holds(s interval.Span, address uint64) bool { return address-s.Lo < s.Hi-s.Lo }

// contents returns a section's bytes from the address lo up to hi. It leaves out those that are not in the file.
func (f *finder) contents(section int32, lo, hi uint64) []byte {
	s := &f.bin.Sections[section]
	size := uint64(s.Size)
	start := min(lo-s.Address, size)
	return f.bin.Contents(s)[start : start+min(hi-lo, size-start)]
}

func (f *finder) isCode(section int32) bool {
	return f.bin.Sections[section].Kind == format.SectionCode
}
