package attribute_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func (p owned) symbolName(symbol int32) string {
	return p.Text(p.Functions.NameID[p.Symbols.FunctionID[symbol]])
}

// targets returns the names of what a function refers to, in order.
func (p owned) targets(from string) []string {
	var names []string
	for i, to := range p.References.ToID {
		if p.symbolName(p.References.FromID[i]) == from {
			names = append(names, p.symbolName(to))
		}
	}
	slices.Sort(names)
	return names
}

// The targets are those that main and open_door name in testdata/owners/shop.c.
func TestProfilesStoreTheGraph(t *testing.T) {
	for _, name := range []string{
		"shop-x86_64.so", "shop-relr.so", "shop-fixed", "shop-x86.so", "shop-arm64.so", "shop-arm.so", "shop-thumb.so", "shop-riscv64.so",
	} {
		p := ownedFixture(t, "owners/"+name)
		testenv.Equal(t, name+": the method", p.Modules[0].Graph, format.GraphScanned)
		testenv.Equal(t, name+": what main uses", p.targets("main"),
			[]string{"close_door", "fruit", "greet", "open_door", "puts", "shop_rates", "till", "vendor_checksum"})
		testenv.Equal(t, name+": what open_door uses", p.targets("open_door"), []string{`"mind the step"`, `"thank you for your custom"`, "puts"})
		if !slices.ContainsFunc(p.Roots.SymbolID, func(symbol int32) bool { return p.symbolName(symbol) == "main" }) {
			t.Errorf("%s: main is not a root", name)
		}
	}
}

func TestGraphOfAnObjectFile(t *testing.T) {
	p := ownedFixture(t, "owners/shop.o")
	testenv.Equal(t, "the method", p.Modules[0].Graph, format.GraphRelocations)
	testenv.Equal(t, "what close_door uses", p.targets("close_door"), []string{`"mind the step"`, "puts"})
}

func TestNoGraphWithoutAScanner(t *testing.T) {
	p := ownedFixture(t, "owners/shop-s390x.so")
	if p.Modules[0].Graph != format.GraphUnsupported || p.References.Len() > 0 {
		t.Errorf("the method is %q, and there are %d references", p.Modules[0].Graph, p.References.Len())
	}
}

func TestGraphIsTheSameOnOneThread(t *testing.T) {
	program := testenv.GoProgram(t, "linux/amd64")
	many := extractOwned(t, program)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := extractOwned(t, program)
	if many.References.Len() < 1000 || !slices.Equal(one.References.ToID, many.References.ToID) || !slices.Equal(one.References.Offset, many.References.Offset) {
		t.Errorf("%d references on one thread differ from the %d on several", one.References.Len(), many.References.Len())
	}
}

// buildGo builds a small Go program for the host, with some flags for the linker.
func buildGo(t *testing.T, linkerFlags string) string {
	const source = `package main
import "os"
var own = map[[3]int16]float32{}
func main() { own[[3]int16{int16(len(os.Args))}]++; os.Stdout.WriteString(os.Args[len(own)]) }
`
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o666))
	testenv.RunIn(t, dir, "go", "build", "-ldflags="+linkerFlags, "-o", "app", "main.go")
	return filepath.Join(dir, "app")
}

func TestUnnamedGoTypesAreInThePackagesOfTheirUsers(t *testing.T) {
	p := extractOwned(t, buildGo(t, "-s -w"))
	want := map[string]string{"type:map[[3]int16]float32": "main", "type:[3]int16": "main", "type:string": ""}
	got := map[string]string{}
	for f, id := range p.Functions.NameID {
		if _, ok := want[p.Text(id)]; ok {
			got[p.Text(id)] = p.Text(p.Functions.PackageID[f])
		}
	}
	testenv.Equal(t, "the packages", got, want)
}

// compileSource builds a program for the host from one source file.
func compileSource(t *testing.T, compiler, name, source string, flags ...string) string {
	testenv.Linux(t)
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(source), 0o666))
	testenv.RunIn(t, dir, compiler, append(flags, "-O2", "-g", name, "-o", "app")...)
	return filepath.Join(dir, "app")
}

func TestEntriesOfALinkerTableGoToTheirFunctions(t *testing.T) {
	const source = `
#define F(n) int f##n(int x) { asm volatile("nop\n1: .pushsection sites,\"a\"\n.long 1b-.\n.fill 16,1,1\n.popsection"); return x * n; }
F(2) F(3) F(4) F(5) F(6)
extern char __start_sites[], __stop_sites[];
int main(void) { int s = 0; for (char *p = __start_sites; p < __stop_sites; p += 20) s += *p; return s; }
`
	p := extractOwned(t, compileSource(t, "gcc", "a.c", source))
	for name, want := range map[string]int64{"main": 0, "f2": 20, "f6": 20} {
		testenv.Equal(t, name+"'s bytes of the table", p.row(group.Symbol, name, "sites"), want)
	}
	testenv.Equal(t, "what main keeps alive", p.targets("main"), []string(nil))
}

func TestALargeConstantKeepsItsNameWhenItsUsersChange(t *testing.T) {
	var numbers strings.Builder
	for n := range uint32(1000) {
		fmt.Fprint(&numbers, n*2654435761|1<<31, "u,")
	}
	source := `
namespace shop {
static inline __attribute__((always_inline)) unsigned look(int i) { static const unsigned table[] = {` + numbers.String() + `}; return table[i]; }
__attribute__((noinline)) unsigned first(int i) { return look(i); }
#ifdef TWO
const char *padding = "this string moves the table";
__attribute__((noinline)) unsigned second(int i) { return look(3 * i); }
#endif
}
int main(int argc, char **) { return shop::first(argc); }
`
	var found []string
	for _, users := range []string{"-DONE", "-DTWO"} {
		program := compileSource(t, "g++", "a.cpp", source, users)
		// Without its symbol and its debug info, the table is anonymous.
		testenv.Run(t, "objcopy", "--strip-debug", "--wildcard", "--strip-symbol=*table*", program)
		p := extractOwned(t, program)
		for f, id := range p.Functions.NameID {
			if name := p.Text(id); strings.HasPrefix(name, "constant#") && p.Functions.SelfBytes[f] >= 4000 {
				found = append(found, name+" in "+p.Text(p.Functions.PackageID[f]))
			}
		}
	}
	if len(found) != 2 || found[0] != found[1] || !strings.HasSuffix(found[0], " in shop") {
		t.Errorf("the table is %q, want the same name in the package shop twice", found)
	}
}

func TestASizeThatOvershootsDoesNotHideTheNextFunction(t *testing.T) {
	const source = `
asm(".text; .type first,@function; first: ret; .size first, 3\n"
    ".type second,@function; second: xor %eax, %eax; ret; .size second, 3");
int second(void);
int main(void) { return second(); }
`
	p := extractOwned(t, compileSource(t, "gcc", "a.c", source))
	testenv.Equal(t, "what main calls", p.targets("main"), []string{"second"})
}

func TestFuncletsAreKeptAliveByTheirFunctions(t *testing.T) {
	const source = `
struct Guard { ~Guard(); };
Guard::~Guard() {}
extern "C" {
void __CxxFrameHandler3() {}
void __C_specific_handler() {}
void risky() { *(volatile int *)0 = 0; }
void recover() {}
int decide() { return 1; }
void (*volatile call)() = risky;
void cleans() { Guard g; call(); }
void catches() { try { call(); } catch (...) { recover(); } }
void filters() { __try { call(); } __except (decide()) {} }
}
`
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "a.cpp"), []byte(source), 0o666))
	testenv.RunIn(t, dir, "clang", "--target=x86_64-windows-msvc", "-fexceptions", "-c", "a.cpp")
	testenv.RunIn(t, dir, "lld-link", "/dll", "/noentry", "/nodefaultlib", "/debug:symtab", "/opt:noref", "a.o", "/out:a.dll")
	p := extractOwned(t, filepath.Join(dir, "a.dll"))
	for function, want := range map[string]string{"cleans": "dtor$", "catches": "catch$", "filters": "filt$"} {
		if got := p.targets(function); !slices.ContainsFunc(got, func(name string) bool { return strings.Contains(name, want) }) {
			t.Errorf("%s refers to %q, want a funclet named %s", function, got, want)
		}
	}
}

func TestGoCarrierSymbolsKeepNothingAlive(t *testing.T) {
	p := extractOwned(t, buildGo(t, "-w"))
	for _, carrier := range []string{"go:funcdesc", "go:func.*", "go:main.inittasks", "os..inittask"} {
		testenv.Equal(t, "what "+carrier+" refers to", p.targets(carrier), []string(nil))
	}
	if !slices.Contains(p.Roots.Kind, format.RootInitializer) {
		t.Error("no initializer is a root")
	}
}

func TestAnEntryPointMayBeALoadAddress(t *testing.T) {
	script := filepath.Join(t.TempDir(), "kernel.ld")
	testenv.Must(t, os.WriteFile(script, []byte("ENTRY(physical) SECTIONS { .text 0x80100000 : AT(0x100000) { *(.text*) } physical = boot - 0x80000000; }"), 0o666))
	p := extractOwned(t, compileSource(t, "gcc", "a.c", "void boot(void) {}", "-nostdlib", "-static", "-Wl,--build-id=none", "-T", script))
	if p.Roots.Len() != 1 || p.symbolName(p.Roots.SymbolID[0]) != "boot" {
		t.Errorf("the roots are %+v, want boot", p.Roots)
	}
}
