package dwarf_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
)

// sized puts the length of data before it.
func sized(data ...[]byte) []byte {
	all := slices.Concat(data...)
	return append(binary.LittleEndian.AppendUint32(nil, uint32(len(all))), all...)
}

// Each of these takes under 1 MB, and would take hundreds of millions of steps.
func TestLimits(t *testing.T) {
	const many = 20_000
	repeat := func(b ...byte) []byte { return bytes.Repeat(b, many) }
	abbrev := []byte{
		1, 0x11, 1, 0x10, 0x0b, 0, 0, // a unit with a line table
		2, 0x2e, 0, 0x55, 0x0b, 0, 0, // a function with a range list
		3, 0x2e, 0, 0x11, 0x01, 0x12, 0x05, 0, 0, // a function with an address and a size
		4, 0x39, 1, 0, 0, // a namespace
		5, 0x2e, 0, 0x11, 0x01, 0x12, 0x0b, 0x31, 0x11, 0, 0, // a function with an origin
		6, 0x11, 1, 0x13, 0x0b, 0, 0, // a unit with a language
		7, 0x2e, 0, 0x11, 0x01, 0x12, 0x0b, 0x03, 0x08, 0, 0, // a function with a name
		0,
	}
	unit := func(entries []byte) []byte { return sized([]byte{4, 0, 0, 0, 0, 0, 4, 1, 0}, entries) }
	cxxUnit := func(entries ...[]byte) []byte {
		return sized([]byte{4, 0, 0, 0, 0, 0, 4, 6, 4}, slices.Concat(entries...))
	}
	header := sized([]byte{1, 1, 0, 2, 1, 0, 'a', 0, 0, 0, 0, 0})
	line := sized([]byte{2, 0}, header, []byte{0, 5, 2, 0, 0x10, 0, 0}, repeat(4), []byte{3, 0, 1, 1})
	var shifted []byte // units whose abbreviations each start a little later
	for i := range uint32(many) {
		shifted = append(shifted, sized(binary.LittleEndian.AppendUint32([]byte{4, 0}, 5*i), []byte{4, 1})...)
	}
	const steps = "limit of 8 steps"
	for name, c := range map[string]struct {
		section    string
		info, data []byte
		want       string
	}{
		"one range list":       {"ranges", unit(repeat(2, 0)), repeat(0, 0x10, 0, 0, 1, 0x10, 0, 0), steps},
		"one list of nothing":  {"ranges", unit(repeat(2, 0)), repeat(1, 0, 0, 0, 1, 0, 0, 0), steps},
		"one range of code":    {"line", unit(repeat(3, 0, 0x10, 0, 0, 0xff, 0xff)), line, steps},
		"one line table":       {"line", repeat(unit(nil)...), line, steps},
		"shared abbreviations": {"abbrev", shifted, append(repeat(1, 0x11, 0, 0, 0), 0), steps},
		"deep entries":         {"line", unit(repeat(4)), line, "limit of 2000"},
		"its own origin":       {"line", unit([]byte{5, 0, 0x10, 0, 0, 1, 13}), line, "limit of 32"},
		"deep scopes":          {"line", cxxUnit(bytes.Repeat([]byte{4}, 200), []byte{7, 0, 0x10, 0, 0, 1, 'f', 0}), line, "128 levels"},
		"a long name":          {"line", cxxUnit([]byte{7, 0, 0x10, 0, 0, 1}, repeat('f'), []byte{0}), line, "limit of 16 KiB"},
	} {
		sections := map[string][]byte{"info": c.info, "abbrev": abbrev}
		sections[c.section] = c.data
		if _, warnings := read(t, sections); !strings.Contains(strings.Join(warnings, "\n"), c.want) {
			t.Errorf("%s: got %.200q, want %q", name, warnings, c.want)
		}
	}
}
