package isa

// The two tables say what follows each opcode. They are taken from the opcode
// maps in appendix A of volume 2 of Intel's Software Developer's Manual.
//
//	.  nothing                         m  a ModR/M byte
//	b  a 1-byte immediate              B  ModR/M and a 1-byte immediate
//	w  a 2-byte immediate              Z  ModR/M and an immediate of 2 or 4 bytes
//	e  a 3-byte immediate              t  ModR/M and, for TEST only, an immediate
//	z  an immediate of 2 or 4 bytes    c  ModR/M that always names registers
//	v  an immediate of 2, 4 or 8       j  a branch distance of 2 or 4 bytes
//	o  an address                      a  a far address
//
// These letters mark bytes that are not whole opcodes:
//
//	p  a legacy prefix                 r  a REX prefix in 64-bit mode, otherwise INC or DEC
//	x  the escape to the second table  V  a VEX, EVEX or XOP prefix, or an older instruction
//	X  the escape 0F 38                Y  the escape 0F 3A
//	!  no instruction
const (
	oneByteForms = "" +
		"mmmmbz..mmmmbz.x" + "mmmmbz..mmmmbz.." + "mmmmbzp.mmmmbzp." + "mmmmbzp.mmmmbzp." +
		"rrrrrrrrrrrrrrrr" + "................" + "..VmppppzZbB...." + "bbbbbbbbbbbbbbbb" +
		"BZBBmmmmmmmmmmmV" + "..........a....." + "oooo....bz......" + "bbbbbbbbvvvvvvvv" +
		"BBw.VVBZe.w..b.." + "mmmmbb!.mmmmmmmm" + "bbbbbbbbjjab...." + "p.pp..tt......mm"
	twoByteForms = "" +
		"mmmm!.....!.!m.B" + "mmmmmmmmmmmmmmmm" + "ccccc!c!mmmmmmmm" + "......!.X!Y!!!!!" +
		"mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "BBBBmmm.mm!!mmmm" +
		"jjjjjjjjjjjjjjjj" + "mmmmmmmmmmmmmmmm" + "...mBmmm...mBmmm" + "mmmmmmmmmmBmmmmm" +
		"mmBmBBBm........" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm"
)

// only32 marks the one-byte opcodes that 64-bit mode does not have.
var only32 = [256]bool{
	0x06: true, 0x07: true, 0x0e: true, 0x16: true, 0x17: true, 0x1e: true, 0x1f: true, 0x27: true, 0x2f: true, 0x37: true,
	0x3f: true, 0x60: true, 0x61: true, 0x82: true, 0x9a: true, 0xce: true, 0xd4: true, 0xd5: true, 0xea: true,
}

// An [X86Instruction.Opcode] is the opcode byte plus one of these, unless it is a one-byte opcode.
const (
	X86TwoByte = 0x100 // it follows the escape 0F
	X86Other   = 0x200 // it follows a longer escape, or a VEX, EVEX or XOP prefix
)

// maxX86Length is the length beyond which the processor refuses an instruction.
const maxX86Length = 15

// x86Window is longer than what the decoder reads of one instruction, which
// spares it from checking where the code ends.
type x86Window [32]byte

// X86Instruction is the layout of one instruction. Its displacement, if any, is
// followed by its immediate, which ends the instruction.
type X86Instruction struct {
	Length int
	Opcode int
	// Segment is the last segment prefix, and REX the REX prefix. Each is 0 if there is none.
	Segment, REX byte
	// ModRM and SIB are 0 if the instruction has no such byte.
	ModRM, SIB       byte
	HasModRM, HasSIB bool
	DisplacementSize int
	// ImmediateSize also counts a branch's distance, and an address that follows the opcode directly.
	ImmediateSize int

	shortOperand, shortAddress bool // the prefixes 66 and 67
}

// Decode finds the layout of the instruction at the start of code, in 32-bit or
// 64-bit mode, and reports whether its opcode exists. It reads missing bytes as
// zeros, so Length may exceed len(code). Length is at least 1 even if Decode fails.
//
// Decode does not know which opcodes of the vector maps are assigned. All of them
// have a regular layout, so it also measures instructions that are newer than it is.
func (in *X86Instruction) Decode(code []byte, bits int) bool {
	if len(code) < len(x86Window{}) {
		var padded x86Window
		copy(padded[:], code)
		return in.decode(&padded, bits == 64)
	}
	return in.decode((*x86Window)(code), bits == 64)
}

func (in *X86Instruction) decode(w *x86Window, long bool) bool {
	*in = X86Instruction{}
	n := 0
	form := oneByteForms[w[0]]
	for (form == 'p' || form == 'r' && long) && n < maxX86Length {
		in.addPrefix(w[n])
		n++
		form = oneByteForms[w[n]]
	}
	in.Opcode = int(w[n])
	valid := !long || !only32[w[n]]
	n++
	if form == 'x' || form == 'V' {
		form, n = in.readEscape(w, n, long)
	}

	switch form {
	case 'm':
		n = in.readModRM(w, n, long)
	case 'B':
		n, in.ImmediateSize = in.readModRM(w, n, long), 1
	case 'Z':
		n, in.ImmediateSize = in.readModRM(w, n, long), min(in.operandSize(), 4)
	case 't':
		n = in.readModRM(w, n, long)
		in.ImmediateSize = in.testImmediateSize()
	case 'c':
		in.ModRM, in.HasModRM = w[n]|0xc0, true
		n++
	case 'b':
		in.ImmediateSize = 1
	case 'w':
		in.ImmediateSize = 2
	case 'e':
		in.ImmediateSize = 3
	case 'z':
		in.ImmediateSize = min(in.operandSize(), 4)
	case 'v':
		in.ImmediateSize = in.operandSize()
	case 'j':
		in.ImmediateSize = 4
		if in.shortOperand && !long {
			in.ImmediateSize = 2
		}
	case 'a':
		in.ImmediateSize = min(in.operandSize(), 4) + 2
	case 'o':
		in.ImmediateSize = in.addressSize(long)
	case '!':
		valid = false
	}
	in.Length = n + in.ImmediateSize
	return valid && in.Length <= maxX86Length && (!in.HasModRM || in.existsInGroup())
}

func (in *X86Instruction) addPrefix(prefix byte) {
	in.REX = 0 // A REX prefix counts only if it comes last.
	switch {
	case prefix&0xf0 == 0x40:
		in.REX = prefix
	case prefix == 0x66:
		in.shortOperand = true
	case prefix == 0x67:
		in.shortAddress = true
	case prefix < 0x66:
		in.Segment = prefix
	}
}

// readEscape reads the rest of an opcode that is longer than one byte, from
// w[n] on. It returns the opcode's letter and the position after it.
func (in *X86Instruction) readEscape(w *x86Window, n int, long bool) (form byte, next int) {
	const escape, evex, xop, vex3, vex2 = 0x0f, 0x62, 0x8f, 0xc4, 0xc5
	var opcodeMap byte
	switch first := in.Opcode; {
	case first == escape && w[n] == 0x38:
		opcodeMap, n = 2, n+1
	case first == escape && w[n] == 0x3a:
		opcodeMap, n = 3, n+1
	case first == escape:
		in.Opcode = X86TwoByte + int(w[n])
		return twoByteForms[w[n]], n + 1
	case first == xop && w[n]&0x38 == 0, first != xop && !long && w[n] < 0xc0:
		return 'm', n // POP, or one of BOUND, LES and LDS
	case first == vex2:
		opcodeMap, n = 1, n+1
	case first == evex:
		opcodeMap, n = w[n]&7, n+3
	case first == vex3 && w[n]&0x18 == 0, first == xop && w[n]&0x18 == 8:
		opcodeMap, n = w[n]&0x1f, n+2
	}
	in.Opcode = X86Other + int(w[n])
	return regularForm(opcodeMap, w[n]), n + 1
}

// regularForm returns the letter for an opcode in one of the numbered maps.
func regularForm(opcodeMap, opcode byte) byte {
	const vzeroupper = 0x77
	switch opcodeMap {
	case 1:
		switch {
		case opcode == vzeroupper:
			return '.'
		case twoByteForms[opcode] == 'B':
			return 'B'
		}
		return 'm'
	case 2, 5, 6, 9:
		return 'm'
	case 3, 8:
		return 'B'
	case 10:
		return 'Z'
	}
	return '!'
}

// readModRM reads the ModR/M byte at w[n], and returns the position after its SIB byte and displacement.
func (in *X86Instruction) readModRM(w *x86Window, n int, long bool) int {
	in.ModRM, in.HasModRM = w[n], true
	n++
	mod, base := in.ModRM>>6, in.ModRM&7
	if mod == 3 {
		return n
	}
	fullSize, noBase := 4, byte(5)
	if in.shortAddress && !long {
		fullSize, noBase = 2, 6
	} else if base == 4 {
		in.SIB, in.HasSIB = w[n], true
		base = in.SIB & 7
		n++
	}
	switch {
	case mod == 1:
		in.DisplacementSize = 1
	case mod == 2, base == noBase:
		in.DisplacementSize = fullSize
	}
	return n + in.DisplacementSize
}

// Register returns the middle field of the ModR/M byte, which names a register or extends the opcode.
func (in *X86Instruction) Register() byte { return in.ModRM >> 3 & 7 }

// Wide reports whether a REX prefix makes the operands 64 bits wide.
func (in *X86Instruction) Wide() bool { return in.REX&8 != 0 }

func (in *X86Instruction) operandSize() int {
	switch {
	case in.Wide():
		return 8
	case in.shortOperand:
		return 2
	}
	return 4
}

func (in *X86Instruction) addressSize(long bool) int {
	size := 4
	if long {
		size = 8
	}
	if in.shortAddress {
		size /= 2
	}
	return size
}

// testImmediateSize is for the opcodes F6 and F7, of whose instructions only TEST has an immediate.
func (in *X86Instruction) testImmediateSize() int {
	switch {
	case in.Register() > 1:
		return 0
	case in.Opcode == 0xf6:
		return 1
	}
	return min(in.operandSize(), 4)
}

// existsInGroup rules out the ModR/M bytes that a one-byte opcode leaves unassigned.
func (in *X86Instruction) existsInGroup() bool {
	const transaction = 0xf8 // the ModR/M byte of XABORT and XBEGIN
	switch in.Opcode {
	case 0x8d: // LEA
		return in.ModRM < 0xc0
	case 0xc6, 0xc7: // MOV
		return in.Register() == 0 || in.ModRM == transaction
	case 0xfe: // INC and DEC
		return in.Register() < 2
	case 0xff:
		return in.Register() < 7
	}
	return true
}
