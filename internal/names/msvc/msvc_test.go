package msvc

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// symbols returns the lines of the file that BINSIZE_SYMBOLS names, or else the fixture's.
func symbols(t testing.TB) []string {
	path := os.Getenv("BINSIZE_SYMBOLS")
	if path == "" {
		path = testenv.Fixture(t, "names/msvc.txt")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(data))
}

// The expected names are those of the declarations in names.cpp, or of like ones.
func TestDemangle(t *testing.T) {
	for symbol, want := range map[string]string{
		"?weigh@Cart@shop@@QEGBAHMO@Z":                       "shop::Cart::weigh(float, long double) const &",
		"??0?$Shelf@J$01@shop@@QEAA@XZ":                      "shop::Shelf<long,2>::Shelf<long,2>()",
		"??A?$Shelf@U?$Shelf@PEBD$03@shop@@$02@@QEAAH_K@Z":   "Shelf<shop::Shelf<char const *,4>,3>::operator[](unsigned long long)",
		"??BCart@shop@@QEBA_NXZ":                             "shop::Cart::operator bool() const",
		"?f@@YAXP6AHD@ZQEBDAEAY02H@Z":                        "f(int (*)(char), char const*, int (&)[3])",
		"??$?BD@Shelf@@QBEPADXZ":                             "Shelf::operator char*<char>() const",
		"?callbacks@@YAXABQ6AXX_EP6AP6AXD@ZH@Z@Z":            "callbacks(void (* const&)() noexcept, void (*(*)(int))(char))",
		"?keep@Secret@?A0x1234ABCD@shop@@QEAAH$$T@Z":         "shop::(anonymous namespace)::Secret::keep(decltype(nullptr))",
		"?calls@?1???$nested@H@shop@@YAHH@Z@4HA":             "`shop::nested<int>'::`2'::calls",
		"??R<lambda_2>@?0???$nested@H@shop@@YAHH@Z@QEBAHH@Z": "`shop::nested<int>'::`1'::<lambda_2>::operator()(int) const",
		"??_7Item@shop@@6BNamed@1@@":                         "shop::Item::`vftable'{for `shop::Named'}",
		"??_R0?AUGift@shop@@@8":                              "shop::Gift::`RTTI Type Descriptor'",
		"??_C@_08ABCDEFGH@nameless?$AA@":                     `"nameless"`,
		"??_C@_0DC@ABCDEFGH@an?5item@":                       `"an item…"#01234567`,
		"??_C@_15ABCDEFGH@?$AAw?$AA?6?$AA?$AA@":              `L"w\n"`,
	} {
		if got, _ := Demangle(symbol); got != want {
			t.Errorf("%s\n got %s\nwant %s", symbol, got, want)
		}
	}
}

var (
	// leftOut is what llvm-undname prints and this package does not.
	leftOut = regexp.MustCompile(`^const |\[thunk\]: |\b(class|struct|union|enum) |\b__(cdecl|thiscall|stdcall|ptr64|restrict|unaligned)\b`)
	// pointerConst is not part of a parameter's type.
	pointerConst = regexp.MustCompile(`\*(const|volatile)+([,)])`)
	sameMeaning  = strings.NewReplacer(
		"(void)", "()", "long long", "__int64", "decltype(nullptr)", "std::nullptr_t", "destructor", "dtor", "constructor", "ctor",
		"(anonymous namespace)", "`anonymousnamespace'", " ", "")
)

func normalize(name string) string {
	return pointerConst.ReplaceAllString(sameMeaning.Replace(leftOut.ReplaceAllString(name, "")), "*$2")
}

// truncated matches how binsize and llvm-undname end a literal that is only the start of a string.
var truncated = regexp.MustCompile(`(…"#[0-9a-f]{8}|"\.\.\.)$`)

// unquote returns the text of a literal in either spelling.
func unquote(t *testing.T, literal string) string {
	literal = truncated.ReplaceAllString(strings.TrimLeft(literal, "LuU"), `"`)
	text, err := strconv.Unquote(strings.NewReplacer(`\\`, `\\`, `\'`, "'", `\0`, `\x00`).Replace(literal))
	if err != nil {
		t.Errorf("%s: %v", literal, err)
	}
	return text
}

// isSubsequence reports whether long has the bytes of short, in order.
func isSubsequence(short, long string) bool {
	for i := 0; i < len(long) && short != ""; i++ {
		if long[i] == short[0] {
			short = short[1:]
		}
	}
	return short == ""
}

func TestAgreesWithUndname(t *testing.T) {
	all := symbols(t)
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "llvm-undname"),
		append([]string{"--no-access-specifier", "--no-calling-convention", "--no-member-type", "--no-return-type", "--no-variable-type"}, all...)...)
	results := strings.Split(testenv.Output(t, cmd), "\n\n")
	for i, symbol := range all {
		_, theirs, _ := strings.Cut(results[i], "\n")
		ours, err := Demangle(symbol)
		got, want := normalize(ours), normalize(theirs)
		switch {
		case err != nil:
		case got == want:
			continue
		case strings.HasPrefix(symbol, "??$?B"), strings.HasPrefix(symbol, "?callbacks@"): // it garbles these; see TestDemangle
			continue
		case strings.HasPrefix(symbol, "??_C@"): // it takes MSVC's omitted terminator for cut text
			if unquote(t, ours) == unquote(t, theirs) {
				continue
			}
		case strings.HasPrefix(symbol, "??_R0"): // the options hide its type
			if strings.HasSuffix(got, want) {
				continue
			}
		case strings.Contains(symbol, "$1?"), strings.Contains(want, "'::`"): // it shows the whole type of a symbol within a name
			if isSubsequence(got, want) {
				continue
			}
		}
		t.Errorf("%s\n got %s\nwant %s", symbol, ours, theirs)
	}
}

func TestRefusesRunawayNames(t *testing.T) {
	doubling := "H"
	for range 40 {
		doubling = "V?$A@" + doubling + "V1@@@"
	}
	for _, symbol := range []string{"?x@@3" + strings.Replace(doubling, "HV1@", "H", 1) + "A", "?x@@3" + strings.Repeat("PA", 9999) + "HA"} {
		if name, err := Demangle(symbol); !errors.Is(err, ErrTooComplex) {
			t.Errorf("got a name of %d bytes, and %v", len(name), err)
		}
	}
}

func FuzzDemangle(f *testing.F) {
	for _, symbol := range symbols(f) {
		f.Add(symbol)
	}
	f.Fuzz(func(t *testing.T, symbol string) {
		if name, err := Demangle(symbol); err == nil && (name == "" || len(name) > maxRepeated+32*len(symbol)) {
			t.Errorf("got a name of %d bytes", len(name))
		}
	})
}
