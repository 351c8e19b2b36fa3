package dwarf

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// The bytes in these tests are written out from the tables of the DWARF 5 standard.

// testUnit returns a unit with 4-byte addresses, whose .debug_addr holds 0x1000 and 0x2000.
func testUnit() *unit {
	f := newFile(binary.LittleEndian, func(error) {}, &debuginfo.Budget{})
	f.addr = []byte{0, 0x10, 0, 0, 0, 0x20, 0, 0}
	return &unit{file: f, encoding: encoding{version: 5, offsetSize: 4, addressSize: 4}, lowPC: 0x100}
}

func TestFixedLocation(t *testing.T) {
	for name, test := range map[string]struct {
		expression []byte
		want       location
	}{
		"addr":               {[]byte{0x03, 0x10, 0, 0, 0}, location{base: 0x10}},
		"addrx":              {[]byte{0xa1, 1}, location{base: 0x2000}},
		"plus_uconst":        {[]byte{0xa1, 0, 0x23, 0x80, 1}, location{base: 0x1000, offset: 128}},
		"const2u plus":       {[]byte{0xa1, 0, 0x0a, 0, 1, 0x22}, location{base: 0x1000, offset: 256}},
		"lit plus":           {[]byte{0xa1, 0, 0x38, 0x22}, location{base: 0x1000, offset: 8}},
		"thread-local":       {[]byte{0x0c, 4, 0, 0, 0, 0x9b}, location{base: 4, threadLocal: true}},
		"WebAssembly global": {[]byte{0xed, 3, 2, 0, 0, 0, 0x03, 8, 0, 0, 0, 0x22}, location{base: 8, inWasmModule: true, wasmGlobal: 2}},
	} {
		if got, ok := testUnit().fixedLocation(test.expression); !ok || got != test.want {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, ok, test.want)
		}
	}
	for name, expression := range map[string][]byte{
		"nothing":               nil,
		"a register":            {0x50},
		"on the stack":          {0x91, 0x70},
		"a constant":            {0x0c, 4, 0, 0, 0},
		"behind a pointer":      {0x03, 0x10, 0, 0, 0, 0x06},
		"an address as value":   {0x03, 0x10, 0, 0, 0, 0x9f},
		"an offset not added":   {0xa1, 0, 0x38},
		"a truncated address":   {0x03, 0x10},
		"an index out of range": {0xa1, 2},
	} {
		if got, ok := testUnit().fixedLocation(expression); ok {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestRangeLists(t *testing.T) {
	c := cursor.Little([]byte{
		4, 1, 2, // offset_pair from the unit's base
		1, 1, 4, 0, 8, // base_addressx, offset_pair
		2, 0, 1, // startx_endx
		3, 0, 4, // startx_length
		7, 0x50, 0, 0, 0, 0, // start_length, empty
		5, 0xff, 0xff, 0xff, 0xff, 4, 1, 9, // a discarded base
		6, 0x60, 0, 0, 0, 0x70, 0, 0, 0, // start_end
		0,
	})
	got := testUnit().appendRangeList(nil, &c)
	testenv.Must(t, c.Err())
	testenv.Equal(t, "DWARF 5", fmt.Sprintf("%x", got), "[{101 102} {2000 2008} {1000 2000} {1000 1004} {60 70}]")

	c = cursor.Little([]byte{
		1, 0, 0, 0, 2, 0, 0, 0,
		0xff, 0xff, 0xff, 0xff, 0, 0x30, 0, 0, // a new base
		0xfe, 0xff, 0xff, 0xff, 0xfe, 0xff, 0xff, 0xff, // discarded by lld
		0, 0, 0, 0, 4, 0, 0, 0,
		0, 0, 0, 0, 0, 0, 0, 0,
	})
	testenv.Equal(t, "DWARF 4", fmt.Sprintf("%x", testUnit().appendRanges(nil, &c)), "[{101 102} {3000 3004}]")
}

func TestFormsTakeTheirWholeValue(t *testing.T) {
	for f, data := range map[form][]byte{
		formFlagPresent:     {},
		formStrx3:           {1, 2, 3},
		formUdata:           {0x80, 1},
		formSdata:           {0x7f},
		formString:          {'a', 'b', 0},
		formBlock1:          {2, 9, 9},
		formBlock2:          {1, 0, 9},
		formExprloc:         {1, 9},
		formData16:          make([]byte, 16),
		formIndirect:        {0x05, 1, 2},
		formLLVMAddrxOffset: {1, 8, 0, 0, 0},
	} {
		c := cursor.Little(append(data, 0xee))
		testUnit().readForm(&c, f)
		testenv.Equal(t, fmt.Sprintf("what follows form %#x", f), c.Rest(), []byte{0xee})
	}
}

func TestLineProgram(t *testing.T) {
	h := &lineHeader{minInstruction: 2, lineBase: -3, lineRange: 12, opcodeBase: 13, operandCounts: []byte{0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1}}
	h.program = cursor.Little([]byte{
		0, 5, 2, 0, 0x10, 0, 0, // set_address 0x1000
		3, 9, 1, // advance_line 9, copy
		13 + 12*2 + 4, // two instructions and one line further
		5, 7,          // set_column, which is skipped
		4, 2, 9, 6, 0, 1, // set_file 2, fixed_advance_pc 6, copy
		2, 1, 0, 1, 1, // advance_pc 1, end_sequence
		0, 5, 2, 0, 0x90, 0, 0, 1, 2, 1, 0, 1, 1, // a sequence that is not kept
	})
	var table lineTable
	testenv.Must(t, table.run(h, func(address uint64) bool { return address < 0x9000 }, func(file uint64) int32 { return int32(file) }))
	testenv.Equal(t, "rows", table.rows, []debuginfo.Line{
		{Address: 0x1000, Path: 1, Line: 10}, {Address: 0x1004, Path: 1, Line: 11}, {Address: 0x100a, Path: 2, Line: 11}, {Address: 0x100c, Path: none},
	})
}

func TestFoldedFunctionsFindTheirOwnLines(t *testing.T) {
	var table lineTable
	for _, line := range []int32{10, 50, 90} {
		first := len(table.rows)
		table.add(debuginfo.Line{Address: 0x1000, Line: line}, first)
		table.endSequence(0x1010, first, func(uint64) bool { return true })
	}
	table.index()
	for declared, want := range map[int32]int32{9: 10, 48: 50, 90: 90} {
		found := table.find(debuginfo.Extent{Lo: 0x1000, Hi: 0x1010}, declared)
		testenv.Equal(t, "first line", table.rowAt(found, 0x1000).Line, want)
	}
	if found := table.find(debuginfo.Extent{Lo: 0x1010, Hi: 0x1020}, 9); found != nil {
		t.Errorf("code without lines has %+v", found)
	}
}

func TestPrefixMapOf(t *testing.T) {
	for paths, want := range map[[2]string]prefixMap{
		{"/build/x/src/a.c", "src/a.c"}:            {"/build/x/", ""},
		{"/build/x/src/a.c", "/usr/src/y/src/a.c"}: {"/build/x/", "/usr/src/y/"},
		{"src/a.c", "/y/src/a.c"}:                  {"", "/y/"},
	} {
		if got, ok := prefixMapOf(paths[0], paths[1]); !ok || got != want {
			t.Errorf("%q: got %q, want %q", paths, got, want)
		}
	}
	for _, other := range []string{"src/data.c", "src/a.c"} {
		if got, ok := prefixMapOf("src/a.c", other); ok {
			t.Errorf("%s: got %q", other, got)
		}
	}
}

func TestStackDecoratedNames(t *testing.T) {
	for name, want := range map[string]bool{
		"_hidden@4": true, "@fast@8": true, "vector@@16": true,
		"plain4": false, "memcpy@GLIBC_2.14": false, "_ZN1a1fEi@4": false, "@_ZN1a1fEi@4": false, "?x@@3": false,
	} {
		testenv.Equal(t, name, isStackDecorated(name), want)
	}
}
