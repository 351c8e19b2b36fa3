package wasm_test

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/objfiletest"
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
		o := objfiletest.Fixture(t, "wasm/"+name)
		o.CheckDescribed(t)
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
		o := objfiletest.Fixture(t, "wasm/"+name)
		for _, function := range []string{"add", "subtract", "tally"} {
			s := o.Defined[slices.IndexFunc(o.Defined, func(s objfile.Symbol) bool { return s.Name == function })]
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
		o := objfiletest.Fixture(t, "wasm/"+name)
		constants, variables := o.Section(".rodata"), o.Section(".data")
		if !constants.Loaded || constants.Address != 1024 || !variables.Loaded || variables.Address != 1120 {
			t.Errorf("%s: %+v and %+v", name, constants, variables)
		}
	}
}

func TestStrippedWasmIsNamedByItsExports(t *testing.T) {
	var got []string
	for _, s := range objfiletest.Fixture(t, "wasm/stripped.wasm").Defined {
		got = append(got, s.Name)
	}
	if !slices.Equal(got, []string{"", "", "tally"}) {
		t.Errorf("got %q", got)
	}
}

func TestWasmLinks(t *testing.T) {
	o := objfiletest.Fixture(t, "wasm/external.wasm")
	if o.Links.Path != "tally.wasm" || o.BuildID != "00112233445566778899aabbccddeeff" || o.DWARF() != nil {
		t.Errorf("link %q, build ID %q", o.Links.Path, o.BuildID)
	}
}

func TestWasmEntriesServeTheirFunctions(t *testing.T) {
	o := objfiletest.Fixture(t, "wasm/tally.wasm")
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
		if got := o.Spent(t, c.section, c.name); got != int64(c.want) {
			t.Errorf("%s has %d bytes of %s, want %d", c.name, got, c.section, c.want)
		}
	}
}

func TestWasmTagAndUnknownSectionsAreCounted(t *testing.T) {
	data := slices.Concat(testenv.ReadFixture(t, "wasm/stripped.wasm"), wasmSection(13, []byte{1, 0, 0}), wasmSection(42, []byte("later")))
	o := objfiletest.Open(t, data)[0]
	o.CheckDescribed(t)
	if tags, unknown := o.Section("TAG"), o.Section("section 42"); tags == nil || tags.Size != 3 || unknown == nil || unknown.Size != 5 {
		t.Errorf("got %+v and %+v", tags, unknown)
	}
}

func TestComponentHasOneModuleForEachCoreModule(t *testing.T) {
	const module, component, export = 1, 4, 11
	first, second := testenv.ReadFixture(t, "wasm/tally.wasm"), testenv.ReadFixture(t, "wasm/stripped.wasm")
	data := wasmComponent(wasmSection(module, first), wasmSection(component, wasmComponent(wasmSection(module, second))), wasmSection(export, []byte{0}))
	modules := objfiletest.Open(t, data)
	if len(modules) != 2 || modules[1].FileOffset != modules[0].FileSize || modules[0].FileSize+modules[1].FileSize != int64(len(data)) {
		t.Fatalf("got %d modules that do not tile the file", len(modules))
	}
	for i, alone := range [][]byte{first, second} {
		modules[i].CheckDescribed(t)
		if got, want := modules[i].Address(t, "tally"), objfiletest.Open(t, alone)[0].Address(t, "tally"); got != want {
			t.Errorf("module %d: tally is at %#x, want %#x", i, got, want)
		}
	}
	if modules[1].Section("COMPONENT EXPORT") == nil || len(objfiletest.Open(t, wasmComponent())) != 1 {
		t.Error("the component's own sections are missing")
	}
}

func TestBrokenWasmIsRefused(t *testing.T) {
	whole, nested := testenv.ReadFixture(t, "wasm/tally.wasm"), wasmComponent()
	for range 40 {
		nested = wasmComponent(wasmSection(4, nested))
	}
	for want, data := range map[string][]byte{
		"truncated":         whole[:len(whole)-1],
		"version 2":         []byte("\x00asm\x02\x00\x00\x00"),
		"two CODE sections": slices.Concat(whole, wasmSection(10, []byte{0})),
		"nested too deeply": nested,
	} {
		if _, err := container.Open(data); err == nil || !strings.Contains(err.Error(), want) {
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
	f.Fuzz(objfiletest.ReadEverything)
}

func TestWasmLibraryMembersLieSideBySide(t *testing.T) {
	o := objfiletest.Fixture(t, "containers/libwasm.a")
	if o.Arch != "wasm32" {
		t.Errorf("the library is for %q", o.Arch)
	}
	for i, names := range [][]string{{"scale", "convert"}, {"offset"}} {
		for _, name := range names {
			if got, want := objfiletest.MemberLowPC(t, o.Binary, i, name), o.Address(t, name); got != want {
				t.Errorf("DWARF has %s at %#x, the symbol table at %#x", name, got, want)
			}
		}
	}
	find := o.SectionFinder()
	for name, want := range map[string]string{"scale": "scale.o CODE", "weights": "scale.o .data.weights", "offset": "offset.o CODE", "origins": "offset.o .data.origins"} {
		if s := find(o.Address(t, name)); s == nil || s.Member+" "+s.Name != want {
			t.Errorf("%s is in %+v, want %s", name, s, want)
		}
	}
}

// DWARF gives a thread-local variable as a global plus an offset. The initial values show where each really is.
func TestWasmThreadLocalDataHasAnAddress(t *testing.T) {
	location := regexp.MustCompile(`DW_OP_WASM_location 0x3 (\w+), DW_OP_addr (\w+)`)
	for _, name := range []string{"containers/counters.wasm", "containers/counters-side.wasm"} {
		o := objfiletest.Fixture(t, name)
		for variable, want := range map[string]uint64{"mine": 4, "recent": 5} {
			match := location.FindStringSubmatch(testenv.Run(t, "llvm-dwarfdump", "--name", variable, testenv.Fixture(t, name)))
			global, _ := strconv.ParseUint(match[1], 0, 32)
			offset, _ := strconv.ParseUint(match[2], 0, 64)
			base, ok := o.DWARF()[0].Globals[uint32(global)]
			s := o.Section(".tdata")
			if !ok || !s.Loaded || base != s.Address || o.Word(o.Contents(s)[offset:]) != want {
				t.Errorf("%s: %s is at %d + %d, in %+v", name, variable, base, offset, s)
			}
		}
	}
	if got := objfiletest.Fixture(t, "containers/counters.wasm").Section(".tdata").Address; got != 1024 {
		t.Errorf("the first segment is at %d, but the linker starts data at 1024", got)
	}
}
