package regions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/linkmap"
)

// maxBankSize is more than any memory holds, and keeps sums of sizes from overflowing.
const maxBankSize = 1 << 40

// extent is the addresses from lo up to hi that a section occupies. It may be
// empty: the alignment of an empty section still uses up memory.
type extent struct {
	section *objfile.Section
	lo, hi  uint64
	stored  bool // the section is stored here, and runs elsewhere
}

func (e extent) size() uint64 { return e.hi - e.lo }

func (e extent) fitsIn(r linkmap.Region) bool {
	return e.lo >= r.Origin && e.hi-r.Origin <= min(r.Size, maxBankSize)
}

// extentsOf returns the extents in the order of the sections, which is that of the linker script.
func extentsOf(sections []objfile.Section, chip chip) []extent {
	var extents []extent
	for i := range sections {
		s := &sections[i]
		// Thread-local zero-fill is only a template, and takes no room.
		if !s.Loaded || s.Pseudo || s.Overlaps {
			continue
		}
		// Newer AVRs read constants through a second address range of their flash.
		isFlashView := chip == avr && s.Copied && avrMemoryAt(s.Address) == flash
		if !isFlashView {
			extents = append(extents, extent{section: s, lo: s.Address, hi: s.Address + uint64(s.Size+s.Zerofill)})
		}
		if end := s.LoadAddress + uint64(s.Size); s.Copied && end > s.LoadAddress {
			extents = append(extents, extent{section: s, lo: s.LoadAddress, hi: end, stored: true})
		}
	}
	return extents
}

// bank is one memory, or a part of one that the linker fills separately.
type bank struct {
	linkmap.Region          // has only an origin, if the bank is inferred
	extents        []extent // by address
	kind           memoryKind
}

// end returns the address after the bank's last section.
func (b *bank) end() uint64 {
	end := b.Origin
	for _, e := range b.extents {
		end = max(end, e.hi)
	}
	return end
}

// occupants returns the extents whose sections are charged to the bank, by address.
// Of overlays, which share their addresses, that is only the largest.
func (b *bank) occupants() []extent {
	var kept []extent
	for _, e := range b.extents {
		last := len(kept) - 1
		switch {
		case e.size() == 0:
		case e.stored && b.kind == ram:
			// A section counts once in RAM, where it runs. This second copy becomes a gap.
		case last < 0 || e.lo >= kept[last].hi:
			kept = append(kept, e)
		case e.size() > kept[last].size():
			kept[last] = e
		}
	}
	return kept
}

// declaredBanks returns a bank for each region, and the extents that are in none.
func declaredBanks(extents []extent, declared []linkmap.Region) (banks []*bank, outside []extent) {
	next := make([]uint64, len(declared)) // where the linker would put a region's next section
	for i, r := range declared {
		r.Name = strings.Clone(strings.ToValidUTF8(r.Name, "\uFFFD"))
		banks = append(banks, &bank{Region: r})
		next[i] = r.Origin
	}
	for _, e := range extents {
		// Regions may overlap. The section is then in the one that it continues.
		best := -1
		for i, r := range declared {
			if e.fitsIn(r) && (best < 0 || distance(next[i], e.lo) < distance(next[best], e.lo)) {
				best = i
			}
		}
		if best < 0 {
			outside = append(outside, e)
			continue
		}
		banks[best].extents = append(banks[best].extents, e)
		next[best] = e.hi
	}
	for _, b := range banks {
		var strays []extent
		b.extents, strays = splitStrays(b.extents)
		outside = append(outside, strays...)
	}
	return banks, outside
}

func distance(a, b uint64) uint64 { return max(a, b) - min(a, b) }

// splitStrays takes a region's extents in the order of the script, and sorts them by
// address. A linker stops counting at the section that it placed last. A stray is a
// section that the script put at a fixed address further on, before it placed that one.
func splitStrays(extents []extent) (counted, strays []extent) {
	var end uint64
	for _, e := range extents {
		if e.size() > 0 || e.hi > end {
			end = e.hi
		}
	}
	sortByAddress(extents)
	for i, e := range extents {
		if i > 0 && e.lo > end && !follows(extents[i-1], end, e) {
			return extents[:i], extents[i:]
		}
		end = max(end, e.hi)
	}
	return extents, nil
}

// inferredBanks groups the extents that follow each other.
func inferredBanks(extents []extent) []*bank {
	sortByAddress(extents)
	var banks []*bank
	var end uint64
	for i, e := range extents {
		if i == 0 || e.lo > end && !follows(extents[i-1], end, e) {
			banks = append(banks, &bank{Region: linkmap.Region{Origin: e.lo}})
		}
		b := banks[len(banks)-1]
		b.extents = append(b.extents, e)
		end = max(end, e.hi)
	}
	return banks
}

// follows reports whether the gap between the address end and the extent e lies
// within one memory. It does if alignment explains it, or if one segment holds
// both e and the extent before it.
func follows(before extent, end uint64, e extent) bool {
	// A script may align a section's address without recording that in its header.
	const smallGap = 256
	gap := e.lo - end
	sameSegment := e.section.Segment != "" && e.section.Segment == before.section.Segment && e.stored == before.stored
	return gap < maxBankSize && (gap < max(e.section.Alignment, smallGap) || sameSegment)
}

func sortByAddress(extents []extent) {
	slices.SortStableFunc(extents, func(a, b extent) int { return cmp.Compare(a.lo, b.lo) })
}
