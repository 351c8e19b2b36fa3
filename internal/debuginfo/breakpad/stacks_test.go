package breakpad_test

import (
	"slices"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/stacktest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// The symbol files are from Mozilla's dump_syms; llvm-symbolizer reads the debug
// info that they were made from.
func TestSameStacksAsTheOriginalDebugInfo(t *testing.T) {
	for _, test := range []struct{ binary, symbols, original string }{
		{"walk", "walk.sym", "full"},
		{"walk.exe", "program.sym", "walk.exe"},
	} {
		t.Run(test.symbols, func(t *testing.T) {
			p := extracttest.Profile(t, testenv.Fixture(t, "locate/"+test.binary), attribute.Options{
				DebugFiles: []string{testenv.Fixture(t, "locate/"+test.symbols)},
				Warn:       func(err error) { t.Error(err) },
			})
			if !slices.Contains(p.Ranges.Evidence, format.EvidenceBreakpad) {
				t.Error("no range comes from the symbol file")
			}
			addresses := stacktest.Addresses(p, 1000)
			want := stacktest.Wanted(t, testenv.Fixture(t, "locate/"+test.original), addresses)
			for i, stack := range want {
				if len(stack) == 1 && stack[0].File == "" {
					want[i] = nil // padding, which it gives to the public symbol before it
				}
			}
			if result := stacktest.Compare(p, addresses, want); result.Known < 60 || len(result.Differences) > 0 {
				t.Errorf("of %d stacks, these differ: %v", result.Known, result.Differences)
			}
		})
	}
}
