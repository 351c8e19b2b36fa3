package attribute

import (
	"iter"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/interval"
)

// tile settles the claims and writes the module's ranges, so that each byte is in one.
func (m *module) tile() {
	owners := m.settle()
	expected := len(owners) + len(m.bodies) + len(m.layout.sections)
	for _, s := range m.sources {
		expected += len(s.Runs)
	}
	m.ranges.reserve(expected)
	for i := range m.layout.sections {
		t := tiler{module: m, section: &m.layout.sections[i], sectionID: m.firstSection + int32(i)}
		for piece := range pieces(owners, t.section.pos, t.section.end()) {
			if piece.ID == none {
				t.unclaimed(piece.Lo, piece.Hi)
			} else {
				t.claimed(piece.Lo, piece.Hi, m.claims[piece.ID])
			}
		}
	}
}

// pieces yields what a flattened list has from lo up to hi, and the gaps in it with ID none.
func pieces(flat []interval.Span, lo, hi uint64) iter.Seq[interval.Span] {
	return func(yield func(interval.Span) bool) {
		for flat = interval.From(flat, lo); lo < hi; {
			piece := interval.Span{Hi: hi, ID: none}
			if len(flat) > 0 && flat[0].Lo <= lo {
				piece, flat = flat[0], flat[1:]
			} else if len(flat) > 0 {
				piece.Hi = flat[0].Lo
			}
			piece.Lo, piece.Hi = lo, min(piece.Hi, hi)
			if lo = piece.Hi; !yield(piece) {
				return
			}
		}
	}
}

// tiler writes the ranges of one section.
type tiler struct {
	*module
	section   *section
	sectionID int32
}

func (t *tiler) unclaimed(lo, hi uint64) {
	c := noClaim
	switch {
	case t.section.Kind == format.SectionHeaders:
		c.kind = format.RangeHeaders
	case t.section.Kind == format.SectionPadding, t.section.Kind == format.SectionCode && t.layout.isPadding(t.section, lo, hi):
		c.kind = format.RangePadding
	}
	if c.kind != format.RangeContent {
		t.emit(lo, hi, c, none, 0)
		return
	}
	for piece := range pieces(t.extents, lo, hi) {
		c := noClaim
		if t.layout.isPadding(t.section, piece.Lo, piece.Hi) {
			c.kind = format.RangePadding
			t.emit(piece.Lo, piece.Hi, c, none, 0)
			continue
		} else if piece.ID != none {
			c.unit, c.evidence = piece.ID, extentEvidence[piece.Rank]
		}
		t.withLooseLines(piece.Lo, piece.Hi, c)
	}
}

func (t *tiler) claimed(lo, hi uint64, c claim) {
	if c.unit == none && c.kind == format.RangeContent && len(t.extents) > 0 {
		c.unit = t.unitAt(lo)
	}
	if c.body == none {
		t.withLooseLines(lo, hi, c)
		return
	}
	b := &t.bodies[c.body]
	if b.Data || b.Size == 0 {
		t.withRuns(lo, hi, c, b)
		return
	}
	// A symbol may be larger than the code that debug info describes.
	start, end := min(max(lo, b.pos), hi), min(max(lo, b.pos+b.Size), hi)
	t.withLooseLines(lo, start, c)
	t.withRuns(start, end, c, b)
	t.withLooseLines(end, hi, c)
}

func (t *tiler) withLooseLines(lo, hi uint64, c claim) {
	if lo == hi || t.section.Kind != format.SectionCode {
		t.emit(lo, hi, c, none, 0)
		return
	}
	for piece := range pieces(t.looseLines, lo, hi) {
		if piece.ID == none {
			t.emit(piece.Lo, piece.Hi, c, none, 0)
		} else {
			t.withRuns(piece.Lo, piece.Hi, c, &t.bodies[piece.ID])
		}
	}
}

func (t *tiler) withRuns(lo, hi uint64, c claim, b *body) {
	if lo == hi {
		return
	}
	for runs := b.runsFrom(max(lo, b.pos)); lo < hi; runs = runs[1:] {
		end := hi
		if len(runs) > 1 {
			end = min(hi, b.pos+uint64(runs[1].Offset))
		}
		if runs[0].Frame != none {
			c.frame = b.source.frame(runs[0].Frame)
		}
		t.emit(lo, end, c, b.source.path(runs[0].Path), runs[0].Line)
		lo = end
	}
}

// emit adds a range, or two where it crosses from the file into zero-fill.
func (t *tiler) emit(lo, hi uint64, c claim, path, line int32) {
	if edge := t.section.pos + uint64(t.section.Size); lo < edge && edge < hi {
		t.emit(lo, edge, c, path, line)
		lo = edge
	}
	if lo < hi {
		t.ranges.add(int64(hi-lo), attribution{
			section: t.sectionID, frame: c.frame, path: path, line: max(line, 0),
			symbol: c.symbol, unit: c.unit, kind: c.kind, evidence: c.evidence, zerofill: lo-t.section.pos >= uint64(t.section.Size),
		})
	}
}
