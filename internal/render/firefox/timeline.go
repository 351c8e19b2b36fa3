package firefox

import "github.com/binsize/binsize/internal/render/view"

// A timeline gives each row a time: its offset among the bytes of the domain.
// Two builds have no offsets in common, so the rows of a diff just follow each other.
type timeline struct {
	view *view.View
	end  int64

	rangeBytes []int64 // the size of each range in the domain, whether it is selected or not
	current    int32   // the range of the previous row
	offset     int64   // the sum of rangeBytes before current
}

func newTimeline(v *view.View) *timeline {
	if v.Base != nil {
		return &timeline{view: v}
	}
	domain := v.Selection.Domain
	return &timeline{view: v, end: v.Profile.Total(domain), rangeBytes: v.Profile.RangeBytes(domain)}
}

// place returns the time of a row. It must be called once for each row, in order.
func (t *timeline) place(r view.Row) int64 {
	if t.view.Base != nil {
		time := t.end
		t.end += max(r.Size, -r.Size)
		return time
	}
	for ; t.current < r.Range; t.current++ {
		t.offset += t.rangeBytes[t.current]
	}
	return t.offset + r.Offset
}
