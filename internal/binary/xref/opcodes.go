package xref

import (
	"iter"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/isa"
)

// Opcodes appends a number for each instruction of a function. The number tells the
// operation, and leaves out the addresses and most registers, so it stays the same when
// the code moves. For an instruction set that it cannot decode, Opcodes appends the bytes.
func (s *Scanner) Opcodes(to []uint16, code []byte) []uint16 {
	switch s.target.Set.Family {
	case isa.X86:
		return x86Opcodes(to, code, s.target.Set.Bits)
	case isa.Arm64:
		return arm64Opcodes(to, code)
	case isa.Arm:
		return armOpcodes(to, code)
	case isa.RISCV:
		return riscvOpcodes(to, code)
	case isa.Wasm:
		return s.wasmOpcodes(to, code)
	}
	for _, b := range code {
		to = append(to, uint16(b))
	}
	return to
}

func x86Opcodes(to []uint16, code []byte, bits int) []uint16 {
	var in isa.X86Instruction
	for pos := 0; pos < len(code); pos += in.Length {
		in.Decode(code[pos:], bits)
		opcode := uint16(in.Opcode)
		// A jump changes between its short and its long form as the code around it grows.
		switch {
		case in.Opcode&^0xf == isa.X86TwoByte+0x80:
			opcode = 0x70 | opcode&0xf
		case in.Opcode == 0xe9:
			opcode = 0xeb
		}
		const mod = 0xc0 // the bits of ModR/M that tell a register from a memory operand
		to = append(to, opcode|uint16(in.ModRM&mod)<<8)
	}
	return to
}

func arm64Opcodes(to []uint16, code []byte) []uint16 {
	for ; len(code) >= 4; code = code[4:] {
		top := code[3]
		switch {
		case top&0x7c == 0x14: // B and BL, whose distance starts in this byte
			top &= 0xfc
		case top&0x1f == 0x10: // ADR and ADRP, likewise
			top &= 0x9f
		}
		to = append(to, uint16(top))
	}
	return to
}

// armOpcodes takes the top bits of each halfword. They hold most of the
// operation in both Thumb and A32, so it need not know which one it reads.
func armOpcodes(to []uint16, code []byte) []uint16 {
	for ; len(code) >= 2; code = code[2:] {
		to = append(to, uint16(code[1]>>3))
	}
	return to
}

func riscvOpcodes(to []uint16, code []byte) []uint16 {
	const lui, auipc, jal = 0x37, 0x17, 0x6f
	for len(code) >= 2 {
		length, major := max(2, isa.RISCVLength(code)), uint16(code[0]&0x7f)
		switch {
		case length == 2:
			to = append(to, uint16(code[1]&0xe0)<<8|major&3)
		case major == lui || major == auipc || major == jal: // these have an immediate where others have funct3
			to = append(to, major)
		default:
			to = append(to, uint16(code[1]&0x70)<<8|major)
		}
		code = code[min(length, len(code)):]
	}
	return to
}

func (s *Scanner) wasmOpcodes(to []uint16, code []byte) []uint16 {
	for pos := range s.WasmInstructions(code) {
		to = append(to, uint16(code[pos]))
	}
	return to
}

// WasmInstructions yields the offset of each instruction in the body of
// a WebAssembly function, up to the first that the scanner does not know.
func (s *Scanner) WasmInstructions(code []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		s.code, s.refs = Code{Bytes: code}, s.refs[:0]
		w := wasm{Scanner: s, c: cursor.Little(code)}
		for range w.c.Count(w.c.ULEB(), 2) { // the locals
			w.c.ULEB()
			w.skipType()
		}
		for w.c.Len() > 0 && w.c.Err() == nil && yield(w.c.Pos()) {
			w.pos = w.c.Pos()
			w.instruction(w.c.U8())
		}
	}
}
