package names

import (
	"slices"
	"strings"
	"testing"
)

func TestSwiftNames(t *testing.T) {
	for _, c := range []struct{ symbol, scope, parts, generic string }{
		{"_$s4Shop4CartV3add4itemSbAA4ItemV_tF", "Shop::Cart", "Shop Cart add", ""},
		{"$s4Shop4CartV5totalSivg", "Shop::Cart", "Shop Cart total getter", ""},
		{"$s4Shop5limitSivp", "Shop", "Shop limit", ""},
		{"$s4Shop4CartV5empty_WZ", "Shop::Cart", "Shop Cart empty", ""},
		{"$s4Shop4CartV1loiySbAC_ACtFZ", "Shop::Cart", "Shop Cart < infix", ""},
		{"$s4Shop4TillC4openyyFyycfU_TA", "Shop::Till", "Shop Till open closure #1", ""},
		{"$s4Shop4CartV4LineVMn", "Shop::Cart::Line", "Shop Cart Line [nominal type descriptor]", ""},
		{"$sSS4ShopE4slugSSvg", "Shop::(extension of Swift.String)", "Shop Swift String slug getter", ""},
		{"$s4Shop4swapyyxz_xztlFSi_Tg5", "Shop", "Shop swap", "Shop.swap(inout A, inout A) -> () [specialized <...>]"},
	} {
		name := Demangle(c.symbol)
		if scope, pkg := Place(name, "", ""); scope != c.scope || pkg != "Shop" {
			t.Errorf("%s is in the scope %q and the package %q", name, scope, pkg)
		}
		if scopes := Scopes(c.scope); !slices.Equal(scopes, strings.Split(c.scope, "::")) {
			t.Errorf("%s has the scopes %q", name, scopes)
		}
		if parts := strings.Join(SwiftParts(name), " "); parts != c.parts {
			t.Errorf("%s has the parts %q", name, parts)
		}
		if generic := Generic(name); generic != c.generic && (generic != name || c.generic != "") {
			t.Errorf("%s is an instance of %q", name, generic)
		}
		if IsGoInstance(name) {
			t.Errorf("%s is taken for Go", name)
		}
	}
}

func TestOtherDottedNamesAreNotSwift(t *testing.T) {
	for _, name := range []string{
		"main.main", "main.(*T).Get", "main.T.getter", "main.f[go.shape.struct { a int }]", "type.struct { a int }", "type..eq.struct { a int }",
		"main.embed:my file.txt", "env.memory", "parse [clone .cold]", "Uri.parse.<anonymous closure>", "a.", "a..b", "f(1.5)",
	} {
		if IsSwift(name) {
			t.Errorf("%s is taken for Swift", name)
		}
	}
}

func FuzzSwiftName(f *testing.F) {
	f.Add("Shop.(extension of Swift.Array<A>).< infix(A, A).closure #1 [merged]")
	f.Fuzz(func(t *testing.T, name string) {
		if parts := SwiftParts(name); IsSwift(name) && len(parts) < 2 {
			t.Errorf("the parts are %q", parts)
		}
	})
}
