package dataset

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/store/column"
	"github.com/binsize/binsize/reader"
)

// Totals groups the profile by a dimension from the sections or the summary. It
// returns no rows if those cannot give the answer, and the caller then groups the ranges.
func (d *Dataset) Totals(by group.Dimension, o selection.Options) ([]group.Row, error) {
	p, err := d.Load()
	if err != nil {
		return nil, err
	}
	if err := o.CheckProfile(p); err != nil {
		return nil, err
	}
	traits := by.Traits()
	switch {
	case traits.OfSections && o.Whole():
		p, err := d.Load(by.Reads(false)...)
		if err != nil {
			return nil, err
		}
		if err := by.Check(p); err != nil {
			return nil, err
		}
		return group.Sections(p, by, o.Domain), nil
	case traits.Summarized && o.Summarized():
		summary, err := d.summary(by, o.Domain)
		return summary.Rows, err
	}
	return nil, nil
}

// DebugBytes returns the size of a profile's debug sections in a domain.
func DebugBytes(p *format.Profile, domain format.Domain) int64 {
	var total int64
	for i := range p.Sections {
		if s := &p.Sections[i]; s.Kind == format.SectionDebug {
			total += domain.Count(s, s.Size, s.Zerofill)
		}
	}
	return total
}

// Unattributed returns the file bytes that have neither a symbol nor a unit,
// and are not headers or padding.
func (d *Dataset) Unattributed() (int64, error) {
	summary, err := d.summary(group.Attribution, format.DomainFile)
	return group.Unattributed(summary.Rows), err
}

// Summary is what a profile's summary table says about one dimension.
type Summary struct {
	Rows  []group.Row // empty if the table does not have the answer
	Total int64
	// Stripped and Compressed are the totals in those domains, if the table has them.
	Stripped, Compressed format.Optional[int64]
}

// IsCurrent reports whether the rows are certain to be what the ranges would give. A producer may leave
// out a dimension or a domain, and the releases that stored no stripped sizes grouped debug sections differently.
func (s Summary) IsCurrent() bool { return len(s.Rows) > 0 && s.Stripped.Valid }

// summary returns a dimension of the summary table. If the stored one is not current, it makes the table anew.
func (d *Dataset) summary(by group.Dimension, domain format.Domain) (Summary, error) {
	p, err := d.Load(column.Summary)
	if err != nil {
		return Summary{}, err
	}
	if stored := summaryOf(p.Summary, by, domain); stored.IsCurrent() {
		return stored, nil
	}
	table, err := d.remadeSummary()
	return summaryOf(table, by, domain), err
}

// summarize makes the summary table from the ranges.
func (d *Dataset) summarize() ([]format.SummaryRow, error) {
	p, err := d.Load(slices.Concat(group.SummaryColumns(), DomainColumns(format.DomainCompressed), importColumns)...)
	if err != nil {
		return nil, err
	}
	return group.Summarize(p), nil
}

// ReadSummary groups a stored profile by a dimension from its summary table, and needs no other.
func ReadSummary(path string, by group.Dimension, o selection.Options) (Summary, error) {
	if !by.Traits().Summarized || !o.Summarized() {
		return Summary{}, nil
	}
	table, err := reader.ReadSummary(path)
	return summaryOf(table, by, o.Domain), err
}

func summaryOf(table []format.SummaryRow, by group.Dimension, domain format.Domain) Summary {
	total := func(domain format.Domain) (sum format.Optional[int64]) {
		for i := range table {
			if bytes := table[i].Bytes(domain); table[i].Dimension == string(by) && bytes.Valid {
				sum = format.Some(sum.Value + bytes.Value)
			}
		}
		return sum
	}
	return Summary{
		Rows:       group.FromSummary(table, by, domain),
		Total:      total(domain).Value,
		Stripped:   total(format.DomainStripped),
		Compressed: total(format.DomainCompressed),
	}
}
