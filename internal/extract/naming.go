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

// naming makes the tables of strings and functions from the text that a draft uses.
type naming struct {
	texts     interner[string]
	functions []namedFunction // distinct
	languages []string

	functionIDs renumbering // from the draft's functions to those
	// From the draft's paths, aliases and symbols to texts, or none. After finish, to the profile's strings.
	paths, aliases, linkageNames renumbering
}

// namedFunction is a distinct function. Its name, path, scope and package are texts.
type namedFunction struct {
	name, path, scope, pkg int32
	id, language           int32
	kind                   format.FunctionKind
}

func (d *draft) newNaming(used usage) *naming {
	n := &naming{
		languages: d.languages.values, paths: make(renumbering, len(d.paths.values)),
		aliases: make(renumbering, len(d.aliases)), linkageNames: make(renumbering, len(d.symbols)),
	}
	functionNames, aliasNames := n.demangle(d, used)
	for i, path := range d.paths.values {
		if n.paths[i] = none; used.paths[i] {
			n.paths[i] = n.texts.id(path)
		}
	}
	for i, s := range d.symbols {
		if n.linkageNames[i] = none; d.linkageNames && used.symbols[i] {
			n.linkageNames[i] = n.texts.id(valid(s.linkageName))
		}
	}
	for i, a := range d.aliases {
		// An alias that reads like the function adds nothing.
		if n.aliases[i] = aliasNames[i]; !used.symbols[a.symbol] || aliasNames[i] == functionNames[d.frames[d.symbols[a.symbol].frame].Function] {
			n.aliases[i] = none
		}
	}
	n.mergeFunctions(d.functions, functionNames)
	return n
}

// demangle returns the texts of the functions and aliases that are used. It reads each distinct name once.
func (n *naming) demangle(d *draft, used usage) (functions, aliases renumbering) {
	var raw interner[string]
	raw.reserve(len(d.symbols))
	ids := slices.Repeat(renumbering{none}, len(d.functions)+len(d.aliases))
	functions, aliases = ids[:len(d.functions)], ids[len(d.functions):]
	for i, f := range d.functions {
		if used.functions[i] && f.kind != format.FunctionString {
			functions[i] = raw.id(f.name)
		}
	}
	for i, a := range d.aliases {
		if used.symbols[a.symbol] {
			aliases[i] = raw.id(a.name)
		}
	}
	parallel.Batches(len(raw.values), batchSize, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			raw.values[i] = valid(names.Demangle(raw.values[i]))
		}
	})
	n.texts.reserve(len(raw.values)*3/2 + len(d.paths.values))
	texts := make(renumbering, len(raw.values))
	for i, name := range raw.values {
		texts[i] = n.texts.id(name)
	}
	texts.apply(ids)
	for i, f := range d.functions {
		if used.functions[i] && f.kind == format.FunctionString {
			functions[i] = n.texts.id(valid(f.name))
		}
	}
	return functions, aliases
}

// mergeFunctions makes one of the functions that have one name and file.
func (n *naming) mergeFunctions(all []function, texts renumbering) {
	var distinct interner[[2]int32]
	distinct.reserve(len(n.texts.values))
	n.functions = make([]namedFunction, 0, len(n.texts.values))
	n.functionIDs = make(renumbering, len(all))
	for i, f := range all {
		if texts[i] == none {
			continue
		}
		name, path := texts[i], n.paths.of(f.path)
		id := distinct.id([2]int32{name, path})
		if n.functionIDs[i] = id; int(id) == len(n.functions) {
			n.functions = append(n.functions, namedFunction{name: name, path: path, id: id, language: f.language, kind: f.kind})
		}
	}
}

// finish writes the two tables, and returns the profile's id for each distinct function.
func (n *naming) finish(p *format.Profile) renumbering {
	n.addScopes()
	var sorted renumbering
	p.Strings, sorted = sortStrings(n.texts.values)
	sorted.apply(n.paths, n.aliases, n.linkageNames)
	for i := range n.functions {
		f := &n.functions[i]
		f.name, f.path, f.scope, f.pkg = sorted[f.name], sorted.of(f.path), sorted.of(f.scope), sorted.of(f.pkg)
	}
	slices.SortFunc(n.functions, func(a, b namedFunction) int { return int(cmp.Or(a.name-b.name, a.path-b.path)) })

	count := len(n.functions)
	ids := make(renumbering, count)
	t := format.Functions{
		NameID: make([]int32, count), PathID: make([]int32, count), ScopeID: make([]int32, count),
		PackageID: make([]int32, count), Kind: make([]format.FunctionKind, count),
	}
	for i, f := range n.functions {
		ids[f.id] = int32(i)
		t.NameID[i], t.PathID[i], t.ScopeID[i], t.PackageID[i], t.Kind[i] = f.name, f.path, f.scope, f.pkg, f.kind
	}
	p.Functions = t
	return ids
}

func (n *naming) addScopes() {
	found := make([][2]string, len(n.functions))
	parallel.Batches(len(found), batchSize, func(lo, hi int) {
		for i, f := range n.functions[lo:hi] {
			name, path := n.texts.values[f.name], ""
			if f.path != none {
				path = n.texts.values[f.path]
			}
			scope, _ := names.Split(name)
			found[lo+i] = [2]string{valid(scope), valid(names.Package(name, path, n.languages[f.language]))}
		}
	})
	id := func(s string) int32 {
		if s == "" {
			return none
		}
		return n.texts.id(s)
	}
	for i := range n.functions {
		n.functions[i].scope, n.functions[i].pkg = id(found[i][0]), id(found[i][1])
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
