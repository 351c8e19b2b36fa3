package attribute_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// owned is a valid profile, with ways to ask who has which bytes.
type owned struct{ *format.Profile }

func extractOwned(t *testing.T, path string, maps ...string) owned {
	t.Helper()
	return owned{extracttest.Profile(t, path, attribute.Options{Maps: maps})}
}

func ownedFixture(t *testing.T, name string) owned {
	t.Helper()
	return extractOwned(t, testenv.Fixture(t, name))
}

// row returns the bytes of a name in a dimension, counting only the named sections if there are any.
func (p owned) row(by group.Dimension, name string, sections ...string) (total int64) {
	bytes := slices.Clone(p.Ranges.Size)
	for i, id := range p.Ranges.SectionID {
		if len(sections) > 0 && !slices.Contains(sections, p.Sections[id].Name) {
			bytes[i] = 0
		}
	}
	for _, r := range group.By(p.Profile, by, bytes, group.Options{}) {
		if r.Name == name {
			total += r.Bytes
		}
	}
	return total
}

// owners returns, by the innermost name of each piece of data, its symbol and its unit's file.
func (p owned) owners() map[string]string {
	owners := map[string]string{}
	for i, stack := range p.Ranges.StackID {
		if stack == format.None || p.Sections[p.Ranges.SectionID[i]].Kind != format.SectionData {
			continue
		}
		name := p.Text(p.Functions.NameID[p.Stacks.FunctionID[stack]])
		owner := p.Text(p.Functions.NameID[p.Symbols.FunctionID[p.Ranges.SymbolID[i]]])
		if owner == name {
			owner = "itself"
		}
		if unit := p.Ranges.UnitID[i]; unit != format.None {
			owner += " in " + srcpath.Base(group.UnitName(&p.Units[unit]))
		}
		if p.Ranges.Kind[i] == format.RangeShared {
			owner += ", shared"
		}
		owners[name] = owner
	}
	return owners
}

func (p owned) checkOwners(t *testing.T, want map[string]string) {
	t.Helper()
	all, got := p.owners(), map[string]string{}
	for name := range want {
		got[name] = all[name]
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", p.Modules[0].Name, diff)
	}
}

func TestStringsGoToTheirUsers(t *testing.T) {
	for _, name := range []string{
		"shop-x86_64.so", "shop-relr.so", "shop-fixed", "shop-x86.so", "shop-arm64.so", "shop-android.so",
		"shop-arm.so", "shop-thumb.so", "shop-riscv64.so",
	} {
		ownedFixture(t, "owners/"+name).checkOwners(t, map[string]string{
			`"welcome to the shop, where every…an owner and a price"#ff27cb96`: "greet in shop.c",
			`"prices include tax"`:        "receipt in shop.c",
			`"pears in a basket"`:         "fruit in shop.c",
			`"mind the step"`:             "itself in shop.c",
			`"thank you for your custom"`: "itself, shared",
		})
	}
}

func TestStringsWithoutDebugInfo(t *testing.T) {
	ownedFixture(t, "owners/shop-stripped.so").checkOwners(t, map[string]string{
		`"prices include tax"`: "receipt", `"no refunds after thirty days"`: "receipt", `"mind the step"`: "itself, shared",
	})
	ownedFixture(t, "owners/shop.o").checkOwners(t, map[string]string{
		`"prices include tax"`: "receipt in shop.c", `"pears in a basket"`: "fruit in shop.c",
	})
}

func TestRustStringsAreToldApart(t *testing.T) {
	p := ownedFixture(t, "owners/words.so")
	for text, user := range map[string]string{
		"good morning to you": "morning", "good evening, and good night": "evening",
		"the cold of winter": "SEASONS", "the heat of summer": "SEASONS",
	} {
		name := `"` + text + `"`
		if owner, size := p.owners()[name], p.row(group.Function, name); !strings.Contains(owner, user) || size-int64(len(text)) > 1 {
			t.Errorf("%s has %d bytes and belongs to %q, want %s", name, size, owner, user)
		}
	}
}

func TestTablesAndPoolsGoToTheirFunctions(t *testing.T) {
	p := ownedFixture(t, "owners/shop-x86_64.so")
	if got := p.row(group.Function, "with_tax", ".rodata"); got != 2*8 {
		t.Errorf("with_tax has %d bytes of constants, want two doubles", got)
	}
	if got := p.row(group.Function, "receipt", ".rodata"); got < 7*4 || got >= 7*4+16 {
		t.Errorf("receipt has %d bytes of tables, want seven offsets", got)
	}
	if got := p.row(group.Symbol, "putchar", ".plt", ".got.plt", ".rela.plt"); got != 16+8+24 {
		t.Errorf("the import putchar has %d bytes", got)
	}
	if got := p.row(group.Unit, group.Shared, ".plt"); got < 16 {
		t.Errorf("puts is called from two units, but only %d bytes of the PLT are shared", got)
	}
}

func TestRemovingAFunctionSavesItsRow(t *testing.T) {
	with, without := ownedFixture(t, "owners/receipt-with.so"), ownedFixture(t, "owners/receipt-without.so")
	// Its table of footers and the import that only it calls go with it.
	row := with.row(group.Symbol, "receipt") + with.row(group.Symbol, "receipt.footers.rel") + with.row(group.Symbol, "putchar")
	saved := with.Total(format.DomainFile) - without.Total(format.DomainFile)
	saved -= with.row(group.Symbol, group.Padding) - without.row(group.Symbol, group.Padding)
	// What is left is alignment inside tables, and the hash table's filter.
	if row < 500 || saved < row-16 || saved > row+16 {
		t.Errorf("its rows have %d bytes, and removing it saves %d besides padding", row, saved)
	}
}

func TestVtablesBelongToTheirClass(t *testing.T) {
	p := ownedFixture(t, "owners/throws-x86_64.so")
	// A vtable of three words, type info of two, and the name "N3zoo6AnimalE".
	if got := p.row(group.Scope, "zoo::Animal", ".data.rel.ro", ".rodata"); got != 3*8+2*8+14 {
		t.Errorf("zoo::Animal has %d bytes of data", got)
	}
}

func TestLabelsOfExceptionTablesBelongToTheirFunctions(t *testing.T) {
	p := ownedFixture(t, "owners/throws-x86_64.so")
	// readelf -s lists the function, and GCC_except_table1 for its table.
	if got := p.row(group.Symbol, "careful(int)", ".symtab"); got != 2*24 {
		t.Errorf("careful has %d bytes of the symbol table", got)
	}
}

func TestDuplicatedData(t *testing.T) {
	p := ownedFixture(t, "owners/shop-x86_64.so")
	name := func(symbol int32) string { return p.Text(p.Functions.NameID[p.Symbols.FunctionID[symbol]]) }
	got := map[string]string{}
	for symbol, first := range p.Symbols.DuplicateOf {
		if first != format.None {
			got[name(int32(symbol))] = name(first)
		}
	}
	if diff := cmp.Diff(map[string]string{"till_rates": "shop_rates"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFoldedCodeCountsOnceUnderEveryName(t *testing.T) {
	p := ownedFixture(t, "owners/folded.so")
	var bodies []int64
	for symbol, section := range p.Symbols.SectionID {
		if p.Sections[section].Name == ".text" {
			bodies = append(bodies, p.Symbols.Size[symbol])
		}
	}
	if len(bodies) != 2 || p.Aliases.Len() != 2 {
		t.Fatalf("got %d bodies and %d aliases, want two of each", len(bodies), p.Aliases.Len())
	}
	for _, selector := range []string{"geometry::area", "billing", "fn:product"} {
		selected, err := selection.Apply(p.Profile, selection.Options{Subtrees: []string{selector}})
		if err != nil {
			t.Fatal(err)
		}
		var code int64
		for i, n := range selected.Bytes {
			if p.Sections[p.Ranges.SectionID[i]].Name == ".text" {
				code += n
			}
		}
		if code != bodies[0] {
			t.Errorf("%s selects %d bytes of code, want %d", selector, code, bodies[0])
		}
	}
}

func TestMapNamesLibrariesWithoutDebugInfo(t *testing.T) {
	for _, c := range []struct{ binary, linkMap, unit, section string }{
		{"shop-fixed", "shop-fixed.map", "libvendor.a(vendor.o)", ".rodata"},
		{"shop-x86_64.so", "shop-x86_64.map", "libvendor.a(vendor.o)", ".rodata"},
		{"shop.exe", "shop-msvc.map", "libvendor(vendor.o)", ".rdata"},
		{"shop.exe", "shop-lldmap.map", "vendor.o", ".rdata"},
	} {
		p := extractOwned(t, testenv.Fixture(t, "owners/"+c.binary), testenv.Fixture(t, "owners/"+c.linkMap))
		if table, code := p.row(group.Unit, c.unit, c.section), p.row(group.Unit, c.unit, ".text"); table != 200 || code == 0 {
			t.Errorf("%s: %s has %d bytes of data and %d of code, want its table of 200 and its function", c.linkMap, c.unit, table, code)
		}
		if twin := p.row(group.Unit, "shop.o"); twin > 0 && c.binary != "shop.exe" {
			t.Errorf("%s: shop.o has %d bytes apart from shop.c", c.linkMap, twin)
		}
	}
}

func TestWrongMapsAreRefused(t *testing.T) {
	for linkMap, want := range map[string]string{
		"shop-fixed.map": "is not the map of this build of",
		"shop-msvc.map":  "no section in common",
		"shop.c":         "not a linker map",
		"missing.map":    "missing.map",
	} {
		opts := attribute.Options{Maps: []string{testenv.Fixture(t, "owners/"+linkMap)}}
		if _, err := attribute.Files(t.Context(), []string{testenv.Fixture(t, "owners/shop-x86_64.so")}, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", linkMap, err, want)
		}
	}
}
