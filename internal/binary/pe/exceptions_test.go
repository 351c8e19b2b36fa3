package pe

import (
	"testing"

	"github.com/binsize/binsize/internal/base/cursor"
)

func TestCompressedNumbers(t *testing.T) {
	for encoded, want := range map[string]uint32{
		"\xfe": 0x7f, "\x01\x02": 0x80, "\x03\x00\x02": 0x4000, "\xf7\xff\xff\xff": 1<<28 - 1, "\x0f\x78\x56\x34\x12": 0x12345678,
	} {
		c := cursor.Little([]byte(encoded))
		if got := compressed(&c); got != want || c.Len() > 0 || c.Err() != nil {
			t.Errorf("% x is %#x with %d bytes left, want %#x", encoded, got, c.Len(), want)
		}
	}
}
