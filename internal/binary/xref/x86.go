package xref

import (
	"encoding/binary"

	"github.com/binsize/binsize/internal/binary/isa"
)

// The opcodes that the scan looks at.
const (
	opAdd          = 0x01
	opAddEAX       = 0x05
	opSubtractEAX  = 0x2d
	opCompareEAX   = 0x3d
	opLoadSigned   = 0x63
	opPush         = 0x68
	opShortJumpIf  = 0x70 // the first of sixteen, one for each condition
	opArithmetic   = 0x81 // the ModR/M byte's register field says which
	opStore        = 0x89
	opLoad         = 0x8b
	opLEA          = 0x8d
	opMoveAddress  = 0xa0 // the first of four that load or store the accumulator
	opMoveRegister = 0xb8 // the first of eight, one for each register
	opReturnPop    = 0xc2
	opReturn       = 0xc3
	opMoveMemory   = 0xc7
	opFarReturn    = 0xcb
	opBreakpoint   = 0xcc
	opInterrupt    = 0xcd
	opIRET         = 0xcf
	opCall         = 0xe8
	opJump         = 0xe9
	opShortJump    = 0xeb
	opHalt         = 0xf4
	opIndirect     = 0xff // the ModR/M byte's register field says which
	opSyscall      = isa.X86TwoByte + 0x05
	opUD2          = isa.X86TwoByte + 0x0b
	opNOP          = isa.X86TwoByte + 0x1f
	opJumpIf       = isa.X86TwoByte + 0x80 // the first of sixteen, one for each condition
	opUD1          = isa.X86TwoByte + 0xb9
)

// The values of the register field that extend opArithmetic and opIndirect.
const (
	fieldAdd      = 0
	fieldSubtract = 5
	fieldCompare  = 7
	fieldCall     = 2
	fieldJump     = 4
)

// The numbers of two registers.
const (
	stackPointer = 4
	framePointer = 5
)

// x86 is the state of the scan of one function of 32-bit or 64-bit code.
type x86 struct {
	*Scanner
	in       isa.X86Instruction
	pos, end int // of the instruction
	// limit is where the instructions end. Microsoft's compiler puts jump tables after them.
	limit int
	got   gotUse
	// imageBase has a bit for each register that 64-bit code has put the anchor in.
	imageBase uint16
}

func scanX86(s *Scanner) {
	code := s.code.Bytes
	x := x86{Scanner: s, limit: len(code)}
	for ; x.pos < x.limit; x.pos = x.end {
		valid := x.in.Decode(code[x.pos:], s.target.Set.Bits)
		x.end = x.pos + x.in.Length
		if x.end > x.limit {
			break
		}
		if !valid {
			continue
		}
		if x.in.DisplacementSize == 4 {
			x.memoryOperand()
		}
		x.opcode()
	}
	if x.limit < len(code) {
		s.lastStop = len(code)
	}
	for at := x.limit; at+4 <= len(code); at += 4 {
		s.tableWords = append(s.tableWords, at)
	}
}

// opcode handles the instructions that change the flow of control or have an address as their immediate.
func (x *x86) opcode() {
	op, field := x.in.Opcode, x.end-x.in.ImmediateSize
	switch op {
	case opLoadSigned:
		if x.in.HasSIB && x.in.SIB>>6 == 2 {
			x.table.load(x.register(), uint32(x.in.SIB&7|x.in.REX&1<<3))
		}
	case opAdd:
		if x.in.ModRM >= 0xc0 {
			x.table.sum(x.refs, x.register(), x.otherRegister())
		}
	case opStore, opLoad:
		if x.got != (gotUse{}) {
			x.moveGOT()
		}
	case opCall:
		x.call(x.branchTarget(), x.pos, field, x.end)
	case opJump, opShortJump:
		x.directJump(field)
		x.endBlock(StepLeave, x.end)
	case opReturn, opReturnPop, opFarReturn, opIRET, opHalt, opUD1, opUD2:
		x.endBlock(StepLeave, x.end)
	case opBreakpoint:
		if x.lastStop != x.pos && x.code.Bytes[max(x.pos-1, 0)] != opBreakpoint { // Otherwise it is padding.
			x.endBlock(StepLeave, x.end)
		}
	case opSyscall, opInterrupt:
		x.mayReturn(x.end)
	case opIndirect:
		switch x.in.Register() {
		case fieldCall:
			x.mayReturn(x.end)
			x.table.jump(x.refs, x.otherRegister())
		case fieldJump:
			x.indirectJump()
			x.table.jump(x.refs, x.otherRegister())
		}
	default:
		if op&^15 == opShortJumpIf || op&^15 == opJumpIf {
			x.directJump(field)
		} else if x.in.ImmediateSize >= 4 {
			x.immediate(field)
		}
	}
}

// register returns the number of the register in the middle of the ModR/M byte.
func (x *x86) register() uint32 { return uint32(x.in.Register() | x.in.REX&4<<1) }

// otherRegister returns the number of the register at the end of the ModR/M byte.
func (x *x86) otherRegister() uint32 { return uint32(x.in.ModRM&7 | x.in.REX&1<<3) }

// moveGOT follows the GOT's address to another register, or to the stack and back.
func (x *x86) moveGOT() {
	// Pushed arguments move the stack pointer, so a slot's offset from it varies by this much.
	const maxArguments = 32
	register, other := x.in.Register(), x.in.ModRM&7
	inFrame := x.in.DisplacementSize > 0 && (other == framePointer || x.in.HasSIB && x.in.SIB&7 == stackPointer)
	var slot int
	if size := x.in.DisplacementSize; inFrame {
		slot = int(signed(uint32(x.unsigned(x.end-size, size)), uint(8*size)))
	}
	switch stores := x.in.Opcode == opStore; {
	case x.in.ModRM >= 0xc0 && stores:
		x.got.copyTo(other, x.got.isIn(register))
	case x.in.ModRM >= 0xc0:
		x.got.copyTo(register, x.got.isIn(other))
	case !stores:
		near := slot == x.got.slot || x.in.HasSIB && max(slot-x.got.slot, x.got.slot-slot) <= maxArguments
		x.got.copyTo(register, inFrame && x.got.spilled && near)
	case inFrame && !x.got.spilled && x.got.isIn(register):
		x.got.spilled, x.got.slot = true, slot
	}
}

// gotUse is where 32-bit code keeps the address of the GOT.
type gotUse struct {
	// These have a bit for each register: home for those that the code computes
	// the address in, and copies for those that it has last been copied to.
	home, copies uint8
	// spilled says that the code has stored it on the stack, at the offset slot.
	spilled bool
	slot    int
}

func (g *gotUse) isIn(register byte) bool { return (g.home|g.copies)>>register&1 == 1 }

// copyTo records that a register is overwritten, with the GOT's address or something else.
func (g *gotUse) copyTo(register byte, isGOT bool) {
	g.copies &^= 1 << register
	if isGOT {
		g.copies |= 1 << register
	}
	if g.spilled { // The register may now serve other purposes.
		g.home &^= 1 << register
	}
}

// indirectJump tells a switch statement, which jumps to a register or through a table, from a tail call.
func (x *x86) indirectJump() {
	if x.in.ModRM >= 0xc0 || x.in.HasSIB {
		x.endBlock(StepSwitch, x.end)
	} else {
		x.endBlock(StepLeave, x.end)
	}
}

func (x *x86) directJump(field int) {
	to := x.branchTarget()
	if to == x.address(x.end) && x.in.ImmediateSize == 4 {
		x.add(to, x.pos, field, Jump, false) // In an object file, it is yet to be relocated.
		return
	}
	x.jump(to, x.pos, field)
}

func (x *x86) branchTarget() uint64 {
	size := x.in.ImmediateSize
	return x.address(x.end) + signed(uint32(x.unsigned(x.end-size, size)), uint(8*size))
}

// immediate handles an immediate operand of at least 32 bits.
func (x *x86) immediate(field int) {
	op := x.in.Opcode
	value := x.unsigned(field, x.in.ImmediateSize)
	if x.in.ImmediateSize == 4 && (x.in.Wide() || op == opPush) {
		value = signed(uint32(value), 32)
	}
	adds := op == opAddEAX || op == opArithmetic && x.in.Register() == fieldAdd
	if adds && x.findsGOT(value) {
		x.got.home |= 1 << (x.in.ModRM & 7)
		x.gotDistances = append(x.gotDistances, field)
		return
	}
	if !x.target.Fixed {
		return
	}
	switch {
	case op&^3 == opMoveAddress && x.in.Segment == 0:
		x.add(value, x.pos, field, Access, false)
	case adds, op&^7 == opMoveRegister, op == opMoveMemory, op == opPush:
		x.add(value, x.pos, field, Address, true)
	case op == opCompareEAX, op == opSubtractEAX, op == opArithmetic && (x.in.Register() == fieldCompare || x.in.Register() == fieldSubtract):
		x.add(value, x.pos, field, Compare, true)
	}
}

// findsGOT reports whether adding a value to the program counter gives the GOT's
// address. The code has read the counter by a call that is at most a few instructions back.
func (x *x86) findsGOT(value uint64) bool {
	const maxDistance = 64
	return x.target.Set.Bits == 32 && x.target.Anchor != 0 && uint32(x.address(x.pos)+value-x.target.Anchor) <= maxDistance
}

// memoryOperand handles a memory operand with a 32-bit displacement.
func (x *x86) memoryOperand() {
	const noIndex = 4
	in := &x.in
	field := x.end - in.ImmediateSize - 4
	displacement := signed(uint32(x.unsigned(field, 4)), 32)
	long := x.target.Set.Bits == 64
	hasBase, base := in.ModRM>>6 != 0, in.ModRM&7
	if in.HasSIB {
		base = in.SIB & 7
	}
	hasIndex := in.HasSIB && (in.SIB>>3&7 != noIndex || in.REX&2 != 0)
	kind := x.memoryKind(hasIndex)

	switch {
	case in.Opcode == opNOP, in.Segment == 0x64, in.Segment == 0x65 && (hasBase || in.HasSIB || !long):
		// FS and GS hold the base of thread-local data.
	case !hasBase && !in.HasSIB && long:
		x.add(x.address(x.end)+displacement, x.pos, field, kind, false)
		if in.Opcode == opLEA {
			x.table.taken[x.register()] = len(x.refs)
			if x.address(x.end)+displacement == x.target.Anchor {
				x.imageBase |= 1 << x.register()
			}
		}
	case !hasBase:
		if hasIndex {
			x.step(StepIndex, x.pos, displacement&(1<<x.target.Set.Bits-1))
		}
		if hasIndex && !long {
			x.noteTable(uint64(uint32(displacement)))
		}
		if x.target.Fixed {
			x.add(displacement, x.pos, field, kind, hasIndex)
		}
	case base == stackPointer && in.REX&1 == 0:
	case x.target.Anchor == 0:
		if x.target.Fixed {
			x.add(displacement, x.pos, field, Address, true)
		}
	case long:
		// 64-bit code uses the image base to index an array, or to take an address without reloading it.
		if hasIndex || x.imageBase>>(base|in.REX&1<<3)&1 == 1 {
			x.noteTable(x.target.Anchor + displacement)
			x.add(x.target.Anchor+displacement, x.pos, field, Address, true)
		}
	default:
		// The GOT's address may have been spilled and reloaded into any register. A
		// displacement that is too large for a field of a structure shows that.
		const maxField = 1 << 12
		far := displacement+maxField > 2*maxField
		computed := x.got.home != 0 || x.got.spilled
		inGOT := computed && int64(displacement) < 0 && !hasIndex // The GOT's own entries lie just before its address.
		if x.got.isIn(base) || base != framePointer && (far || inGOT) {
			x.add(x.target.Anchor+displacement, x.pos, field, kind, true)
		}
		if x.target.Fixed {
			x.add(displacement, x.pos, field, Address, true)
		}
	}
}

func (x *x86) memoryKind(indexed bool) Kind {
	switch {
	case indexed, x.in.Opcode == opLEA:
		return Address
	case x.in.Opcode == opIndirect && x.in.Register() == fieldCall:
		return IndirectCall
	case x.in.Opcode == opIndirect && x.in.Register() == fieldJump:
		return IndirectJump
	}
	return Access
}

// noteTable ends the instructions at an array that the code indexes, if that lies later in the function.
func (x *x86) noteTable(address uint64) {
	if at, inside := x.offset(address); inside && at >= x.end && at > x.lastEntry && !x.outlines {
		x.limit = min(x.limit, at)
	}
}

// unsigned returns the value of a field of the code.
func (x *x86) unsigned(at, size int) uint64 {
	field := x.code.Bytes[at:]
	switch size {
	case 1:
		return uint64(field[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(field))
	case 8:
		return binary.LittleEndian.Uint64(field)
	}
	return uint64(binary.LittleEndian.Uint32(field))
}
