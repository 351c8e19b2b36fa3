package attribute

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/base/interval"
)

// tile adds the module's ranges: the winning claims, and the gaps between them.
// Each byte ends up in exactly one range.
func tile(b *builder.Builder, m *module, claims *claimSet, debug *debugInfo, extents unitExtents) {
	winners := claims.winners()
	expected := len(winners) + len(debug.bodies) + len(m.sections)
	for _, u := range debug.units {
		expected += len(u.Runs)
	}
	b.ReserveRanges(expected)
	for i := range m.sections {
		t := tiler{b: b, layout: m.layout, debug: debug, extents: extents, section: &m.sections[i], sectionID: m.firstSection + int32(i)}
		for span := range interval.Cover(winners, t.section.pos, t.section.end()) {
			if span.ID == interval.Gap {
				t.addUnclaimed(span.Lo, span.Hi)
			} else {
				t.addClaimed(span.Lo, span.Hi, claims.byID[span.ID])
			}
		}
	}
}

// tiler adds the ranges of one section. Each of its methods covers the positions from lo up to hi.
type tiler struct {
	b         *builder.Builder
	layout    *layout
	debug     *debugInfo
	extents   unitExtents
	section   *section
	sectionID int32
}

// addUnclaimed adds bytes that have no owner. They may still be headers or padding, or have a unit or lines.
func (t *tiler) addUnclaimed(lo, hi uint64) {
	s := t.section
	switch {
	case s.Kind == format.SectionHeaders:
		t.addKind(lo, hi, format.RangeHeaders)
		return
	case s.Kind == format.SectionPadding, s.Kind == format.SectionCode && t.layout.isPadding(s, lo, hi):
		t.addKind(lo, hi, format.RangePadding)
		return
	}
	for span := range interval.Cover(t.extents, lo, hi) {
		if t.layout.isPadding(s, span.Lo, span.Hi) {
			t.addKind(span.Lo, span.Hi, format.RangePadding)
			continue
		}
		c := noOwner
		if span.ID != interval.Gap {
			c.unit, c.evidence = span.ID, extentEvidence[span.Rank]
		}
		t.addUndescribed(span.Lo, span.Hi, c)
	}
}

func (t *tiler) addKind(lo, hi uint64, kind format.RangeKind) {
	c := noOwner
	c.kind = kind
	t.addRange(lo, hi, c, none, 0)
}

func (t *tiler) addClaimed(lo, hi uint64, c claim) {
	if c.unit == none && c.kind == format.RangeContent {
		c.unit = t.extents.unitAt(lo)
	}
	if c.body == none {
		t.addUndescribed(lo, hi, c)
		return
	}
	body := &t.debug.bodies[c.body]
	if body.Data || body.Size == 0 {
		t.addRuns(lo, hi, c, body)
		return
	}
	// A symbol may be larger than the code that the debug info describes.
	start := min(max(lo, body.pos), hi)
	end := min(max(lo, body.pos+body.Size), hi)
	t.addUndescribed(lo, start, c)
	t.addRuns(start, end, c, body)
	t.addUndescribed(end, hi, c)
}

// addUndescribed adds bytes that no function of the debug info covers. If they are code, they may still have lines.
func (t *tiler) addUndescribed(lo, hi uint64, c claim) {
	if lo == hi || t.section.Kind != format.SectionCode {
		t.addRange(lo, hi, c, none, 0)
		return
	}
	for span := range interval.Cover(t.debug.linesOnly, lo, hi) {
		if span.ID == interval.Gap {
			t.addRange(span.Lo, span.Hi, c, none, 0)
		} else {
			t.addRuns(span.Lo, span.Hi, c, &t.debug.bodies[span.ID])
		}
	}
}

// addRuns adds a range for each run of a body, with the run's line and innermost frame.
func (t *tiler) addRuns(lo, hi uint64, c claim, body *body) {
	if lo == hi {
		return
	}
	for runs := body.runsFrom(max(lo, body.pos)); lo < hi; runs = runs[1:] {
		run, end := runs[0], hi
		if len(runs) > 1 {
			end = min(hi, body.pos+uint64(runs[1].Offset))
		}
		if run.Frame != none {
			c.frame = body.unit.frameID(run.Frame)
		}
		t.addRange(lo, end, c, body.unit.pathID(run.Path), run.Line)
		lo = end
	}
}

// addRange adds a range, or two if the positions cross from the file into zero-fill.
func (t *tiler) addRange(lo, hi uint64, c claim, path, line int32) {
	zerofillStart := t.section.pos + uint64(t.section.Size)
	if lo < zerofillStart && zerofillStart < hi {
		t.addRange(lo, zerofillStart, c, path, line)
		lo = zerofillStart
	}
	if lo >= hi {
		return
	}
	t.b.AddRange(int64(hi-lo), builder.Range{
		Section:  t.sectionID,
		Frame:    c.frame,
		Path:     path,
		Line:     max(line, 0),
		Symbol:   c.symbol,
		Unit:     c.unit,
		Kind:     c.kind,
		Evidence: c.evidence,
		Zerofill: lo >= zerofillStart,
	})
}
