package e2e

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// victims has, for each kind of input, ways to run binsize-extract. A word with a
// slash is a fixture, and "!" marks the one to damage. Those after "+" only lie beside the others.
var victims = [][]string{
	{"!elf/shapes-gcc-dwarf2", "!elf/shapes-gcc-dwarf5", "!elf/shapes-clang-dwarf5", "!elf/shapes-clang-dwarf64", "!elf/shapes-gcc-lto",
		"!elf/overloads-gcc", "!elf/mixed", "!libxul/libxul.so"},
	{"!elf/shapes-mips", "!elf/shapes-ppc64", "!elf/shapes-tls", "!elf/shapes-no-sections", "!elf/shapes-zlib", "!elf/shapes-zlib-gnu",
		"!elf/shapes-zstd", "!firmware/cortex-m.elf", "!firmware/riscv.elf", "!firmware/xtensa.elf"},
	{"!owners/shop-android.so", "!owners/shop-thumb.so", "!owners/shop-arm64.so", "!owners/shop-relr.so", "!owners/shop-x86.so",
		"!owners/shop-stripped.so", "!owners/throws-armv7.so", "!owners/throws-x86_64.so", "!owners/words.so"},
	{"!elf/shapes-riscv.o", "!elf/shapes-thumb.o", "!elf/libshapes.a", "!pe/demo.obj", "!pe/mingw64.o", "!pe/util.lib",
		"!macho/main.o", "!macho/libzoo-universal.a", "!wasm/tally.o"},
	{"locate/walk --debug-file !locate/walk.debug", "!locate/walk + locate/walk.debug", "!locate/mini",
		"!locate/sup + locate/common.sup", "locate/sup + !locate/common.sup"},
	{"locate/split + !locate/split.dwp", "!locate/split + locate/split.dwp", "locate/split + !locate/walk.dwo locate/leap.dwo",
		"elf/shapes-split-gcc4 + !elf/shapes-split-gcc4.dwp"},
	{"!pe/x64.dll + pe/x64.pdb", "!pe/x86.dll + pe/x86.pdb", "!pe/arm64.dll + pe/arm64.pdb", "!pe/mingw32.dll", "!pe/mingw64.dll"},
	{"pe/x64.dll --debug-file !pe/x64.pdb", "pe/x86.dll + !pe/x86.pdb", "pe/x64-8k.dll + !pe/x64-8k.pdb"},
	{"!macho/zoo-arm64", "!macho/zoo-fat64", "!macho/zoo-stripped", "!macho/zoo-x86_64 + macho/main.o macho/libchecksum.a",
		"macho/zoo-x86_64 + !macho/main.o macho/libchecksum.a",
		"portable/inline.macho --debug-file !portable/inline.macho.dSYM/Contents/Resources/DWARF/inline.macho"},
	{"!wasm/tally.wasm", "!wasm/tally64.wasm", "!wasm/threads.wasm", "!wasm/side.wasm", "!wasm/stripped.wasm"},
	{"!containers/crel-x86_64.o", "!containers/opd.o", "!containers/opd.so", "!containers/libwasm.a", "!containers/counters.wasm",
		"!containers/arm64ec.dll", "!containers/arm64x.dll"},
	{"locate/walk --debug-file !locate/walk.sym", "locate/walk.exe --debug-file !locate/program.sym",
		"owners/shop-fixed --map !owners/shop-fixed.map", "owners/shop-x86_64.so --map !owners/shop-x86_64.map",
		"owners/shop.exe --map !owners/shop-msvc.map"},
}

// intact returns the fixture that a victim has damaged.
func intact(t testing.TB, victim string) []byte {
	t.Helper()
	_, rest, _ := strings.Cut(victim, "!")
	return testenv.ReadFixture(t, strings.Fields(rest)[0])
}

// layOut copies the files of a victim to dir, and returns the arguments for binsize-extract.
func layOut(t testing.TB, dir, victim string, damaged []byte) (args []string) {
	t.Helper()
	for word := range strings.FieldsSeq(victim) {
		if strings.Contains(word, "/") {
			data := damaged
			if word[0] != '!' {
				data = testenv.ReadFixture(t, word)
			}
			name := path.Base(word)
			if strings.Contains(word, ".dSYM/") {
				name += ".dwarf"
			}
			word = filepath.Join(dir, name)
			testenv.Must(t, os.WriteFile(word, data, 0o666))
		}
		args = append(args, word)
	}
	return args[:slices.Index(append(args, "+"), "+")]
}
