package names

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/testing/testenv"
)

func fixtureSymbols(t testing.TB) []string {
	return strings.Fields(string(testenv.ReadFixture(t, "names/itanium.txt")))
}

func TestDemangle(t *testing.T) {
	for raw, want := range map[string]string{
		"_ZN4shop5twiceEi":                                "shop::twice(int)",
		"__ZN4shop5twiceEi":                               "shop::twice(int)",
		"_ZN4shop5twiceEi.part.0.cold":                    "shop::twice(int)",
		"_ZN4shopL5totalE.llvm.123":                       "shop::total",
		"_ZL5twicei.__uniq.99.llvm.1":                     "twice(int)",
		"_ZN4shop5twiceEi@@SHOP_1.2":                      "shop::twice(int)",
		"_Z4halfDh":                                       "half(half)",
		"_Z3maxIiET_S0_S0_":                               "int max<int>(int, int)",
		"_Z4pickIiEN4WhenIXsr5SmallIT_E5valueEE4typeES2_": "When<Small<int>::value>::type pick<int>(int)",
		"___Z5twicei_block_invoke_2":                      "invocation function for block in twice(int)",

		"_ZN4shop4Cart3add17h0123456789abcdefE":                                      "shop::Cart::add",
		"_ZN4shop4Cart3add17h0123456789abcdefE.llvm.42":                              "shop::Cart::add",
		"_ZN40_$LT$shop..Cart$u20$as$u20$shop..Sum$GT$3sum17h0123456789abcdefE.cold": "<shop::Cart as shop::Sum>::sum",
		"_RNvCs1234_4shop3add":                                                       "shop::add",
		"_RNCNvCs1234_4shop3add0B3_.llvm.7":                                          "shop::add::{closure#0}",

		"shop::Cart<T>::add::h0123456789abcdef":                                         "shop::Cart<T>::add",
		"shop::hash::h0123456789abcdef.llvm.42":                                         "shop::hash",
		"shop::add::h0123456789abcdef_17":                                               "shop::add",
		"shop::add::h0123456789abcdef (.llvm.42)":                                       "shop::add",
		"shop::add::h0123456789abcdef externref shim":                                   "shop::add externref shim",
		"_$LT$shop..Cart$u20$as$u20$shop..Sum$GT$::sum::h0123456789abcdef":              "<shop::Cart as shop::Sum>::sum",
		"<shop[5cb8e2b6f4a1d903]::Bag<[u8]> as core[cb8e2b6f4a1d903]::fmt::Debug>::fmt": "<shop::Bag<[u8]> as core::fmt::Debug>::fmt",

		"?twice@shop@@YAHH@Z":       "shop::twice(int)",
		"__imp_?twice@shop@@YAHH@Z": "shop::twice(int)",
		"__imp_CloseHandle":         "CloseHandle",
		"__imp__Sleep@4":            "Sleep",
		"_f@8":                      "f",
		"@f@8":                      "f",
		"f@@16":                     "f",

		"main.cold":                  "main",
		"parse.constprop.0.isra.0":   "parse",
		"table.lto_priv.3":           "table",
		"count.1":                    "count",
		"memcpy@GLIBC_2.2.5":         "memcpy",
		"parse.buffer.llvm.12345678": "parse.buffer",
	} {
		if got := Demangle(raw); got != want {
			t.Errorf("%s\n got %s\nwant %s", raw, got, want)
		}
	}
}

func TestDemangleLeavesOtherNames(t *testing.T) {
	for _, name := range []string{
		"", "main", "_Z", "_Zebra", "_Reset", "?", "@", "__imp_", "__real@40000000", "__real@bff00000", ".L.str.1", "puts@plt",
		"main.main.func1", "main.main.func1.2", "pkg.init.0", "mime.part", "os.clone", "example.com/a.cold", "example.com/a@v1.F", `"me@example.com"`,
		"shop::h0123", "shop::h0123456789abcdef::add", "shop::h0123456789abcdef(int)", "::h0123456789abcdef", "Bag[abc]::add", `"a::h0123456789abcdef.b"`,
	} {
		if got := Demangle(name); got != name {
			t.Errorf("%s became %s", name, got)
		}
	}
}

func TestDemangleAgreesWithCxxfilt(t *testing.T) {
	symbols := fixtureSymbols(t)
	// c++filt names the base class in an inherited constructor, keeps the place of an
	// empty pack, and does not know Clang's mangling of a parameter's declaration.
	differs := func(symbol, theirs string) bool { return strings.Contains(symbol, "CI") || theirs == symbol }
	spacing := strings.NewReplacer(" ", "", ",", "")
	out := testenv.Output(t, exec.CommandContext(t.Context(), testenv.Tool(t, "c++filt"), append([]string{"--no-strip-underscore"}, symbols...)...))
	for i, want := range strings.Split(strings.TrimSpace(out), "\n") {
		if got := Demangle(symbols[i]); got == symbols[i] || spacing.Replace(got) != spacing.Replace(want) && !differs(symbols[i], want) {
			t.Errorf("%s\n got %s\nwant %s", symbols[i], got, want)
		}
	}
}

func FuzzDemangle(f *testing.F) {
	for _, symbol := range append(fixtureSymbols(f), "_RNCNvCs1234_4shop3add0B3_", "?f@@YAXH@Z", "_f@8", "f.cold@@V1", "a$LT$::h0123456789abcdef", "a[0123456789abcdef]::b") {
		f.Add(symbol)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		if name := Demangle(raw); name == "" && raw != "" || len(name) > len(raw)+2<<maxNameLog2 {
			t.Errorf("got a name of %d bytes", len(name))
		}
	})
}

func TestRustConstants(t *testing.T) {
	for symbol, want := range map[string]string{
		"anon.30b74fec315326f4da253960584b6fef.6.llvm.72": "anonymous constant",
		"l_anon.30b74fec315326f4da253960584b6fef.0":       "anonymous constant",
		"anon.1": "anon",
	} {
		if got := Demangle(symbol); got != want {
			t.Errorf("Demangle(%q) = %q, want %q", symbol, got, want)
		}
	}
}
