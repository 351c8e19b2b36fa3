// Package inflate decompresses a zlib stream (RFC 1950 and 1951) of known size,
// and measures what each part of its output costs.
//
// Inflating .debug_info is the one step of an extraction that cannot be shared
// among cores. Streaming decoders read a byte at a time and copy through a
// window; with all input and output in memory, neither is needed.
package inflate

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/adler32"

	"github.com/binsize/binsize/internal/base/memory"
)

const (
	// slack is spare capacity after the output, enough for a whole match and the 8-byte stores that copy it.
	slack = 258 + 32
	// overrun is how many literals may be written beyond the size before the next check.
	overrun = 2
	// step is how much is inflated between calls of ready.
	step = 1 << 20
)

var (
	errCorrupt   = errors.New("the compressed data is damaged")
	errTruncated = errors.New("the compressed data ends too soon")
	errTooLong   = errors.New("there is more data than the header says")
)

// Zlib returns the size bytes that data inflates to. If ready is not nil, it is
// called with ever longer prefixes of them, which do not change afterwards.
func Zlib(data []byte, size int, ready func(prefix []byte)) ([]byte, error) {
	if len(data) < 2 || data[0]&0x0f != 8 || data[1]&0x20 != 0 || binary.BigEndian.Uint16(data)%31 != 0 {
		return nil, errors.New("it has no zlib header")
	}
	d := &decoder{bitReader: bitReader{in: data, next: 2}, out: memory.Make[byte](size+slack, size+overrun+slack), size: size}
	sum, reported := adler32.New(), 0
	for last := false; !last; {
		var err error
		last, err = d.block()
		if d.offset() > len(data) {
			err = errTruncated
		}
		if err != nil {
			return nil, fmt.Errorf("at %#x: %w", min(d.offset(), len(data)), err)
		}
		if d.done-reported >= step || last {
			sum.Write(d.out[reported:d.done])
			reported = d.done
			if ready != nil {
				ready(d.out[:d.done:d.done])
			}
		}
	}
	switch trailer := data[d.offset():]; {
	case d.done < size:
		return nil, fmt.Errorf("it has %d of %d bytes", d.done, size)
	case len(trailer) < 4:
		return nil, errTruncated
	case binary.BigEndian.Uint32(trailer) != sum.Sum32():
		return nil, errors.New("its checksum is wrong")
	}
	return d.out[:size:size], nil
}

// bitReader reads bits, lowest first. Beyond the input it reads zeros, which offset then shows.
type bitReader struct {
	in    []byte
	next  int    // the first byte that is not counted in count
	bits  uint64 // the low count bits are available; any above them are valid input too
	count uint
}

// word returns the eight bytes at an offset.
func word(in []byte, offset int) uint64 {
	if offset+8 <= len(in) {
		return binary.LittleEndian.Uint64(in[offset:])
	}
	var w uint64
	for i := len(in) - 1; i >= offset; i-- {
		w = w<<8 | uint64(in[i])
	}
	return w
}

// peek returns at least 56 bits.
func (r *bitReader) peek() uint64 {
	r.bits |= word(r.in, r.next) << r.count
	r.next += int(63-r.count) >> 3
	r.count |= 56
	return r.bits
}

func (r *bitReader) take(n uint) int {
	v := r.peek() & (1<<n - 1)
	r.bits >>= n
	r.count -= n
	return int(v)
}

// offset returns the first byte of which no bit has been taken.
func (r *bitReader) offset() int { return r.next - int(r.count>>3) }

type decoder struct {
	bitReader
	out        []byte
	done, size int

	literals, distances table
}

// block decodes a block, and reports whether it was the last.
func (d *decoder) block() (last bool, err error) {
	last, isStored, err := d.blockHeader()
	if err != nil {
		return last, err
	}
	if !isStored {
		return last, d.symbols()
	}
	data, err := d.stored()
	d.done += copy(d.out[d.done:], data)
	return last, err
}

// blockHeader reads the start of a block (section 3.2.3), and sets up its codes unless it is stored.
func (d *decoder) blockHeader() (last, isStored bool, err error) {
	last = d.take(1) == 1
	switch d.take(2) {
	case 0:
		return last, true, nil
	case 1:
		d.fixedCodes()
		return last, false, nil
	case 2:
		return last, false, d.readCodes()
	}
	return last, false, errCorrupt
}

// stored reads the rest of a stored block, and returns its bytes.
func (d *decoder) stored() ([]byte, error) {
	d.take(d.count & 7)
	length, complement := d.take(16), d.take(16)
	start := d.offset()
	switch {
	case start+length > len(d.in):
		return nil, errTruncated
	case length != complement^0xffff:
		return nil, errCorrupt
	case length > d.size-d.done:
		return nil, errTooLong
	}
	d.bitReader = bitReader{in: d.in, next: start + length}
	return d.in[start : start+length], nil
}

// symbols decodes up to the end of a block.
//
// This is the hot loop. It copies the reader's state into local variables so that
// they stay in registers, and decodes up to three literals for each refill.
func (d *decoder) symbols() error {
	next, bits, count, done := d.next, d.bits, d.count, d.done
	var e entry
	for done <= d.size {
		// A length and a distance take at most 48 bits.
		bits |= word(d.in, next) << (count & 63)
		next += int(63-count) >> 3
		count |= 56
		to := (*[slack]byte)(d.out[done : done+slack])

		e = d.literals[bits&rootMask]
		if e&isLiteral != 0 {
			bits, count = bits>>e.bits(), count-e.bits()
			to[0] = byte(e.value())
			done++
			e = d.literals[bits&rootMask]
			if e&isLiteral != 0 {
				bits, count = bits>>e.bits(), count-e.bits()
				to[1] = byte(e.value())
				done++
				e = d.literals[bits&rootMask]
				if e&isLiteral != 0 {
					bits, count = bits>>e.bits(), count-e.bits()
					to[2] = byte(e.value())
					done++
					continue
				}
			}
			bits |= word(d.in, next) << (count & 63)
			next += int(63-count) >> 3
			count |= 56
			to = (*[slack]byte)(d.out[done : done+slack])
		}
		if e&isBase == 0 {
			e = d.literals.follow(e, bits)
			if e&isBase == 0 {
				bits, count = bits>>e.bits(), count-e.bits()
				if e&isLiteral == 0 {
					break
				}
				to[0] = byte(e.value())
				done++
				continue
			}
		}
		length := e.plusExtra(bits)
		bits, count = bits>>e.bits(), count-e.bits()

		e = d.distances.follow(d.distances[bits&rootMask], bits)
		distance := e.plusExtra(bits)
		bits, count = bits>>e.bits(), count-e.bits()
		if e == 0 || distance > done {
			return errCorrupt
		}
		from := (*[slack]byte)(d.out[done-distance : done-distance+slack])
		done += length
		// Copy 8 bytes at a time. If the match overlaps itself, only the first
		// distance bytes of each copy are right, so the loop advances by that much.
		binary.LittleEndian.PutUint64(to[:], binary.LittleEndian.Uint64(from[:]))
		binary.LittleEndian.PutUint64(to[8:], binary.LittleEndian.Uint64(from[8:]))
		if length > 16 || distance < 8 {
			for i := 0; i < length; i += min(distance, 8) {
				binary.LittleEndian.PutUint64(to[i:], binary.LittleEndian.Uint64(from[i:]))
			}
		}
	}
	d.next, d.bits, d.count, d.done = next, bits, count, done
	switch {
	case done > d.size:
		return errTooLong
	case e&isEnd == 0:
		return errCorrupt
	}
	return nil
}
