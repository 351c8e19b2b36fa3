package format

import (
	"fmt"
	"maps"
	"slices"
)

// SummaryDomains returns the domains that the summary has columns for.
func SummaryDomains() []Domain {
	return []Domain{DomainFile, DomainVM, DomainStripped, DomainCompressed}
}

// Bytes returns the row's size in a domain. It is null if the row does not have that domain.
func (r *SummaryRow) Bytes(d Domain) Optional[int64] {
	switch d {
	case DomainFile:
		return Some(r.FileBytes)
	case DomainVM:
		return Some(r.VMBytes)
	case DomainStripped:
		return r.StrippedBytes
	case DomainCompressed:
		return r.CompressedBytes
	}
	return Optional[int64]{}
}

// checkSummary checks that each dimension's rows add up to the size of each module.
func (p *Profile) checkSummary() error {
	// Modules that share a name count as the last of them.
	byName := make(map[string]int32, len(p.Modules))
	for i := range p.Modules {
		byName[p.Modules[i].Name] = int32(i)
	}
	byDimension := map[string][]summaryEntry{}
	for i := range p.Summary {
		row := &p.Summary[i]
		module, ok := byName[row.Module]
		if !ok {
			return rowError("summary", i, "no module is called %q", row.Module)
		}
		byDimension[row.Dimension] = append(byDimension[row.Dimension], summaryEntry{int32(i), module})
	}
	dimensions := slices.Sorted(maps.Keys(byDimension))
	for _, domain := range SummaryDomains() {
		totals := make([]int64, len(p.Modules))
		for i := range p.Sections {
			s := &p.Sections[i]
			totals[byName[p.Modules[s.ModuleID].Name]] += domain.Count(s, s.Size, s.Zerofill)
		}
		for _, dimension := range dimensions {
			if err := p.checkDimension(byDimension[dimension], domain, totals); err != nil {
				return err
			}
		}
	}
	for i := range p.Summary {
		if row := &p.Summary[i]; row.StrippedBytes.Value > row.FileBytes {
			return rowError("summary", i, "stripped_bytes is greater than file_bytes")
		}
	}
	return nil
}

// summaryEntry is a row of the summary, and the id of its module.
type summaryEntry struct{ row, module int32 }

// checkDimension compares the rows of one dimension with the totals of the modules in a domain.
func (p *Profile) checkDimension(entries []summaryEntry, domain Domain, totals []int64) error {
	first := &p.Summary[entries[0].row]
	hasDomain := first.Bytes(domain).Valid
	got := make([]int64, len(totals))
	for _, e := range entries {
		row := &p.Summary[e.row]
		bytes := row.Bytes(domain)
		switch {
		case bytes.Value > totals[e.module]-got[e.module]:
			return rowError("summary", int(e.row), "the dimension %q has more bytes than %q", row.Dimension, row.Module)
		case bytes.Valid != hasDomain:
			return rowError("summary", int(e.row), "%s_bytes is null in only some rows of the dimension %q", domain, row.Dimension)
		}
		got[e.module] += bytes.Value
	}
	for module, want := range totals {
		if hasDomain && got[module] != want {
			return fmt.Errorf("summary: the dimension %q has %d %s bytes of %q, not %d", first.Dimension, got[module], domain, p.Modules[module].Name, want)
		}
	}
	return nil
}
