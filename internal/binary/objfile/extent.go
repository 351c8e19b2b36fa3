package objfile

import (
	"fmt"

	"github.com/binsize/binsize/internal/base/cursor"
)

// extent is a stretch of the file that is known to lie within it.
type extent struct {
	offset int64
	data   []byte
}

func (e extent) size() int64 { return int64(len(e.data)) }

// part returns a stretch of e, and whether e holds it.
func (e extent) part(offset, size uint64) (extent, bool) {
	if n := uint64(len(e.data)); offset > n || size > n-offset {
		return extent{}, false
	}
	return extent{e.offset + int64(offset), e.data[offset : offset+size]}, true
}

// extentOf returns the contents of a section, which may be nil.
func (b *Binary) extentOf(s *Section) extent {
	if s == nil {
		return extent{}
	}
	return extent{s.FileOffset, b.Contents(s)}
}

// part returns a stretch of the file, or refuses one that lies beyond its end.
func (b *Binary) part(what string, offset, size uint64) ([]byte, error) {
	e, ok := extent{0, b.Data}.part(offset, size)
	if !ok && size > 0 {
		return nil, fmt.Errorf("file is cut short: %s needs %d bytes at %#x, but the file has %d", what, size, offset, len(b.Data))
	}
	return e.data, nil
}

// fileCursor returns a little-endian cursor over e whose positions are offsets in the file.
func (e extent) fileCursor(file []byte) cursor.Cursor {
	c := cursor.Little(file[:e.offset+e.size()])
	c.Seek(uint64(e.offset))
	return c
}
