package references

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// withEntry returns the metadata of a binary with a fixed address that starts at its first instruction.
func withEntry() *objfile.Metadata {
	m := &objfile.Metadata{Fixed: true, Graph: new(objfile.Graph)}
	m.Graph.AddRoot(format.RootEntry, objfile.At(codeStart), 0)
	return m
}

func TestWhereStrippedFunctionsEnd(t *testing.T) {
	pointer := func(offset uint64) string { return word(codeStart + offset)[:4] }
	// The entry point calls a last function, which shows that all before it is code.
	for name, c := range map[string]struct {
		code string // x86, from the offset 6 on
		want string // the offset and size of each function but the first and the last
	}{
		"nothing calls the second": {"\x40\xc3" + "\x48\xc3", "6+2 8+2"},
		"a branch passes a return": {"\x74\x01\xc3\x48\xc3", "6+5"},
		"a loop is entered last":   {"\xeb\x01\x40\x75\xfd\xc3", "6+6"},
		"a block jumps back":       {"\x40\x40\xc3" + "\x48\xeb\xfb", "6+6"},
		"padding is left out":      {"\x40\xc3\x90\x90" + "\x48\xc3\xcc\xcc", "6+2 10+2"},
		"a table holds the cases":  {"\xff\x24\x85" + word(dataStart)[:4] + "\x40\xc3\x48\xc3" + "\x41\xc3", "6+11 17+2"},
		"the cases are hidden":     {"\xff\xe0" + "\x40\xc3\x48\xc3", "6+6"},
	} {
		code := "\xe8" + word(uint64(1 + len(c.code)))[:4] + "\xc3" + c.code + "\xc3"
		bin := sampleBinary("x86", []byte(code), []byte(pointer(13)+pointer(15)))
		bin.PointerSize = 4
		g := Collect(bin, withEntry(), nil)
		var got []string
		for _, f := range g.Nodes[g.FirstFunction+1 : g.FirstGap-1] {
			got = append(got, fmt.Sprintf("%d+%d", f.Address-codeStart, f.Size))
		}
		if diff := cmp.Diff(c.want, strings.Join(got, " ")); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

// FuzzFunctionsDoNotOverlap divides any bytes, with symbols of each reach among them.
func FuzzFunctionsDoNotOverlap(f *testing.F) {
	f.Add([]byte("\xe8\x01\x00\x00\x00\xc3\x74\x01\xc3\x48\xc3\xcc\xcc\xeb\xf7"), []byte(word(codeStart+6)), uint8(3), uint8(1))
	f.Add([]byte("\x00\xb5\x01\x48\x00\xf0\x02\xf8\x00\xbd\x00\x00\x70\x47\x78\x47"), []byte(word(codeStart+13)), uint8(4), uint8(2))
	f.Fuzz(func(t *testing.T, code, data []byte, split, reach uint8) {
		size, at := uint64(len(code)), uint64(split)
		var symbols []Symbol
		if 0 < at && at < size {
			symbols = []Symbol{
				{Name: "first", Address: codeStart, Size: at, Code: true, Reach: Reach(1 + reach%2)},
				{Name: "second", Address: codeStart + at, Size: size - at, Code: true, Reach: Reach(reach % 4)},
			}
		}
		if len(data) > 0 {
			symbols = append(symbols, Symbol{Name: "_ZTV1A", Address: dataStart, Size: uint64(len(data)), Section: 1, Reach: Reach(reach % 5)})
		}
		for _, arch := range []string{"x86", "x86_64", "arm", "arm64", "riscv32", "xtensa"} {
			bin := sampleBinary(arch, code, data)
			if !strings.HasSuffix(arch, "64") {
				bin.PointerSize = 4
			}
			g := Collect(bin, withEntry(), symbols)
			var total uint64
			for _, node := range g.Nodes {
				if node.Section == 0 {
					total += node.Size
				}
			}
			if total != size {
				t.Errorf("%s: the nodes have %d bytes of %d", arch, total, size)
			}
		}
	})
}
