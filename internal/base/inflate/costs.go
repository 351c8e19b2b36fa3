package inflate

import (
	"fmt"

	"github.com/binsize/binsize/internal/base/memory"
)

const (
	// cellBytes of output share one count. They take at most 64 bits, so the count fits in a byte.
	cellBytes = 4
	// cellsPerSum is the distance between the running sums that are kept.
	cellsPerSum = 64
)

// Costs says how many bits of a DEFLATE stream produce each part of its output.
// A literal's bits go to its byte, and a match's are spread over the bytes that it
// copies. The headers of blocks belong to no byte, and are left out.
type Costs struct {
	size  int
	cells []uint8
	sums  []int64 // of all the cells before each multiple of cellsPerSum
}

// Measure returns the costs of a raw DEFLATE stream that inflates to size bytes. It does not
// produce those bytes, so it does not need the dictionary that the stream may refer to.
func Measure(stream []byte, size int) (*Costs, error) {
	c := &Costs{size: size, cells: memory.Zeros[uint8](size/cellBytes + 1)}
	d := &decoder{bitReader: bitReader{in: stream}, size: size}
	for last := false; !last; {
		var err error
		last, err = d.measureBlock(c)
		if d.offset() > len(stream) {
			err = errTruncated
		}
		if err != nil {
			return nil, fmt.Errorf("at %#x: %w", min(d.offset(), len(stream)), err)
		}
	}
	if d.done < size {
		return nil, fmt.Errorf("it has %d of %d bytes", d.done, size)
	}
	c.sums = make([]int64, len(c.cells)/cellsPerSum+1)
	for i := 1; i < len(c.sums); i++ {
		c.sums[i] = c.sums[i-1] + sum(c.cells[(i-1)*cellsPerSum:i*cellsPerSum])
	}
	return c, nil
}

// Before returns the bits that produce the output before an offset.
func (c *Costs) Before(offset int) int64 {
	cell := offset / cellBytes
	bits := c.sums[cell/cellsPerSum] + sum(c.cells[cell-cell%cellsPerSum:cell])
	if within := offset % cellBytes; within > 0 {
		cellSize := min(cellBytes, c.size-cell*cellBytes)
		bits += int64(int(c.cells[cell]) * within / cellSize)
	}
	return bits
}

func sum(cells []uint8) (bits int64) {
	for _, n := range cells {
		bits += int64(n)
	}
	return bits
}

// spread divides bits evenly among the length bytes at start.
func (c *Costs) spread(start, length, bits uint) {
	const fraction = 16 // binary places
	perByte := uint(uint32(bits<<fraction) / uint32(length))
	cell, given := start/cellBytes, uint(0)
	for covered := cellBytes - start%cellBytes; covered < length; covered += cellBytes {
		due := covered * perByte >> fraction
		c.cells[cell] += uint8(due - given)
		given = due
		cell++
	}
	c.cells[cell] += uint8(bits - given)
}

// measureBlock is [decoder.block] for costs.
func (d *decoder) measureBlock(c *Costs) (last bool, err error) {
	last, isStored, err := d.blockHeader()
	if err != nil {
		return last, err
	}
	if !isStored {
		return last, d.measureSymbols(c)
	}
	data, err := d.stored()
	for range data {
		c.cells[d.done/cellBytes] += 8
		d.done++
	}
	return last, err
}

// measureSymbols is [decoder.symbols] for costs.
func (d *decoder) measureSymbols(c *Costs) error {
	next, bits, count := d.next, d.bits, d.count
	done, size := uint(d.done), uint(d.size)
	var e entry
	for {
		// A length and a distance take at most 48 bits.
		bits |= word(d.in, next) << (count & 63)
		next += int(63-count) >> 3
		count |= 56

		e = d.literals.follow(d.literals[bits&rootMask], bits)
		if e&isLiteral != 0 && done < size {
			bits, count = bits>>e.bits(), count-e.bits()
			c.cells[done/cellBytes] += uint8(e.bits())
			done++
			continue
		}
		length := uint(e.plusExtra(bits))
		bits, count = bits>>e.bits(), count-e.bits()
		if e&isBase == 0 || length > size-done {
			break
		}
		distance := d.distances.follow(d.distances[bits&rootMask], bits)
		if distance == 0 {
			return errCorrupt
		}
		bits, count = bits>>distance.bits(), count-distance.bits()
		c.spread(done, length, e.bits()+distance.bits())
		done += length
	}
	d.next, d.bits, d.count, d.done = next, bits, count, int(done)
	switch {
	case e&isEnd != 0:
		return nil
	case e == 0:
		return errCorrupt
	}
	return errTooLong
}
