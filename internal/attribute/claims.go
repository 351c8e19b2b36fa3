package attribute

import (
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/debuginfo"
)

// rank orders the evidence. Of the claims on a byte, the highest holds.
type rank int32

const (
	rankUnsized   rank = iota // a symbol that is taken to reach the next
	rankBounds                // a function without a name
	rankSymbol                // a symbol with a size
	rankConstant              // data that has no symbol, or only a compiler's label
	rankMetadata              // an entry of a table; some tables have a symbol for the whole
	rankShared                // where entries of different owners overlap
	rankDescribed             // a body of debug info
)

// claim is an attribution for some bytes. Its ids are those of the draft, or none.
type claim struct {
	symbol, frame, unit int32
	body                int32 // index in bodies of the one whose runs refine the frame
	kind                format.RangeKind
	evidence            format.Evidence
}

// noClaim is the attribution of bytes that have no owner.
var noClaim = claim{symbol: none, frame: none, unit: none, body: none}

// claim records a claim on the positions from lo up to hi, and returns its id.
func (m *module) claim(lo, hi uint64, r rank, c claim) int32 {
	id := int32(len(m.claims))
	m.claims = append(m.claims, c)
	m.spans = append(m.spans, interval.Span{Lo: lo, Hi: hi, Rank: int32(r), ID: id})
	return id
}

// settle reduces the spans so far to what holds, in order, and returns them.
func (m *module) settle() []interval.Span {
	m.spans = interval.Flatten(make([]interval.Span, 0, len(m.spans)), m.spans)
	return m.spans
}

// runsFrom returns the body's runs, from the one that holds a position on.
func (b *body) runsFrom(pos uint64) []debuginfo.Run {
	runs := b.source.Runs[b.FirstRun:b.EndRun]
	if pos == b.pos {
		return runs
	}
	return runs[sort.Search(len(runs), func(i int) bool { return b.pos+uint64(runs[i].Offset) > pos })-1:]
}
