package format

import (
	"fmt"
	"maps"
	"slices"
)

// totals is a number of bytes in each domain that the summary has.
type totals struct{ file, vm, stripped int64 }

// checkSummary checks that each dimension's rows add up to the size of each module.
func (p *Profile) checkSummary() error {
	want := p.moduleTotals()
	type key struct{ dimension, module string }
	got := map[key]totals{}
	hasStripped := map[string]bool{} // by dimension
	for i, row := range p.Summary {
		whole, ok := want[row.Module]
		sum := got[key{row.Dimension, row.Module}]
		firstHasStripped, seen := hasStripped[row.Dimension]
		switch {
		case !ok:
			return rowError("summary", i, "no module is called %q", row.Module)
		case row.FileBytes > whole.file-sum.file || row.VMBytes > whole.vm-sum.vm || row.StrippedBytes.Or(0) > row.FileBytes:
			return rowError("summary", i, "the dimension %q has more bytes than %q", row.Dimension, row.Module)
		case seen && firstHasStripped != row.StrippedBytes.Valid:
			return rowError("summary", i, "stripped_bytes is null in only some rows of the dimension %q", row.Dimension)
		}
		hasStripped[row.Dimension] = row.StrippedBytes.Valid
		got[key{row.Dimension, row.Module}] = totals{sum.file + row.FileBytes, sum.vm + row.VMBytes, sum.stripped + row.StrippedBytes.Or(0)}
	}
	for _, dimension := range slices.Sorted(maps.Keys(hasStripped)) {
		for _, m := range p.Modules {
			have, whole := got[key{dimension, m.Name}], want[m.Name]
			if have.file != whole.file || have.vm != whole.vm {
				return fmt.Errorf("summary: the dimension %q has %d file and %d memory bytes of %q, not %d and %d",
					dimension, have.file, have.vm, m.Name, whole.file, whole.vm)
			}
			if hasStripped[dimension] && have.stripped != whole.stripped {
				return fmt.Errorf("summary: the dimension %q has %d stripped bytes of %q, not %d", dimension, have.stripped, m.Name, whole.stripped)
			}
		}
	}
	return nil
}

// moduleTotals returns the sizes of the modules, by name.
func (p *Profile) moduleTotals() map[string]totals {
	byName := map[string]totals{}
	for _, m := range p.Modules {
		byName[m.Name] = totals{}
	}
	for i := range p.Sections {
		s := &p.Sections[i]
		name := p.Modules[s.ModuleID].Name
		sum := byName[name]
		sum.file += s.Size
		sum.vm += DomainVM.Count(s, s.Size, s.Zerofill)
		sum.stripped += DomainStripped.Count(s, s.Size, s.Zerofill)
		byName[name] = sum
	}
	return byName
}
