package isa

// LengthFunc returns the length of the instruction that code starts with, or 0
// if there is none. The code must not be empty. If it ends within the
// instruction, the result is greater than its length.
type LengthFunc func(code []byte) int

// Length returns the function that measures instructions, or nil if the set has
// none. For Arm, thumb chooses between Thumb and A32; other sets ignore it.
func (s Set) Length(thumb bool) LengthFunc {
	switch {
	case s.Family == X86:
		return func(code []byte) int {
			var in X86Instruction
			if !in.Decode(code, s.Bits) {
				return 0
			}
			return in.Length
		}
	case s.Family == Arm && thumb:
		return ThumbLength
	case s.Family == Arm, s.Family == Arm64:
		return func([]byte) int { return 4 }
	case s.Family == RISCV:
		return RISCVLength
	}
	return nil
}

// ThumbLength follows "Thumb instruction set encoding" in the Arm Architecture Reference Manual.
func ThumbLength(code []byte) int {
	if len(code) >= 2 && code[1]>>3 >= 0b11101 {
		return 4
	}
	return 2
}

// RISCVLength follows "Base Instruction-Length Encoding" in the RISC-V unprivileged specification.
func RISCVLength(code []byte) int {
	switch {
	case code[0]&0b11 != 0b11:
		return 2
	case code[0]&0b11100 != 0b11100:
		return 4
	}
	return 0
}
