package group

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/store/column"
)

// Attribution is a further dimension that only the summary has. It says what
// kind of owner bytes have, so that [Unattributed] need not read the ranges.
const Attribution Dimension = "attribution"

// The keys of the attribution dimension, in the order in which they apply.
const (
	attributedToPadding int32 = iota
	attributedToHeaders
	attributedToSymbol
	attributedToUnit
	attributedToFile
	attributedToNone
)

var attributions = []string{"padding", "headers", "symbol", "unit", "file", "none"}

func byAttribution(p *format.Profile) keys {
	r := &p.Ranges
	return keys{
		count: len(attributions),
		of: func(i int) int32 {
			switch {
			case r.Kind[i] == format.RangePadding:
				return attributedToPadding
			case r.Kind[i] == format.RangeHeaders:
				return attributedToHeaders
			case r.SymbolID[i] != format.None:
				return attributedToSymbol
			case r.UnitID[i] != format.None:
				return attributedToUnit
			case isPlainFile(p, i):
				return attributedToFile
			}
			return attributedToNone
		},
		row: func(key int32) Row { return Row{Name: attributions[key]} },
	}
}

// Unattributed returns the bytes, among rows of [Attribution], that have
// neither symbol nor unit and are not headers, padding or plain files.
func Unattributed(rows []Row) int64 {
	for i := range rows {
		if rows[i].Name == attributions[attributedToNone] {
			return rows[i].Bytes
		}
	}
	return 0
}

// SummaryColumns returns what [Summarize] reads, besides the sizes of the ranges in each domain.
func SummaryColumns() []column.Name {
	var columns []column.Name
	for _, d := range Dimensions() {
		if d.Traits().Summarized {
			columns = append(columns, d.Reads(false)...)
		}
	}
	return columns
}

// Summarize returns the rows of a profile's summary table, ordered by module, dimension
// and name. They have stripped and compressed sizes only if all sections do.
func Summarize(p *format.Profile) []format.SummaryRow {
	summarized := slices.DeleteFunc(Dimensions(), func(d Dimension) bool { return !d.Traits().Summarized || d.Check(p) != nil })
	for i := range auxiliary {
		summarized = append(summarized, auxiliary[i].name)
	}
	runs := *p
	runs.Ranges, _ = Runs(&p.Ranges, nil)
	s := newSummarizer(&runs)
	parts := make([][]format.SummaryRow, len(summarized))
	parallel.For(len(summarized), func(i int) {
		d := summarized[i]
		parts[i] = s.rows(d, d.keys(&runs, Options{}))
	})
	return inOrder(p, append(parts, s.rows(Attribution, byAttribution(&runs))))
}

// inOrder joins lists of summary rows, and orders them. A package has many modules
// with few rows each, so it first puts the rows of each module together by counting.
func inOrder(p *format.Profile, parts [][]format.SummaryRow) []format.SummaryRow {
	type place struct{ start, end int }
	places := make(map[string]*place, len(p.Modules))
	for i := range p.Modules {
		places[p.Modules[i].Name] = new(place)
	}
	for _, rows := range parts {
		for i := range rows {
			places[rows[i].Module].end++
		}
	}
	total := 0
	for _, name := range slices.Sorted(maps.Keys(places)) {
		count := places[name].end
		*places[name] = place{total, total}
		total += count
	}
	summary := make([]format.SummaryRow, total)
	for _, rows := range parts {
		for i := range rows {
			at := places[rows[i].Module]
			summary[at.end] = rows[i]
			at.end++
		}
	}
	for _, at := range places {
		slices.SortFunc(summary[at.start:at.end], func(a, b format.SummaryRow) int {
			return cmp.Or(strings.Compare(a.Dimension, b.Dimension), strings.Compare(a.Name, b.Name))
		})
	}
	return summary
}

// summarizer has the size of each range of a profile in the domains that the summary stores.
type summarizer struct {
	profile                        *format.Profile
	file, vm, stripped, compressed []int64
	hasStripped, hasCompressed     bool
}

func newSummarizer(p *format.Profile) *summarizer {
	return &summarizer{
		profile:       p,
		file:          p.RangeBytes(format.DomainFile),
		vm:            p.RangeBytes(format.DomainVM),
		stripped:      p.RangeBytes(format.DomainStripped),
		compressed:    p.RangeBytes(format.DomainCompressed),
		hasStripped:   !slices.ContainsFunc(p.Sections, func(s format.Section) bool { return !s.StrippedSize.Valid }),
		hasCompressed: p.Has(format.DomainCompressed),
	}
}

// rows returns the rows of one dimension. It takes one pass over the ranges, however many modules there are.
func (s *summarizer) rows(d Dimension, k keys) []format.SummaryRow {
	p := s.profile
	type rowName struct{ module, name string }
	var rowNames intern.Table[rowName]
	rowNames.Reserve(len(p.Modules))
	rows := make([]format.SummaryRow, 0, len(p.Modules))
	// The sections of a module are nearly always consecutive, so it is enough to remember each key's latest row.
	type latestRow struct{ modulePlusOne, row int32 }
	latest := make([]latestRow, k.slots())
	for i, section := range p.Ranges.SectionID {
		if s.file[i] == 0 && s.vm[i] == 0 {
			continue
		}
		module, key := p.Sections[section].ModuleID, k.of(i)
		known := &latest[slot(key)]
		if known.modulePlusOne != module+1 {
			name := rowName{p.Modules[module].Name, k.named(key).Name}
			*known = latestRow{module + 1, rowNames.ID(name)}
			if int(known.row) == len(rows) {
				rows = append(rows, format.SummaryRow{Module: name.module, Dimension: string(d), Name: name.name})
			}
		}
		row := &rows[known.row]
		row.FileBytes += s.file[i]
		row.VMBytes += s.vm[i]
		if s.hasStripped {
			row.StrippedBytes = format.Some(row.StrippedBytes.Value + s.stripped[i])
		}
		if s.hasCompressed {
			row.CompressedBytes = format.Some(row.CompressedBytes.Value + s.compressed[i])
		}
	}
	return rows
}

// FromSummary is [By] for a whole profile, from its summary alone. It
// returns no rows if the summary lacks the dimension or the domain.
func FromSummary(summary []format.SummaryRow, d Dimension, domain format.Domain) []Row {
	bytes := make([]int64, len(summary))
	for i := range summary {
		if row := &summary[i]; row.Dimension == string(d) {
			bytes[i] = row.Bytes(domain).Or(0)
		}
	}
	rows := keys{
		count: len(summary),
		of:    func(i int) int32 { return int32(i) },
		row:   func(key int32) Row { return Row{Name: summary[key].Name} },
	}.rows(bytes)
	slices.SortFunc(rows, Compare)
	return rows
}
