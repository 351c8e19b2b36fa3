package group

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/parallel"
)

// attribution is a further dimension of the summary. It says what kind of
// owner bytes have, so that [Unattributed] need not read the ranges.
const attribution = "attribution"

// The keys of the attribution dimension, in the order in which they apply.
const (
	attributedToPadding int32 = iota
	attributedToHeaders
	attributedToSymbol
	attributedToUnit
	attributedToNone
)

var attributions = []string{"padding", "headers", "symbol", "unit", "none"}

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
			}
			return attributedToNone
		},
		row: func(key int32) Row { return Row{Name: attributions[key]} },
	}
}

// Unattributed returns the file bytes that have neither symbol nor unit and
// are not headers or padding, and whether the summary knows them.
func Unattributed(summary []format.SummaryRow) (bytes int64, ok bool) {
	for i := range summary {
		if row := &summary[i]; row.Dimension == attribution {
			ok = true
			if row.Name == attributions[attributedToNone] {
				bytes += row.FileBytes
			}
		}
	}
	return bytes, ok
}

// Summarize returns the rows of a profile's summary table, ordered by module,
// dimension and name. They have stripped sizes only if all sections do.
func Summarize(p *format.Profile) []format.SummaryRow {
	summarized := slices.DeleteFunc(Dimensions(), func(d Dimension) bool { return !d.Traits().Summarized || d.Check(p) != nil })
	var summary []format.SummaryRow
	for _, module := range distinctModules(p) {
		part := *p
		part.Ranges = ownerRuns(p, module)
		sizes := summarySizes{part.RangeBytes(format.DomainFile), part.RangeBytes(format.DomainVM), part.RangeBytes(format.DomainStripped)}
		parts := make([][]format.SummaryRow, len(summarized))
		parallel.For(len(summarized), func(i int) {
			d := summarized[i]
			parts[i] = sizes.rows(module, d, d.keys(&part, Options{}))
		})
		summary = append(summary, slices.Concat(parts...)...)
		summary = append(summary, sizes.rows(module, attribution, byAttribution(&part))...)
	}
	slices.SortFunc(summary, func(a, b format.SummaryRow) int {
		return cmp.Or(strings.Compare(a.Module, b.Module), strings.Compare(a.Dimension, b.Dimension), strings.Compare(a.Name, b.Name))
	})
	if slices.ContainsFunc(p.Sections, func(s format.Section) bool { return !s.StrippedSize.Valid }) {
		for i := range summary {
			summary[i].StrippedBytes = format.Optional[int64]{}
		}
	}
	return summary
}

func distinctModules(p *format.Profile) []string {
	names := make([]string, len(p.Modules))
	for i := range p.Modules {
		names[i] = p.Modules[i].Name
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ownerRuns merges the consecutive ranges of a module that have the same section,
// symbol, unit and kind, which is all that the summary reads. That leaves about one range for each symbol.
func ownerRuns(p *format.Profile, module string) format.Ranges {
	var runs format.Ranges
	r := &p.Ranges
	for id := range p.Sections {
		if p.Modules[p.Sections[id].ModuleID].Name != module {
			continue
		}
		section := int32(id)
		first, _ := slices.BinarySearch(r.SectionID, section)
		for i := first; i < r.Len() && r.SectionID[i] == section; i++ {
			if i == first || r.SymbolID[i] != r.SymbolID[i-1] || r.UnitID[i] != r.UnitID[i-1] || r.Kind[i] != r.Kind[i-1] {
				runs.SectionID = append(runs.SectionID, section)
				runs.SymbolID = append(runs.SymbolID, r.SymbolID[i])
				runs.UnitID = append(runs.UnitID, r.UnitID[i])
				runs.Kind = append(runs.Kind, r.Kind[i])
				runs.Size = append(runs.Size, 0)
				runs.Zerofill = append(runs.Zerofill, 0)
			}
			last := runs.Len() - 1
			runs.Size[last] += r.Size[i]
			runs.Zerofill[last] += r.Zerofill[i]
		}
	}
	return runs
}

// summarySizes has the size of each range in the domains that the summary stores.
type summarySizes struct{ file, vm, stripped []int64 }

func (s summarySizes) rows(module string, d Dimension, k keys) []format.SummaryRow {
	var rows []format.SummaryRow
	byName := map[string]int{}
	rowOf := func(name string) *format.SummaryRow {
		i, ok := byName[name]
		if !ok {
			i = len(rows)
			byName[name] = i
			rows = append(rows, format.SummaryRow{Module: module, Dimension: string(d), Name: name, StrippedBytes: format.Some[int64](0)})
		}
		return &rows[i]
	}
	for _, row := range k.rows(s.file) {
		rowOf(row.Name).FileBytes = row.Bytes
	}
	for _, row := range k.rows(s.vm) {
		rowOf(row.Name).VMBytes = row.Bytes
	}
	for _, row := range k.rows(s.stripped) {
		rowOf(row.Name).StrippedBytes.Value = row.Bytes
	}
	return rows
}

// FromSummary is [By] for a whole profile, from its summary alone. It
// returns no rows if the summary lacks the dimension or the domain.
func FromSummary(summary []format.SummaryRow, d Dimension, domain format.Domain) []Row {
	bytes := make([]int64, len(summary))
	for i := range summary {
		switch row := &summary[i]; {
		case row.Dimension != string(d):
		case domain == format.DomainVM:
			bytes[i] = row.VMBytes
		case domain == format.DomainStripped:
			bytes[i] = row.StrippedBytes.Or(0)
		case domain == format.DomainFile:
			bytes[i] = row.FileBytes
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
