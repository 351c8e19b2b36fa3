package graph

import (
	"slices"

	"github.com/binsize/binsize/format"
)

// maxTiesPerSymbol bounds the number of ties, which is a product of two counts.
// In a section that would need more, the unreached symbols stay roots.
const maxTiesPerSymbol = 32

// tieSections adds a tie to each unreached symbol from every kept one in its input
// section. Those symbols are then kept too, which may lead to further sections.
func (g *Graph) tieSections() {
	sections := newInputSections(g.profile.Symbols.LinkedWith)
	var pending []int32 // the first symbols of the sections to look at
	for _, first := range g.profile.Symbols.LinkedWith {
		if first != format.None && (len(pending) == 0 || pending[len(pending)-1] != first) {
			pending = append(pending, first)
		}
	}
	for len(pending) > 0 {
		var tied []int32
		for _, first := range pending {
			tied = append(tied, g.tie(sections.members(first))...)
		}
		pending = pending[:0]
		for _, symbol := range g.keep(tied) {
			pending = append(pending, sections.firstOf(symbol))
		}
		slices.Sort(pending)
		pending = slices.Compact(pending)
	}
}

// tie adds the ties of one input section, and returns the symbols that they lead to.
func (g *Graph) tie(members []int32) []int32 {
	var kept, unkept []int32
	for _, symbol := range members {
		if g.kept[symbol] {
			kept = append(kept, symbol)
		} else {
			unkept = append(unkept, symbol)
		}
	}
	if len(kept) == 0 || min(len(kept), len(unkept)) > maxTiesPerSymbol {
		return nil
	}
	for _, source := range kept {
		for _, target := range unkept {
			g.from, g.to = append(g.from, source), append(g.to, target)
		}
	}
	return unkept
}

// inputSections is the column [format.Symbols.LinkedWith] in both directions.
type inputSections struct {
	linkedWith []int32
	later      adjacency // the symbols that follow each first one
}

func newInputSections(linkedWith []int32) inputSections {
	return inputSections{linkedWith, indexesByKey(len(linkedWith), linkedWith)}
}

func (s inputSections) firstOf(symbol int32) int32 {
	if first := s.linkedWith[symbol]; first != format.None {
		return first
	}
	return symbol
}

func (s inputSections) members(first int32) []int32 {
	return append([]int32{first}, s.later.of(first)...)
}
