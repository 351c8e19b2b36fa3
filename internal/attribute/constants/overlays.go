package constants

import (
	"slices"

	"github.com/binsize/binsize/internal/binary/objfile"
)

// overlayBits is the width of the addresses of firmware that has overlays.
const overlayBits = 32

// separateOverlays makes addresses unique. Where several overlays share an address,
// it moves all but the first beyond the 32-bit address space, with their symbols.
// It changes copies of the finder's inputs.
func (f *finder) separateOverlays() {
	sections := f.bin.Sections
	f.moved = make([]uint64, len(sections))
	var copied []*objfile.Section
	for i := range sections {
		s := &sections[i]
		if !s.Copied || f.bin.PointerSize*8 > overlayBits {
			continue
		}
		if slices.ContainsFunc(copied, func(o *objfile.Section) bool { return s.Address-o.Address < uint64(o.Size) }) {
			f.moved[i] = uint64(i+1) << overlayBits
		} else {
			copied = append(copied, s)
		}
	}
	if len(copied) == 0 {
		return
	}
	bin := *f.bin
	bin.Sections = slices.Clone(sections)
	f.bin, f.symbols = &bin, slices.Clone(f.symbols)
	for i, by := range f.moved {
		bin.Sections[i].Address += by
	}
	for i := range f.symbols {
		f.symbols[i].Address += f.moved[f.symbols[i].Section]
	}
}

// seenFrom translates an address that a section uses. An overlay that refers to
// its own address range means itself, since no other overlay is loaded then.
func (f *finder) seenFrom(section int32, address uint64) uint64 {
	if s := &f.bin.Sections[section]; f.moved[section] != 0 && address+f.moved[section]-s.Address < uint64(s.Size) {
		return address + f.moved[section]
	}
	return address
}
