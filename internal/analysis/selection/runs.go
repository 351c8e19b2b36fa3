package selection

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
)

// runs is an index whose ranges each stand for consecutive ranges of the real profile.
//
// Most selectors cannot tell the ranges of one function apart. Testing one for each run
// takes a fifth of the time in optimised C++, which matters when there are many selectors.
type runs struct {
	*Index
	starts []int32 // the first real range of each run, and then their number; nil if each run is one range
}

// span returns the real ranges of run i, from lo up to hi.
func (r *runs) span(i int) (lo, hi int) {
	if r.starts == nil {
		return i, i + 1
	}
	return int(r.starts[i]), int(r.starts[i+1])
}

// runsFor returns the longest runs that the clauses take either all of, or none.
func (x *Index) runsFor(clauses []clause) *runs {
	dividesSymbols := func(c clause) bool {
		d := c.dimension()
		return d == group.Line || d == group.Function || literalStart.MatchString(c.text) || lineNumber.MatchString(c.text)
	}
	if slices.ContainsFunc(clauses, dividesSymbols) {
		return &runs{Index: x}
	}
	return x.runs()
}

func (x *Index) findRuns() *runs {
	p := x.Profile
	// A string or a table is the innermost frame of the function that uses it, and has its own feature.
	isData := func(stack int32) bool {
		return stack != format.None && p.Functions.Kind[p.Stacks.FunctionID[stack]] != format.FunctionCode
	}
	differ := func(a, b int32) bool { return x.Inlined || isData(a) || isData(b) }
	merged := *p
	r := &runs{Index: x.With(&merged)}
	merged.Ranges, r.starts = group.Runs(&p.Ranges, differ)
	r.indexRanges()
	return r
}
