package format

import (
	"fmt"
	"slices"
	"strings"
)

// Detail says how much a profile knows of the code within a symbol. Each value leaves out more than the one before it.
type Detail uint8

// The levels of detail.
const (
	DetailLines   Detail = iota // inlined calls and source lines
	DetailInlines               // inlined calls, but no source lines
	DetailSymbols               // neither
)

var details = []string{"lines", "inlines", "symbols"}

// String returns the level's name.
func (d Detail) String() string { return word(details, d) }

// ParseDetail is the inverse of [Detail.String].
func ParseDetail(s string) (Detail, error) {
	i := slices.Index(details, s)
	if i < 0 {
		return 0, fmt.Errorf("no level of detail is called %q; there are %s", s, strings.Join(details, ", "))
	}
	return Detail(i), nil
}

// Detail returns the least detail that any module has. It reads only the modules.
func (p *Profile) Detail() Detail {
	least := DetailLines
	for i := range p.Modules {
		name := p.Modules[i].Detail
		if name == "" {
			continue
		}
		detail, err := ParseDetail(name)
		if err != nil {
			detail = DetailSymbols // a later release's level has at least the symbols
		}
		least = max(least, detail)
	}
	return least
}

// CheckDetail returns a [*DetailError] if the profile has less than the given detail.
func (p *Profile) CheckDetail(needed Detail) error {
	if has := p.Detail(); has > needed {
		return &DetailError{Has: has, Needed: needed}
	}
	return nil
}

// DetailError is the error for a question about what was left out of a profile to save space.
type DetailError struct{ Has, Needed Detail }

func (e *DetailError) Error() string {
	lacks := "source lines"
	if e.Needed == DetailInlines {
		lacks = "inlined calls"
	}
	return fmt.Sprintf("the profile has no %s, because it was stored with the detail %q; to get them, extract the binary again with the detail %q", lacks, e.Has, e.Needed)
}
