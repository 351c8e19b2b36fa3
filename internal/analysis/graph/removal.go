package graph

import (
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/store/column"
)

// RemovalColumns is what [Graph.Without] reads, including [Columns].
var RemovalColumns = slices.Concat(Columns, []column.Name{
	column.References, column.SymbolStart, column.SymbolSize, column.RangeStart,
})

// Removal is the graph without some bytes.
type Removal struct {
	graph    *Graph
	selected []bool // by range
	cover    []cover
	arrivals []arrival
	ties     adjacency // of each symbol, counted from the first tie
}

// cover says how much of a symbol is selected.
type cover uint8

const (
	untouched cover = iota
	partial         // the symbol stays, but loses the references that the selected bytes make
	whole
)

// Without removes the marked ranges, and finds what the roots still reach.
//
// A symbol goes if all of its body is marked. One that is marked in part, as the
// host of an inlined call is, stays and loses the references that only the marked bytes make.
func (g *Graph) Without(ranges []bool) *Removal {
	r := &Removal{graph: g, selected: ranges, cover: coverOf(g.profile, ranges)}
	r.search()
	return r
}

func coverOf(p *format.Profile, selected []bool) []cover {
	covers := make([]cover, p.Symbols.Len())
	for i, symbol := range p.Ranges.SymbolID {
		if selected[i] && symbol != format.None {
			covers[symbol] = whole
		}
	}
	hasBody := make([]bool, len(covers))
	for i, symbol := range p.Ranges.SymbolID {
		if symbol != format.None && covers[symbol] == whole && inBody(p, i, symbol) {
			hasBody[symbol] = true
			if !selected[i] {
				covers[symbol] = partial
			}
		}
	}
	// A symbol without a body, such as an import, goes only with all that serves it.
	for i, symbol := range p.Ranges.SymbolID {
		if symbol != format.None && covers[symbol] == whole && !hasBody[symbol] && !selected[i] {
			covers[symbol] = partial
		}
	}
	return covers
}

// inBody reports whether range i starts in the body of a symbol, as opposed to its metadata or literals.
func inBody(p *format.Profile, i int, symbol int32) bool {
	offset := p.Ranges.Start[i] - p.Symbols.Start[symbol]
	return p.Ranges.SectionID[i] == p.Symbols.SectionID[symbol] && offset >= 0 && offset < p.Symbols.Size[symbol]
}

// RangeAt returns the range at an offset in a symbol's body. It fails for format.None, and if the range is another's.
func RangeAt(p *format.Profile, symbol, offset int32) (int, bool) {
	if offset == format.None {
		return 0, false
	}
	ranges := &p.Ranges
	section, start := p.Symbols.SectionID[symbol], p.Symbols.Start[symbol]+int64(offset)
	i := sort.Search(ranges.Len(), func(i int) bool {
		return ranges.SectionID[i] > section || ranges.SectionID[i] == section && ranges.Start[i] > start
	}) - 1
	return i, i >= 0 && ranges.SectionID[i] == section && ranges.SymbolID[i] == symbol
}

// isCut reports whether a row of the references table goes with the selected
// bytes. Only the first and last places of a reference are known, so all bytes
// between them must be selected.
func (r *Removal) isCut(reference int32) bool {
	p := r.graph.profile
	if p.References.LastOffset == nil {
		return false
	}
	source, offset := p.References.FromID[reference], p.References.Offset[reference]
	first, ok := RangeAt(p, source, offset)
	if !ok || !r.selected[first] {
		return false
	}
	lastOffset := p.References.LastOffset[reference]
	if lastOffset == format.None {
		return true
	}
	last, ok := RangeAt(p, source, lastOffset)
	return ok && first <= last && !slices.Contains(r.selected[first:last+1], false)
}

// Removes reports whether all of a symbol's body is selected.
func (r *Removal) Removes(symbol int32) bool { return r.cover[symbol] == whole }

// Keeps reports whether a symbol is still there after the removal.
func (r *Removal) Keeps(symbol int32) bool { return r.arrivals[symbol].length > 0 }

// Retains reports whether range i goes: it is selected, or its symbol is no longer kept.
func (r *Removal) Retains(i int) bool {
	symbol := r.graph.profile.Ranges.SymbolID[i]
	return r.selected[i] || symbol != format.None && !r.Keeps(symbol)
}

// Retained returns the retained size of the selection, given a size for each range.
func (r *Removal) Retained(rangeBytes []int64) int64 {
	var total int64
	for i, bytes := range rangeBytes {
		if r.Retains(i) {
			total += bytes
		}
	}
	return total
}
