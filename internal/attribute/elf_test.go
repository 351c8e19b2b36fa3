package attribute_test

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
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

// shapes are the builds of shapes.c and report.c that have debug info.
var shapes = strings.Fields(`
	gcc-dwarf2 gcc-dwarf3 gcc-dwarf4 gcc-dwarf5 gcc-dwarf64 clang-dwarf2 clang-dwarf3 clang-dwarf4 clang-dwarf5 clang-dwarf64
	gold zlib zlib-gnu zstd gcc-lto thin-lto tls x86 mips ppc64 arm64 thumb riscv high
	zero-bfd zero-gold zero-lld split-gcc4 split-clang5`)

// profileOf extracts a file, which must give a valid profile of its size and no warning.
func profileOf(t *testing.T, path string) *format.Profile {
	t.Helper()
	return extracttest.Profile(t, path, attribute.Options{Warn: func(err error) {
		if !strings.Contains(err.Error(), "no debug info") {
			t.Errorf("warning: %v", err)
		}
	}})
}

func elfProfile(t *testing.T, name string) *format.Profile {
	t.Helper()
	return profileOf(t, testenv.Fixture(t, "elf/"+name))
}

func openELF(t *testing.T, name string) *elf.File {
	t.Helper()
	f, err := elf.Open(testenv.Fixture(t, "elf/"+name))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

// codeStacks returns the distinct stacks of all code, as in "square geometry.h:5 < area geometry.h:11".
func codeStacks(p *format.Profile) []string {
	var all []string
	for _, address := range stacktest.Addresses(p, 100_000) {
		var frames []string
		for _, f := range stacktest.At(p, address) {
			frames = append(frames, fmt.Sprintf("%s %s:%d", f.Function, strings.TrimPrefix(f.File, "/src/"), f.Line))
		}
		all = append(all, strings.Join(frames, " < "))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// bodyBytes returns, by "name file", the bytes of each function and object in the sections of code and data.
func bodyBytes(p *format.Profile) map[string]int64 {
	sizes := map[string]int64{}
	for i, symbol := range p.Ranges.SymbolID {
		if symbol != format.None && p.Symbols.SectionID[symbol] == p.Ranges.SectionID[i] {
			f := p.Symbols.FunctionID[symbol]
			sizes[p.Text(p.Functions.NameID[f])+" "+p.Text(p.Functions.PathID[f])] += p.Ranges.Size[i] + p.Ranges.Zerofill[i]
		}
	}
	return sizes
}

func wantAll(t *testing.T, have []string, want ...string) {
	t.Helper()
	for _, w := range want {
		if !slices.Contains(have, w) {
			t.Errorf("%q is missing from\n%s", w, strings.Join(have, "\n"))
		}
	}
}

func TestEveryBuildGivesTheStacksOfTheSource(t *testing.T) {
	for _, variant := range shapes {
		t.Run(variant, func(t *testing.T) {
			p := elfProfile(t, "shapes-"+variant)
			wantAll(t, codeStacks(p),
				"square geometry.h:5 < area geometry.h:11 < measure shapes.c:20",
				"area geometry.h:10 < measure shapes.c:20",
				"square geometry.h:5 < report report.c:18",
				"init report.c:4",
			)
			for _, s := range p.Strings {
				if strings.Contains(s, "discarded") || strings.Contains(s, "<artificial>") || strings.HasPrefix(s, "$") || strings.HasPrefix(s, ".L") {
					t.Errorf("the profile has the name %q", s)
				}
			}
			for _, stack := range codeStacks(p) {
				if strings.Contains(stack, "shapes.c:25") {
					t.Errorf("discarded code has bytes: %s", stack)
				}
			}
		})
	}
}

func TestStacksEqualTheSymbolizers(t *testing.T) {
	names := []string{"shapes-symbols", "shapes-windows-paths", "shapes-rooted", "overloads-gcc", "overloads-clang", "mixed", "wordcount"}
	for _, variant := range shapes {
		// llvm-symbolizer takes discarded code for the live code at 0, and no longer reads .zdebug.
		if !strings.HasPrefix(variant, "zero-") && variant != "zlib-gnu" {
			names = append(names, "shapes-"+variant)
		}
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) { stacktest.Check(t, elfProfile(t, name), testenv.Fixture(t, "elf/"+name), 1) })
	}
}

func TestCodeAtZeroHasTheStacksThatItHasElsewhere(t *testing.T) {
	for zero, elsewhere := range map[string]string{"zero-bfd": "gcc-dwarf5", "zero-gold": "gold", "zero-lld": "clang-dwarf5"} {
		p := elfProfile(t, "shapes-"+zero)
		if stack := stacktest.At(p, 0); len(stack) == 0 || stack[len(stack)-1].Function != "measure" {
			t.Errorf("%s: address 0 has %v", zero, stack)
		}
		if diff := cmp.Diff(codeStacks(elfProfile(t, "shapes-"+elsewhere)), codeStacks(p)); diff != "" {
			t.Errorf("%s: %s", zero, diff)
		}
	}
}

func TestCompressionKeepsTheStacksAndCountsTheSizeOnDisk(t *testing.T) {
	want := codeStacks(elfProfile(t, "shapes-gcc-dwarf5"))
	for name, section := range map[string]string{"shapes-zlib": ".debug_info", "shapes-zstd": ".debug_info", "shapes-zlib-gnu": ".zdebug_info"} {
		p := elfProfile(t, name)
		if diff := cmp.Diff(want, codeStacks(p)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		i := slices.IndexFunc(p.Sections, func(s format.Section) bool { return s.Name == section })
		if size := openELF(t, name).Section(section).FileSize; i < 0 || uint64(p.Sections[i].Size) != size {
			t.Errorf("%s: %s does not have its %d bytes", name, section, size)
		}
	}
}

// Clones and cold parts add up under their function, and the two called init stay apart.
func TestBodiesHaveTheSizesOfTheirSymbols(t *testing.T) {
	for _, variant := range []string{"gcc-dwarf5", "clang-dwarf5", "tls", "mips", "thumb", "riscv", "high", "zero-bfd"} {
		symbols, err := openELF(t, "shapes-"+variant).Symbols()
		if err != nil {
			t.Fatal(err)
		}
		want, file := map[string]int64{}, ""
		for _, s := range symbols {
			name, _, _ := strings.Cut(s.Name, ".")
			switch {
			case elf.ST_TYPE(s.Info) == elf.STT_FILE:
				file = s.Name
			case s.Size == 0:
			case name == "init":
				want[name+" /src/"+file] += int64(s.Size)
			case name == "report" || name == "complain":
				want[name+" /src/report.c"] += int64(s.Size)
			default:
				want[name+" /src/shapes.c"] += int64(s.Size)
			}
		}
		if diff := cmp.Diff(want, bodyBytes(elfProfile(t, "shapes-"+variant))); diff != "" {
			t.Errorf("%s: %s", variant, diff)
		}
	}
}

func TestWithoutDebugInfoSymbolsGiveTheNames(t *testing.T) {
	full, bare := bodyBytes(elfProfile(t, "shapes-gcc-dwarf5")), bodyBytes(elfProfile(t, "shapes-symbols"))
	for name, like := range map[string]string{
		"report ": "report /src/report.c", "table ": "table /src/shapes.c",
		"init shapes.c": "init /src/shapes.c", "init report.c": "init /src/report.c",
	} {
		if bare[name] == 0 || bare[name] != full[like] {
			t.Errorf("%q has %d bytes, want %d; there are %v", name, bare[name], full[like], bare)
		}
	}
}

func TestMemoryIsTheSegmentsAndThreadLocalZerofill(t *testing.T) {
	for _, name := range []string{"shapes-tls", "shapes-mips", "shapes-high", "shapes-no-sections", "wordcount"} {
		f, want := openELF(t, name), uint64(0)
		for _, segment := range f.Progs {
			if segment.Type == elf.PT_LOAD {
				want += segment.Memsz
			}
		}
		if tbss := f.Section(".tbss"); tbss != nil {
			want += tbss.Size
		}
		if got := elfProfile(t, name).Total(format.DomainVM); uint64(got) != want {
			t.Errorf("%s has %d bytes in memory, want %d", name, got, want)
		}
	}
}

func TestAddressesAboveTwoToThe63(t *testing.T) {
	p := elfProfile(t, "shapes-high")
	stack := stacktest.At(p, openELF(t, "shapes-high").Entry)
	if p.Modules[0].BaseAddress != 0xffffffff81000000 || len(stack) != 1 || stack[0].Function != "_start" {
		t.Errorf("the base is %#x, and the entry point has %v", p.Modules[0].BaseAddress, stack)
	}
}

func TestWindowsPathsHaveFolders(t *testing.T) {
	wantAll(t, elfProfile(t, "shapes-windows-paths").Strings, "C:/src/geometry.h", "C:/src/shapes.c")
}

func TestAHeadersFunctionIsOneFromEveryBuildFolder(t *testing.T) {
	p := elfProfile(t, "shapes-rooted")
	var files []string
	for f, name := range p.Functions.NameID {
		if p.Text(name) == "square" {
			files = append(files, p.Text(p.Functions.PathID[f]))
		}
	}
	if diff := cmp.Diff([]string{"lib/geometry.h"}, files); diff != "" {
		t.Error(diff)
	}
}

// homes returns "function: file, unit" for each symbol.
func homes(p *format.Profile) []string {
	var all []string
	for i, symbol := range p.Ranges.SymbolID {
		if unit := p.Ranges.UnitID[i]; symbol != format.None && unit != format.None {
			f := p.Symbols.FunctionID[symbol]
			all = append(all, fmt.Sprintf("%s: %s, %s", p.Text(p.Functions.NameID[f]), p.Text(p.Functions.PathID[f]), p.Units[unit].Source))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func TestUnitIsTheFileThatWasCompiled(t *testing.T) {
	for _, name := range []string{"shapes-gcc-lto", "shapes-thin-lto", "shapes-split-gcc4", "libshapes.a"} {
		wantAll(t, homes(elfProfile(t, name)), "measure: /src/shapes.c, /src/shapes.c", "report: /src/report.c, /src/report.c")
	}
	const destructor = "std::vector<std::pair<std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >, int>"
	if all := homes(elfProfile(t, "wordcount")); !slices.ContainsFunc(all, func(s string) bool {
		return strings.HasPrefix(s, destructor) && strings.HasSuffix(s, "/bits/stl_vector.h, /src/wordcount.cpp")
	}) {
		t.Errorf("no method of vector is defined in its header and compiled in wordcount.cpp:\n%s", strings.Join(all, "\n"))
	}
}

// Clang has linkage names for them all, and GCC does not.
func TestOverloadsStayApart(t *testing.T) {
	for _, name := range []string{"overloads-gcc", "overloads-clang"} {
		wantAll(t, elfProfile(t, name).Strings,
			"geo::draw(int)", "geo::draw(geo::Point const&, char const*)", "int geo::twice<int>(int)", "long geo::twice<long>(long)",
			"geo::(anonymous namespace)::put(int)", "geo::(anonymous namespace)::put(geo::Point const&)",
			"geo::(anonymous namespace)::put(char const*, unsigned long)", "geo::(anonymous namespace)::shared(short)",
			"geo::(anonymous namespace)::Meter::read()", "_start")
	}
	wantAll(t, elfProfile(t, "overloads-gcc").Strings, "geo::(anonymous namespace)::Meter::read() const")
}

func TestRustNamesOfBothSchemes(t *testing.T) {
	p := elfProfile(t, "mixed")
	var packaged []string
	for f, name := range p.Functions.NameID {
		packaged = append(packaged, p.Text(name)+" in "+p.Text(p.Functions.PackageID[f]))
	}
	wantAll(t, packaged, "legacy::checksum in legacy", "legacy::mix in legacy", "<mixed::Packet as legacy::Digest>::digest in mixed")
}

func TestObjectFilesAndArchives(t *testing.T) {
	for _, name := range []string{"shapes-x86_64.o", "shapes-riscv.o", "shapes-thumb.o", "libshapes.a"} {
		wantAll(t, codeStacks(elfProfile(t, name)),
			"square geometry.h:5 < area geometry.h:11 < measure shapes.c:20",
			"square geometry.h:5 < area geometry.h:11 < discarded shapes.c:25")
	}
	var members []string
	for _, u := range elfProfile(t, "libshapes.a").Units {
		members = append(members, u.Archive+"("+u.Object+")")
	}
	if diff := cmp.Diff([]string{"libshapes.a(shapes.o)", "libshapes.a(report-with-a-long-name.o)"}, members); diff != "" {
		t.Error(diff)
	}
}

func TestThreadsDoNotChangeTheProfile(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, name := range []string{"wordcount", "shapes-gcc-lto", "mixed"} {
		runtime.GOMAXPROCS(1)
		want := elfProfile(t, name)
		runtime.GOMAXPROCS(4)
		if diff := cmp.Diff(want, elfProfile(t, name)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func FuzzProfile(f *testing.F) {
	for _, name := range []string{"shapes-gcc-dwarf5", "shapes-clang-dwarf4", "shapes-zlib", "shapes-thumb", "shapes-tls", "shapes-riscv.o", "libshapes.a"} {
		f.Add(testenv.ReadFixture(f, "elf/"+name))
	}
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		p, err := attribute.Files(t.Context(), []string{path}, attribute.Options{})
		if err != nil {
			return
		}
		if err := p.Validate(); err != nil {
			t.Fatal(err)
		}
	})
}
