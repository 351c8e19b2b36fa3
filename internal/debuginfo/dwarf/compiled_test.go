package dwarf_test

import (
	"crypto/md5"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/debuginfo/dwarf"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// project is a folder of sources that a test compiles.
type project struct {
	*testing.T
	root string
}

func newProject(t *testing.T, sources map[string]string) project {
	t.Helper()
	testenv.Linux(t)
	root, err := filepath.EvalSymlinks(t.TempDir())
	testenv.Must(t, err)
	for name, text := range sources {
		path := filepath.Join(root, name)
		testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		testenv.Must(t, os.WriteFile(path, []byte(text), 0o666))
	}
	return project{t, root}
}

// run runs a command in a folder of the project. ROOT in it stands for the project's path.
func (p project) run(dir, command string) {
	p.Helper()
	dir = filepath.Join(p.root, dir)
	testenv.Must(p, os.MkdirAll(dir, 0o777))
	words := strings.Fields(command)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "ROOT", p.root)
	}
	testenv.RunIn(p, dir, words[0], words[1:]...)
}

// read reads the DWARF of a binary in the project, which must give no warning.
func (p project) read(name string) []*debuginfo.Unit {
	p.Helper()
	binaries, err := container.Open(testenv.ReadFile(p, p.root, name))
	testenv.Must(p, err)
	b, warn := binaries[0], func(err error) { p.Error(err) }
	symbols := map[uint64][]debuginfo.Symbol{}
	for _, s := range b.Symbols(warn) {
		symbols[s.Address] = append(symbols[s.Address], debuginfo.Symbol{Name: s.Name, Size: s.Size, Strong: s.Strong})
	}
	sectionAt := b.SectionFinder()
	units, err := dwarf.Read(dwarf.Input{Sections: b.DWARF()[0], ByteOrder: b.ByteOrder}, &debuginfo.Job{
		IsCode: func(address uint64) bool {
			s := sectionAt(address)
			return s != nil && s.Kind == format.SectionCode
		},
		SymbolsAt:  func(address uint64) []debuginfo.Symbol { return symbols[address] },
		HasSymbols: true, Warn: warn, Progress: func(_, _ int64) {},
	})
	testenv.Must(p, err)
	return units
}

// pathsOf returns the distinct paths of all lines, calls, functions and units.
func pathsOf(units []*debuginfo.Unit) []string {
	var paths []string
	for _, u := range units {
		paths = append(append(paths, u.Paths...), u.Source)
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" })
}

// filesOf returns the base name of the file of each function and variable.
func filesOf(t *testing.T, units []*debuginfo.Unit) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, u := range units {
		for _, f := range u.Functions {
			file := filepath.Base(u.Paths[f.Path])
			if other, ok := files[f.Name]; ok && other != file {
				t.Errorf("%s is in both %s and %s", f.Name, other, file)
			}
			files[f.Name] = file
		}
	}
	return files
}

const inlinedHeader = `void sink(int);
static inline __attribute__((always_inline)) void hot(int x) {
	sink(x);
	sink(x * 3);
}
`

func caller(name string) string {
	return "#include \"util.h\"\nint " + name + "(int x) {\n\thot(x);\n\treturn 1;\n}\n"
}

func TestAFileHasOnePathUnderAPrefixMap(t *testing.T) {
	sources := map[string]string{"src/util.h": inlinedHeader, "src/a.c": caller("a"), "src/net/b.c": caller("b")}
	for _, test := range []struct{ compiler, mapping, prefix string }{
		{"gcc", "ROOT=.", ""},
		{"gcc -gdwarf-4", "ROOT=.", ""},
		{"gcc -flto", "ROOT=.", ""},
		{"clang", "ROOT=.", ""},
		{"gcc", "ROOT/=", ""},
		{"gcc", "ROOT=project", "project/"},
		{"clang", "ROOT=/project", "/project/"},
	} {
		t.Run(strings.ReplaceAll(test.compiler+" "+test.mapping, "=", " to "), func(t *testing.T) {
			p := newProject(t, sources)
			cc := test.compiler + " -O1 -g -fPIC -IROOT/src -ffile-prefix-map=" + test.mapping
			p.run("obj/a", cc+" -c ROOT/src/a.c")
			p.run("obj/b", cc+" -c ROOT/src/net/b.c")
			p.run("obj", cc+" -shared -nostdlib a/a.o b/b.o -o lib.so")
			want := []string{test.prefix + "src/a.c", test.prefix + "src/net/b.c", test.prefix + "src/util.h"}
			testenv.Equal(t, "paths", pathsOf(p.read("obj/lib.so")), want)
		})
	}
}

func TestPrefixMapThatTheLinkLacks(t *testing.T) {
	p := newProject(t, map[string]string{"src/util.h": inlinedHeader, "src/a.c": caller("a")})
	p.run("obj", "gcc -O1 -g -fPIC -flto -fdebug-prefix-map=ROOT=. -c ../src/a.c")
	p.run("obj", "gcc -O1 -g -fPIC -flto -shared -nostdlib a.o -o lib.so")
	testenv.Equal(t, "paths", pathsOf(p.read("obj/lib.so")), []string{"src/a.c", "src/util.h"})
}

func TestUnitsThatAreCompiledInPlace(t *testing.T) {
	for _, test := range []struct {
		name, include string
		want          []string
	}{
		{"a shared header", "-IROOT/inc", []string{"a/a.c", "b/b.c", "inc/util.h"}},
		{"a relative path to it", "-I../inc", []string{"a/a.c", "b/b.c", "inc/util.h"}},
		{"a header in each folder", "-I.", []string{"a/a.c", "a/util.h", "b/b.c", "b/util.h"}},
	} {
		for _, compiler := range []string{"gcc", "clang"} {
			t.Run(test.name+" "+compiler, func(t *testing.T) {
				sources := map[string]string{"a/a.c": caller("a"), "b/b.c": caller("b"), "inc/util.h": inlinedHeader}
				if test.include == "-I." {
					sources["a/util.h"], sources["b/util.h"] = inlinedHeader, inlinedHeader
				}
				p := newProject(t, sources)
				cc := compiler + " -O1 -g -fPIC -ffile-prefix-map=ROOT=. " + test.include
				p.run("a", cc+" -c a.c")
				p.run("b", cc+" -c b.c")
				p.run(".", "gcc -shared -nostdlib a/a.o b/b.o -o lib.so")
				testenv.Equal(t, "paths", pathsOf(p.read("lib.so")), test.want)
			})
		}
	}
}

func TestDefinitionsOfWhatASystemHeaderDeclares(t *testing.T) {
	p := newProject(t, map[string]string{
		"sys/api.h": "int get(int);\nint twice(int);\nextern int table[9];\nint in_header(int x) {\n\treturn x * 7;\n}\nint header_table[9] = {1};\n",
		"a.c":       "#include <api.h>\nint table[9] = {1};\nint get(int i) {\n\treturn table[i];\n}\nint twice(int i) {\n\treturn get(i) * get(i + 1);\n}\n",
	})
	for _, compiler := range []string{"gcc", "gcc -flto", "clang"} {
		p.run(".", compiler+" -O2 -g -fPIC -fno-semantic-interposition -shared -nostdlib -isystem sys a.c -o lib.so")
		testenv.Equal(t, compiler, filesOf(t, p.read("lib.so")), map[string]string{
			"get": "a.c", "twice": "a.c", "table": "a.c", "in_header": "api.h", "header_table": "api.h",
		})
	}
}

func TestStaticMembers(t *testing.T) {
	p := newProject(t, map[string]string{
		"a.h":  "struct S {\n\tstatic int outside[9];\n\tstatic inline int inside[9] = {1};\n};\nnamespace n {\nstatic int local[9] = {1};\n}\n",
		"a.cc": "#include \"a.h\"\nint S::outside[9] = {1};\nextern \"C\" int get(int i) { return S::inside[i] + n::local[i]; }\n",
	})
	for _, compiler := range []string{"gcc", "clang"} {
		p.run(".", compiler+" -std=c++17 -g -fPIC -shared -nostdlib a.cc -o lib.so")
		testenv.Equal(t, compiler, filesOf(t, p.read("lib.so")), map[string]string{
			"get": "a.cc", "_ZN1S7outsideE": "a.cc", "_ZN1S6insideE": "a.h", "_ZN1nL5localE": "a.h",
		})
	}
}

func TestChecksums(t *testing.T) {
	sources := map[string]string{"util.h": inlinedHeader, "a.c": caller("a")}
	p := newProject(t, sources)
	want := map[string][md5.Size]byte{}
	for name, text := range sources {
		want[name] = md5.Sum([]byte(text))
	}
	p.run(".", "clang -O1 -gdwarf-5 -c a.c")
	u, got := p.read("a.o")[0], map[string][md5.Size]byte{}
	for _, c := range u.Checksums {
		testenv.Equal(t, "algorithm", c.Algorithm, "md5")
		got[filepath.Base(u.Paths[c.Path])] = [md5.Size]byte(c.Sum)
	}
	testenv.Equal(t, "checksums", got, want)
}

func TestMergedGlobals(t *testing.T) {
	p := newProject(t, map[string]string{"a.c": `static int first[10], second[200], third[300];
int get(int i) { first[i]++; second[i] += 2; third[i] += 3; return first[1] + second[2] + third[3]; }
`})
	p.run(".", "clang --target=arm64-apple-macos12 -O3 -g -c a.c")
	u := p.read("a.o")[0]
	got, start := map[string][2]uint64{}, uint64(0)
	for _, body := range u.Bodies {
		if name := u.Functions[u.Frames[body.Frame].Function].Name; body.Data {
			if name == "first" {
				start = body.Address
			}
			got[name] = [2]uint64{body.Address - start, body.Size}
		}
	}
	testenv.Equal(t, "offsets and sizes", got, map[string][2]uint64{"first": {0, 40}, "second": {40, 800}, "third": {840, 1200}})
}

// LLVM has several ways to save entries of .debug_addr, and two to split the debug info off.
func TestEncodingsGiveTheSameRuns(t *testing.T) {
	p := newProject(t, map[string]string{"util.h": inlinedHeader, "a.c": caller("a") + "int b(int x) {\n\tsink(2);\n\thot(x);\n\treturn 2;\n}\n"})
	const cc = "clang -O1 -gdwarf-5 -c a.c "
	p.run(".", cc+"-mllvm -minimize-addr-in-v5=Disabled")
	want := p.read("a.o")[0]
	testenv.Equal(t, "frames of a, b and the two calls", len(want.Frames), 4)
	for _, flags := range []string{
		"-mllvm -minimize-addr-in-v5=Form", "-mllvm -minimize-addr-in-v5=Expressions", "-mllvm -minimize-addr-in-v5=Ranges", "-gsplit-dwarf=single",
	} {
		p.run(".", cc+flags)
		got := p.read("a.o")[0]
		testenv.Equal(t, flags, []any{got.Frames, got.Bodies, got.Runs}, []any{want.Frames, want.Bodies, want.Runs})
	}
}

func TestStdcallNamesKeepTheirOwnUnderscore(t *testing.T) {
	p := newProject(t, map[string]string{"a.c": `__attribute__((stdcall)) int _hidden(int a) { return a * 3; }
__attribute__((stdcall)) int shown(int a) { return a * 5; }
__attribute__((fastcall)) int fast(int a) { return a * 7; }
`})
	p.run(".", "clang --target=i686-w64-mingw32 -g -c a.c")
	testenv.Equal(t, "functions", filesOf(t, p.read("a.o")), map[string]string{"_hidden": "a.c", "shown": "a.c", "fast": "a.c"})
}
