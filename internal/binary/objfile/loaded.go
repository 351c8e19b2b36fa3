package objfile

import (
	"cmp"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
)

// LoadedImage finds the file's bytes by their address.
type LoadedImage struct {
	bin   *Binary
	order []int32 // the real sections that have an address and contents, by address
}

// LoadedImage indexes the sections by address.
func (b *Binary) LoadedImage() LoadedImage {
	image := LoadedImage{bin: b}
	for i := range b.Sections {
		if s := &b.Sections[i]; s.Loaded && !s.Pseudo && s.Size > 0 {
			image.order = append(image.order, int32(i))
		}
	}
	slices.SortStableFunc(image.order, func(i, j int32) int { return cmp.Compare(b.Sections[i].Address, b.Sections[j].Address) })
	return image
}

// Index returns the index of the section whose contents hold an address, or format.None.
func (m LoadedImage) Index(address uint64) int32 {
	after := sort.Search(len(m.order), func(i int) bool { return m.bin.Sections[m.order[i]].Address > address })
	if after > 0 {
		if s := &m.bin.Sections[m.order[after-1]]; address-s.Address < uint64(s.Size) {
			return m.order[after-1]
		}
	}
	return format.None
}

// Section returns the section whose contents hold an address, or nil.
func (m LoadedImage) Section(address uint64) *Section {
	if i := m.Index(address); i != format.None {
		return &m.bin.Sections[i]
	}
	return nil
}

// Pointer returns the pointer that is stored at an address, or 0.
func (m LoadedImage) Pointer(address uint64) uint64 {
	s := m.Section(address)
	if s == nil {
		return 0
	}
	if rest := m.bin.Contents(s)[address-s.Address:]; len(rest) >= m.bin.PointerSize {
		return m.bin.Word(rest)
	}
	return 0
}

// Word returns the pointer at the start of data, which must hold one.
func (b *Binary) Word(data []byte) uint64 {
	if b.PointerSize == 4 {
		return uint64(b.ByteOrder.Uint32(data))
	}
	return b.ByteOrder.Uint64(data)
}

// IsCode reports whether an address is in a section of code.
func (m LoadedImage) IsCode(address uint64) bool {
	s := m.Section(address)
	return s != nil && s.Kind == format.SectionCode
}

// AppendBounds adds a nameless function, if there is code at its address.
func (m LoadedImage) AppendBounds(symbols []Symbol, address, size uint64) []Symbol {
	if i := m.Index(address); i != format.None && m.bin.Sections[i].Kind == format.SectionCode {
		return append(symbols, Symbol{Address: address, Size: size, Section: i, Local: true})
	}
	return symbols
}

// SectionFinder returns a function that finds the real section whose contents hold an address, or nil.
func (b *Binary) SectionFinder() func(address uint64) *Section { return b.LoadedImage().Section }
