package inflate

import "math/bits"

const (
	maxCodeBits = 15
	// rootBits of the input index a table. A longer code goes on in a subtable.
	rootBits = 11
	rootMask = 1<<rootBits - 1
	subBits  = maxCodeBits - rootBits
)

// entry says what a code stands for. Zero marks an invalid code.
//
//	bits 0-7    the length of the code plus its extra bits
//	bits 8-11   the length of the code alone
//	bits 12-15  flags
//	bits 16-31  a value
type entry uint32

const (
	isLiteral  entry = 1 << 12
	isBase     entry = 1 << 13 // of a length or a distance, to which the extra bits are added
	isEnd      entry = 1 << 14
	isSubtable entry = 1 << 15 // the value is its index
)

func (e entry) bits() uint { return uint(e & 63) }
func (e entry) value() int { return int(e >> 16) }

// plusExtra returns the value plus the extra bits that follow the code in the input.
func (e entry) plusExtra(input uint64) int { return e.value() + int(input&(1<<e.bits()-1)>>(e>>8&15)) }

// table is large enough for a subtable for each symbol. Its size is a power of two,
// so that masking an index replaces a bounds check.
type table [1 << 13]entry

// follow returns the entry of a code, given the one that its first bits select.
func (t *table) follow(e entry, input uint64) entry {
	if e&isSubtable != 0 {
		e = t[(e.value()+int(input>>rootBits&(1<<subBits-1)))&(len(t)-1)]
	}
	return e
}

// build fills the table with the canonical code of section 3.2.2, and reports whether the lengths allow one.
func (t *table) build(lengths []uint8, meanings []entry) bool {
	var counts, next [maxCodeBits + 1]int
	for _, n := range lengths {
		counts[n]++
	}
	for n, code := 1, 0; n <= maxCodeBits; n++ {
		next[n] = code
		code += counts[n]
		if code > 1<<n {
			return false
		}
		code <<= 1
	}
	clear(t[:1<<rootBits])
	free := 1 << rootBits
	for symbol, n := range lengths {
		if n == 0 {
			continue
		}
		code := int(bits.Reverse16(uint16(next[n])) >> (16 - n))
		next[n]++
		part, stride := t[:1<<rootBits], 1<<n
		if n > rootBits {
			link := &t[code&rootMask]
			if *link == 0 {
				*link = entry(free)<<16 | isSubtable
				clear(t[free:][:1<<subBits])
				free += 1 << subBits
			}
			part, code, stride = t[link.value():][:1<<subBits], code>>rootBits, stride>>rootBits
		}
		meaning := meanings[symbol]
		if meaning != 0 {
			meaning += entry(n)<<8 + entry(n)
		}
		for ; code < len(part); code += stride {
			part[code] = meaning
		}
	}
	return true
}

// The meanings of the symbols (section 3.2.5). The last two of each never occur.
var literalMeanings, distanceMeanings = func() (literals [288]entry, distances [32]entry) {
	for i := range 256 {
		literals[i] = entry(i)<<16 | isLiteral
	}
	literals[256] = isEnd
	bases := func(to []entry, base, group int) {
		for i := range to {
			extra := max(0, i/group-1)
			to[i] = entry(base)<<16 | isBase | entry(extra)
			base += 1 << extra
		}
	}
	bases(literals[257:285], 3, 4)
	literals[285] = 258<<16 | isBase
	bases(distances[:30], 1, 2)
	return literals, distances
}()

// fixedCodes sets up the codes of section 3.2.6.
func (d *decoder) fixedCodes() {
	var lengths [288 + 32]uint8
	for i := range lengths {
		switch {
		case i >= 288:
			lengths[i] = 5
		case i < 144 || i >= 280:
			lengths[i] = 8
		case i < 256:
			lengths[i] = 9
		default:
			lengths[i] = 7
		}
	}
	d.literals.build(lengths[:288], literalMeanings[:])
	d.distances.build(lengths[288:], distanceMeanings[:])
}

var codeLengthOrder = [19]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// readCodes reads the codes at the start of a block (section 3.2.7).
func (d *decoder) readCodes() error {
	literals, distances := d.take(5)+257, d.take(5)+1
	var header [19]uint8
	for _, symbol := range codeLengthOrder[:d.take(4)+4] {
		header[symbol] = uint8(d.take(3))
	}
	if !d.literals.build(header[:], literalMeanings[:]) {
		return errCorrupt
	}
	lengths := make([]uint8, 0, 288+32+138)
	for len(lengths) < literals+distances {
		e := d.literals[d.peek()&rootMask]
		d.take(e.bits())
		length, times := uint8(e.value()), 1
		switch {
		case e == 0, length == 16 && len(lengths) == 0:
			return errCorrupt
		case length == 16:
			length, times = lengths[len(lengths)-1], 3+d.take(2)
		case length == 17:
			length, times = 0, 3+d.take(3)
		case length == 18:
			length, times = 0, 11+d.take(7)
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	if len(lengths) > literals+distances ||
		!d.literals.build(lengths[:literals], literalMeanings[:]) || !d.distances.build(lengths[literals:], distanceMeanings[:]) {
		return errCorrupt
	}
	return nil
}
