package xref

import "encoding/binary"

// scanArm64 pairs each ADRP with the instructions that add an offset to its page.
// A known register holds such a page. See "A64 instruction set encoding" in the
// Arm Architecture Reference Manual. Instructions are little-endian whatever the
// byte order of the data.
func scanArm64(s *Scanner) {
	code := s.code.Bytes
	s.flow.reset(len(code))
	for pos := 0; pos+4 <= len(code); pos += 4 {
		s.flow.arrive(pos)
		in := binary.LittleEndian.Uint32(code[pos:])
		switch {
		case in&0x1c000000 == 0x10000000:
			s.arm64Immediate(in, pos)
		case in&0x1c000000 == 0x14000000:
			s.arm64Branch(in, pos)
		case in&0x0a000000 == 0x08000000:
			s.arm64Memory(in, pos)
		case in&0xffe0ffe0 == 0xaa0003e0: // MOV of a 64-bit register
			s.flow.move(in&31, bitField(in, 20, 16))
		case in&0xffe0fc00 == 0x8b000000: // ADD of two 64-bit registers
			s.table.sum(s.refs, bitField(in, 9, 5), bitField(in, 20, 16))
			s.flow.forget(in & 31)
		case in&0x1fe00000 == 0x1a400000: // CCMP and CCMN have no result.
		case in&0x0e000000 == 0x0a000000: // other arithmetic on registers
			s.flow.forget(in & 31)
		}
	}
}

// arm64Immediate reads an instruction of the group "Data Processing -- Immediate".
func (s *Scanner) arm64Immediate(in uint32, pos int) {
	result := in & 31
	distance := arm64Distance(in)
	switch {
	case in&0x9f000000 == 0x90000000: // ADRP
		s.flow.set(result, s.address(pos)&^0xfff+distance<<12)
		return
	case in&0x9f000000 == 0x10000000: // ADR
		to := s.address(pos) + distance
		if to&0xfff == 0 && pos&0xfff != 0 && s.address(pos)&0xfff >= 0xff8 {
			// The linker replaced an ADRP, to work around erratum 843419 of the Cortex-A53.
			s.flow.set(result, to)
			return
		}
		s.add(to, pos, pos, Address, false)
		s.table.taken[result] = len(s.refs)
	case in&0x7fc00000 == 0x11000000: // ADD of an unshifted constant
		if page, ok := s.flow.get(bitField(in, 9, 5)); ok {
			s.add(page+uint64(bitField(in, 21, 10)), pos, pos, Address, false)
			s.table.taken[result] = len(s.refs)
		}
	}
	s.flow.forget(result)
}

// arm64Distance returns the operand of ADR, or that of ADRP in pages.
func arm64Distance(in uint32) uint64 { return signed(bitField(in, 23, 5)<<2|bitField(in, 30, 29), 21) }

// arm64Branch reads an instruction of the group "Branches, Exception Generating and System instructions".
func (s *Scanner) arm64Branch(in uint32, pos int) {
	const callerSaved = 1<<19 - 1 // x0 to x18
	pc, end := s.address(pos), pos+4
	switch {
	case in&0xfc000000 == 0x94000000: // BL
		s.call(pc+signed(in, 26)<<2, pos, pos, end)
		s.flow.known &^= callerSaved
	case in&0xfc000000 == 0x14000000: // B
		s.branch(pc+signed(in, 26)<<2, pos)
		s.stop(end)
	case in&0xff000000 == 0x54000000, in&0x7e000000 == 0x34000000: // B.cond, CBZ and CBNZ
		s.branch(pc+signed(in>>5, 19)<<2, pos)
	case in&0x7e000000 == 0x36000000: // TBZ and TBNZ
		s.branch(pc+signed(in>>5, 14)<<2, pos)
	case in&0xfee00000 == 0xd6200000: // BLR, with or without authentication
		s.mayReturn(end)
		s.flow.known &^= callerSaved
	case in&0xfee00000 == 0xd6000000: // BR
		s.arm64Stub(bitField(in, 9, 5), pos)
		s.table.jump(s.refs, bitField(in, 9, 5))
		s.switchJump(end)
	case in&0xfe000000 == 0xd6000000, in&0xffe0001f == 0xd4200000: // RET, ERET and BRK
		s.stop(end)
	case in&0xffe0001f == 0xd4000001: // SVC
		s.mayReturn(end)
	case in&0xfff00000 == 0xd5300000: // MRS
		s.flow.forget(in & 31)
	}
}

// arm64Stub recognises a linker's stub: a jump through x16 or x17, just after the instruction that sets the register.
func (s *Scanner) arm64Stub(register uint32, pos int) {
	for i := len(s.refs) - 1; register&^1 == 16 && i >= 0 && int(s.refs[i].At) >= pos-8; i-- {
		ref := &s.refs[i]
		switch {
		case uint32(s.code.Bytes[ref.At]&31) != register:
		case ref.Kind == Access:
			ref.Kind = IndirectJump
		case ref.Kind == Address:
			ref.Kind = Jump
		}
	}
}

// arm64Memory reads an instruction of the group "Loads and Stores".
func (s *Scanner) arm64Memory(in uint32, pos int) {
	const fp, sp = 29, 31
	register, base := in&31, bitField(in, 9, 5)
	vector, size, operation := in>>26&1 == 1, in>>30, bitField(in, 23, 22)
	inFrame := !vector && (base == sp || base == fp)
	switch {
	case in&0x3b000000 == 0x39000000: // with an unsigned, scaled offset
		if vector && operation >= 2 {
			size = 4
		}
		offset := uint64(bitField(in, 21, 10)) << size
		if page, ok := s.flow.get(base); ok {
			s.add(page+offset, pos, pos, Access, false)
		}
		switch {
		case inFrame && operation == 0:
			s.flow.store(register, base, offset)
		case inFrame && size == 3:
			s.flow.load(register, base, offset)
		case !vector && operation != 0:
			s.flow.forget(register)
		}
	case in&0x3b000000 == 0x18000000: // of a literal
		s.arm64Literal(in, pos)
	case vector:
	case in&0x3a000000 == 0x28000000: // of a pair
		second, loads := bitField(in, 14, 10), in>>22&1 == 1
		offset := signed(in>>15, 7) << 3
		switch {
		case inFrame && size == 2 && loads:
			s.flow.load(register, base, offset)
			s.flow.load(second, base, offset+8)
		case inFrame && size == 2:
			s.flow.store(register, base, offset)
			s.flow.store(second, base, offset+8)
		case loads:
			s.flow.forget(register)
			s.flow.forget(second)
		}
	case in&0xffe00c00 == 0xb8a00800: // LDRSW with an index
		s.table.load(register, base)
		s.flow.forget(register)
	case operation != 0: // any other load
		s.flow.forget(register)
	}
}

func (s *Scanner) arm64Literal(in uint32, pos int) {
	const loadsPointer = 0x58
	to := s.address(pos) + signed(in>>5, 19)<<2
	at, inside := s.offset(to)
	switch {
	case in>>24 != loadsPointer:
		s.add(to, pos, pos, Access, false)
	case !inside:
		s.add(to, pos, pos, Literal, false)
	case s.target.Fixed && at+8 <= len(s.code.Bytes):
		s.add(s.target.ByteOrder.Uint64(s.code.Bytes[at:]), pos, at, Address, true)
	}
	if in>>26&1 == 0 {
		s.flow.forget(in & 31)
	}
}
