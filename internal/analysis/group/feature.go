package group

import (
	"regexp"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
)

// The rows of [Feature]. They are what a compiler makes for a feature of the language, without being asked to.
const (
	Initializers  = "static initializers"
	VTables       = "vtables"
	TypeInfo      = "type info"
	FunctionNames = "function names as strings" // __PRETTY_FUNCTION__ and __func__
	PanicStrings  = "panic strings"
)

var features = [...]string{Initializers, VTables, TypeInfo, FunctionNames, PanicStrings}

// The keys of the features are their indexes.
const (
	keyInitializers int32 = iota
	keyVTables
	keyTypeInfo
	keyFunctionNames
	keyPanicStrings
)

// A string literal is named by its text in quotes, with an ellipsis in place of a long middle.
var (
	// signature matches a function's signature with a qualified name or a built-in return type, as in
	// "void Foo::bar(int) const [with T = int]". GCC and Clang give __PRETTY_FUNCTION__ no symbol in C++.
	signature = regexp.MustCompile(`^"((void|bool|int|char|long|unsigned|static|virtual|const|constexpr) |([\w<>,*&]+ ){0,2}[\w<>, ]*\w>?::)` +
		`[\w:<>,*&~ ]*[(…][\w:<>,*&~ ()\[\]=;{}…]*(\)|\) const|\])"`)
	// panicString matches the path of a Rust file, and the messages of the standard library's macros and checks.
	panicString = regexp.MustCompile(`\.rs"(#\w+)?$|^"(assertion (failed: |` + "`)|called `" + `|internal error: entered|attempt to \w+ .*(overflow|zero)")`)
)

// byFeature puts all other bytes in the row [Other].
func byFeature(p *format.Profile, _ Options) keys {
	ofFunction := make([]int32, p.Functions.Len())
	for function := range ofFunction {
		ofFunction[function] = featureOf(p.Text(p.Functions.NameID[function]), p.Functions.Kind[function])
	}
	for i, symbol := range p.Roots.SymbolID {
		function := p.Symbols.FunctionID[symbol]
		if p.Roots.Kind[i] == format.RootInitializer && p.Text(p.Functions.PackageID[function]) != names.CRuntime {
			ofFunction[function] = keyInitializers
		}
	}
	return keys{
		count: len(features),
		of: func(i int) int32 {
			stack := p.Ranges.StackID[i]
			if stack == format.None {
				return keyOther
			}
			// A string or a table is the innermost frame of the function that uses it.
			if function := p.Stacks.FunctionID[stack]; p.Functions.Kind[function] != format.FunctionCode && ofFunction[function] != keyOther {
				return ofFunction[function]
			}
			return ofFunction[p.Symbols.FunctionID[p.Ranges.SymbolID[i]]]
		},
		row: func(key int32) Row { return Row{Name: features[key]} },
	}
}

// featureOf goes by the demangled names of GCC, Clang, MSVC, Rust and Go.
func featureOf(name string, kind format.FunctionKind) int32 {
	switch kind {
	case format.FunctionCode:
		if containsAny(name, "_GLOBAL__sub_I_", "__static_initialization_and_destruction_", "__cxx_global_var_init", "`dynamic initializer for") {
			return keyInitializers
		}
	case format.FunctionObject:
		switch {
		case containsAny(name, "vtable for ", "VTT for ", "`vftable'", "`vbtable'", "{vtable}", "go:itab."):
			return keyVTables
		case containsAny(name, "typeinfo for ", "typeinfo name for ", "`RTTI "):
			return keyTypeInfo
		case containsAny(name, "__PRETTY_FUNCTION__", "__FUNCTION__", "__func__"):
			return keyFunctionNames
		}
	case format.FunctionString:
		switch {
		case containsAny(name, `)"`, `const"`, `]"`) && signature.MatchString(name):
			return keyFunctionNames
		case containsAny(name, `.rs"`, `"assertion `, `"called `, `"internal error`, `"attempt to `) && panicString.MatchString(name):
			return keyPanicStrings
		}
	}
	return keyOther
}

func containsAny(name string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}
