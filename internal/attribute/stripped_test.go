package attribute_test

import (
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/testenv"
)

var unstripped = flag.String("unstripped", "", "also strip this ELF or PE `binary`, and compare the functions that are found with its symbols")

const libcUser = "references/testdata/program.c"

// strippedPrograms has the command that links each program statically with a C library.
var strippedPrograms = map[string][]string{
	"x86-64":  {"gcc", "-static-pie"},
	"x86 PE":  {"i686-w64-mingw32-gcc", "-D__USE_MINGW_ANSI_STDIO"},
	"arm64":   {"clang", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-static"},
	"RISC-V":  {"clang", "--target=riscv64-linux-gnu", "-fuse-ld=lld", "-static"},
	"Arm":     {"arm-none-eabi-gcc", "--specs=nosys.specs", "-marm", "-mcpu=arm926ej-s"},
	"Xtensa":  {"xtensa-lx106-elf-gcc", "-nostartfiles", "-Treferences/testdata/esp8266.ld"},
	"Thumb-1": {"arm-none-eabi-gcc", "--specs=nosys.specs", "-mthumb", "-mcpu=cortex-m0"},
	"Thumb-2": {"arm-none-eabi-gcc", "--specs=nosys.specs", "-mthumb", "-mcpu=cortex-m4", "-mfloat-abi=hard"},
}

// TestStrippedCodeIsDividedIntoFunctions removes the symbols and unwind tables of
// real programs, and compares the functions that are found with what nm listed before.
func TestStrippedCodeIsDividedIntoFunctions(t *testing.T) {
	if *unstripped != "" {
		t.Run("unstripped", func(t *testing.T) { checkFoundFunctions(t, *unstripped) })
	}
	for _, name := range slices.Sorted(maps.Keys(strippedPrograms)) {
		t.Run(name, func(t *testing.T) {
			testenv.Linux(t)
			t.Parallel()
			command, path := strippedPrograms[name], filepath.Join(t.TempDir(), "program.exe")
			testenv.Run(t, command[0], slices.Concat(command[1:], []string{"-O2", libcUser, "-lm", "-Wl,--gc-sections,--strip-debug", "-o", path})...)
			checkFoundFunctions(t, path)
		})
	}
}

func checkFoundFunctions(t *testing.T, path string) {
	const minCovered, minRight, minFound = 0.9, 0.95, 0.85
	want := functionStarts(t, path)
	stripped := filepath.Join(t.TempDir(), "stripped")
	testenv.Run(t, "llvm-objcopy", "--strip-all", "--remove-section=.eh_fram*", "--wildcard", path, stripped)
	p := extractOwned(t, stripped)

	var starts, right int
	for i, section := range p.Symbols.SectionID {
		if s := &p.Sections[section]; s.Kind == format.SectionCode && p.Functions.Kind[p.Symbols.FunctionID[i]] == format.FunctionCode {
			address := p.Modules[0].BaseAddress + s.Address + uint64(p.Symbols.Start[i])
			starts++
			if want[address] {
				right++
			} else if testing.Verbose() && starts-right <= 10 {
				t.Logf("no function starts at %#x", address)
			}
		}
	}
	var code, covered int64
	for i, section := range p.Ranges.SectionID {
		if p.Sections[section].Kind == format.SectionCode && p.Ranges.Kind[i] != format.RangePadding {
			code += p.Ranges.Size[i]
			if p.Ranges.SymbolID[i] != format.None {
				covered += p.Ranges.Size[i]
			}
		}
	}
	coveredShare, rightShare, foundShare := float64(covered)/float64(code), float64(right)/float64(starts), float64(right)/float64(len(want))
	t.Logf("%.1f%% of the code is in functions; of %d starts, %.1f%% are found; %.1f%% are right", 100*coveredShare, len(want), 100*foundShare, 100*rightShare)
	if coveredShare < minCovered || foundShare < minFound || rightShare < minRight {
		t.Errorf("want at least %v, %v and %v", minCovered, minFound, minRight)
	}
}

// functionStarts returns the addresses of the symbols that nm lists in code, without labels.
func functionStarts(t *testing.T, path string) map[uint64]bool {
	starts := map[uint64]bool{}
	for line := range strings.Lines(testenv.Run(t, "llvm-nm", "--defined-only", "--debug-syms", "--format=sysv", path)) {
		fields := strings.Split(strings.ReplaceAll(line, " ", ""), "|")
		if len(fields) < 4 {
			continue
		}
		name, class, kind := fields[0], fields[2], fields[3]
		isCOFFFunction := kind == "" && strings.EqualFold(class, "t") && !strings.HasPrefix(name, ".")
		if kind == "FUNC" || kind == "IFUNC" || isCOFFFunction {
			address, err := strconv.ParseUint(fields[1], 16, 64)
			testenv.Must(t, err)
			starts[address] = true
		}
	}
	return starts
}
