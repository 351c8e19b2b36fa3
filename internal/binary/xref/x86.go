package xref

import "encoding/binary"

// What follows each opcode, from the opcode maps in appendix A of volume 2 of
// Intel's Software Developer's Manual:
//
//	.  nothing              m  ModRM               p  it is a prefix
//	b  1 byte               B  ModRM, 1 byte       r  it is a prefix in 64-bit mode
//	w  2 bytes              Z  ModRM, 2 or 4       x  another opcode
//	e  3 bytes              t  ModRM, and for TEST a constant
//	z  2 or 4 bytes         v  2, 4 or 8 bytes     V  VEX or EVEX, unless in 32-bit mode it is ModRM
//	j  a 4-byte branch      o  an address          X  another opcode, then ModRM
//	a  a far address                               Y  another opcode, then ModRM and 1 byte
const (
	oneByteOpcodes = "" +
		"mmmmbz..mmmmbz.x" + "mmmmbz..mmmmbz.." + "mmmmbzp.mmmmbzp." + "mmmmbzp.mmmmbzp." +
		"rrrrrrrrrrrrrrrr" + "................" + "..VmppppzZbB...." + "bbbbbbbbbbbbbbbb" +
		"BZBBmmmmmmmmmmmm" + "..........a....." + "oooo....bz......" + "bbbbbbbbvvvvvvvv" +
		"BBw.VVBZe.w..b.." + "mmmmbb..mmmmmmmm" + "bbbbbbbbjjab...." + "p.pp..tt......mm"
	twoByteOpcodes = "" +
		"mmmm.........m.B" + "mmmmmmmmmmmmmmmm" + "mmmm....mmmmmmmm" + "........X.Y....." +
		"mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "BBBBmmm.mm..mmmm" +
		"jjjjjjjjjjjjjjjj" + "mmmmmmmmmmmmmmmm" + "...mBm.....mBmmm" + "mmmmmmmmmmBmmmmm" +
		"mmBmBBBm........" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm"
)

// Opcodes that the scan treats specially. Those of the other maps count from escaped.
const (
	opAddEAX      = 0x05
	opOperandSize = 0x66
	opPush        = 0x68
	opGroup1      = 0x81 // ADD if the ModRM's register field is 0
	opLEA         = 0x8d
	opVEX3        = 0xc4
	opVEX2        = 0xc5
	opMoveToRM    = 0xc7
	opTestByte    = 0xf6
	escaped       = 0x100
)

// window is more than the decoder reads of one instruction, so it needs no bounds checks.
type window = [32]byte

type x86 struct {
	Target
	long bool
}

func (x x86) scan(refs []Ref, code Code) []Ref {
	var tail window
	for pos := 0; pos < len(code.Bytes); {
		rest, w := code.Bytes[pos:], &tail
		if len(rest) >= len(tail) {
			w = (*window)(rest)
		} else {
			clear(tail[copy(tail[:], rest):])
		}
		found := len(refs)
		var length int
		if refs, length = x.instruction(refs, w, code.Address+uint64(pos)); length > len(rest) {
			return refs[:found]
		}
		pos += length
	}
	return refs
}

// opcode reads the prefixes and the opcode. It returns the letter of what
// follows, where that starts, and the size of a full-width constant.
func (x *x86) opcode(w *window) (op int, form byte, n, width int) {
	width = 4
	for ; n < 14; n++ {
		op = int(w[n])
		form = oneByteOpcodes[op]
		if form != 'p' && (form != 'r' || !x.long) {
			break
		}
		if op == opOperandSize {
			width = 2
		} else if op&0xf8 == 0x48 {
			width = 8
		}
	}
	n++
	switch {
	case form == 'x':
		return escaped + int(w[n]), twoByteOpcodes[w[n]], n + 1, width
	case form != 'V':
		return op, form, n, width
	case !x.long && w[n] < 0xc0:
		return op, 'm', n, width
	}
	opcodeMap, payload := w[n]&7, 3
	switch op {
	case opVEX2:
		opcodeMap, payload = 1, 1
	case opVEX3:
		payload = 2
	}
	n += payload
	form = 'm'
	if second := twoByteOpcodes[w[n]]; opcodeMap == 3 || opcodeMap == 1 && second == 'B' {
		form = 'B'
	} else if opcodeMap == 1 && w[n] == 0x77 { // VZEROUPPER
		form = '.'
	}
	return escaped, form, n + 1, width
}

// instruction appends the references of one instruction and returns its length.
func (x *x86) instruction(refs []Ref, w *window, address uint64) ([]Ref, int) {
	op, form, n, width := x.opcode(w)
	constant := 0
	switch form {
	case 'm':
	case 'B':
		constant = 1
	case 'Z':
		constant = min(width, 4)
	case 'X':
		n++
	case 'Y':
		n, constant = n+1, 1
	case 't':
		if w[n]&0x30 == 0 {
			if constant = min(width, 4); op == opTestByte {
				constant = 1
			}
		}
	default:
		return x.withoutModRM(refs, w, address, op, form, n, width)
	}
	modRM := w[n]
	if n++; modRM < 0xc0 {
		refs, n = x.memory(refs, w, address+uint64(constant), op, n)
	}
	if x.Fixed && constant == 4 && (op == opMoveToRM || op == opGroup1 && modRM&0x38 == 0) {
		refs = append(refs, Ref{x.absolute(w, n, width == 8), Pointer})
	}
	return refs, n + constant
}

func (x *x86) withoutModRM(refs []Ref, w *window, address uint64, op int, form byte, n, width int) ([]Ref, int) {
	switch form {
	case 'b':
		return refs, n + 1
	case 'w':
		return refs, n + 2
	case 'e':
		return refs, n + 3
	case 'a':
		return refs, n + 6
	case 'j':
		return append(refs, Ref{address + uint64(n+4) + displacement(w, n), Branch}), n + 4
	case 'z':
		if x.Fixed && width > 2 && (op == opPush || op == opAddEAX) {
			refs = append(refs, Ref{x.absolute(w, n, true), Pointer})
		}
		return refs, n + min(width, 4)
	case 'v':
		return x.wholeAddress(refs, w, n, width, Pointer), n + width
	case 'o':
		if width = 4; x.long {
			width = 8
		}
		return x.wholeAddress(refs, w, n, width, Access), n + width
	}
	return refs, n
}

// wholeAddress appends a constant that is as wide as its register.
func (x *x86) wholeAddress(refs []Ref, w *window, n, width int, kind Kind) []Ref {
	switch {
	case !x.Fixed || width == 2:
		return refs
	case width == 4:
		return append(refs, Ref{x.absolute(w, n, false), kind})
	}
	return append(refs, Ref{binary.LittleEndian.Uint64(w[n:]), kind})
}

// memory reads the operand whose ModRM is before n, and returns where it ends. A
// RIP-relative one counts from there, plus address.
func (x *x86) memory(refs []Ref, w *window, address uint64, op, n int) ([]Ref, int) {
	mode, base := w[n-1]>>6, w[n-1]&7
	hasSIB := base == 4
	if hasSIB {
		base = w[n] & 7
		n++
	}
	if mode == 1 {
		return refs, n + 1
	}
	if mode == 0 && base != 5 {
		return refs, n
	}
	kind := Pointer
	if mode == 0 && !hasSIB && op != opLEA {
		kind = Access
	}
	switch {
	case mode == 0 && !hasSIB && x.long:
		refs = append(refs, Ref{address + uint64(n+4) + displacement(w, n), kind})
	case x.Fixed:
		refs = append(refs, Ref{x.absolute(w, n, true), kind})
	case x.Anchor != 0 && mode == 2 && (hasSIB && w[n-1]&0x38 != 0x20 || !x.long):
		// 64-bit code needs the anchor only to index an array.
		refs = append(refs, Ref{x.Anchor + displacement(w, n), kind})
	}
	return refs, n + 4
}

func (x *x86) absolute(w *window, n int, extend bool) uint64 {
	if extend && x.long {
		return displacement(w, n)
	}
	return uint64(binary.LittleEndian.Uint32(w[n:]))
}

func displacement(w *window, n int) uint64 { return signed(binary.LittleEndian.Uint32(w[n:]), 32) }
