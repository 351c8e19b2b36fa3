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
	for _, domain := range SummaryDomains() {
		if err := p.checkSummaryIn(domain); err != nil {
			return err
		}
	}
	for i := range p.Summary {
		if row := &p.Summary[i]; row.StrippedBytes.Value > row.FileBytes {
			return rowError("summary", i, "stripped_bytes is greater than file_bytes")
		}
	}
	return nil
}

func (p *Profile) checkSummaryIn(domain Domain) error {
	want := p.moduleTotals(domain)
	type key struct{ dimension, module string }
	got := map[key]int64{}
	hasDomain := map[string]bool{} // by dimension
	for i := range p.Summary {
		row := &p.Summary[i]
		bytes := row.Bytes(domain)
		whole, isModule := want[row.Module]
		firstHasDomain, seen := hasDomain[row.Dimension]
		switch {
		case !isModule:
			return rowError("summary", i, "no module is called %q", row.Module)
		case bytes.Value > whole-got[key{row.Dimension, row.Module}]:
			return rowError("summary", i, "the dimension %q has more bytes than %q", row.Dimension, row.Module)
		case seen && firstHasDomain != bytes.Valid:
			return rowError("summary", i, "%s_bytes is null in only some rows of the dimension %q", domain, row.Dimension)
		}
		hasDomain[row.Dimension] = bytes.Valid
		got[key{row.Dimension, row.Module}] += bytes.Value
	}
	for _, dimension := range slices.Sorted(maps.Keys(hasDomain)) {
		if !hasDomain[dimension] {
			continue
		}
		for i := range p.Modules {
			name := p.Modules[i].Name
			if have := got[key{dimension, name}]; have != want[name] {
				return fmt.Errorf("summary: the dimension %q has %d %s bytes of %q, not %d", dimension, have, domain, name, want[name])
			}
		}
	}
	return nil
}

// moduleTotals returns the sizes of the modules, by name.
func (p *Profile) moduleTotals(domain Domain) map[string]int64 {
	byName := make(map[string]int64, len(p.Modules))
	for i := range p.Modules {
		byName[p.Modules[i].Name] = 0
	}
	for i := range p.Sections {
		s := &p.Sections[i]
		byName[p.Modules[s.ModuleID].Name] += domain.Count(s, s.Size, s.Zerofill)
	}
	return byName
}
