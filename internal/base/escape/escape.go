// Package escape keeps untrusted text from being interpreted by a terminal or a shell.
package escape

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Terminal returns s as one line that a terminal will only show: control
// characters, marks that reorder text, and invalid UTF-8 become Go escapes.
func Terminal(s string) string {
	if !strings.ContainsFunc(s, IsControl) {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, n := utf8.DecodeRuneInString(s)
		if IsControl(r) {
			quoted := strconv.Quote(s[:n])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(s[:n])
		}
		s = s[n:]
	}
	return b.String()
}

// IsControl reports whether a terminal might act on r instead of showing it.
func IsControl(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// AppendJSON appends JSON text, and escapes the characters that JSON allows
// in a string but that a terminal acts on.
func AppendJSON(b, text []byte) []byte {
	for {
		i := bytes.IndexFunc(text, func(r rune) bool { return r != '\n' && IsControl(r) })
		if i < 0 {
			return append(b, text...)
		}
		r, n := utf8.DecodeRune(text[i:])
		b, text = fmt.Appendf(b, `%s\u%04x`, text[:i], r), text[i+n:]
	}
}

// Shell returns s as one word of a shell command that the user can paste.
func Shell(s string) string {
	plain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-+=.,:/@%", r) || r == os.PathSeparator
	}
	if s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !plain(r) }) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
