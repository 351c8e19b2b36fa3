package columnar

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// Limits that keep a small file from claiming much memory.
const (
	maxPageSize    = 256 << 20 // after decompression, and after prefixes are expanded
	maxRowsPerByte = 1000
)

var (
	errChecksum = errors.New("damaged: a checksum does not match")
	errPageSize = fmt.Errorf("a page is larger than the limit of %d MiB", maxPageSize>>20)
)

// File is an open Parquet file. Several goroutines may use it at once.
type File struct {
	r       io.ReaderAt
	size    int64
	footer  format.FileMetaData
	columns map[string]column
	starts  []int // first row of each group, and then the number of rows
}

// column is a top-level column that is not repeated.
type column struct {
	leaf     int
	physical format.Type
	optional bool
}

// Open reads the footer of a file of the given size.
func Open(r io.ReaderAt, size int64) (*File, error) {
	f := &File{r: r, size: size, columns: map[string]column{}, starts: []int{0}}
	data, err := f.readFooter()
	if err != nil {
		return nil, err
	}
	if _, err := unmarshal(data, &f.footer); err != nil {
		return nil, fmt.Errorf("damaged footer: %w", err)
	}
	leaves := f.findColumns()
	limit := min(math.MaxInt32, size*maxRowsPerByte)
	for i, g := range f.footer.RowGroups {
		if len(g.Columns) != leaves {
			return nil, fmt.Errorf("damaged footer: row group %d has %d of %d columns", i, len(g.Columns), leaves)
		}
		if g.NumRows < 0 || g.NumRows > limit-int64(f.Rows()) {
			return nil, fmt.Errorf("more rows than the limit of %d for a file of its size", limit)
		}
		f.starts = append(f.starts, f.Rows()+int(g.NumRows))
	}
	if int64(f.Rows()) != f.footer.NumRows {
		return nil, fmt.Errorf("damaged footer: the row groups have %d of %d rows", f.Rows(), f.footer.NumRows)
	}
	return f, nil
}

// unmarshal decodes the Thrift structure that data starts with, and returns the rest.
func unmarshal(data []byte, v any) (rest []byte, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	r := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	if err := thrift.NewDecoder(r).Decode(v); err != nil {
		return nil, err
	}
	return data[r.BytesRead():], nil
}

func (f *File) read(buf []byte, offset, size int64) ([]byte, error) {
	if offset < 0 || size < 0 || offset > f.size || size > f.size-offset {
		return nil, errors.New("damaged: a part lies outside the file")
	}
	buf = resize(buf, int(size))
	if n, err := f.r.ReadAt(buf, offset); n < len(buf) {
		return nil, fmt.Errorf("reading at offset %d: %w", offset, err)
	}
	return buf, nil
}

func (f *File) readFooter() ([]byte, error) {
	head, _ := f.read(nil, 0, 4)
	tail, _ := f.read(nil, f.size-8, 8)
	if string(head) != magic {
		return nil, errors.New("not a Parquet file")
	}
	if tail == nil || string(tail[4:]) != magic {
		return nil, errors.New("damaged or truncated: it has no Parquet footer")
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	start := f.size - 8 - size
	data, err := f.read(nil, start, size)
	if err != nil {
		return nil, err
	}
	sum, _ := f.read(nil, start-int64(footerSumSize), int64(footerSumSize))
	if n := len(footerSumMagic); sum != nil && string(sum[:n]) == footerSumMagic &&
		binary.LittleEndian.Uint32(sum[n:]) != crc32.ChecksumIEEE(data) {
		return nil, errChecksum
	}
	return data, nil
}

// findColumns walks the schema, a tree in preorder, and returns how many leaves it has.
func (f *File) findColumns() (leaves int) {
	nested := 0 // elements still to come inside a top-level group
	for i := 1; i < len(f.footer.Schema); i++ {
		e := &f.footer.Schema[i]
		children, top := max(0, int(e.NumChildren.V)), nested == 0
		nested = max(0, nested-1) + children
		if children > 0 || !e.Type.Valid {
			continue
		}
		if top && e.RepetitionType.V != format.Repeated {
			f.columns[e.Name] = column{leaves, e.Type.V, e.RepetitionType.V == format.Optional}
		}
		leaves++
	}
	return leaves
}

// Metadata returns the value of a key of the file's metadata, or "".
func (f *File) Metadata(key string) string { return value(f.footer.KeyValueMetadata, key) }

func value(pairs []format.KeyValue, key string) string {
	if i := slices.IndexFunc(pairs, func(kv format.KeyValue) bool { return kv.Key == key }); i >= 0 {
		return pairs[i].Value
	}
	return ""
}

// Rows returns the number of rows.
func (f *File) Rows() int { return f.starts[len(f.starts)-1] }

// Groups returns the number of row groups.
func (f *File) Groups() int { return len(f.starts) - 1 }

// Span returns the first row of a group and the row after its last.
func (f *File) Span(group int) (lo, hi int) { return f.starts[group], f.starts[group+1] }

// GroupOf returns the group that holds a row.
func (f *File) GroupOf(row int) int {
	after, _ := slices.BinarySearch(f.starts, row+1)
	return after - 1
}

// Has reports whether the file has a column of that name.
func (f *File) Has(name string) bool {
	_, ok := f.columns[name]
	return ok
}

// Bounds returns limits on the values of a signed column in a group: the
// widest, if the file has no statistics.
func (f *File) Bounds(group int, name string) (lo, hi int64) {
	bound := func(b []byte, unknown int64) int64 {
		switch len(b) {
		case 4:
			return int64(int32(binary.LittleEndian.Uint32(b)))
		case 8:
			return int64(binary.LittleEndian.Uint64(b))
		}
		return unknown
	}
	var s format.Statistics
	if c, ok := f.columns[name]; ok {
		s = f.footer.RowGroups[group].Columns[c.leaf].MetaData.Statistics
	}
	return bound(s.MinValue, math.MinInt64), bound(s.MaxValue, math.MaxInt64)
}
