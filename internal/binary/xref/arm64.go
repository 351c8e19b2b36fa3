package xref

import "encoding/binary"

// scanARM64 pairs each ADRP with the instructions that add an offset to its page.
// See "A64 instruction set encoding" in the Arm Architecture Reference Manual.
// Instructions are little-endian whatever the order of the data.
func scanARM64(refs []Ref, code Code) []Ref {
	var pages registers
	for pos := 0; pos+4 <= len(code.Bytes); pos += 4 {
		in, pc := binary.LittleEndian.Uint32(code.Bytes[pos:]), code.Address+uint64(pos)
		result, base, offset := in&31, in>>5&31, uint64(in>>10&0xfff)
		switch {
		case in&0x9f000000 == 0x90000000: // ADRP
			pages.set(result, pc&^0xfff+signed(in>>3&0x1ffffc|in>>29&3, 21)<<12)
		case in&0x9f000000 == 0x10000000: // ADR
			refs = append(refs, Ref{pc + signed(in>>3&0x1ffffc|in>>29&3, 21), Pointer})
			pages.forget(result)
		case in&0xffc00000 == 0x91000000: // ADD, 64-bit, unshifted constant
			refs = pages.complete(refs, base, offset, Pointer)
			pages.forget(result)
		case in&0x3b000000 == 0x39000000: // load or store, scaled offset
			scale, vector, operation := in>>30, in>>26&1 == 1, in>>22&3
			if vector && operation >= 2 {
				scale = 4
			}
			refs = pages.complete(refs, base, offset<<scale, Access)
			if !vector && operation != 0 {
				pages.forget(result)
			}
		case in&0x3b000000 == 0x18000000: // LDR of a literal
			refs = append(refs, Ref{pc + signed(in>>5, 19)<<2, Access})
		case in&0x7c000000 == 0x14000000: // B, BL
			refs = append(refs, Ref{pc + signed(in, 26)<<2, Branch})
			if in>>31 == 1 {
				pages.known &^= 1<<19 - 1 // the callee may change x0 to x18
			}
		case in&0x1c000000 == 0x10000000, in&0x0e000000 == 0x0a000000: // other arithmetic
			pages.forget(result)
		}
	}
	return refs
}
