package attribute

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
)

// maxAlignment is the largest alignment that explains a gap in data.
const maxAlignment = 4096

// isPadding reports whether the unclaimed bytes of a section from lo up to hi are padding.
//
// In code, padding consists of the no-ops and traps that linkers and assemblers
// use. In data, zeros are padding only if the alignment of what follows explains them.
func (l *layout) isPadding(s *section, lo, hi uint64) bool {
	data := l.contents(s, lo, hi)
	if s.Kind == format.SectionCode && len(data) > 0 {
		return l.instructions.IsFill(data)
	}
	next := s.Address + (hi - s.pos)
	if !s.Loaded {
		next = uint64(s.FileOffset) + (hi - s.pos)
	}
	alignment := next & -next // the lowest set bit
	return lo > s.pos && hi-lo < min(alignment, maxAlignment) && cursor.IsZero(data)
}

// trimPadding returns where a symbol without a size ends, given that it starts at lo and the next one at hi.
func (l *layout) trimPadding(s *section, lo, hi uint64) uint64 {
	if s.Kind != format.SectionCode {
		return hi
	}
	return hi - uint64(l.instructions.TrailingTraps(l.contents(s, lo, hi)))
}
