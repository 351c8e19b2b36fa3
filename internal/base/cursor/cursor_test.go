package cursor_test

import (
	"encoding/binary"
	"errors"
	"testing"

	"github.com/binsize/binsize/internal/base/cursor"
)

// The numbers are the examples of DWARF 5, tables 7.7 and 7.8.
func TestLEB128(t *testing.T) {
	for encoded, want := range map[string]uint64{"\x02": 2, "\x7f": 127, "\x80\x01": 128, "\x81\x01": 129, "\xb9\x64": 12857} {
		if c := cursor.Little([]byte(encoded)); c.ULEB() != want || c.Len() != 0 {
			t.Errorf("% x is not read as %d", encoded, want)
		}
	}
	for encoded, want := range map[string]int64{"\x02": 2, "\x7e": -2, "\xff\x00": 127, "\x81\x7f": -127, "\x80\x7f": -128, "\xff\x7e": -129} {
		if c := cursor.Little([]byte(encoded)); c.SLEB() != want || c.Len() != 0 {
			t.Errorf("% x is not read as %d", encoded, want)
		}
	}
}

func TestUintInBothOrders(t *testing.T) {
	// Near the end of the data, a whole word cannot be loaded.
	for _, data := range [][]byte{{1, 2, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9}} {
		little, big := cursor.New(data, binary.LittleEndian), cursor.New(data, binary.BigEndian)
		if l, b := little.Uint(3), big.Uint(3); l != 0x030201 || b != 0x010203 {
			t.Errorf("Uint(3) of % x is %#x and %#x", data, l, b)
		}
	}
}

func TestFirstErrorStays(t *testing.T) {
	c := cursor.Little([]byte("ab\x00cd"))
	if s := c.CString(); s != "ab" {
		t.Errorf("CString is %q", s)
	}
	c.U32()
	c.Seek(0)
	if c.U8() != 0 || c.Len() != 0 || !errors.Is(c.Err(), cursor.ErrTruncated) || c.Err().Error() != "at 0x3: data ends too soon" {
		t.Errorf("after an error, %d bytes remain and the error is %v", c.Len(), c.Err())
	}
}

func TestSubIsLimited(t *testing.T) {
	c := cursor.Little([]byte{1, 2, 3, 4})
	c.Skip(1)
	sub := c.Sub(2)
	if sub.Pos() != 1 || sub.U16() != 0x0302 || sub.U8() != 0 || sub.Err() == nil || c.U8() != 4 {
		t.Errorf("the part ends at %d with %v, and the whole has %v", sub.Pos(), sub.Err(), c.Err())
	}
}

func TestCountMustFit(t *testing.T) {
	c := cursor.Little(make([]byte, 10))
	if c.Count(2, 5) != 2 || c.Count(1<<62, 4) != 0 || c.Err() == nil {
		t.Errorf("the error is %v", c.Err())
	}
}
