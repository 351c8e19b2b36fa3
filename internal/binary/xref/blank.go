package xref

import (
	"encoding/binary"

	"github.com/binsize/binsize/internal/binary/isa"
)

// Cases returns the entries of the jump tables that lie within the code of the last
// scan and hold its addresses. Such an entry is not an instruction, so At is its own offset.
func (s *Scanner) Cases() []Ref {
	var cases []Ref
	for _, at := range s.tableWords {
		word := uint64(s.target.ByteOrder.Uint32(s.code.Bytes[at:]))
		for _, to := range []uint64{word, s.target.Anchor + word} {
			if _, inside := s.offset(to); inside {
				cases = append(cases, Ref{To: to, At: uint32(at), Field: uint32(at), Kind: Case})
				break
			}
		}
	}
	return cases
}

// AppendBlanked appends the code of the last scan without the bits that hold the
// addresses of some of its references. What is left is the same wherever the linker
// puts the code and those targets. The references of WebAssembly must be in order.
func (s *Scanner) AppendBlanked(buffer []byte, refs []Ref) []byte {
	if s.target.Set.Family == isa.Wasm {
		return appendWithoutNumbers(buffer, s.code.Bytes, refs)
	}
	buffer = append(buffer, s.code.Bytes...)
	code := buffer[len(buffer)-len(s.code.Bytes):]
	for _, ref := range refs {
		if ref.Kind == Case {
			clear(code[ref.Field:][:4])
		} else {
			s.blank(code, ref)
		}
	}
	for _, field := range s.gotDistances {
		clear(code[field:][:4])
	}
	switch s.target.Set.Family {
	case isa.Arm64:
		s.blankPages(code, refs)
	case isa.RISCV:
		s.blankUpperParts(code, refs)
	}
	return buffer
}

// appendWithoutNumbers leaves out the LEB128 number of each reference, whose length depends on its value.
func appendWithoutNumbers(buffer, code []byte, refs []Ref) []byte {
	const continues = 0x80
	pos := 0
	for _, ref := range refs {
		buffer = append(buffer, code[pos:ref.Field]...)
		for pos = int(ref.Field) + 1; code[pos-1]&continues != 0; {
			pos++
		}
	}
	return append(buffer, code[pos:]...)
}

// blank clears the operand of one reference in a copy of the code.
func (s *Scanner) blank(code []byte, ref Ref) {
	switch s.target.Set.Family {
	case isa.X86:
		s.blankX86(code, ref)
	case isa.Arm:
		s.blankArm(code, ref)
	case isa.Arm64:
		blankArm64(code, ref)
	case isa.RISCV:
		blankRISCV(code[ref.Field:])
	case isa.Xtensa:
		blankXtensa(code[ref.Field:])
	}
}

// clearBits clears some bits of the little-endian instruction that code starts with.
func clearBits(code []byte, mask uint32) {
	for i := range min(len(code), 4) {
		code[i] &^= byte(mask >> (8 * i))
	}
}

// leadingWord returns the first four bytes of code as a little-endian number. It reads missing bytes as zeros.
func leadingWord(code []byte) uint32 {
	var word [4]byte
	copy(word[:], code)
	return binary.LittleEndian.Uint32(word[:])
}

func (s *Scanner) blankX86(code []byte, ref Ref) {
	size := 4                                      // of a displacement
	if ref.Kind != Call || ref.Field != ref.At+1 { // Most references are plain calls, which need no decoding.
		var in isa.X86Instruction
		in.Decode(s.code.Bytes[ref.At:], s.target.Set.Bits)
		if int(ref.Field-ref.At) == in.Length-in.ImmediateSize {
			size = in.ImmediateSize
		}
	}
	clear(code[ref.Field:][:size])
}

func blankArm64(code []byte, ref Ref) {
	field := code[ref.Field:]
	switch in := leadingWord(field); {
	case ref.Field != ref.At: // a literal
		clear(field[:8])
	case in&0x7c000000 == 0x14000000: // B and BL
		clearBits(field, 0x03ffffff)
	case in&0x7e000000 == 0x36000000: // TBZ and TBNZ
		clearBits(field, 0x0007ffe0)
	case in&0x1f000000 == 0x10000000: // ADR
		clearBits(field, 0x60ffffe0)
	case in&0x1c000000 == 0x14000000, in&0x3b000000 == 0x18000000: // the other branches, and loads of literals
		clearBits(field, 0x00ffffe0)
	default: // ADD, or a load or store, of the offset within a page
		clearBits(field, 0x003ffc00)
	}
}

// upperParts returns the set of the references' addresses without their low twelve bits, after adding a bias.
func upperParts(refs []Ref, bias uint64) map[uint32]bool {
	parts := make(map[uint32]bool, len(refs))
	for _, ref := range refs {
		if ref.Kind != Call {
			parts[uint32((ref.To+bias)&^0xfff)] = true
		}
	}
	return parts
}

// blankPages clears each ADRP whose page holds the target of a reference.
func (s *Scanner) blankPages(code []byte, refs []Ref) {
	pages := upperParts(refs, 0)
	for pos := 0; pos+4 <= len(code); pos += 4 {
		in := binary.LittleEndian.Uint32(s.code.Bytes[pos:])
		if in&0x9f000000 == 0x90000000 && pages[uint32(s.address(pos)&^0xfff+arm64Distance(in)<<12)] {
			clearBits(code[pos:], 0x60ffffe0)
		}
	}
}

func blankRISCV(field []byte) {
	in := leadingWord(field)
	switch {
	case in&0xc003 == 0xc001: // C.BEQZ and C.BNEZ
		clearBits(field, 0x1c7c)
	case in&3 != 3: // C.J and C.JAL
		clearBits(field, 0x1ffc)
	case in&0x7f == 0x17: // the AUIPC of a far call, and the JALR after it
		clearBits(field[4:], 0xfff00000)
	case in&0x7f == 0x6f: // JAL
		clearBits(field, 0xfffff000)
	case in&0x7f == 0x23, in&0x7f == 0x27, in&0x7f == 0x63: // stores and conditional branches
		clearBits(field, 0xfe000f80)
	default:
		clearBits(field, 0xfff00000)
	}
}

// blankUpperParts clears each AUIPC, and each LUI that has the upper part of a reference's target.
func (s *Scanner) blankUpperParts(code []byte, refs []Ref) {
	const signOfLowPart = 0x800
	uppers := upperParts(refs, signOfLowPart)
	for pos := 0; pos+2 <= len(code); pos += max(isa.RISCVLength(s.code.Bytes[pos:]), 2) {
		switch in := leadingWord(s.code.Bytes[pos:]); {
		case in&0x7f == 0x17, in&0x7f == 0x37 && uppers[in&^0xfff]:
			clearBits(code[pos:], 0xfffff000)
		case in&0xe003 == 0x6001 && bitField(in, 11, 7) != riscvStackPointer && uppers[uint32(compressedUpperPart(in))]: // C.LUI
			clearBits(code[pos:], 0x107c)
		}
	}
}

func blankXtensa(field []byte) {
	switch in := leadingWord(field); {
	case in&15 == 1: // L32R
		clearBits(field, 0xffff00)
	case in&15 == 5, in&0x3f == 0x06: // the calls, and J
		clearBits(field, 0xffffc0)
	case in&0x3f == 0x16: // BEQZ and the like
		clearBits(field, 0xfff000)
	case in&0x8f == 0x8c: // BEQZ.N and BNEZ.N
		clearBits(field, 0xf030)
	default:
		clearBits(field, 0xff0000)
	}
}

// blankArm clears a literal, a pair of MOVW and MOVT, or the distance in an instruction.
func (s *Scanner) blankArm(code []byte, ref Ref) {
	field := code[ref.Field:]
	in := leadingWord(s.code.Bytes[ref.Field:])
	switch {
	case ref.Field != ref.At:
		if !s.blankMoves(code, int(ref.Field)) {
			clearBits(field, 0xffffffff)
		}
	case s.code.Thumb:
		clearBits(field, thumbDistanceBits(in))
	case in&0x0e000000 == 0x0a000000: // B, BL and BLX
		clearBits(field, 0x00ffffff)
	default:
		clearBits(field, 0x00000fff)
	}
}

// thumbDistanceBits returns the bits of a Thumb instruction that hold the distance to its target.
// The first half of a wide instruction is the low one.
func thumbDistanceBits(in uint32) uint32 {
	const wideBranch, callOrJump = 0x8000f000, 0x50000000
	switch {
	case in&0x8000f800 == wideBranch && in&callOrJump != 0:
		return 0x2fff07ff
	case in&0x8000f800 == wideBranch: // conditional
		return 0x2fff043f
	case in&0xf800 == 0xe000: // B
		return 0x07ff
	case in&0xf500 == 0xb100: // CBZ and CBNZ
		return 0x02f8
	case in&0xf800 < 0xe800: // the other narrow instructions
		return 0x00ff
	}
	return 0x00ff0000
}

// blankMoves clears the MOVT at an offset, and the nearest MOVW before it that sets
// the same register. It reports false if there is no MOVT.
func (s *Scanner) blankMoves(code []byte, top int) bool {
	const maxDistance = 256
	opcodeBits, movt, movw, valueBits, step := uint32(0x0ff00000), uint32(0x03400000), uint32(0x03000000), uint32(0x000f0fff), 4
	if s.code.Thumb {
		opcodeBits, movt, movw, valueBits, step = 0x8000fbf0, 0xf2c0, 0xf240, 0x70ff040f, 2
	}
	in := leadingWord(s.code.Bytes[top:])
	if in&opcodeBits != movt {
		return false
	}
	clearBits(code[top:], valueBits)
	low := in&^(opcodeBits|valueBits) | movw
	for pos := top - 4; pos >= max(top-maxDistance, 0); pos -= step {
		if leadingWord(s.code.Bytes[pos:])&^valueBits == low {
			clearBits(code[pos:], valueBits)
			break
		}
	}
	return true
}
