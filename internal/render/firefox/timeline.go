package firefox

import "github.com/binsize/binsize/internal/render/view"

// A timeline gives each row a time: its offset among the bytes of the domain.
// Two builds have no offsets in common, so the rows of a diff just follow each other.
type timeline struct {
	view          *view.View
	sectionStarts []int64
	end           int64
}

func newTimeline(v *view.View) *timeline {
	t := &timeline{view: v}
	if v.Base != nil {
		return t
	}
	for i := range v.Profile.Sections {
		s := &v.Profile.Sections[i]
		t.sectionStarts = append(t.sectionStarts, t.end)
		t.end += v.Selection.Domain.Count(s, s.Size, s.Zerofill)
	}
	return t
}

// place returns the time of a row. It must be called once for each row, in order.
func (t *timeline) place(r view.Row) int64 {
	if t.view.Base != nil {
		time := t.end
		t.end += max(r.Size, -r.Size)
		return time
	}
	_, start := t.view.Section(r)
	return t.sectionStarts[t.view.Profile.Ranges.SectionID[r.Range]] + start
}
