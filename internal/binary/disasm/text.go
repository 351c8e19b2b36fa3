package disasm

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/arch/arm/armasm"
	"golang.org/x/arch/arm64/arm64asm"
	"golang.org/x/arch/riscv64/riscv64asm"
	"golang.org/x/arch/x86/x86asm"

	"github.com/binsize/binsize/internal/binary/isa"
)

// text returns one instruction in GNU syntax, or "" if golang.org/x/arch does not know it. That is so for all of Thumb.
func text(set isa.Set, thumb bool, code []byte, address uint64) string {
	switch {
	case set.Family == isa.X86:
		return x86Text(code, set.Bits, address)
	case set.Family == isa.Arm64:
		return arm64Text(code, address)
	case set.Family == isa.Arm && !thumb:
		return a32Text(code, address)
	case set.Family == isa.RISCV:
		return riscvText(code, set.Bits)
	}
	return ""
}

func x86Text(code []byte, bits int, address uint64) string {
	switch string(code) { // Most functions start with one of these, which x86asm lacks.
	case "\xf3\x0f\x1e\xfa":
		return "endbr64"
	case "\xf3\x0f\x1e\xfb":
		return "endbr32"
	}
	in, err := x86asm.Decode(code, bits)
	if err != nil || in.Len != len(code) {
		return ""
	}
	return x86asm.GNUSyntax(in, address, nil)
}

// relative matches an operand that is written as a distance, such as ".+0x1c".
var relative = regexp.MustCompile(`\.[+-]0x[0-9a-f]+`)

func arm64Text(code []byte, address uint64) string {
	in, err := arm64asm.Decode(code)
	if err != nil {
		return ""
	}
	if in.Op == arm64asm.ADRP {
		address &^= 0xfff
	}
	written := strings.TrimSpace(arm64asm.GNUSyntax(in))
	for _, arg := range in.Args {
		if distance, ok := arg.(arm64asm.PCRel); ok {
			return relative.ReplaceAllString(written, fmt.Sprintf("%#x", address+uint64(distance)))
		}
	}
	return written
}

func a32Text(code []byte, address uint64) string {
	const pcAhead = 8
	in, err := armasm.Decode(code, armasm.ModeARM)
	if err != nil {
		return ""
	}
	written := armasm.GNUSyntax(in)
	for _, arg := range in.Args {
		if distance, ok := arg.(armasm.PCRel); ok {
			return relative.ReplaceAllString(written, fmt.Sprintf("%#x", uint32(address)+pcAhead+uint32(distance)))
		}
	}
	return written
}

func riscvText(code []byte, bits int) string {
	if bits == 32 && len(code) == 2 {
		// These compressed encodings mean something else in RV64, which is all that riscv64asm knows.
		switch quadrant, funct3 := code[0]&3, code[1]>>5; {
		case quadrant == 1 && funct3 == 1:
			return "jal"
		case quadrant != 1 && funct3&3 == 3: // the loads and stores of single-precision numbers
			return ""
		}
	}
	in, err := riscv64asm.Decode(code)
	if err != nil {
		return ""
	}
	return riscv64asm.GNUSyntax(in)
}
