package xref

import "github.com/binsize/binsize/internal/base/cursor"

// The opcodes that the scan looks at. See "Binary Format: Instructions" in the
// WebAssembly Core Specification 3.0, and the threads and legacy exception proposals.
const (
	wasmCall         = 0x10
	wasmReturnCall   = 0x12
	wasmGlobalGet    = 0x23
	wasmI32Const     = 0x41
	wasmI64Const     = 0x42
	wasmI32Add       = 0x6a
	wasmI64Add       = 0x7c
	wasmRefFunc      = 0xd2
	wasmGCPrefix     = 0xfb
	wasmMiscPrefix   = 0xfc
	wasmVectorPrefix = 0xfd
	wasmAtomicPrefix = 0xfe
)

// wasmImmediates says what follows each one-byte opcode:
//
//	.  nothing          u  one integer        U  two integers       m  a memory operand
//	t  a block's type   v  a list of types    T  a branch table     c  a block's type and catch clauses
//	4  four bytes       8  eight bytes        !  no instruction, or one that the scan handles itself
const wasmImmediates = "" +
	"..ttt.tuuu..uuT." + "!U!Uuu!!u...v!!c" + "uuu!uuu!mmmmmmmm" + "mmmmmmmmmmmmmmmu" +
	"u!!48..........." + "................" + "................" + "................" +
	"................" + "................" + "................" + "................" +
	".....!!!!!!!!!!!" + "u.!..uu!!!!!!!!!" + "!!!!!!!!!!!!!!!!" + "!!!!!!!!!!!!!!!!"

// wasm is the state of the scan of one function.
type wasm struct {
	*Scanner
	c   cursor.Cursor
	pos int // of the instruction
	// previous is the opcode of the instruction before it.
	previous byte
}

// scanWasm reads a function's body, from the declarations of its locals on. It
// stops at an instruction that it does not know, since its length is unknown too.
//
// An address in linear memory is a plain number, so references to data are guesses,
// unless their padding shows that the linker wrote them. A pointer to a function is a small index in a table, which cannot be
// told from other numbers and is not reported.
func scanWasm(s *Scanner) {
	w := wasm{Scanner: s, c: cursor.Little(s.code.Bytes)}
	for range w.c.Count(w.c.ULEB(), 2) {
		w.c.ULEB()
		w.skipType()
	}
	for w.c.Len() > 0 && w.c.Err() == nil {
		w.pos = w.c.Pos()
		op := w.c.U8()
		w.instruction(op)
		w.previous = op
	}
	s.lastStop = len(s.code.Bytes)
}

func (w *wasm) instruction(op byte) {
	switch op {
	case wasmCall, wasmReturnCall:
		w.addOperand(w.c.ULEB(), w.pos+1, IndexCall, false)
	case wasmRefFunc:
		w.addOperand(w.c.ULEB(), w.pos+1, IndexAddress, false)
	case wasmI32Const, wasmI64Const:
		w.constant(op)
	case wasmGlobalGet:
		if index := w.c.ULEB(); index < uint64(len(w.target.Globals)) && w.target.Globals[index] != 0 {
			w.addOperand(w.target.Globals[index], w.pos+1, Address, true)
		}
	case wasmGCPrefix:
		w.gc(w.c.ULEB())
	case wasmMiscPrefix:
		w.misc(w.c.ULEB())
	case wasmVectorPrefix:
		w.vector(w.c.ULEB())
	case wasmAtomicPrefix:
		const fence = 3
		if w.c.ULEB() == fence {
			w.c.U8()
		} else {
			w.memoryOperand()
		}
	default:
		w.immediates(op)
	}
}

func (w *wasm) addOperand(to uint64, field int, kind Kind, guess bool) {
	if w.c.Err() == nil {
		w.add(to, w.pos, field, kind, guess)
	}
}

// constant reads a constant, and records it unless the next instruction shows that it is a number.
func (w *wasm) constant(op byte) {
	value := uint64(w.c.SLEB())
	rest := w.c.Rest()
	if (op == wasmI64Const) != (w.target.Set.Bits == 64) || len(rest) == 0 {
		return
	}
	next := rest[0]
	switch {
	case w.target.Padded && w.target.Fixed:
		if isPadded(w.code.Bytes[w.pos+1 : w.c.Pos()]) {
			w.addOperand(value, w.pos+1, Address, false)
		}
	case !w.target.Fixed:
		// Position-independent code adds an offset to the global that holds the module's base.
		if w.previous == wasmGlobalGet && (next == wasmI32Add || next == wasmI64Add) || next == wasmGlobalGet {
			w.addOperand(value, w.pos+1, Address, true)
		}
	case wasmImmediates[next] == 'm' && next <= 0x35 && len(rest) > 2 && rest[2] == 0: // a load with no offset
		w.addOperand(value, w.pos+1, Access, true)
	case !isWasmArithmetic(next):
		w.addOperand(value, w.pos+1, Address, true)
	}
}

// isPadded reports whether a LEB128 number is as long as a relocated one, and longer than its value needs.
func isPadded(number []byte) bool {
	return len(number) >= relocatedLength && number[len(number)-1] == 0
}

// relocatedLength is the length of a relocated 32-bit operand.
const relocatedLength = 5

// HasPaddedCalls reports whether the calls of a WebAssembly function are padded, and whether it has
// any calls. wasm-ld leaves relocated operands padded; wasm-opt and --compress-relocations shorten them.
func HasPaddedCalls(t Target, code Code) (padded, known bool) {
	for _, ref := range NewScanner(t).Scan(code).Refs {
		if ref.Kind == IndexCall {
			c := cursor.Little(code.Bytes[ref.Field:])
			c.ULEB()
			return isPadded(code.Bytes[ref.Field:][:c.Pos()]), true
		}
	}
	return false, false
}

// isWasmArithmetic reports whether an opcode is an operation that makes no sense
// with an address as its last operand: an ordered comparison, a multiplication,
// a division, a bitwise operation or a shift.
func isWasmArithmetic(op byte) bool {
	return 0x48 <= op && op <= 0x4f || 0x6c <= op && op <= 0x78 || 0x7e <= op && op <= 0x8a
}

// memoryOperand reads the alignment and offset of a load or store. The offset may be the address of a variable.
func (w *wasm) memoryOperand() {
	const hasMemoryIndex = 0x40
	memory := uint64(0)
	if w.c.ULEB()&hasMemoryIndex != 0 {
		memory = w.c.ULEB()
	}
	field := w.c.Pos()
	offset := w.c.ULEB()
	if offset != 0 && memory == 0 && w.target.Fixed && (!w.target.Padded || isPadded(w.code.Bytes[field:w.c.Pos()])) {
		// The other operand may be an index, so this takes the address of a whole array.
		w.addOperand(offset, field, Address, !w.target.Padded)
	}
}

func (w *wasm) immediates(op byte) {
	c := &w.c
	switch wasmImmediates[op] {
	case '.':
	case 'u':
		w.skipIntegers(1)
	case 'U':
		w.skipIntegers(2)
	case 'm':
		w.memoryOperand()
	case 't':
		w.skipType()
	case 'v':
		for range c.Count(c.ULEB(), 1) {
			w.skipType()
		}
	case 'T':
		w.skipIntegers(c.Count(c.ULEB(), 1) + 1)
	case 'c':
		const firstCatchAll = 2
		w.skipType()
		for range c.Count(c.ULEB(), 2) {
			if c.U8() < firstCatchAll {
				c.ULEB() // the tag
			}
			c.ULEB() // the label
		}
	case '4':
		c.Skip(4)
	case '8':
		c.Skip(8)
	default:
		c.Failf("opcode %#x is unknown", op)
	}
}

// skipIntegers skips LEB128 numbers, which are equally long whether they are signed or not.
func (w *wasm) skipIntegers(n int) {
	for range n {
		w.c.SLEB()
	}
}

// skipType skips a value type or a block type.
func (w *wasm) skipType() {
	const nullableReference, reference = 0x63 - 0x80, 0x64 - 0x80
	if code := w.c.SLEB(); code == nullableReference || code == reference {
		w.c.SLEB()
	}
}

// gc reads an instruction on structures, arrays or references.
func (w *wasm) gc(op uint64) {
	// The number of integers after each opcode. The flags of br_on_cast count as one.
	const integers = "1122221122211110122211114400000"
	if op >= uint64(len(integers)) {
		w.c.Failf("opcode 0xfb %d is unknown", op)
		return
	}
	w.skipIntegers(int(integers[op] - '0'))
}

// misc reads a saturating conversion, an instruction on a whole memory or table, or wide arithmetic.
func (w *wasm) misc(op uint64) {
	const integers = "00000000212121211110000"
	if op >= uint64(len(integers)) {
		w.c.Failf("opcode 0xfc %d is unknown", op)
		return
	}
	w.skipIntegers(int(integers[op] - '0'))
}

// vector reads a SIMD instruction.
func (w *wasm) vector(op uint64) {
	switch {
	case op <= 11, op == 92, op == 93: // loads and stores
		w.memoryOperand()
	case op <= 13: // v128.const and i8x16.shuffle
		w.c.Skip(16)
	case 21 <= op && op <= 34: // These extract or replace a lane.
		w.c.U8()
	case 84 <= op && op <= 91: // These load or store a lane.
		w.memoryOperand()
		w.c.U8()
	}
}
