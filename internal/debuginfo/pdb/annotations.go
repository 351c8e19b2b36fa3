package pdb

// The binary annotations of an inline site, which cvinfo.h calls BA_OP_.
const (
	opEnd           = 0
	opOffset        = 1
	opPart          = 2
	opAdvance       = 3
	opLength        = 4
	opFile          = 5
	opLine          = 6
	opAdvanceLine   = 11
	opLengthAdvance = 12
)

// siteRange is a range of an inlined call that comes from one line.
type siteRange struct {
	span
	file uint32
	line int32
}

// annotations is the program that gives an inline site its code and lines.
type annotations []byte

// number reads one, two or four bytes, high first; the leading bits say how many.
func (a *annotations) number() uint32 {
	switch b := *a; {
	case len(b) >= 1 && b[0] < 0x80:
		*a = b[1:]
		return uint32(b[0])
	case len(b) >= 2 && b[0] < 0xc0:
		*a = b[2:]
		return uint32(b[0]&0x3f)<<8 | uint32(b[1])
	case len(b) >= 4 && b[0] < 0xe0:
		*a = b[4:]
		return uint32(b[0]&0x1f)<<24 | uint32(b[1])<<16 | uint32(b[2])<<8 | uint32(b[3])
	}
	*a = nil
	return opEnd
}

// signed undoes the encoding that keeps the sign in the lowest bit.
func signed(v uint32) int32 {
	if v&1 != 0 {
		return -int32(v >> 1)
	}
	return int32(v >> 1)
}

// part returns the main code of a procedure for 0, and then each separated part.
func (p *procedure) part(n uint32) span {
	switch {
	case n == 0:
		return p.span
	case uint64(n) <= uint64(len(p.separated)):
		return p.separated[n-1]
	}
	return span{}
}

// rangeDecoder runs annotations. Each advance starts a range, which lasts until
// the next one starts unless it is given a length.
type rangeDecoder struct {
	ranges []siteRange
	part   span
	offset uint32 // in the part
	file   uint32
	line   int32

	open    bool
	pending siteRange // the open range; its lo is an offset
}

func (d *rangeDecoder) start(advance uint32) {
	d.offset += advance
	d.end(d.offset)
	d.open, d.pending = true, siteRange{span{lo: d.offset}, d.file, sourceLine(d.line)}
}

func (d *rangeDecoder) end(offset uint32) {
	r := d.pending
	r.hi = min(offset, d.part.hi-d.part.lo)
	if d.open && !r.empty() {
		r.lo, r.hi = d.part.lo+r.lo, d.part.lo+r.hi
		d.ranges = append(d.ranges, r)
	}
	d.open = false
}

// appendRanges appends the code of an inline site of p, whose function's text starts at origin.
func appendRanges(ranges []siteRange, p *procedure, s *site, origin inlinee) []siteRange {
	d := rangeDecoder{ranges: ranges, part: p.part(s.part), file: origin.file, line: origin.line}
	a := annotations(s.annotations)
	for op := a.number(); op != opEnd; op = a.number() {
		switch operand := a.number(); op {
		case opOffset:
			d.offset = operand
		case opPart:
			d.end(d.part.hi - d.part.lo)
			d.part, d.offset = p.part(operand), 0
		case opAdvance:
			d.start(operand)
		case opLength:
			d.offset += operand
			d.end(d.offset)
		case opFile:
			d.file = operand
		case opLine:
			d.line += signed(operand)
		case opAdvanceLine:
			d.line += signed(operand >> 4)
			d.start(operand & 15)
		case opLengthAdvance: // unlike opLength, its length does not move the offset
			d.start(a.number())
			d.end(d.offset + operand)
		}
	}
	return d.ranges
}
