// Package isa describes instruction sets: which one the name of an architecture
// stands for, how long its instructions are, and what linkers pad its code with.
package isa

import (
	"bytes"
	"slices"
)

// Family is a group of architectures that encode their instructions alike.
type Family uint8

// The families. Arm is the 32-bit architecture, whose code is either A32 or Thumb.
const (
	Unknown Family = iota
	X86
	Arm
	Arm64
	RISCV
	Xtensa
	Wasm
	PowerPC
	MIPS
	S390
)

// Set is the instruction set of a binary. The zero value is an unknown one.
type Set struct {
	Family Family
	// Bits is the width of an address in a register.
	Bits int
	// Hybrid marks the Arm64 binaries of Windows that also hold x86-64 code.
	Hybrid bool
}

// sets has each name that a container reader gives to an architecture, as in
// format.Module, and the other names by which people know it.
var sets = []struct {
	name string
	Set
	aliases []string
}{
	{"x86", Set{Family: X86, Bits: 32}, []string{"i386"}},
	{"x86_64", Set{Family: X86, Bits: 64}, []string{"amd64", "x64", "x86-64"}},
	{"x86_64h", Set{Family: X86, Bits: 64}, nil},
	{"arm", Set{Family: Arm, Bits: 32}, []string{"armv7"}},
	{"armv6", Set{Family: Arm, Bits: 32}, nil},
	{"armv7k", Set{Family: Arm, Bits: 32}, nil},
	{"armv7s", Set{Family: Arm, Bits: 32}, nil},
	{"arm64", Set{Family: Arm64, Bits: 64}, []string{"aarch64"}},
	{"arm64e", Set{Family: Arm64, Bits: 64}, nil},
	{"arm64ec", Set{Family: Arm64, Bits: 64, Hybrid: true}, nil},
	{"arm64x", Set{Family: Arm64, Bits: 64, Hybrid: true}, nil},
	{"arm64_32", Set{Family: Arm64, Bits: 64}, nil},
	{"riscv32", Set{Family: RISCV, Bits: 32}, nil},
	{"riscv64", Set{Family: RISCV, Bits: 64}, nil},
	{"xtensa", Set{Family: Xtensa, Bits: 32}, nil},
	{"wasm32", Set{Family: Wasm, Bits: 32}, nil},
	{"wasm64", Set{Family: Wasm, Bits: 64}, nil},
	{"ppc", Set{Family: PowerPC, Bits: 32}, nil},
	{"ppc64", Set{Family: PowerPC, Bits: 64}, nil},
	{"mips", Set{Family: MIPS, Bits: 32}, nil},
	{"mips64", Set{Family: MIPS, Bits: 64}, nil},
	{"s390", Set{Family: S390, Bits: 64}, nil},
}

// Lookup returns the instruction set of an architecture, named as in format.Module.
func Lookup(arch string) Set {
	for _, entry := range sets {
		if entry.name == arch {
			return entry.Set
		}
	}
	return Set{}
}

// Canonical returns the name that profiles use for an architecture, such as
// "arm64" for "aarch64". It returns any other name unchanged.
func Canonical(name string) string {
	for _, entry := range sets {
		if slices.Contains(entry.aliases, name) {
			return entry.name
		}
	}
	return name
}

// fill has the no-ops and traps that pad code, in both byte orders where both are in use.
var fill = [...][]string{
	Unknown: {"\x00", "\xff"},
	// These are the no-ops of Intel's manual without their prefixes, and those of GNU as for 32-bit code.
	X86: {
		"\xcc", "\x90", "\x00", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00",
		"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00",
		"\x8d\x76\x00", "\x8d\x74\x26\x00", "\x8d\xb6\x00\x00\x00\x00", "\x8d\xb4\x26\x00\x00\x00\x00",
	},
	Arm:     {"\x00\xbf", "\xc0\x46", "\xd4\xd4", "\xaf\xf3\x00\x80", "\x00\xf0\x20\xe3", "\x00\x00\xa0\xe1", "\x00", "\xff"},
	Arm64:   {"\x00", "\x1f\x20\x03\xd5", "\xd4\xd4\xd4\xd4"},
	RISCV:   {"\x13\x00\x00\x00", "\x01\x00", "\x00", "\xff"},
	Xtensa:  {"\x00", "\xff"},
	Wasm:    {"\x00", "\xff"},
	PowerPC: {"\x60\x00\x00\x00", "\x00\x00\x00\x60", "\x7f\xe0\x00\x08", "\x08\x00\xe0\x7f", "\x00"},
	MIPS:    {"\x00", "\xef\xef\xef\xef", "\x04\x17\x00\x01", "\x01\x00\x17\x04"},
	S390:    {"\x07\x07", "\x00"},
}

// IsFill reports whether code consists only of the no-ops and traps that pad functions.
func (s Set) IsFill(code []byte) bool {
	for len(code) > 0 {
		if s.Family == X86 {
			code = bytes.TrimLeft(code, "\x66\x2e") // Prefixes make a no-op longer.
		}
		n := s.fillLength(code)
		if n == 0 {
			return false
		}
		code = code[n:]
	}
	return true
}

// fillLength returns the length of the no-op or trap that code starts with, or 0.
func (s Set) fillLength(code []byte) int {
	for _, f := range fill[s.Family] {
		if len(code) >= len(f) && string(code[:len(f)]) == f {
			return len(f)
		}
	}
	if s.Hybrid {
		return Set{Family: X86}.fillLength(code)
	}
	return 0
}

// TrailingTraps returns how many bytes at the end of a function are traps that
// pad it. It never counts the first byte. No-ops do not count, because a real
// instruction can end with the same bytes.
func (s Set) TrailingTraps(code []byte) int {
	const int3 = 0xcc
	n := 0
	for s.Family == X86 && n < len(code)-1 && code[len(code)-1-n] == int3 {
		n++
	}
	return n
}
