package dataset

import (
	"cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/store/column"
	"github.com/binsize/binsize/reader"
)

// Totals groups the profile by a dimension without reading its ranges, from the
// sections or the summary. It returns no rows if those cannot give the answer,
// and the caller then groups the ranges.
func (d *Dataset) Totals(by group.Dimension, o selection.Options) ([]group.Row, error) {
	traits := by.Traits()
	switch {
	case traits.OfSections && o.Whole():
		p, err := d.Load(by.Reads(false)...)
		if err != nil {
			return nil, err
		}
		if err := cmp.Or(p.CheckDomain(o.Domain), by.Check(p)); err != nil {
			return nil, err
		}
		return group.Sections(p, by, o.Domain), nil
	case traits.Summarized && o.Summarized():
		p, err := d.Load(column.Summary)
		if err != nil {
			return nil, err
		}
		rows := group.FromSummary(p.Summary, by, o.Domain)
		if !isCurrent(p, rows, traits, o.Domain) {
			return nil, nil
		}
		return rows, nil
	}
	return nil, nil
}

// isCurrent reports whether rows from the summary are what the ranges would give.
// A producer may leave out a dimension or the stripped sizes, and older releases
// spread the debug sections over several rows.
func isCurrent(p *format.Profile, rows []group.Row, traits group.Traits, domain format.Domain) bool {
	var total, debugInfo int64
	for _, row := range rows {
		total += row.Bytes
		if row.Name == group.DebugInfo {
			debugInfo = row.Bytes
		}
	}
	return total == p.Total(domain) && (!traits.NeedsSymbol || debugInfo == DebugBytes(p, domain))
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
	p, err := d.Load(column.Summary)
	if err != nil {
		return 0, err
	}
	if bytes, ok := group.Unattributed(p.Summary); ok {
		return bytes, nil
	}
	if p, err = d.LoadAll(); err != nil {
		return 0, err
	}
	bytes, _ := group.Unattributed(group.Summarize(p))
	return bytes, nil
}

// Summary is what a profile's summary table says about one dimension.
type Summary struct {
	Rows       []group.Row // empty if the table does not have the answer
	Total      int64
	Stripped   format.Optional[int64]
	Compressed format.Optional[int64]
}

// IsCurrent reports whether the rows are certain to be what the ranges would
// give. The releases that stored no stripped sizes also grouped debug sections differently.
func (s Summary) IsCurrent() bool { return len(s.Rows) > 0 && s.Stripped.Valid }

// ReadSummary groups a stored profile by a dimension from its summary table, and needs no other.
func ReadSummary(path string, by group.Dimension, o selection.Options) (Summary, error) {
	if !by.Traits().Summarized || !o.Summarized() {
		return Summary{}, nil
	}
	table, err := reader.ReadSummary(path)
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{Rows: group.FromSummary(table, by, o.Domain)}
	for _, row := range summary.Rows {
		summary.Total += row.Bytes
	}
	for i := range table {
		if row := &table[i]; row.Dimension == string(by) && row.StrippedBytes.Valid {
			summary.Stripped = format.Some(summary.Stripped.Value + row.StrippedBytes.Value)
		}
		if row := &table[i]; row.Dimension == string(by) && row.CompressedBytes.Valid {
			summary.Compressed = format.Some(summary.Compressed.Value + row.CompressedBytes.Value)
		}
	}
	return summary, nil
}
