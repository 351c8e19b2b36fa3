package columnar

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
)

var errPage = errors.New("damaged: a page does not hold what its header says")

var unzstd = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// Decoder reads chunks. The zero value is ready for use by one goroutine.
type Decoder struct {
	chunk, body []byte
	lengths     []int64
	batch, dict Batch

	field  Field
	column column
	codec  format.CompressionCodec
}

// Decode passes each page of one column of one row group to use, with the
// number of the page's first row in the group. Only the strings of a batch
// outlive the call. Integers of either width are accepted for any integer field.
func (d *Decoder) Decode(f *File, group int, field Field, use func(row int, b *Batch) error) error {
	c, ok := f.columns[field.Name]
	if !ok {
		return errors.New("no such column")
	}
	meta := &f.footer.RowGroups[group].Columns[c.leaf].MetaData
	d.field, d.column, d.codec = field, c, meta.Codec
	d.dict.Reset(0)
	lo, hi := f.Span(group)
	if lo == hi {
		return nil
	}
	data, err := d.readChunk(f, meta)
	if err != nil {
		return err
	}
	for row := 0; row < hi-lo; row += d.batch.Rows {
		if data, err = d.nextPage(data, hi-lo-row); err != nil {
			return err
		}
		if d.batch.Rows == 0 { // a dictionary page
			continue
		}
		if err := use(row, &d.batch); err != nil {
			return err
		}
	}
	return nil
}

func (d *Decoder) readChunk(f *File, meta *format.ColumnMetaData) (data []byte, err error) {
	start := meta.DataPageOffset
	if meta.DictionaryPageOffset > 0 {
		start = min(start, meta.DictionaryPageOffset)
	}
	if d.chunk, err = f.read(d.chunk, start, meta.TotalCompressedSize); err != nil {
		return nil, err
	}
	if sum := value(meta.KeyValueMetadata, chunkSumKey); sum != "" && sum != chunkSum(d.chunk) {
		return nil, errChecksum
	}
	return d.chunk, nil
}

// nextPage decodes a page of at most limit rows into d.batch, and returns what follows it.
func (d *Decoder) nextPage(data []byte, limit int) ([]byte, error) {
	var h format.PageHeader
	data, err := unmarshal(data, &h)
	if err != nil {
		return nil, fmt.Errorf("damaged page header: %w", err)
	}
	rows := int(h.DataPageHeader.V.NumValues)
	if h.Type == format.DataPageV2 {
		rows = int(h.DataPageHeaderV2.V.NumValues)
	}
	if h.CompressedPageSize < 0 || int(h.CompressedPageSize) > len(data) || rows < 0 || rows > limit {
		return nil, errPage
	}
	page, rest := data[:h.CompressedPageSize], data[h.CompressedPageSize:]
	if h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(page) {
		return nil, errChecksum
	}
	d.batch.Reset(rows)
	switch h.Type {
	case format.DictionaryPage:
		d.batch.Rows = 0
		return rest, d.dictionaryPage(&h, page)
	case format.DataPage:
		return rest, d.pageV1(&h, page)
	case format.DataPageV2:
		return rest, d.pageV2(&h, page)
	}
	return nil, fmt.Errorf("pages of type %d are not supported", h.Type)
}

func (d *Decoder) dictionaryPage(h *format.PageHeader, page []byte) error {
	body, err := d.inflate(page, int(h.UncompressedPageSize))
	if err != nil {
		return err
	}
	d.dict.Reset(int(h.DictionaryPageHeader.V.NumValues))
	return decodePlain(&d.dict, d.column.physical, body, d.dict.Rows)
}

func (d *Decoder) pageV1(h *format.PageHeader, page []byte) error {
	body, err := d.inflate(page, int(h.UncompressedPageSize))
	if err != nil {
		return err
	}
	var levels []byte
	if d.column.optional {
		if e := h.DataPageHeader.V.DefinitionLevelEncoding; e != format.RLE {
			return fmt.Errorf("levels in the encoding %s are not supported", e)
		}
		if levels, body, err = cutSized(body); err != nil {
			return err
		}
	}
	return d.decodeRows(levels, h.DataPageHeader.V.Encoding, body)
}

func (d *Decoder) pageV2(h *format.PageHeader, page []byte) (err error) {
	v2 := &h.DataPageHeaderV2.V
	start := int(v2.RepetitionLevelsByteLength)
	end := start + int(v2.DefinitionLevelsByteLength)
	if start < 0 || end < start || end > len(page) {
		return errPage
	}
	body := page[end:]
	if !v2.IsCompressed.Valid || v2.IsCompressed.V {
		if body, err = d.inflate(body, int(h.UncompressedPageSize)-end); err != nil {
			return err
		}
	}
	return d.decodeRows(page[start:end], v2.Encoding, body)
}

func (d *Decoder) inflate(page []byte, size int) (body []byte, err error) {
	if d.codec == format.Uncompressed || size == 0 {
		return page[:min(len(page), max(size, 0))], nil
	}
	if size < 0 || size > maxPageSize {
		return nil, errPageSize
	}
	const slack = 64 // lets zstd copy in whole words
	d.body = resize(d.body, size+slack)
	switch d.codec {
	case format.Zstd:
		var z *zstd.Decoder
		if z, err = unzstd(); err == nil {
			body, err = z.DecodeAll(page, d.body[:0])
		}
	case format.Snappy:
		if n, _ := snappy.DecodedLen(page); n == size {
			body, err = snappy.Decode(d.body, page)
		}
	case format.Gzip:
		var z *gzip.Reader
		if z, err = gzip.NewReader(bytes.NewReader(page)); err == nil {
			body = d.body[:size]
			_, err = io.ReadFull(z, body)
		}
	default:
		return nil, fmt.Errorf("the compression %s is not supported; use ZSTD, SNAPPY or GZIP", d.codec)
	}
	if err != nil || len(body) != size {
		return nil, errPage
	}
	return body, nil
}

func (d *Decoder) decodeRows(levels []byte, encoding format.Encoding, body []byte) error {
	b, n := &d.batch, d.batch.Rows
	if d.column.optional {
		b.Present = resize(b.Present, b.Rows)
		if err := decodeHybrid(b.Present, levels, 1); err != nil {
			return err
		}
		n = bytes.Count(b.Present, []byte{1})
		if n == b.Rows {
			b.Present = b.Present[:0]
		}
	}
	switch physical := d.column.physical; {
	case n < b.Rows && !d.field.Optional:
		return errors.New("a value is null")
	case n == 0:
		return nil
	case physical != d.field.Type.physical() && (!isInteger(physical) || !isInteger(d.field.Type.physical())):
		return fmt.Errorf("the type is %s, not %s", physical, d.field.Type.physical())
	}
	return d.decodeValues(encoding, body, n)
}

func isInteger(t format.Type) bool { return t == format.Int32 || t == format.Int64 }

func (d *Decoder) decodeValues(encoding format.Encoding, body []byte, n int) (err error) {
	b, physical := &d.batch, d.column.physical
	switch {
	case encoding == format.Plain:
		return decodePlain(b, physical, body, n)
	case encoding == format.RLEDictionary || encoding == format.PlainDictionary: //nolint:staticcheck // older producers write it
		return d.decodeIndexes(body, n)
	case encoding == format.DeltaBinaryPacked && isInteger(physical):
		b.Ints = resize(b.Ints, n)
		_, err = decodeDelta(b.Ints, body, physical)
		return err
	case encoding == format.RLE && physical == format.Boolean:
		if body, _, err = cutSized(body); err != nil {
			return err
		}
		b.Ints = resize(b.Ints, n)
		return decodeHybrid(b.Ints, body, 1)
	case (encoding == format.DeltaByteArray || encoding == format.DeltaLengthByteArray) && physical == format.ByteArray:
		d.lengths = resize(d.lengths, 2*n)
		b.Texts = resize(b.Texts, n)
		return decodeDeltaTexts(b.Texts, body, d.lengths, encoding == format.DeltaByteArray)
	}
	return fmt.Errorf("the encoding %s is not supported for %s", encoding, physical)
}

func (d *Decoder) decodeIndexes(body []byte, n int) error {
	b := &d.batch
	if len(body) == 0 || body[0] > 32 {
		return errPage
	}
	b.Ints = resize(b.Ints, n)
	if err := decodeHybrid(b.Ints, body[1:], uint(body[0])); err != nil {
		return err
	}
	if d.column.physical == format.ByteArray {
		b.Texts = append(b.Texts, d.dict.Texts...)
		b.Indexed = true
		if slices.Max(b.Ints) >= int64(len(b.Texts)) {
			return errPage
		}
		return nil
	}
	ints, entries := b.Ints, d.dict.Ints
	for i, place := range ints {
		if uint64(place) >= uint64(len(entries)) {
			return errPage
		}
		ints[i] = entries[place]
	}
	return nil
}
