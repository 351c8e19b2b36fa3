// Package cab unpacks the first file of a Microsoft cabinet, which is how
// symbol servers compress a PDB. It follows [MS-CAB], and [MS-MCI] for MSZIP.
package cab

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"

	"github.com/binsize/binsize/internal/base/cursor"
)

// Magic is how a cabinet starts.
const Magic = "MSCF"

const (
	blockSize = 32 << 10 // the most that a block unpacks to

	flagsSpanning = 1 | 2
	flagReserve   = 4

	methodStored = 0
	methodMSZIP  = 1
	methodLZX    = 3
)

// header says where the first file is.
type header struct {
	start        uint32 // of its folder's blocks
	method       uint16
	offset, size int64 // within the unpacked folder
	reserve      int   // extra bytes in the header of each block
}

// decoder unpacks the next block of a folder. The result is valid until the next call.
type decoder func(packed []byte, size int) ([]byte, error)

// Unpack writes the first file of a cabinet to w, as it reads it from r.
func Unpack(w io.Writer, r io.Reader) error {
	err := unpack(w, bufio.NewReaderSize(r, 128<<10))
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return fmt.Errorf("cabinet: %w", err)
	}
	return nil
}

func unpack(w io.Writer, r *bufio.Reader) error {
	front, err := r.Peek(r.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	h, err := readHeader(front)
	if err != nil {
		return err
	}
	decode, err := newDecoder(h.method)
	if err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, r, int64(h.start)); err != nil {
		return err
	}
	buffer := make([]byte, 8+h.reserve+1<<16)
	for block := 0; h.size > 0; block++ {
		data, err := readBlock(r, buffer, h.reserve, decode)
		if err != nil {
			return fmt.Errorf("block %d: %w", block, err)
		}
		skip := min(h.offset, int64(len(data)))
		data = data[skip:min(skip+h.size, int64(len(data)))]
		if _, err := w.Write(data); err != nil {
			return err
		}
		h.offset -= skip
		h.size -= int64(len(data))
	}
	return nil
}

func readHeader(data []byte) (header, error) {
	const firstFileField, countsField, fixedSize = 16, 26, 36 // offsets in CFHEADER
	var h header
	c := cursor.Little(data)
	if string(c.Bytes(4)) != Magic {
		return h, errors.New("wrong magic number")
	}
	c.Seek(firstFileField)
	firstFile := c.U32()
	c.Seek(countsField)
	folders, files, flags := c.U16(), c.U16(), c.U16()
	c.Seek(fixedSize)
	if flags&flagsSpanning != 0 {
		return h, errors.New("is one of several parts")
	}
	folderSize := uint64(8)
	if flags&flagReserve != 0 {
		headerReserve := c.U16()
		folderSize += uint64(c.U8())
		h.reserve = int(c.U8())
		c.Skip(uint64(headerReserve))
	}
	firstFolder := uint64(c.Pos())

	c.Seek(uint64(firstFile))
	h.size, h.offset = int64(c.U32()), int64(c.U32())
	folder := c.U16()
	if c.Err() == nil && (files == 0 || folder >= folders) {
		return h, errors.New("holds no file")
	}
	c.Seek(firstFolder + uint64(folder)*folderSize)
	h.start = c.U32()
	c.Skip(2)
	h.method = c.U16()
	return h, c.Err()
}

func readBlock(r io.Reader, buffer []byte, reserve int, decode decoder) ([]byte, error) {
	head := buffer[:8+reserve]
	if _, err := io.ReadFull(r, head); err != nil {
		return nil, err
	}
	c := cursor.Little(head)
	sum, packedSize, size := c.U32(), int(c.U16()), int(c.U16())
	if size == 0 || size > blockSize {
		return nil, fmt.Errorf("claims to hold %d bytes", size)
	}
	packed := buffer[len(head):][:packedSize]
	if _, err := io.ReadFull(r, packed); err != nil {
		return nil, err
	}
	// Producers disagree on whether reserved bytes count.
	if sum != 0 && reserve == 0 && sum != checksum(packed)^checksum(head[4:]) {
		return nil, errors.New("wrong checksum")
	}
	return decode(packed, size)
}

func checksum(data []byte) uint32 {
	var sum, last uint32
	for ; len(data) >= 4; data = data[4:] {
		sum ^= binary.LittleEndian.Uint32(data)
	}
	for _, b := range data {
		last = last<<8 | uint32(b)
	}
	return sum ^ last
}

func newDecoder(method uint16) (decoder, error) {
	switch method & 0xf {
	case methodStored:
		return func(packed []byte, _ int) ([]byte, error) { return packed, nil }, nil
	case methodMSZIP:
		return newMSZIP(), nil
	case methodLZX:
		return newLZX(int(method >> 8 & 0x1f))
	}
	return nil, fmt.Errorf("compression method %d is not supported", method&0xf)
}

// newMSZIP decodes blocks that are each a deflate stream, and share their history.
func newMSZIP() decoder {
	inflater := flate.NewReader(nil)
	window := make([]byte, 0, 2*blockSize)
	return func(packed []byte, size int) ([]byte, error) {
		packed, ok := bytes.CutPrefix(packed, []byte("CK"))
		if !ok {
			return nil, errors.New("is not MSZIP")
		}
		history := window[:copy(window, window[max(0, len(window)-blockSize):])]
		if err := inflater.(flate.Resetter).Reset(bytes.NewReader(packed), history); err != nil {
			return nil, err
		}
		window = history[:len(history)+size]
		_, err := io.ReadFull(inflater, window[len(history):])
		return window[len(history):], err
	}
}
