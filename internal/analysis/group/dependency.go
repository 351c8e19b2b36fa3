package group

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dependency"
)

// byDependency falls back on the unit's dependency for the content that has none by its symbol.
func byDependency(p *format.Profile, opts Options) keys {
	assignment := dependency.Of(p)
	r := &p.Ranges
	ofOwner := func(i int) int32 { return assignment.OfSymbol(r.SymbolID[i]) }
	if opts.Inlined {
		ofRange := inlinedDependencies(p, assignment)
		ofOwner = func(i int) int32 { return ofRange[i] }
	}
	return keys{
		count: assignment.Len(),
		of: func(i int) int32 {
			if id := ofOwner(i); id != format.None {
				return id
			}
			if id := assignment.OfUnit(r.UnitID[i]); id != format.None && r.Kind[i] == format.RangeContent {
				return id
			}
			return withoutSource(p, i, keyNoSource)
		},
		row: func(key int32) Row { return Row{Name: assignment.Name(key)} },
	}
}

// inlinedDependencies returns the dependency of each range's innermost function, or format.None.
func inlinedDependencies(p *format.Profile, assignment *dependency.Assignment) []int32 {
	r := &p.Ranges
	ids := make([]int32, r.Len())
	for i, symbol := range r.SymbolID {
		if function := Owner(p, i, true); function != Owner(p, i, false) {
			ids[i] = assignment.OfInlined(function, symbol, r.UnitID[i])
		} else {
			ids[i] = assignment.OfSymbol(symbol)
		}
	}
	return ids
}
