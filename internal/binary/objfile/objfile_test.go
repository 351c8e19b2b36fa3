package objfile_test

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestPartStaysWithinItsExtent(t *testing.T) {
	whole := objfile.Extent{Offset: 100, Data: []byte("abcdef")}
	part, ok := whole.Part(2, 4)
	if !ok || part.Offset != 102 || string(part.Data) != "cdef" {
		t.Errorf("got %+v, %v", part, ok)
	}
	for _, outside := range [][2]uint64{{2, 5}, {7, 0}, {2, math.MaxUint64}, {math.MaxUint64, 2}} {
		if _, ok := whole.Part(outside[0], outside[1]); ok {
			t.Errorf("%d bytes at %d were accepted", outside[1], outside[0])
		}
	}
}

func TestBreakpadIDSwapsTheFieldsOfAGUID(t *testing.T) {
	id := []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}
	testenv.Equal(t, "little-endian", objfile.BreakpadID(id, binary.LittleEndian, 26), "030201000504070608090A0B0C0D0E0F1a")
	testenv.Equal(t, "short and big-endian", objfile.BreakpadID(id[:4], binary.BigEndian, 0), "000102030000000000000000000000000")
}

func TestUndecorated(t *testing.T) {
	for _, c := range []struct{ arch, name, want string }{
		{"x86", "_cdecl", "cdecl"},
		{"x86", "_stdcall@8", "stdcall"},
		{"x86", "@fastcall@12", "fastcall"},
		{"x86", "?scale@@YAHH@Z", "?scale@@YAHH@Z"},
		{"x86_64", "_private", "_private"},
		{"arm64ec", "#scale", "scale"},
		{"arm64x", "?scale@@$$hYAHH@Z", "?scale@@YAHH@Z"},
	} {
		b := &objfile.Binary{Module: format.Module{Arch: c.arch}}
		testenv.Equal(t, c.arch+" "+c.name, b.Undecorated(c.name), c.want)
	}
}

func TestSplitDWARFIsKeptApart(t *testing.T) {
	b := &objfile.Binary{Data: []byte("mainsplitindex")}
	for _, s := range []format.Section{
		{Name: ".debug_info", FileOffset: 0, Size: 4},
		{Name: ".debug_info.dwo", FileOffset: 4, Size: 5},
		{Name: ".debug_cu_index", FileOffset: 9, Size: 5},
	} {
		section := objfile.Section{Section: s}
		b.MarkDebug(&section, ".")
		b.Sections = append(b.Sections, section)
	}
	load := func(sections map[string]objfile.DebugSection) map[string]string {
		loaded := map[string]string{}
		for name, s := range sections {
			data, err := s.Load(nil)
			testenv.Must(t, err)
			loaded[name] = string(data)
		}
		return loaded
	}
	set := b.LinkedDWARF()[0]
	testenv.Equal(t, "ordinary sections", load(set.ByName), map[string]string{"info": "main"})
	testenv.Equal(t, "split sections", load(set.Split), map[string]string{"info": "split", "cu_index": "index"})
}
