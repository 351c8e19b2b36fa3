package disasm

import (
	"debug/elf"
	"path/filepath"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func decoder(t testing.TB, arch string, code []byte) *Decoder {
	d, err := New(&objfile.Binary{Module: format.Module{Arch: arch}, Data: code})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestX86AgreesWithObjdump(t *testing.T) {
	for arch, triple := range map[string]string{"x86": "i386", "x86_64": "x86_64"} {
		object := filepath.Join(t.TempDir(), "x86.o")
		testenv.Run(t, "llvm-mc", "--filetype=obj", "--triple="+triple, "testdata/x86.s", "-o", object)
		file, err := elf.Open(object)
		if err != nil {
			t.Fatal(err)
		}
		code, err := file.Section(".text").Data()
		if file.Close(); err != nil {
			t.Fatal(err)
		}
		got, want := make([]uint8, len(code)), testenv.Instructions(t, object)
		if !decoder(t, arch, code).Split(0, got) {
			t.Errorf("%s: not all of it decodes", arch)
		}
		for at, length := range got {
			if int(length) != want[uint64(at)] {
				t.Fatalf("%s: the length at %#x is %d, want %d", arch, at, length, want[uint64(at)])
			}
		}
	}
}

func TestWhatDoesNotDecodeStaysWhole(t *testing.T) {
	for _, test := range []struct {
		arch string
		code []byte
	}{
		{"x86_64", []byte{0x90, 0xe8, 0, 0}}, // a call that is cut short
		{"x86_64", []byte{0x06}},             // push es
		{"x86_64", []byte{0xc5, 0xfe, 0x6f}},
		{"arm64", make([]byte, 6)},
		{"riscv64", []byte{0x13, 0}},
		{"riscv64", []byte{0xff, 0xff}},
	} {
		if decoder(t, test.arch, test.code).Split(0, make([]uint8, len(test.code))) {
			t.Errorf("%s: split % x", test.arch, test.code)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(testenv.ReadFixture(f, "libxul/libxul.so")[0x540:0x56c])
	f.Fuzz(func(t *testing.T, code []byte) {
		for _, arch := range []string{"x86", "x86_64", "riscv32"} {
			lengths, sum := make([]uint8, len(code)), 0
			whole := decoder(t, arch, code).Split(0, lengths)
			for _, n := range lengths {
				sum += int(n)
			}
			if whole != (sum == len(code)) {
				t.Errorf("%s: %d of %d bytes, and whole is %t", arch, sum, len(code), whole)
			}
		}
	})
}
