package cab

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// No free program writes LZX cabinets, so the tests have an encoder of their own
// that makes random choices. cabextract vouches for it.

type lzxWriter struct {
	rand     *rand.Rand
	window   int
	frames   [][]byte
	out      []byte
	word     uint16
	used     int
	recent   [3]int
	seen     map[string]int
	previous [2][]uint8 // lengths of the main and the length tree
}

// token is a literal or a match. Its other symbols are -1 if it has none.
type token struct{ main, length, slot, footer, size int }

var slotCounts = map[int]int{15: 30, 16: 32, 17: 34, 18: 36, 19: 38, 20: 42, 21: 50}

func encodeLZX(data []byte, windowBits int, callRange int32, r *rand.Rand) [][]byte {
	w := &lzxWriter{rand: r, window: 1 << windowBits, recent: [3]int{1, 1, 1}, seen: map[string]int{}}
	w.previous = [2][]uint8{make([]uint8, 256+8*slotCounts[windowBits]), make([]uint8, 249)}
	if callRange == 0 {
		w.put(0, 1)
	} else {
		w.put(1<<32|int64(callRange), 33)
		data = absoluteCalls(data, callRange)
	}
	for pos := 0; pos < len(data); {
		end := min(len(data), pos+1+r.IntN(90000))
		if r.IntN(4) == 0 {
			end = min(len(data), (pos/blockSize+1)*blockSize)
		}
		kind := 1 + r.IntN(3)
		w.put(int64(kind)<<24|int64(end-pos), 27)
		if kind == blockUncompressed {
			w.stored(data, pos, end)
		} else {
			w.compressed(data, pos, end, kind == blockAligned)
		}
		pos = end
	}
	return w.frames
}

func absoluteCalls(data []byte, callRange int32) []byte {
	data = bytes.Clone(data)
	for start := 0; start < len(data); start += blockSize {
		for i := start; i < min(start+blockSize, len(data))-10; i++ {
			if data[i] != 0xe8 {
				continue
			}
			if v := int32(binary.LittleEndian.Uint32(data[i+1:])); v >= -int32(i) && v < callRange-int32(i) {
				binary.LittleEndian.PutUint32(data[i+1:], uint32(v+int32(i)))
			} else if v >= 0 && v < callRange {
				binary.LittleEndian.PutUint32(data[i+1:], uint32(v-callRange))
			}
			i += 4
		}
	}
	return data
}

func (w *lzxWriter) put(v int64, n int) {
	for n--; n >= 0; n-- {
		w.word = w.word<<1 | uint16(v>>n&1)
		if w.used++; w.used == 16 {
			w.out, w.used = binary.LittleEndian.AppendUint16(w.out, w.word), 0
		}
	}
}

func (w *lzxWriter) reached(pos, total int) {
	if pos%blockSize == 0 || pos == total {
		w.put(0, (16-w.used)%16)
		w.frames, w.out = append(w.frames, w.out), nil
	}
}

func (w *lzxWriter) stored(data []byte, start, end int) {
	w.put(0, 16-w.used)
	for i := range w.recent {
		w.recent[i] = 1 + w.rand.IntN(min(end, 100))
		w.out = binary.LittleEndian.AppendUint32(w.out, uint32(w.recent[i]))
	}
	for pos := start; pos < end; pos++ {
		w.out = append(w.out, data[pos])
		w.reached(pos+1, len(data))
	}
	w.out = append(w.out, make([]byte, (end-start)%2)...)
}

func (w *lzxWriter) compressed(data []byte, pos, end int, aligned bool) {
	var tokens []token
	var mains, lengths []int
	for at := pos; at < end; {
		t := w.match(data[:min(end, at+257, (at/blockSize+1)*blockSize)], at)
		tokens, mains = append(tokens, t), append(mains, t.main)
		if t.length >= 0 {
			lengths = append(lengths, t.length)
		}
		at += t.size
	}
	low := w.code(8, 7, []int{0, 1, 2, 3, 4, 5, 6, 7})
	main, length := w.code(len(w.previous[0]), 16, append(mains, 0xe8)), w.code(249, 16, lengths)
	if aligned {
		low.putLengths(w, 3)
	}
	w.putDeltas(w.previous[0][:256], main.lengths[:256])
	w.putDeltas(w.previous[0][256:], main.lengths[256:])
	w.putDeltas(w.previous[1], length.lengths)
	w.previous = [2][]uint8{main.lengths, length.lengths}
	for _, t := range tokens {
		main.put(w, t.main)
		if t.length >= 0 {
			length.put(w, t.length)
		}
		if n := min(t.slot/2-1, 17); n >= 3 && aligned {
			w.put(int64(t.footer>>3), n-3)
			low.put(w, t.footer&7)
		} else {
			w.put(int64(t.footer), n)
		}
		pos += t.size
		w.reached(pos, len(data))
	}
}

func (w *lzxWriter) match(data []byte, pos int) token {
	key := string(data[pos:min(pos+4, len(data))])
	offsets := append(w.recent[:], pos-w.seen[key])
	w.seen[key] = pos
	for slot, offset := range offsets {
		size := 0
		for offset > 0 && offset <= min(pos, w.window-3) && pos+size < len(data) && data[pos+size] == data[pos+size-offset] {
			size++
		}
		if size < 2 {
			continue
		}
		t := token{length: size - 9, slot: slot, size: size}
		if v := offset + 2; slot < 3 {
			w.recent[0], w.recent[slot] = offset, w.recent[0]
		} else {
			n := min(bits.Len(uint(v))-2, 17)
			t.slot, t.footer = 2*n+v>>n, v&(1<<n-1)
			w.recent = [3]int{offset, w.recent[0], w.recent[1]}
		}
		t.main = 256 + 8*t.slot + min(size-2, 7)
		return t
	}
	return token{main: int(data[pos]), length: -1, slot: -1, size: 1}
}

func (w *lzxWriter) putDeltas(old, lengths []uint8) {
	all := make([]int, 20)
	for i := range all {
		all[i] = i
	}
	pre := w.code(20, 15, all)
	pre.putLengths(w, 4)
	for i := 0; i < len(lengths); {
		run := 1
		for i+run < len(lengths) && lengths[i+run] == lengths[i] && run < 51 {
			run++
		}
		delta := (17 + int(old[i]) - int(lengths[i])) % 17
		switch {
		case run >= 20 && lengths[i] == 0:
			pre.put(w, 18)
			w.put(int64(run-20), 5)
		case run >= 4 && lengths[i] == 0:
			pre.put(w, 17)
			w.put(int64(run-4), 4)
		case run >= 4:
			run = min(run, 5)
			pre.put(w, 19)
			w.put(int64(run-4), 1)
			pre.put(w, delta)
		default:
			run = 1
			pre.put(w, delta)
		}
		i += run
	}
}

type code struct {
	lengths []uint8
	bits    []int64
}

// code returns a complete code of the used symbols that is nearly flat, but for
// a few long ones.
func (w *lzxWriter) code(symbols, maxBits int, used []int) code {
	c := code{make([]uint8, symbols), make([]int64, symbols)}
	if len(used) == 0 {
		return c
	}
	used = slices.Compact(slices.Sorted(slices.Values(append(used, 0, 1))))
	var assign func(symbols []int, depth int)
	assign = func(symbols []int, depth int) {
		if len(symbols) == 1 {
			c.lengths[symbols[0]] = uint8(depth)
			return
		}
		half := len(symbols) / 2
		if depth > 4 && symbols[0] == used[0] && len(symbols)-1 <= 1<<(maxBits-depth-1) {
			half = len(symbols) - 1
		}
		assign(symbols[:half], depth+1)
		assign(symbols[half:], depth+1)
	}
	assign(used, 0)
	var next int64
	for length := range uint8(16) {
		next <<= 1
		for symbol, l := range c.lengths {
			if l == length+1 {
				c.bits[symbol] = next
				next++
			}
		}
	}
	return c
}

func (c code) put(w *lzxWriter, symbol int) { w.put(c.bits[symbol], int(c.lengths[symbol])) }

func (c code) putLengths(w *lzxWriter, n int) {
	for _, length := range c.lengths {
		w.put(int64(length), n)
	}
}

// cabinet wraps the blocks of one file, which is named "f".
func cabinet(method, size int, blocks [][]byte) []byte {
	u16 := func(b []byte, values ...int) []byte {
		for _, v := range values {
			b = binary.LittleEndian.AppendUint16(b, uint16(v))
		}
		return b
	}
	b := u16([]byte(Magic), 0, 0, 0, 0, 0, 0, 44, 0, 0, 0, 0x0103, 1, 1, 0, 0, 0)
	b = u16(b, 62, 0, len(blocks), method)
	b = u16(b, size, size>>16, 0, 0, 0, 0x21, 0, 0x20, 'f')
	for i, block := range blocks {
		b = append(u16(b, 0, 0, len(block), min(blockSize, size-i*blockSize)), block...)
	}
	binary.LittleEndian.PutUint32(b[8:], uint32(len(b)))
	return b
}
