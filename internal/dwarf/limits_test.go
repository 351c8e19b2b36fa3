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
		0,
	}
	unit := func(entries []byte) []byte { return sized([]byte{4, 0, 0, 0, 0, 0, 4, 1, 0}, entries) }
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
		"one stretch of code":  {"line", unit(repeat(3, 0, 0x10, 0, 0, 0xff, 0xff)), line, steps},
		"one line table":       {"line", repeat(unit(nil)...), line, steps},
		"shared abbreviations": {"abbrev", shifted, append(repeat(1, 0x11, 0, 0, 0), 0), steps},
		"deep entries":         {"line", unit(repeat(4)), line, "limit of 2000"},
	} {
		sections := map[string][]byte{"info": c.info, "abbrev": abbrev}
		sections[c.section] = c.data
		if _, warnings := read(t, sections); !strings.Contains(strings.Join(warnings, "\n"), c.want) {
			t.Errorf("%s: got %.200q, want %q", name, warnings, c.want)
		}
	}
}
