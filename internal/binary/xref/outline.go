package xref

// Step is an instruction that shows how far a function reaches. Its offsets count from the start of the code.
type Step struct {
	Kind StepKind
	// At is the offset of the instruction. For the kinds that end a block, it is the offset after the instruction.
	At int
	// To is an address: that of the target, of the literal, or of the array.
	To uint64
}

// StepKind says what a Step does.
type StepKind uint8

// The kinds of step. The last three end a block.
const (
	StepBranch  StepKind = iota // jumps to To if a condition holds
	StepJump                    // always jumps to To; a StepLeave follows
	StepLiteral                 // loads a literal or reads a table at To, later in the code
	StepIndex                   // indexes an array at To, which may be the table of a switch statement
	StepCall                    // calls a function, which may not return
	StepLeave                   // returns, jumps or traps; or it is the end of a literal
	StepSwitch                  // jumps to an address that it has computed
)

// EndsBlock reports whether a function can end with a step of this kind.
func (k StepKind) EndsBlock() bool { return k >= StepCall }

// NewOutliner returns a scanner for code that may hold many functions. It also
// records the steps from which the caller can tell where each of them ends.
func NewOutliner(t Target) *Scanner {
	s := NewScanner(t)
	s.outlines = true
	return s
}

// Steps returns the steps of an outliner's last scan, in order. They are valid until its next scan.
// Jumps that leave the code are not among them.
func (s *Scanner) Steps() []Step { return s.steps }

func (s *Scanner) step(kind StepKind, at int, to uint64) {
	if !s.outlines {
		return
	}
	if n := len(s.steps); kind == StepLeave && n > 0 {
		if last := &s.steps[n-1]; last.Kind == StepBranch && last.At+s.instructionLength(last.At) == at {
			last.Kind = StepJump
		}
	}
	s.steps = append(s.steps, Step{kind, at, to})
}

// instructionLength returns the length of the jump at an offset.
func (s *Scanner) instructionLength(pos int) int {
	const xtensaJump = 3
	if length := s.target.Set.Length(s.code.Thumb); length != nil {
		return length(s.code.Bytes[pos:])
	}
	return xtensaJump
}
