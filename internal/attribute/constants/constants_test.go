package constants

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/binary/objfile"
)

const (
	codeAddress = 0x1000
	dataAddress = 0x10000
)

// function is x86-64 code that takes the address of each offset in the data, or loads from ^offset.
type function struct {
	unit    int32
	counted bool
	offsets []int
}

func find(data string, m objfile.Metadata, functions ...function) Result {
	var code []byte
	var symbols []references.Symbol
	var nodes []Node
	for i, f := range functions {
		start := len(code)
		for _, offset := range f.offsets {
			if offset >= 0 {
				code = append(code, 0x48, 0x8d, 0x05) // lea
			} else {
				code = append(code, 0x48, 0x8b, 0x05) // mov
				offset = ^offset
			}
			code = binary.LittleEndian.AppendUint32(code, uint32(dataAddress+offset-(codeAddress+len(code)+4)))
		}
		symbols = append(symbols, references.Symbol{Address: uint64(codeAddress + start), Size: uint64(len(code) - start), Code: true})
		nodes = append(nodes, Node{User: int32(i), Unit: f.unit, Counted: f.counted})
	}
	section := func(kind format.SectionKind, address uint64, offset, size int) objfile.Section {
		return objfile.Section{Section: format.Section{Kind: kind, Loaded: true, Address: address, FileOffset: int64(offset), Size: int64(size)}}
	}
	for range m.Imports {
		nodes = append(nodes, Node{User: None, Unit: None})
	}
	return Find(references.Collect(&objfile.Binary{
		Module: format.Module{Arch: "x86_64"}, Data: append(code, data...), ByteOrder: binary.LittleEndian, PointerSize: 8,
		Sections: []objfile.Section{section(format.SectionCode, codeAddress, 0, len(code)), section(format.SectionData, dataAddress, len(code), len(data))},
	}, &m, symbols), nodes)
}

func word(v uint64) string { return string(binary.LittleEndian.AppendUint64(nil, v)) }

func TestConstants(t *testing.T) {
	uses := func(offsets ...int) function { return function{offsets: offsets} }
	alike := func(middle string) string {
		return "error: could not open the settings file " + middle + ", please check the manual"
	}
	for name, c := range map[string]struct {
		data      string
		meta      objfile.Metadata
		functions []function
		want      []string // offset+size, user, unit, text
	}{
		"one user, several in a unit, several units, and none": {
			data:      "one\x00two\x00three\x00\x00\x00nobody's\x00",
			functions: []function{uses(0, 4, 8), uses(4), {unit: 1, offsets: []int{8}}},
			want:      []string{`0+4 0 0 "one"`, `4+4 -2 0 "two"`, `8+6 -2 -2 "three"`, `16+9 -1 -1 "nobody's"`},
		},
		"a suffix makes a string shared, but its terminator does not": {
			data:      "cannot open\x00cannot close\x00",
			functions: []function{uses(0, 12), uses(7, 24)},
			want:      []string{`0+12 -2 0 "cannot open"`, `12+13 0 0 "cannot close"`},
		},
		"strings without terminators": {
			data:      "firstsecondé\x00\x00",
			functions: []function{{counted: true, offsets: []int{0}}, {counted: true, offsets: []int{5}}},
			want:      []string{`0+5 0 0 "first"`, `5+9 1 0 "secondé"`},
		},
		"a string that is copied in parts": {
			data:      "copied by two loads\x00",
			functions: []function{uses(^0, ^8)},
			want:      []string{`0+20 0 0 "copied by two loads"`},
		},
		"numbers that start like text": {
			data:      "A\x00\x00\x00B\x00\x00\x00" + "333333\xd3?",
			functions: []function{uses(0), uses(^8)},
			want:      []string{`0+8 0 0 `, `8+8 1 0 `},
		},
		"UTF-16": {
			data:      "w\x00i\x00d\x00e\x00\x00\x00",
			functions: []function{uses(0)},
			want:      []string{`0+10 0 0 u"wide"`},
		},
		"a long string is shortened between characters": {
			data: "0123456789012345678901234567890é in the middle é1234567890123456789\x00",
			want: []string{`0+70 -1 -1 "0123456789012345678901234567890…1234567890123456789"#059727a2`},
		},
		"long strings that differ only in the middle": { // The checksums are from zlib.
			data: alike("one") + "\x00" + alike("two") + "\x00" + alike("one") + "\x00",
			want: []string{
				`0+69 -1 -1 "error: could not open the settin…ase check the manual"#ebe928a1`,
				`69+69 -1 -1 "error: could not open the settin…ase check the manual"#4dde16f3`,
				`138+69 -1 -1 "error: could not open the settin…ase check the manual"#ebe928a1`,
			},
		},
		"long strings without terminators that differ only in the middle": {
			data:      alike("one") + alike("two"),
			functions: []function{{counted: true, offsets: []int{0, 68}}},
			want: []string{
				`0+68 0 0 "error: could not open the settin…ase check the manual"#ebe928a1`,
				`68+68 0 0 "error: could not open the settin…ase check the manual"#4dde16f3`,
			},
		},
		"a long UTF-16 string": {
			data: strings.Join(strings.Split(alike("two"), ""), "\x00") + "\x00\x00\x00",
			want: []string{`0+138 -1 -1 u"error: could not open the settin…ase check the manual"#4dde16f3`},
		},
		"pointers through a cycle": {
			data:      word(0) + word(0) + word(0) + "at the end\x00",
			meta:      objfile.Metadata{Pointers: []objfile.Pointer{{From: dataAddress, To: dataAddress + 8}, {From: dataAddress + 8, To: dataAddress}, {From: dataAddress + 16, To: dataAddress + 24}}},
			functions: []function{uses(0)},
			want:      []string{`0+8 0 0 `, `8+16 0 0 `, `24+11 0 0 "at the end"`},
		},
		"pointers with lengths and no relocations": {
			data:      word(dataAddress+32) + word(3) + word(dataAddress+35) + word(4) + "redblue\x00",
			meta:      objfile.Metadata{Fixed: true},
			functions: []function{uses(0)},
			want:      []string{`0+32 0 0 `, `32+3 0 0 "red"`, `35+5 0 0 "blue"`},
		},
		"a table of distances to strings": {
			data:      "north\x00south\x00" + "\xf4\xff\xff\xff\xfa\xff\xff\xff",
			functions: []function{uses(12)},
			want:      []string{`0+6 0 0 "north"`, `6+6 0 0 "south"`, `12+8 0 0 `},
		},
		"code without a unit keeps a string from being another unit's": {
			data:      "both\x00mine\x00",
			functions: []function{uses(0), {unit: None, offsets: []int{0, 5}}},
			want:      []string{`0+5 -2 -2 "both"`, `5+5 1 -1 "mine"`},
		},
	} {
		var got []string
		for _, k := range find(c.data, c.meta, c.functions...).Constants {
			got = append(got, fmt.Sprintf("%d+%d %d %d %s", k.Offset, k.Size, k.User, k.Unit, k.Text))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestImportsGetTheUnitOfTheirCallers(t *testing.T) {
	const codeSize = 3 * 7
	m := objfile.Metadata{Imports: []string{"mine", "ours", "unused"}}
	for i := range m.Imports {
		m.Entries = append(m.Entries, objfile.Entry{FileOffset: int64(codeSize + 8*i), Size: 8, Owner: uint64(i), Import: true})
	}
	got := find(word(0)+word(0)+word(0), m, function{unit: 5, offsets: []int{^0, ^8}}, function{unit: 6, offsets: []int{^8}})
	if want := []int32{5, Several, None}; !slices.Equal(got.Units[2:], want) || len(got.Constants) > 0 {
		t.Errorf("got %+v, want import units %v and no constants", got, want)
	}
}

func FuzzConstantsStayApart(f *testing.F) {
	f.Add("one\x00two\x00w\x00i\x00d\x00e\x00\x00\x00"+word(dataAddress), []byte{0, 4, 8, 17}, true)
	f.Fuzz(func(t *testing.T, data string, offsets []byte, flag bool) {
		var functions []function
		for i, offset := range offsets {
			functions = append(functions, function{counted: flag, offsets: []int{int(offset) ^ -(i & 1)}})
		}
		end := uint32(0)
		for _, c := range find(data, objfile.Metadata{Fixed: flag}, functions[:min(len(functions), 64)]...).Constants {
			if c.Offset < end || c.Size == 0 || int(c.Offset+c.Size) > len(data) {
				t.Fatalf("%+v is empty, overlaps another or leaves the section", c)
			}
			end = c.Offset + c.Size
		}
	})
}
