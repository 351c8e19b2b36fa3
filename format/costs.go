package format

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/share"
)

// The values of [Module.Compression].
const (
	CompressionPackage  = "package"  // from its own stream in a package, or its size if it is stored there
	CompressionScaled   = "scaled"   // DEFLATE's costs, scaled to the real size of the stream that holds it
	CompressionEstimate = "estimate" // the producer compressed it with DEFLATE
)

// ErrNoCosts is wrapped by the error for a question about [DomainCompressed] in a profile that lacks it.
var ErrNoCosts = errors.New("the profile has no compressed sizes")

// Has reports whether the profile can count bytes in a domain. Only
// [DomainCompressed] can be missing. It reads only the sections.
func (p *Profile) Has(d Domain) bool {
	return d != DomainCompressed || !slices.ContainsFunc(p.Sections, func(s Section) bool { return !s.CompressedSize.Valid })
}

// CheckDomain returns an error that says how to get a domain, unless the profile [Profile.Has] it.
func (p *Profile) CheckDomain(d Domain) error {
	switch {
	case p.Has(d):
		return nil
	case slices.ContainsFunc(p.Modules, func(m Module) bool { return m.Format == FormatDart }):
		return fmt.Errorf("%w, because a Dart snapshot's JSON does not hold its bytes; to get them, extract the snapshot itself (such as libapp.so) or the app's package", ErrNoCosts)
	}
	return fmt.Errorf("%w; to get them, extract the binary or its package again with this release of binsize", ErrNoCosts)
}

// CompressionIsEstimate reports whether the total in [DomainCompressed] is an
// estimate, as opposed to the real size of a package. It reads only the modules.
func (p *Profile) CompressionIsEstimate() bool {
	return slices.ContainsFunc(p.Modules, func(m Module) bool { return m.Compression == CompressionEstimate })
}

// Runs yields the rows, from lo up to hi, of each run of a section: see [Costs].
// It reads the section, size, symbol, unit and kind of the ranges.
func (t *Ranges) Runs(section int32) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		lo, end := t.ofSection(section)
		for lo < end && t.Size[lo] > 0 {
			hi := lo + 1
			for hi < end && t.Size[hi] > 0 && t.SymbolID[hi] == t.SymbolID[lo] && t.UnitID[hi] == t.UnitID[lo] && t.Kind[hi] == t.Kind[lo] {
				hi++
			}
			if !yield(lo, hi) {
				return
			}
			lo = hi
		}
	}
}

// OfSection returns the cost of each run of a section, if the table has them.
func (t *Costs) OfSection(section int32) []int64 {
	lo, _ := slices.BinarySearch(t.SectionID, section)
	hi, _ := slices.BinarySearch(t.SectionID, section+1)
	return t.CompressedSize[lo:hi]
}

// compressedRangeBytes is [Profile.RangeBytes] for [DomainCompressed].
func (p *Profile) compressedRangeBytes() []int64 {
	r := &p.Ranges
	bytes := memory.Zeros[int64](r.Len())
	for id := range p.Sections {
		section := int32(id)
		costs := p.Costs.OfSection(section)
		if len(costs) == 0 {
			lo, hi := r.ofSection(section)
			share.Divide(bytes[lo:hi], p.Sections[id].CompressedSize.Value, r.Size[lo:hi])
			continue
		}
		for lo, hi := range r.Runs(section) {
			if len(costs) == 0 {
				break // the profile is not valid
			}
			share.Divide(bytes[lo:hi], costs[0], r.Size[lo:hi])
			costs = costs[1:]
		}
	}
	return bytes
}
