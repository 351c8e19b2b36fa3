package columnar

// The encoders of Parquet's Encodings.md. Those that pack bits use only whole bytes for a
// value, which lets zstd find the repeats and the skew that tighter packing
// would hide. On real profiles that saves up to half of a column.

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// appendDelta appends values, of which there is at least one, as DELTA_BINARY_PACKED.
func appendDelta(dst []byte, values []int64, t Type) []byte {
	const blockSize, miniblocks, miniblockSize = 128, 4, 32
	for _, n := range []int{blockSize, miniblocks, len(values)} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	dst = binary.AppendVarint(dst, values[0])
	for ; len(values) > 1; values = values[min(blockSize, len(values)-1):] {
		var buffer [blockSize]int64
		deltas := buffer[:min(blockSize, len(values)-1)]
		for i := range deltas {
			deltas[i] = values[i+1] - values[i]
			if t == Int32 {
				deltas[i] = int64(int32(deltas[i]))
			}
		}
		base := baseOf(deltas, t)
		dst = binary.AppendVarint(dst, base)
		widths := len(dst)
		dst = append(dst, make([]byte, miniblocks)...)
		for miniblock := range slices.Chunk(deltas, miniblockSize) {
			var all uint64
			for _, delta := range miniblock {
				all |= uint64(delta - base)
			}
			width := (bits.Len64(all) + 7) / 8
			dst[widths] = byte(8 * width)
			widths++
			dst = append(appendPacked(dst, miniblock, base, width), make([]byte, (miniblockSize-len(miniblock))*width)...)
		}
	}
	return dst
}

// appendPacked appends the lowest width bytes of each value minus base.
func appendPacked(dst []byte, values []int64, base int64, width int) []byte {
	if width == 0 {
		return dst
	}
	dst = slices.Grow(dst, len(values)*width+8)
	spare := dst[len(dst):cap(dst)]
	for i, v := range values {
		binary.LittleEndian.PutUint64(spare[i*width:], uint64(v-base))
	}
	return dst[:len(dst)+len(values)*width]
}

// baseOf returns what a block stores as its minimum delta. It is 0, or one of -0x80,
// -0x8080 and so on, so that a small delta has the same bytes at any width.
func baseOf(deltas []int64, t Type) int64 {
	least, most := bounds(deltas)
	if least == most {
		return least
	}
	if least >= 0 {
		return 0
	}
	for base := int64(-0x80); base >= math.MinInt32; base = base<<8 - 0x80 {
		if base <= least {
			return base
		}
	}
	if t == Int32 {
		return math.MinInt32
	}
	return least
}

// bounds returns the least and the greatest of some values.
func bounds(values []int64) (least, most int64) {
	least, most = values[0], values[0]
	for _, v := range values {
		least, most = min(least, v), max(most, v)
	}
	return least, most
}

// appendHybrid appends values of width bytes each in the RLE/bit-packing
// hybrid encoding. Short runs are left for zstd.
func appendHybrid(dst []byte, values []int64, width int) []byte {
	const group, longRun = 8, 64
	for len(values) > 0 {
		packed, run := 0, 0
		for ; packed < len(values); packed += group {
			rest := values[packed:]
			// Comparing three of the values quickly rules out most places.
			if len(rest) < longRun || (rest[0]^rest[group])|(rest[0]^rest[longRun/2])|(rest[0]^rest[longRun-1]) != 0 {
				continue
			}
			for run = 1; run < len(rest) && rest[run] == rest[0]; {
				run++
			}
			if run >= longRun {
				break
			}
		}
		if packed == 0 {
			dst = appendPacked(binary.AppendUvarint(dst, uint64(run)<<1), values[:1], 0, width)
			values = values[run:]
			continue
		}
		dst = binary.AppendUvarint(dst, uint64(packed/group)<<1|1)
		n := min(packed, len(values))
		dst = append(appendPacked(dst, values[:n], 0, width), make([]byte, (packed-n)*width)...)
		values = values[n:]
	}
	return dst
}

func appendPlain(dst []byte, t Type, ints []int64, texts []string) []byte {
	switch t {
	case Text:
		for _, s := range texts {
			dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(s))), s...)
		}
	case Bool:
		for i, v := range ints {
			if i%8 == 0 {
				dst = append(dst, 0)
			}
			dst[len(dst)-1] |= byte(v) << (i % 8)
		}
	case Int32:
		dst = appendPacked(dst, ints, 0, 4)
	default:
		dst = appendPacked(dst, ints, 0, 8)
	}
	return dst
}
