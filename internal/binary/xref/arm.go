package xref

import (
	"encoding/binary"
	"math/bits"

	"github.com/binsize/binsize/internal/binary/isa"
)

// The registers that the scan treats specially.
const (
	armStackPointer = 13
	armPC           = 15
	// armCallerSaved has a bit for r0 to r3, r12 and lr.
	armCallerSaved = 0x500f
)

// thumbBit is set in the address of a Thumb function, also where it is the target of a call.
const thumbBit = 1

// arm is the state of the scan of one function of A32 or Thumb code. Such code
// gets an address from a literal pool, or from MOVW and MOVT. Position-independent
// code gets a distance that way, and adds the program counter to it. See the T32
// and A32 encodings in the Arm Architecture Reference Manual.
type arm struct {
	*Scanner
	pos, end int // of the instruction
	// conditional is how many instructions are left in the current IT block.
	conditional int
	// constants are the values that the code has loaded. A known register holds an index in it.
	constants []armConstant
	// got is the last address that the code has used as the base of its GOT, or 0.
	got uint32
}

// armConstant is a 32-bit value that an instruction has put in a register.
type armConstant struct {
	value      uint32
	pos, field int
	role       armRole
}

// armRole is what the code has shown a constant to be.
type armRole uint8

const (
	armUnknown  armRole = iota // a number, or in a binary with a fixed address, perhaps an address
	armLowHalf                 // the result of MOVW, which MOVT may complete
	armDistance                // a distance from the program counter or the GOT
	armComputed                // the sum of a distance and the program counter
)

func scanArm(s *Scanner) {
	code := s.code.Bytes
	s.flow.reset(len(code))
	a := arm{Scanner: s}
	for ; a.pos+2 <= len(code); a.pos = a.end {
		if size := a.literals[a.pos]; size > 0 {
			a.end = a.pos + size
			a.stop(a.end)
			continue
		}
		a.end = a.pos + 4
		if s.code.Thumb {
			a.end = a.pos + isa.ThumbLength(code[a.pos:])
		}
		if a.end > len(code) {
			break
		}
		if a.end == a.pos+4 && a.literals[a.pos+2] > 0 { // It is padding before a literal.
			a.end = a.pos + 2
			continue
		}
		s.flow.arrive(a.pos)
		a.instruction()
	}
	for _, c := range a.constants {
		if c.role == armUnknown && s.target.Fixed {
			s.add(uint64(c.value), c.pos, c.field, Address, true)
		}
	}
}

func (a *arm) instruction() {
	in := a.code.Bytes[a.pos:]
	if !a.code.Thumb {
		a.a32(binary.LittleEndian.Uint32(in))
		return
	}
	always := a.conditional == 0
	a.conditional = max(a.conditional-1, 0)
	first := uint32(binary.LittleEndian.Uint16(in))
	if a.end == a.pos+2 {
		a.narrow(first, always)
	} else {
		a.wide(first, uint32(binary.LittleEndian.Uint16(in[2:])), always)
	}
}

// pc returns the value that the instruction reads from the program counter.
func (a *arm) pc() uint64 {
	if a.code.Thumb {
		return a.address(a.pos) + 4
	}
	return a.address(a.pos) + 8
}

// narrow reads a 16-bit Thumb instruction. always says that it is not in an IT block.
func (a *arm) narrow(in uint32, always bool) {
	low, middle, high := in&7, bitField(in, 5, 3), bitField(in, 10, 8)
	anyRegister := in>>4&8 | low
	switch {
	case in&0xf800 == 0x4800: // LDR of a literal
		a.literal(high, a.pc()&^3+uint64(in&0xff)*4)
	case in&0xf800 == 0xa000: // ADR
		a.takeAddress(high, a.pc()&^3+uint64(in&0xff)*4)
	case in&0xff78 == 0x4478: // ADD Rd, PC
		a.addPC(anyRegister, anyRegister)
	case in&0xfe00 == 0x5800: // LDR Rt, [Rn, Rm]
		a.loadIndexed(low, middle, bitField(in, 8, 6))
	case in&0xff80 == 0x4780: // BLX of a register
		a.mayReturn(a.end)
		a.flow.known &^= armCallerSaved
	case in == 0x4778: // BX PC, with which a veneer switches to A32
		a.code.Thumb, a.end = false, a.pos+4
	case in&0xff80 == 0x4700, in&0xff00 == 0xbd00, in&0xfd87 == 0x4487: // BX, POP of the PC, and MOV or ADD to it
		a.leave(always)
	case in&0xff00 == 0x4600: // MOV
		a.flow.move(anyRegister, bitField(in, 6, 3))
	case in&0xffc0 == 0x0000: // MOVS
		a.flow.move(low, middle)
	case in&0xf800 == 0x9000: // STR to the stack
		a.flow.store(high, armStackPointer, uint64(in&0xff)*4)
	case in&0xf800 == 0x9800: // LDR from the stack
		a.flow.load(high, armStackPointer, uint64(in&0xff)*4)
	case in&0xff00 == 0xde00: // UDF
		a.stop(a.end)
	case in&0xff00 == 0xdf00, in&0xff00 == 0xbe00: // SVC and BKPT
		a.mayReturn(a.end)
	case in&0xf000 == 0xd000: // a conditional branch
		a.branch(a.pc()+signed(in, 8)<<1, a.pos)
	case in&0xf800 == 0xe000: // B
		a.jumpTo(a.pc()+signed(in, 11)<<1, always)
	case in&0xf500 == 0xb100: // CBZ and CBNZ
		a.branch(a.pc()+uint64(in>>9&1<<6|bitField(in, 7, 3)<<1), a.pos)
	case in&0xff00 == 0xbf00 && in&15 != 0: // IT
		a.conditional = 4 - bits.TrailingZeros32(in&15)
	case in < 0x2000, in&0xe800 == 0x6800, in&0xf800 == 0x8800: // shifts, ADD, SUB and loads
		a.flow.forget(low)
	case in&0xf800 == 0x2000, in&0xf000 == 0x3000, in&0xf800 == 0xa800: // MOVS, ADDS and SUBS of a constant, ADD to SP
		a.flow.forget(high)
	}
}

// wide reads the two halves of a 32-bit Thumb instruction.
func (a *arm) wide(first, second uint32, always bool) {
	if first&0xf800 == 0xf000 && second&0x8000 != 0 {
		a.wideBranch(first, second, always)
		return
	}
	base, loaded, result := first&15, second>>12, bitField(second, 11, 8)
	constant12 := first>>10&1<<11 | bitField(second, 14, 12)<<8 | second&0xff
	adds := first&0x80 != 0
	switch {
	case first&0xff7f == 0xf85f: // LDR of a literal
		a.literal(loaded, offsetBy(a.pc()&^3, second&0xfff, adds))
		if loaded == armPC {
			a.leave(always)
		}
	case first&0xff7f == 0xe95f: // LDRD of a literal
		a.constantData(offsetBy(a.pc()&^3, second&0xff*4, adds), 8)
	case first&0xff3f == 0xed1f && second&0x0e00 == 0x0a00: // VLDR of a literal
		a.constantData(offsetBy(a.pc()&^3, second&0xff*4, adds), 4<<(second>>8&1))
	case first&0xfbff == 0xf20f, first&0xfbff == 0xf2af: // ADR
		a.takeAddress(result, offsetBy(a.pc()&^3, constant12, !adds))
	case first&0xfbf0 == 0xf240: // MOVW
		a.load(result, armConstant{base<<12 | constant12, a.pos, a.pos, armLowHalf})
	case first&0xfbf0 == 0xf2c0: // MOVT
		a.setTop(result, base<<12|constant12)
	case first == 0xe8df && second&0xffe0 == 0xf000: // TBB and TBH
		a.branchTable(1 << (second >> 4 & 1))
	case first&0xff70 == 0xf850 && loaded == armPC: // LDR to the PC
		if base != armStackPointer && !adds {
			a.addressTable(a.end + int(-a.address(a.end)%4))
		}
		a.leave(always)
	case first&0xfe50 == 0xe810 && second&0x8000 != 0: // LDM to the PC
		a.leave(always)
	case first&0xfff0 == 0xf850 && second&0x0ff0 == 0: // LDR Rt, [Rn, Rm]
		a.loadIndexed(loaded, base, second&15)
	case first == 0xf8cd: // STR to the stack
		a.flow.store(loaded, armStackPointer, uint64(second&0xfff))
	case first == 0xf8dd: // LDR from the stack
		a.flow.load(loaded, armStackPointer, uint64(second&0xfff))
	case first&0xfe10 == 0xf810: // other loads
		a.flow.forget(loaded)
	case first&0xf800 == 0xf000, first&0xfe00 == 0xea00, first&0xfe00 == 0xfa00: // arithmetic
		a.flow.forget(result)
	}
}

func (a *arm) wideBranch(first, second uint32, always bool) {
	sign, j1, j2 := first>>10&1, second>>13&1, second>>11&1
	distance := signed(sign<<24|(j1^sign^1)<<23|(j2^sign^1)<<22|first&0x3ff<<12|second&0x7ff<<1, 25)
	switch second & 0x5000 {
	case 0x5000: // BL
		a.callTo(a.pc() + distance | thumbBit)
	case 0x4000: // BLX
		a.callTo(a.pc()&^3 + distance)
	case 0x1000: // B
		a.jumpTo(a.pc()+distance, always)
	default:
		if bitField(first, 9, 7) != 7 { // a conditional branch, and not a system instruction
			a.branch(a.pc()+signed(sign<<20|j2<<19|j1<<18|first&0x3f<<12|second&0x7ff<<1, 21), a.pos)
		}
	}
}

func (a *arm) a32(in uint32) {
	const conditionAlways, unconditional = 14, 15
	base, result, last := bitField(in, 19, 16), bitField(in, 15, 12), in&15
	always, adds := in>>28 == conditionAlways, in>>23&1 == 1
	switch {
	case in&0xfe000000 == 0xfa000000: // BLX
		a.callTo(a.pc() + signed(in<<2|in>>23&2, 26) | thumbBit)
	case in>>28 == unconditional:
	case in&0x0f000000 == 0x0b000000: // BL
		a.callTo(a.pc() + signed(in<<2, 26))
	case in&0x0f000000 == 0x0a000000: // B
		a.jumpTo(a.pc()+signed(in<<2, 26), always)
	case in&0x0f7f0000 == 0x051f0000: // LDR of a literal
		a.literal(result, offsetBy(a.pc(), in&0xfff, adds))
		if result == armPC {
			a.leave(always)
		}
	case in&0x0f7f00f0 == 0x014f00d0: // LDRD of a literal
		a.constantData(offsetBy(a.pc(), in>>4&0xf0|last, adds), 8)
	case in&0x0f3f0e00 == 0x0d1f0a00: // VLDR of a literal
		a.constantData(offsetBy(a.pc(), in&0xff*4, adds), 4<<(in>>8&1))
	case in&0x0fff0000 == 0x028f0000, in&0x0fff0000 == 0x024f0000: // ADR
		a.takeAddress(result, offsetBy(a.pc(), bits.RotateLeft32(in&0xff, -2*int(bitField(in, 11, 8))), adds))
	case in&0x0ff00000 == 0x03000000: // MOVW
		a.load(result, armConstant{base<<12 | in&0xfff, a.pos, a.pos, armLowHalf})
	case in&0x0ff00000 == 0x03400000: // MOVT
		a.setTop(result, base<<12|in&0xfff)
	case in&0x0fff0ff0 == 0x008f0000: // ADD Rd, PC, Rm
		a.addPC(result, last)
		if result == armPC {
			a.leave(always)
		}
	case in&0x0ff00fff == 0x0080000f: // ADD Rd, Rn, PC
		a.addPC(result, base)
	case in&0x0fff0ff0 == 0x079f0000: // LDR Rt, [PC, Rm]
		a.addPC(result, last)
		a.flow.forget(result)
	case in&0x0ffffff0 == 0x079ff100: // LDR PC, [PC, Rm, LSL #2]
		a.addressTable(a.pos + 8)
		a.leave(always)
	case in&0x0ff00ff0 == 0x07900000: // LDR Rt, [Rn, Rm]
		a.loadIndexed(result, base, last)
	case in&0x0ffffff0 == 0x012fff30, in&0x0f000000 == 0x0f000000: // BLX of a register, and SVC
		a.mayReturn(a.end)
		a.flow.known &^= armCallerSaved
	case in&0x0ffffff0 == 0x012fff10, in&0x0e108000 == 0x08108000, in&0x0c10f000 == 0x0410f000,
		in&0x0feff000 == 0x01a0f000, in&0x0ff000f0 == 0x07f000f0: // BX; LDM, LDR or MOV to the PC; and UDF
		a.leave(always)
	case in&0x0fff0ff0 == 0x01a00000: // MOV
		a.flow.move(result, last)
	case in&0x0fff0000 == 0x058d0000: // STR to the stack
		a.flow.store(result, armStackPointer, uint64(in&0xfff))
	case in&0x0fff0000 == 0x059d0000: // LDR from the stack
		a.flow.load(result, armStackPointer, uint64(in&0xfff))
	case in&0x0c100000 == 0x04100000, in&0x0c000000 == 0 && in&0x01900000 != 0x01100000 && in&0x02100090 != 0x90: // loads and arithmetic
		a.flow.forget(result)
	}
}

func offsetBy(address uint64, offset uint32, adds bool) uint64 {
	if adds {
		return address + uint64(offset)
	}
	return address - uint64(offset)
}

func (a *arm) callTo(to uint64) {
	a.call(to, a.pos, a.pos, a.end)
	a.flow.known &^= armCallerSaved
}

func (a *arm) jumpTo(to uint64, always bool) {
	a.branch(to, a.pos)
	if always {
		a.stop(a.end)
	}
}

// leave records a return or an indirect jump.
func (a *arm) leave(always bool) {
	if always {
		a.stop(a.end)
	}
}

// markData keeps the scan from reading some later bytes of the function as instructions.
func (a *arm) markData(at, size int) {
	if at >= a.end {
		a.literals[at] = max(a.literals[at], size)
		a.step(StepLiteral, a.pos, a.address(at))
	}
}

// constantData records the load of a floating-point or 64-bit literal.
func (a *arm) constantData(address uint64, size int) {
	if at, inside := a.offset(address); inside {
		a.markData(at, size)
	} else {
		a.add(address, a.pos, a.pos, Access, false)
	}
}

// takeAddress records an ADR. Within the function it leads to a 64-bit literal, a table or a label.
func (a *arm) takeAddress(register uint32, address uint64) {
	a.flow.forget(register)
	at, inside := a.offset(address)
	if !inside {
		a.add(address, a.pos, a.pos, Address, false)
		return
	}
	if next := a.code.Bytes[a.end:]; a.code.Thumb && len(next) >= 2 && uint32(binary.LittleEndian.Uint16(next)) == 0xe9d0|register { // LDRD
		a.markData(at, 8)
	} else {
		a.addressTable(at)
	}
}

// literal records the load of a word from a literal pool.
func (a *arm) literal(register uint32, address uint64) {
	at, inside := a.offset(address)
	if !inside || at+4 > len(a.code.Bytes) {
		a.add(address, a.pos, a.pos, Literal, false)
		a.flow.forget(register)
		return
	}
	a.markData(at, 4)
	a.load(register, armConstant{a.target.ByteOrder.Uint32(a.code.Bytes[at:]), a.pos, at, armUnknown})
}

func (a *arm) load(register uint32, c armConstant) {
	a.flow.set(register, uint64(len(a.constants)))
	a.constants = append(a.constants, c)
}

// constantIn returns the constant that a register holds, or nil.
func (a *arm) constantIn(register uint32) *armConstant {
	if index, ok := a.flow.get(register); ok {
		return &a.constants[index]
	}
	return nil
}

// setTop sets the upper half of a register, as MOVT does.
func (a *arm) setTop(register, half uint32) {
	if c := a.constantIn(register); c != nil && c.role == armLowHalf {
		a.load(register, armConstant{half<<16 | c.value, c.pos, a.pos, armUnknown})
	} else {
		a.flow.forget(register)
	}
}

// addPC completes a position-independent address.
func (a *arm) addPC(result, register uint32) {
	c := a.constantIn(register)
	if c == nil || c.role == armComputed {
		a.flow.forget(result)
		return
	}
	c.role = armDistance
	address := c.value + uint32(a.pc())
	a.add(uint64(address), a.pos, c.field, Address, false)
	a.load(result, armConstant{address, a.pos, c.field, armComputed})
}

// loadIndexed records a load from the sum of two registers, which is how GCC's code reads the GOT.
func (a *arm) loadIndexed(result, baseRegister, indexRegister uint32) {
	base, index := a.constantIn(baseRegister), a.constantIn(indexRegister)
	a.flow.forget(result)
	if index == nil || index.role == armComputed || index.role == armLowHalf {
		return
	}
	if base != nil && base.role == armComputed {
		a.got = base.value
	}
	const maxGOTSize = 1 << 20
	if a.got != 0 && index.value < maxGOTSize && index.value%4 == 0 {
		index.role = armDistance
		a.add(uint64(a.got+index.value), a.pos, index.field, Access, base == nil)
	}
}

// branchTable skips the table that follows TBB or TBH. The table has no stated
// length, but it ends before the first of its targets.
func (a *arm) branchTable(entrySize int) {
	code := a.code.Bytes
	end := len(code)
	at := a.end
	for ; at+entrySize <= end; at += entrySize {
		halfwords := int(code[at])
		if entrySize == 2 {
			halfwords = int(a.target.ByteOrder.Uint16(code[at:]))
		}
		target := a.end + 2*halfwords
		if target <= at || target >= len(code) {
			break
		}
		end = min(end, target)
		a.branch(a.address(target), a.pos)
	}
	if at > a.end {
		a.literals[a.end] = at + at%2 - a.end
	}
	a.end = at + at%2
	a.switchJump(a.end)
}

// addressTable skips a jump table of words at an offset, if there is one. Each
// word is an address in the function, or the distance to one from the table.
func (a *arm) addressTable(start int) {
	code := a.code.Bytes
	at := start
	for ; start >= a.end && at+4 <= len(code) && a.literals[at] == 0; at += 4 {
		word := a.target.ByteOrder.Uint32(code[at:])
		target, inside := a.offset(uint64(word &^ 1))
		if !inside {
			target, inside = a.offset(uint64((uint32(a.address(start)) + word) &^ 1))
		}
		if !inside {
			break
		}
		a.markData(at, 4)
		a.tableWords = append(a.tableWords, at)
		a.branch(a.address(target), a.pos)
	}
}
