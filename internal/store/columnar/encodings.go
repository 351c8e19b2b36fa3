package columnar

// The decoders of Parquet's Encodings.md. Unlike parquet-go's, each fills a slice of the
// length that the footer allows, so that no count in a page sizes an allocation.

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/format"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/base/memory"
)

// cutSized splits off the bytes that a 32-bit length announces.
func cutSized(data []byte) (sized, rest []byte, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, errPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}

func decodePlain(b *Batch, t format.Type, data []byte, n int) error {
	var width int // the fewest bits that a value takes
	switch t {
	case format.Boolean:
		width = 1
	case format.Int32, format.ByteArray:
		width = 32
	case format.Int64:
		width = 64
	}
	if width == 0 || n < 0 || n > len(data)*8/width {
		return errPage
	}
	if t == format.ByteArray {
		all := string(data)
		for range n {
			text, rest, err := cutSized(data)
			if err != nil {
				return err
			}
			end := len(all) - len(rest)
			b.Texts, data = append(b.Texts, all[end-len(text):end]), rest
		}
		return nil
	}
	ints := resize(b.Ints, n)
	switch t {
	case format.Int32:
		for i := range ints {
			ints[i] = int64(int32(binary.LittleEndian.Uint32(data[4*i:])))
		}
	case format.Int64:
		for i := range ints {
			ints[i] = int64(binary.LittleEndian.Uint64(data[8*i:]))
		}
	default:
		unpack(ints, data, 1)
	}
	b.Ints = ints
	return nil
}

// unpack fills dst with values of width bits each, lowest bit first. Bits beyond data are zero.
func unpack[T uint8 | int64](dst []T, data []byte, width uint) {
	mask, size := uint64(1)<<width-1, int(width/8)
	switch { // fast paths for the whole bytes that binsize's encoder writes
	case width == 0:
		clear(dst)
		return
	case width == 8 && len(dst) <= len(data):
		for i, b := range data[:len(dst)] {
			dst[i] = T(b)
		}
		return
	case width%8 == 0 && len(dst)*size+8 <= len(data):
		for i := range dst {
			dst[i] = T(binary.LittleEndian.Uint64(data[i*size:]) & mask)
		}
		return
	}
	var bit uint
	for i := range dst {
		at, shift := int(bit/8), bit%8
		bit += width
		if at+8 <= len(data) && width <= 56 {
			dst[i] = T(binary.LittleEndian.Uint64(data[at:]) >> shift & mask)
			continue
		}
		var word [9]byte
		copy(word[:], data[min(at, len(data)):])
		dst[i] = T((binary.LittleEndian.Uint64(word[:])>>shift | uint64(word[8])<<(64-shift)) & mask)
	}
}

// decodeHybrid decodes the RLE/bit-packing hybrid.
func decodeHybrid[T uint8 | int64](dst []T, data []byte, width uint) error {
	for len(dst) > 0 {
		header, n := binary.Uvarint(data)
		if n <= 0 || header >= 1<<32 {
			return errPage
		}
		data = data[n:]
		count, packed := header>>1, header&1 == 1
		size := uint64(width+7) / 8
		if packed {
			count, size = count*8, count*uint64(width)
		}
		run := dst[:min(count, uint64(len(dst)))]
		dst = dst[len(run):]
		switch {
		case packed && len(run)*int(width) <= 8*len(data):
			unpack(run, data, width)
		case packed || len(run) == 0 || size > uint64(len(data)):
			return errPage
		default:
			unpack(run[:1], data, width)
			for filled := 1; filled < len(run); filled *= 2 {
				copy(run[filled:], run[:filled])
			}
		}
		data = data[min(size, uint64(len(data))):]
	}
	return nil
}

// decodeDelta decodes DELTA_BINARY_PACKED into dst, which is not empty, and returns what follows.
func decodeDelta(dst []int64, data []byte, t format.Type) ([]byte, error) {
	var header [4]uint64
	for i := range header {
		var n int
		if header[i], n = binary.Uvarint(data); n <= 0 {
			return nil, errPage
		}
		data = data[n:]
	}
	block, miniblocks, count := header[0], header[1], header[2]
	if count != uint64(len(dst)) || block > 1<<20 || miniblocks == 0 || block < miniblocks || block/miniblocks%8 != 0 {
		return nil, errPage
	}
	miniblockSize := int(block / miniblocks)
	last := int64(header[3]>>1) ^ -int64(header[3]&1) // the first value is zigzag-encoded
	dst[0] = last
	for todo := dst[1:]; len(todo) > 0; {
		minDelta, n := binary.Varint(data)
		if n <= 0 || int(miniblocks) > len(data)-n {
			return nil, errPage
		}
		widths := data[n : n+int(miniblocks)]
		data = data[n+int(miniblocks):]
		for ; len(widths) > 0 && len(todo) > 0; widths = widths[1:] {
			miniblock, width := todo[:min(miniblockSize, len(todo))], int(widths[0])
			if width > 64 || len(miniblock)*width > 8*len(data) {
				return nil, errPage
			}
			unpack(miniblock, data, uint(width))
			for i, delta := range miniblock {
				last += minDelta + delta
				miniblock[i] = last
			}
			todo, data = todo[len(miniblock):], data[min(miniblockSize*width/8, len(data)):]
		}
	}
	if t == format.Int32 { // sums wrap around
		for i, v := range dst {
			dst[i] = int64(int32(v))
		}
	}
	return data, nil
}

// decodeDeltaTexts decodes DELTA_BYTE_ARRAY or, without prefixes,
// DELTA_LENGTH_BYTE_ARRAY. scratch is twice as long as dst.
func decodeDeltaTexts(dst []string, data []byte, scratch []int64, hasPrefixes bool) (err error) {
	prefixes, suffixes := scratch[:len(dst)], scratch[len(dst):]
	clear(prefixes)
	if hasPrefixes {
		if data, err = decodeDelta(prefixes, data, format.Int32); err != nil {
			return err
		}
	}
	if data, err = decodeDelta(suffixes, data, format.Int32); err != nil {
		return err
	}
	var total, used, previous int64
	for i, prefix := range prefixes {
		if prefix < 0 || prefix > previous || suffixes[i] < 0 || suffixes[i] > int64(len(data))-used {
			return errPage
		}
		previous = prefix + suffixes[i]
		total, used = total+previous, used+suffixes[i]
	}
	if total > maxPageSize {
		return errPageSize
	}
	all, text := memory.Make[byte](0, int(total)), "" // never grows, so all the texts share its memory
	for i, prefix := range prefixes {
		start := len(all)
		all = append(append(all, text[:prefix]...), data[:suffixes[i]]...)
		text, data = cursor.String(all[start:]), data[suffixes[i]:]
		dst[i] = text
	}
	return nil
}
