package objfile

import (
	"bytes"
	"fmt"

	"github.com/binsize/binsize/internal/base/cursor"
)

// Extent is a run of bytes of the file, with its offset there.
type Extent struct {
	Offset int64
	Data   []byte
}

// Size returns the number of bytes.
func (e Extent) Size() int64 { return int64(len(e.Data)) }

// Part returns a part of e. It reports false if the part reaches past the end of e.
func (e Extent) Part(offset, size uint64) (Extent, bool) {
	if n := uint64(len(e.Data)); offset > n || size > n-offset {
		return Extent{}, false
	}
	return Extent{Offset: e.Offset + int64(offset), Data: e.Data[offset : offset+size]}, true
}

// ExtentOf returns the contents of a section, which may be nil.
func (b *Binary) ExtentOf(s *Section) Extent {
	if s == nil {
		return Extent{}
	}
	return Extent{s.FileOffset, b.Contents(s)}
}

// Part returns a part of the file. If that reaches past the end, the error names it as what.
func (b *Binary) Part(what string, offset, size uint64) ([]byte, error) {
	e, ok := WholeFile(b.Data).Part(offset, size)
	if !ok && size > 0 {
		return nil, fmt.Errorf("file is truncated: %s needs %d bytes at %#x, but the file has %d", what, size, offset, len(b.Data))
	}
	return e.Data, nil
}

// FileCursor returns a little-endian cursor over e whose positions are offsets in the file.
func (e Extent) FileCursor(file []byte) cursor.Cursor {
	c := cursor.Little(file[:e.Offset+e.Size()])
	c.Seek(uint64(e.Offset))
	return c
}

// PaddedString returns the text in a field that is padded with zeros.
func PaddedString(field []byte) string {
	name, _, _ := bytes.Cut(field, []byte{0})
	return cursor.String(name)
}

// WholeFile returns the extent of all of a file.
func WholeFile(data []byte) Extent { return Extent{Data: data} }

// AlignSection returns the address at which the next section of an object file is laid out.
// The alignment keeps instructions aligned, whatever the section before ends with.
func AlignSection(address uint64) uint64 { return (address + 15) &^ 15 }
