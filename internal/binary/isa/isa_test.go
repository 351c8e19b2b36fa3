package isa

import (
	"debug/elf"
	"encoding/binary"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestVariantsHaveTheInstructionsOfTheirFamily(t *testing.T) {
	for variant, base := range map[string]string{
		"x86_64h": "x86_64", "armv6": "arm", "armv7k": "arm", "armv7s": "arm",
		"arm64e": "arm64", "arm64_32": "arm64", "arm64ec": "arm64",
	} {
		if got := Lookup(variant); got.Family != Lookup(base).Family || got.Bits != Lookup(base).Bits || got.Length(false) == nil {
			t.Errorf("%s is %+v, want the same as %s", variant, got, base)
		}
	}
	if got := Lookup("vax"); got.Family != Unknown || got.Length(false) != nil {
		t.Errorf("vax is %+v, want an unknown set", got)
	}
}

func TestCanonical(t *testing.T) {
	for name, want := range map[string]string{"aarch64": "arm64", "amd64": "x86_64", "i386": "x86", "arm64": "arm64", "vax": "vax"} {
		if got := Canonical(name); got != want {
			t.Errorf("Canonical(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestFill(t *testing.T) {
	for _, test := range []struct {
		arch, code string
		want       bool
	}{
		{"x86_64h", "\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00\xcc", true},
		{"x86_64", "\x90\xc3", false},
		{"x86_64", "\x66", false},
		{"arm64_32", "\x1f\x20\x03\xd5", true},
		{"arm64ec", "\x1f\x20\x03\xd5\xcc", true},
		{"arm64", "\xcc", false},
		{"armv7k", "\x00\xbf", true},
		{"armv7k", "\x1f\x20\x03\xd5", false},
		{"vax", "\x00\xff", true},
	} {
		if got := Lookup(test.arch).IsFill([]byte(test.code)); got != test.want {
			t.Errorf("%s: IsFill(% x) = %t", test.arch, test.code, got)
		}
	}
	if got := Lookup("x86").TrailingTraps([]byte("\xcc\xcc\xcc")); got != 2 {
		t.Errorf("a function of three traps has %d trailing ones, want 2", got)
	}
}

func TestX86LengthsAgreeWithX86asm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	prefixes := []string{"", "\x66", "\x67", "\x48", "\x66\x48", "\xf3", "\x0f", "\x66\x0f", "\xf2\x0f", "\x66\x0f\x3a", "\x66\x0f\x38"}
	compared := 0
	for range 100_000 {
		code := []byte(prefixes[random.IntN(len(prefixes))])
		code = binary.LittleEndian.AppendUint64(code, random.Uint64())
		code = binary.LittleEndian.AppendUint64(code, random.Uint64())
		bits := 32 << random.IntN(2)
		want, err := x86asm.Decode(code, bits)
		var got X86Instruction
		valid := got.Decode(code, bits)
		// Intel's manual says that a move to or from a control register ignores the mod field, but x86asm reads it.
		controlRegister := got.Opcode&^7 == X86TwoByte+0x20
		if err != nil || want.Op == 0 || isVector(want) || controlRegister {
			continue
		}
		compared++
		if !valid || got.Length != want.Len {
			t.Errorf("% x (%v, %d-bit): length %d, valid %t; want length %d", code[:want.Len], want, bits, got.Length, valid, want.Len)
		}
	}
	if compared < 50_000 {
		t.Errorf("only %d instructions were compared", compared)
	}
}

// isVector reports whether an instruction has a VEX or EVEX prefix. x86asm decodes
// those only in part, so the next test covers them.
func isVector(in x86asm.Inst) bool {
	for _, prefix := range in.Prefix {
		if b := byte(prefix); b == 0xc4 || b == 0xc5 || b == 0x62 {
			return true
		}
	}
	return false
}

func TestX86LengthsAgreeWithObjdump(t *testing.T) {
	for arch, triple := range map[string]string{"x86": "i386", "x86_64": "x86_64"} {
		object := filepath.Join(t.TempDir(), "x86.o")
		testenv.Run(t, "llvm-mc", "--filetype=obj", "--triple="+triple, "testdata/x86.s", "-o", object)
		file, err := elf.Open(object)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		code, err := file.Section(".text").Data()
		if err != nil {
			t.Fatal(err)
		}
		length := Lookup(arch).Length(false)
		for at, want := range testenv.Instructions(t, object) {
			if got := length(code[at:]); got != want {
				t.Errorf("%s: the length at %#x is %d, want %d", arch, at, got, want)
			}
		}
	}
}

func FuzzX86(f *testing.F) {
	f.Add([]byte("\x62\xf1\x7c\x48\x28\x05\x00\x01\x00\x00"), true)
	f.Add([]byte("\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x62\xf3\x7c\x48\x28\x84"), false)
	f.Fuzz(func(t *testing.T, code []byte, long bool) {
		bits := 32
		if long {
			bits = 64
		}
		var in X86Instruction
		valid := in.Decode(code, bits)
		if in.Length <= in.DisplacementSize+in.ImmediateSize || valid && in.Length > maxX86Length {
			t.Errorf("% x has the impossible layout %+v", code, in)
		}
	})
}
