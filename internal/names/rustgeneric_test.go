package names

import (
	"slices"
	"testing"
)

func TestBothManglingsShareAGeneric(t *testing.T) {
	for _, c := range []struct{ legacy, arguments, v0, want string }{
		{"core::mem::swap", "<u8>", "core::mem::swap::<u8>", "core::mem::swap"},
		{"alloc::vec::Vec<T,A>::push", "<u8, alloc::alloc::Global>", "<alloc::vec::Vec<u8>>::push", "alloc::vec::Vec<...>::push"},
		{"a::T::new", "<&str>", "<a::T>::new::<&str>", "a::T::new"},
		{"a::f::{{closure}}", "<fn(u8) -> u8>", "a::f::<fn(u8) -> u8>::{closure#2}", "a::f::{{closure}}"},
		{"core::ptr::drop_in_place<a::T>", "<a::T>", "core::ptr::drop_in_place::<a::T>", "core::ptr::drop_in_place<...>"},
		{"<a::T<U> as b::Trait>::f", "<u8>", "<a::T<u8> as b::Trait>::f", "<a::T<...> as b::Trait>::f"},
		{"a::m::<impl b::Trait for a::T<U>>::f", "<u8>", "<a::T<u8> as b::Trait>::f", "<a::T<...> as b::Trait>::f"},
		{"a::m::<impl a::T<U>>::f", "<u8>", "<a::T<u8>>::f", "a::T<...>::f"},
	} {
		described := WithTypeArguments(c.legacy, c.arguments)
		for _, name := range []string{c.legacy, described, c.v0} {
			if got := Generic(name); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
		if got := WithoutTypeArguments(described); got != c.legacy {
			t.Errorf("%s without its arguments is %q", described, got)
		}
	}
}

func TestGenericOfSymbol(t *testing.T) {
	for symbol, want := range map[string]string{
		"_RNvYhNtC1b5Trait1f":               "b::Trait::f",
		"_RINvYhINtC1b5TraitaE1ftE":         "b::Trait::f",
		"_RNSNvYhNtC1b5Trait4call6vtable":   "b::Trait::call{{vtable.shim}}",
		"_RNvXC1ahNtC1b5Trait1f":            "<u8 as b::Trait>::f",
		"_ZN1a1fIiEEvv":                     "a::f<...>",
		"_ZN1b5Trait1f17h0123456789abcdefE": "b::Trait::f",
	} {
		if got := GenericOfSymbol(Demangle(symbol), symbol); got != want {
			t.Errorf("%s: got %q, want %q", Demangle(symbol), got, want)
		}
	}
}

func TestBlanketGeneric(t *testing.T) {
	for _, c := range []struct{ name, arguments, want string }{
		{"<&a::T<u8> as b::Trait>::f", "<a::T<u8>>", "<... as b::Trait>::f"},
		{"<[u8]>::sort", "<u8>", "<...>::sort"},
		{"<u16 as b::Hash>::hash::<a::H>", "<a::H>", ""},
		{"a::f::<u8>", "<u8>", ""},
	} {
		if got, _ := BlanketGeneric(c.name, c.arguments); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestMentioned(t *testing.T) {
	for name, want := range map[string][]string{
		"std::vector<shop::Item>::push_back(Cart)": {"shop"},
		"a::f<b::T<Cart>, int>(c::U)":              {"b", "Cart", "int"},
		"<fn() -> a::T as b::Trait>::f":            {"fn", "a", "as", "b"},
		"a::T::operator->()":                       nil,
	} {
		if got := slices.Collect(Mentioned(name)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestSamePackage(t *testing.T) {
	if !SamePackage("regex-syntax", "regex_syntax") {
		t.Error("a crate has two spellings")
	}
	if SamePackage("example.com/a-b", "example.com/a_b") || SamePackage("encoding/json", "internal/encoding/json") {
		t.Error("an import path has one spelling")
	}
}

func TestNamelessFunctionsHaveNoNamespace(t *testing.T) {
	for name, want := range map[string]string{AtAddress(0x1a2b0): Nameless, AtIndex(7): Nameless, "sub_add": Global, "sub_32": Global} {
		if _, got := Place(name, "", ""); got != want {
			t.Errorf("%s is in %q, want %q", name, got, want)
		}
	}
}

// The names are those that llvm-cxxfilt gives.
func TestItemsInClosures(t *testing.T) {
	for symbol, want := range map[string]string{
		"_RNvNCNvC3app4hook011FIRST_PANIC": "app::hook::{closure#0}::FIRST_PANIC",
		"_RNvNCNKNvC3app5HOOKS005___VAL":   "app::HOOKS::{K#0}::{closure#0}::__VAL",
		"_RNvNCNvC3app5f_01x03MIN":         "app::f_01x::{closure#0}::MIN",
	} {
		if got := Demangle(symbol); got != want {
			t.Errorf("%s: got %q, want %q", symbol, got, want)
		}
	}
}
