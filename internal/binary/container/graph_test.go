package container_test

import (
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/objfiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// nameOf returns the import or symbol at a place. A slot of a GOT stands for what it points to.
func nameOf(m *objfiletest.Module, p objfile.Place) string {
	if p.Space == objfile.InImports {
		return m.Found.Imports[p.Address]
	}
	for _, s := range m.Defined {
		if s.Address == p.Address && s.Name != "" && (!m.SeparateCode || s.Data == (p.Space == objfile.InMemory)) {
			return s.Name
		}
	}
	section := m.SectionFinder()(p.Address)
	if section == nil {
		return "nothing"
	}
	for _, pointer := range m.Found.Pointers {
		if pointer.From == p.Address {
			return nameOf(m, objfile.At(pointer.To))
		}
	}
	for _, e := range m.Found.Entries {
		if target, ok := e.Place(); ok && e.FileOffset == section.FileOffset+int64(p.Address-section.Address) {
			return nameOf(m, target)
		}
	}
	return section.Name
}

func TestRoots(t *testing.T) {
	type roots = map[format.RootKind][]string
	elfRoots := roots{
		format.RootEntry: {"start"}, format.RootExport: {"attempt"},
		format.RootInitializer: {"_ZL7preparev"}, format.RootFinalizer: {"_ZL6finishv"},
	}
	machoRoots := roots{format.RootEntry: {"start"}, format.RootExport: {"attempt"}, format.RootInitializer: {"_ZL7preparev"}}
	for name, want := range map[string]roots{
		"containers/roots-x86_64.so":             elfRoots,
		"containers/roots-armv7.so":              elfRoots,
		"containers/roots-fixup_chains.macho":    machoRoots,
		"containers/roots-no_fixup_chains.macho": machoRoots,
		"containers/opd.so":                      {format.RootExport: {"convert", "heaviest", "scale", "weights"}},
		"containers/rela-x86_64.o":               {format.RootExport: {"convert", "heaviest", "scale", "weights"}},
		"containers/arm64x.dll":                  {format.RootExport: {"convert", "offset", "scale"}, format.RootRuntime: {".rdata"}},
		"containers/tls.dll": {
			format.RootEntry: {"start"}, format.RootExport: {"state"},
			format.RootThreadCallback: {"on_thread"}, format.RootRuntime: {"_tls_used"},
		},
		"wasm/tally.wasm":          {format.RootExport: {"tally"}, format.RootTable: {"add", "subtract"}},
		"containers/counters.wasm": {format.RootEntry: {"__wasm_init_memory"}, format.RootExport: {".data", "count"}},
	} {
		m, got := objfiletest.Fixture(t, name), roots{}
		for _, root := range m.Found.Graph.Roots {
			got[root.Kind] = append(got[root.Kind], nameOf(m, root.Place))
			slices.Sort(got[root.Kind])
		}
		testenv.Equal(t, name, got, want)
	}
}

func TestReferences(t *testing.T) {
	cpp := []string{"attempt → _ZTI7Failure", "attempt → __gxx_personality_v0", "hook → risky"}
	for name, want := range map[string][]string{
		"roots-x86_64.so": cpp, "roots-armv7.so": cpp, "roots-fixup_chains.macho": cpp, "roots-no_fixup_chains.macho": cpp,
		"tls.dll": {"start → __C_specific_handler"},
	} {
		m := objfiletest.Fixture(t, "containers/"+name)
		var got []string
		for _, r := range m.Found.Graph.References {
			from, to := nameOf(m, r.From), nameOf(m, r.To)
			if to == "DW.ref.__gxx_personality_v0" { // the compiler's pointer to it
				to = "__gxx_personality_v0"
			}
			if from == "attempt" || from == "hook" || from == "start" { // the rest is the compiler's own data
				got = append(got, from+" → "+to)
			}
		}
		slices.Sort(got)
		testenv.Equal(t, name, slices.Compact(got), want)
	}
}

// The table is at the start of .text, so only its contents show what it is.
func TestCortexMVectorTableIsARoot(t *testing.T) {
	data := testenv.ReadFixture(t, "containers/vectors.elf")
	m := objfiletest.Open(t, data)[0]
	i := slices.IndexFunc(m.Defined, func(s objfile.Symbol) bool { return s.Name == "vectors" })
	want := objfile.Root{Place: objfile.At(m.Defined[i].Address), Size: m.Defined[i].Size, Kind: format.RootVector}
	if !slices.Contains(m.Found.Graph.Roots, want) {
		t.Errorf("got %+v, want %+v among them", m.Found.Graph.Roots, want)
	}
}

func TestKeptRelocationsMatchReadelf(t *testing.T) {
	const name = "containers/roots-x86_64.so"
	m := objfiletest.Fixture(t, name)
	text := m.Section(".text")
	type relocation struct{ From, Addend int64 }
	var got, want []relocation
	for _, r := range m.Found.Graph.Relocations {
		if r.From-text.Address < uint64(text.Size) {
			got = append(got, relocation{int64(r.From), r.Addend})
		}
	}
	table := regexp.MustCompile(`(?s)'\.rela\.text'.*?\n\n`).FindString(testenv.Run(t, "llvm-readelf", "-r", testenv.Fixture(t, name)))
	for _, row := range regexp.MustCompile(`(?m)^(\w{16}) .* ([-+]) (\w+)$`).FindAllStringSubmatch(table, -1) {
		from, _ := strconv.ParseInt(row[1], 16, 64)
		addend, _ := strconv.ParseInt(row[2]+row[3], 16, 64)
		want = append(want, relocation{from, addend})
	}
	testenv.Equal(t, "relocations", got, want)
	callsAttempt := func(r objfile.Relocation) bool { return nameOf(m, r.Symbol) == "attempt" && r.Addend == -4 }
	if len(want) == 0 || !slices.ContainsFunc(m.Found.Graph.Relocations, callsAttempt) {
		t.Errorf("no call of attempt in %+v", m.Found.Graph.Relocations)
	}
}

func TestWasmIndexSpaces(t *testing.T) {
	m := objfiletest.Fixture(t, "wasm/tally.wasm")
	var functions []string
	for _, place := range m.Found.Graph.Functions {
		functions = append(functions, nameOf(m, place))
	}
	testenv.Equal(t, "functions", functions, []string{"host.print", "add", "subtract", "tally"})

	// The stack pointer and the thread-local base are mutable. The third global exports the only variable in .data.
	m = objfiletest.Fixture(t, "containers/counters.wasm")
	testenv.Equal(t, "globals", m.Found.Graph.Globals, []uint64{0, 0, m.Section(".data").Address})
}
