package group

import (
	"slices"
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

// byFeature puts all other bytes in the row [Other].
func byFeature(p *format.Profile, _ Options) keys {
	ofFunction := make([]int32, p.Functions.Len())
	for function := range ofFunction {
		ofFunction[function] = featureOf(p.Text(p.Functions.NameID[function]), p.Text(p.Functions.PackageID[function]), p.Functions.Kind[function])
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
func featureOf(name, pkg string, kind format.FunctionKind) int32 {
	switch kind {
	case format.FunctionCode:
		if containsAny(name, "_GLOBAL__sub_I_", "__static_initialization_and_destruction_", "__cxx_global_var_init", "`dynamic initializer for") ||
			isGoInitializer(name, pkg) {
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
		// A literal is named by its text in quotes, with an ellipsis in place of a long middle, and then perhaps a hash.
		text := name[:max(0, strings.LastIndexByte(name, '"'))]
		switch text = strings.TrimPrefix(text, `"`); {
		case isSignature(text):
			return keyFunctionNames
		case isPanicString(text):
			return keyPanicStrings
		}
	}
	return keyOther
}

// isGoInitializer recognises pkg.init, pkg.init.0 and pkg.map.init.0.
func isGoInitializer(name, pkg string) bool {
	rest, ok := strings.CutPrefix(name, pkg)
	rest = strings.TrimRight(rest, "0123456789")
	return ok && (rest == ".init" || rest == ".init." || rest == ".map.init.")
}

var typeWords = []string{"void", "bool", "char", "short", "int", "long", "unsigned", "float", "double", "auto", "const", "constexpr", "static", "virtual"}

// isSignature recognises the text of __PRETTY_FUNCTION__, such as "void Foo::bar(int) const [with T = int]",
// to which GCC and Clang give no symbol in C++. Before its parameters it has at most one word that could be prose.
func isSignature(text string) bool {
	end := strings.IndexAny(text, "(<…")
	if end <= 0 || !strings.HasSuffix(text, ")") && !strings.HasSuffix(text, ") const") && !strings.HasSuffix(text, "]") {
		return false
	}
	if strings.ContainsAny(text[:end], `%=!.-+[|\'`) || containsAny(text, " == ", " != ", " && ", " || ", "->") {
		return false // a message, or the condition of an assertion
	}
	var code, prose int
	words := strings.Fields(text[:end])
	for _, word := range words {
		if strings.Contains(word, "::") || slices.Contains(typeWords, strings.TrimRight(word, "*&")) {
			code++
		} else {
			prose++
		}
	}
	return code > 0 && prose <= 1 && text[end-1] != ' '
}

// isPanicString recognises the path of a Rust file, and the messages of its standard macros and checks.
func isPanicString(text string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	return strings.HasSuffix(text, ".rs") || starts("assertion failed: ") || starts("assertion `") || starts("called `") ||
		starts("internal error: entered") || starts("attempt to ") && containsAny(text, "overflow", "zero")
}

func containsAny(name string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}
