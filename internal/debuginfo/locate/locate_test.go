package locate

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/debuginfo/symsrv"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// walkStacks are the inlined calls in the source of testdata/locate.
var walkStacks = []string{"leap", "leap>step", "leap>step>count", "start", "walk", "walk>step", "walk>step>count"}

// files maps paths to the fixtures that they are copies of. In a path, ID stands
// for the build ID of "walk" as a .build-id tree splits it, and DEBUGID for the
// debug ID of the file's program.
type files map[string]string

func openFixture(t *testing.T, name string) *objfile.Binary {
	t.Helper()
	binaries, err := container.Open(testenv.ReadFixture(t, "locate/"+name))
	if err != nil {
		t.Fatal(err)
	}
	return binaries[0]
}

func expand(t *testing.T, path string) string {
	walk := openFixture(t, "walk")
	id := walk.DebugID
	if strings.Contains(path, "program") {
		id = openFixture(t, "walk.exe").DebugID
	}
	return filepath.FromSlash(strings.NewReplacer("DEBUGID", id, "ID", walk.BuildID[:2]+"/"+walk.BuildID[2:]).Replace(path))
}

// enter makes a working folder of the files, whose "system" is the system's debug folder.
func enter(t *testing.T, tree files) {
	t.Helper()
	t.Chdir(t.TempDir())
	saved := systemDir
	systemDir = "system"
	t.Cleanup(func() { systemDir = saved })
	for path, fixture := range tree {
		path, data := expand(t, path), testenv.ReadFixture(t, "locate/"+fixture)
		if strings.HasSuffix(path, ".gz") {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			_, _ = w.Write(data)
			w.Close()
			data = packed.Bytes()
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

// outcome is what DebugInfo found, and what its readers then read.
type outcome struct {
	Found
	binary   *objfile.Binary
	err      error
	stacks   []string
	placed   []string // the names of the bodies
	warnings []string
}

func find(t *testing.T, path string, opts Options) outcome { return findSlice(t, path, 0, opts) }

func findSlice(t *testing.T, path string, slice int, opts Options) (o outcome) {
	t.Helper()
	opts.Symbols.CacheDir = cmp.Or(opts.Symbols.CacheDir, "cache")
	var mu sync.Mutex
	opts.Warn = func(err error) {
		mu.Lock()
		defer mu.Unlock()
		o.warnings = append(o.warnings, err.Error())
	}
	open := &mapped.Files{}
	t.Cleanup(func() { open.Close() })
	data, err := open.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	binaries, err := container.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	o.binary = binaries[slice]
	if o.Found, o.err = DebugInfo(t.Context(), Input{Binary: o.binary, Path: path, Neighbours: open}, open, opts); len(o.Readers) == 0 {
		return o
	}
	job := &debuginfo.Job{
		IsCode: func(address uint64) bool {
			return slices.ContainsFunc(o.binary.Sections, func(s objfile.Section) bool {
				return s.Kind == format.SectionCode && address-s.Address < uint64(s.Size)
			})
		},
		SymbolsAt: func(uint64) []debuginfo.Symbol { return nil },
		Warn:      opts.Warn,
		Progress:  func(_, _ int64) {},
	}
	var units []*debuginfo.Unit
	for _, read := range o.Readers {
		more, err := read(job)
		testenv.Must(t, err)
		units = append(units, more...)
	}
	o.stacks = stacksOf(units)
	for _, u := range units {
		for _, body := range u.Bodies {
			if body.Frame != debuginfo.None {
				o.placed = append(o.placed, u.Functions[u.Frames[body.Frame].Function].Name)
			}
		}
	}
	return o
}

func stacksOf(units []*debuginfo.Unit) (stacks []string) {
	for _, u := range units {
		first := len(stacks)
		for _, frame := range u.Frames {
			name, _, _ := strings.Cut(u.Functions[frame.Function].Name, "(")
			if frame.Parent != debuginfo.None {
				name = stacks[first+int(frame.Parent)] + ">" + name
			}
			stacks = append(stacks, name)
		}
	}
	slices.Sort(stacks)
	return slices.Compact(stacks)
}

func (o outcome) expectWalk(t *testing.T, path string) {
	t.Helper()
	if o.err != nil || o.warnings != nil {
		t.Errorf("error %v, warnings %q", o.err, o.warnings)
	}
	testenv.Equal(t, "path", o.Path, expand(t, path))
	testenv.Equal(t, "stacks", o.stacks, walkStacks)
}

func expectMention(t *testing.T, message string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(message, part) {
			t.Errorf("%q does not mention %q", message, part)
		}
	}
}

func TestPlaces(t *testing.T) {
	for _, test := range []struct{ binary, path, fixture string }{
		{"walk", "bin/walk.debug", "walk.debug"},
		{"walk", "bin/.debug/walk.debug", "walk.debug"},
		{"walk", "bin/walk.sym", "walk.sym"},
		{"walk", "system/.build-id/ID.debug", "walk.debug"},
		{"walk", "dir/.build-id/ID.debug", "walk.debug"},
		{"walk", "dir/walk.debug", "walk.debug"},
		{"walk", "dir/walk", "full"},
		{"walk", "dir/walk.sym.gz", "walk.sym"},
		{"walk", "dir/walk/DEBUGID/walk.sym", "walk.sym"},
		{"walk", "store/walk/DEBUGID/walk.sym.gz", "walk.sym"},
		{"noid", "bin/noid.debug", "noid.debug"},
		{"noid", "dir/noid", "noid-full"},
		{"noid-unlinked", "bin/noid-unlinked.debug", "noid.debug"},
		{"walk.exe", "bin/program.pdb", "program.pdb"},
		{"walk.exe", "bin/walk.pdb", "program.pdb"},
		{"walk.exe", "dir/program.sym", "program.sym"},
		{"walk.exe", "dir/program.pdb/DEBUGID/program.pdb", "program.pdb"},
		{"walk.exe", "store/program.pdb/DEBUGID/program.pdb", "program.pdb"},
		{"walk.exe", "store/program.pdb/DEBUGID/program.sym", "program.sym"},
	} {
		t.Run(test.path, func(t *testing.T) {
			binary := filepath.Join("bin", test.binary)
			enter(t, files{binary: test.binary, test.path: test.fixture, "dir/other": "stale.debug", "store/other": "stale.debug"})
			find(t, binary, Options{DebugDirs: []string{"dir"}, Symbols: symsrv.Options{Servers: []string{"store"}}}).expectWalk(t, test.path)
			find(t, binary, Options{DebugFile: expand(t, test.path)}).expectWalk(t, test.path)
		})
	}
}

func TestInTheBinary(t *testing.T) {
	enter(t, files{"full": "full", "libwalk.a": "libwalk.a", "walk.sym": "walk.sym"})
	find(t, "full", Options{}).expectWalk(t, "full")
	find(t, "libwalk.a", Options{}).expectWalk(t, "libwalk.a")
	find(t, "full", Options{DebugFile: "walk.sym"}).expectWalk(t, "walk.sym")
}

func TestDebugLinkOfASymbolicLinksTargetInTheSystemsTree(t *testing.T) {
	enter(t, files{"lib/noid": "noid", "debug": "noid.debug"})
	target, err := filepath.Abs("lib/noid")
	if err != nil || os.Symlink(target, "link") != nil {
		t.Skip("cannot make a symbolic link")
	}
	target, _ = filepath.EvalSymlinks(target)
	path := filepath.Join("system", target[len(filepath.VolumeName(target)):]+".debug")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.Rename("debug", path)); err != nil {
		t.Fatal(err)
	}
	testenv.Equal(t, "path", find(t, "link", Options{}).Path, path)
}

func TestNothingFound(t *testing.T) {
	enter(t, files{"bin/walk": "walk", "bin/walk.sym": "walk.c"})
	o := find(t, "bin/walk", Options{})
	if o.err != nil || o.Path != "" || o.Readers != nil || o.warnings != nil {
		t.Errorf("got %+v", o)
	}
	testenv.Equal(t, "first places", o.Tried[:3], []string{
		expand(t, "bin/{walk.debug,walk.sym,walk.sym.gz}"), expand(t, "bin/.debug/walk.debug"), expand(t, "system/.build-id/ID.debug"),
	})
}

func TestAnotherBuild(t *testing.T) {
	walk, stale, exe := openFixture(t, "walk"), openFixture(t, "stale.debug"), openFixture(t, "walk.exe")
	for _, test := range []struct {
		binary, name, stale, right string
		mentions                   []string
	}{
		{"walk", "walk.debug", "stale.debug", "walk.debug", []string{"build ID", walk.BuildID, stale.BuildID}},
		{"walk", "walk.debug", "noid.debug", "walk.debug", []string{"build ID is missing", walk.BuildID}},
		{"walk", "walk.sym", "stale.sym", "walk.sym", []string{"debug ID", walk.DebugID, stale.DebugID}},
		{"walk.exe", "program.pdb", "stale.pdb", "program.pdb", []string{"debug ID", exe.DebugID}},
		{"noid", "noid.debug", "noid-stale.debug", "noid.debug", []string{"CRC"}},
		{"noid-unlinked", "noid-unlinked.debug", "noid-stale.debug", "noid.debug", []string{"its section .text is"}},
	} {
		t.Run(test.binary+" "+test.stale, func(t *testing.T) {
			old := filepath.Join("old", test.name)
			enter(t, files{test.binary: test.binary, "old/" + test.binary: test.binary, old: test.stale, "new/" + test.name: test.right})
			for _, opts := range []Options{{DebugFile: old, DebugDirs: []string{"new"}}, {DebugDirs: []string{"old"}}} {
				err := find(t, test.binary, opts).err
				if _, ok := errors.AsType[*MismatchError](err); !ok {
					t.Fatalf("with %+v: got %v", opts, err)
				}
				expectMention(t, err.Error(), append(test.mentions, old)...)
			}

			find(t, test.binary, Options{DebugDirs: []string{"old", "new"}}).expectWalk(t, "new/"+test.name)

			beside := find(t, filepath.Join("old", test.binary), Options{})
			if beside.err != nil || beside.Readers != nil || len(beside.warnings) != 1 {
				t.Fatalf("beside the binary: got %+v", beside)
			}
			expectMention(t, beside.warnings[0], test.mentions...)
		})
	}
}

func TestUnusableOptions(t *testing.T) {
	enter(t, files{"walk": "walk", "dir/text": "walk.c"})
	if err := os.WriteFile("cut", testenv.ReadFixture(t, "locate/walk.debug")[:999], 0o666); err != nil {
		t.Fatal(err)
	}
	for want, opts := range map[string]Options{
		"absent: ":                  {DebugFile: "absent"},
		"cut: ":                     {DebugFile: "cut"},
		"text: not a debug file":    {DebugFile: "dir/text"},
		"dir: is a folder":          {DebugFile: "dir"},
		"absent: no such folder of": {DebugDirs: []string{"absent"}},
		"walk: is not a folder":     {DebugDirs: []string{"walk"}},
	} {
		err := find(t, "walk", opts).err
		if _, mismatch := errors.AsType[*MismatchError](err); err == nil || mismatch || !strings.Contains(err.Error(), want) {
			t.Errorf("with %+v: got %v, want %q", opts, err, want)
		}
	}
}

func TestSymbols(t *testing.T) {
	functions := func(b *objfile.Binary, symbols []objfile.Symbol) map[string][3]any {
		byName := map[string][3]any{}
		for _, s := range symbols {
			if !s.Data {
				byName[s.Name] = [3]any{b.Sections[s.Section].Name, s.Address, s.Size}
			}
		}
		return byName
	}
	full := openFixture(t, "full")
	want := functions(full, full.Symbols(func(err error) { t.Error(err) }))
	testenv.Equal(t, "functions before stripping", len(want), 3)
	enter(t, files{"walk": "walk", "walk.debug": "walk.debug", "mini": "mini"})
	for _, binary := range []string{"walk", "mini"} {
		o := find(t, binary, Options{})
		testenv.Equal(t, "functions of "+binary, functions(o.binary, o.Symbols), want)
	}
}

func TestSharedFile(t *testing.T) {
	id := openFixture(t, "common.debug").BuildID
	for _, path := range []string{
		"dir/.dwz/walkers/common.debug", "system/.dwz/walkers/common.debug", "dir/common.debug", "common.debug",
		"dir/.build-id/" + id[:2] + "/" + id[2:] + ".debug", "store/buildid/" + id + "/debuginfo",
	} {
		t.Run(path, func(t *testing.T) {
			enter(t, files{"walk": "walk", "walk.debug": "dwz.debug", path: "common.debug", "old/common.debug": "stale.debug", "dir/x": "walk.c", "store/x": "walk.c"})
			find(t, "walk", Options{DebugDirs: []string{"old", "dir"}, Symbols: symsrv.Options{Servers: []string{"store"}}}).expectWalk(t, "walk.debug")
		})
	}
	t.Run("DWARF 5", func(t *testing.T) {
		enter(t, files{"bin/sup": "sup", "bin/common.sup": "common.sup"})
		find(t, expand(t, "bin/sup"), Options{}).expectWalk(t, "bin/sup")
	})
	t.Run("missing or stale", func(t *testing.T) {
		enter(t, files{"walk": "walk", "walk.debug": "dwz.debug", "old/common.debug": "stale.debug"})
		expectMention(t, strings.Join(find(t, "walk", Options{}).warnings, "\n"), ".dwz/walkers/common.debug: not found")
		expectMention(t, strings.Join(find(t, "walk", Options{DebugDirs: []string{"old"}}).warnings, "\n"), "another build", id)
	})
}

func TestSplitDWARF(t *testing.T) {
	dir := Options{DebugDirs: []string{"dir"}}
	for name, test := range map[string]struct {
		files
		Options
	}{
		"beside":        {files{"walk.dwo": "walk.dwo", "leap.dwo": "leap.dwo"}, Options{}},
		"in a folder":   {files{"dir/walk.dwo": "walk.dwo", "dir/leap.dwo": "leap.dwo"}, dir},
		"package":       {files{"split.dwp": "split.dwp"}, Options{}},
		"named package": {files{"any": "split.dwp"}, Options{DebugFile: "any"}},
		"stale object":  {files{"dir/walk.dwo": "stale.dwo", "walk.dwo": "walk.dwo", "leap.dwo": "leap.dwo"}, dir},
		"stale package": {files{"split.dwp": "stale.dwp", "walk.dwo": "walk.dwo", "leap.dwo": "leap.dwo"}, Options{}},
		"two packages":  {files{"dir/split.dwp": "stale.dwp", "split.dwp": "split.dwp"}, dir},
	} {
		t.Run(name, func(t *testing.T) {
			test.files["split"] = "split"
			enter(t, test.files)
			find(t, "split", test.Options).expectWalk(t, "split")
		})
	}
	t.Run("one is missing", func(t *testing.T) {
		enter(t, files{"split": "split", "leap.dwo": "leap.dwo"})
		o := find(t, "split", Options{})
		testenv.Equal(t, "stacks", o.stacks, walkStacks[:3])
		expectMention(t, strings.Join(o.warnings, "\n"), "walk.dwo: not found")
	})
}

func TestBundlesAndSlices(t *testing.T) {
	const dwarf = ".dSYM/Contents/Resources/DWARF/"
	universal := "../macho/zoo-universal" + dwarf + "zoo-universal"
	for _, test := range []struct {
		binary, bundle string
		opts           Options
	}{
		{"zoo", "zoo", Options{}},
		{"Zoo.app/Contents/MacOS/zoo", "Zoo.app", Options{}},
		{"zoo", "dir/Zoo.app", Options{DebugDirs: []string{"dir"}}},
		{"zoo", "any", Options{DebugFile: "any.dSYM"}},
		{"zoo", "any", Options{DebugDirs: []string{"any.dSYM"}}},
	} {
		t.Run(test.bundle, func(t *testing.T) {
			enter(t, files{test.binary: "../macho/zoo-universal", test.bundle + dwarf + "zoo": universal})
			for slice := range 2 {
				o := findSlice(t, test.binary, slice, test.opts)
				if !strings.HasSuffix(o.Path, expand(t, test.bundle+dwarf+"zoo")) || len(o.stacks) == 0 || len(o.Symbols) == 0 {
					t.Errorf("slice %d: got %+v", slice, o)
				}
			}
		})
	}
}

func TestExternalWasmDWARF(t *testing.T) {
	enter(t, files{"external.wasm": "../wasm/external.wasm", "tally.wasm": "../wasm/tally.wasm", "other.wasm": "../wasm/threads.wasm"})
	o, want := find(t, "external.wasm", Options{}), find(t, "tally.wasm", Options{}).stacks
	if o.Path != "tally.wasm" || len(want) == 0 {
		t.Errorf("got %+v", o)
	}
	testenv.Equal(t, "stacks", o.stacks, want)
	if err := find(t, "external.wasm", Options{DebugFile: "other.wasm"}).err; err == nil {
		t.Error("the DWARF of another module is accepted")
	}
}

func TestPathsFromABinaryNeverTakeTheNetwork(t *testing.T) {
	for name, want := range map[string]bool{
		`C:\out\a.pdb`: true, "../a.debug": true, "": false,
		`\\host\share\a.pdb`: false, "//host/a.pdb": false, `\??\UNC\host\a.pdb`: false, "https://host/a.wasm": false,
	} {
		testenv.Equal(t, "isLocal of "+name, srcpath.IsLocal(name), want)
	}
}
