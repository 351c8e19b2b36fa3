package container_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/objfiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestDebugFilesAreNotBinaries(t *testing.T) {
	for name, want := range map[string]objfile.DebugFileKind{
		"locate/walk.debug":         objfile.SeparateDebugFile,
		"locate/common.debug":       objfile.SeparateDebugFile,
		"locate/walk.dwo":           objfile.SplitDWARFFile,
		"locate/split.dwp":          objfile.DWARFPackage,
		"elf/shapes-split-gcc4.dwp": objfile.DWARFPackage,
		"locate/walk.sym":           objfile.BreakpadFile,
		"pe/x64.pdb":                objfile.PDBFile,
		"macho/zoo-arm64.dSYM/Contents/Resources/DWARF/zoo-arm64":         objfile.DSYMFile,
		"macho/zoo-universal.dSYM/Contents/Resources/DWARF/zoo-universal": objfile.DSYMFile,
	} {
		checkDebugFile(t, name, testenv.ReadFixture(t, name), want)
	}
	gzipped := testenv.Gzipped(string(testenv.ReadFixture(t, "locate/walk.sym")))
	checkDebugFile(t, "walk.sym.gz", []byte(gzipped), objfile.BreakpadFile)
}

func TestObjcopysDebugFilesAreNotBinaries(t *testing.T) {
	for _, name := range []string{"elf/wordcount", "elf/shapes-x86_64.o", "firmware/cortex-m.elf", "pe/mingw64.dll", "wasm/tally.wasm"} {
		out := filepath.Join(t.TempDir(), "debug")
		testenv.Run(t, "llvm-objcopy", "--only-keep-debug", testenv.Fixture(t, name), out)
		checkDebugFile(t, name, testenv.ReadFile(t, out), objfile.SeparateDebugFile)
	}
}

func checkDebugFile(t *testing.T, name string, data []byte, want objfile.DebugFileKind) {
	t.Helper()
	_, err := container.OpenBinary(data)
	var debug *objfile.DebugFileError
	if !errors.As(err, &debug) || debug.Kind != want {
		t.Errorf("%s: got %v, want an error that it is %s", name, err, want)
	}
}

func TestNoBinaryIsTakenForADebugFile(t *testing.T) {
	debugSuffixes := []string{".debug", ".sup", ".dwo", ".dwp", ".pdb", ".pdz", ".sym"}
	root := os.DirFS(testenv.Fixture(t, ""))
	for _, folder := range []string{"containers", "elf", "firmware", "macho", "owners", "pe", "wasm"} {
		entries, err := fs.ReadDir(root, folder)
		testenv.Must(t, err)
		for _, entry := range entries {
			if entry.IsDir() || slices.Contains(debugSuffixes, filepath.Ext(entry.Name())) {
				continue
			}
			_, err := container.OpenBinary(testenv.ReadFixture(t, folder+"/"+entry.Name()))
			var debug *objfile.DebugFileError
			if errors.As(err, &debug) {
				t.Errorf("%s/%s %v", folder, entry.Name(), err)
			}
		}
	}
}

func TestLTOObjectsAreRefused(t *testing.T) {
	for name, want := range map[string]string{
		"bitcode.o": "LLVM bitcode", "bitcode-wrapped.o": "LLVM bitcode", "libbitcode.a": "LLVM bitcode", "gcc-slim.o": "GCC's intermediate code",
	} {
		_, err := container.Open(testenv.ReadFixture(t, "containers/"+name))
		var lto *objfile.LTOError
		if !errors.As(err, &lto) || lto.Form != want {
			t.Errorf("%s: got %v, want an error about %s", name, err, want)
		}
	}
	if _, err := container.Open(testenv.ReadFixture(t, "containers/gcc-fat.o")); err != nil {
		t.Errorf("an object that has machine code too: %v", err)
	}
}

func TestLTOMembersGiveAWarning(t *testing.T) {
	binaries, err := container.Open(testenv.ReadFixture(t, "containers/libmixed.a"))
	testenv.Must(t, err)
	var warnings []string
	symbols := binaries[0].Symbols(func(err error) { warnings = append(warnings, err.Error()) })
	if len(warnings) != 1 || !strings.Contains(warnings[0], "bitcode.o, like 1 more, holds LLVM bitcode") || len(symbols) != 4 {
		t.Errorf("got the warnings %q and the symbols %+v", warnings, symbols)
	}
}

func TestRelocationsOfDebugSectionsAreDebugInfo(t *testing.T) {
	for name, sections := range map[string][]string{
		"containers/rela-x86_64.o": {".rela.debug_info", ".rela.text.convert"},
		"containers/crel-x86_64.o": {".crel.debug_line", ".crel.eh_frame"},
		"elf/shapes-thumb.o":       {".rel.debug_info", ".rel.text"},
		"pe/mingw64.o":             {"[debug relocations]", "[relocations]"},
		"macho/main.o":             {"[debug relocations]", "[relocations]"},
		"wasm/tally.o":             {"reloc..debug_info", "reloc.CODE"},
	} {
		o := objfiletest.Fixture(t, name)
		for i, want := range []format.SectionKind{format.SectionDebug, format.SectionRelocations} {
			found := slices.IndexFunc(o.Sections, func(s objfile.Section) bool { return strings.HasPrefix(s.Name, sections[i]) })
			if found < 0 || o.Sections[found].Kind != want {
				t.Errorf("%s: %s is missing or not of the kind %v", name, sections[i], want)
			}
		}
	}
}

// Scanning and disassembling find an instruction set by the name of its architecture.
func TestArchitecturesAreInTheTableOfInstructionSets(t *testing.T) {
	for name, want := range map[string]isa.Family{
		"elf/shapes-x86": isa.X86, "elf/shapes-x86_64.o": isa.X86, "pe/x86.dll": isa.X86, "pe/x64.dll": isa.X86, "macho/zoo-x86_64": isa.X86,
		"elf/shapes-arm64": isa.Arm64, "pe/arm64.dll": isa.Arm64, "macho/zoo-arm64": isa.Arm64,
		"containers/arm64ec.obj": isa.Arm64, "containers/arm64x.dll": isa.Arm64,
		"elf/shapes-thumb": isa.Arm, "elf/shapes-riscv": isa.RISCV, "firmware/xtensa.elf": isa.Xtensa,
		"elf/shapes-mips": isa.MIPS, "elf/shapes-ppc64": isa.PowerPC, "owners/shop-s390x.so": isa.S390,
		"wasm/tally64.wasm": isa.Wasm, "containers/libwasm.a": isa.Wasm,
	} {
		if arch := objfiletest.Fixture(t, name).Arch; isa.Lookup(arch).Family != want {
			t.Errorf("%s is for %q, which the table has as %+v", name, arch, isa.Lookup(arch))
		}
	}
}
