package xref

import (
	"encoding/binary"

	"github.com/binsize/binsize/internal/binary/isa"
)

// The registers that the scan treats specially.
const (
	riscvZero          = 0
	riscvReturnAddress = 1
	riscvStackPointer  = 2
	riscvGlobalPointer = 3
	// riscvCallerSaved has a bit for ra, t0 to t6, and a0 to a7.
	riscvCallerSaved = 0xf003fce2
)

// fromLUI marks a register's value as that of a LUI, which may also be the upper
// part of a plain number. The addresses of instructions are even, so the bit is free.
const fromLUI = 1

// scanRISCV pairs LUI and AUIPC with the instructions that add the low twelve
// bits. See the listings in the RISC-V Instruction Set Manual, volume I.
func scanRISCV(s *Scanner) {
	code := s.code.Bytes
	s.flow.reset(len(code))
	for pos := 0; pos+2 <= len(code); {
		s.flow.arrive(pos)
		length := max(isa.RISCVLength(code[pos:]), 2)
		switch {
		case length == 2:
			s.riscvCompressed(uint32(binary.LittleEndian.Uint16(code[pos:])), pos)
		case pos+4 <= len(code):
			s.riscvFull(binary.LittleEndian.Uint32(code[pos:]), pos)
		}
		pos += length
	}
}

// riscvComplete records the sum of a register and an offset, if the register holds the upper part of an address.
func (s *Scanner) riscvComplete(base uint32, offset uint64, pos int, kind Kind) {
	upper, known := s.flow.get(base)
	switch {
	case base == riscvZero:
		// The linker drops the LUI for an address near 0.
		if s.target.Fixed {
			s.add(offset, pos, pos, kind, true)
		}
	case base == riscvGlobalPointer && !known:
		if s.target.Anchor != 0 {
			s.add(s.target.Anchor+offset, pos, pos, kind, false)
		}
	case known:
		s.add(upper&^fromLUI+offset, pos, pos, kind, upper&fromLUI != 0)
	}
}

func (s *Scanner) riscvFull(in uint32, pos int) {
	result, base, offset := bitField(in, 11, 7), bitField(in, 19, 15), signed(in>>20, 12)
	pc, end := s.address(pos), pos+4
	switch in & 0x7f {
	case 0x17: // AUIPC
		s.flow.set(result, pc&^fromLUI+signed(in&^0xfff, 32))
		return
	case 0x37: // LUI
		if s.target.Fixed {
			s.flow.set(result, signed(in&^0xfff, 32)|fromLUI)
			return
		}
	case 0x13:
		if bitField(in, 14, 12) == 0 { // ADDI
			s.riscvComplete(base, offset, pos, Address)
		}
	case 0x03: // a load
		s.riscvComplete(base, offset, pos, Access)
		if base == riscvStackPointer {
			s.flow.load(result, base, offset)
			return
		}
	case 0x07: // a floating-point load
		s.riscvComplete(base, offset, pos, Access)
		return
	case 0x23, 0x27: // a store
		offset = signed(in>>25<<5|result, 12)
		s.riscvComplete(base, offset, pos, Access)
		if base == riscvStackPointer && in&0x7f == 0x23 {
			s.flow.store(bitField(in, 24, 20), base, offset)
		}
		return
	case 0x63: // a conditional branch
		s.branch(pc+signed(in>>31<<12|in>>7&1<<11|bitField(in, 30, 25)<<5|bitField(in, 11, 8)<<1, 13), pos)
		return
	case 0x6f: // JAL
		s.riscvJump(pc+signed(in>>31<<20|in&0xff000|in>>20&1<<11|bitField(in, 30, 21)<<1, 21), result, pos, end)
	case 0x67: // JALR
		if upper, ok := s.flow.get(base); ok && pos >= 4 {
			// The relocation of a far call applies to the AUIPC before it.
			s.flow.forget(base)
			s.riscvJump(upper&^fromLUI+offset, result, pos-4, end)
		} else {
			s.riscvIndirect(base, result, end)
		}
	case 0x73:
		const mret, sret = 0x30200073, 0x10200073
		if in == mret || in == sret {
			s.stop(end)
		} else if result == riscvZero && bitField(in, 14, 12) == 0 { // ECALL, EBREAK and WFI
			s.mayReturn(end)
		}
	case 0x43, 0x47, 0x4b, 0x4f, 0x53: // Nearly all floating-point arithmetic writes a floating-point register.
		return
	}
	s.flow.forget(result)
}

// riscvJump records a direct jump that puts the return address in the register link.
func (s *Scanner) riscvJump(to uint64, link uint32, pos, end int) {
	if link == riscvZero {
		s.branch(to, pos)
		s.stop(end)
		return
	}
	s.call(to, pos, pos, end)
	if link == riscvReturnAddress { // Millicode is called through t0, and changes few registers.
		s.flow.known &^= riscvCallerSaved
	}
}

// riscvIndirect is riscvJump for a target in a register.
func (s *Scanner) riscvIndirect(target, link uint32, end int) {
	switch {
	case link != riscvZero:
		s.mayReturn(end)
		s.flow.known &^= riscvCallerSaved
	case target == riscvReturnAddress:
		s.stop(end)
	default:
		s.switchJump(end)
	}
}

// riscvCompressed reads a 16-bit instruction. None of them completes an address,
// because an assembler does not compress an instruction that has such a relocation.
func (s *Scanner) riscvCompressed(in uint32, pos int) {
	register, second := bitField(in, 11, 7), bitField(in, 6, 2)
	pc, end, long := s.address(pos), pos+2, s.target.Set.Bits == 64
	switch form := in & 0xe003; {
	case form == 0x6001 && register != riscvStackPointer && s.target.Fixed: // C.LUI
		s.flow.set(register, compressedUpperPart(in)|fromLUI)
	case form == 0xa001: // C.J
		s.riscvJump(pc+compressedJumpOffset(in), riscvZero, pos, end)
	case form == 0x2001 && !long: // C.JAL
		s.riscvJump(pc+compressedJumpOffset(in), riscvReturnAddress, pos, end)
	case form == 0xc001, form == 0xe001: // C.BEQZ and C.BNEZ
		s.branch(pc+signed(in>>12&1<<8|bitField(in, 6, 5)<<6|in>>2&1<<5|bitField(in, 11, 10)<<3|bitField(in, 4, 3)<<1, 9), pos)
	case in == 0x9002: // C.EBREAK
		s.stop(end)
	case form == 0x8002 && second == 0: // C.JR and C.JALR
		s.riscvIndirect(register, in>>12&1, end)
	case form == 0x8002 && in>>12&1 == 0: // C.MV
		s.flow.move(register, second)
	case form == 0x4002: // C.LWSP
		s.flow.load(register, riscvStackPointer, uint64(in>>12&1<<5|second&0x1c|second&3<<6))
	case form == 0x6002 && long: // C.LDSP
		s.flow.load(register, riscvStackPointer, uint64(in>>12&1<<5|second&0x18|second&7<<6))
	case form == 0xc002: // C.SWSP
		s.flow.store(second, riscvStackPointer, uint64(bitField(in, 12, 9)<<2|bitField(in, 8, 7)<<6))
	case form == 0xe002 && long: // C.SDSP
		s.flow.store(second, riscvStackPointer, uint64(bitField(in, 12, 10)<<3|bitField(in, 9, 7)<<6))
	case form == 0x0000 && in != 0, form == 0x4000, form == 0x6000 && long: // C.ADDI4SPN, C.LW and C.LD
		s.flow.forget(8 + second&7)
	case form == 0x8001: // arithmetic on x8 to x15
		s.flow.forget(8 + register&7)
	case form&3 == 1, form == 0x0002, form == 0x8002: // C.ADDI, C.ADDIW, C.LI, C.LUI, C.SLLI and C.ADD
		s.flow.forget(register)
	}
}

// compressedUpperPart returns the value that C.LUI loads.
func compressedUpperPart(in uint32) uint64 { return signed(in>>12&1<<5|bitField(in, 6, 2), 6) << 12 }

func compressedJumpOffset(in uint32) uint64 {
	return signed(in>>12&1<<11|in>>8&1<<10|bitField(in, 10, 9)<<8|in>>6&1<<7|in>>7&1<<6|in>>2&1<<5|in>>11&1<<4|bitField(in, 5, 3)<<1, 12)
}
