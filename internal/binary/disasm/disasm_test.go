package disasm

import (
	"slices"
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

func TestSplit(t *testing.T) {
	for _, test := range []struct {
		arch, code string
		want       []uint8
	}{
		{"x86_64h", "\x55\x48\x89\xe5\xc3", []uint8{1, 3, 0, 0, 1}},        // push, mov, ret
		{"x86", "\x55\x48\x89\xe5\xc3", []uint8{1, 1, 2, 0, 1}},            // push, dec, mov, ret
		{"arm64_32", "\xc0\x03\x5f\xd6", []uint8{4, 0, 0, 0}},              // ret
		{"riscv32", "\x13\x00\x00\x00\x82\x80", []uint8{4, 0, 0, 0, 2, 0}}, // nop, c.ret
	} {
		got := make([]uint8, len(test.code))
		if !decoder(t, test.arch, []byte(test.code)).Split(0, got) || !slices.Equal(got, test.want) {
			t.Errorf("%s: % x has the lengths %v, want %v", test.arch, test.code, got, test.want)
		}
	}
}

func TestWhatDoesNotDecodeStaysWhole(t *testing.T) {
	for _, test := range []struct {
		arch string
		code []byte
	}{
		{"x86_64", []byte{0x90, 0xe8, 0, 0}}, // a truncated call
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
