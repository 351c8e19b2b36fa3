package users

import (
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/binsize/binsize/internal/cursor"
)

// maxNameLength is how many bytes of a string its name keeps.
const maxNameLength = 48

func isTextByte(b byte) bool {
	return b-' ' < 0x7f-' ' || b == '\n' || b == '\t' || b == '\r' || b == 0x1b
}

// textLength returns how many bytes at the start of data are printable UTF-8.
func textLength(data []byte) int {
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

// wideLength returns the number of characters in a zero-ended string of ASCII
// in little-endian UTF-16, or 0. Any other pair of bytes would pass for text.
func wideLength(data []byte) int {
	for n := 0; 2*n+1 < len(data) && n < 1<<12; n++ {
		if low, high := data[2*n], data[2*n+1]; high == 0 && low == 0 {
			return n
		} else if high != 0 || !isTextByte(low) {
			break
		}
	}
	return 0
}

func isMostlyText(data []byte) bool {
	n := 0
	for _, b := range data {
		if isTextByte(b) {
			n++
		}
	}
	return n >= minUnendedText && 3*n >= 2*len(data)
}

// quote names a string by its start.
func quote(text []byte) string {
	if len(text) <= maxNameLength {
		return strconv.Quote(cursor.String(text))
	}
	n := maxNameLength
	for n > maxNameLength-utf8.UTFMax && !utf8.RuneStart(text[n]) {
		n--
	}
	return strconv.Quote(string(text[:n]) + "…")
}

func quoteWide(data []byte) string {
	narrow := make([]byte, min(len(data)/2, maxNameLength+1))
	for i := range narrow {
		narrow[i] = data[2*i]
	}
	return "u" + quote(narrow)
}
