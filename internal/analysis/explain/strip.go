package explain

import (
	"github.com/binsize/binsize/format"
)

// strip returns the finding about what stripping removes, and the bytes of each range that it leaves.
func strip(p *format.Profile, bytes []int64, domain format.Domain) (Finding, []int64) {
	if domain == format.DomainStripped {
		return Finding{Topic: Strip}, bytes
	}
	var debug, symbols, headers int64
	stripped := p.RangeBytes(format.DomainStripped)
	left := make([]int64, len(bytes))
	for i, n := range bytes {
		removed := min(n, p.Ranges.Size[i]-stripped[i])
		left[i] = n - removed
		switch p.Sections[p.Ranges.SectionID[i]].Kind {
		case format.SectionDebug:
			debug += removed
		case format.SectionHeaders, format.SectionPadding:
			headers += removed
		default:
			symbols += removed
		}
	}
	return newFinding(Strip, []Row{
		{Name: "debug info", Bytes: debug},
		{Name: "symbol table", Bytes: symbols},
		{Name: "their section headers", Bytes: headers},
	}, ""), left
}
