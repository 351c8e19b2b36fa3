package pclntab_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// The addresses in the program that go127 makes. They are its file offsets too.
const (
	textAt, tableAt, funcDataAt, typesAt, dataAt, endAt = 0x1000, 0x2000, 0x2800, 0x3000, 0x4000, 0x5000

	mapType, intType, ifaceType, itabAt = typesAt + 8, typesAt + 0x200, typesAt + 0x230, typesAt + 0x288
)

// go127 lays out a tiny amd64 program as the source of Go 1.27 defines it, so that
// no test needs that toolchain. It has a function that inlines a call, three types
// and an itab. Extra is a number of unknown words to put into its moduledata.
func go127(version string, extra int) *objfile.Binary {
	data := make([]byte, endAt)
	put := func(address int, values ...any) {
		for _, v := range values {
			if text, ok := v.(string); ok {
				v = []byte(text)
			}
			n, _ := binary.Encode(data[address:], binary.LittleEndian, v)
			address += n
		}
	}
	type words = []uint64
	type offsets = []uint32

	const names, units, files, values, functions = 0x100, 0x140, 0x160, 0x180, 0x200
	put(tableAt, uint32(0xfffffff1), "\x00\x00\x01\x08", words{1, 1, 0, names, units, files, values, functions})
	put(tableAt+names, "main.outer\x00main.inner\x00")
	put(tableAt+files, "main.go\x00")
	// All 32 bytes of code are in file 0 and line 7. The second 16 are from inlined call 0.
	put(tableAt+values, "\x00", "\x02\x20\x00", "\x10\x20\x00", "\x00\x10\x02\x10\x00")
	put(tableAt+functions, offsets{0, 16, 32, 0})
	put(tableAt+functions+16, offsets{0, 0, 0, 0, 0, 1, 4, 3, 0, 7}, "\x00\x00\x00\x04", offsets{0, 0, 7}, offsets{1<<32 - 1, 1<<32 - 1, 1<<32 - 1, 0})
	put(funcDataAt, offsets{0, 11, 0, 3})

	descriptor := func(address int, kind uint8, nameOffset int, name string, fields ...uint64) {
		put(address, words{8, 0}, uint32(0), []uint8{2, 8, 8, kind}, words{0, 0}, offsets{uint32(nameOffset), 0}, fields)
		put(typesAt+nameOffset, []uint8{0, uint8(len(name) + 1)}, "*"+name)
	}
	descriptor(mapType, 21, 0x100, "map[int]int", intType, intType)
	descriptor(intType, 2, 0x120, "int")
	descriptor(ifaceType, 20, 0x140, "interface { M() }", 0, ifaceType+80, 1, 1)
	put(itabAt, words{ifaceType, intType, 0, textAt})

	const textParts, buildInfo = dataAt + 0x400, dataAt + 0x800
	put(dataAt, words{tableAt, tableAt + names}, make(words, 11), words{tableAt + functions, 88, 88}, make(words, 4),
		words{textAt, textAt + 32, textAt}, make(words, 14+extra),
		words{typesAt, 8 + 136, itabAt + 32, itabAt - typesAt, 32, 0, funcDataAt, 0}, words{textParts, 1, 1})
	put(textParts, words{0, 32, textAt})
	put(buildInfo, "\xff Go buildinf:\x08\x02", words{0, 0}, uint8(len(version)), version)

	section := func(name, permissions string, from, to int64) objfile.Section {
		return objfile.Section{Section: format.Section{Name: name, Permissions: permissions, Loaded: true, Address: uint64(from), FileOffset: from, Size: to - from}}
	}
	return &objfile.Binary{Data: data, ByteOrder: binary.LittleEndian, PointerSize: 8, Sections: []objfile.Section{
		section(".text", "r-x", textAt, tableAt), section(".gopclntab", "r--", tableAt, typesAt),
		section(".go.type", "r--", typesAt, dataAt), section(".go.module", "rw-", dataAt, endAt),
	}}
}

// contents returns the size of each body, and the names of all functions, inlined or not, with the size 0.
func contents(units []*debuginfo.Unit) map[string]uint64 {
	sizes := map[string]uint64{}
	for _, u := range units {
		for _, f := range u.Functions {
			sizes[f.Name] = 0
		}
		for _, body := range u.Bodies {
			sizes[u.Functions[u.Frames[body.Frame].Function].Name] = body.Size
		}
	}
	return sizes
}

func TestLayoutsOfModuleData(t *testing.T) {
	// The sizes of descriptors are those of internal/abi.RTypeSize.
	all := map[string]uint64{
		"main.outer": 32, "main.inner": 0, "type:map[int]int": 48 + 88, "type:int": 48,
		"type:interface { M() }": 48 + 32 + 8, "go:itab.int,interface { M() }": 32,
	}
	for _, c := range []struct {
		version string
		extra   int
		want    map[string]uint64
		warning string
	}{
		{"go1.27.0", 0, all, ""},
		{"devel go1.99-abcdef", 0, all, "built with Go 1.99"},
		{"go1.99.1", 1, map[string]uint64{"main.outer": 32}, "inlined calls and types are missing"},
		{"go1.27.0", 2, map[string]uint64{"main.outer": 32}, "a layout that binsize does not know"},
	} {
		t.Run(fmt.Sprint(c.version, "+", c.extra), func(t *testing.T) {
			units, warnings := readBinary(t, go127(c.version, c.extra))
			testenv.Equal(t, "contents", contents(units), c.want)
			if len(warnings) != min(len(c.warning), 1) || !strings.Contains(fmt.Sprint(warnings), c.warning) {
				t.Errorf("got the warnings %v, want %q", warnings, c.warning)
			}
		})
	}
}
