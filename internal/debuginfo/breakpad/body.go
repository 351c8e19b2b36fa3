package breakpad

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/internal/debuginfo"
)

// callersPath stands for the file of a call until the caller's own is known.
const callersPath = debuginfo.None - 1

// maxDepth is far beyond any compiler's, and bounds the work for each address.
const maxDepth = 1000

// body gathers the records of one FUNC.
type body struct {
	open   bool
	lo, hi uint64
	name   string
	rows   []row
	sites  []site
	spans  []span
	starts []uint64 // the offset of each span in the high half and its index in the low, which sorts fastest

	lines  []debuginfo.Line
	latest []span // the last one to start at each depth
	stack  []level
}

// row is a line record.
type row struct {
	lo, hi     uint64
	path, line int32
}

// site is an INLINE record.
type site struct {
	function, path, line int32
	parent, frame        int32 // the last frame made for this site, and that frame's parent
}

// span is one range of a site.
type span struct {
	hi          uint64
	depth, site int32
}

// level is a frame on the current stack. It lasts until it or one of its parents ends.
type level struct {
	end   uint64
	frame int32
}

func (b *body) start(address, size uint64, name string) {
	b.open, b.lo, b.hi, b.name = true, address, address+size, name
	b.rows, b.sites, b.spans, b.starts = b.rows[:0], b.sites[:0], b.spans[:0], b.starts[:0]
}

// lineTable returns the rows in order, with the gaps between them marked.
func (b *body) lineTable() []debuginfo.Line {
	byAddress := func(x, y row) int { return cmp.Compare(x.lo, y.lo) }
	if !slices.IsSortedFunc(b.rows, byAddress) {
		slices.SortStableFunc(b.rows, byAddress)
	}
	b.lines = b.lines[:0]
	for i, r := range b.rows {
		b.lines = append(b.lines, debuginfo.Line{Address: r.lo, Path: r.path, Line: r.line})
		if r.lo < r.hi && (i+1 == len(b.rows) || r.hi < b.rows[i+1].lo) {
			b.lines = append(b.lines, debuginfo.Line{Address: r.hi, Path: debuginfo.None})
		}
	}
	return b.lines
}

// addSpan notes the part of a range of the next site that is in the function.
func (b *body) addSpan(lo, hi uint64, depth int32) {
	lo, hi = max(lo, b.lo), min(hi, b.hi)
	if lo < hi {
		b.starts = append(b.starts, (lo-b.lo)<<32|uint64(len(b.spans)))
		b.spans = append(b.spans, span{hi: hi, depth: depth, site: int32(len(b.sites))})
	}
}

// addInlines makes the frames below the outermost, in one sweep. A call's parent
// is the call that covers its address one level up. The order of the records is no
// guide, because Mozilla's dump_syms merges equal calls that have different parents.
func (b *body) addInlines(to *debuginfo.Builder, outermost int32) {
	slices.Sort(b.starts)
	b.stack, b.latest = append(b.stack[:0], level{b.hi, outermost}), b.latest[:0]
	starts, stack := b.starts, b.stack
	for pos := b.lo; pos < b.hi; {
		for ; len(starts) > 0 && b.lo+starts[0]>>32 <= pos; starts = starts[1:] {
			s := b.spans[uint32(starts[0])]
			for len(b.latest) <= int(s.depth) {
				b.latest = append(b.latest, span{})
			}
			b.latest[s.depth] = s
			stack = stack[:min(len(stack), int(s.depth)+1)]
		}
		for stack[len(stack)-1].end <= pos {
			stack = stack[:len(stack)-1]
		}
		top := stack[len(stack)-1]
		for depth := len(stack) - 1; depth < len(b.latest) && b.latest[depth].hi > pos; depth++ {
			s := b.latest[depth]
			top = level{min(top.end, s.hi), b.sites[s.site].below(top.frame, to)}
			stack = append(stack, top)
		}
		if len(starts) > 0 {
			top.end = min(top.end, b.lo+starts[0]>>32)
		}
		if top.frame != outermost {
			to.Inline(top.frame, pos, top.end)
		}
		pos = top.end
	}
	b.stack = stack
}

// below returns a frame for the call with the given parent.
func (s *site) below(parent int32, to *debuginfo.Builder) int32 {
	if s.frame == debuginfo.None || s.parent != parent {
		s.parent = parent
		s.frame = to.Frame(debuginfo.Frame{Parent: parent, Function: s.function, CallPath: s.path, CallLine: s.line})
	}
	return s.frame
}
