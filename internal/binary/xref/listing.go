package xref

import "github.com/binsize/binsize/internal/binary/isa"

// DataSizes returns the size of each literal and table that the last scan found within the code, by offset.
func (s *Scanner) DataSizes() map[int]int {
	sizes := make(map[int]int, len(s.literals)+len(s.tableWords))
	for _, at := range s.tableWords {
		sizes[at] = 4
	}
	for at, size := range s.literals {
		sizes[at] = min(size, len(s.code.Bytes)-at)
	}
	return sizes
}

// InternalRefs returns the jumps and the loads of literals that stay within the code of an outliner's last scan.
func (s *Scanner) InternalRefs() []Ref {
	var refs []Ref
	for _, step := range s.steps {
		ref := Ref{To: step.To, At: uint32(step.At), Field: uint32(step.At), Kind: Jump}
		switch step.Kind {
		case StepBranch, StepJump:
		case StepLiteral:
			ref.Kind = Access
		default:
			continue
		}
		if s.target.Set.Family == isa.X86 {
			var in isa.X86Instruction
			if !in.Decode(s.code.Bytes[step.At:], s.target.Set.Bits) || ref.Kind != Jump || in.ImmediateSize == 0 {
				continue
			}
			ref.Field += uint32(in.Length - in.ImmediateSize)
		}
		refs = append(refs, ref)
	}
	return refs
}
