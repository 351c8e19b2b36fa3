// Package cursor reads binary structures from a byte slice. A cursor keeps its
// first error and returns zeros after it, so a parser checks once.
package cursor

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"unsafe"
)

// ErrTruncated is the cause of an error from reading past the end.
var ErrTruncated = errors.New("data ends too soon")

// Cursor is a position in a byte slice. Copy it to look ahead.
type Cursor struct {
	data []byte
	pos  int
	big  bool
	err  error
}

// New returns a cursor at the start of data.
func New(data []byte, order binary.ByteOrder) Cursor {
	return Cursor{data: data, big: order == binary.BigEndian}
}

// Little returns a little-endian cursor at the start of data.
func Little(data []byte) Cursor { return Cursor{data: data} }

// Over returns a cursor with c's byte order, at an offset of other data.
func (c *Cursor) Over(data []byte, pos uint64) Cursor {
	if pos > uint64(len(data)) {
		other := Cursor{data: data, pos: int(pos), big: c.big}
		other.Seek(pos)
		return other
	}
	return Cursor{data: data, pos: int(pos), big: c.big}
}

// UintIn reads an unsigned integer in c's byte order at an offset of other data, and
// reports whether data is long enough. It is much faster than [Cursor.Over] and [Cursor.Uint].
func (c *Cursor) UintIn(data []byte, pos uint64, size int) (uint64, bool) {
	if pos > uint64(len(data)) {
		return 0, false
	}
	other := Cursor{data: data[pos:], big: c.big}
	n := other.Uint(size)
	return n, other.err == nil
}

// Err returns the first error.
func (c *Cursor) Err() error { return c.err }

// Pos returns the offset of the next byte.
func (c *Cursor) Pos() int { return c.pos }

// Len returns how many bytes remain. After an error none do, so loops end.
func (c *Cursor) Len() int { return len(c.data) - c.pos }

// Rest returns the bytes that remain, and does not advance.
func (c *Cursor) Rest() []byte { return c.data[c.pos:] }

// Fail records err at the current offset, unless there is an error already.
func (c *Cursor) Fail(err error) {
	if c.err == nil {
		c.err = fmt.Errorf("at %#x: %w", c.pos, err)
	}
	c.pos = len(c.data)
}

// Failf is Fail with a formatted message.
func (c *Cursor) Failf(format string, args ...any) { c.Fail(fmt.Errorf(format, args...)) }

// Seek moves to an offset from the start.
func (c *Cursor) Seek(pos uint64) {
	switch {
	case c.err != nil:
	case pos > uint64(len(c.data)):
		c.err = fmt.Errorf("at %#x: %w", pos, ErrTruncated)
		c.pos = len(c.data)
	default:
		c.pos = int(pos)
	}
}

// Skip advances by n bytes.
func (c *Cursor) Skip(n uint64) {
	if n > uint64(len(c.data)-c.pos) {
		c.Fail(ErrTruncated)
		return
	}
	c.pos += int(n)
}

// Align advances to the next multiple of n, or to the end.
func (c *Cursor) Align(n int) { c.pos = min(len(c.data), (c.pos+n-1)/n*n) }

// Bytes returns the next n bytes without copying them.
func (c *Cursor) Bytes(n uint64) []byte {
	start := c.pos
	c.Skip(n)
	if c.err != nil {
		return nil
	}
	return c.data[start:c.pos:c.pos]
}

// Sub advances by n bytes and returns a cursor that is limited to them. Its
// offsets are those of c.
func (c *Cursor) Sub(n uint64) Cursor {
	sub := *c
	c.Skip(n)
	if c.err != nil {
		return *c
	}
	sub.data = c.data[:c.pos]
	return sub
}

// Count returns n if n items of at least size bytes each can follow, and fails
// otherwise. Use it to check a count from a file before allocating that many items.
func (c *Cursor) Count(n uint64, size int) int {
	if n > uint64(c.Len()/size) {
		c.Failf("%d entries do not fit in %d bytes", n, c.Len())
		return 0
	}
	return int(n)
}

// U8 reads a byte.
func (c *Cursor) U8() uint8 {
	if c.pos >= len(c.data) {
		c.Fail(ErrTruncated)
		return 0
	}
	c.pos++
	return c.data[c.pos-1]
}

// U16 reads two bytes.
func (c *Cursor) U16() uint16 { return uint16(c.Uint(2)) }

// U32 reads four bytes.
func (c *Cursor) U32() uint32 { return uint32(c.Uint(4)) }

// U64 reads eight bytes.
func (c *Cursor) U64() uint64 { return c.Uint(8) }

// Uint reads an unsigned integer of one to eight bytes.
func (c *Cursor) Uint(size int) uint64 {
	var v uint64
	rest := c.data[c.pos:]
	switch {
	case len(rest) >= 8:
		v = binary.LittleEndian.Uint64(rest)
	case len(rest) >= size:
		var last [8]byte
		copy(last[:], rest)
		v = binary.LittleEndian.Uint64(last[:])
	default:
		c.Fail(ErrTruncated)
		return 0
	}
	c.pos += size
	unused := uint(64-8*size) & 63 // the bits of v that lie past the integer
	if c.big {
		return bits.ReverseBytes64(v) >> unused
	}
	return v << unused >> unused
}

// ULEB reads an unsigned LEB128 number. Bits beyond 64 are dropped.
func (c *Cursor) ULEB() uint64 {
	if c.pos < len(c.data) && c.data[c.pos] < 0x80 {
		c.pos++
		return uint64(c.data[c.pos-1])
	}
	v, _ := c.leb()
	return v
}

// SLEB reads a signed LEB128 number.
func (c *Cursor) SLEB() int64 {
	v, width := c.leb()
	if width >= 64 {
		return int64(v)
	}
	return int64(v) << (64 - width) >> (64 - width)
}

func (c *Cursor) leb() (v uint64, width uint) {
	for i, b := range c.data[c.pos:] {
		v |= uint64(b&0x7f) << width
		width += 7
		if b < 0x80 {
			c.pos += i + 1
			return v, width
		}
	}
	c.Fail(ErrTruncated)
	return 0, 64
}

// CString reads a NUL-terminated string. See [String] for its lifetime.
func (c *Cursor) CString() string {
	n := bytes.IndexByte(c.data[c.pos:], 0)
	if n < 0 {
		c.Fail(ErrTruncated)
		return ""
	}
	c.pos += n + 1
	return String(c.data[c.pos-n-1 : c.pos-1])
}

// StringAt returns the NUL-terminated string at an offset of a string table, or ""
// if there is none. See [String] for its lifetime.
func StringAt(table []byte, offset uint64) string {
	if offset >= uint64(len(table)) {
		return ""
	}
	rest := table[offset:]
	return String(rest[:max(0, bytes.IndexByte(rest, 0))])
}

// String views b as a string without copying it: most names in debug info are
// never used. If b is mapped, the string is valid only until it is unmapped.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// IsZero reports whether all the bytes are zero.
func IsZero(data []byte) bool { return len(bytes.TrimLeft(data, "\x00")) == 0 }
