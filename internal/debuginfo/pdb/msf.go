package pdb

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/binsize/binsize/internal/base/cursor"
)

const msfMagic = "Microsoft C/C++ MSF 7.00\r\n\x1aDS\x00\x00\x00"

// stream is one of the files within a PDB. The zero value is an empty stream.
type stream struct {
	size int64

	// In an MSFZ file, a stream consists of fragments.
	fragments []fragment

	// In an MSF file, it consists of pages, which may lie in any order.
	file  []byte
	pages []byte // their numbers, four bytes each
	shift int    // log2 of the page size
}

// readStreams reads the directory of a multi-stream file ("The MSF File Format").
func readStreams(data []byte) ([]stream, error) {
	c := cursor.Little(data)
	c.Skip(uint64(len(msfMagic)))
	pageSize, _, pageCount, directorySize, _ := c.U32(), c.U32(), c.U32(), c.U32(), c.U32()
	if want := int64(pageCount) * int64(pageSize); c.Err() != nil || want > int64(len(data)) {
		return nil, fmt.Errorf("PDB is truncated: it has only %d bytes", len(data))
	}
	if pageSize < 512 || pageSize > 1<<16 || bits.OnesCount32(pageSize) != 1 {
		return nil, fmt.Errorf("damaged PDB: %d is not a page size", pageSize)
	}
	blank := stream{file: data, shift: bits.TrailingZeros32(pageSize)}

	// The header lists the pages that list the pages of the directory.
	list, err := blank.withPages(&c, 4*blank.pageCount(int64(directorySize)))
	if err != nil {
		return nil, fmt.Errorf("damaged PDB header: %w", err)
	}
	c = list.cursor(0, list.size)
	directory, err := blank.withPages(&c, int64(directorySize))
	if err != nil {
		return nil, fmt.Errorf("damaged PDB directory: %w", err)
	}
	c = directory.cursor(0, directory.size)
	streams := make([]stream, c.Count(uint64(c.U32()), 4))
	sizes := c.Sub(4 * uint64(len(streams)))
	for i := range streams {
		if size := sizes.U32(); size != math.MaxUint32 { // that marks a deleted stream
			streams[i], err = blank.withPages(&c, int64(size))
			if err != nil {
				return nil, fmt.Errorf("damaged PDB directory: stream %d: %w", i, err)
			}
		}
	}
	if c.Err() != nil {
		return nil, fmt.Errorf("damaged PDB directory: %w", c.Err())
	}
	return streams, nil
}

func (s stream) pageCount(size int64) int64 { return (size + 1<<s.shift - 1) >> s.shift }

// withPages returns the stream of a given size whose page numbers c reads next.
func (s stream) withPages(c *cursor.Cursor, size int64) (stream, error) {
	if size > int64(len(s.file)) {
		return stream{}, errors.New("it is larger than the file")
	}
	s.size, s.pages = size, c.Bytes(4*uint64(s.pageCount(size)))
	for i := range int64(len(s.pages) / 4) {
		if s.page(i) >= int64(len(s.file))>>s.shift {
			return stream{}, fmt.Errorf("page %d lies beyond the end of the file", s.page(i))
		}
	}
	return s, c.Err()
}

func (s *stream) page(i int64) int64 { return int64(binary.LittleEndian.Uint32(s.pages[4*i:])) }

// run returns the longest prefix of the bytes from lo up to hi that is contiguous in memory.
func (s *stream) run(lo, hi int64) []byte {
	if s.fragments != nil {
		return s.fragmentRun(lo, hi)
	}
	first := lo >> s.shift
	start, end := s.page(first), first+1
	for end<<s.shift < hi && s.page(end) == start+end-first {
		end++
	}
	return s.file[(start-first)<<s.shift+lo:][:min(hi, end<<s.shift)-lo]
}

// bytes returns size bytes at an offset, or nil if the stream lacks them. It
// copies them only if they are not contiguous.
func (s *stream) bytes(offset, size int64) []byte {
	if size <= 0 || offset+size > s.size {
		return nil
	}
	first := s.run(offset, offset+size)
	if int64(len(first)) == size {
		return first[:size:size]
	}
	joined := bytes.NewBuffer(make([]byte, 0, size))
	for int64(joined.Len()) < size {
		joined.Write(s.run(offset+int64(joined.Len()), offset+size))
	}
	return joined.Bytes()
}

func (s *stream) cursor(offset, size int64) cursor.Cursor {
	c := cursor.Little(s.bytes(offset, size))
	if int64(c.Len()) != size {
		c.Failf("%d bytes at %#x do not fit in a stream of %d", size, offset, s.size)
	}
	return c
}

// recordAt returns the kind and contents of the CodeView record at an offset, or 0.
func (s *stream) recordAt(offset int64) (uint16, cursor.Cursor) {
	header := s.cursor(offset, 4)
	length, kind := header.U16(), header.U16()
	if body := s.bytes(offset+4, int64(length)-2); body != nil {
		return kind, cursor.Little(body)
	}
	return 0, cursor.Cursor{}
}

// records calls visit for each CodeView record from lo up to hi. Only the few
// that straddle two pieces of the stream are copied.
func (s *stream) records(lo, hi int64, visit func(offset int64, kind uint16, body []byte)) error {
	if hi > s.size {
		return fmt.Errorf("records reach to %#x in a stream of %d bytes", hi, s.size)
	}
	var window []byte
	for lo+4 <= hi {
		if len(window) < 4 {
			window = s.run(lo, hi)
			if len(window) < 4 {
				window = s.bytes(lo, 4)
			}
		}
		size := int64(binary.LittleEndian.Uint16(window)) + 2
		if size < 4 || lo+size > hi {
			return fmt.Errorf("the record at %#x has an impossible length", lo)
		}
		if size > int64(len(window)) {
			window = s.bytes(lo, size)
		}
		visit(lo, binary.LittleEndian.Uint16(window[2:]), window[4:size])
		lo, window = lo+size, window[size:]
	}
	return nil
}
