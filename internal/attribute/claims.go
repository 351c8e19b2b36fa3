package attribute

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/constants"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/memory"
)

// rank orders the kinds of evidence. Of the claims on a byte, the one with the highest rank wins.
type rank int32

const (
	rankUnsized   rank = iota // a symbol without a size, which is assumed to reach the next one
	rankBounds                // a function without a name
	rankSymbol                // a symbol with a size
	rankConstant              // data that has no symbol, or only a compiler's label
	rankMetadata              // an entry of a table; it beats a symbol for the whole table
	rankShared                // where entries of different owners overlap
	rankDescribed             // a function or variable in the debug info
)

// claim is an attribution for some bytes. Its ids are the builder's, or none.
type claim struct {
	symbol, frame, unit int32
	body                int32 // the index in debugInfo.bodies of the body that has the lines and inlined calls, or none
	kind                format.RangeKind
	evidence            format.Evidence
}

// noOwner is the attribution of bytes that nothing claims.
var noOwner = claim{symbol: none, frame: none, unit: none, body: none}

// usedBy returns the claim with the unit that all its users are in. If that is
// [constants.Several], the bytes are shared.
func (c claim) usedBy(unit int32) claim {
	if unit == constants.Several {
		c.unit, c.kind = none, format.RangeShared
	} else {
		c.unit = unit
	}
	return c
}

// claimSet holds the claims on a module's positions.
type claimSet struct {
	byID  []claim
	spans []interval.Span // the ID of a span is an index in byID
}

// reserve makes room for more claims and spans.
func (s *claimSet) reserve(claims, spans int) {
	s.byID = memory.Grow(s.byID, claims)
	s.spans = memory.Grow(s.spans, spans)
}

// add claims the positions from lo up to hi, and returns the claim's id.
func (s *claimSet) add(lo, hi uint64, r rank, c claim) int32 {
	id := int32(len(s.byID))
	s.byID = append(s.byID, c)
	s.addSpan(lo, hi, r, id)
	return id
}

// addSpan makes an existing claim on more positions, or with another rank.
func (s *claimSet) addSpan(lo, hi uint64, r rank, id int32) {
	s.spans = append(s.spans, interval.Span{Lo: lo, Hi: hi, Rank: int32(r), ID: id})
}

// winners returns a flat list of the spans that win among those added so far.
// It stays valid until the next call.
func (s *claimSet) winners() []interval.Span {
	s.spans = interval.Flatten(make([]interval.Span, 0, len(s.spans)), s.spans)
	return s.spans
}

// setUnits gives units to symbols that have none, and to their claims. The map
// is by symbol, and a unit in it may be [constants.Several].
func (s *claimSet) setUnits(b *builder.Builder, units map[int32]int32) {
	for id, c := range s.byID {
		if c.unit != none || c.symbol == none {
			continue
		}
		if unit, ok := units[c.symbol]; ok {
			s.byID[id] = c.usedBy(unit)
			b.Symbols[c.symbol].Unit = s.byID[id].unit
		}
	}
}
