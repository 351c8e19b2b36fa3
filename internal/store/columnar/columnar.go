// Package columnar reads and writes flat Parquet files one column chunk at a
// time, so that callers can spread the chunks over cores and skip those
// that they don't need. It follows the apache/parquet-format specification,
// and takes the Thrift structures and some encoders from parquet-go.
package columnar

import "github.com/parquet-go/parquet-go/format"

// Type is the type of a column's values.
type Type uint8

// The types. All but Text are held in [Batch.Ints].
const (
	Int32 Type = iota
	Int64
	Uint64
	Bool
	Text
)

func (t Type) physical() format.Type {
	return [...]format.Type{format.Int32, format.Int64, format.Int64, format.Boolean, format.ByteArray}[t]
}

// Encoding is how a column's values are laid out before compression.
type Encoding uint8

// The encodings.
const (
	Plain      Encoding = iota
	Delta               // DELTA_BINARY_PACKED or DELTA_BYTE_ARRAY
	Dictionary          // for text, the batch must be Indexed
)

// Field describes a column.
type Field struct {
	Name     string
	Type     Type
	Optional bool
	Encoding Encoding
}

// Batch holds consecutive rows of one column. Ints and Texts hold only the values that are not null.
type Batch struct {
	Rows    int
	Present []uint8 // for each row, 0 if it is null and else 1; may be empty if none is
	Ints    []int64
	Texts   []string
	Indexed bool // whether Texts is a dictionary, and Ints holds indexes into it
}

// Reset empties b and keeps its memory.
func (b *Batch) Reset(rows int) {
	*b = Batch{Rows: rows, Present: b.Present[:0], Ints: b.Ints[:0], Texts: b.Texts[:0]}
}

// Values returns the number of rows that are not null.
func (b *Batch) Values() int {
	if b.Indexed || len(b.Texts) == 0 {
		return len(b.Ints)
	}
	return len(b.Texts)
}

// Text returns value i of a text column.
func (b *Batch) Text(i int) string {
	if b.Indexed {
		return b.Texts[b.Ints[i]]
	}
	return b.Texts[i]
}

// Parquet's own checksums cover the bodies of pages. Two more cover the rest of
// a file: one in each chunk's metadata, and one that lies before the footer.
const (
	magic          = "PAR1"
	chunkSumKey    = "crc32"
	footerSumMagic = "BSZ-CRC:"
	footerSumSize  = len(footerSumMagic) + 4
)

// resize returns s with length n and any contents.
func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
