package attribute

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// disjointSections returns sections that cover each byte of a binary exactly once,
// in the order of the file. It trims the binary's sections where they overlap, and
// adds a pseudo-section for each gap.
func disjointSections(bin *objfile.Binary, payload objfile.Extent, instructions isa.Set) []section {
	sections := fileSections(bin, payload, instructions)
	sections = append(sections, zerofillSections(bin, sections)...)
	sections = append(sections, memoryGaps(bin, sections)...)
	slices.SortStableFunc(sections, func(a, b section) int {
		// A section that is only in memory goes before the one that starts at its
		// offset, so that it directly follows the bytes that it extends.
		return cmp.Or(cmp.Compare(a.FileOffset, b.FileOffset), falseFirst(a.Size > 0, b.Size > 0), cmp.Compare(a.Address, b.Address))
	})
	return sections
}

// fileSections gives each byte of the file to one section. Where sections overlap,
// a payload and headers win, and otherwise the section that the binary lists first.
func fileSections(bin *objfile.Binary, payload objfile.Extent, instructions isa.Set) []section {
	const (
		gap = iota
		gapInSegment
		ordinary
		headers
		inPayload
	)
	start, end := bin.FileOffset, bin.FileOffset+bin.FileSize
	var spans []interval.Span
	add := func(offset, size int64, rank int32, id int) {
		lo, hi := max(offset, start), min(offset+size, end)
		if lo < hi {
			spans = append(spans, interval.Span{Lo: uint64(lo), Hi: uint64(hi), Rank: rank, ID: int32(id)})
		}
	}
	add(start, end-start, gap, 0)
	for i, s := range bin.Segments {
		add(s.FileOffset, s.FileSize, gapInSegment, i)
	}
	for i, s := range bin.Sections {
		if s.Pseudo && s.Kind == format.SectionHeaders {
			add(s.FileOffset, s.Size, headers, i)
		} else {
			add(s.FileOffset, s.Size, ordinary, i)
		}
	}
	isPayload := func(s objfile.Section) bool {
		return !s.Pseudo && s.FileOffset == payload.Offset && s.Size == payload.Size()
	}
	if !slices.ContainsFunc(bin.Sections, isPayload) {
		add(payload.Offset, payload.Size(), inPayload, 0)
	}

	var sections []section
	for _, span := range interval.Flatten(nil, spans) {
		offset, size := int64(span.Lo), int64(span.Hi-span.Lo)
		var s section
		switch span.Rank {
		case inPayload:
			s = pseudoSection(format.Section{Name: "[payload]", FileOffset: offset, Size: size})
		case ordinary, headers:
			s = section{Section: bin.Sections[span.ID], index: span.ID}
			s.trim(offset, size)
		default:
			s = pseudoSection(fileGap(bin, instructions, offset, size))
		}
		if s.Pseudo && !s.Loaded {
			s.takeAddressFrom(bin.Segments)
		}
		sections = append(sections, s)
	}
	return sections
}

// pseudoSection returns a section that the binary itself does not have.
func pseudoSection(s format.Section) section {
	s.Pseudo = true
	return section{Section: objfile.Section{Section: s}, index: none}
}

// trim shrinks a section to a part of its bytes in the file.
func (s *section) trim(offset, size int64) {
	if offset+size != s.FileOffset+s.Size {
		s.Zerofill = 0
	}
	if s.Loaded {
		s.Address += uint64(offset - s.FileOffset)
	}
	if s.Copied {
		s.LoadAddress += uint64(offset - s.FileOffset)
	}
	s.FileOffset, s.Size = offset, size
}

// fileGap describes bytes of the file that are in no section.
func fileGap(bin *objfile.Binary, instructions isa.Set, offset, size int64) format.Section {
	s := format.Section{Name: "[gap]", FileOffset: offset, Size: size}
	data := bin.Data[offset : offset+size]
	switch {
	case cursor.IsZero(data) || instructions.IsFill(data):
		s.Name, s.Kind = "[padding]", format.SectionPadding
	case offset+size == int64(len(bin.Data)):
		s.Name = "[trailing data]"
	}
	return s
}

// takeAddressFrom gives a pseudo-section its address and permissions, if one of the segments maps it.
func (s *section) takeAddressFrom(segments []objfile.Segment) {
	for _, segment := range segments {
		if s.FileOffset >= segment.FileOffset && s.FileOffset+s.Size <= segment.FileOffset+segment.FileSize {
			s.Segment, s.Permissions = segment.Name, segment.Permissions
			s.Loaded, s.Address = true, segment.Address+uint64(s.FileOffset-segment.FileOffset)
			return
		}
	}
}

// zerofillSections returns a section for the zero-fill that is not already part of one of those in the file.
func zerofillSections(bin *objfile.Binary, inFile []section) []section {
	covered := map[int32]bool{}
	for _, s := range inFile {
		if s.Zerofill > 0 {
			covered[s.index] = true
		}
	}
	var sections []section
	for i, s := range bin.Sections {
		if s.Zerofill > 0 && !covered[int32(i)] {
			s.Address += uint64(s.Size)
			s.FileOffset = nominalOffset(bin, s.FileOffset+s.Size, s.Segment)
			s.Size = 0
			sections = append(sections, section{Section: s, index: int32(i)})
		}
	}
	return sections
}

// nominalOffset returns the file offset by which to sort a section that is only in
// memory. That is its own if it lies within its segment, or else the end of the segment.
func nominalOffset(bin *objfile.Binary, offset int64, segment string) int64 {
	for _, s := range bin.Segments {
		if s.Name == segment && (offset <= s.FileOffset || offset > s.FileOffset+s.FileSize) {
			offset = s.FileOffset + s.FileSize
		}
	}
	return min(max(offset, bin.FileOffset), bin.FileOffset+bin.FileSize)
}

// memoryGaps returns padding for the parts of segments that are neither in the file nor in one of the sections.
func memoryGaps(bin *objfile.Binary, sections []section) []section {
	const (
		gap = iota
		covered
	)
	var spans []interval.Span
	for i, s := range bin.Segments {
		spans = append(spans, interval.Span{Lo: s.Address + uint64(s.FileSize), Hi: s.Address + s.MemorySize, Rank: gap, ID: int32(i)})
	}
	for _, s := range sections {
		if s.Loaded && !s.Overlaps {
			spans = append(spans, interval.Span{Lo: s.Address, Hi: s.Address + uint64(s.Size+s.Zerofill), Rank: covered})
		}
	}
	var gaps []section
	for _, span := range interval.Flatten(nil, spans) {
		if span.Rank == covered {
			continue
		}
		segment := bin.Segments[span.ID]
		gaps = append(gaps, pseudoSection(format.Section{
			Name:        "[padding]",
			Kind:        format.SectionPadding,
			Segment:     segment.Name,
			Permissions: segment.Permissions,
			FileOffset:  nominalOffset(bin, 0, segment.Name),
			Zerofill:    int64(span.Hi - span.Lo),
			Loaded:      true,
			Address:     span.Lo,
		}))
	}
	return gaps
}
