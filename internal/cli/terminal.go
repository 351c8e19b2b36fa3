package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// logWidth is the width of output to a pipe or a file, such as a CI log.
const logWidth = 160

// Width returns how many columns output to w should fit: $COLUMNS if that is
// set, or else the width of the terminal or of a log. 0 means no limit.
func Width(w io.Writer) int {
	if n, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && n >= 0 {
		return n
	}
	if f, ok := w.(*os.File); ok {
		if n, _, err := term.GetSize(int(f.Fd())); err == nil && n > 0 {
			return n
		}
	}
	return logWidth
}

// Safe returns s as one line that a terminal will only show: control
// characters, marks that reorder text, and invalid UTF-8 become Go escapes.
func Safe(s string) string {
	if !strings.ContainsFunc(s, Unsafe) {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, n := utf8.DecodeRuneInString(s)
		if Unsafe(r) {
			quoted := strconv.Quote(s[:n])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(s[:n])
		}
		s = s[n:]
	}
	return b.String()
}

// Unsafe reports whether a terminal might act on r instead of showing it.
func Unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// safeLines is [Safe] for a message that may go on in indented lines. Any other
// line break is escaped, so that a name cannot pose as a message of its own.
func safeLines(s string) string {
	const lineBreak = "\n  "
	lines := strings.Split(s, lineBreak)
	for i, line := range lines {
		lines[i] = Safe(line)
	}
	return strings.Join(lines, lineBreak)
}

// AppendSafeJSON appends JSON text, and escapes the characters that JSON allows
// in a string but that a terminal acts on.
func AppendSafeJSON(b, text []byte) []byte {
	for {
		i := bytes.IndexFunc(text, func(r rune) bool { return r != '\n' && Unsafe(r) })
		if i < 0 {
			return append(b, text...)
		}
		r, n := utf8.DecodeRune(text[i:])
		b, text = fmt.Appendf(b, `%s\u%04x`, text[:i], r), text[i+n:]
	}
}

// Quote returns s as one word of a shell command that the user can paste.
func Quote(s string) string {
	plain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-+=.,:/@%", r) || r == os.PathSeparator
	}
	if s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !plain(r) }) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
