package pclntab_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/stacktest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

var targets = []string{"linux/amd64", "darwin/arm64", "windows/386"}

func profile(t *testing.T, path string) *format.Profile {
	t.Helper()
	return extracttest.Profile(t, path, attribute.Options{Warn: func(err error) { t.Error(err) }})
}

// bytesBy sums the file bytes of the ranges by a key.
func bytesBy[K comparable](p *format.Profile, key func(row int) K) map[K]int64 {
	sums := map[K]int64{}
	for i, size := range p.Ranges.Size {
		sums[key(i)] += size
	}
	return sums
}

func symbolName(p *format.Profile, row int) string {
	if id := p.Ranges.SymbolID[row]; id != format.None {
		return p.Text(p.Functions.NameID[p.Symbols.FunctionID[id]])
	}
	return ""
}

func textOf(p *format.Profile) (start uint64, size int64) {
	s := p.Sections[slices.IndexFunc(p.Sections, func(s format.Section) bool { return strings.HasSuffix(s.Name, "text") })]
	return p.Modules[0].BaseAddress + s.Address, s.Size
}

// symbolized returns the stacks that llvm-symbolizer finds in a binary's DWARF.
func symbolized(t *testing.T, path string, addresses []uint64) []stacktest.Stack {
	t.Helper()
	stacks := stacktest.Wanted(t, path, addresses)
	for i, stack := range stacks {
		if len(stack) > 0 && stack[0].Line == 0 { // padding, or a first instruction that has no row
			stacks[i] = nil
		} else if len(stack) > 0 { // it names the outermost function from the symbol table
			outer := &stack[len(stack)-1]
			outer.Function = strings.TrimSuffix(outer.Function, ".abi0")
		}
	}
	return stacks
}

func TestStrippedGivesTheSameStacks(t *testing.T) {
	for _, target := range targets {
		t.Run(target, func(t *testing.T) {
			path := testenv.GoProgram(t, target)
			whole, stripped := profile(t, path), profile(t, testenv.GoProgram(t, target, strip))
			from, _ := textOf(whole)
			to, size := textOf(stripped)
			var deepest stacktest.Stack
			for offset := range uint64(size) {
				want, got := stacktest.At(whole, from+offset), stacktest.At(stripped, to+offset)
				if !slices.Equal(got, want) && len(want) > 0 && want[0].Line > 0 {
					t.Fatalf("text+%#x: stripped has\n%swant\n%s", offset, got, want)
				} else if len(got) > len(deepest) && got[len(got)-1].Function == "main.harvest" {
					deepest = got
				}
			}
			const fruit, main = "example.com/orchard/fruit.v2/fruit.go", "example.com/orchard/main.go"
			if want := (stacktest.Stack{
				{Function: "example.com/orchard/fruit%2ev2.count", File: fruit, Line: 14},
				{Function: "example.com/orchard/fruit%2ev2.Grow", File: fruit, Line: 9},
				{Function: "main.pick", File: main, Line: 19},
				{Function: "main.harvest", File: main, Line: 25},
			}); !slices.Equal(deepest, want) {
				t.Errorf("got\n%swant\n%s", deepest, want)
			}
		})
	}
}

func TestStrippedGivesTheStacksOfDWARF(t *testing.T) {
	path, stripped := testenv.GoProgram(t, "linux/amd64"), profile(t, testenv.GoProgram(t, "linux/amd64", strip))
	addresses := stacktest.Addresses(stripped, 10_000)
	if r := stacktest.Compare(stripped, addresses, symbolized(t, path, addresses)); r.Known < 9000 || len(r.Differences) > 0 {
		t.Errorf("%d of %d stacks differ: %v", len(r.Differences), r.Known, r.Differences[:min(3, len(r.Differences))])
	}
}

// deepestStack returns the greatest number of inlined calls at any byte.
func deepestStack(p *format.Profile) int32 { return slices.Max(p.Stacks.Depth) }

func TestUnknownLayoutFallsBackOnDWARF(t *testing.T) {
	data := testenv.ReadFile(t, testenv.GoProgram(t, "linux/amd64"))
	b := open(t, data)
	// Move the fields from covctrs on by five words, as a later release might.
	module := b.Contents(b.Section(".go.module"))
	copy(module[37*8:], module[32*8:])
	path := filepath.Join(t.TempDir(), "future")
	testenv.Must(t, os.WriteFile(path, data, 0o600))

	var warnings []string
	p := extracttest.Profile(t, path, attribute.Options{Warn: func(err error) { warnings = append(warnings, err.Error()) }})
	if len(warnings) != 1 || !strings.Contains(warnings[0], "taken from DWARF") {
		t.Errorf("got warnings %q", warnings)
	}
	evidence := bytesBy(p, func(i int) format.Evidence {
		if symbolName(p, i) == "main.harvest" {
			return p.Ranges.Evidence[i]
		}
		return format.EvidenceNone
	})
	if evidence[format.EvidenceDWARF] == 0 || evidence[format.EvidencePclntab] > 0 || deepestStack(p) < 3 {
		t.Errorf("main.harvest has the evidence %v, and the deepest stack has %d inlined calls", evidence, deepestStack(p))
	}
}

func TestTheTableGoesToItsFunctions(t *testing.T) {
	for _, flags := range [][]string{nil, {strip}} {
		p := profile(t, testenv.GoProgram(t, "linux/amd64", flags...))
		table := slices.IndexFunc(p.Sections, func(s format.Section) bool { return s.Name == ".gopclntab" })
		owners := bytesBy(p, func(i int) string {
			switch r := &p.Ranges; {
			case int(r.SectionID[i]) != table:
				return "elsewhere"
			case r.Kind[i] == format.RangeContent && r.Evidence[i] != format.EvidenceMetadata && r.Evidence[i] != format.EvidencePclntab:
				return "unexplained"
			}
			return symbolName(p, i)
		})
		// At least its row, its record, its name and the three calls that it inlines.
		if least := int64(8 + 44 + len("main.harvest\x00") + 3*16); owners["main.harvest"] < least || owners["main.harvest"] > 1000 {
			t.Errorf("%v: main.harvest has %d bytes of the table, want a little over %d", flags, owners["main.harvest"], least)
		}
		if size := p.Sections[table].Size; owners["unexplained"] > size/100 {
			t.Errorf("%v: %d of %d bytes serve nothing", flags, owners["unexplained"], size)
		}
	}
}

func TestMarkersOwnWhatFollowsThem(t *testing.T) {
	for _, target := range targets {
		p := profile(t, testenv.GoProgram(t, target))
		owners := bytesBy(p, func(i int) string {
			name := p.Sections[p.Ranges.SectionID[i]].Name
			isConstant := slices.Contains([]string{".rodata", "__rodata", ".rdata", ".go.func", "__go_func"}, name)
			if !isConstant || p.Ranges.Kind[i] == format.RangePadding || p.Ranges.Kind[i] == format.RangeHeaders {
				return "elsewhere"
			}
			if p.Ranges.Evidence[i] != format.EvidenceNone && p.Ranges.SymbolID[i] == format.None {
				return "several owners"
			}
			return symbolName(p, i)
		})
		// What follows go:string.* and type:* has better owners, but function values have no other.
		if values := owners["go:funcdesc"] + owners["go:funcdescrel"] + owners["go:func.*"]; values == 0 || owners[""] > 256 {
			t.Errorf("%s: function values have %d bytes, and %d constant bytes have no owner", target, values, owners[""])
		}
	}
}
