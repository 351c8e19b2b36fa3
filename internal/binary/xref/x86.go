package xref

import (
	"encoding/binary"

	"github.com/binsize/binsize/internal/binary/isa"
)

// The opcodes whose immediate operand may be an address.
const (
	opAddEAX       = 0x05
	opPush         = 0x68
	opArithmetic   = 0x81 // ADD if the ModR/M byte's register field is 0
	opLEA          = 0x8d
	opMoveAddress  = 0xa0 // the first of four that load or store the accumulator
	opMoveRegister = 0xb8 // the first of eight, one for each register
	opMoveMemory   = 0xc7
	opCall         = 0xe8
	opJump         = 0xe9
	opJumpIf       = isa.X86TwoByte + 0x80 // the first of sixteen, one for each condition
)

// x86 scans 32-bit or 64-bit x86 code.
type x86 struct {
	Target
}

func (x x86) scan(refs []Ref, code Code) []Ref {
	var in isa.X86Instruction
	for pos := 0; pos < len(code.Bytes); {
		in.Decode(code.Bytes[pos:], x.Set.Bits)
		pos += in.Length
		if pos > len(code.Bytes) {
			break
		}
		next := code.Address + uint64(pos)
		immediateAt := pos - in.ImmediateSize
		if in.DisplacementSize == 4 {
			refs = x.appendMemory(refs, &in, code.Bytes[immediateAt-4:], next)
		}
		if in.ImmediateSize >= 4 {
			refs = x.appendImmediate(refs, &in, code.Bytes[immediateAt:], next)
		}
	}
	return refs
}

// appendMemory appends the address of a memory operand with a 32-bit displacement.
// next is the address of the next instruction.
func (x *x86) appendMemory(refs []Ref, in *isa.X86Instruction, field []byte, next uint64) []Ref {
	const noIndex = 4
	long, mod := x.Set.Bits == 64, in.ModRM>>6
	direct := mod == 0 && !in.HasSIB // No register is added to the displacement.
	indexed := in.HasSIB && in.SIB>>3&7 != noIndex
	kind := Pointer
	if direct && in.Opcode != opLEA {
		kind = Access
	}
	switch {
	case direct && long:
		return append(refs, Ref{next + signed32(field), kind})
	case x.Fixed:
		return append(refs, Ref{x.absolute(field, true), kind})
	case x.Anchor != 0 && mod == 2 && (indexed || !long):
		// 64-bit code needs the anchor only to index an array.
		return append(refs, Ref{x.Anchor + signed32(field), kind})
	}
	return refs
}

// appendImmediate appends the target of a branch, or an immediate of at least 32 bits that may be an address.
func (x *x86) appendImmediate(refs []Ref, in *isa.X86Instruction, field []byte, next uint64) []Ref {
	op := in.Opcode
	switch {
	case op == opCall, op == opJump, op&^15 == opJumpIf:
		return append(refs, Ref{next + signed32(field), Branch})
	case !x.Fixed:
		return refs
	case op == opPush, op == opAddEAX:
		return append(refs, Ref{x.absolute(field, true), Pointer})
	case op == opMoveMemory, op == opArithmetic && in.Register() == 0:
		return append(refs, Ref{x.absolute(field, in.Wide()), Pointer})
	case op&^7 == opMoveRegister:
		return append(refs, Ref{unsigned(field[:in.ImmediateSize]), Pointer})
	case op&^3 == opMoveAddress:
		return append(refs, Ref{unsigned(field[:in.ImmediateSize]), Access})
	}
	return refs
}

// absolute returns a 32-bit address, which some 64-bit instructions extend with its sign.
func (x *x86) absolute(field []byte, signExtended bool) uint64 {
	if signExtended && x.Set.Bits == 64 {
		return signed32(field)
	}
	return unsigned(field[:4])
}

func signed32(field []byte) uint64 { return signed(binary.LittleEndian.Uint32(field), 32) }

// unsigned returns the value of a field of 4 or 8 bytes.
func unsigned(field []byte) uint64 {
	if len(field) == 8 {
		return binary.LittleEndian.Uint64(field)
	}
	return uint64(binary.LittleEndian.Uint32(field))
}
