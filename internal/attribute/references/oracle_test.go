package references_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/testenv"
)

var (
	linked      = flag.String("linked", "", "also check this ELF or WebAssembly `binary`, which was linked with --emit-relocs")
	differences = flag.Int("differences", 10, "show this many missed edges and as many wrong ones, if there are too many or with -v")
)

// minAgreement is the share of the edges that must be found, and the share of those found that must be right.
const minAgreement = 0.99

// crossLinux returns the command that links program.c with Debian's C library for another architecture.
func crossLinux(target string, flags ...string) []string {
	return append([]string{"clang", "--target=" + target, "-fuse-ld=lld", "-static", "testdata/program.c", "-lm"}, flags...)
}

func newlib(flags ...string) []string {
	return append([]string{"arm-none-eabi-gcc", "--specs=nosys.specs", "testdata/program.c", "-lm"}, flags...)
}

// programs has the command that builds each program, without the flags that all have in common.
var programs = map[string][]string{
	"C":         {"gcc", "-static-pie", "testdata/program.c", "-lm"},
	"C fixed":   {"gcc", "-static", "-fno-pie", "testdata/program.c", "-lm"},
	"C++":       {"g++", "-static-libstdc++", "-static-libgcc", "testdata/program.cpp"},
	"C++ fixed": {"g++", "-static-libstdc++", "-static-libgcc", "-fno-pie", "-no-pie", "testdata/program.cpp"},
	"Rust":      {"rustc", "testdata/program.rs"},
	"x86":       crossLinux("i686-linux-gnu"),
	"arm64":     crossLinux("aarch64-linux-gnu"),
	"RISC-V":    crossLinux("riscv64-linux-gnu"),
	"Arm":       newlib("-marm", "-mcpu=arm926ej-s"),
	"Thumb-1":   newlib("-mthumb", "-mcpu=cortex-m0"),
	"Thumb-2":   newlib("-mthumb", "-mcpu=cortex-m4", "-mfloat-abi=hard"),
	"Xtensa":    {"xtensa-lx106-elf-gcc", "-nostartfiles", "-Ttestdata/esp8266.ld", "testdata/program.c", "-lm"},
	"Wasm":      {"clang", "--target=wasm32-wasi", "testdata/program.c"},
}

// TestEdgesAgreeWithRelocations links real libraries with --emit-relocs, and compares
// the relocations with the references that are found without looking at them.
func TestEdgesAgreeWithRelocations(t *testing.T) {
	if *linked != "" {
		t.Run("linked", func(t *testing.T) { checkAgreement(t, *linked) })
	}
	for _, name := range slices.Sorted(maps.Keys(programs)) {
		t.Run(name, func(t *testing.T) {
			testenv.Linux(t)
			t.Parallel()
			command, path := programs[name], filepath.Join(t.TempDir(), "program")
			flags := []string{"-O2", "-ffunction-sections", "-fdata-sections", "-Wl,--emit-relocs,--gc-sections,--strip-debug", "-o", path}
			if command[0] == "rustc" {
				flags = []string{"-O", "-Clink-arg=-Wl,--emit-relocs,--strip-debug", "-o", path}
			} else if libc := testenv.Run(t, command[0], append(slices.Clone(command[1:]), "-print-file-name=libc.a")...); !filepath.IsAbs(libc) {
				testenv.Missing(t, "the C library for "+name)
			}
			testenv.Run(t, command[0], slices.Concat(command[1:], flags)...)
			checkAgreement(t, path)
		})
	}
}

func checkAgreement(t *testing.T, path string) {
	p := openProgram(t, path)
	var relocated []use
	if p.bin.SeparateCode {
		relocated = wasmRelocations(t, p)
	} else {
		relocated = elfRelocations(t, p, path)
	}
	withoutRelocations, listed := p.meta, *p.meta.Graph
	withoutRelocations.Graph, listed.Relocations = &listed, nil
	scanned := references.Collect(p.bin, &withoutRelocations, p.symbols)
	want := p.edges(scanned, relocated)
	compareEdges(t, "scanned", want, p.edges(scanned, p.uses(scanned)))
	if len(p.meta.Graph.Relocations) > 0 {
		exact := references.Collect(p.bin, &p.meta, p.symbols)
		compareEdges(t, "with relocations", want, p.edges(exact, p.uses(exact)))
	}
}

func compareEdges(t *testing.T, what string, want, got map[edge]uint64) {
	const minEdges = 500
	missed, wrong := subtract(want, got), subtract(got, want)
	found, right := 1-float64(len(missed))/float64(len(want)), 1-float64(len(wrong))/float64(len(got))
	t.Logf("%s: of %d edges, %.2f%% are found; %.2f%% are right", what, len(want), 100*found, 100*right)
	if len(want) < minEdges || found < minAgreement || right < minAgreement {
		t.Errorf("%s: want at least %d edges, with %.0f%% found and right", what, minEdges, 100*minAgreement)
	}
	for kind, list := range map[string][]string{"missed": missed, "wrong": wrong} {
		for i := 0; i < len(list) && *differences > 0; i += 1 + len(list) / *differences {
			t.Log(kind, list[i])
		}
	}
}

// subtract describes the edges of a that b lacks.
func subtract(a, b map[edge]uint64) []string {
	var list []string
	for e, at := range a {
		if _, ok := b[e]; !ok {
			list = append(list, fmt.Sprintf("at %#x: %s -> %s", at&^inCode, e.from, e.to))
		}
	}
	slices.Sort(list)
	return list
}

// program is a binary with the inputs of Collect.
type program struct {
	bin     *objfile.Binary
	meta    objfile.Metadata
	symbols []references.Symbol // in order of address, and disjoint
	dynamic map[string]bool     // the names of an ELF file's dynamic symbols
}

// inCode is added to the addresses of WebAssembly's code, to tell them from those of data.
const inCode = 1 << 62

func openProgram(t testing.TB, path string) *program {
	binaries, err := container.Open(testenv.ReadFile(t, path))
	testenv.Must(t, err)
	p := &program{bin: binaries[0], meta: objfile.Metadata{Graph: new(objfile.Graph)}}
	warn := func(err error) { t.Error(err) }
	p.bin.Metadata(&p.meta, warn)
	all := p.bin.Symbols(warn)
	slices.SortStableFunc(all, func(a, b objfile.Symbol) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(b.Size, a.Size))
	})
	var end uint64
	for i, s := range all {
		section := &p.bin.Sections[s.Section]
		// The data of a WebAssembly module has symbols only because of --emit-relocs.
		if s.Address < end || section.Overlaps || s.Data && (s.Size == 0 || p.bin.SeparateCode) {
			continue
		}
		if s.Size == 0 {
			s.Size = section.Address + uint64(section.Size) - s.Address
			if next := slices.IndexFunc(all[i:], func(next objfile.Symbol) bool { return next.Address > s.Address }); next >= 0 {
				s.Size = min(s.Size, all[i+next].Address-s.Address)
			}
		}
		end = s.Address + s.Size
		p.symbols = append(p.symbols, references.Symbol{Name: s.Name, Address: s.Address, Size: s.Size, Section: s.Section, Code: !s.Data, Thumb: s.Thumb})
	}
	return p
}

// symbolAt returns the symbol that holds an address, or nil.
func (p *program) symbolAt(address uint64) *references.Symbol {
	if p.bin.SeparateCode {
		address -= inCode
	}
	i := sort.Search(len(p.symbols), func(i int) bool { return p.symbols[i].Address > address }) - 1
	if i < 0 || address-p.symbols[i].Address >= p.symbols[i].Size {
		return nil
	}
	return &p.symbols[i]
}

// use is a reference, by address. If imported is set, it is the target.
type use struct {
	from, to uint64
	imported string
}

// uses returns the references of a graph that a relocation could stand for.
func (p *program) uses(g *references.Graph) []use {
	address := func(place references.Place) uint64 {
		if p.bin.SeparateCode && g.Nodes[place.Node].Code {
			return g.Address(place) + inCode
		}
		return g.Address(place)
	}
	var uses []use
	for r := range g.All() {
		switch {
		case r.Kind == format.ReferenceFallthrough:
		case strings.HasSuffix(g.Nodes[r.From.Node].Name, ".command_export"): // wasm-ld writes it without relocations.
		case r.Kind == format.ReferenceException && (g.Nodes[r.To.Node].Code || strings.Contains(g.Nodes[r.To.Node].Name, "personality")):
			// A personality routine is named by the CIE and not for each function, and a landing pad by a distance.
		case g.IsImport(r.To.Node):
			if name := g.Nodes[r.To.Node].Name; p.isCompared(name) {
				uses = append(uses, use{from: address(r.From), imported: name})
			}
		case p.bin.Sections[g.Nodes[r.To.Node].Section].Name == ".tdata":
		case p.bin.Sections[g.Nodes[r.To.Node].Section].Name == ".iplt":
			// The linker made this stub. Another reference leads past it.
		default:
			uses = append(uses, use{from: address(r.From), to: address(r.To)})
		}
	}
	return uses
}

// isCompared reports whether references to an import count. They do not if it is a weak
// symbol that nothing defines, or __tls_get_addr, whose calls the linker removes from a program.
func (p *program) isCompared(name string) bool {
	return p.bin.SeparateCode || p.dynamic[name] && !strings.Contains(name, "__tls_get_addr")
}

// edge leads from a symbol to a symbol, an import, or an address in anonymous data.
type edge struct{ from, to string }

// edges follows uses through anonymous data, which it divides at each address that is
// used. It returns each edge with the address of the use that completes it. The graph
// only says where anonymous bytes are, as opposed to tables and unused addresses.
func (p *program) edges(g *references.Graph, uses []use) map[edge]uint64 {
	anonymous := slices.SortedFunc(slices.Values(g.Nodes[g.FirstFunction:]), func(a, b references.Symbol) int { return cmp.Compare(a.Address, b.Address) })
	isAnonymous := func(address uint64) bool {
		i := sort.Search(len(anonymous), func(i int) bool { return anonymous[i].Address > address }) - 1
		return i >= 0 && address-anonymous[i].Address < anonymous[i].Size
	}
	var starts []uint64
	for _, node := range g.Nodes[g.FirstGap:] {
		starts = append(starts, node.Address)
	}
	for _, u := range uses {
		if u.imported == "" && isAnonymous(u.to) {
			starts = append(starts, u.to)
		}
	}
	slices.Sort(starts)
	bySymbol, byConstant := map[*references.Symbol][]use{}, map[uint64][]use{}
	for _, u := range uses {
		if s := p.symbolAt(u.from); s != nil {
			bySymbol[s] = append(bySymbol[s], u)
		} else if i := sort.Search(len(starts), func(i int) bool { return starts[i] > u.from }); i > 0 && isAnonymous(u.from) {
			byConstant[starts[i-1]] = append(byConstant[starts[i-1]], u)
		}
	}

	edges := map[edge]uint64{}
	name := func(s *references.Symbol) string { return fmt.Sprintf("%s@%x", s.Name, s.Address) }
	for s, pending := range bySymbol {
		from := name(s)
		for ; len(pending) > 0; pending = pending[1:] {
			u := pending[0]
			e := edge{from, u.imported}
			switch target := p.symbolAt(u.to); {
			case u.imported != "":
			case target != nil && target != s:
				e.to = name(target)
			case target == nil && isAnonymous(u.to):
				e.to = fmt.Sprintf("%#x", u.to)
			default:
				continue
			}
			if _, seen := edges[e]; !seen {
				edges[e] = u.from
				pending = append(pending, byConstant[u.to]...)
			}
		}
	}
	return edges
}
