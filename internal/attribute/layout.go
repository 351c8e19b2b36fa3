package attribute

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// layout maps all bytes of a binary into one linear space of positions, in which
// its sections follow each other without gaps. Claims are made on positions,
// because zero-fill has no file offset, and an address may be missing or ambiguous.
type layout struct {
	bin          *objfile.Binary
	instructions isa.Set
	sections     []section // ordered by position

	inFile         []int32           // the indexes of the sections that have bytes in the file
	zerofillStarts []uint64          // for each of the binary's sections, the position of its zero-fill
	loaded         [][]loadedSection // for each address space, ordered by address
}

// section is a section of the profile: one of the binary's, the part of one that no other overlaps, or a gap.
type section struct {
	objfile.Section
	index int32 // in the binary's sections, or none
	pos   uint64
}

func (s *section) end() uint64 { return s.pos + uint64(s.Size+s.Zerofill) }

// loadedSection is the address range of one of the binary's sections.
type loadedSection struct {
	lo, hi uint64
	maxHi  uint64 // of this section and all before it
	index  int32  // in the binary's sections
}

// newLayout lays out a binary. Its payload, which may be empty, gets a section.
func newLayout(bin *objfile.Binary, payload objfile.Extent) *layout {
	instructions := isa.Lookup(bin.Arch)
	l := &layout{
		bin:            bin,
		instructions:   instructions,
		sections:       disjointSections(bin, payload, instructions),
		zerofillStarts: make([]uint64, len(bin.Sections)),
		loaded:         addressSpaces(bin),
	}
	var pos uint64
	for i := range l.sections {
		s := &l.sections[i]
		s.pos = pos
		pos = s.end()
		if s.Size > 0 {
			l.inFile = append(l.inFile, int32(i))
		}
		if s.Zerofill > 0 && s.index != none {
			l.zerofillStarts[s.index] = s.pos + uint64(s.Size)
		}
	}
	return l
}

// addressSpaces returns the sections in which a symbol can lie. Separate code gets a list of its
// own, because it would overlap all data segments, and each search would have to visit them all.
func addressSpaces(bin *objfile.Binary) [][]loadedSection {
	isApart := func(s *objfile.Section) bool { return bin.SeparateCode && s.Kind == format.SectionCode }
	return [][]loadedSection{loadedSections(bin, isApart), loadedSections(bin, func(s *objfile.Section) bool { return !isApart(s) })}
}

// loadedSections returns the wanted sections in which a symbol can lie, ordered by address.
func loadedSections(bin *objfile.Binary, wanted func(*objfile.Section) bool) []loadedSection {
	var loaded []loadedSection
	for i, s := range bin.Sections {
		if s.Loaded && s.Kind != format.SectionHeaders && s.Kind != format.SectionPadding && s.Size+s.Zerofill > 0 && wanted(&bin.Sections[i]) {
			loaded = append(loaded, loadedSection{lo: s.Address, hi: s.Address + uint64(s.Size+s.Zerofill), index: int32(i)})
		}
	}
	slices.SortStableFunc(loaded, func(a, b loadedSection) int { return cmp.Compare(a.lo, b.lo) })
	var maxHi uint64
	for i := range loaded {
		maxHi = max(maxHi, loaded[i].hi)
		loaded[i].maxHi = maxHi
	}
	return loaded
}

// sectionsAt yields the indexes of the binary's sections that hold an address. There
// may be several because of overlays, thread-local data, or WebAssembly's two address spaces.
func (l *layout) sectionsAt(address uint64) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for _, space := range l.loaded {
			first := sort.Search(len(space), func(i int) bool { return space[i].maxHi > address })
			for _, s := range space[first:] {
				if s.lo > address {
					break
				}
				if address < s.hi && !yield(s.index) {
					return
				}
			}
		}
	}
}

// likeliestSection returns the index of the binary's section that most likely
// holds the code, or the data, at an address. It returns none if no section does.
func (l *layout) likeliestSection(address uint64, code bool) int32 {
	fallback := int32(none)
	for i := range l.sectionsAt(address) {
		s := &l.bin.Sections[i]
		if (s.Kind == format.SectionCode) == code && !s.Overlaps {
			return i
		}
		if fallback == none && !l.bin.SeparateCode {
			fallback = i
		}
	}
	return fallback
}

// isCode reports whether a section of code holds an address.
func (l *layout) isCode(address uint64) bool {
	i := l.likeliestSection(address, true)
	return i != none && l.bin.Sections[i].Kind == format.SectionCode
}

// place is a position, with the position at which its section ends. The zero value means nowhere.
type place struct{ pos, limit uint64 }

func (p place) valid() bool { return p.pos < p.limit }

// endFor returns where something of the given size ends if it starts at p and must stay in its section.
func (p place) endFor(size uint64) uint64 { return p.pos + min(size, p.limit-p.pos) }

// placeAddress returns the place of an address in one of the binary's sections, whose index may be none.
func (l *layout) placeAddress(index int32, address uint64) place {
	if index < 0 || int(index) >= len(l.bin.Sections) {
		return place{}
	}
	s := &l.bin.Sections[index]
	offset := address - s.Address // wraps around if the address is below the section
	switch {
	case offset >= uint64(s.Size+s.Zerofill):
		return place{}
	case offset >= uint64(s.Size):
		start := l.zerofillStarts[index]
		return place{pos: start + offset - uint64(s.Size), limit: start + uint64(s.Zerofill)}
	default:
		return l.placeOffset(s.FileOffset + int64(offset))
	}
}

// placeOffset returns the place of a byte of the file.
func (l *layout) placeOffset(offset int64) place {
	i := sort.Search(len(l.inFile), func(i int) bool {
		s := &l.sections[l.inFile[i]]
		return s.FileOffset+s.Size > offset
	})
	if i == len(l.inFile) || offset < l.bin.FileOffset {
		return place{}
	}
	s := &l.sections[l.inFile[i]]
	return place{pos: s.pos + uint64(offset-s.FileOffset), limit: s.end()}
}

// sectionIndexAt returns the index in l.sections of the section that holds a position.
func (l *layout) sectionIndexAt(pos uint64) int {
	return sort.Search(len(l.sections), func(i int) bool { return l.sections[i].end() > pos })
}

// contents returns the bytes that the file has for a section's positions from lo up to hi. Zero-fill has none.
func (l *layout) contents(s *section, lo, hi uint64) []byte {
	size := uint64(s.Size)
	return l.bin.Contents(&s.Section)[min(lo-s.pos, size):min(hi-s.pos, size)]
}
