package locate

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// run runs commands in the working folder.
func run(t *testing.T, commands ...string) {
	t.Helper()
	for _, command := range commands {
		words := strings.Fields(command)
		testenv.Run(t, words[0], words[1:]...)
	}
}

func writeFile(t *testing.T, name, text string) {
	t.Helper()
	testenv.Must(t, os.WriteFile(name, []byte(text), 0o666))
}

// enterSources makes a working folder with the sources of testdata/locate.
func enterSources(t *testing.T) {
	t.Helper()
	testenv.Linux(t)
	enter(t, files{"walk.c": "walk.c", "leap.c": "leap.c", "steps.h": "steps.h"})
}

const (
	compileELF = "clang -O1 -g -fPIC -DSTRIDE=1 -c walk.c leap.c "
	linkELF    = "ld.lld --build-id -e start walk.o leap.o -o "
)

func TestStaleDebugFileWithoutABuildID(t *testing.T) {
	program := func(table, size, value string) string {
		return "const char " + table + "[" + size + "] = {" + value + "}; int start(int i) { return " + table + "[i]; }"
	}
	const (
		elf       = "clang -g -O1 -fPIE -c a.c; ld.lld -e start a.o -o app"
		pe        = "clang --target=x86_64-w64-mingw32 -g -O1 -c a.c; ld.lld -m i386pep --build-id=none -e start a.o -o app.exe; mv app.exe app"
		wasm      = "clang --target=wasm32 -g -O1 -c a.c; wasm-ld --no-entry --export=start a.o -o app"
		keepDebug = "objcopy --only-keep-debug app"
		copyWhole = "cp app"
	)
	for name, test := range map[string]struct{ build, separate, changed, mention string }{
		"ELF, a larger table":   {elf, keepDebug, program("alpha", "104", "1"), "section .rodata is 100 bytes"},
		"ELF, a renamed table":  {elf, keepDebug, program("omega", "100", "1"), "is alpha, but app needs omega"},
		"ELF, other contents":   {elf, copyWhole, program("alpha", "100", "2"), "checksum of .rodata"},
		"PE, a larger table":    {pe, keepDebug, program("alpha", "200", "1"), "section .rdata is"},
		"PE, other contents":    {pe, copyWhole, program("alpha", "100", "2"), "checksum of .rdata"},
		"Wasm, a changed table": {wasm, copyWhole, program("alpha", "100", "2"), "checksum of DATA"},
	} {
		t.Run(name, func(t *testing.T) {
			enterSources(t)
			build := func(source, debugFile string) {
				writeFile(t, "a.c", source)
				run(t, strings.Split(test.build, ";")...)
				run(t, test.separate+" "+debugFile, "llvm-strip -g app")
			}
			build(program("alpha", "100", "1"), "old")
			build(test.changed, "new")
			if o := find(t, "app", Options{DebugFile: "new"}); o.err != nil || o.Path != "new" {
				t.Errorf("with its own debug file: got %q, %v", o.Path, o.err)
			}
			err := find(t, "app", Options{DebugFile: "old"}).err
			if _, ok := errors.AsType[*MismatchError](err); !ok {
				t.Fatalf("got %v", err)
			}
			expectMention(t, err.Error(), test.mention)
		})
	}
}

func TestDebugMap(t *testing.T) {
	enterSources(t)
	compile := func(table string) {
		writeFile(t, "a.c", "int common; char "+table+"[9] = {1}; static int first[10], second[200];\n"+
			"int get(int i) { first[i]++; second[i] += 2; return first[1] + second[2] + common + "+table+"[i]; }")
		run(t, "clang --target=arm64-apple-macos12 -fcommon -O3 -g -c a.c")
	}
	compile("alpha")
	t.Setenv("ZERO_AR_DATE", "1") // as in a reproducible build, the link records no time
	run(t, "ld64.lld -arch arm64 -platform_version macos 12 12 -dylib a.o -o a.dylib")
	o := find(t, "a.dylib", Options{})
	testenv.Equal(t, "warnings", o.warnings, []string(nil))
	if !slices.Contains(o.placed, "second") {
		t.Errorf("the second of the merged variables is not among %q", o.placed)
	}
	compile("omega")
	expectMention(t, strings.Join(find(t, "a.dylib", Options{}).warnings, "\n"), "a.o: has changed since the link")
}

func TestPDBBesideDWARF(t *testing.T) {
	enterSources(t)
	const cc = "clang --target=x86_64-w64-mingw32 -O1 -DSTRIDE=1 -c "
	run(t, cc+"-g -gcodeview walk.c", cc+"-gdwarf-4 leap.c", "ld.lld -m i386pep --pdb=app.pdb -e start walk.o leap.o -o app.exe")
	for _, opts := range []Options{{}, {DebugFile: "app.pdb"}} {
		o := find(t, "app.exe", opts)
		o.stacks = slices.DeleteFunc(o.stacks, func(name string) bool { return strings.HasPrefix(name, "__") }) // the linker's own
		o.expectWalk(t, "app.pdb")
	}
	testenv.Must(t, os.Remove("app.pdb"))
	o := find(t, "app.exe", Options{})
	testenv.Equal(t, "stacks without the PDB", o.stacks, walkStacks[:3])
	expectMention(t, strings.Join(o.warnings, "\n"), "app.pdb was not found")
}

func TestSplitUnitsInObjectFiles(t *testing.T) {
	enterSources(t)
	run(t, compileELF+"-gsplit-dwarf=single", linkELF+"app", "llvm-ar rc lib.a walk.o leap.o")
	find(t, "app", Options{}).expectWalk(t, "app")
	run(t, "rm walk.o leap.o")
	find(t, "lib.a", Options{}).expectWalk(t, "lib.a")
}

func TestPackageInTheDebugFile(t *testing.T) {
	enterSources(t)
	run(t, compileELF+"-gsplit-dwarf", linkELF+"app", "llvm-dwp walk.dwo leap.dwo -o package", "rm walk.dwo leap.dwo")
	run(t, "llvm-objcopy --only-keep-debug app app.debug")
	for _, name := range []string{"info.dwo", "abbrev.dwo", "str.dwo", "str_offsets.dwo", "rnglists.dwo", "cu_index"} {
		if strings.Contains(string(testenv.ReadFile(t, "package")), ".debug_"+name) {
			run(t, "llvm-objcopy --dump-section .debug_"+name+"=part package", "llvm-objcopy --add-section .debug_"+name+"=part app.debug")
		}
	}
	find(t, "app", Options{}).expectWalk(t, "app")
	run(t, "llvm-strip app")
	find(t, "app", Options{}).expectWalk(t, "app.debug")
}

func TestBreakpadSymbolsOfAMinGWBinary(t *testing.T) {
	enterSources(t)
	run(t, "clang --target=x86_64-w64-mingw32 -O1 -DSTRIDE=1 -c walk.c leap.c",
		"ld.lld -m i386pep -s --build-id=none --no-insert-timestamp -e start walk.o leap.o -o app.exe")
	headers := testenv.Run(t, "llvm-readobj", "--file-headers", "app.exe")
	expectMention(t, headers, "SizeOfImage: 16384", "(0x0)")
	symbols := func(codeID string) string {
		return "MODULE windows x86_64 000000000000000000000000000000000 app.exe\nINFO CODE_ID " + codeID + " app.exe\nFUNC 1000 4 0 walk\n"
	}
	writeFile(t, "app.sym", symbols("000000004000"))
	testenv.Equal(t, "stacks", find(t, "app.exe", Options{}).stacks, []string{"walk"})
	writeFile(t, "app.sym", symbols("5F0000004000"))
	expectMention(t, strings.Join(find(t, "app.exe", Options{}).warnings, "\n"), "its code ID is 5F0000004000")
}

func TestBreakpadSymbolsNamedBySoname(t *testing.T) {
	for _, dir := range []string{"dir", "dir/libwalk.so.1/DEBUGID"} {
		enterSources(t)
		id := openFixture(t, "walk").BuildID
		run(t, compileELF, linkELF+"libwalk.so.1.2 -s -shared -soname libwalk.so.1 --build-id=0x"+id)
		path := expand(t, dir+"/libwalk.so.1.sym")
		testenv.Must(t, os.MkdirAll(expand(t, dir), 0o777))
		writeFile(t, path, string(testenv.ReadFixture(t, "locate/walk.sym")))
		testenv.Equal(t, "path", find(t, "libwalk.so.1.2", Options{DebugDirs: []string{"dir"}}).Path, path)
	}
}

func TestStoresInADebugDir(t *testing.T) {
	key := "program.pdb/" + openFixture(t, "walk.exe").DebugID + "/program.pdb"
	for _, path := range []string{"dir/pr/" + key, "dir/" + strings.ToLower(key)} {
		enter(t, files{"walk.exe": "walk.exe", path: "program.pdb", "dir/index2.txt": "walk.c"})
		o := find(t, "walk.exe", Options{DebugDirs: []string{"dir"}})
		testenv.Equal(t, "stacks from "+path, o.stacks, walkStacks)
	}
}

func TestNeighboursInAnotherFileSystem(t *testing.T) {
	enter(t, files{"bin/walk.debug": "stale.debug", "dir/walk.debug": "walk.debug"})
	var disk mapped.Files
	defer disk.Close()
	inMemory := fstest.MapFS{"bin/walk.debug": {Data: testenv.ReadFixture(t, "locate/walk.debug")}}
	for _, test := range []struct {
		neighbours mapped.FS
		dirs       []string
		want       string
	}{
		{mapped.FromFS(inMemory), nil, "bin/walk.debug"},
		{mapped.FromFS(nil), nil, ""},
		{mapped.FromFS(nil), []string{"dir"}, "dir/walk.debug"},
	} {
		in := Input{Binary: openFixture(t, "walk"), Path: "bin/walk", Neighbours: test.neighbours}
		found, err := DebugInfo(t.Context(), in, &disk, Options{DebugDirs: test.dirs, Warn: func(err error) { t.Error(err) }})
		testenv.Must(t, err)
		testenv.Equal(t, "path", found.Path, expand(t, test.want))
	}
}
