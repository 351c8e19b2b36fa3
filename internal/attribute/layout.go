package attribute

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// layout tiles a binary with sections, and numbers all its bytes, in the file
// and in memory only, in one row. Claims are made on those positions, since
// neither offsets nor addresses name every byte once.
type layout struct {
	bin      *objfile.Binary
	sections []section // in order of position
	inFile   []int32   // those with bytes in the file
	// zerofill has, for each of the binary's sections, where its zero-fill starts.
	zerofill []uint64
	loaded   []loadedSection // the binary's real sections, by address
}

// section is one of the binary's sections, what overlaps left of one, or a gap.
type section struct {
	objfile.Section
	index int32 // in the binary's sections, or none
	pos   uint64
}

func (s *section) end() uint64 { return s.pos + uint64(s.Size+s.Zerofill) }

type loadedSection struct {
	lo, hi uint64
	reach  uint64 // the highest hi so far
	index  int32
}

func newLayout(bin *objfile.Binary) *layout {
	l := &layout{bin: bin, zerofill: make([]uint64, len(bin.Sections))}
	l.tileFile()
	l.addZerofill()
	l.addMemoryGaps()
	slices.SortStableFunc(l.sections, func(a, b section) int {
		// Memory-only sections follow the bytes that they extend.
		return cmp.Or(cmp.Compare(a.FileOffset, b.FileOffset), cmp.Compare(min(a.Size, 1), min(b.Size, 1)), cmp.Compare(a.Address, b.Address))
	})
	pos := uint64(0)
	for i := range l.sections {
		s := &l.sections[i]
		s.pos, pos = pos, pos+uint64(s.Size+s.Zerofill)
		if s.Size > 0 {
			l.inFile = append(l.inFile, int32(i))
		}
		if s.Zerofill > 0 && s.index != none {
			l.zerofill[s.index] = s.pos + uint64(s.Size)
		}
	}
	l.indexAddresses()
	return l
}

// tileFile gives each file byte to one section: headers first, then the earlier section, then a gap.
func (l *layout) tileFile() {
	const rankGap, rankMappedGap, rankSection, rankHeaders = 0, 1, 2, 3
	start, end := l.bin.FileOffset, l.bin.FileOffset+l.bin.FileSize
	var spans []interval.Span
	add := func(offset, size int64, rank int32, id int) {
		if lo, hi := max(offset, start), min(offset+size, end); lo < hi {
			spans = append(spans, interval.Span{Lo: uint64(lo), Hi: uint64(hi), Rank: rank, ID: int32(id)})
		}
	}
	add(start, end-start, rankGap, 0)
	for i, s := range l.bin.Segments {
		add(s.FileOffset, s.FileSize, rankMappedGap, i)
	}
	for i, s := range l.bin.Sections {
		if s.Pseudo && s.Kind == format.SectionHeaders {
			add(s.FileOffset, s.Size, rankHeaders, i)
		} else {
			add(s.FileOffset, s.Size, rankSection, i)
		}
	}
	for _, span := range interval.Flatten(nil, spans) {
		offset, size := int64(span.Lo), int64(span.Hi-span.Lo)
		s := section{index: none}
		if span.Rank >= rankSection {
			s = section{Section: l.bin.Sections[span.ID], index: span.ID}
			s.trim(offset, size)
		} else {
			s.Section.Section = l.gap(offset, size)
		}
		if s.Pseudo && !s.Loaded {
			l.findSegment(&s.Section.Section)
		}
		l.sections = append(l.sections, s)
	}
}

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

func (l *layout) gap(offset, size int64) format.Section {
	s := format.Section{Name: "[gap]", Pseudo: true, FileOffset: offset, Size: size}
	switch data := l.bin.Data[offset : offset+size]; {
	case cursor.IsZero(data) || isCodeFill(l.bin.Arch, data):
		s.Name, s.Kind = "[padding]", format.SectionPadding
	case offset+size == int64(len(l.bin.Data)):
		s.Name = "[trailing data]"
	}
	return s
}

// findSegment gives a pseudo-section its address, if it is mapped.
func (l *layout) findSegment(s *format.Section) {
	for _, segment := range l.bin.Segments {
		if s.FileOffset >= segment.FileOffset && s.FileOffset+s.Size <= segment.FileOffset+segment.FileSize {
			s.Segment, s.Permissions = segment.Name, segment.Permissions
			s.Loaded, s.Address = true, segment.Address+uint64(s.FileOffset-segment.FileOffset)
			return
		}
	}
}

// addZerofill adds the zero-fill that no section with file bytes has brought along.
func (l *layout) addZerofill() {
	have := map[int32]bool{}
	for _, s := range l.sections {
		if s.Zerofill > 0 {
			have[s.index] = true
		}
	}
	for i, s := range l.bin.Sections {
		if s.Zerofill > 0 && !have[int32(i)] {
			s.Address += uint64(s.Size)
			s.FileOffset, s.Size = l.offsetAfter(s.FileOffset+s.Size, s.Segment), 0
			l.sections = append(l.sections, section{Section: s, index: int32(i)})
		}
	}
}

// offsetAfter returns where in the order of the file a memory-only section belongs.
func (l *layout) offsetAfter(offset int64, segment string) int64 {
	for _, s := range l.bin.Segments {
		if s.Name == segment && (offset <= s.FileOffset || offset > s.FileOffset+s.FileSize) {
			offset = s.FileOffset + s.FileSize
		}
	}
	return min(max(offset, l.bin.FileOffset), l.bin.FileOffset+l.bin.FileSize)
}

// addMemoryGaps adds the parts of segments that are in neither the file nor a section.
func (l *layout) addMemoryGaps() {
	var spans []interval.Span
	for i, s := range l.bin.Segments {
		spans = append(spans, interval.Span{Lo: s.Address + uint64(s.FileSize), Hi: s.Address + s.MemorySize, ID: int32(i)})
	}
	for _, s := range l.sections {
		if s.Loaded && !s.Overlaps {
			spans = append(spans, interval.Span{Lo: s.Address, Hi: s.Address + uint64(s.Size+s.Zerofill), Rank: 1})
		}
	}
	for _, span := range interval.Flatten(nil, spans) {
		if span.Rank > 0 {
			continue
		}
		segment := l.bin.Segments[span.ID]
		l.sections = append(l.sections, section{index: none, Section: objfile.Section{Section: format.Section{
			Segment: segment.Name, Name: "[padding]", Kind: format.SectionPadding, Pseudo: true, Permissions: segment.Permissions,
			FileOffset: l.offsetAfter(0, segment.Name), Zerofill: int64(span.Hi - span.Lo), Loaded: true, Address: span.Lo,
		}}})
	}
}

func (l *layout) indexAddresses() {
	for i, s := range l.bin.Sections {
		if s.Loaded && s.Kind != format.SectionHeaders && s.Kind != format.SectionPadding && s.Size+s.Zerofill > 0 {
			l.loaded = append(l.loaded, loadedSection{lo: s.Address, hi: s.Address + uint64(s.Size+s.Zerofill), index: int32(i)})
		}
	}
	slices.SortStableFunc(l.loaded, func(a, b loadedSection) int { return cmp.Compare(a.lo, b.lo) })
	reach := uint64(0)
	for i := range l.loaded {
		reach = max(reach, l.loaded[i].hi)
		l.loaded[i].reach = reach
	}
}

// sectionsAt yields the binary's sections that hold an address. Overlays,
// thread-local data and WebAssembly's two address spaces make it several.
func (l *layout) sectionsAt(address uint64) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		first := sort.Search(len(l.loaded), func(i int) bool { return l.loaded[i].reach > address })
		for _, s := range l.loaded[first:] {
			if s.lo > address || address < s.hi && !yield(s.index) {
				return
			}
		}
	}
}

// sectionFor returns the binary's section that most likely holds the code or the data at an address, or none.
func (l *layout) sectionFor(address uint64, code bool) int32 {
	best := int32(none)
	for i := range l.sectionsAt(address) {
		if s := &l.bin.Sections[i]; (s.Kind == format.SectionCode) == code && !s.Overlaps {
			return i
		} else if best == none && !l.bin.SeparateCode {
			best = i
		}
	}
	return best
}

func (l *layout) isCode(address uint64) bool {
	i := l.sectionFor(address, true)
	return i != none && l.bin.Sections[i].Kind == format.SectionCode
}

// place returns the position of an address in one of the binary's sections, and
// how many bytes of that section lie from there on. That is 0 if it lies outside.
func (l *layout) place(index int32, address uint64) (pos, room uint64) {
	if index < 0 || int(index) >= len(l.bin.Sections) {
		return 0, 0
	}
	s := &l.bin.Sections[index]
	switch offset := address - s.Address; {
	case offset >= uint64(s.Size+s.Zerofill):
		return 0, 0
	case offset >= uint64(s.Size):
		return l.zerofill[index] + offset - uint64(s.Size), uint64(s.Size+s.Zerofill) - offset
	default:
		return l.placeOffset(s.FileOffset + int64(offset))
	}
}

// placeOffset is place for a byte of the file.
func (l *layout) placeOffset(offset int64) (pos, room uint64) {
	i := sort.Search(len(l.inFile), func(i int) bool {
		s := &l.sections[l.inFile[i]]
		return s.FileOffset+s.Size > offset
	})
	if i == len(l.inFile) || offset < l.bin.FileOffset {
		return 0, 0
	}
	s := &l.sections[l.inFile[i]]
	pos = s.pos + uint64(offset-s.FileOffset)
	return pos, s.end() - pos
}

// sectionOf returns the index in sections of the one that holds a position.
func (l *layout) sectionOf(pos uint64) int {
	return sort.Search(len(l.sections), func(i int) bool { return l.sections[i].end() > pos })
}

// contents returns the file's bytes from lo up to hi in a section. Zero-fill has none.
func (l *layout) contents(s *section, lo, hi uint64) []byte {
	return l.bin.Contents(&s.Section)[min(lo-s.pos, uint64(s.Size)):min(hi-s.pos, uint64(s.Size))]
}
