package format

import (
	"fmt"
	"slices"
	"strings"
)

// Domain chooses which bytes count.
type Domain uint8

// The domains.
const (
	DomainFile  Domain = iota // bytes in the file
	DomainVM                  // bytes that have an address
	DomainFlash               // file bytes of the real sections that are loaded
	DomainRAM                 // bytes of the real sections that are writable or copied before they run
)

var domains = []string{"file", "vm", "flash", "ram"}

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
func (d Domain) Count(s *Section, size, zerofill int64) int64 {
	switch {
	case d == DomainFile:
		return size
	case !s.Loaded:
		return 0
	case d == DomainVM:
		return size + zerofill
	case s.Pseudo:
		return 0
	case d == DomainFlash:
		return size
	case s.Copied || strings.Contains(s.Permissions, "w"):
		return size + zerofill
	}
	return 0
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
