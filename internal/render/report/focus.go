package report

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/query"
)

// A focus is a set of bytes that a link of the overview narrows the map to.

// maxFocuses is the number of bits in [piece.focuses].
const maxFocuses = 32

// addFocus names the marked ranges. It returns the name, or "" if marks is nil or there is no room for more.
func (o *overview) addFocus(name string, marks []bool) string {
	if marks == nil || len(o.Focuses) == maxFocuses || slices.Contains(o.Focuses, name) {
		return ""
	}
	if o.focusesOfRanges == nil {
		o.focusesOfRanges = make([]uint32, len(marks))
	}
	for i, isMarked := range marks {
		if isMarked {
			o.focusesOfRanges[i] |= 1 << len(o.Focuses)
		}
	}
	o.Focuses = append(o.Focuses, name)
	return name
}

// markTopic marks the bytes that a finding or a saving is about. It returns nil if that is all of them.
func (a *asker) markTopic(topic query.Topic, details query.Selection) []bool {
	p := a.builds[0].Profile
	switch {
	case topic == query.TopicStrip:
		left := p.RangeBytes(format.DomainStripped)
		return markRanges(p, func(i int) bool { return left[i] < p.Ranges.Size[i] })
	case topic == query.TopicExports:
		return markSymbols(p, func(symbol int32) bool { return p.Symbols.Reach[symbol] == format.ReachExportsOnly })
	case topic == query.TopicICF:
		return markCopies(p)
	case slices.Equal(details.Subtrees, a.selection.Subtrees):
		return nil
	}
	s, _ := selection.Apply(p, selection.Options(details)) // it is valid even if some selector matches nothing
	if s == nil {
		return nil
	}
	return s.Marks()
}

// markCopies marks the symbols that a linker could fold with others.
func markCopies(p *format.Profile) []bool {
	type position struct {
		section int32
		start   int64
	}
	d, r := &p.Duplicates, &p.Ranges
	startsCopy := map[position]bool{}
	for i, fold := range d.Fold {
		startsCopy[position{d.SectionID[i], d.Start[i]}] = fold != format.None
	}
	isCopy := make([]bool, p.Symbols.Len())
	for i, symbol := range r.SymbolID {
		if symbol != format.None && (i == 0 || symbol != r.SymbolID[i-1]) && startsCopy[position{r.SectionID[i], r.Start[i]}] {
			isCopy[symbol] = true
		}
	}
	return markSymbols(p, func(symbol int32) bool { return isCopy[symbol] })
}

func markSymbols(p *format.Profile, test func(symbol int32) bool) []bool {
	return markRanges(p, func(i int) bool { return p.Ranges.SymbolID[i] != format.None && test(p.Ranges.SymbolID[i]) })
}

// markRanges returns nil if no range passes the test.
func markRanges(p *format.Profile, test func(i int) bool) []bool {
	marks := make([]bool, p.Ranges.Len())
	for i := range marks {
		marks[i] = test(i)
	}
	if !slices.Contains(marks, true) {
		return nil
	}
	return marks
}
