package pdb

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"sort"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"github.com/binsize/binsize/internal/base/cursor"
)

// MSFZ holds the same streams as MSF, but in compressed chunks instead of pages.
// See "MSFZ Container Specification" in Microsoft's pdb-rs project.

const msfzMagic = "Microsoft MSFZ Container\r\n\x1aALD\x00\x00"

// The compression algorithms of MSFZ.
const (
	compressionNone    = 0
	compressionZstd    = 1
	compressionDeflate = 2
)

// maxInflation bounds the size of all chunks for each byte of the file. Real PDBs shrink about fivefold.
const maxInflation = 1100

// chunk is a block of the file that is inflated when it is first read.
type chunk struct {
	packed      []byte
	compression uint32
	size        int64

	once sync.Once
	data []byte // zeros from where it is damaged
	err  error
}

func (c *chunk) contents() []byte {
	c.once.Do(func() {
		if c.compression == compressionNone && int64(len(c.packed)) == c.size {
			c.data = c.packed
			return
		}
		c.data = make([]byte, c.size)
		c.err = inflate(c.data, c.packed, c.compression)
	})
	return c.data
}

func inflate(to, packed []byte, compression uint32) error {
	const longWindow = 1 << 27 // that of zstd --long
	var r io.Reader = bytes.NewReader(packed)
	switch compression {
	case compressionNone:
	case compressionZstd:
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(longWindow))
		if err != nil {
			return err
		}
		defer decoder.Close()
		r = decoder
	case compressionDeflate:
		r = flate.NewReader(r)
	default:
		return fmt.Errorf("compression %d is not supported", compression)
	}
	_, err := io.ReadFull(r, to)
	return err
}

// fragment is a part of a stream that lies within one chunk.
type fragment struct {
	lo, hi int64 // in the stream
	chunk  *chunk
	offset int64 // in the chunk
}

// fragmentRun is [stream.run] for a stream of MSFZ.
func (s *stream) fragmentRun(lo, hi int64) []byte {
	f := s.fragments[sort.Search(len(s.fragments), func(i int) bool { return s.fragments[i].hi > lo })]
	return f.chunk.contents()[f.offset+lo-f.lo:][:min(hi, f.hi)-lo]
}

// msfz is the state of reading the directory of an MSFZ file.
type msfz struct {
	file   *chunk // all of it, for the fragments that are not compressed
	chunks []*chunk
	// Fragments may not overlap, which bounds both of these.
	bytesLeft, crossingsLeft int64
}

// readMSFZ returns the streams of an MSFZ file, and the chunks that they are read from.
func readMSFZ(data []byte) ([]stream, []*chunk, error) {
	c := cursor.Little(data)
	c.Skip(uint64(len(msfzMagic)))
	version, directoryAt, tableAt := c.U64(), c.U64(), c.U64()
	streamCount, compression, packedSize, size := c.U32(), c.U32(), c.U32(), c.U32()
	chunkCount := c.U32()
	if version != 0 {
		return nil, nil, fmt.Errorf("version %d of the compressed PDB format is not supported", version)
	}
	c.Seek(directoryAt)
	directory := &chunk{packed: c.Bytes(uint64(packedSize)), compression: compression, size: int64(size)}
	c.Seek(tableAt)
	z := &msfz{file: &chunk{packed: data, size: int64(len(data))}, chunks: readChunkTable(&c, data, chunkCount)}
	if c.Err() != nil {
		return nil, nil, fmt.Errorf("PDB is truncated: it has only %d bytes", len(data))
	}
	inflated := totalSize(z.chunks)
	if inflated+directory.size > maxInflation*z.file.size {
		return nil, nil, fmt.Errorf("damaged PDB: it claims to inflate beyond the limit of %d times", maxInflation)
	}
	z.bytesLeft, z.crossingsLeft = inflated+z.file.size, int64(len(z.chunks))

	c = cursor.Little(directory.contents())
	if directory.err != nil {
		return nil, nil, fmt.Errorf("damaged PDB directory: %w", directory.err)
	}
	// Streams are referred to by 16-bit numbers, so no others can be used.
	streams := make([]stream, c.Count(uint64(min(streamCount, noStream)), 4))
	for i := range streams {
		streams[i] = z.readStream(&c)
	}
	if c.Err() != nil {
		return nil, nil, fmt.Errorf("damaged PDB directory: %w", c.Err())
	}
	return streams, z.chunks, nil
}

func readChunkTable(c *cursor.Cursor, data []byte, count uint32) []*chunk {
	const entrySize = 20
	chunks := make([]*chunk, c.Count(uint64(count), entrySize))
	for i := range chunks {
		offset, compression, packedSize, size := c.U64(), c.U32(), c.U32(), c.U32()
		contents := c.Over(data, offset)
		chunks[i] = &chunk{packed: contents.Bytes(uint64(packedSize)), compression: compression, size: int64(size)}
		if contents.Err() != nil {
			c.Fail(contents.Err())
		}
	}
	return chunks
}

func totalSize(chunks []*chunk) (size int64) {
	for _, c := range chunks {
		size += c.size
	}
	return size
}

// readStream reads one stream's entry of the directory.
func (z *msfz) readStream(c *cursor.Cursor) stream {
	const nilStream = math.MaxUint32
	var s stream
	size := c.U32()
	if size == nilStream {
		return s
	}
	for ; size != 0; size = c.U32() {
		if err := z.addFragment(&s, int64(size), c.U64()); err != nil {
			c.Fail(err)
		}
	}
	return s
}

// addFragment appends bytes to a stream. Compressed ones may continue in the following chunks.
func (z *msfz) addFragment(s *stream, size int64, location uint64) error {
	const compressed = 1 << 63
	chunks, offset := []*chunk{z.file}, int64(location&^compressed)
	if location&compressed != 0 {
		first := int(offset >> 32)
		chunks, offset = z.chunks[min(first, len(z.chunks)):], offset&math.MaxUint32
	}
	z.bytesLeft -= size
	for _, c := range chunks {
		if offset > c.size {
			break
		}
		if z.bytesLeft < 0 || z.crossingsLeft < 0 {
			return errors.New("its fragments overlap")
		}
		n := min(size, c.size-offset)
		s.fragments = append(s.fragments, fragment{lo: s.size, hi: s.size + n, chunk: c, offset: offset})
		s.size += n
		if n == size {
			return nil
		}
		size, offset = size-n, 0
		z.crossingsLeft--
	}
	return errors.New("a fragment lies outside the file or its chunks")
}

// chunkErr returns the first error in inflating the chunks so far. No goroutine may be reading them.
func (f *File) chunkErr() error {
	for i, c := range f.chunks {
		if c.err != nil {
			return fmt.Errorf("damaged PDB: chunk %d: %w", i, c.err)
		}
	}
	return nil
}
