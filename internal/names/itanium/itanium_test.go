package itanium

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ianlancetaylor/demangle"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// symbols returns the lines of the file that BINSIZE_SYMBOLS names, or else the fixture's.
func symbols(t testing.TB) []string {
	path := os.Getenv("BINSIZE_SYMBOLS")
	if path == "" {
		path = testenv.Fixture(t, "names/itanium.txt")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(data))
}

func library(symbol string) (string, error) {
	return demangle.ToString(symbol, demangle.NoClones, demangle.NoRust)
}

// templateScope finds the one form that the library misreads. Package names checks it against c++filt.
var templateScope = regexp.MustCompile(`sr\d.*I.*E.*S[0-9A-Z]*_`)

// agree checks a symbol against the library, and reports whether this package handled it.
func agree(t *testing.T, symbol string) bool {
	got, err := Demangle(symbol)
	if err != nil {
		return false
	}
	if want, err := library(symbol); got != want && !templateScope.MatchString(symbol) {
		t.Errorf("%s\n got %s\nwant %s (error: %v)", symbol, got, want, err)
	}
	return true
}

// onlyGCCReads reports whether the name comes from DemangleGCC, because the library has none.
func onlyGCCReads(symbol string) bool {
	_, libraryErr := library(symbol)
	_, err := DemangleGCC(symbol)
	return libraryErr != nil && err == nil
}

func TestAgreesWithLibrary(t *testing.T) {
	total, handled := 0, 0
	for _, symbol := range symbols(t) {
		total += len(symbol)
		if agree(t, symbol) || onlyGCCReads(symbol) {
			handled += len(symbol)
		}
	}
	share := 100 * float64(handled) / float64(total)
	t.Logf("handled %.2f%% of %d bytes", share, total)
	if share < 98 {
		t.Error("want at least 98%")
	}
}

func TestAbbreviationsAgreeWithLibrary(t *testing.T) {
	for _, symbol := range []string{"_Z1fSsSiSoSdSaIcESbIwE", "_ZNSsC1Ev", "_ZNSoD0Ev", "_ZNSs4sizeEv", "_Z1fDv4_f"} {
		if !agree(t, symbol) {
			t.Errorf("%s is not handled", symbol)
		}
	}
}

func TestReadsGCCScopes(t *testing.T) {
	const symbol = "_Z4pickIiEN4WhenIXsr5SmallIT_E5valueES2_E4typeES2_"
	const want = "When<Small<int>::value, int>::type pick<int>(int)" // from c++filt
	if got, err := DemangleGCC(symbol); got != want {
		t.Errorf("got %q, error %v", got, err)
	}
}

// doubling returns a function template whose every parameter holds the one before it twice.
func doubling(first string) string {
	symbol := "_Z1fIiEv1AIT_E" + first
	for i := 2; i < 60; i++ {
		previous := strings.ToUpper(strconv.FormatInt(int64(i), 36))
		symbol += fmt.Sprintf("S0_IS%s_S%[1]s_E", previous)
	}
	return symbol
}

func TestRefusesExponentialNames(t *testing.T) {
	const unsupported = "Dh"
	pack := "_Z1fIJ" + strings.Repeat("i", 2000) + "EEv"
	expansions := strings.Repeat("Dp1AIT_", 6) + strings.Repeat("E", 6)
	for _, symbol := range []string{doubling(""), doubling(unsupported), pack + expansions, pack + unsupported + expansions} {
		if _, err := Demangle(symbol); !errors.Is(err, ErrTooComplex) {
			t.Errorf("%s: got error %v", symbol, err)
		}
	}
	if _, err := Demangle("_Z1f" + unsupported); !errors.Is(err, ErrUnsupported) {
		t.Errorf("a short name: got error %v", err)
	}
}

func TestAllocatesOnlyTheResult(t *testing.T) {
	if testenv.Race() {
		t.Skip("the race detector empties pools at random")
	}
	const symbol = "_ZN4shop5ShelfINS0_IPKcLi4EEELi3EEixEm"
	if allocs := testing.AllocsPerRun(100, func() { _, _ = Demangle(symbol) }); allocs > 1 {
		t.Errorf("%v allocations", allocs)
	}
}

func FuzzAgreesWithLibrary(f *testing.F) {
	for _, symbol := range symbols(f) {
		f.Add(symbol)
	}
	f.Fuzz(func(t *testing.T, symbol string) { agree(t, symbol) })
}

func BenchmarkDemangle(b *testing.B) {
	all := symbols(b)
	for _, impl := range []struct {
		name     string
		demangle func(string) (string, error)
	}{{"own", Demangle}, {"library", library}} {
		b.Run(impl.name, func(b *testing.B) {
			b.SetBytes(int64(len(strings.Join(all, ""))))
			b.ReportAllocs()
			for b.Loop() {
				for _, symbol := range all {
					_, _ = impl.demangle(symbol)
				}
			}
		})
	}
}
