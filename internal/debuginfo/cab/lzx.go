package cab

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// The kinds of LZX block. These are not the cabinet's blocks, which LZX calls frames.
const (
	blockVerbatim     = 1
	blockAligned      = 2
	blockUncompressed = 3
)

const (
	literals      = 256
	lengthSymbols = 249
	minMatch      = 2
)

var errLZX = errors.New("LZX data is damaged")

// lzx decodes the format of [MS-PATCH] section 2, without its additions for
// deltas: chunk sizes, reference data and long matches.
type lzx struct {
	bitReader
	windowSize int
	window     []byte // all recent output; slides when it is full
	position   int64  // bytes of output so far
	slotBase   []int
	recent     [3]int // offsets
	callRange  int64  // the "file size" of E8 translation; 0 if that is off
	translated []byte

	kind, size, left           int // of the current block
	main, length, aligned, pre tree
}

func newLZX(windowBits int) (decoder, error) {
	if windowBits < 15 || windowBits > 21 {
		return nil, fmt.Errorf("an LZX window of %d bits is not supported", windowBits)
	}
	z := &lzx{windowSize: 1 << windowBits, window: make([]byte, 0, 2<<windowBits), recent: [3]int{1, 1, 1}}
	for base := 0; base < z.windowSize; base += 1 << footerBits(len(z.slotBase)-1) {
		z.slotBase = append(z.slotBase, base)
	}
	z.main.lengths = make([]uint8, literals+8*len(z.slotBase))
	z.length.lengths = make([]uint8, lengthSymbols)
	z.aligned.lengths = make([]uint8, 8)
	z.pre.lengths = make([]uint8, 20)
	return z.frame, nil
}

// footerBits is how many bits of an offset follow its slot.
func footerBits(slot int) uint { return uint(min(max(slot/2-1, 0), 17)) }

func (z *lzx) frame(packed []byte, size int) ([]byte, error) {
	// The frames are one stream: a byte of padding may be left from the last.
	z.data, z.pos = append(append(z.data[:0], z.data[z.pos:]...), packed...), 0
	if z.position == 0 && z.read(1) == 1 {
		z.callRange = int64(z.read(16))<<16 | int64(z.read(16))
	}
	if len(z.window)+size > cap(z.window) {
		z.window = append(z.window[:0], z.window[len(z.window)-z.windowSize:]...)
	}
	start := len(z.window)
	z.window = z.window[:start+size]
	for pos := start; pos < len(z.window); {
		if z.left == 0 && !z.startBlock() {
			return nil, errLZX
		}
		n := min(z.left, len(z.window)-pos)
		if z.kind == blockUncompressed {
			copy(z.window[pos:], z.bytes(n))
		} else if !z.inflate(z.window[:pos+n], pos) {
			return nil, errLZX
		}
		z.left -= n
		pos += n
	}
	z.align()
	if z.bad || z.overrun() || len(z.data)-z.pos > blockSize {
		return nil, errLZX
	}
	out := z.undoCalls(z.window[start:])
	z.position += int64(size)
	return out, nil
}

func (z *lzx) startBlock() bool {
	if z.kind == blockUncompressed {
		z.bytes(z.size % 2)
	}
	z.kind, z.size = z.read(3), z.read(24)
	z.left = z.size
	switch z.kind {
	case blockUncompressed:
		z.read(1) // there are 1 to 16 bits of padding
		z.align()
		for i := range z.recent {
			if b := z.bytes(4); len(b) == 4 {
				z.recent[i] = int(binary.LittleEndian.Uint32(b))
			}
		}
		return !z.overrun()
	case blockAligned:
		if !z.readPlainTree(&z.aligned, 3) {
			return false
		}
		fallthrough
	case blockVerbatim:
		return z.readLengths(z.main.lengths[:literals]) && z.readLengths(z.main.lengths[literals:]) && z.main.build() &&
			z.readLengths(z.length.lengths) && z.length.build() && !z.overrun()
	}
	return false
}

func (z *lzx) readPlainTree(t *tree, bits uint) bool {
	for i := range t.lengths {
		t.lengths[i] = uint8(z.read(bits))
	}
	return t.build()
}

// readLengths updates code lengths, which are stored as differences from the last block's.
func (z *lzx) readLengths(lengths []uint8) bool {
	if !z.readPlainTree(&z.pre, 4) {
		return false
	}
	for len(lengths) > 0 {
		run, delta := 1, z.symbol(&z.pre)
		switch delta {
		case 17:
			run, delta = 4+z.read(4), int(lengths[0])
		case 18:
			run, delta = 20+z.read(5), int(lengths[0])
		case 19:
			run, delta = 4+z.read(1), z.symbol(&z.pre)
		}
		if delta > maxCodeBits {
			return false
		}
		length := uint8((int(lengths[0]) + 17 - delta) % 17)
		for ; run > 0 && len(lengths) > 0; run-- {
			lengths[0], lengths = length, lengths[1:]
		}
	}
	return true
}

// inflate fills out from pos on with literals and matches.
func (z *lzx) inflate(out []byte, pos int) bool {
	for pos < len(out) {
		symbol := z.symbol(&z.main)
		if symbol < literals {
			out[pos] = byte(symbol)
			pos++
			continue
		}
		length := symbol&7 + minMatch
		if symbol&7 == 7 {
			length += z.symbol(&z.length)
		}
		offset := z.offset((symbol - literals) >> 3)
		if offset <= 0 || offset > pos || length > len(out)-pos {
			return false
		}
		// A match may overlap itself, and then doubles with each copy.
		for from, end := pos-offset, pos+length; pos < end; {
			pos += copy(out[pos:end], out[from:pos])
		}
	}
	return true
}

func (z *lzx) offset(slot int) int {
	if slot < len(z.recent) {
		z.recent[0], z.recent[slot] = z.recent[slot], z.recent[0]
		return z.recent[0]
	}
	offset := z.slotBase[slot] - 2
	if bits := footerBits(slot); z.kind == blockAligned && bits >= 3 {
		offset += z.read(bits-3)<<3 + z.symbol(&z.aligned)
	} else {
		offset += z.read(bits)
	}
	z.recent = [3]int{offset, z.recent[0], z.recent[1]}
	return offset
}

// undoCalls makes the targets of what look like x86 calls relative again. The
// encoder made them absolute, in the first GiB, so that they repeat.
func (z *lzx) undoCalls(frame []byte) []byte {
	if z.callRange == 0 || z.position >= 1<<30 {
		return frame
	}
	z.translated = append(z.translated[:0], frame...)
	out := z.translated
	for i := 0; i < len(out)-10; i += 5 {
		skip := bytes.IndexByte(out[i:len(out)-10], 0xe8)
		if skip < 0 {
			break
		}
		i += skip
		here, target := z.position+int64(i), int64(int32(binary.LittleEndian.Uint32(out[i+1:])))
		switch {
		case target >= 0 && target < z.callRange:
			binary.LittleEndian.PutUint32(out[i+1:], uint32(target-here))
		case target < 0 && target >= -here:
			binary.LittleEndian.PutUint32(out[i+1:], uint32(target+z.callRange))
		}
	}
	return out
}
