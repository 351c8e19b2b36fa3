package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/share"
)

// Domain chooses which bytes count.
type Domain uint8

// The domains.
const (
	DomainFile       Domain = iota // bytes in the file
	DomainVM                       // bytes that have an address
	DomainFlash                    // bytes that firmware takes in flash
	DomainRAM                      // bytes that firmware takes in RAM
	DomainStripped                 // bytes in the file as strip would leave it
	DomainCompressed               // bytes to download; see [Profile.Has]
)

var domains = []string{"file", "vm", "flash", "ram", "stripped", "compressed"}

// String returns the domain's name.
func (d Domain) String() string { return word(domains, d) }

// ParseDomain is the inverse of [Domain.String].
func ParseDomain(s string) (Domain, error) {
	i := slices.Index(domains, s)
	if i < 0 {
		return 0, fmt.Errorf("no domain is called %q; there are %s", s, strings.Join(domains, ", "))
	}
	return Domain(i), nil
}

// Count returns how many bytes count in d, of size file bytes and zerofill
// memory-only bytes that lie in section s.
//
// For [DomainCompressed], and for [DomainStripped] where strip removes only part of a section,
// the result is exact only for the whole section. [Profile.RangeBytes] is exact for each range.
func (d Domain) Count(s *Section, size, zerofill int64) int64 {
	switch {
	case d == DomainFile:
		return size
	case d == DomainStripped:
		return min(size, s.strippedSize())
	case d == DomainCompressed:
		return share.Of(s.CompressedSize.Value, size, s.Size)
	case d == DomainVM && s.Loaded:
		return size + zerofill
	case d == DomainFlash && s.InFlash.Valid && s.InFlash.Value:
		return size + zerofill
	case d == DomainFlash && !s.InFlash.Valid && s.Loaded && !s.Pseudo:
		return size
	case d == DomainRAM && s.InRAM.Or(s.Loaded && !s.Pseudo && (s.Copied || strings.Contains(s.Permissions, "w"))):
		return size + zerofill
	}
	return 0
}

// strippedSize falls back on the section's kind until [Profile.FillStrippedSizes] has run.
func (s *Section) strippedSize() int64 {
	if s.Kind == SectionDebug && !s.Loaded {
		return s.StrippedSize.Or(0)
	}
	return s.StrippedSize.Or(s.Size)
}

// RangeBytes returns the size of each range in d. The result must not be
// changed: for [DomainFile] it is the profile's own column.
//
// It reads the sections, and the section, size and zerofill of the ranges. For
// [DomainStripped] it reads what [Profile.FillStrippedSizes] does, and for
// [DomainCompressed] the costs and what [Ranges.Runs] does.
func (p *Profile) RangeBytes(d Domain) []int64 {
	r := &p.Ranges
	switch d {
	case DomainFile:
		return r.Size
	case DomainStripped:
		return p.strippedRangeBytes()
	case DomainCompressed:
		return p.compressedRangeBytes()
	}
	bytes := memory.Zeros[int64](r.Len())
	for i, section := range r.SectionID {
		bytes[i] = d.Count(&p.Sections[section], r.Size[i], r.Zerofill[i])
	}
	return bytes
}

// Total returns the size of the whole profile in d. It reads only the sections.
func (p *Profile) Total(d Domain) int64 {
	var total int64
	for i := range p.Sections {
		s := &p.Sections[i]
		total += d.Count(s, s.Size, s.Zerofill)
	}
	return total
}
