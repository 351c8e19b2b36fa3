// Package xref finds the addresses that machine code refers to.
//
// A scanner reads a function once, from its first byte to its last. It decodes
// only the length of each instruction and the operands that can be addresses,
// which is many times faster than disassembling. Where an address is built by
// several instructions, it tracks the registers that hold the parts.
package xref

import (
	"encoding/binary"

	"github.com/binsize/binsize/internal/binary/isa"
)

// Kind says what an instruction does with an address.
type Kind uint8

// The kinds of reference.
const (
	Address      Kind = iota // takes the address, or indexes an array there
	Table                    // takes the address of a table of 32-bit distances, and adds one of them to it to reach data
	Compare                  // compares with the address, or subtracts it
	Access                   // loads or stores one value there
	Literal                  // loads a pointer-sized constant that lies among code, outside the function
	Call                     // calls it
	Jump                     // jumps to it, and it is outside the function
	IndirectCall             // calls the function whose address is stored there
	IndirectJump             // jumps to the address that is stored there
	IndexCall                // calls the WebAssembly function whose index is To
	IndexAddress             // takes a reference to the WebAssembly function whose index is To
	Case                     // is the entry of a jump table within the code; see [Scanner.Cases]
)

// Ref is an address that code refers to.
type Ref struct {
	To uint64
	// At is the offset of the instruction in the code. Field is the offset at which
	// a relocation for the address would apply: that of an x86 or WebAssembly
	// operand, of an Arm literal, or else of the instruction.
	At, Field uint32
	Kind      Kind
	// Guess says that To may be a plain number. Without it, the instruction proves that To is an address.
	Guess bool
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
	// Globals has the value of each constant global of WebAssembly, and 0 for the others.
	Globals []uint64
	// Padded says that WebAssembly code is as the linker wrote it, with each relocated
	// operand padded to its greatest length. See [HasPaddedCalls].
	Padded bool
}

// Code is the body of a function. It must be shorter than 4 GiB.
type Code struct {
	Bytes   []byte
	Address uint64
	Thumb   bool
}

// Result is what a scan finds.
type Result struct {
	// Refs is valid until the scanner's next scan.
	Refs []Ref
	// FallsThrough says that execution can run past the end of the code.
	// A call at the very end is assumed not to return.
	FallsThrough bool
}

// scanners has the function that reads each family's instructions.
var scanners = map[isa.Family]func(*Scanner){
	isa.X86: scanX86, isa.Arm: scanArm, isa.Arm64: scanArm64, isa.RISCV: scanRISCV, isa.Xtensa: scanXtensa, isa.Wasm: scanWasm,
}

// Supports reports whether an instruction set has a scanner.
func Supports(set isa.Set) bool { return scanners[set.Family] != nil }

// Scanner scans the functions of one binary. It reuses its buffers, so each goroutine needs its own.
type Scanner struct {
	target Target
	read   func(*Scanner)

	code  Code
	refs  []Ref
	flow  flow
	table tableUse
	// lastStop is the offset after the last instruction that execution may not
	// continue from, or after the last data.
	lastStop int
	// lastEntry is the highest offset at which execution is known to resume: the
	// target of a jump, or the return address of a call.
	lastEntry int
	// tableWords has the offsets of the words of the jump tables that lie within the code.
	tableWords []int
	// literals has the size of each other piece of data that lies within the code, by offset.
	literals map[int]int
	// gotDistances has the offsets of the operands with which 32-bit x86 code finds its GOT.
	gotDistances []int

	// outlines says that the code may hold many functions, and that steps are recorded.
	outlines bool
	steps    []Step
}

// NewScanner returns a scanner for a target. If [Supports] is false for its instruction set, it finds nothing.
func NewScanner(t Target) *Scanner {
	return &Scanner{target: t, read: scanners[t.Set.Family], literals: map[int]int{}}
}

// Scan returns the references of a function.
func (s *Scanner) Scan(code Code) Result {
	if s.read == nil {
		return Result{}
	}
	s.code, s.refs, s.lastStop, s.lastEntry = code, s.refs[:0], 0, 0
	s.table, s.steps = tableUse{}, s.steps[:0]
	s.tableWords, s.gotDistances = s.tableWords[:0], s.gotDistances[:0]
	clear(s.literals)
	s.read(s)

	stop := min(s.lastStop, len(code.Bytes))
	endsAtStop := stop > 0 && s.target.Set.IsFill(code.Bytes[stop:])
	// If nothing leads to the bytes after the last stop, they are data.
	return Result{Refs: s.refs, FallsThrough: !endsAtStop && s.lastEntry >= stop && len(code.Bytes) > 0}
}

// address returns the address of an offset in the code.
func (s *Scanner) address(pos int) uint64 { return s.code.Address + uint64(pos) }

// offset returns the offset of an address, and whether it lies in the code.
func (s *Scanner) offset(address uint64) (int, bool) {
	return int(address - s.code.Address), address-s.code.Address < uint64(len(s.code.Bytes))
}

// add records a reference of the instruction at pos.
func (s *Scanner) add(to uint64, pos, field int, kind Kind, guess bool) {
	if s.target.Set.Bits == 32 {
		to = uint64(uint32(to))
	}
	s.refs = append(s.refs, Ref{To: to, At: uint32(pos), Field: uint32(field), Kind: kind, Guess: guess})
}

// tableUse follows the registers with which code reads a table of distances: it
// takes the table's address, loads a signed entry from it, and adds the two.
type tableUse struct {
	taken  [32]int // for each register, 1 plus the index in refs of the last address that was put in it
	loaded int     // the same for the table that an entry was last loaded from
	base   uint32  // the register that holds that table's address
	entry  uint32  // the register that holds the entry
}

// load records that a 32-bit entry is loaded with its sign from the address in base.
func (t *tableUse) load(entry, base uint32) { t.loaded, t.base, t.entry = t.taken[base], base, entry }

// sum marks the table's reference if the code adds the entry to its table.
func (t *tableUse) sum(refs []Ref, a, b uint32) {
	if t.loaded > 0 && (a == t.base && b == t.entry || a == t.entry && b == t.base) {
		refs[t.loaded-1].Kind = Table
	}
}

// jump takes that mark off again if the code jumps to the sum, since the table is then a jump table.
func (t *tableUse) jump(refs []Ref, register uint32) {
	if t.loaded > 0 && (register == t.base || register == t.entry) && refs[t.loaded-1].Kind == Table {
		refs[t.loaded-1].Kind = Address
	}
}

// call records a direct call by the instruction from pos up to end.
func (s *Scanner) call(to uint64, pos, field, end int) {
	s.add(to, pos, field, Call, false)
	s.mayReturn(end)
}

// mayReturn records that a call ends at an offset.
func (s *Scanner) mayReturn(end int) {
	s.endBlock(StepCall, end)
	s.lastEntry = max(s.lastEntry, end)
}

// endBlock records that execution may not continue after the instruction that ends at an offset.
func (s *Scanner) endBlock(kind StepKind, end int) {
	s.lastStop = end
	s.step(kind, end, 0)
}

// jump records a direct jump, conditional or not. If it stays within the code,
// jump returns the target's offset and true.
func (s *Scanner) jump(to uint64, pos, field int) (int, bool) {
	target, inside := s.offset(to)
	// In an object file, a jump that is yet to be relocated leads to itself.
	if inside && target != pos {
		s.lastEntry = max(s.lastEntry, target)
		s.step(StepBranch, pos, to)
		return target, true
	}
	s.add(to, pos, field, Jump, false)
	return 0, false
}

// signed returns the low bits of v as a two's complement number, ready to add to an address.
func signed(v uint32, bits uint) uint64 { return uint64(int64(v) << (64 - bits) >> (64 - bits)) }

// bitField returns the bits of v from hi down to lo, as the manuals number them.
func bitField(v uint32, hi, lo uint) uint32 { return v >> lo & (1<<(hi-lo+1) - 1) }
