package columnar

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// Chunk is one column of one row group, encoded and compressed.
type Chunk struct {
	Data []byte
	meta format.ColumnMetaData // offsets are from the start of Data
}

// Effort is how hard an encoder compresses.
type Effort uint8

// The efforts.
const (
	Usual    Effort = iota
	Thorough        // makes columns of numbers 2% smaller, and takes twice as long
	Quick           // takes 25% less time, and makes chunks 6% larger
)

// level returns zstd's level for a type.
func (e Effort) level(t Type) zstd.EncoderLevel {
	switch {
	case e == Thorough, e == Usual && t == Text:
		return zstd.SpeedBetterCompression
	case e == Quick && t != Text:
		return zstd.SpeedFastest
	}
	return zstd.SpeedDefault
}

// Encoder makes chunks. The zero value is ready for use by one goroutine.
type Encoder struct {
	Effort Effort

	zstd                     [zstd.SpeedBestCompression]*zstd.Encoder // by level
	level                    zstd.EncoderLevel
	body, values, text, page []byte
	offsets                  []uint32
	err                      error
}

// Encode returns b as a chunk of one data page. It may change b.
func (e *Encoder) Encode(f Field, b *Batch) (Chunk, error) {
	c := e.encodeSmallest(f, b)
	return c, e.err
}

// encodeSmallest chooses between the plain and the delta encoding for a column of numbers that
// asks for neither a delta encoding nor a dictionary. Plain compresses better if the program
// has much repeated code, as one with many templates does.
func (e *Encoder) encodeSmallest(f Field, b *Batch) Chunk {
	if f.Encoding != Plain || !isInteger(f.Type.physical()) {
		return e.encode(f, b)
	}
	asDelta := f
	asDelta.Encoding = Delta
	switch {
	case e.Effort == Thorough:
		return slices.MinFunc([]Chunk{e.encode(f, b), e.encode(asDelta, b)}, func(x, y Chunk) int { return len(x.Data) - len(y.Data) })
	case e.prefersDelta(f.Type, b.Ints):
		f = asDelta
	}
	return e.encode(f, b)
}

// prefersDelta tries both encodings on a sample. A sample understates how well plain values
// compress, because it has fewer repeats, so the delta encoding must win by 3%.
func (e *Encoder) prefersDelta(t Type, values []int64) bool {
	sampleSize := 16 << 10
	if e.Effort == Quick {
		sampleSize /= 4
	}
	n := min(len(values), sampleSize)
	sample := Batch{Rows: n, Ints: values[(len(values)-n)/2:][:n]}
	plain, delta := e.encode(Field{Type: t, Encoding: Plain}, &sample), e.encode(Field{Type: t, Encoding: Delta}, &sample)
	return 100*len(delta.Data) < 97*len(plain.Data)
}

func (e *Encoder) encode(f Field, b *Batch) Chunk {
	c := Chunk{meta: format.ColumnMetaData{
		Type:         f.Type.physical(),
		PathInSchema: []string{f.Name},
		Codec:        format.Zstd,
		NumValues:    int64(b.Rows),
		Statistics:   statistics(f, b),
		Encoding:     []format.Encoding{format.RLE},
	}}
	e.level = e.Effort.level(f.Type)
	encoding := e.encodeValues(&c, f, b)
	c.meta.Encoding = append(c.meta.Encoding, encoding)
	c.meta.DataPageOffset = int64(len(c.Data))

	e.body = e.body[:0]
	if f.Optional {
		e.appendLevels(b)
	}
	e.body = append(e.body, e.values...)
	e.appendPage(&c, e.body, format.PageHeader{
		Type: format.DataPage,
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues:               int32(b.Rows),
			Encoding:                encoding,
			DefinitionLevelEncoding: format.RLE,
			RepetitionLevelEncoding: format.RLE,
			Statistics:              format.Statistics{NullCount: c.meta.Statistics.NullCount},
		}),
	})
	c.meta.TotalCompressedSize = int64(len(c.Data))
	c.meta.KeyValueMetadata = []format.KeyValue{{Key: chunkSumKey, Value: chunkSum(c.Data)}}
	return c
}

func chunkSum(data []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) }

// recordError returns data, and records err for [Encoder.Encode] to return.
func (e *Encoder) recordError(data []byte, err error) []byte {
	e.err = errors.Join(e.err, err)
	return data
}

// encodeValues fills e.values, and adds a dictionary page to c if it needs one.
func (e *Encoder) encodeValues(c *Chunk, f Field, b *Batch) format.Encoding {
	switch {
	case b.Values() == 0:
		e.values = e.values[:0]
		return format.Plain
	case f.Encoding == Dictionary:
		e.encodeIndexes(c, f, b)
		return format.RLEDictionary
	case f.Encoding == Plain:
		e.values = appendPlain(e.values[:0], f.Type, b.Ints, b.Texts)
		return format.Plain
	case f.Type == Text:
		e.text, e.offsets = e.text[:0], append(e.offsets[:0], 0)
		for _, s := range b.Texts {
			e.text = append(e.text, s...)
			e.offsets = append(e.offsets, uint32(len(e.text)))
		}
		e.values = e.recordError(new(delta.ByteArrayEncoding).EncodeByteArray(e.values, e.text, e.offsets))
		return format.DeltaByteArray
	}
	e.values = appendDelta(e.values[:0], b.Ints, f.Type)
	return format.DeltaBinaryPacked
}

func (e *Encoder) encodeIndexes(c *Chunk, f Field, b *Batch) {
	entries := len(b.Texts)
	var distinct []int64
	if f.Type != Text {
		distinct = index(b.Ints)
		entries = len(distinct)
	}
	e.body = appendPlain(e.body[:0], f.Type, distinct, b.Texts)
	e.appendPage(c, e.body, format.PageHeader{
		Type:                 format.DictionaryPage,
		DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(entries), Encoding: format.Plain}),
	})
	c.meta.Encoding = append(c.meta.Encoding, format.Plain)

	width := max(1, (bits.Len(uint(entries-1))+7)/8)
	e.values = append(e.values[:0], byte(8*width))
	e.values = appendHybrid(e.values, b.Ints, width)
}

// index replaces each value with its index among the distinct values, which it returns.
func index(values []int64) (distinct []int64) {
	places := map[int64]int64{}
	var recent [1024]struct{ value, indexPlusOne int64 } // a cache that avoids most map lookups
	for i, v := range values {
		slot := &recent[uint64(v)%uint64(len(recent))]
		if slot.indexPlusOne == 0 || slot.value != v {
			place, ok := places[v]
			if !ok {
				place = int64(len(distinct))
				places[v] = place
				distinct = append(distinct, v)
			}
			slot.value, slot.indexPlusOne = v, place+1
		}
		values[i] = slot.indexPlusOne - 1
	}
	return distinct
}

func (e *Encoder) appendLevels(b *Batch) {
	if b.Values() == b.Rows {
		e.page = append(binary.AppendUvarint(e.page[:0], uint64(b.Rows)<<1), 1)
	} else {
		e.page = e.recordError((&rle.Encoding{BitWidth: 1}).EncodeLevels(e.page, b.Present))
	}
	e.body = append(binary.LittleEndian.AppendUint32(e.body, uint32(len(e.page))), e.page...)
}

func (e *Encoder) appendPage(c *Chunk, body []byte, header format.PageHeader) {
	if len(body) > maxPageSize {
		e.err = errPageSize
	}
	if e.zstd[e.level] == nil && e.err == nil {
		e.zstd[e.level], e.err = zstd.NewWriter(nil, zstd.WithEncoderLevel(e.level), zstd.WithWindowSize(2<<20),
			zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true), zstd.WithAllLitEntropyCompression(true))
	}
	if e.err != nil {
		return
	}
	e.compress(body)
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(body)), int32(len(e.page))
	header.CRC = int32(crc32.ChecksumIEEE(e.page))
	head := e.recordError(thrift.Marshal(new(thrift.CompactProtocol), &header))
	c.Data = slices.Concat(c.Data, head, e.page)
	c.meta.TotalUncompressedSize += int64(len(head) + len(body))
}

// compress fills e.page. zstd has one set of entropy tables for each block, so short
// blocks adapt to the change from levels to values, and from one section to the next.
func (e *Encoder) compress(body []byte) {
	blockSize := 32 << 10
	if e.Effort == Thorough {
		blockSize /= 2
	}
	out, z := bytes.NewBuffer(e.page[:0]), e.zstd[e.level]
	z.ResetContentSize(out, int64(len(body)))
	for block := range slices.Chunk(body, blockSize) {
		_, err := z.Write(block)
		e.err = errors.Join(e.err, err, z.Flush())
	}
	err := z.Close()
	e.page = e.recordError(out.Bytes(), err)
}

// statistics gives bounds only for signed integers, because readers search by no other type.
func statistics(f Field, b *Batch) format.Statistics {
	s := format.Statistics{NullCount: int64(b.Rows - b.Values())}
	if (f.Type == Int32 || f.Type == Int64) && len(b.Ints) > 0 {
		lo, hi := bounds(b.Ints)
		s.MinValue = appendPlain(nil, f.Type, []int64{lo}, nil)
		s.MaxValue = appendPlain(nil, f.Type, []int64{hi}, nil)
	}
	return s
}
