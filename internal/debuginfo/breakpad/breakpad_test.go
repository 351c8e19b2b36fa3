package breakpad

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/testing/testenv"
)

const (
	base   = 0x400000
	module = "MODULE Linux x86_64 0123456789ABCDEF0123456789ABCDEF0 a b.so\nINFO CODE_ID 67452301\n"
)

// The calls of leaf below two different parents share a record, and come before
// their parents, as in the output of Mozilla's dump_syms.
const sample = module + `FILE 0 hg:hg.example.org/central:dom/base/My File.cpp:0a1b2c
FILE 7 git:git.example.org/rust:library/core/src/ptr.rs:0a1b2c
FILE 2000000000 C:\src\a.h
INLINE_ORIGIN 0 leaf(int, char const*)
INLINE_ORIGIN 1 left()
FUNC m 1000 30 0 operator new(unsigned long)
INLINE 1 21 2000000000 0 100c 8
INLINE 0 11 0 1 1008 8 1020 4
INLINE 0 12 0 2 1010 8
1000 8 10 0
1008 4 20 2000000000
100c 8 30 7
1014 4 25 2000000000
1020 4 20 2000000000
FUNC F000 4 8 <name omitted>
F002 2 2 0
F000 2 1 0
INLINE_ORIGIN 2 right()
FUNC 20000 4 0 discarded
20000 4 1 0
PUBLIC m 2000 0 <T as Trait>::f
PUBLIC 2010 0 <.fini ELF section in a b.so>
PUBLIC 30000 0 table
STACK CFI INIT 1000 30 .cfa: $rsp 8 + .ra: .cfa -8 + ^
`

var sampleRuns = []string{
	`1000 operator new(unsigned long) dom/base/My File.cpp:10`,
	`1008 left() C:/src/a.h:20 < operator new(unsigned long) dom/base/My File.cpp:11`,
	`100c leaf(int, char const*) library/core/src/ptr.rs:30 < left() C:/src/a.h:21 < operator new(unsigned long) dom/base/My File.cpp:11`,
	`1010 leaf(int, char const*) library/core/src/ptr.rs:30 < right() C:/src/a.h:21 < operator new(unsigned long) dom/base/My File.cpp:12`,
	`1014 right() C:/src/a.h:25 < operator new(unsigned long) dom/base/My File.cpp:12`,
	`1018 operator new(unsigned long) :0`,
	`1020 left() C:/src/a.h:20 < operator new(unsigned long) dom/base/My File.cpp:11`,
	`1024 operator new(unsigned long) :0`,
	`f000 dom/base/My File.cpp:1`,
	`f002 dom/base/My File.cpp:2`,
	`2000 weak <T as Trait>::f :0`,
	`30000 weak data table :0`,
}

func parse(text string, size int) (units []*debuginfo.Unit, warnings []string, err error) {
	f, err := Open([]byte(text))
	if err != nil {
		return nil, nil, err
	}
	units, err = f.read(base, &debuginfo.Job{
		IsCode:   func(address uint64) bool { return address < base+0x10000 },
		Warn:     func(err error) { warnings = append(warnings, err.Error()) },
		Progress: func(_, _ int64) {},
	}, size)
	return units, warnings, err
}

func pathOf(u *debuginfo.Unit, path int32) string {
	if path == debuginfo.None {
		return ""
	}
	return u.Paths[path]
}

// describe lists each run with its stack, innermost first, and each function with its file.
func describe(units []*debuginfo.Unit) (runs, functions []string) {
	for _, u := range units {
		for _, f := range u.Functions {
			functions = append(functions, f.Name+" in "+pathOf(u, f.Path))
		}
		for _, body := range u.Bodies {
			for _, run := range u.Runs[body.FirstRun:body.EndRun] {
				text := fmt.Sprintf("%x ", body.Address+uint64(run.Offset)-base)
				if body.Weak {
					text += "weak "
				}
				if body.Data {
					text += "data "
				}
				path, line := run.Path, run.Line
				for frame := run.Frame; frame != debuginfo.None; frame = u.Frames[frame].Parent {
					f := u.Frames[frame]
					text += u.Functions[f.Function].Name + " "
					if f.Parent != debuginfo.None {
						text += fmt.Sprintf("%s:%d < ", pathOf(u, path), line)
						path, line = f.CallPath, f.CallLine
					}
				}
				runs = append(runs, fmt.Sprintf("%s%s:%d", text, pathOf(u, path), line))
			}
		}
	}
	slices.Sort(functions)
	return runs, slices.Compact(functions)
}

func TestRecords(t *testing.T) {
	for name, text := range map[string]string{
		"plain":           sample,
		"gzipped":         testenv.Gzipped(sample),
		"CRLF":            strings.ReplaceAll(sample, "\n", "\r\n"),
		"byte order mark": "\uFEFF" + sample,
		"no last newline": strings.Split(sample, "\nSTACK")[0],
	} {
		for _, size := range []int{1, 2, 3, 7, 50, 100, 333, chunkSize} {
			units, warnings, err := parse(text, size)
			if err != nil || warnings != nil {
				t.Fatalf("%s in chunks of %d: %v %q", name, size, err, warnings)
			}
			runs, functions := describe(units)
			testenv.Equal(t, fmt.Sprint(name, " in chunks of ", size), runs, sampleRuns)
			testenv.Equal(t, "functions", functions, []string{
				"<T as Trait>::f in ", "leaf(int, char const*) in library/core/src/ptr.rs", `left() in C:/src/a.h`,
				"operator new(unsigned long) in dom/base/My File.cpp", `right() in C:/src/a.h`, "table in ",
			})
		}
	}
}

func TestOldInlineRecords(t *testing.T) {
	units, warnings, err := parse(module+`FILE 0 a.c
FILE 1 b.h
FILE 2 c.h
INLINE_ORIGIN 0 1 outer(int, int)
INLINE_ORIGIN 1 -1 inner()
FUNC 1000 10 0 main
INLINE 0 5 0 1004 c
INLINE 1 6 1 1004 4 100c 4
1000 4 4 0
1004 c 7 2
`, chunkSize)
	if err != nil || warnings != nil {
		t.Fatal(err, warnings)
	}
	runs, _ := describe(units)
	testenv.Equal(t, "runs", runs, []string{
		"1000 main a.c:4",
		"1004 inner() c.h:7 < outer(int, int) b.h:6 < main a.c:5",
		"1008 outer(int, int) c.h:7 < main a.c:5",
		"100c inner() c.h:7 < outer(int, int) b.h:6 < main a.c:5",
	})
}

func TestCopiesOfAnInlinedFunctionShareAFile(t *testing.T) {
	units, _, _ := parse(module+`FILE 0 a.c
FILE 1 b.h
INLINE_ORIGIN 0 helper
FUNC 1000 1 0 first
INLINE 0 5 0 0 1000 1
1000 1 5 0
FUNC 1010 10 0 second
INLINE 0 9 0 0 1010 10
1010 10 2 1
`, 1)
	_, functions := describe(units)
	testenv.Equal(t, "functions", functions, []string{"first in a.c", "helper in b.h", "second in a.c"})
}

func TestDamageGivesAWarningAndTheRest(t *testing.T) {
	packed := testenv.Gzipped(sample)
	for text, want := range map[string]string{
		strings.Replace(sample, "PUBLIC 2010", "PUBLIC 20x0", 1): "line 24: malformed record",
		sample + "1000 4 1 0\nFUNC 1\nINLINE 0 1 0 0 zz 1\n":     "line 27: malformed record, the first of 3",
		sample + "FUNC 3000 0 0 f\n3000 4 1 99\n":                "some records refer to a FILE or an INLINE_ORIGIN that is missing",
		packed[:len(packed)-4]:                                   "cannot be read to its end: unexpected EOF",
	} {
		units, warnings, err := parse(text, 64)
		if err != nil {
			t.Fatal(err)
		}
		runs, _ := describe(units)
		testenv.Equal(t, "warnings", warnings, []string{want})
		testenv.Equal(t, "runs", runs, sampleRuns)
	}
	if _, _, err := parse(module+"FUNC x\n", chunkSize); err == nil {
		t.Error("a file with nothing readable is no error")
	}
}

func TestOpen(t *testing.T) {
	for _, text := range []string{"", "\x7fELF", "\x1f\x8b", testenv.Gzipped("other text"), "08000000 T main\n"} {
		if _, err := Open([]byte(text)); !errors.Is(err, ErrNotBreakpad) {
			t.Errorf("%q: got %v, want %v", text, err, ErrNotBreakpad)
		}
	}
	if _, err := Open([]byte("MODULE Linux x86\n")); err == nil || errors.Is(err, ErrNotBreakpad) {
		t.Errorf("a cut MODULE record: got %v", err)
	}
	if f, err := Open([]byte(testenv.Gzipped(sample))); err != nil || f.DebugID != "0123456789ABCDEF0123456789ABCDEF0" {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestSourcePath(t *testing.T) {
	for name, want := range map[string]string{
		"s3:generated-sources:9f3a/ipc/ipdl/PContent.cpp:":   "ipc/ipdl/PContent.cpp",
		"cargo:registry-1ecc:tokio-1.6.1:src/runtime/mod.rs": "tokio-1.6.1/src/runtime/mod.rs",
		"hg:only two": "hg:only two",
		"/a:b:c:d":    "/a:b:c:d",
	} {
		if got := sourcePath(name); got != want {
			t.Errorf("sourcePath(%q) = %q, want %q", name, got, want)
		}
	}
}

// FuzzRead also walks the units, which panics on an index that is out of range.
func FuzzRead(f *testing.F) {
	f.Add(sample, uint8(200))
	f.Add(testenv.Gzipped(sample), uint8(9))
	f.Fuzz(func(_ *testing.T, text string, size uint8) {
		units, _, _ := parse(text, int(size)+1)
		describe(units)
	})
}

func TestInlineDepthLimit(t *testing.T) {
	text := module + "INLINE_ORIGIN 0 f\nFUNC 1000 4 0 main\n"
	for depth := range 1100 {
		text += fmt.Sprintf("INLINE %d 1 0 1000 4\n", depth)
	}
	units, warnings, err := parse(text, 1<<20)
	testenv.Must(t, err)
	testenv.Equal(t, "warnings", warnings, []string{"calls that are inlined deeper than the limit of 1000 count as their callers"})
	testenv.Equal(t, "frames", len(units[0].Frames), 1+1001) // depths count from 0
}
