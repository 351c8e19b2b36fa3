package explain

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/share"
)

// strip returns the finding about what stripping removes, and the selected bytes of
// each range that it leaves. stripped has the size of each range in that domain.
func strip(s *selection.Selection, stripped []int64) (Finding, []int64) {
	f := Finding{Topic: Strip, Title: "Removed by stripping", Details: Details{By: group.Section}}
	if s.Domain != format.DomainFile && s.Domain != format.DomainCompressed {
		return f, s.Bytes
	}
	p := s.Profile
	var debug, symbols, headers int64
	left := make([]int64, len(s.Bytes))
	for i, n := range s.Bytes {
		removed := share.Of(n, p.Ranges.Size[i]-stripped[i], p.Ranges.Size[i])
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
	return f.withRows([]Row{
		{Name: "debug info", Bytes: debug},
		{Name: "symbol table", Bytes: symbols},
		{Name: "their section headers", Bytes: headers},
	}), left
}

// strippedDownload estimates the selection's compressed size after stripping, if the profile has that domain.
func strippedDownload(s *selection.Selection, stripped []int64) format.Optional[int64] {
	p := s.Profile
	if !p.Has(format.DomainCompressed) {
		return format.Optional[int64]{}
	}
	var total int64
	selected := s.Marks()
	for i, n := range p.RangeBytes(format.DomainCompressed) {
		if selected[i] {
			total += n - share.Of(n, p.Ranges.Size[i]-stripped[i], p.Ranges.Size[i])
		}
	}
	return format.Some(total)
}
