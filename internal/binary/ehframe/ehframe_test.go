package ehframe_test

import (
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/binsize/binsize/internal/binary/ehframe"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/objfiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestFunctionBoundsMatchLLVM(t *testing.T) {
	fde := regexp.MustCompile(`FDE cie=\w+ pc=(\w+)\.\.\.(\w+)`)
	for _, name := range []string{"owners/throws-x86_64.so", "owners/shop-x86.so", "owners/shop-s390x.so"} {
		var got, want [][2]uint64
		for _, match := range fde.FindAllStringSubmatch(testenv.Run(t, "llvm-dwarfdump", "--eh-frame", testenv.Fixture(t, name)), -1) {
			start, _ := strconv.ParseUint(match[1], 16, 64)
			end, _ := strconv.ParseUint(match[2], 16, 64)
			want = append(want, [2]uint64{start, end})
		}
		b := objfiletest.Fixture(t, name).Binary
		for _, s := range ehframe.Symbols(b, b.Section(".eh_frame")) {
			got = append(got, [2]uint64{s.Address, s.Address + s.Size})
		}
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: got %#x, want %#x", name, got, want)
		}
	}
}

func TestTruncatedSectionGivesAWarningAndItsFirstRecords(t *testing.T) {
	b := objfiletest.Fixture(t, "owners/shop-x86_64.so").Binary
	section := *b.Section(".eh_frame")
	section.Size -= 10 // the terminator, and the end of the last record
	var tables objfile.Metadata
	warnings := 0
	ehframe.Metadata(b, &section, &tables, func(error) { warnings++ })
	if functions := len(ehframe.Symbols(b, b.Section(".eh_frame"))); warnings != 1 || len(tables.Entries) != functions {
		t.Errorf("got %d warnings and %d entries, want the CIE and all but the last of %d functions", warnings, len(tables.Entries), functions)
	}
}
