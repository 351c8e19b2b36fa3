package selection

import (
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/binsize/binsize/format"
)

// A mask has one bit for each expression of a batch, so that one pass over the stacks and ranges serves them all.
type mask uint64

const batchSize = 64

// Grep returns, for each expression, the ranges in which it matches any frame's function or file,
// or an alias of the symbol. A range with no file of its own is matched by its unit's source.
func (x *Index) Grep(expressions ...*regexp.Regexp) []*bitset.BitSet {
	var found []*bitset.BitSet
	for batch := range slices.Chunk(expressions, batchSize) {
		found = append(found, x.grepBatch(batch)...)
	}
	return found
}

func (x *Index) grepBatch(expressions []*regexp.Regexp) []*bitset.BitSet {
	p, matches := x.Profile, maskOf(expressions)
	texts := testStrings(p, distinctStrings(p, p.Functions.NameID, p.Functions.PathID, p.Stacks.CallPathID, p.Ranges.PathID, p.Aliases.NameID), matches)
	stacks := make([]mask, p.Stacks.Len())
	for s, f := range p.Stacks.FunctionID {
		stacks[s] = at(stacks, p.Stacks.ParentID[s]) | at(texts, p.Stacks.CallPathID[s]) |
			at(texts, p.Functions.NameID[f]) | at(texts, p.Functions.PathID[f])
	}
	aliased := make([]mask, p.Symbols.Len())
	for a, symbol := range p.Aliases.SymbolID {
		aliased[symbol] |= texts[p.Aliases.NameID[a]]
	}
	units := make([]mask, len(p.Units))
	for u := range units {
		units[u] = matches(p.Units[u].Source)
	}

	found := make([]*bitset.BitSet, len(expressions))
	for e := range found {
		found[e] = x.NoRanges()
	}
	r, owners := &p.Ranges, x.Owners()
	for i, stack := range r.StackID {
		m := at(stacks, stack) | at(texts, r.PathID[i]) | at(aliased, r.SymbolID[i])
		if unit := at(units, r.UnitID[i]); unit != 0 && (stack == format.None || p.Functions.PathID[owners[stack]] == format.None) {
			m |= unit
		}
		for ; m != 0; m &= m - 1 {
			found[bits.TrailingZeros64(uint64(m))].Set(uint(i))
		}
	}
	return found
}

// maskOf returns a function that says which of the expressions match a text.
func maskOf(expressions []*regexp.Regexp) func(text string) mask {
	// Looking for the text that every match starts with is several times as fast as running the expression.
	prefixes := make([]string, len(expressions))
	for e, expression := range expressions {
		prefixes[e], _ = expression.LiteralPrefix()
	}
	return func(text string) (m mask) {
		for e, expression := range expressions {
			if text != "" && strings.Contains(text, prefixes[e]) && expression.MatchString(text) {
				m |= 1 << e
			}
		}
		return m
	}
}

// NoRanges returns an empty set that has room for each range of the profile.
func (x *Index) NoRanges() *bitset.BitSet { return bitset.New(uint(x.Profile.Ranges.Len())) }

// Union returns the ranges that are in any of the sets.
func (x *Index) Union(sets []*bitset.BitSet) *bitset.BitSet {
	union := x.NoRanges()
	for _, set := range sets {
		union.InPlaceUnion(set)
	}
	return union
}
