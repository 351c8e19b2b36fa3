package pdb

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/testing/testenv"
)

var builds = []string{"x86", "x64", "x64-8k", "arm64"}

func fixture(t testing.TB, build string) (*objfile.Binary, []byte) {
	t.Helper()
	binaries, err := container.Open(testenv.ReadFixture(t, "pe/"+build+".dll"))
	if err != nil {
		t.Fatal(err)
	}
	return binaries[0], testenv.ReadFixture(t, "pe/"+build+".pdb")
}

func newJob(warn func(error)) *debuginfo.Job {
	return &debuginfo.Job{Warn: warn, Progress: func(int64, int64) {}}
}

func read(t testing.TB, b *objfile.Binary, data []byte) []*debuginfo.Unit {
	t.Helper()
	f, err := Open(data)
	if err != nil {
		t.Fatal(err)
	}
	if f.DebugID() != b.DebugID {
		t.Errorf("the PDB has ID %s, the binary %s", f.DebugID(), b.DebugID)
	}
	units, err := f.Reader(b)(newJob(func(err error) { t.Error(err) }))
	if err != nil {
		t.Fatal(err)
	}
	return units
}

func readFixture(t *testing.T, build string) []*debuginfo.Unit {
	t.Helper()
	b, data := fixture(t, build)
	return read(t, b, data)
}

func bodiesByName(units []*debuginfo.Unit) map[string]debuginfo.Body {
	bodies := map[string]debuginfo.Body{}
	for _, u := range units {
		for _, b := range u.Bodies {
			name := u.Functions[u.Frames[b.Frame].Function].Name
			if _, ok := bodies[name]; !ok {
				bodies[name] = b
			}
		}
	}
	return bodies
}

const apply = "(anonymous namespace)::apply(int (*)(int), char const* const*, int (&) [2][3], (anonymous namespace)::Mode, int geo::Point::*, ...)"

// The names are what c++filt prints for the same source built by MinGW.
func TestFunctionsHaveTheirParameters(t *testing.T) {
	for _, build := range builds {
		units := readFixture(t, build)
		var names []string
		for _, u := range units {
			for _, f := range u.Functions {
				names = append(names, f.Name)
			}
		}
		for _, want := range []string{
			"geo::Point::scale(int)", "geo::Point::scale(geo::Point const&, unsigned long long) const", apply,
			"geo::Point::norm() const", "geo::square(int)", "geo::square(short const*)", // only inlined
			"run", "checksum", "mix", // extern "C", and C
		} {
			if !slices.Contains(names, want) {
				t.Errorf("%s: no %s in %q", build, want, names)
			}
		}
	}
}

func TestVariablesAndPublicsHaveSizes(t *testing.T) {
	for _, build := range builds {
		b, data := fixture(t, build)
		bodies := bodiesByName(read(t, b, data))
		for name, size := range map[string]int{
			"geo::corners": 40, "geo::origin": 8, "arena": 20000, "grid": 24, "weights": 256, "sink": 4,
			"steps": 2 * b.PointerSize, apply + "::calls": 12, "undescribed_table": 48,
		} {
			if got := bodies[name]; got.Size != uint64(size) || !got.Data || got.Weak != (name == "undescribed_table") {
				t.Errorf("%s: %s is %+v, want %d bytes", build, name, got, size)
			}
		}
		if got := bodies["undescribed"]; !got.Weak || got.Data || got.Size == 0 {
			t.Errorf("%s: a function without debug info is %+v", build, got)
		}
		if got := bodies["?origin@geo@@3UPoint@1@A"]; !got.Weak || got.Address != bodies["geo::origin"].Address {
			t.Errorf("%s: the decorated name of origin is at %+v", build, got)
		}
		for name := range bodies {
			if strings.HasPrefix(name, "??_C@") || strings.Contains(name, "imp_GetTickCount") {
				t.Errorf("%s: the public symbol %s adds nothing", build, name)
			}
		}
	}
}

func TestFoldedFunctionsShareAnAddress(t *testing.T) {
	bodies := bodiesByName(readFixture(t, "x64"))
	if a, b := bodies["twin_a(int)"], bodies["twin_b(int)"]; a.Size == 0 || a.Address != b.Address || a.Size != b.Size {
		t.Errorf("twins are %+v and %+v", a, b)
	}
}

func TestUnitsNameTheirInputs(t *testing.T) {
	var got []string
	for _, u := range readFixture(t, "x64")[:3] {
		got = append(got, strings.Join([]string{u.Source, u.Object, u.Archive, u.Language}, "|"))
	}
	want := []string{"C:/src/demo.cpp|C:/src/demo.obj||c++", "C:/src/util.c|util.obj|C:/src/util.lib|c", "|plain.obj|C:/src/util.lib|"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestExtentsAndProceduresMatchLLVM(t *testing.T) {
	for _, build := range builds {
		b, data := fixture(t, build)
		units := read(t, b, data)
		dump := testenv.Run(t, "llvm-pdbutil", "dump", "--section-contribs", "--symbols", testenv.Fixture(t, "pe/"+build+".pdb"))
		matches := func(pattern string) (all [][]uint64) {
			for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(dump, -1) {
				numbers := make([]uint64, len(m)-1)
				for i := range numbers {
					numbers[i], _ = strconv.ParseUint(m[i+1], 10, 64)
				}
				all = append(all, numbers)
			}
			if len(all) == 0 {
				t.Fatalf("nothing matches %s in\n%s", pattern, dump)
			}
			return all
		}
		// The first segment holds the headers, so the sections count from 1 here too.
		for _, m := range matches(`mod = (\d+), (\d+):(\d+), size = ([1-9]\d*)`) {
			lo := b.Segments[m[1]].Address + m[2]
			if int(m[0]) < len(units) && !slices.Contains(units[m[0]].Extents, debuginfo.Extent{Lo: lo, Hi: lo + m[3]}) {
				t.Errorf("%s: module %d lacks %d bytes at %#x", build, m[0], m[3], lo)
			}
		}
		bodies := slices.Concat(units[0].Bodies, units[1].Bodies)
		for _, m := range matches(`addr = (\d+):(\d+), code size = (\d+)`) {
			lo := b.Segments[m[0]].Address + m[1]
			if !slices.ContainsFunc(bodies, func(body debuginfo.Body) bool { return body.Address == lo && body.Size == m[2] }) {
				t.Errorf("%s: no procedure of %d bytes at %#x", build, m[2], lo)
			}
		}
	}
}

// stacks spells out each run of a unit's code, innermost function first.
func stacks(u *debuginfo.Unit, base uint64) []string {
	var all []string
	for _, b := range u.Bodies {
		for _, run := range u.Runs[b.FirstRun:b.EndRun] {
			text := fmt.Sprintf("%x", b.Address+uint64(run.Offset)-base)
			for frame, line := run.Frame, run.Line; frame != none && !b.Data; frame, line = u.Frames[frame].Parent, u.Frames[frame].CallLine {
				text += fmt.Sprintf(" %s:%d", u.Functions[u.Frames[frame].Function].Name, line)
			}
			all = append(all, text)
		}
	}
	return all
}

// The lines are those of shapes.h and demo.cpp.
func TestInlinedCallsKnowTheirCallers(t *testing.T) {
	for _, build := range builds {
		all := strings.Join(stacks(readFixture(t, build)[0], 0), "\n")
		for _, want := range []string{
			" geo::square(int):11 geo::Point::norm() const:23 geo::Point::scale(int):18",
			" geo::square(int):11 geo::Point::norm() const:24 geo::Point::scale(int):18",
			" geo::square(short const*):16 geo::Point::scale(geo::Point const&, unsigned long long) const:22",
		} {
			if !strings.Contains(all, want) {
				t.Errorf("%s: no stack%s in\n%s", build, want, all)
			}
		}
	}
}

func TestThreadCountChangesNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := readFixture(t, "x64")
	runtime.GOMAXPROCS(4)
	if diff := cmp.Diff(want, readFixture(t, "x64"), sameUnits); diff != "" {
		t.Error(diff)
	}
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	_, data := fixture(t, "x64")
	if _, err := Open([]byte("MODULE windows")); !errors.Is(err, ErrNotPDB) {
		t.Errorf("text: %v", err)
	}
	for want, input := range map[string][]byte{
		"truncated":       data[:len(data)/2],
		"portable PDB":    []byte("BSJB\x01\x00\x01\x00"),
		"not a page size": slices.Concat(data[:32], []byte{1, 2, 0, 0}, data[36:]),
	} {
		if _, err := Open(input); err == nil || errors.Is(err, ErrNotPDB) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDamagedModuleLeavesTheOthers(t *testing.T) {
	b, data := fixture(t, "x64")
	f, err := Open(data)
	if err != nil {
		t.Fatal(err)
	}
	modules, _ := f.modules()
	copy(modules[0].stream.bytes(4, 2), "\xff\xff") // the length of its first record
	var warnings []error
	units, err := f.Reader(b)(newJob(func(err error) { warnings = append(warnings, err) }))
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0].Error(), "demo.obj") {
		t.Fatalf("error %v, warnings %v", err, warnings)
	}
	if !slices.ContainsFunc(units[1].Functions, func(f debuginfo.Function) bool { return f.Name == "checksum" }) {
		t.Error("the second module is lost")
	}
}

func FuzzPDB(f *testing.F) {
	b, data := fixture(f, "x64")
	f.Add(repack(f, data, 512, 0)) // small pages leave few unused bytes to mutate
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Open(data)
		if err != nil {
			return
		}
		units, _ := file.Reader(b)(newJob(func(error) {}))
		for _, u := range units {
			for i, frame := range u.Frames {
				if int(frame.Parent) >= i {
					t.Fatalf("frame %d has parent %d", i, frame.Parent)
				}
			}
			stacks(u, 0)
		}
	})
}

func BenchmarkReader(b *testing.B) {
	bin, data := fixture(b, "x64")
	b.ReportAllocs()
	for b.Loop() {
		read(b, bin, data)
	}
}
