package disasm

import (
	"encoding/binary"
	"testing"

	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/xref"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// The encodings and the targets are from llvm-mc.
func TestText(t *testing.T) {
	for _, test := range []struct{ arch, code, want string }{
		{"x86_64", "\xf3\x0f\x1e\xfa", "endbr64"},
		{"x86_64", "\xeb\xfe", "jmp 0x1010"},
		{"arm64", "\xff\xff\xff\x17", "b 0x100c"},
		{"arm64", "\x00\x00\x00\xb0", "adrp x0, 0x2000"},
		{"arm", "\xfe\xff\xff\xea", "b 0x1010"},
		{"riscv32", "\x05\x28", "jal"},
	} {
		if got := text(isa.Lookup(test.arch), false, []byte(test.code), 0x1010); got != test.want {
			t.Errorf("%s: % x is %q, want %q", test.arch, test.code, got, test.want)
		}
	}
}

func FuzzList(f *testing.F) {
	f.Add(testenv.ReadFixture(f, "libxul/libxul.so")[0x540:0x56c], false)
	f.Add([]byte("\x01\x48\xdf\xe8\x00\xf0\x01\x02\x00\x10\x00\x00"), true)
	f.Fuzz(func(t *testing.T, code []byte, thumb bool) {
		for _, arch := range []string{"x86", "x86_64", "arm", "arm64", "riscv32"} {
			set := isa.Lookup(arch)
			l := &Lister{
				Decoder: &Decoder{code, []mode{{0, set.Length(thumb), thumb}}}, bin: &objfile.Binary{ByteOrder: binary.LittleEndian}, set: set,
				scanner: xref.NewOutliner(xref.Target{Set: set, ByteOrder: binary.LittleEndian, Fixed: true}),
			}
			list, err := l.List(Function{Size: int64(len(code)), Address: 0x1000}, func(uint64) bool { return true })
			testenv.Must(t, err)
			var joined []byte
			for _, in := range list {
				joined = append(joined, in.Bytes...)
			}
			if string(joined) != string(code) {
				t.Errorf("%s: the instructions are % x", arch, joined)
			}
		}
	})
}
