package swift

import (
	"errors"
	"strings"
	"testing"
)

// examples have the types, members, labels and roles that the Swift project's own demangler finds in these symbols.
var examples = map[string]string{
	"$s4Shop4CartV3add4itemSbAA4ItemV_tF":                          "Shop.Cart.add(item: Shop.Item) -> Swift.Bool",
	"$s4Shop4CartV3add_5countyAA4ItemV_SitYaKF":                    "Shop.Cart.add(_: Shop.Item, count: Swift.Int) async throws -> ()",
	"$s4Shop4CartV5totalSivg":                                      "Shop.Cart.total.getter : Swift.Int",
	"$s4Shop4CartV5totalSivpMV":                                    "Shop.Cart.total : Swift.Int [property descriptor]",
	"$s4Shop4CartV5emptyACvgZ":                                     "Shop.Cart.empty.getter : Shop.Cart",
	"$s4Shop4CartV5emptyACvau":                                     "Shop.Cart.empty.unsafeMutableAddressor : Shop.Cart",
	"$s4Shop4CartV5empty_WZ":                                       "Shop.Cart.empty [one-time initialization function]",
	"$s4Shop4CartV5itemsSayAA4ItemVGvpfi":                          "Shop.Cart.items.initial value",
	"$s4Shop4CartVySSSgSicig":                                      "Shop.Cart.subscript(Swift.Int).getter -> Swift.String?",
	"$s4Shop4CartV2eeoiySbAC_ACtFZ":                                "Shop.Cart.== infix(Shop.Cart, Shop.Cart) -> Swift.Bool",
	"$s4Shop4CartV1loiySbAC_ACtFZ":                                 "Shop.Cart.< infix(Shop.Cart, Shop.Cart) -> Swift.Bool",
	"$s4Shop4TillC4nameACSS_tcfC":                                  "Shop.Till.init(name: Swift.String) -> Shop.Till",
	"$s4Shop4TillC4nameACSS_tcfc":                                  "Shop.Till.init(name: Swift.String) -> Shop.Till [initializing]",
	"$s4Shop4TillCfD":                                              "Shop.Till.__deallocating_deinit()",
	"$s4Shop4TillC4openyyFTo":                                      "Shop.Till.open() -> () [@objc]",
	"$s4Shop4TillC4openyyFyycfU0_":                                 "Shop.Till.open().closure #2",
	"$s4Shop4TillC4openyyFyycfU_TA":                                "Shop.Till.open().closure #1 [partial apply]",
	"$s4Shop4TillC4openyyYaFTY1_":                                  "Shop.Till.open() async -> ()",
	"$s4Shop4TillC4openyyFTf4d_n":                                  "Shop.Till.open() -> ()",
	"$s4Shop4TillC5stateSivM.resume.0":                             "Shop.Till.state.modify : Swift.Int",
	"$s4Shop4TillC6secret33_0123456789ABCDEF0123456789ABCDEFLLyyF": "Shop.Till.secret() -> ()",
	"$s4Shop12ShoppingListV0C5EntryVMa":                            "Shop.ShoppingList.ListEntry [type metadata accessor]",
	"$s4Shop4CartVwxx":                                             "Shop.Cart [destroy]",
	"$s4Shop4CartVSgWOh":                                           "Shop.Cart? [outlined destroy]",
	"$sSi_SStWOh":                                                  "outlined destroy for (Swift.Int, Swift.String)",
	"$s4Shop4CartVSQAAMc":                                          "Shop.Cart [conformance descriptor for Swift.Equatable]",
	"$s4Shop4CartVSHAASH9hashValueSivgTW":                          "Shop.Cart.hashValue.getter : Swift.Int [witness for Swift.Hashable]",
	"$sSS4ShopE4slugSSvg":                                          "Shop.(extension of Swift.String).slug.getter : Swift.String",
	"$sSS4Shop6PricedAAWP":                                         "Shop.(extension of Swift.String) [witness table for Shop.Priced]",
	"$s4Shop4swapyyxz_xztlFSi_Tg5":                                 "Shop.swap(inout A, inout A) -> () [specialized <Swift.Int>]",
	"$s4Shop3sumySixSTRzSi7ElementRtzlF":                           "Shop.sum(A) -> Swift.Int",
	"$s4Shop4HomeV4bodyQrvg":                                       "Shop.Home.body.getter : some",
	"$s4Shop0010mnchen_DyayyF":                                     "Shop.münchen() -> ()",
	"$s4Shop0012vergenza_JFayyF":                                   "Shop.vergüenza() -> ()",
	"$sSiIegd_SiIegr_TR":                                           "reabstraction thunk from () -> (Swift.Int) to () -> (Swift.Int)",
	"$s4ShopMXM":                                                   "Shop.module descriptor",
	"$s4Shop6PricedMp":                                             "Shop.Priced [protocol descriptor]",
}

func TestDemangle(t *testing.T) {
	for symbol, want := range examples {
		if got, err := Demangle(symbol); got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", symbol, got, err, want)
		}
	}
}

func TestUnknownOperatorKeepsTheDeclaration(t *testing.T) {
	const want = "Shop.Till.open() -> () [TJfSpSr]"
	if got, err := Demangle("$s4Shop4TillC4openyyFTJfSpSr"); got != want || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestErrors(t *testing.T) {
	// Each dictionary has the one before it as both of its arguments.
	doubling := "$s4Shop1aV"
	for substitution := 'C'; substitution <= 'Z'; substitution++ {
		doubling += "SDyA2" + string(substitution) + "G"
	}
	for symbol, want := range map[string]error{
		"main":                    ErrMalformed,
		"$s":                      ErrMalformed,
		"$sum":                    ErrMalformed,
		"$s4Shop":                 ErrMalformed,
		"$s9Shop":                 ErrMalformed,
		"$s4ShopAZN":              ErrMalformed,
		"$s4Shop008mnchen_DyayyF": ErrMalformed,
		doubling:                  ErrTooComplex,
		"$sS9999999i":             ErrTooComplex,
		"$sSi" + strings.Repeat("Sg", 30_000) + "N": ErrTooComplex,
	} {
		if got, err := Demangle(symbol); !errors.Is(err, want) {
			t.Errorf("%.40s: got %.40q and %v, want %v", symbol, got, err, want)
		}
	}
}

func FuzzDemangle(f *testing.F) {
	for symbol := range examples {
		f.Add(symbol)
	}
	f.Fuzz(func(t *testing.T, symbol string) {
		if name, err := Demangle(symbol); err == nil && (name == "" || len(name) > maxWork+len(symbol)) {
			t.Errorf("the name has %d bytes", len(name))
		}
	})
}
