package columnar

// The encoders of Encodings.md. Those that pack bits use only whole bytes for a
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
	const blockSize, parts, partSize = 128, 4, 32
	for _, n := range []int{blockSize, parts, len(values)} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	dst = binary.AppendVarint(dst, values[0])
	for ; len(values) > 1; values = values[min(blockSize, len(values)-1):] {
		var buffer [blockSize]int64
		steps := buffer[:min(blockSize, len(values)-1)]
		for i := range steps {
			if steps[i] = values[i+1] - values[i]; t == Int32 {
				steps[i] = int64(int32(steps[i]))
			}
		}
		base := baseOf(steps, t)
		dst = binary.AppendVarint(dst, base)
		widths := len(dst)
		dst = append(dst, make([]byte, parts)...)
		for part := range slices.Chunk(steps, partSize) {
			var all uint64
			for _, step := range part {
				all |= uint64(step - base)
			}
			width := (bits.Len64(all) + 7) / 8
			dst[widths], widths = byte(8*width), widths+1
			for _, step := range part {
				dst = binary.LittleEndian.AppendUint64(dst, uint64(step-base))[:len(dst)+width]
			}
			dst = append(dst, make([]byte, (partSize-len(part))*width)...)
		}
	}
	return dst
}

// baseOf returns what a block stores as its least step. It is 0, or one of -0x80,
// -0x8080 and so on, so that a small step has the same bytes at any width.
func baseOf(steps []int64, t Type) int64 {
	least, most := slices.Min(steps), slices.Max(steps)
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

// appendHybrid appends values of width bytes each in the RLE/bit-packing
// hybrid encoding. Short runs are left for zstd.
func appendHybrid(dst []byte, values []int64, width int) []byte {
	const group, longRun = 8, 64
	put := func(v int64) { dst = binary.LittleEndian.AppendUint32(dst, uint32(v))[:len(dst)+width] }
	for len(values) > 0 {
		packed, run := 0, 0
		for ; packed < len(values); packed += group {
			for run = 1; packed+run < len(values) && values[packed+run] == values[packed]; {
				run++
			}
			if run >= longRun {
				break
			}
		}
		if packed == 0 {
			dst = binary.AppendUvarint(dst, uint64(run)<<1)
			put(values[0])
			values = values[run:]
			continue
		}
		dst = binary.AppendUvarint(dst, uint64(packed/group)<<1|1)
		n := min(packed, len(values))
		for _, v := range values[:n] {
			put(v)
		}
		dst = append(dst, make([]byte, (packed-n)*width)...)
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
		for _, v := range ints {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(v))
		}
	default:
		for _, v := range ints {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(v))
		}
	}
	return dst
}
