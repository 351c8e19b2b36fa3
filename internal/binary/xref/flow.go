package xref

import (
	"math"
	"math/bits"
	"slices"
)

// registers has the known values of the general registers. What a value means is up to the scanner.
type registers struct {
	value [32]uint64
	known uint32 // a bit for each register
}

func (r *registers) set(register uint32, value uint64) {
	r.value[register&31] = value
	r.known |= 1 << (register & 31)
}

func (r *registers) get(register uint32) (uint64, bool) {
	return r.value[register&31], r.known>>(register&31)&1 == 1
}

func (r *registers) forget(register uint32) { r.known &^= 1 << (register & 31) }

// move copies what is known of one register to another.
func (r *registers) move(to, from uint32) {
	if value, ok := r.get(from); ok {
		r.set(to, value)
	} else {
		r.forget(to)
	}
}

// complete takes from other the registers that r does not know.
func (r *registers) complete(other *registers) {
	for missing := other.known &^ r.known; missing != 0; missing &= missing - 1 {
		register := uint32(bits.TrailingZeros32(missing))
		r.set(register, other.value[register])
	}
}

// flow tracks the registers while a scanner reads a function in order of address.
//
// Compilers put the upper part of an address in a register long before they use
// it, and often place an epilogue or an unrelated block in between. So flow saves
// the registers at each forward jump, and restores them at the jump's target.
// One path is enough, since an instruction that completes an address expects the
// same upper part on all paths.
type flow struct {
	registers
	saved []registers
	// savedFor has, for each 2-byte unit of the code, 1 plus the index in saved of
	// the registers with which a jump arrives there, or 0.
	savedFor []uint16
	// atSwitch is 1 plus the index in saved of the registers at the last indirect jump, or 0.
	atSwitch uint16
	// spills has the known values that were stored in the stack frame.
	spills []spill
	// stopped says that execution does not continue from the previous instruction.
	stopped bool
}

// spill is a register's value that the code has stored at an offset from the stack or frame pointer.
type spill struct {
	base          uint32
	offset, value uint64
}

// maxSpills bounds the search of flow.spills.
const maxSpills = 64

func (f *flow) reset(codeSize int) {
	units := codeSize/2 + 1
	*f = flow{saved: f.saved[:0], spills: f.spills[:0], savedFor: slices.Grow(f.savedFor[:0], units)[:units]}
	clear(f.savedFor)
}

// save keeps the registers, and returns 1 plus their index in saved. It returns 0 if there is no room.
func (f *flow) save() uint16 {
	n := len(f.saved)
	switch {
	case n > 0 && f.saved[n-1] == f.registers:
		return uint16(n)
	case n == math.MaxUint16:
		return 0
	}
	f.saved = append(f.saved, f.registers)
	return uint16(n + 1)
}

// arrive must be called before each instruction is read.
func (f *flow) arrive(pos int) {
	if f.stopped || f.savedFor[pos/2] != 0 {
		f.restore(f.savedFor[pos/2])
	}
}

func (f *flow) restore(saved uint16) {
	switch {
	case saved != 0 && f.stopped:
		f.registers = f.saved[saved-1]
	case saved != 0:
		f.complete(&f.saved[saved-1])
	case f.atSwitch != 0: // No earlier jump leads here, so this is probably a case of a switch.
		f.complete(&f.saved[f.atSwitch-1])
	case len(f.saved) > 0: // It is a landing pad, or the body of a loop that is entered at its end.
		f.complete(&f.saved[len(f.saved)-1])
	}
	f.stopped = false
}

// store records that a register is stored in the stack frame.
func (f *flow) store(register, base uint32, offset uint64) {
	value, known := f.get(register)
	f.spills = slices.DeleteFunc(f.spills, func(s spill) bool { return s.base == base && s.offset == offset })
	if known && len(f.spills) < maxSpills {
		f.spills = append(f.spills, spill{base, offset, value})
	}
}

// load records that a register is loaded from the stack frame.
func (f *flow) load(register, base uint32, offset uint64) {
	f.forget(register)
	for _, s := range f.spills {
		if s.base == base && s.offset == offset {
			f.set(register, s.value)
		}
	}
}

// branch records a direct jump of the instruction at pos, for a scanner that tracks registers.
func (s *Scanner) branch(to uint64, pos int) {
	target, inside := s.jump(to, pos, pos)
	if inside && target > pos && s.flow.savedFor[target/2] == 0 {
		s.flow.savedFor[target/2] = s.flow.save()
	}
}

// stop records that execution does not continue after the instruction that ends at an offset.
func (s *Scanner) stop(end int) {
	s.endBlock(StepLeave, end)
	s.flow.stopped = true
}

// switchJump records an indirect jump that ends at an offset.
func (s *Scanner) switchJump(end int) {
	s.endBlock(StepSwitch, end)
	s.flow.atSwitch, s.flow.stopped = s.flow.save(), true
}
