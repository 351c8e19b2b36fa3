package attribute

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/isa"
)

// maxAlignment is the largest alignment that explains a gap in data.
const maxAlignment = 4096

// isPadding reports whether the bytes from lo up to hi of a section, which no one claims, are fill.
//
// In code, that is the instructions that linkers and assemblers pad with. In
// data, zeros are fill only if the alignment of what follows explains them.
func (l *layout) isPadding(s *section, lo, hi uint64) bool {
	data := l.contents(s, lo, hi)
	if s.Kind == format.SectionCode && len(data) > 0 {
		return isCodeFill(l.bin.Arch, data)
	}
	end := hi - s.pos + s.Address
	if !s.Loaded {
		end = hi - s.pos + uint64(s.FileOffset)
	}
	return lo > s.pos && hi-lo < min(end&-end, maxAlignment) && cursor.IsZero(data)
}

func isCodeFill(arch string, data []byte) bool { return isa.Lookup(arch).IsFill(data) }

// trimFill returns where a function without a size ends, given that the next one starts at hi.
func (l *layout) trimFill(s *section, lo, hi uint64) uint64 {
	if s.Kind != format.SectionCode {
		return hi
	}
	return hi - uint64(isa.Lookup(l.bin.Arch).TrailingTraps(l.contents(s, lo, hi)))
}
