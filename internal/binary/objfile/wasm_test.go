package objfile_test

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func wasmSection(id byte, contents []byte) []byte {
	return append(binary.AppendUvarint([]byte{id}, uint64(len(contents))), contents...)
}

func wasmComponent(sections ...[]byte) []byte {
	return append([]byte("\x00asm\x0d\x00\x01\x00"), slices.Concat(sections...)...)
}

func TestWasmSectionsMatchObjdump(t *testing.T) {
	for _, name := range []string{"tally.wasm", "tally64.wasm", "threads.wasm", "external.wasm"} {
		o := openThin(t, "wasm/"+name)
		o.checkDescribed(t)
		got, want := map[string]int64{}, map[string]int64{}
		for _, s := range o.Sections {
			if s.Name != "[section headers]" && s.Name != "[Wasm header]" {
				got[s.Segment] += s.Size
			}
		}
		out := testenv.Run(t, "llvm-objdump", "-h", testenv.Fixture(t, "wasm/"+name))
		for _, row := range regexp.MustCompile(`(?m)^ *\d+ (\S+) +([0-9a-f]+)`).FindAllStringSubmatch(out, -1) {
			want[row[1]], _ = strconv.ParseInt(row[2], 16, 64)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if !strings.Contains(out, "file format wasm") || (o.Arch == "wasm64") != (name == "tally64.wasm") {
			t.Errorf("%s is for %s", name, o.Arch)
		}
	}
}

func TestWasmSymbolsHaveTheAddressesOfDWARF(t *testing.T) {
	for _, name := range []string{"tally.wasm", "threads.wasm", "tally.o"} {
		o := openThin(t, "wasm/"+name)
		for _, function := range []string{"add", "subtract", "tally"} {
			s := o.symbols[slices.IndexFunc(o.symbols, func(s objfile.Symbol) bool { return s.Name == function })]
			out := testenv.Run(t, "llvm-dwarfdump", "--name", function, testenv.Fixture(t, "wasm/"+name))
			if !strings.Contains(out, fmt.Sprintf("low_pc\t(0x%08x)", s.Address)) || !strings.Contains(out, fmt.Sprintf("high_pc\t(0x%08x)", s.Address+s.Size)) {
				t.Errorf("%s: got %+v, want\n%s", name, s, out)
			}
		}
	}
}

func TestWasmDataSegmentsHaveAddresses(t *testing.T) {
	// The linker starts data at 1024, and with threads its segments are passive.
	for _, name := range []string{"tally.wasm", "tally64.wasm", "threads.wasm"} {
		o := openThin(t, "wasm/"+name)
		constants, variables := o.Section(".rodata"), o.Section(".data")
		if !constants.Loaded || constants.Address != 1024 || !variables.Loaded || variables.Address != 1120 {
			t.Errorf("%s: %+v and %+v", name, constants, variables)
		}
	}
}

func TestStrippedWasmIsNamedByItsExports(t *testing.T) {
	var got []string
	for _, s := range openThin(t, "wasm/stripped.wasm").symbols {
		got = append(got, s.Name)
	}
	if !slices.Equal(got, []string{"", "", "tally"}) {
		t.Errorf("got %q", got)
	}
}

func TestWasmLinks(t *testing.T) {
	o := openThin(t, "wasm/external.wasm")
	if o.Links.Path != "tally.wasm" || o.BuildID != "00112233445566778899aabbccddeeff" || o.DWARF() != nil {
		t.Errorf("link %q, build ID %q", o.Links.Path, o.BuildID)
	}
}

func TestWasmEntriesServeTheirFunctions(t *testing.T) {
	o := openThin(t, "wasm/tally.wasm")
	for _, c := range []struct {
		section, name string
		want          int
	}{
		{"CODE", "add", 1},
		{"FUNCTION", "add", 1},
		{"ELEM", "add", 1},
		{"ELEM", "tally", 0},
		{"EXPORT", "tally", len("\x05tally") + 2},
		{"name", "subtract", 1 + len("\x08subtract")},
		{"IMPORT", "host.print", len("\x04host\x05print") + 2},
		{"name", "host.print", 1 + len("\x05print")},
	} {
		if got := o.spent(t, c.section, c.name); got != int64(c.want) {
			t.Errorf("%s has %d bytes of %s, want %d", c.name, got, c.section, c.want)
		}
	}
}

func TestWasmTagAndUnknownSectionsAreCounted(t *testing.T) {
	data := slices.Concat(testenv.ReadFixture(t, "wasm/stripped.wasm"), wasmSection(13, []byte{1, 0, 0}), wasmSection(42, []byte("later")))
	o := openWhole(t, data)[0]
	o.checkDescribed(t)
	if tags, unknown := o.Section("TAG"), o.Section("section 42"); tags == nil || tags.Size != 3 || unknown == nil || unknown.Size != 5 {
		t.Errorf("got %+v and %+v", tags, unknown)
	}
}

func TestComponentHasOneModuleForEachCoreModule(t *testing.T) {
	const module, component, export = 1, 4, 11
	first, second := testenv.ReadFixture(t, "wasm/tally.wasm"), testenv.ReadFixture(t, "wasm/stripped.wasm")
	data := wasmComponent(wasmSection(module, first), wasmSection(component, wasmComponent(wasmSection(module, second))), wasmSection(export, []byte{0}))
	modules := openWhole(t, data)
	if len(modules) != 2 || modules[1].FileOffset != modules[0].FileSize || modules[0].FileSize+modules[1].FileSize != int64(len(data)) {
		t.Fatalf("got %d modules that do not tile the file", len(modules))
	}
	for i, alone := range [][]byte{first, second} {
		modules[i].checkDescribed(t)
		if got, want := modules[i].address(t, "tally"), openWhole(t, alone)[0].address(t, "tally"); got != want {
			t.Errorf("module %d: tally is at %#x, want %#x", i, got, want)
		}
	}
	if modules[1].Section("COMPONENT EXPORT") == nil || len(openWhole(t, wasmComponent())) != 1 {
		t.Error("the component's own sections are missing")
	}
}

func TestBrokenWasmIsRefused(t *testing.T) {
	whole, nested := testenv.ReadFixture(t, "wasm/tally.wasm"), wasmComponent()
	for range 40 {
		nested = wasmComponent(wasmSection(4, nested))
	}
	for want, data := range map[string][]byte{
		"cut short":         whole[:len(whole)-1],
		"version 2":         []byte("\x00asm\x02\x00\x00\x00"),
		"two CODE sections": slices.Concat(whole, wasmSection(10, []byte{0})),
		"nested too deeply": nested,
	} {
		if _, err := objfile.Open(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzWasm(f *testing.F) {
	for _, name := range []string{"tally.wasm", "threads.wasm", "tally.o"} {
		f.Add(testenv.ReadFixture(f, "wasm/"+name))
	}
	f.Add(wasmComponent(wasmSection(1, testenv.ReadFixture(f, "wasm/stripped.wasm"))))
	for _, name := range []string{"libwasm.a", "counters.wasm", "counters-side.wasm"} {
		f.Add(testenv.ReadFixture(f, "containers/"+name))
	}
	f.Fuzz(readEverything)
}
