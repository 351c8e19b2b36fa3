package breakpad

import (
	"bytes"
	"math"
)

// record reads the fields of one line after another. The text ends with a
// newline. Only end moves past a newline, so the other methods need no bounds checks.
type record struct {
	text []byte
	pos  int
	bad  bool
}

const notHex = 0xff

var hexValue = func() (table [256]uint8) {
	for c := range table {
		table[c] = notHex
	}
	for v := range uint8(16) {
		table["0123456789abcdef"[v]], table["0123456789ABCDEF"[v]] = v, v
	}
	return table
}()

// word skips a keyword, with its space, if it comes next.
func (r *record) word(w string) bool {
	if rest := r.text[r.pos:]; len(rest) < len(w) || string(rest[:len(w)]) != w {
		return false
	}
	r.pos += len(w)
	return true
}

func (r *record) hex() uint64 {
	var v uint64
	text, pos := r.text, r.pos
	for ; hexValue[text[pos]] != notHex; pos++ {
		v = v<<4 | uint64(hexValue[text[pos]])
	}
	r.endField(pos, 16)
	return v
}

// decimal returns -1 for a number that is negative or too large, as some
// producers write for an unknown line or file.
func (r *record) decimal() int32 {
	var v uint64
	if r.text[r.pos] == '-' {
		r.pos++
		r.hex()
		return -1
	}
	text, pos := r.text, r.pos
	for ; text[pos]-'0' < 10; pos++ {
		v = v*10 + uint64(text[pos]-'0')
	}
	r.endField(pos, 19)
	if v > math.MaxInt32 {
		return -1
	}
	return int32(v)
}

// endField moves past a number that ends at pos, and the space after it.
func (r *record) endField(pos, maxDigits int) {
	c := r.text[pos]
	if digits := pos - r.pos; digits == 0 || digits > maxDigits || c > ' ' {
		r.bad = true
	}
	if c == ' ' {
		pos++
	}
	r.pos = pos
}

func (r *record) atEnd() bool { return r.text[r.pos] == '\n' || r.text[r.pos] == '\r' }

// rest returns what remains of the line, and does not advance.
func (r *record) rest() []byte {
	rest := r.text[r.pos:]
	return bytes.TrimRight(rest[:bytes.IndexByte(rest, '\n')], "\r ")
}

// end moves to the next line.
func (r *record) end() {
	if r.text[r.pos] != '\n' {
		r.pos += bytes.IndexByte(r.text[r.pos:], '\n')
	}
	r.pos++
	r.bad = false
}
