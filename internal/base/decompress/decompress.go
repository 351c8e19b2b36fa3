// Package decompress reads compressed streams that come from untrusted inputs.
// It bounds the memory that a decoder may ask for. Its callers bound the output.
package decompress

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

const (
	// maxDictionary is four times what xz -9 asks for, and twice what zstd --ultra -22 does.
	maxDictionary = 256 << 20
	// dictionaryPerByte allows for Android, whose blocks of 64 KiB each ask for 8 MiB.
	dictionaryPerByte = 1 << 13

	gzipMagic = "\x1f\x8b\x08"
)

// Decoder returns a reader of what a stream decompresses to.
type Decoder func(packed []byte) (io.ReadCloser, error)

// Recognize returns the decoder for a stream with a magic number, or nil.
func Recognize(packed []byte) Decoder {
	switch {
	case bytes.HasPrefix(packed, []byte(gzipMagic)):
		return Gzip
	case bytes.HasPrefix(packed, []byte("\xfd7zXZ\x00")):
		return XZ
	case bytes.HasPrefix(packed, []byte("\x28\xb5\x2f\xfd")), bytes.HasPrefix(packed, []byte("\x50\x2a\x4d\x18")): // pzstd starts with a skippable frame
		return Zstd
	case bytes.HasPrefix(packed, []byte("BZh")):
		return Bzip2
	}
	return nil
}

// deflateReaders are reused, because one is larger than most members of a zip file.
var deflateReaders = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// Deflate decodes a raw DEFLATE stream. Its reader must be closed at most once.
func Deflate(packed []byte) (io.ReadCloser, error) {
	r := deflateReaders.Get().(io.ReadCloser)
	return deflateReader{r}, r.(flate.Resetter).Reset(bytes.NewReader(packed), nil)
}

type deflateReader struct{ io.Reader }

func (r deflateReader) Close() error {
	deflateReaders.Put(r.Reader)
	return nil
}

// Gzip decodes a .gz file, which may be several streams.
func Gzip(packed []byte) (io.ReadCloser, error) {
	r := &gzipReader{packed: packed, source: bytes.NewReader(packed)}
	return io.NopCloser(r), r.startStream()
}

// gzipReader ignores what follows the last stream, as gzip does. Some tar programs pad their output there.
type gzipReader struct {
	stream gzip.Reader
	packed []byte
	source *bytes.Reader // of packed
}

func (r *gzipReader) startStream() error {
	err := r.stream.Reset(r.source)
	r.stream.Multistream(false)
	return err
}

func (r *gzipReader) Read(p []byte) (int, error) {
	n, err := r.stream.Read(p)
	if rest := r.packed[len(r.packed)-r.source.Len():]; errors.Is(err, io.EOF) && bytes.HasPrefix(rest, []byte(gzipMagic)) {
		err = r.startStream()
	}
	return n, err
}

// Bzip2 decodes a .bz2 file.
func Bzip2(packed []byte) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(bytes.NewReader(packed))), nil
}

// Zstd decodes a .zst file.
func Zstd(packed []byte) (io.ReadCloser, error) {
	r, err := zstd.NewReader(bytes.NewReader(packed), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxDictionary))
	if err != nil {
		return nil, err
	}
	return r.IOReadCloser(), nil
}

// XZ decodes an .xz file.
func XZ(packed []byte) (io.ReadCloser, error) {
	if err := checkDictionaries(packed); err != nil {
		return nil, err
	}
	r, err := xz.ReaderConfig{DictCap: lzma.MinDictCap}.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.NopCloser(r), nil
}

// checkDictionaries limits the memory that the blocks ask for, since the decoder
// allocates any amount. It recognises a block header by its checksum ("The .xz File Format", 3.1).
func checkDictionaries(packed []byte) error {
	const (
		lzma2         = "\x21\x01" // the filter's id, and the size of its properties
		reservedFlags = 0x3c
	)
	allowance := maxDictionary + dictionaryPerByte*int64(len(packed))
	for rest := packed; len(rest) >= 4; rest = rest[4:] {
		size := 4 * int(rest[0])
		if size+4 > len(rest) || rest[1]&reservedFlags != 0 {
			continue
		}
		header := rest[:size]
		if crc32.ChecksumIEEE(header) != binary.LittleEndian.Uint32(rest[size:]) {
			continue
		}
		at := bytes.LastIndex(header, []byte(lzma2))
		if at < 0 {
			continue
		}
		dictionary, _ := lzma.DecodeDictCap(rest[at+len(lzma2)]) // the decoder refuses a bad one
		allowance -= dictionary
		if dictionary > maxDictionary || allowance < 0 {
			return fmt.Errorf("its xz dictionaries are beyond the limit of %d MiB each, or %d times its size in all", maxDictionary>>20, dictionaryPerByte)
		}
	}
	return nil
}
