package xref

import "encoding/binary"

// riscv pairs LUI and AUIPC with the instructions that add the low twelve bits.
// See the listings in the RISC-V Instruction Set Manual, volume I.
type riscv struct{ Target }

const (
	registerZero = 0
	registerGP   = 3
)

func (r riscv) scan(refs []Ref, code Code) []Ref {
	var upper registers
	first := len(refs)
	for pos := 0; pos+2 <= len(code.Bytes); {
		if r.Anchor != 0 {
			upper.set(registerGP, r.Anchor)
		}
		upper.forget(registerZero)
		if r.Fixed { // The linker drops the LUI for an address near 0.
			upper.set(registerZero, 0)
		}
		if code.Bytes[pos]&3 != 3 {
			refs = r.compressed(refs, &upper, uint32(binary.LittleEndian.Uint16(code.Bytes[pos:])))
			pos += 2
			continue
		}
		if pos+4 <= len(code.Bytes) {
			refs = r.instruction(refs, &upper, binary.LittleEndian.Uint32(code.Bytes[pos:]), code.Address+uint64(pos))
		}
		pos += 4
	}
	if r.Set.Bits == 32 {
		for i := first; i < len(refs); i++ {
			refs[i].To &= 1<<32 - 1
		}
	}
	return refs
}

func (r riscv) instruction(refs []Ref, upper *registers, in uint32, pc uint64) []Ref {
	result, base, offset := in>>7&31, in>>15&31, signed(in>>20, 12)
	switch in & 0x7f {
	case 0x17: // AUIPC
		upper.set(result, pc+signed(in&^0xfff, 32))
		return refs
	case 0x37: // LUI
		if r.Fixed {
			upper.set(result, signed(in&^0xfff, 32))
			return refs
		}
	case 0x13:
		if in>>12&7 == 0 { // ADDI
			refs = upper.complete(refs, base, offset, Pointer)
		}
	case 0x03: // load
		refs = upper.complete(refs, base, offset, Access)
	case 0x07: // floating-point load
		return upper.complete(refs, base, offset, Access)
	case 0x23, 0x27: // stores
		return upper.complete(refs, base, signed(in>>25<<5|in>>7&31, 12), Access)
	case 0x67: // JALR
		refs = upper.complete(refs, base, offset, Branch)
	case 0x6f: // JAL
		refs = append(refs, Ref{pc + signed(in>>31<<20|in&0xff000|in>>20&1<<11|in>>21&0x3ff<<1, 21), Branch})
	case 0x63: // conditional branches have no result
		return refs
	}
	upper.forget(result)
	return refs
}

func (r riscv) compressed(refs []Ref, upper *registers, in uint32) []Ref {
	register, constant := in>>7&31, signed(in>>12&1<<5|in>>2&31, 6)
	switch form := in & 0xe003; {
	case form == 0x6001 && r.Fixed && register != 2: // C.LUI
		upper.set(register, constant<<12)
	case form == 0x0001 && register != registerZero: // C.ADDI
		refs = upper.complete(refs, register, constant, Pointer)
		upper.forget(register)
	case form == 0x4001, form == 0x4002, form == 0x8002: // C.LI, C.LWSP, C.MV and C.ADD
		upper.forget(register)
	}
	return refs
}
