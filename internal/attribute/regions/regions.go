// Package regions decides which bytes of a firmware image take flash and which take RAM.
//
// A linker counts a memory region from its origin to the end of its last section,
// gaps included. This package repeats that count in three steps:
//
//  1. Each section occupies an extent where it runs. If startup code copies it
//     there, it occupies a second extent where it is stored.
//  2. The extents are grouped into banks. A bank is a region that the linker
//     script declares, or else a run of extents that follow each other.
//  3. Neither ELF nor a linker script says what kind of memory a bank is, so that
//     is inferred from its name and from what it holds.
package regions

import (
	"math"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/linkmap"
)

// Assign returns the sections of bin, at the same indexes, with their regions and
// with InFlash and InRAM set. After them comes a pseudo-section for each gap in a
// bank. It also returns how much of each declared region is used.
//
// There may be no declared regions. The sections of a program that is not
// firmware are then returned as they are.
func Assign(bin *objfile.Binary, declared []linkmap.Region) ([]objfile.Section, []format.Region) {
	if len(declared) == 0 && !isFirmware(bin) {
		return bin.Sections, nil
	}
	sections := slices.Clone(bin.Sections)
	for i := range sections {
		if s := &sections[i]; s.Loaded && !s.Pseudo {
			s.InFlash, s.InRAM = format.Some(false), format.Some(false)
		}
	}
	chip := chipOf(bin)
	banks, outside := declaredBanks(extentsOf(sections, chip), declared)
	banks = append(banks, inferredBanks(outside)...)
	classify(banks, chip)
	if len(declared) == 0 && chip == generic && !slices.ContainsFunc(banks, func(b *bank) bool { return b.kind == flash }) {
		chargeByFlags(sections)
		return sections, nil
	}

	var gaps []objfile.Section
	for _, b := range banks {
		gaps = append(gaps, b.charge(chip)...)
	}
	var used []format.Region
	for _, b := range banks[:len(declared)] {
		used = append(used, format.Region{Name: b.Name, Origin: b.Origin, Size: int64(min(b.Size, math.MaxInt64)), Used: int64(b.end() - b.Origin)})
	}
	return append(sections, gaps...), used
}

// Holds reports whether most of the bytes that bin loads lie in the declared
// regions. If they do not, the regions are those of another program.
func Holds(declared []linkmap.Region, bin *objfile.Binary) bool {
	var inside, all uint64
	for _, e := range extentsOf(bin.Sections, chipOf(bin)) {
		all += e.size()
		if slices.ContainsFunc(declared, e.fitsIn) {
			inside += e.size()
		}
	}
	return inside > all/2
}

// isFirmware tells firmware from a static program for an operating system. Such
// a program is loaded where it runs, and it has its file header in memory just
// before its first section.
func isFirmware(bin *objfile.Binary) bool {
	const pageSize = 4096
	if !bin.Standalone {
		return false
	}
	if slices.ContainsFunc(bin.Sections, func(s objfile.Section) bool { return s.Copied }) {
		return true
	}
	header := slices.IndexFunc(bin.Segments, func(s objfile.Segment) bool { return s.FileOffset == 0 && s.FileSize > 0 })
	return header < 0 || !slices.ContainsFunc(bin.Sections, func(s objfile.Section) bool {
		return s.Loaded && !s.Pseudo && s.Address-bin.Segments[header].Address < pageSize
	})
}

// chargeByFlags counts as the size command does. It serves an image in which nothing marks any
// memory as flash. That may run from RAM, but it may as well have been linked with the
// toolchain's default script, and only declared regions can justify the answer that it takes no flash.
func chargeByFlags(sections []objfile.Section) {
	for i := range sections {
		if s := &sections[i]; s.Loaded && !s.Pseudo {
			s.InFlash, s.InRAM = format.Some(s.Size > 0), format.Some(s.Size == 0 || strings.Contains(s.Permissions, "w"))
		}
	}
}

// charge marks the sections of a bank as taking its kind of memory, and returns its gaps.
func (b *bank) charge(chip chip) []objfile.Section {
	for _, e := range b.extents {
		if e.stored {
			e.section.LoadRegion = b.Name
		} else {
			e.section.Region = b.Name
		}
	}
	var gaps []objfile.Section
	next := b.Origin
	for _, e := range b.occupants() {
		gaps = b.appendGap(gaps, e.lo-next, chip)
		next = e.hi
		switch s := e.section; {
		case chip.isPlaceholder(s, b.kind):
		case b.kind == flash:
			s.InFlash = format.Some(true)
		case b.kind == ram:
			s.InRAM = format.Some(true)
			// An ESP chip's bootloader copies such sections from the image in flash.
			if chip == espressif && s.Size > 0 {
				s.InFlash = format.Some(true)
			}
		}
	}
	return b.appendGap(gaps, b.end()-next, chip)
}

// appendGap adds padding to the bank. It has no address, since the gaps within a
// segment already count in the vm domain.
func (b *bank) appendGap(gaps []objfile.Section, size uint64, chip chip) []objfile.Section {
	// avr-size counts no gaps. The one at the start of an AVR's RAM is its I/O registers.
	if size == 0 || chip == avr || b.kind == otherMemory {
		return gaps
	}
	return append(gaps, objfile.Section{Section: format.Section{
		Name: "[padding]", Kind: format.SectionPadding, Pseudo: true, Zerofill: int64(size),
		Region: b.Name, InFlash: format.Some(b.kind == flash), InRAM: format.Some(b.kind == ram),
	}})
}

// chip is a family of microcontrollers whose toolchain has conventions of its own.
type chip int

const (
	generic chip = iota
	avr
	espressif
)

func chipOf(bin *objfile.Binary) chip {
	if bin.Arch == "avr" {
		return avr
	}
	for _, s := range bin.Sections {
		if hasAnyPrefix(s.Name, ".iram0.", ".dram0.", ".irom0.") {
			return espressif
		}
	}
	return generic
}

// isPlaceholder reports whether a section only keeps addresses free. ESP chips show
// the same memory on an instruction bus and on a data bus, and their linker scripts
// skip on one bus, with a "dummy" section, what is in use on the other.
func (c chip) isPlaceholder(s *objfile.Section, in memoryKind) bool {
	return c == espressif && s.Size == 0 && (in == flash || strings.HasSuffix(s.Name, "dummy"))
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
