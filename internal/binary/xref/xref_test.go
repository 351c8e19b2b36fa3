package xref

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"fmt"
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
	for _, ref := range NewScanner(target).Scan(code).Refs {
		if s := cursor.StringAt(constants, ref.To-rodata.Addr); strings.Count(s, " ") >= 2 && utf8.ValidString(s) {
			found = append(found, s)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

var kindNames = map[Kind]string{
	Address: "address", Table: "table", Access: "access", Literal: "literal", Call: "call", Jump: "jump",
	IndirectCall: "indirect call", IndirectJump: "indirect jump", IndexCall: "call of", IndexAddress: "address of",
}

// describe scans code at 0x10000 and lists what it finds. A guess has a question mark.
// The binary is "fixed", or has an "anchor" at 0x100000, or is "padded" WebAssembly, or none of these.
func describe(t *testing.T, arch, binaryKind, encoded string) string {
	code, err := hex.DecodeString(strings.ReplaceAll(encoded, " ", ""))
	testenv.Must(t, err)
	target := Target{Set: isa.Lookup(strings.Replace(arch, "thumb", "arm", 1)), ByteOrder: binary.LittleEndian, Fixed: binaryKind == "fixed"}
	if binaryKind == "padded" {
		target.Fixed, target.Padded = true, true
	}
	target.Globals = []uint64{0, 0x500}
	if binaryKind == "anchor" {
		target.Anchor = 0x100000
	}
	result := NewScanner(target).Scan(Code{code, 0x10000, arch == "thumb"})
	var found []string
	for _, ref := range result.Refs {
		name := kindNames[ref.Kind]
		if ref.Guess {
			name += "?"
		}
		found = append(found, fmt.Sprintf("%s %x", name, ref.To))
	}
	if result.FallsThrough {
		found = append(found, "falls through")
	}
	return strings.Join(found, ", ")
}

// The encodings are from llvm-mc, and for Xtensa from GNU as.
func TestInstructions(t *testing.T) {
	for _, c := range []struct{ arch, binary, source, code, want string }{
		{"x86_64", "", "cmpl $7, 0x100(%rip); ret", "833d0001000007c3", "access 10107"},
		{"x86_64", "", "vpalignr $1, 0x100(%rip), %xmm0, %xmm0; vmovaps 0x100(%rip), %zmm0; ret", "c4e3790f05000100000162f17c48280500010000c3", "access 1010a, access 10114"},
		{"x86_64", "", "movabs $0x100058d48, %rax; mov $0x4000, %edi; ret", "48b8488d050001000000bf00400000c3", ""},
		{"x86_64", "fixed", "mov $0x4000, %edi; jmp *0x5000(,%rax,8)", "bf00400000ff24c500500000", "address? 4000, address? 5000"},
		{"x86_64", "anchor", "mov 0x4000(%rdx,%rax,4), %ecx; mov 0x4000(%rdx), %ecx; ret", "8b8c82004000008b8a00400000c3", "address? 104000"},
		{"x86_64", "", "call *0x100(%rip); jmp *0x100(%rip)", "ff1500010000ff2500010000", "indirect call 10106, indirect jump 1010c"},
		{"x86_64", "", "1: je 1b+2; jne 1b-0x20; call 1b+0x200; nop; int3", "740075dce8f701000090cc", "jump ffe0, call 10200"},
		{"x86_64", "", "xor %eax, %eax; nop", "31c090", "falls through"},
		{"x86_64", "", "je 1f; ret; 1: inc %eax", "7401c3ffc0", "falls through"},
		{"x86_64", "", "ret; .byte 0x41, 0x42, 0x50", "c3414250", ""},
		{"x86_64", "", "lea 0x100(%rip), %r8; movslq (%r8,%rdi,4), %rax; add %r8, %rax; ret", "4c8d0500010000496304b84c01c0c3", "table 10107"},
		{"x86_64", "", "lea 0x100(%rip), %r8; movslq (%r8,%rdi,4), %rax; ret", "4c8d0500010000496304b8c3", "address 10107"},
		{"x86_64", "fixed", "mov %fs:0x28, %rax; ret", "64488b042528000000c3", ""},
		{"x86", "anchor", "add $0xf0000, %ebx; mov %ebx, %esi; lea 0x200(%esi), %eax; mov 0x200(%edi), %eax; ret", "81c300000f0089de8d86000200008b8700020000c3", "address? 100200"},
		{"x86", "", "jmp *0x10007(,%eax,4); .long 0xe8, 0", "ff248507000100e800000000000000", ""},
		{"arm64", "", "adrp x8, 0x1000; ldr q0, [x8, #32]; ret", "080000b00009c03dc0035fd6", "access 11020"},
		{"arm64", "", "adrp x8, 0x1000; mov x8, x1; add x0, x8, #4; ret", "080000b0e80301aa00110091c0035fd6", ""},
		{"arm64", "", "adrp x19, 0x1000; cbz x0, 1f; ldp x19, x20, [sp]; ret; 1: add x0, x19, #4; ret", "130000b0600000b4f35340a9c0035fd660120091c0035fd6", "address 11004"},
		{"arm64", "", "adrp x0, 0x1000; str x0, [sp, #8]; bl .+0x100; add x2, x0, #8; ldr x1, [sp, #8]; add x1, x1, #4; ret", "000000b0e00700f94000009402200091e10740f921100091c0035fd6", "call 10108, address 11004"},
		{"arm64", "", "adrp x16, 0x1000; ldr x17, [x16, #8]; br x17", "100000b0110640f920021fd6", "indirect jump 11008"},
		{"arm64", "", "tbz x0, #3, .+0x40; b.eq .-8", "00021836c0ffff54", "jump 10040, jump fffc, falls through"},
		{"thumb", "fixed", "movw r0, #0x1234; movt r0, #0x800; movw r1, #0x1234; bx lr", "41f23420c0f6000041f234217047", "address? 8001234"},
		{"thumb", "fixed", "ldr r0, 1f; add r0, pc; bx lr; nop; 1: .word 0xf800f000", "01487844704700bf00f000f8", "address f801f006"},
		{"thumb", "", "bl .+0x100; cmp r0, #0; it eq; bxeq lr", "00f07ef8002808bf7047", "call 10101, falls through"},
		{"thumb", "", "ldr r0, 1f; add r0, pc; ldr r1, 2f; ldr r1, [r0, r1]; pop {pc}; nop; 1: .word 0xffa; 2: .word 8", "024878440249415800bd00bffa0f000008000000", "address 11000, access 11008"},
		{"arm", "fixed", "ldr pc, [pc, #-4]; .word 0x8001235", "04f01fe535120008", "address? 8001235"},
		{"arm", "", "bl .+0x100; bne .-8; bx lr", "3e0000ebfcffff1a1eff2fe1", "call 10100, jump fffc"},
		{"riscv32", "fixed", "lui a0, 0x80001; addi a0, a0, -100; ret", "371500801305c5f98280", "address? 80000f9c"},
		{"riscv32", "anchor", "lw a0, 8(gp); ret", "03a581008280", "access 100008"},
		{"riscv32", "", "auipc ra, 1; jalr 16(ra); c.jal .+0x100; c.j .-0x100", "97100000e7800001012201b7", "call 11010, call 10108, jump ff0a"},
		{"xtensa", "", "l32r a2, 0xff00; call0 0x10100; j 0x10200", "21c0ffc50f00867d00", "literal ff00, call 10100, jump 10200"},
		{"xtensa", "", "beqz a2, 1f; ret.n; .byte 0, 0, 0; 1: call0 0x10100; addi a2, a2, 1", "1642000df0000000450f0022c201", "call 10100, falls through"},
		{"x86_64", "", "lea 0x100(%rip), %r8; movslq (%r8,%rdi,4), %rax; add %r8, %rax; jmp *%rax", "4c8d0500010000496304b84c01c0ffe0", "address 10107"},
		{"x86_64", "anchor", "lea anchor(%rip), %rdx; lea 0x4000(%rdx), %rcx; ret", "488d15f9ff0e00488d8a00400000c3", "address 100000, address? 104000"},
		{"x86_64", "", "a truncated call", "c3e80001", ""},
	} {
		if got := describe(t, c.arch, c.binary, c.code); got != c.want {
			t.Errorf("%s: %s: got %q, want %q", c.arch, c.source, got, c.want)
		}
	}
}

// The encodings follow the WebAssembly Core Specification. Each body starts with its locals.
func TestWasmInstructions(t *testing.T) {
	for _, c := range []struct{ binary, source, code, want string }{
		{"fixed", "call 3; return_call 4; ref.func 5", "00 1003 1204 d205 0b", "call of 3, call of 4, address of 5"},
		{"fixed", "(local i32 (ref null 16)); call 1", "02 017f 016310 1001 0b", "call of 1"},
		{"fixed", "i32.const 0x400; drop; i32.const 0x400; i32.mul", "00 418008 1a 418008 6c 0b", "address? 400"},
		{"fixed", "i32.load offset=0x400; i32.const 0x500; i32.load", "00 28028008 41800a 280200 0b", "address? 400, access? 500"},
		{"padded", "i32.const 0x400; a padded i32.const 0x500; i32.load with a padded offset", "00 418008 41808a808000 28028088808000 0b", "address 500, address 400"},
		{"fixed", "global.get 0; global.get 1", "00 2300 2301 0b", "address? 500"},
		{"", "i32.const 9; drop; global.get 0; i32.const 8; i32.add", "00 4109 1a 2300 4108 6a 0b", "address? 8"},
		{"fixed", "f64.const and v128.const that look like calls; call 2", "00 44 1001100110011001 fd0c 10011001100110011001100110011001 1002 0b", "call of 2"},
		{"fixed", "br_table 16 16; call_indirect 16 0; call 2", "00 0e011010 111000 1002 0b", "call of 2"},
		{"fixed", "try_table (catch 16 16) (catch_all 16); call 2", "00 1f40 02 001010 0210 1002 0b 0b", "call of 2"},
		{"fixed", "memory.copy; atomic.fence; v128.load8_lane 16; struct.get 16 16; call 2", "00 fc0a0000 fe0300 fd54000010 fb021010 1002 0b", "call of 2"},
		{"fixed", "call 1; an unknown opcode; call 2", "00 1001 ff 1002 0b", "call of 1"},
	} {
		if got := describe(t, "wasm32", c.binary, c.code); got != c.want {
			t.Errorf("%s: got %q, want %q", c.source, got, c.want)
		}
	}
}

func TestPaddingDoesNotFallThrough(t *testing.T) {
	code := Code{Bytes: []byte("\xff\xd0\x90\x0f\x1f\x00")} // a call and padding
	if NewScanner(Target{Set: isa.Lookup("x86_64")}).Scan(code).FallsThrough {
		t.Error("the code falls through")
	}
}

func checkScan(t *testing.T, arch string, code []byte, flag bool) {
	target := Target{Set: isa.Lookup(arch), ByteOrder: binary.LittleEndian, Fixed: flag, Anchor: 1, Globals: []uint64{1}}
	for _, thumb := range []bool{false, true} {
		result := NewScanner(target).Scan(Code{code, 2, thumb})
		if len(result.Refs) > len(code) {
			t.Errorf("%s: %d references in %d bytes", arch, len(result.Refs), len(code))
		}
		for _, ref := range result.Refs {
			if int(max(ref.At, ref.Field)) >= len(code) {
				t.Errorf("%s: %+v lies outside %d bytes", arch, ref, len(code))
			}
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, name := range []string{"x86_64", "thumb", "arm", "arm64", "riscv64"} {
		file, err := elf.NewFile(bytes.NewReader(testenv.ReadFixture(f, "owners/shop-"+name+".so")))
		testenv.Must(f, err)
		code, err := file.Section(".text").Data()
		testenv.Must(f, err)
		f.Add(code, true)
	}
	f.Add(bytes.Repeat([]byte{0x66}, 40), false)
	f.Fuzz(func(t *testing.T, code []byte, flag bool) {
		for _, arch := range []string{"x86_64", "x86", "arm64", "arm", "riscv32", "riscv64", "xtensa"} {
			checkScan(t, arch, code, flag)
		}
	})
}

func FuzzWasm(f *testing.F) {
	f.Add([]byte("\x01\x01\x7f\x41\x80\x08\x28\x02\x00\x1f\x40\x01\x00\x10\x10\xfd\x54\x00\x00\x10\x10\x02\x0b"), true)
	f.Fuzz(func(t *testing.T, code []byte, flag bool) {
		checkScan(t, "wasm32", code, flag)
		checkScan(t, "wasm64", code, flag)
	})
}
