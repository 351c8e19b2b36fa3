package extract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/parallel"
)

// batchSize is how many names a worker takes at a time.
const batchSize = 512

// naming has the profile's ids for the rows of the draft that hold text.
type naming struct {
	functions    renumbering // to functions
	paths        renumbering // these three to strings, or none
	aliases      renumbering
	linkageNames renumbering // by symbol
}

// namedFunction is a distinct function. Its ids are those of strings.
type namedFunction struct {
	name, path, scope, pkg int32
	draft                  int32 // the first of the draft's functions that it stands for
}

// finishNames makes the tables of strings and functions.
func (d *draft) finishNames(used usage) *naming {
	var texts interner[string]
	n := &naming{paths: make(renumbering, len(d.paths.values)), linkageNames: make(renumbering, len(d.symbols))}
	for i, path := range d.paths.values {
		if n.paths[i] = none; used.paths[i] {
			n.paths[i] = texts.id(valid(path))
		}
	}
	for i, s := range d.symbols {
		if n.linkageNames[i] = none; d.linkageNames && used.symbols[i] {
			n.linkageNames[i] = texts.id(valid(s.linkageName))
		}
	}
	functionNames, aliasNames := d.demangle(used)
	functions := d.distinctFunctions(used, functionNames, &texts, n)
	n.aliases = make(renumbering, len(d.aliases))
	for i, a := range d.aliases {
		n.aliases[i] = none
		if used.symbols[a.symbol] && aliasNames[i] != functionNames[d.frames[d.symbols[a.symbol].frame].Function] {
			n.aliases[i] = texts.id(aliasNames[i])
		}
	}
	d.addScopes(functions, &texts)

	var sorted renumbering
	d.profile.Strings, sorted = sortStrings(texts.values)
	for _, ids := range []renumbering{n.paths, n.aliases, n.linkageNames} {
		for i, id := range ids {
			ids[i] = sorted.of(id)
		}
	}
	d.writeFunctions(functions, sorted, n)
	return n
}

// demangle returns the readable names of the functions and aliases that are used. It does each distinct name once.
func (d *draft) demangle(used usage) (functions, aliases []string) {
	raw := interner[string]{ids: make(map[string]int32, len(d.functions)/4)}
	ids := make(renumbering, len(d.functions)+len(d.aliases))
	for i, f := range d.functions {
		if ids[i] = none; used.functions[i] && f.kind != format.FunctionString {
			ids[i] = raw.id(f.name)
		}
	}
	for i, a := range d.aliases {
		ids[len(d.functions)+i] = raw.id(a.name)
	}
	parallel.Batches(len(raw.values), batchSize, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			raw.values[i] = valid(names.Demangle(raw.values[i]))
		}
	})
	readable := make([]string, len(ids))
	for i, id := range ids {
		if id != none {
			readable[i] = raw.values[id]
		} else if used.functions[i] {
			readable[i] = valid(d.functions[i].name)
		}
	}
	return readable[:len(d.functions)], readable[len(d.functions):]
}

// distinctFunctions merges the functions that have one name and file, and sets n.functions.
func (d *draft) distinctFunctions(used usage, readable []string, texts *interner[string], n *naming) []namedFunction {
	var distinct interner[[2]int32]
	var functions []namedFunction
	n.functions = make(renumbering, len(d.functions))
	for i, f := range d.functions {
		if n.functions[i] = none; !used.functions[i] {
			continue
		}
		name, path := texts.id(readable[i]), n.paths.of(f.path)
		if n.functions[i] = distinct.id([2]int32{name, path}); int(n.functions[i]) == len(functions) {
			functions = append(functions, namedFunction{name: name, path: path, draft: int32(i)})
		}
	}
	return functions
}

func (d *draft) addScopes(functions []namedFunction, texts *interner[string]) {
	found := make([][2]string, len(functions))
	parallel.Batches(len(functions), batchSize, func(lo, hi int) {
		for i, f := range functions[lo:hi] {
			name, path := texts.values[f.name], ""
			if f.path != none {
				path = texts.values[f.path]
			}
			scope, _ := names.Split(name)
			found[lo+i] = [2]string{valid(scope), valid(names.Package(name, path, d.languages.values[d.functions[f.draft].language]))}
		}
	})
	id := func(s string) int32 {
		if s == "" {
			return none
		}
		return texts.id(s)
	}
	for i := range functions {
		functions[i].scope, functions[i].pkg = id(found[i][0]), id(found[i][1])
	}
}

// writeFunctions orders the functions by name and file, and renumbers n.functions to match.
func (d *draft) writeFunctions(functions []namedFunction, text renumbering, n *naming) {
	slices.SortFunc(functions, func(a, b namedFunction) int {
		return cmp.Or(cmp.Compare(text[a.name], text[b.name]), cmp.Compare(text.of(a.path), text.of(b.path)))
	})
	ids, t := make(renumbering, len(functions)), &d.profile.Functions
	for id, f := range functions {
		ids[n.functions[f.draft]] = int32(id)
		t.NameID, t.PathID = append(t.NameID, text[f.name]), append(t.PathID, text.of(f.path))
		t.ScopeID, t.PackageID = append(t.ScopeID, text.of(f.scope)), append(t.PackageID, text.of(f.pkg))
		t.Kind = append(t.Kind, d.functions[f.draft].kind)
	}
	for i, id := range n.functions {
		n.functions[i] = ids.of(id)
	}
}

// sortStrings returns a sorted copy of distinct strings that shares no memory with them, and where each went.
func sortStrings(texts []string) ([]string, renumbering) {
	order, total := make([]int32, len(texts)), 0
	for i, s := range texts {
		order[i], total = int32(i), total+len(s)
	}
	parallel.Sort(order, func(a, b int32) int { return strings.Compare(texts[a], texts[b]) })
	var all strings.Builder
	all.Grow(total)
	sorted, ids := make([]string, len(texts)), make(renumbering, len(texts))
	for id, i := range order {
		start := all.Len()
		all.WriteString(texts[i])
		sorted[id], ids[i] = all.String()[start:], int32(id)
	}
	return sorted, ids
}
