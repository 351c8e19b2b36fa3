package xref

// scanXtensa finds the literals that L32R loads, which hold the addresses that
// code uses. They lie before the function. See the Xtensa Instruction Set
// Architecture Reference Manual, "Instruction Formats and Opcodes".
func scanXtensa(refs []Ref, code Code) []Ref {
	const opL32R, firstNarrow, opJump = 1, 8, 6
	for b, pos := code.Bytes, 0; pos+3 <= len(b); {
		first, second := b[pos], b[pos+1]
		if first&15 == opL32R {
			words := signed(1<<16|uint32(b[pos+2])<<8|uint32(second), 17)
			refs = append(refs, Ref{(code.Address+uint64(pos)+3)&^3 + words<<2, Access})
		}
		if first&15 >= firstNarrow {
			pos += 2
		} else {
			pos += 3
		}
		// After J, RET.N and RETW.N, zeros may align the next instruction.
		if first&0x3f == opJump || first&0xef == 0x0d && second == 0xf0 {
			for pos < len(b) && b[pos] == 0 && (code.Address+uint64(pos))&3 != 0 {
				pos++
			}
		}
	}
	return refs
}
