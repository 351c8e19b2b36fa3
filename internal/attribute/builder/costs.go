package builder

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/costs"
	"github.com/binsize/binsize/internal/base/share"
)

// SetCosts gives the last module its compressed sizes. Call it after adding that module's
// last range. The profile has compressed sizes only if every module gets them.
func (b *Builder) SetCosts(curve *costs.Curve) {
	p := b.profile
	module := int32(len(p.Modules) - 1)
	p.Modules[module].Compression = format.CompressionEstimate
	if curve.Exact() {
		p.Modules[module].Compression = format.CompressionPackage
	}
	ranges := b.ranges.table
	ranges.SectionID = ranges.SectionID[:b.ranges.count]
	for id := firstSectionOf(p, module); id < len(p.Sections); id++ {
		s := &p.Sections[id]
		s.CompressedSize = format.Some(curve.Before(s.FileOffset+s.Size) - curve.Before(s.FileOffset))
		if storesRunCosts(s) {
			addRunCosts(p, &ranges, int32(id), curve)
		}
	}
}

// storesRunCosts reports whether a section's runs get a cost each. The entries of a table are small and
// alike, so dividing its cost by size is nearly as good. Storing their costs would take more space than all the others.
func storesRunCosts(s *format.Section) bool {
	switch s.Kind {
	case format.SectionRelocations, format.SectionSymbols, format.SectionUnwind:
		return false
	}
	return true
}

// addRunCosts adds a section's rows to the table of costs, unless it has only one run.
func addRunCosts(p *format.Profile, ranges *format.Ranges, section int32, curve *costs.Curve) {
	s, t := &p.Sections[section], &p.Costs
	before := curve.Before(s.FileOffset)
	for lo, hi := range ranges.Runs(section) {
		end := ranges.Start[hi-1] + ranges.Size[hi-1]
		if ranges.Start[lo] == 0 && end == s.Size {
			return
		}
		upToEnd := curve.Before(s.FileOffset + end)
		t.SectionID = append(t.SectionID, section)
		t.CompressedSize = append(t.CompressedSize, upToEnd-before)
		before = upToEnd
	}
}

// ScaleCompressed makes the compressed sizes of the modules from firstModule on add up to total, which is
// the real size of the stream that holds them. They must have their costs, and at least one byte among them.
func (b *Builder) ScaleCompressed(firstModule int32, total int64) {
	p := b.profile
	firstSection := firstSectionOf(p, firstModule)
	sections := p.Sections[firstSection:]
	sizes := make([]int64, len(sections))
	var sum int64
	for i := range sections {
		sizes[i] = sections[i].CompressedSize.Value
		sum += sizes[i]
	}
	for id := int(firstModule); id < len(p.Modules); id++ {
		switch m := &p.Modules[id]; {
		case len(sections) == 1:
			m.Compression = format.CompressionPackage // there is nothing to divide
		case sum != total || m.Compression == format.CompressionEstimate:
			m.Compression = format.CompressionScaled
		}
	}
	if sum == 0 {
		for i := range sections {
			sizes[i] = sections[i].Size
		}
	}
	share.Divide(sizes, total, sizes)
	for i, size := range sizes {
		sections[i].CompressedSize.Value = size
		scaleRunCosts(p.Costs.OfSection(int32(firstSection+i)), size)
	}
}

// scaleRunCosts makes the costs of a section's runs add up to total.
func scaleRunCosts(runs []int64, total int64) {
	if len(runs) > 0 && slices.Max(runs) == 0 {
		runs[0] = 1 // some run must take the total
	}
	share.Divide(runs, total, runs)
}

// firstSectionOf returns the id of the first section of a module, or else of a later one.
func firstSectionOf(p *format.Profile, module int32) int {
	id, _ := slices.BinarySearchFunc(p.Sections, module, func(s format.Section, module int32) int { return cmp.Compare(s.ModuleID, module) })
	return id
}

// dropIncompleteCosts removes all compressed sizes unless every section has one.
func dropIncompleteCosts(p *format.Profile) {
	if p.Has(format.DomainCompressed) {
		return
	}
	p.Costs = format.Costs{}
	for i := range p.Sections {
		p.Sections[i].CompressedSize = format.Optional[int64]{}
	}
	for i := range p.Modules {
		p.Modules[i].Compression = ""
	}
}
