// Package literal recognises string literals in data, and names them.
package literal

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/binsize/binsize/internal/base/cursor"
)

// The name of a long string keeps this many bytes of its start and of its end.
const (
	headLength = 32
	tailLength = 20
	ellipsis   = "…"
)

func isTextByte(b byte) bool {
	return b-' ' < 0x7f-' ' || b == '\n' || b == '\t' || b == '\r' || b == 0x1b
}

// Length returns how many bytes at the start of data are printable UTF-8.
func Length(data []byte) int {
	n := 0
	for n < len(data) {
		if isTextByte(data[n]) {
			n++
			continue
		}
		r, size := utf8.DecodeRune(data[n:])
		if size == 1 || !unicode.IsGraphic(r) {
			break
		}
		n += size
	}
	return n
}

// WideLength returns the number of characters in the terminated little-endian UTF-16
// string that data starts with, or 0. It accepts only ASCII characters, because
// almost any two bytes are valid UTF-16.
func WideLength(data []byte) int {
	const maxLength = 4096
	for n := 0; 2*n+1 < len(data) && n < maxLength; n++ {
		low, high := data[2*n], data[2*n+1]
		if high == 0 && low == 0 {
			return n
		}
		if high != 0 || !isTextByte(low) {
			break
		}
	}
	return 0
}

// IsMostlyText reports whether at least two thirds of the bytes are printable, and at least eight.
func IsMostlyText(data []byte) bool {
	n := 0
	for _, b := range data {
		if isTextByte(b) {
			n++
		}
	}
	return n >= 8 && 3*n >= 2*len(data)
}

// Name returns the name of a string. A long string is shortened to its start and
// its end, followed by a checksum of the whole text. Strings that differ only in
// the middle then have different names, and a string has the same name in every build.
func Name(text []byte) string {
	if len(text) <= headLength+tailLength+len(ellipsis) {
		return strconv.Quote(cursor.String(text))
	}
	head, tail := headLength, len(text)-tailLength
	for i := 1; i < utf8.UTFMax; i++ {
		if !utf8.RuneStart(text[head]) {
			head--
		}
		if !utf8.RuneStart(text[tail]) {
			tail++
		}
	}
	return fmt.Sprintf("%q#%08x", string(text[:head])+ellipsis+string(text[tail:]), crc32.ChecksumIEEE(text))
}

// WideName is [Name] for the characters of a string that [WideLength] has accepted.
func WideName(data []byte) string {
	narrow := make([]byte, len(data)/2)
	for i := range narrow {
		narrow[i] = data[2*i]
	}
	return "u" + Name(narrow)
}
