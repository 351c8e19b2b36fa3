package names

import (
	"os"
	"slices"
	"strings"
	"testing"
)

var splits = []struct{ name, scope, base string }{
	{"main", "", "main"},
	{"f(a::b)", "", "f(a::b)"},
	{"a::b::f(c::d) const &", "a::b", "f(c::d) const &"},
	{"a::T<b::U<int> > const& c::f<d::V>(e::W)", "c", "f<d::V>(e::W)"},
	{"unsigned long a::f<int>()", "a", "f<int>()"},
	{"a::T f<int>()", "", "f<int>()"},
	{"void (*a::f<int>(int))(b::T)", "a", "f<int>(int)"},
	{"void (b::T::*&a::f<int>(int))()", "a", "f<int>(int)"},
	{"char const (&a::f<int>()) [3]", "a", "f<int>()"},
	{"decltype ({parm#1}->x::y()) a::f<int>(int)", "a", "f<int>(int)"},
	{"std::enable_if<(sizeof (T))<(4), void>::type a::f<T>()", "a", "f<T>()"},
	{"a::T::operator<(a::T const&)", "a::T", "operator<(a::T const&)"},
	{"bool a::operator< <b::U>(b::U)", "a", "operator< <b::U>(b::U)"},
	{"a::T& a::operator<< <b::U>(b::U)", "a", "operator<< <b::U>(b::U)"},
	{"a::operator<<<b::U>(b::U)", "a", "operator<<<b::U>(b::U)"},
	{"a::T::operator->()", "a::T", "operator->()"},
	{"a::T::operator()(int)::local", "a::T::operator()(int)", "local"},
	{"a::T::operator b::U<int> const*() const", "a::T", "operator b::U<int> const*() const"},
	{"a::T::operator void (*)(int)()", "a::T", "operator void (*)(int)()"},
	{"a::T::operator new[](unsigned long)", "a::T", "operator new[](unsigned long)"},
	{"operator delete(void*)", "", "operator delete(void*)"},
	{"a::operators::f()", "a::operators", "f()"},
	{"a::T<&b::U::operator> >::f()", "a::T<&b::U::operator> >", "f()"},
	{"a::f() const::{lambda(b::T)#1}::operator()(b::T) const", "a::f() const::{lambda(b::T)#1}", "operator()(b::T) const"},
	{"void (anonymous namespace)::f<int>()", "(anonymous namespace)", "f<int>()"},
	{"a::f[abi:cxx11]()", "a", "f[abi:cxx11]()"},

	{"vtable for a::T<int>", "a::T<int>", "vtable"},
	{"typeinfo name for a::T", "a::T", "typeinfo name"},
	{"construction vtable for a::Base-in-b::Derived", "b::Derived", "construction vtable"},
	{"guard variable for a::f()::x", "a::f()", "x [guard variable]"},
	{"non-virtual thunk to a::T::f()", "a::T", "f() [non-virtual thunk]"},

	{"`anonymous namespace'::T::f", "`anonymous namespace'::T", "f"},
	{"a::T::`scalar deleting destructor'", "a::T", "`scalar deleting destructor'"},
	{"a::T::`vftable'{for `b::U'}", "a::T", "`vftable'{for `b::U'}"},
	{"a::`dynamic initializer for 'b::x''()", "a", "`dynamic initializer for 'b::x''()"},
	{"`a::f'::`2'::<lambda_1>::operator()(int)", "`a::f'::`2'::<lambda_1>", "operator()(int)"},
	{"a::T<void>::operator()<<lambda_1>,<lambda_2> &>", "a::T<void>", "operator()<<lambda_1>,<lambda_2> &>"},
	{"static char *a::f(void)", "a", "f(void)"},

	{"<a::T as b::Trait>::f", "<a::T as b::Trait>", "f"},
	{"<fn() -> a::T as b::Trait>::f::{{closure}}", "<fn() -> a::T as b::Trait>::f", "{{closure}}"},
	{"a::<impl b::Trait for u8>::f", "a::<impl b::Trait for u8>", "f"},
	{"a::f::<b::T>", "a", "f::<b::T>"},
	{"a::{impl#2}::f<b::T>", "a::{impl#2}", "f<b::T>"},

	{"main.main.func1", "main", "main.func1"},
	{"unicode.map.init.2", "unicode", "map.init.2"},
	{"time.Zone.init.func1", "time", "Zone.init.func1"},
	{"net/http.(*Server).Serve", "net/http", "(*Server).Serve"},
	{"example.com/a.F[example.com/b.T]", "example.com/a", "F[example.com/b.T]"},
	{"type:*net/http.Server", "net/http", "type:*net/http.Server"},
	{"go:string.*", "", "go:string.*"},

	{"-[Cart(Extras) add:count:]", "Cart", "-add:count:"},
	{"OBJC_CLASS_$_Cart", "Cart", "OBJC_CLASS_$_Cart"},
	{`"a::b"`, "", `"a::b"`},
	{`L"a.b"...`, "", `L"a.b"...`},
	{"[unnamed function]", "", "[unnamed function]"},
}

func TestSplit(t *testing.T) {
	for _, c := range splits {
		if scope, base := Split(c.name); scope != c.scope || base != c.base {
			t.Errorf("%s\n got %q, %q\nwant %q, %q", c.name, scope, base, c.scope, c.base)
		}
	}
}

func TestScopes(t *testing.T) {
	for scope, want := range map[string][]string{
		"":                               nil,
		"a::T<b::U>::f(c::V) const":      {"a", "T<b::U>", "f(c::V) const"},
		"(anonymous namespace)::T":       {"(anonymous namespace)", "T"},
		"unsigned int":                   {"unsigned int"},
		"`a::f<b::T>'::`2'":              {"a", "f<b::T>", "`2'"},
		"example.com/a/b":                {"example.com", "a", "b"},
		"<a::T<b::U> as c::Trait>::f":    {"a", "T<b::U>", "<impl c::Trait>", "f"},
		"<&mut a::T as c::Trait>":        {"a", "<&mut a::T as c::Trait>"},
		"<u8 as c::Trait>":               {"c", "<u8 as c::Trait>"},
		"a::<impl b::Trait for c::T>::f": {"a", "<impl b::Trait for c::T>", "f"},
	} {
		if got := Scopes(scope); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", scope, got, want)
		}
	}
}

func TestBare(t *testing.T) {
	for base, want := range map[string]string{
		"f<int>(int) const": "f", "f[abi:cxx11]()": "f", "f::<u8>": "f", "x [guard variable]": "x", "F[int]": "F",
		"operator< <int>(int)": "operator<", "operator[](int)": "operator[]", "operator()()": "operator()",
		"(anonymous namespace)": "(anonymous namespace)", "(*Server).Serve": "(*Server).Serve", `"f(x)"`: `"f(x)"`,
	} {
		if got := Bare(base); got != want {
			t.Errorf("%s: got %q, want %q", base, got, want)
		}
	}
}

func TestPackage(t *testing.T) {
	for _, c := range []struct{ name, path, language, want string }{
		{"shop::Cart::add(int)", "", "c++", "shop"},
		{"std::vector<int> shop::f<int>()", "", "c++", "shop"},
		{"Shelf<shop::Cart>::size()", "", "c++", "Shelf"},
		{"vtable for shop::Cart", "", "", "shop"},
		{"typeinfo for Cart", "", "", "Cart"},
		{"typeinfo for int", "", "", Global},
		{"DW.ref.__gxx_personality_v0", "", "", CRuntime},
		{Demangle("anon.30b74fec315326f4da253960584b6fef.6.llvm.72"), "", "", Global},
		{"`std::f<int>'::`1'::dtor$0", "", "c++", "std"},
		{"__gnu_cxx::f()", "", "c++", "std"},
		{"operator new(unsigned long)", "", "", "std"},
		{"(anonymous namespace)::f()", "", "c++", Global},
		{"f()::x", "", "c++", Global},
		{"parse", "/src/parse.c", "c", Global},
		{"parse.buffer", "/src/parse.c", "", Global},
		{"inflate", "/src/third_party/zlib/inflate.c", "c", "zlib"},
		{"_start", "", "", CRuntime},
		{"qsort", "/build/newlib/libc/qsort.c", "c", CRuntime},
		{"<shop::Cart as core::fmt::Debug>::fmt", "", "rust", "shop"},
		{"<&[shop::Cart] as core::fmt::Debug>::fmt::{{closure}}", "", "rust", "shop"},
		{"<T as shop::Sum>::sum", "", "rust", "shop"},
		{"<alloc::vec::Vec<u8> as shop::Sum>::sum", "", "rust", "shop"},
		{"<alloc::vec::Vec<shop::Cart> as core::ops::Drop>::drop", "", "rust", "alloc"},
		{"<str>::trim", "", "rust", "core"},
		{"core::ptr::drop_in_place<shop::Cart>", "", "rust", "core"},
		{"net/http.(*Server).Serve", "", "go", "net/http"},
		{"gopkg.in/yaml%2ev3.Marshal", "", "", "gopkg.in/yaml.v3"},
		{"go:buildinfo", "", "go", "runtime"},
		{`"std::x"`, "", "", ""},
	} {
		if got := Package(c.name, c.path, c.language); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestGeneric(t *testing.T) {
	for name, want := range map[string]string{
		"a::f(std::vector<int>)":                           "a::f(std::vector<int>)",
		"a::T::operator<(a::T)":                            "a::T::operator<(a::T)",
		"int a::f<int>(int)":                               "a::f<...>",
		"a::T<b::U<int> >::f(int) const":                   "a::T<...>::f",
		"void a::operator<< <int>(int)":                    "a::operator<< <...>",
		"a::f<int>(int)::{lambda(int)#1}::operator()(int)": "a::f<...>::{lambda#1}::operator()",
		"a::T<int>::operator int() const":                  "a::T<...>::operator int",
		"vtable for a::T<int>":                             "vtable for a::T<...>",
		"a::f::<u8>":                                       "a::f",
		"<a::T<u8> as b::Trait<i8>>::f":                    "<a::T<...> as b::Trait<...>>::f",
		"<a::T as b::Trait>::f":                            "<a::T as b::Trait>::f",
		"a.(*T[go.shape.[]int]).F":                         "a.(*T[...]).F",
		`"a<b>"`:                                           `"a<b>"`,
	} {
		if got := Generic(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestStable(t *testing.T) {
	same := [][2]string{
		{"a::f::h0123456789abcdef", "a::f"},
		{"a[0123456789abcdef]::f", "a::f"},
		{"f.part.0", "f.llvm.77"},
		{"f(int) [clone .cold]", "f(int)"},
		{"g<f()::{lambda(int)#1}>()", "g<f()::{lambda(int)#12}>()"},
		{"f()::$_0::operator()()", "f()::$_13::operator()()"},
		{"f()::'lambda'()", "f()::'lambda2'()"},
		{"g<(lambda at /a/f.cpp:1:2)>", "g<(lambda at /b/f.cpp:7:2)>"},
		{"`f'::`2'::<lambda_1>", "`f'::`14'::<lambda_3>"},
		{"<lambda_0ae27a3a962d80f24befdcbee591983d>", "<lambda_dc504788e8f1664fe9b84e20bfb512f2>"},
		{"a::{impl#0}::f::{closure#1}", "a::{impl#3}::f::{closure#0}"},
		{"anon.0123456789abcdef0123456789abcdef.1", "anon.fedcba9876543210fedcba9876543210.25"},
		{"main.f.func1.2", "main.f.func3"},
		{"example.com/a/v2.F", "example.com/a/v3.F"},
	}
	for _, pair := range same {
		if a, b := Stable(pair[0]), Stable(pair[1]); a != b {
			t.Errorf("%q and %q differ", a, b)
		}
	}
	different := [][2]string{
		{"sha1", "sha256"}, {"T<1>::f", "T<2>::f"}, {"f::{closure#0}", "f"}, {`"item #1"`, `"item #2"`}, {"main.func1x", "main.func2x"},
		{"T<18446744073709551615ul>", "T<18446744073709551614ul>"},
	}
	for _, pair := range different {
		if Stable(pair[0]) == Stable(pair[1]) {
			t.Errorf("%q and %q are the same", pair[0], pair[1])
		}
	}
}

func TestPlaceAgreesWithPackage(t *testing.T) {
	all := fixtureSymbols(t)
	for _, c := range splits {
		all = append(all, c.name)
	}
	for _, symbol := range all {
		name := Demangle(symbol)
		if _, got := Place(name, "", "c++"); got != Package(name, "", "c++") {
			t.Errorf("%s is placed in %s", name, got)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, c := range splits {
		f.Add(c.name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		scope, base := Split(name)
		if !strings.Contains(name, scope) || base == "" && name != "" {
			t.Errorf("split into %q and %q", scope, base)
		}
		if slices.Contains(Scopes(scope), "") {
			t.Errorf("%q has an empty scope", scope)
		}
		Bare(base)
		Package(name, name, "")
		Place(name, "", "c++")
		GenericOfSymbol(name, "_RNvY")
		BlanketGeneric(name, name)
		WithoutTypeArguments(name)
		IsRustPath(name)
		for word := range Mentioned(name) {
			if !strings.Contains(name, word) {
				t.Errorf("%q does not mention %q", name, word)
			}
		}
		Generic(name)
		Stable(name)
	})
}

// BenchmarkText takes its symbols from the file that BINSIZE_SYMBOLS names, if any.
func BenchmarkText(b *testing.B) {
	all := fixtureSymbols(b)
	if data, err := os.ReadFile(os.Getenv("BINSIZE_SYMBOLS")); err == nil {
		all = strings.Fields(string(data))
	}
	size := 0
	for i := range all {
		all[i] = Demangle(all[i])
		size += len(all[i])
	}
	for _, c := range []struct {
		name string
		f    func(string) string
	}{
		{"Split", func(name string) string { scope, _ := Split(name); return scope }},
		{"Package", func(name string) string { return Package(name, "/src/main.cpp", "c++") }},
		{"Generic", Generic},
		{"Stable", Stable},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				for _, name := range all {
					c.f(name)
				}
			}
		})
	}
}
