package disasm

import (
	"bytes"

	"golang.org/x/arch/x86/x86asm"
)

var legacyPrefixes = []byte{0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3}

// x86 asks x86asm, except about the opcode maps in which that lacks recent
// instructions. There the length follows from the form alone, which chapter 2
// of volume 2 of Intel's manual gives.
func x86(code []byte, bits int) int {
	at := 0
	for at < len(code) && bytes.IndexByte(legacyPrefixes, code[at]) >= 0 {
		at++
	}
	short := bits == 32 && bytes.IndexByte(code[:at], 0x67) >= 0 // 16-bit addressing
	if bits == 64 && at < len(code) && code[at]&0xf0 == 0x40 {   // REX
		at++
	}
	if rest := code[at:]; len(rest) >= 3 && !short && at < 12 {
		if n := regular(rest, bits); n != 0 {
			return at + n
		}
	}
	inst, err := x86asm.Decode(code, bits)
	if err != nil || inst.Op == 0 {
		return 0
	}
	return inst.Len
}

// regular returns the length of a VEX, EVEX, three-byte or hint instruction, or 0 for any other.
func regular(code []byte, bits int) int {
	// In 32-bit code the same bytes start LES, LDS and BOUND, which take no register operand.
	vector := bits == 64 || code[1] >= 0xc0
	switch {
	case code[0] == 0xc5 && vector:
		return inMap(code, 2, 1)
	case code[0] == 0xc4 && vector:
		return inMap(code, 3, code[1]&0x1f)
	case code[0] == 0x62 && vector:
		return inMap(code, 4, code[1]&7)
	case code[0] != 0x0f:
		return 0
	case code[1] == 0x38:
		return inMap(code, 2, 2)
	case code[1] == 0x3a:
		return inMap(code, 2, 3)
	case code[1] == 0x01, code[1] == 0x0d, code[1] == 0xae, code[1] == 0xc7, code[1] >= 0x18 && code[1] <= 0x1f: // endbr64 among them
		return inMap(code, 1, 1)
	}
	return 0
}

// inMap returns the length of an instruction whose opcode, from a numbered map, is at code[at].
func inMap(code []byte, at int, opcodeMap byte) int {
	if at >= len(code) || opcodeMap == 0 || opcodeMap == 4 || opcodeMap > 6 {
		return 0
	}
	opcode := code[at]
	if opcodeMap == 1 && opcode == 0x77 { // vzeroupper
		return at + 1
	}
	n := at + 1 + operands(code[at+1:])
	if opcodeMap == 3 || opcodeMap == 1 && (opcode&0xfc == 0x70 || opcode == 0xc2 || opcode >= 0xc4 && opcode <= 0xc6) {
		n++ // an immediate byte
	}
	return n
}

// operands returns the length of a ModR/M byte with its SIB byte and displacement.
func operands(code []byte) int {
	if len(code) == 0 || code[0]>>6 == 3 {
		return 1
	}
	n, mod, base := 1, code[0]>>6, code[0]&7
	if base == 4 {
		if n++; len(code) > 1 {
			base = code[1] & 7
		}
	}
	switch {
	case mod == 1:
		return n + 1
	case mod == 2, base == 5:
		return n + 4
	}
	return n
}
