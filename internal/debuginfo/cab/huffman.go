package cab

import "encoding/binary"

// bitReader reads 16-bit little-endian words, each from its highest bit. Past
// the end of data it reads zeros, and overrun returns true.
type bitReader struct {
	data  []byte
	pos   int
	bits  uint64 // the next is the highest
	count uint
	bad   bool // set after an invalid code
}

// fill makes at least 32 bits ready.
func (r *bitReader) fill() {
	for r.count < 32 {
		if r.pos+2 <= len(r.data) {
			r.bits |= uint64(binary.LittleEndian.Uint16(r.data[r.pos:])) << (48 - r.count)
		}
		r.pos += 2
		r.count += 16
	}
}

func (r *bitReader) read(n uint) int {
	r.fill()
	v := r.bits >> (64 - n)
	r.bits <<= n
	r.count -= n
	return int(v)
}

// align drops the rest of the current word, so that pos is that of the next.
func (r *bitReader) align() {
	r.pos -= int(r.count / 16 * 2)
	r.bits, r.count = 0, 0
}

// bytes returns the next n bytes of an aligned reader, or fewer on an overrun.
func (r *bitReader) bytes(n int) []byte {
	r.pos += n
	return r.data[min(r.pos-n, len(r.data)):min(r.pos, len(r.data))]
}

func (r *bitReader) overrun() bool { return r.pos-int(r.count/16*2) > len(r.data) }

const (
	maxCodeBits = 16
	quickBits   = 11
)

// tree decodes a canonical Huffman code.
type tree struct {
	lengths []uint8
	quick   [1 << quickBits]uint16 // symbol<<4 | length, for the short codes
	counts  [maxCodeBits + 1]int   // of the codes of each length
	symbols []uint16               // in the order of their codes
}

// build prepares for decoding, and reports whether the lengths can be those of a code.
func (t *tree) build() bool {
	clear(t.quick[:])
	clear(t.counts[:])
	t.symbols = t.symbols[:0]
	code := 0
	for length := 1; length <= maxCodeBits; length++ {
		code <<= 1
		for symbol, l := range t.lengths {
			if int(l) != length {
				continue
			}
			if code >= 1<<length {
				return false
			}
			if spare := quickBits - length; spare >= 0 {
				for i := range 1 << spare {
					t.quick[code<<spare+i] = uint16(symbol<<4 | length)
				}
			}
			t.symbols = append(t.symbols, uint16(symbol))
			t.counts[length]++
			code++
		}
	}
	return true
}

func (r *bitReader) symbol(t *tree) int {
	r.fill()
	if entry := t.quick[r.bits>>(64-quickBits)]; entry != 0 {
		r.bits <<= entry & 15
		r.count -= uint(entry & 15)
		return int(entry >> 4)
	}
	first, index := 0, 0
	for length := uint(1); length <= maxCodeBits; length++ {
		if nth := int(r.bits>>(64-length)) - first; nth < t.counts[length] {
			r.read(length)
			return int(t.symbols[index+nth])
		}
		index += t.counts[length]
		first = (first + t.counts[length]) << 1
	}
	r.bad = true
	return 0
}
