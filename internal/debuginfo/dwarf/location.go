package dwarf

import (
	"encoding/binary"

	"github.com/binsize/binsize/internal/base/cursor"
)

// Operations of section 7.7.1, and of extensions to it.
const (
	opAddr           = 0x03
	opConst1u        = 0x08
	opConst2u        = 0x0a
	opConst4u        = 0x0c
	opConst8u        = 0x0e
	opConstu         = 0x10
	opPlus           = 0x22
	opPlusUconst     = 0x23
	opLit0           = 0x30
	opLit31          = 0x4f
	opFormTLSAddress = 0x9b
	opAddrx          = 0xa1
	opConstx         = 0xa2
	opGNUTLSAddress  = 0xe0
	opWasmLocation   = 0xed
	opGNUAddrIndex   = 0xfb
	opGNUConstIndex  = 0xfc
)

// location is a place that does not change while the program runs.
type location struct {
	base        uint64 // the part that the linker relocates
	offset      uint64
	threadLocal bool // it counts from the start of the thread-local block
	// inWasmModule is set if it counts from the value of a WebAssembly global.
	inWasmModule bool
	wasmGlobal   uint32
}

func (l location) address() uint64 { return l.base + l.offset }

// fixedLocation evaluates an expression that is an address or a place in
// thread-local storage, with or without an offset. For any other it returns false.
func (u *unit) fixedLocation(expression []byte) (location, bool) {
	var at location
	expression, at.wasmGlobal, at.inWasmModule = trimWasmBase(expression)
	if len(expression) == 0 {
		return at, false
	}
	c := u.file.cursor(expression, 0)
	var ok, isAddress bool
	switch op := c.U8(); op {
	case opAddr:
		at.base, ok, isAddress = c.Uint(u.addressSize), true, true
	case opAddrx, opGNUAddrIndex:
		at.base, ok = u.indexedAddress(c.ULEB())
		isAddress = true
	case opConstx, opGNUConstIndex:
		at.base, ok = u.indexedAddress(c.ULEB())
	default:
		at.base, ok = readConstant(&c, op)
	}
	for ok && c.Len() > 0 {
		switch op := c.U8(); op {
		case opFormTLSAddress, opGNUTLSAddress:
			at.threadLocal = true
		case opPlusUconst:
			at.offset += c.ULEB()
		default:
			n, isConstant := readConstant(&c, op)
			at.offset += n
			ok = isConstant && c.U8() == opPlus
		}
	}
	return at, ok && c.Err() == nil && (isAddress || at.threadLocal)
}

// trimWasmBase removes the operations with which WebAssembly adds a global to an
// address: the base of a position-independent module, or of thread-local data.
func trimWasmBase(expression []byte) (rest []byte, index uint32, found bool) {
	const global, globalSize = 3, 6
	last := len(expression) - 1
	if last > globalSize && expression[0] == opWasmLocation && expression[1] == global && expression[last] == opPlus {
		return expression[globalSize:last], binary.LittleEndian.Uint32(expression[2:]), true
	}
	return expression, 0, false
}

// readConstant reads the operand of op, if that pushes an unsigned constant.
func readConstant(c *cursor.Cursor, op uint8) (uint64, bool) {
	switch op {
	case opConst1u:
		return c.Uint(1), true
	case opConst2u:
		return c.Uint(2), true
	case opConst4u:
		return c.Uint(4), true
	case opConst8u:
		return c.Uint(8), true
	case opConstu:
		return c.ULEB(), true
	}
	return uint64(op - opLit0), opLit0 <= op && op <= opLit31
}
