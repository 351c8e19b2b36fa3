// Package xref finds the addresses that machine code refers to. It decodes no
// more of an instruction than its length and the operands that can be
// addresses, which is many times faster than disassembling it.
package xref

import (
	"encoding/binary"

	"github.com/binsize/binsize/internal/binary/isa"
)

// Kind says what an instruction does with an address.
type Kind uint8

// The kinds of reference.
const (
	Pointer Kind = iota // takes the address, or indexes what is there
	Access              // loads or stores one value there
	Branch              // calls it or jumps to it
)

// Ref is an address that code refers to.
type Ref struct {
	To   uint64
	Kind Kind
}

// Target describes the binary that code is from.
type Target struct {
	Set       isa.Set
	ByteOrder binary.ByteOrder
	// Fixed says that the binary is not position-independent, so a number in
	// an instruction can be an address.
	Fixed bool
	// Anchor is an address that code keeps in a register and adds offsets to, or 0:
	// the GOT on x86, the image base on Windows, the global pointer on RISC-V.
	Anchor uint64
}

// Code is the body of a function.
type Code struct {
	Bytes   []byte
	Address uint64
	Thumb   bool
}

// Scanner appends the references of some code to refs, in the order of the
// instructions. It cannot tell every number from an address, so the caller
// keeps those that point at something. It is safe for concurrent use.
type Scanner func(refs []Ref, code Code) []Ref

// For returns the scanner for a target, or nil if its architecture has none.
func For(t Target) Scanner {
	switch t.Set.Family {
	case isa.X86:
		return x86{t}.scan
	case isa.Arm64:
		return scanARM64
	case isa.Arm:
		return arm{t}.scan
	case isa.RISCV:
		return riscv{t}.scan
	case isa.Xtensa:
		return scanXtensa
	}
	return nil
}

// signed returns the low bits of v as a two's complement number, ready to add to an address.
func signed(v uint32, bits uint) uint64 { return uint64(int64(v) << (64 - bits) >> (64 - bits)) }

// registers tracks the known values of registers. One instruction puts the upper
// part of an address there, and a later one adds the lower part.
type registers struct {
	value [32]uint64
	known uint32
}

func (r *registers) set(register uint32, value uint64) {
	r.value[register&31] = value
	r.known |= 1 << (register & 31)
}

func (r *registers) forget(register uint32) { r.known &^= 1 << (register & 31) }

// complete appends the sum of a register and an offset, if the register is known.
func (r *registers) complete(refs []Ref, register uint32, offset uint64, kind Kind) []Ref {
	if r.known>>(register&31)&1 == 0 {
		return refs
	}
	return append(refs, Ref{r.value[register&31] + offset, kind})
}
