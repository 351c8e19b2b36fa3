package xref

import "slices"

// scanXtensa finds calls, jumps, and the literals that L32R loads. Literals hold
// the addresses that code uses, and lie before the function. See "Instruction
// Formats and Opcodes" in the Xtensa Instruction Set Architecture Reference Manual.
func scanXtensa(s *Scanner) {
	const firstNarrow, firstWide = 8, 14
	code := s.code.Bytes
	var targets []int // of the recent forward jumps
	for pos := 0; pos+2 <= len(code); {
		op := code[pos] & 15
		in, end := uint32(code[pos])|uint32(code[pos+1])<<8, pos+2
		if op < firstNarrow {
			end = pos + 3
		} else if op >= firstWide { // the ESP32-S3's vector instructions
			end = pos + 4
		}
		if end > len(code) {
			break
		}
		if op < firstNarrow {
			in |= uint32(code[pos+2]) << 16
		}
		distance, jumps, stops := s.xtensaInstruction(in, pos, end)
		if jumps {
			if target, inside := s.jump(s.address(pos)+4+distance, pos, pos); inside && target > pos {
				targets = append(targets[max(len(targets)-maxXtensaTargets, 0):], target)
			}
		}
		pos = end
		if stops {
			s.endBlock(xtensaStopKind(in), end)
			pos = s.skipXtensaPadding(pos, targets)
		}
	}
}

// xtensaStopKind tells JX, with which a switch statement jumps, from the other instructions that execution stops at.
func xtensaStopKind(in uint32) StepKind {
	if in&0xfff0ff == 0x0000a0 {
		return StepSwitch
	}
	return StepLeave
}

// maxXtensaTargets bounds the search for the instruction that follows padding.
const maxXtensaTargets = 256

// xtensaInstruction records a call or a literal. For a jump it returns the distance
// from 4 bytes after the instruction's start. It also reports whether execution stops there.
func (s *Scanner) xtensaInstruction(in uint32, pos, end int) (distance uint64, jumps, stops bool) {
	pc := s.address(pos)
	switch {
	case in&15 == 1: // L32R
		s.add((pc+3)&^3+signed(1<<16|in>>8, 17)<<2, pos, pos, Literal, false)
	case in&15 == 5: // CALL0, CALL4, CALL8 and CALL12
		s.call(pc&^3+4+signed(in>>6, 18)<<2, pos, pos, end)
	case in&0xfff0cf == 0x0000c0: // CALLX0 to CALLX12
		s.mayReturn(end)
	case in&0x3f == 0x06: // J
		return signed(in>>6, 18), true, true
	case in&0x3f == 0x16: // BEQZ and the like
		return signed(in>>12, 12), true, false
	case in&15 == 7, in&0x3f == 0x26, in&0xbf == 0xb6: // the other conditional branches
		return signed(in>>16, 8), true, false
	case in&0x8f == 0x8c: // BEQZ.N and BNEZ.N
		return uint64(in&0x30 | bitField(in, 15, 12)), true, false
	case in&0xfff0cf == 0x000080, in&0xffef == 0xf00d, in&0xfff00f == 0x003000, in == 0xf06d: // returns, JX and ILL.N
		return 0, false, true
	}
	return 0, false, false
}

// skipXtensaPadding returns the offset of the next instruction after one that
// execution does not continue from. The assembler may put zeros there, to align a jump's target.
func (s *Scanner) skipXtensaPadding(pos int, targets []int) int {
	code := s.code.Bytes
	zeros := 0
	for zeros < 3 && pos+zeros < len(code) && code[pos+zeros] == 0 {
		zeros++
	}
	for skip := range zeros + 1 {
		if zeros == 0 || slices.Contains(targets, pos+skip) {
			return pos + skip
		}
	}
	// Only a later jump or a jump table leads there. Few instructions start with a zero.
	return pos + zeros
}
