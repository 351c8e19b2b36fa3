package attribute

import (
	"bytes"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
)

// maxAlignment is the largest alignment that explains a gap in data.
const maxAlignment = 4096

// isPadding reports whether the bytes from lo up to hi of a section, which no one claims, are fill.
//
// In code, that is the instructions that linkers and assemblers pad with. In
// data, zeros are fill only if the alignment of what follows explains them.
func (l *layout) isPadding(s *section, lo, hi uint64) bool {
	data := l.contents(s, lo, hi)
	if s.Kind == format.SectionCode && len(data) > 0 {
		return isCodeFill(l.bin.Arch, data)
	}
	end := hi - s.pos + s.Address
	if !s.Loaded {
		end = hi - s.pos + uint64(s.FileOffset)
	}
	return lo > s.pos && hi-lo < min(end&-end, maxAlignment) && cursor.IsZero(data)
}

// x86Fill has the no-op forms of the Intel manual, without prefixes, and those of GNU as for 32 bits.
var x86Fill = []string{
	"\xcc", "\x90", "\x00", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00",
	"\x8d\x76\x00", "\x8d\x74\x26\x00", "\x8d\xb6\x00\x00\x00\x00", "\x8d\xb4\x26\x00\x00\x00\x00",
}

// codeFill has no-ops and traps by the start of an architecture's name, in either byte order where both are in use.
var codeFill = []struct {
	arch string
	fill []string
}{
	{"x86", x86Fill},
	{"arm64", []string{"\x00", "\x1f\x20\x03\xd5", "\xd4\xd4\xd4\xd4"}},
	{"arm", []string{"\x00\xbf", "\xc0\x46", "\xd4\xd4", "\xaf\xf3\x00\x80", "\x00\xf0\x20\xe3", "\x00\x00\xa0\xe1", "\x00", "\xff"}},
	{"riscv", []string{"\x13\x00\x00\x00", "\x01\x00", "\x00", "\xff"}},
	{"ppc", []string{"\x60\x00\x00\x00", "\x00\x00\x00\x60", "\x7f\xe0\x00\x08", "\x08\x00\xe0\x7f", "\x00"}},
	{"mips", []string{"\x00", "\xef\xef\xef\xef", "\x04\x17\x00\x01", "\x01\x00\x17\x04"}},
	{"s390", []string{"\x07\x07", "\x00"}},
	{"", []string{"\x00", "\xff"}},
}

func fillOf(arch string) []string {
	for _, f := range codeFill {
		if strings.HasPrefix(arch, f.arch) {
			return f.fill
		}
	}
	return nil
}

func isCodeFill(arch string, data []byte) bool {
	fill, x86 := fillOf(arch), strings.HasPrefix(arch, "x86")
next:
	for len(data) > 0 {
		if x86 {
			data = bytes.TrimLeft(data, "\x66\x2e") // prefixes lengthen a no-op
		}
		for _, f := range fill {
			if len(data) >= len(f) && string(data[:len(f)]) == f {
				data = data[len(f):]
				continue next
			}
		}
		return false
	}
	return true
}

// trimFill returns where a function ends that is only known to end by hi. An
// instruction can end with bytes that look like fill, so only traps are taken off.
func (l *layout) trimFill(s *section, lo, hi uint64) uint64 {
	data := l.contents(s, lo, hi)
	if s.Kind != format.SectionCode || !strings.HasPrefix(l.bin.Arch, "x86") {
		return hi
	}
	traps := 0
	for traps < len(data)-1 && data[len(data)-1-traps] == 0xcc {
		traps++
	}
	return hi - uint64(traps)
}
