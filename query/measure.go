package query

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/internal/analysis/group"
)

// Measure is a number that rows can be sorted by, largest first.
type Measure string

// The measures, and the fields of [TopRow] that hold them.
const (
	MeasureSize      Measure = "size"      // Bytes
	MeasureTotal     Measure = "total"     // TotalBytes
	MeasureInlined   Measure = "inlined"   // InlinedBytes
	MeasureSites     Measure = "sites"     // CallSites
	MeasureInstances Measure = "instances" // Instances
	MeasureRetained  Measure = "retained"  // RetainedBytes
)

// measures lists the measures other than the size, by which rows are ordered to begin with.
var measures = []struct {
	name      Measure
	dimension Dimension
	of        func(*group.Row) int64
}{
	{MeasureTotal, ByFunction, func(r *group.Row) int64 { return r.TotalBytes }},
	{MeasureInlined, ByFunction, func(r *group.Row) int64 { return r.InlinedBytes }},
	{MeasureSites, ByFunction, func(r *group.Row) int64 { return r.CallSites }},
	{MeasureInstances, ByGeneric, func(r *group.Row) int64 { return r.Instances }},
	{MeasureRetained, "", func(r *group.Row) int64 { return r.RetainedBytes }},
}

// Measures returns all measures.
func Measures() []Measure {
	all := []Measure{MeasureSize}
	for _, m := range measures {
		all = append(all, m.name)
	}
	return all
}

// Dimension returns the only dimension whose rows have the measure, or "" if there are several.
func (m Measure) Dimension() Dimension {
	for _, entry := range measures {
		if entry.name == m {
			return entry.dimension
		}
	}
	return ""
}

// AppliesTo reports whether the rows of a dimension have the measure.
func (m Measure) AppliesTo(d Dimension) bool {
	if m == MeasureRetained {
		return group.Dimension(d).Exists() && group.Dimension(d).Traits().OfSymbols
	}
	return m.Dimension() == "" || m.Dimension() == d
}

// order sorts rows by the measure. Rows of equal measure keep their order.
func (m Measure) order(rows []group.Row) {
	for _, entry := range measures {
		if entry.name == m {
			slices.SortStableFunc(rows, func(a, b group.Row) int { return cmp.Compare(entry.of(&b), entry.of(&a)) })
		}
	}
}
