package firefox

import (
	"bufio"
	"slices"
	"strconv"
	"strings"

	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/base/parallel"
)

// An encoder streams the members of JSON objects whose values are long arrays.
// encoding/json would hold them all in memory, and take several times as long.
//
// Each member is written with a comma before it. The bufio.Writer keeps its
// first error, which the caller gets from Flush.
type encoder struct {
	w       *bufio.Writer
	batches [][]byte // buffers for the parts of a column that are formatted at once
}

func newEncoder(w *bufio.Writer) encoder {
	const batchesAtOnce = 16
	return encoder{w, make([][]byte, batchesAtOnce)}
}

func (e encoder) raw(text string) { _, _ = e.w.WriteString(text) }

// beginTable starts an object whose members are columns of the given length.
func (e encoder) beginTable(name string, length int) {
	e.raw(`,"` + name + `":{"length":` + strconv.Itoa(length))
}

func (e encoder) endTable() { e.raw("}") }

// column writes an array of n values. appendValue appends the JSON of one of them, and is called concurrently.
func (e encoder) column(name string, n int, appendValue func(b []byte, i int) []byte) {
	const valuesPerBatch = 1 << 12
	e.raw(`,"` + name + `":[`)
	for first := 0; first < n; first += len(e.batches) * valuesPerBatch {
		parallel.For(len(e.batches), func(batch int) {
			b, start := e.batches[batch][:0], first+batch*valuesPerBatch
			for i := start; i < min(n, start+valuesPerBatch); i++ {
				if i > 0 {
					b = append(b, ',')
				}
				b = appendValue(b, i)
			}
			e.batches[batch] = b
		})
		for _, b := range e.batches {
			if _, err := e.w.Write(b); err != nil {
				return
			}
		}
	}
	e.raw("]")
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
