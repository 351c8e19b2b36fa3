package firefox

import (
	"bufio"
	"slices"
	"strconv"
	"strings"

	"github.com/binsize/binsize/internal/base/escape"
)

// An encoder streams the members of JSON objects whose values are long arrays.
// encoding/json would hold them all in memory, and take several times as long.
//
// Each member is written with a comma before it. The bufio.Writer keeps its
// first error, which the caller gets from Flush.
type encoder struct{ w *bufio.Writer }

func (e encoder) raw(text string) { _, _ = e.w.WriteString(text) }

// beginTable starts an object whose members are columns of the given length.
func (e encoder) beginTable(name string, length int) {
	e.raw(`,"` + name + `":{"length":` + strconv.Itoa(length))
}

func (e encoder) endTable() { e.raw("}") }

// column writes an array of n values. appendValue appends the JSON of one of them.
func (e encoder) column(name string, n int, appendValue func(b []byte, i int) []byte) {
	const chunk = 1 << 12
	b := append(make([]byte, 0, 2*chunk), `,"`+name+`":[`...)
	for i := range n {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendValue(b, i)
		if len(b) > chunk {
			if _, err := e.w.Write(b); err != nil {
				return
			}
			b = b[:0]
		}
	}
	e.raw(string(b) + "]")
}

func (e encoder) numbers(name string, n int, value func(i int) int64) {
	e.column(name, n, func(b []byte, i int) []byte { return strconv.AppendInt(b, value(i), 10) })
}

func (e encoder) ids(name string, ids []int32) {
	e.column(name, len(ids), func(b []byte, i int) []byte { return strconv.AppendInt(b, int64(ids[i]), 10) })
}

// nullable writes a column of numbers in which one value stands for null.
func (e encoder) nullable(name string, n int, null int32, value func(i int) int32) {
	e.column(name, n, func(b []byte, i int) []byte {
		if v := value(i); v != null {
			return strconv.AppendInt(b, int64(v), 10)
		}
		return append(b, "null"...)
	})
}

// constants writes columns that each repeat one JSON value n times.
func (e encoder) constants(n int, value string, names ...string) {
	const batchSize = 1024
	batch := strings.Repeat(","+value, min(n, batchSize))
	for _, name := range names {
		e.raw(`,"` + name + `":[`)
		if n > 0 {
			e.raw(value)
		}
		for left := n - 1; left > 0; left -= batchSize {
			e.raw(batch[:min(left, batchSize)*(len(value)+1)])
		}
		e.raw("]")
	}
}

// appendString appends s as a JSON string. Unlike json.Marshal, it does not
// escape angle brackets, of which the names of C++ templates have very many.
func appendString(b []byte, s string) []byte {
	const hexDigits = "0123456789abcdef"
	b = append(slices.Grow(b, len(s)+2), '"')
	start := len(b)
	copied, printableASCII := 0, true
	for i := range len(s) {
		c := s[i]
		if c > '~' {
			printableASCII = false
		}
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		b = append(b, s[copied:i]...)
		copied = i + 1
		switch c {
		case '"', '\\':
			b = append(b, '\\', c)
		case '\n':
			b = append(b, `\n`...)
		case '\t':
			b = append(b, `\t`...)
		default:
			b = append(b, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	b = append(b, s[copied:]...)
	if !printableASCII {
		// This escapes the other control characters, and replaces invalid UTF-8.
		b = escape.AppendJSON(b[:start], slices.Clone(b[start:]))
	}
	return append(b, '"')
}
