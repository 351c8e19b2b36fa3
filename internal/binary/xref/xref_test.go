package xref

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// The strings are those that each function of testdata/owners/shop.c names.
func TestFunctionsReferToTheirStrings(t *testing.T) {
	want := map[string][]string{
		"greet":      {"welcome to the shop, where every byte has an owner and a price"},
		"open_door":  {"mind the step", "thank you for your custom"},
		"close_door": {"mind the step"},
		"receipt":    {"a receipt for goods received", "items are listed in the order scanned", "prices include tax"},
		"with_tax":   nil,
	}
	for name, arch := range map[string]string{
		"shop-x86_64.so": "x86_64", "shop-fixed": "x86_64", "shop-x86.so": "x86",
		"shop-arm64.so": "arm64", "shop-arm.so": "arm", "shop-thumb.so": "arm", "shop-riscv64.so": "riscv64",
	} {
		file, err := elf.NewFile(bytes.NewReader(testenv.ReadFixture(t, "owners/"+name)))
		if err != nil {
			t.Fatal(err)
		}
		target := Target{Set: isa.Lookup(arch), ByteOrder: file.ByteOrder, Fixed: file.Type == elf.ET_EXEC}
		if arch == "x86" {
			target.Anchor = file.Section(".got.plt").Addr
		}
		for function, want := range want {
			if got := stringsUsed(t, file, target, function); !slices.Equal(got, want) {
				t.Errorf("%s: %s uses %q, want %q", name, function, got, want)
			}
		}
	}
}

func stringsUsed(t *testing.T, file *elf.File, target Target, function string) (found []string) {
	t.Helper()
	symbols, _ := file.Symbols()
	symbol := symbols[slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == function })]
	text, rodata := file.Section(".text"), file.Section(".rodata")
	instructions, _ := text.Data()
	constants, _ := rodata.Data()
	code := Code{Address: symbol.Value, Thumb: target.Set.Family == isa.Arm && symbol.Value&1 == 1}
	if code.Thumb {
		code.Address--
	}
	code.Bytes = instructions[code.Address-text.Addr:][:symbol.Size]
	for _, ref := range For(target)(nil, code) {
		if s := cursor.StringAt(constants, ref.To-rodata.Addr); strings.Count(s, " ") >= 2 && utf8.ValidString(s) {
			found = append(found, s)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// The encodings are llvm-mc's, and the code is at 0x10000.
func TestInstructions(t *testing.T) {
	for _, c := range []struct {
		name   string
		target Target
		thumb  bool
		code   string
		want   []Ref
	}{
		{"cmpl $7, 0x100(%rip)", Target{Set: isa.Lookup("x86_64")}, false, "833d0001000007", []Ref{{0x10107, Access}}},
		{"vmovaps 0x100(%rip), %ymm0", Target{Set: isa.Lookup("x86_64")}, false, "c5fc280500010000", []Ref{{0x10108, Access}}},
		{"vpalignr $1, 0x100(%rip), %xmm0, %xmm0", Target{Set: isa.Lookup("x86_64")}, false, "c4e3790f050001000001", []Ref{{0x1010a, Access}}},
		{"vmovaps 0x100(%rip), %zmm0", Target{Set: isa.Lookup("x86_64")}, false, "62f17c48280500010000", []Ref{{0x1010a, Access}}},
		{"a constant that looks like lea", Target{Set: isa.Lookup("x86_64")}, false, "48b8488d050001000000", nil},
		{"mov $0x4000, %edi in a library", Target{Set: isa.Lookup("x86_64")}, false, "bf00400000", nil},
		{"jmp *0x4000(,%rax,8)", Target{Set: isa.Lookup("x86_64"), Fixed: true}, false, "ff24c500400000", []Ref{{0x4000, Pointer}}},
		{"mov 0x4000(%rdx,%rax,4), %ecx", Target{Set: isa.Lookup("x86_64"), Anchor: 0x100000}, false, "8b8c8200400000", []Ref{{0x104000, Pointer}}},
		{"a truncated call", Target{Set: isa.Lookup("x86_64")}, false, "e80001", nil},
		{"adrp x8; ldr q0, [x8, #32]", Target{Set: isa.Lookup("arm64")}, false, "080000b00009c03d", []Ref{{0x11020, Access}}},
		{"adrp x8; mov x8, x1; add x0, x8, #4", Target{Set: isa.Lookup("arm64")}, false, "080000b0e80301aa00110091", nil},
		{"movw, movt r0", Target{Set: isa.Lookup("arm"), Fixed: true}, true, "41f23420c0f60000", []Ref{{0x8001234, Pointer}}},
		{"A32 movw, movt r0", Target{Set: isa.Lookup("arm"), Fixed: true}, false, "340201e3000840e3", []Ref{{0x8001234, Pointer}}},
		{"lui a0, 0x80001; addi a0, a0, -4", Target{Set: isa.Lookup("riscv32"), Fixed: true}, false, "371500801305c5ff", []Ref{{0x80000ffc, Pointer}}},
		{"lw a0, 8(gp)", Target{Set: isa.Lookup("riscv32"), Anchor: 0x2000}, false, "03a58100", []Ref{{0x2008, Access}}},
	} {
		code, err := hex.DecodeString(c.code)
		if err != nil {
			t.Fatal(err)
		}
		if got := For(c.target)(nil, Code{code, 0x10000, c.thumb}); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %x, want %x", c.name, got, c.want)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add(testenv.ReadFixture(f, "owners/shop-x86_64.so")[:2048], true)
	f.Add(bytes.Repeat([]byte{0x66}, 40), false)
	f.Fuzz(func(t *testing.T, code []byte, flag bool) {
		for _, arch := range []string{"x86_64", "x86", "arm64", "arm", "riscv32", "xtensa"} {
			scan := For(Target{Set: isa.Lookup(arch), ByteOrder: binary.LittleEndian, Fixed: flag, Anchor: 1})
			if refs := scan(nil, Code{code, 2, flag}); len(refs) > len(code) {
				t.Errorf("%s: %d references in %d bytes", arch, len(refs), len(code))
			}
		}
	})
}
