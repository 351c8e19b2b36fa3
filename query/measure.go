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
	MeasureSize         Measure = "size"         // Bytes
	MeasureTotal        Measure = "total"        // TotalBytes
	MeasureInlined      Measure = "inlined"      // InlinedBytes
	MeasureSites        Measure = "sites"        // CallSites
	MeasureInstances    Measure = "instances"    // Instances
	MeasureCopies       Measure = "copies"       // Copies
	MeasureInstantiated Measure = "instantiated" // InstantiatedBytes
	MeasureRetained     Measure = "retained"     // RetainedBytes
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
	{MeasureCopies, ByGeneric, func(r *group.Row) int64 { return r.Copies }},
	{MeasureInstantiated, ByDependency, func(r *group.Row) int64 { return r.InstantiatedBytes }},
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

// Dimension returns the dimension that sorting by the measure implies, or "" if most have the measure.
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
	switch by := group.Dimension(d); m {
	case MeasureRetained:
		return by.Exists() && by.Traits().OfSymbols
	case MeasureInstantiated:
		return by.Exists() && by.Traits().Instantiated != ""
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
