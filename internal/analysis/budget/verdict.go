package budget

import (
	"fmt"

	"github.com/binsize/binsize/internal/base/humanize"
)

// Verdict is a budget, measured.
type Verdict struct {
	*Budget
	Size int64
	Old  int64 // the size in the base, or 0 if there is none
}

// Check measures the budget in a build and in its base, which may be nil unless growth is limited.
func (b *Budget) Check(current, base *Build) (v Verdict, err error) {
	v.Budget = b
	if v.Size, err = current.size(b); err == nil && base != nil {
		v.Old, err = base.size(b)
	}
	return v, err
}

// Excesses has a sentence for each limit that is exceeded. They give exact
// bytes, because rounded sizes can look equal.
func (v Verdict) Excesses() []string {
	var excesses []string
	bytes := func(n int64) string { return humanize.Counted(n, "byte", "bytes") }
	if v.MaxSize != nil && v.Size > *v.MaxSize {
		excesses = append(excesses, fmt.Sprintf("%s is %s, %s more than allowed", v, bytes(v.Size), humanize.Count(v.Size-*v.MaxSize)))
	}
	if v.MaxGrowth != nil {
		if growth, allowed := v.Size-v.Old, v.MaxGrowth.From(v.Old); growth > allowed {
			excesses = append(excesses, fmt.Sprintf("%s grew by %s, %s more than allowed", v, bytes(growth), humanize.Count(growth-allowed)))
		}
	}
	return excesses
}
