package attribute_test

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/stacktest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// wholeProfile extracts a file, checks that each of its bytes counts once, and returns the warnings too.
func wholeProfile(t *testing.T, file string) (*format.Profile, string) {
	t.Helper()
	warnings := make(chan string, 100)
	p := extracttest.Profile(t, file, attribute.Options{Warn: func(err error) { warnings <- err.Error() }})
	var all strings.Builder
	for len(warnings) > 0 {
		all.WriteString(<-warnings + "\n")
	}
	return p, all.String()
}

func quietProfile(t *testing.T, file string) *format.Profile {
	t.Helper()
	p, warnings := wholeProfile(t, file)
	if warnings != "" {
		t.Errorf("%s: %s", file, warnings)
	}
	return p
}

// inlinedCalls returns each distinct chain of inlined calls, with the place of each call.
func inlinedCalls(p *format.Profile) []string {
	chains := map[string]bool{}
	for i, node := range p.Ranges.StackID {
		if node == format.None || p.Stacks.Depth[node] == 0 || p.Sections[p.Ranges.SectionID[i]].Kind != format.SectionCode {
			continue
		}
		chain := ""
		for ; node != format.None; node = p.Stacks.ParentID[node] {
			name, _, _ := strings.Cut(p.Text(p.Functions.NameID[p.Stacks.FunctionID[node]]), "(")
			chain = name + chain
			if p.Stacks.Depth[node] > 0 {
				chain = fmt.Sprintf(" %s:%d ", path.Base(p.Text(p.Stacks.CallPathID[node])), p.Stacks.CallLine[node]) + chain
			}
		}
		chains[chain] = true
	}
	return slices.Sorted(maps.Keys(chains))
}

// bodies returns each symbol's size and its function's file, by name.
func bodies(p *format.Profile) map[string]string {
	found := map[string]string{}
	for i, f := range p.Symbols.FunctionID {
		name := p.Text(p.Functions.NameID[f])
		found[name] = strings.TrimSpace(fmt.Sprintf("%s %d %s", found[name], p.Symbols.Size[i], p.Text(p.Functions.PathID[f])))
	}
	return found
}

// copyFixtures copies some fixtures to a new folder, and returns the path of the first.
func copyFixtures(t *testing.T, names ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, path.Base(name)), testenv.ReadFixture(t, name), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, path.Base(names[0]))
}

func TestEveryFormatShowsTheSameInlinedCalls(t *testing.T) {
	want := []string{
		"run inline.c:18 blend",
		"run inline.c:18 blend inline.c:13 stir",
		"run inline.c:18 blend inline.c:13 stir inline.c:8 emit",
		"run inline.c:18 blend inline.c:14 emit",
		"run inline.c:20 stir",
		"run inline.c:20 stir inline.c:8 emit",
		"start inline.c:25 emit",
	}
	for _, kind := range []string{"elf", "exe", "macho", "wasm"} {
		if diff := cmp.Diff(want, inlinedCalls(quietProfile(t, testenv.Fixture(t, "portable/inline."+kind)))); diff != "" {
			t.Errorf("inline.%s: %s", kind, diff)
		}
	}
}

func TestMachOAndWasmStacksMatchLLVM(t *testing.T) {
	for _, name := range []string{
		"macho/zoo-arm64", "macho/zoo-x86_64", "portable/inline.macho", "portable/inline.wasm", "wasm/tally.wasm", "wasm/tally64.wasm", "wasm/threads.wasm",
	} {
		t.Run(name, func(t *testing.T) {
			file := testenv.Fixture(t, name)
			p := quietProfile(t, file)
			addresses := stacktest.Addresses(p, 10_000)
			var flags []string
			if strings.HasSuffix(name, ".wasm") {
				// For linkage names it asks its symbol table, which has file offsets in place of addresses.
				flags = []string{"--functions=short"}
			}
			want := stacktest.Wanted(t, file, addresses, flags...)
			for i, stack := range want {
				if len(stack) == 1 && stack[0].File == "" { // padding, which it names for the symbol before
					want[i] = nil
				}
			}
			if r := stacktest.Compare(p, addresses, want); r.Known < 100 || len(r.Differences) > 0 {
				t.Errorf("%d of %d stacks differ: %v", len(r.Differences), r.Known, r.Differences[:min(3, len(r.Differences))])
			}
		})
	}
}

func TestUniversalBinaryHasEachSlicesDebugInfo(t *testing.T) {
	p := quietProfile(t, testenv.Fixture(t, "macho/zoo-universal"))
	if len(p.Modules) != 2 || len(p.Units) != 4 {
		t.Errorf("got modules %v and units %v", p.Modules, p.Units)
	}
	p, _ = wholeProfile(t, testenv.Fixture(t, "macho/zoo-fat64"))
	if len(p.Modules) != 2 {
		t.Errorf("fat64: got modules %v", p.Modules)
	}
}

func TestDebugMapGivesTheStacksOfTheDSYM(t *testing.T) {
	want := quietProfile(t, testenv.Fixture(t, "macho/zoo-arm64"))
	got := quietProfile(t, copyFixtures(t, "macho/zoo-arm64", "macho/main.o", "macho/libchecksum.a"))
	for _, address := range stacktest.Addresses(want, 10_000) {
		if got, want := stacktest.At(got, address), stacktest.At(want, address); !slices.Equal(got, want) {
			t.Fatalf("%#x: got\n%swant\n%s", address, got, want)
		}
	}
	if diff := cmp.Diff(bodies(want), bodies(got)); diff != "" {
		t.Error(diff)
	}
	member := format.Unit{Source: "/src/checksum.c", Object: "checksum.o", Archive: "libchecksum.a", Language: "c"}
	member.DependencyID = format.Some(int32(slices.Index(got.Dependencies, format.Dependency{Name: "libchecksum.a"})))
	if !slices.Contains(got.Units, member) || len(got.Units) != 2 {
		t.Errorf("got units %v", got.Units)
	}
}

func TestMissingOrStaleObjectIsAWarning(t *testing.T) {
	file := copyFixtures(t, "macho/zoo-arm64", "macho/libchecksum.a")
	check := func(want string) {
		t.Helper()
		p, warnings := wholeProfile(t, file)
		if calls := inlinedCalls(p); !strings.Contains(warnings, want) || !slices.Equal(calls, []string{"checksum checksum.c:15 fold"}) || bodies(p)["main"] == "" {
			t.Errorf("got %q and %q, want %q", calls, warnings, want)
		}
	}
	check("missing (1 of 2), such as main.o")
	edited := strings.ReplaceAll(string(testenv.ReadFixture(t, "macho/main.o")), "4legs", "4arms")
	if err := os.WriteFile(filepath.Join(filepath.Dir(file), "main.o"), []byte(edited), 0o644); err != nil {
		t.Fatal(err)
	}
	check("main.o: has changed since the link")
}

func TestMachOSymbolEndsAtTheNextFunctionStart(t *testing.T) {
	// The static function after checksum has lost its symbol. llvm-objdump has these at
	// 0x1000007b0 and 0x100000800, and the section ends at 0x100000813.
	p, _ := wholeProfile(t, testenv.Fixture(t, "macho/zoo-stripped"))
	if got := bodies(p); got["checksum"] != "80" || got["sub_100000800"] != "19" {
		t.Errorf("got %v", got)
	}
}

func TestMachOStaticLibraryKeepsItsMembersApart(t *testing.T) {
	got := inlinedCalls(quietProfile(t, testenv.Fixture(t, "macho/libzoo-universal.a")))
	if want := inlinedCalls(quietProfile(t, testenv.Fixture(t, "macho/zoo-arm64"))); len(want) < 2 || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWasmVariablesAndExternalDWARF(t *testing.T) {
	want := inlinedCalls(quietProfile(t, testenv.Fixture(t, "wasm/tally.wasm")))
	for _, name := range []string{"tally.wasm", "external.wasm", "threads.wasm", "side.wasm"} {
		p := quietProfile(t, testenv.Fixture(t, "wasm/"+name))
		if got := inlinedCalls(p); len(want) < 2 || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
		// In the side module, data and code have the same addresses.
		if got := bodies(p); got["squares"] != "64 /src/tally.c" || got["totals"] != "16 /src/tally.c" || !strings.HasSuffix(got["add"], " /src/tally.c") {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

// A variable that starts as zero is in no segment. In this module, some code has its address.
func TestWasmVariablesStayOutOfTheCode(t *testing.T) {
	for name := range bodies(quietProfile(t, testenv.Fixture(t, "wasm/low.wasm"))) {
		if strings.Contains(name, "calls") {
			t.Errorf("%s has bytes of the file", name)
		}
	}
}
