package group

import (
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/store/column"
)

// GenericColumns is what [GenericOf] reads.
var GenericColumns = []column.Name{column.Strings, column.Generics, column.FunctionName, column.FunctionKind, column.FunctionGeneric}

// GenericOf returns the name that a function shares with the other instances of its generic, or else its own.
func GenericOf(p *format.Profile, function int32) string {
	f := &p.Functions
	switch {
	case len(f.GenericID) > 0 && f.GenericID[function] != format.None:
		return p.Generics[f.GenericID[function]]
	case f.Kind[function] == format.FunctionString:
		return p.Text(f.NameID[function])
	}
	return names.Generic(p.Text(f.NameID[function]))
}

func byGeneric(p *format.Profile, opts Options) keys {
	k := functionKeys(p, func(i int) int32 { return Owner(p, i, opts.Inlined) })
	k.distinct = false
	k.row = func(key int32) Row { return Row{Name: GenericOf(p, key)} }
	k.detail = func(bytes []int64, rowOf func(int32) *Row) { countBodies(p, opts, bytes, rowOf) }
	return k
}

// countBodies counts each function as an instance, and as a copy in each unit that has it. The
// parts and clones that a compiler splits a function into are in one unit, and so are one copy.
func countBodies(p *format.Profile, opts Options, bytes []int64, rowOf func(int32) *Row) {
	type functionInUnit struct{ function, unit int32 }
	counted := map[functionInUnit]bool{}
	seenFunction, hasUnit := make([]bool, p.Functions.Len()), make([]bool, p.Functions.Len())
	seenSymbol := make([]bool, p.Symbols.Len())
	r := &p.Ranges
	var last functionInUnit
	for i, symbol := range r.SymbolID {
		if symbol == format.None || bytes[i] == 0 || isDebugInfo(p, i) {
			continue
		}
		body := functionInUnit{Owner(p, i, opts.Inlined), r.UnitID[i]}
		isOutermost := body.function == p.Symbols.FunctionID[symbol]
		if isOutermost && seenSymbol[symbol] || !isOutermost && body == last {
			continue
		}
		last = body
		seenSymbol[symbol] = seenSymbol[symbol] || isOutermost
		switch row := rowOf(body.function); {
		case !seenFunction[body.function], isOutermost && hidesInstances(p, body.function, body.unit):
			row.Instances++
			row.Copies++
		case body.unit != format.None && hasUnit[body.function] && !counted[body]:
			row.Copies++
		}
		seenFunction[body.function] = true
		if body.unit != format.None {
			counted[body], hasUnit[body.function] = true, true
		}
	}
}

// hidesInstances reports whether the symbols with a function's name may be different instances. Rust's legacy mangling
// does not number closures, and has no type arguments. Profiles that store generics have those from the debug info.
func hidesInstances(p *format.Profile, function, unit int32) bool {
	name := p.Text(p.Functions.NameID[function])
	if unit != format.None && p.Units[unit].Language != "" {
		return p.Units[unit].Language == "rust" && (len(p.Generics) == 0 || strings.Contains(name, "{{closure}}"))
	}
	return p.Functions.Kind[function] == format.FunctionCode && names.IsRustPath(name)
}
