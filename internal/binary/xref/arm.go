package xref

import "encoding/binary"

// arm reads 32-bit Arm and Thumb code, which gets an address from a literal pool
// or from MOVW and MOVT, and adds the program counter to it if it must be
// position-independent. See the T32 and A32 encodings in the Arm Architecture
// Reference Manual.
type arm struct{ Target }

// armScan is the state of the scan of one function.
type armScan struct {
	arm
	Code
	refs   []Ref
	values registers
	pools  map[int]bool // offsets of the literals that the code loads
}

func (a arm) scan(refs []Ref, code Code) []Ref {
	s := armScan{arm: a, Code: code, refs: refs, pools: map[int]bool{}}
	for pos := 0; pos+2 <= len(code.Bytes); {
		switch first := uint32(binary.LittleEndian.Uint16(code.Bytes[pos:])); {
		case s.pools[pos]:
			pos += 4
		case code.Thumb && first < 0xe800:
			s.narrow(first, pos)
			pos += 2
		case pos+4 > len(code.Bytes):
			return s.refs
		case code.Thumb:
			s.wide(first, uint32(binary.LittleEndian.Uint16(code.Bytes[pos+2:])), pos)
			pos += 4
		default:
			s.a32(binary.LittleEndian.Uint32(code.Bytes[pos:]), pos)
			pos += 4
		}
	}
	return s.refs
}

// thumbPool returns the offset that a Thumb instruction's literal counts from.
func (s *armScan) thumbPool(pos int) int {
	return int((s.Address+uint64(pos)+4)&^3 - s.Address)
}

// narrow reads a 16-bit Thumb instruction.
func (s *armScan) narrow(in uint32, pos int) {
	switch {
	case in&0xf800 == 0x4800: // LDR of a literal
		s.literal(in>>8&7, s.thumbPool(pos)+int(in&0xff)*4)
	case in&0xff78 == 0x4478: // ADD Rd, PC
		s.addPC(in>>4&8|in&7, pos+4)
	}
}

// wide reads the two halves of a 32-bit Thumb instruction.
func (s *armScan) wide(first, second uint32, pos int) {
	constant := first&15<<12 | first>>10&1<<11 | second>>12&7<<8 | second&0xff
	switch {
	case first == 0xf8df: // LDR.W of a literal
		s.literal(second>>12, s.thumbPool(pos)+int(second&0xfff))
	case second&0x8000 != 0: // a branch
	case first&0xfbf0 == 0xf240: // MOVW
		s.values.set(second>>8&15, uint64(constant))
	case first&0xfbf0 == 0xf2c0: // MOVT
		s.top(second>>8&15, constant)
	}
}

func (s *armScan) a32(in uint32, pos int) {
	result, constant := in>>12&15, in>>4&0xf000|in&0xfff
	switch {
	case in&0x0fff0000 == 0x059f0000: // LDR of a literal
		s.literal(result, pos+8+int(in&0xfff))
	case in&0x0ff00000 == 0x03000000: // MOVW
		s.values.set(result, uint64(constant))
	case in&0x0ff00000 == 0x03400000: // MOVT
		s.top(result, constant)
	case in&0x0fff0ff0 == 0x008f0000: // ADD Rd, PC, Rm
		s.addPC(in&15, pos+8)
	}
}

func (s *armScan) literal(register uint32, at int) {
	if at+4 <= len(s.Bytes) {
		s.pools[at] = true
		s.load(register, uint64(s.ByteOrder.Uint32(s.Bytes[at:])))
	}
}

// top sets the upper half of a register, as MOVT does.
func (s *armScan) top(register, constant uint32) {
	s.load(register, uint64(constant)<<16|s.values.value[register]&0xffff)
}

func (s *armScan) load(register uint32, value uint64) {
	s.values.set(register, value)
	if s.Fixed {
		s.refs = append(s.refs, Ref{value, Pointer})
	}
}

// addPC completes a position-independent address. The program counter reads as pos.
func (s *armScan) addPC(register uint32, pos int) {
	if s.values.known>>register&1 == 1 {
		s.refs = append(s.refs, Ref{uint64(uint32(s.values.value[register] + s.Address + uint64(pos))), Pointer})
		s.values.forget(register)
	}
}
