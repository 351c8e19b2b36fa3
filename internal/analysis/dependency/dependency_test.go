package dependency_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dependency"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// A function has one symbol, and says what is expected of it.
type function struct {
	name, path string
	unit       format.Unit
	want       string // its dependency
	cause      string // "DEPENDENCY: PACKAGE" if it was instantiated for another
}

// link returns a profile of one module that has a symbol for each function.
func link(module string, declared []format.Dependency, functions []function) *format.Profile {
	p := &format.Profile{Modules: []format.Module{{Name: module}}, Sections: []format.Section{{}}, Dependencies: declared}
	var texts intern.Table[string]
	var units intern.Table[format.Unit]
	text := func(s string) int32 {
		if s == "" {
			return format.None
		}
		return texts.ID(s)
	}
	for i, f := range functions {
		unit := int32(format.None)
		if f.unit != (format.Unit{}) {
			unit = units.ID(f.unit)
		}
		_, pkg := names.Place(f.name, f.path, f.unit.Language)
		p.Functions.NameID = append(p.Functions.NameID, text(f.name))
		p.Functions.PathID = append(p.Functions.PathID, text(f.path))
		p.Functions.PackageID = append(p.Functions.PackageID, text(pkg))
		p.Functions.Kind = append(p.Functions.Kind, format.FunctionCode)
		p.Symbols.SectionID = append(p.Symbols.SectionID, 0)
		p.Symbols.FunctionID = append(p.Symbols.FunctionID, int32(i))
		p.Ranges.SymbolID = append(p.Ranges.SymbolID, int32(i))
		p.Ranges.UnitID = append(p.Ranges.UnitID, unit)
		p.Ranges.SectionID = append(p.Ranges.SectionID, 0)
	}
	p.Strings, p.Units = texts.Values, units.Values
	return p
}

// check compares the dependencies of some functions with those expected, both as derived and as stored.
func check(t *testing.T, module string, declared []format.Dependency, functions ...function) {
	t.Helper()
	p := link(module, declared, functions)
	for _, stage := range []string{"derived", "stored"} {
		causes := dependency.NewCauses(p)
		for i, f := range functions {
			symbol := int32(i)
			testenv.Equal(t, stage+" dependency of "+f.name, causes.Name(causes.OfSymbol(symbol)), f.want)
			testenv.Equal(t, stage+" cause of "+f.name, causes.Name(causes.Dependency(symbol))+": "+causes.Package(symbol), cmp.Or(f.cause, ": "))
		}
		dependency.Fill(p)
	}
}

const (
	own      = dependency.Own
	standard = dependency.Standard
	registry = "/home/u/.cargo/registry/src/example.com-0123456789abcdef/"
)

// inCrate returns a function in the root file of a crate.
func inCrate(name, root, want string) function {
	crate, _, _ := strings.Cut(name, "::")
	return function{name: name, path: root, unit: format.Unit{Source: root, Object: crate + ".0123-cgu.0", Language: "rust"}, want: want}
}

func TestCrates(t *testing.T) {
	main := inCrate("app::main", registry+"app-2.0.0/src/main.rs", own) // as "cargo install" builds it
	newer := inCrate("regex_syntax::parse", registry+"regex-syntax-0.8.4/src/lib.rs", "regex-syntax 0.8.4")
	older := inCrate("regex_syntax::parse", registry+"regex-syntax-0.6.29/src/lib.rs", "regex-syntax 0.6.29")
	check(t, "app", nil, main, newer, older,
		inCrate("miniz_oxide::inflate", registry+"miniz_oxide-0.8.0/src/lib.rs", "miniz_oxide 0.8.0"),
		inCrate("miniz_oxide::inflate", "/rust/deps/miniz_oxide-0.7.4/src/lib.rs", standard),
		inCrate("sibling::f", "/build/sibling/src/lib.rs", own),
		function{name: "regex_syntax::TABLE", unit: older.unit, want: "regex-syntax 0.6.29"},
		function{name: "app::Flags::bits", path: registry + "bitflags-2.6.0/src/lib.rs", unit: main.unit, want: own},
		function{name: "core::mem::swap::<u8>", path: "/rustc/0123/library/core/src/mem.rs", unit: newer.unit, want: standard, cause: "regex-syntax 0.8.4: regex_syntax"},
		function{name: "regex_syntax::visit::<u8>", path: newer.path, unit: main.unit, want: "regex-syntax 0.8.4", cause: own + ": app"},
	)
}

func TestCratesWithoutDebugInfo(t *testing.T) {
	check(t, "libsheets.so", []format.Dependency{{Name: "regex-syntax", Version: "0.8.4"}},
		function{name: "sheets::open", want: own},
		function{name: "<alloc::vec::Vec<u8> as sheets::Cell>::text", want: own},
		function{name: "regex_syntax::parse", want: "regex-syntax 0.8.4"},
		function{name: "itoa::write", want: "itoa"},
		function{name: "gimli::read::parse", want: standard},
		function{name: "core::ptr::drop_in_place<regex_syntax::Hir>", want: standard, cause: "regex-syntax 0.8.4: regex_syntax"},
		function{name: "yyjson_read"},
	)
}

func checkStored(t *testing.T, p *format.Profile, functions []function) {
	t.Helper()
	dependency.Fill(p)
	assignment := dependency.Of(p)
	for i, f := range functions {
		testenv.Equal(t, f.name, assignment.Name(assignment.OfSymbol(int32(i))), f.want)
	}
}

func TestTwoCopiesOfACrate(t *testing.T) {
	functions := []function{
		0: {name: "app::main", want: own},
		1: {name: "std::backtrace_rs::symbolize::resolve", want: standard},
		2: {name: "core::ops::function::FnOnce::call_once", want: standard},
		3: {name: "miniz_oxide::inflate", want: standard},
		4: {name: "miniz_oxide::inflate", want: "miniz_oxide"},
		5: {name: "adler2::sum", want: "adler2"},
		6: {name: "gimli::unreferenced", want: standard},
	}
	p := link("app", nil, functions)
	p.References = format.References{FromID: []int32{0, 1, 2, 4}, ToID: []int32{4, 2, 3, 5}}
	checkStored(t, p, functions)
}

func TestPayload(t *testing.T) {
	functions := []function{{name: "numpy.core", path: "numpy/core.so", want: "numpy"}}
	p := link("app", nil, functions)
	p.Sections[0].Name, p.Payloads = "pydata", []format.Payload{{Section: "pydata"}}
	checkStored(t, p, functions)
}

// inPackage returns a Go function in a unit of its own package.
func inPackage(pkg, name, path, want string) function {
	return function{name: pkg + "." + name, path: path, unit: format.Unit{Source: pkg, Language: "go"}, want: want}
}

func TestGoModules(t *testing.T) {
	declared := []format.Dependency{
		{Name: own, ImportPath: "app"},
		{Name: "example.com/a", Version: "v1.0.0", ImportPath: "example.com/a"},
		{Name: "example.com/fork", Version: "v0.2.0", ImportPath: "example.com/a/b"},
	}
	const vendored = "vendor/golang.org/x/crypto/chacha20"
	check(t, "app", declared,
		inPackage("main", "main", "app/main.go", own),
		inPackage("app/store", "Open", "app/store/store.go", own),
		inPackage("example.com/a/bc", "F", "example.com/a@v1.0.0/bc/f.go", "example.com/a v1.0.0"),
		inPackage("example.com/a/b", "F", "example.com/fork@v0.2.0/f.go", "example.com/fork v0.2.0"),
		inPackage("net/http", "Get", "net/http/client.go", standard),
		inPackage("unicode", "map.init.2", "unicode/tables.go", standard),
		function{name: "constant#f36738c9", unit: format.Unit{Source: "unicode", Language: "go"}, want: standard},
		function{name: "hashInternal", path: vendored + "/a.s", unit: format.Unit{Source: vendored, Language: "go"}, want: standard},
		function{name: "sync.lock", path: "runtime/sema.go", unit: format.Unit{Source: "runtime", Language: "go"}, want: standard},
		function{name: "slices.Sort[...]", path: "slices/sort.go", unit: format.Unit{Source: "app/store", Language: "go"}, want: standard, cause: own + ": app/store"},
	)
}

func TestGoWithoutModules(t *testing.T) {
	const gopath = "/build/tool/_build/src/"
	check(t, "tool", nil,
		inPackage("runtime", "goexit", "/usr/lib/go/src/runtime/asm_amd64.s", standard),
		inPackage("net/http", "Get", "/usr/lib/go/src/net/http/client.go", standard),
		inPackage("main", "main", gopath+"example.com/tool/cmd/tool/main.go", own),
		inPackage("example.com/tool/armor", "F", gopath+"example.com/tool/armor/armor.go", own),
		inPackage("golang.org/x/crypto/ssh", "Dial", gopath+"golang.org/x/crypto/ssh/client.go", "golang.org/x/crypto"),
		inPackage("github.com/a/b/v2/c", "F", gopath+"github.com/a/b/v2/c/c.go", "github.com/a/b/v2"),
	)
}

func TestLibraries(t *testing.T) {
	const root = "/home/u/vendor/shop/"
	inSource := func(name, path, archive, want string) function {
		return function{name: name, path: root + path, unit: format.Unit{Source: root + path, Archive: archive, Language: "c++"}, want: want}
	}
	prebuilt := func(name, archive, want string) function {
		return function{name: name, unit: format.Unit{Object: name + ".o", Archive: archive}, want: want}
	}
	main, db := inSource("main", "main.cpp", "", own), inSource("db::open()", "db/open.cpp", "", "db")
	const vector = "/usr/include/c++/12/bits/stl_vector.h"
	check(t, "shop", nil, main, db,
		inSource("shop::Cart::add()", "cart.cpp", "", own),
		inSource("inflate", "third_party/zlib-1.3/inflate.c", "libz.a", "zlib 1.3"),
		inSource("geo::area()", "geo/area.cpp", "build/libgeo.a", "libgeo.a"),
		prebuilt("png_read", "/usr/lib/libpng.a", "libpng.a"),
		prebuilt("malloc", "/usr/lib/libc.a", dependency.Runtime),
		prebuilt("d_print", "/usr/lib/gcc/libstdc++.a", standard),
		function{name: "db::Key::size()", path: root + "db/include/db/key.h", unit: db.unit, want: "db"},
		function{name: "vtable for db::Key", want: "db"},
		function{name: "std::vector<int>::clear()", path: vector, unit: db.unit, want: standard, cause: "db: "},
		function{name: "std::vector<std::pair<db::Key, shop::Cart> >::clear()", path: vector, unit: main.unit, want: standard, cause: own + ": shop"},
		function{name: "boost::any::any<int>(int)", path: "/usr/include/boost/any.hpp", unit: main.unit, want: "boost", cause: own + ": "},
		function{name: "shop::Box<db::Key>::open()", path: root + "box.h", unit: main.unit, want: own},
		function{name: "mystery"},
	)
}

func TestDart(t *testing.T) {
	inLibrary := func(name, path, want string) function {
		return function{name: name, path: path, unit: format.Unit{Source: path, Language: "dart"}, want: want}
	}
	check(t, "libapp.so", nil,
		inLibrary("main", "package:shop/main.dart", own),
		inLibrary("Client.get", "package:http/src/client.dart", "http"),
		inLibrary("Uri.parse", "dart:core/uri.dart", standard),
	)
}

func TestRowNames(t *testing.T) {
	for _, c := range []struct {
		text, row string
		want      bool
	}{
		{"regex_syntax", "regex-syntax 0.8.4", true},
		{"regex-syntax 0.8.4", "regex-syntax 0.8.4", true},
		{"regex-syntax 0.8", "regex-syntax 0.8.4", false},
		{"regex", "regex-syntax 0.8.4", false},
		{"example.com/a", "example.com/a/v2 v2.0.0", false},
		{"your", own, false},
	} {
		testenv.Equal(t, c.text+" matches "+c.row, dependency.Matches(c.text, c.row), c.want)
	}
	testenv.Equal(t, "key", dependency.Key("example.com/a/v2 v2.0.0"), dependency.Key("example.com/a v1.9.0"))
	testenv.Equal(t, "key", dependency.Key("js-sys 0.3.1"), dependency.Key("js_sys"))
}

func TestSwiftModules(t *testing.T) {
	app := format.Unit{Source: "/src/Sources/App/main.swift", Language: "swift"}
	library := format.Unit{Source: "/src/.build/checkouts/Yams/Sources/Yams/Node.swift", Language: "swift"}
	check(t, "tool", nil,
		function{name: "main", path: app.Source, unit: app, want: dependency.Own},
		function{name: "App.run() -> ()", path: app.Source, unit: app, want: dependency.Own},
		function{name: "App.(extension of Yams.Node).title.getter : Swift.String", path: app.Source, unit: app, want: dependency.Own},
		function{name: "Yams.Node.tag.getter : Yams.Tag", path: library.Source, unit: library, want: "Yams"},
		function{name: "Swift.Int [lazy witness table accessor for Swift.Hashable]", unit: library, want: dependency.Standard},
	)
}
