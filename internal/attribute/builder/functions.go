package builder

import (
	"cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/base/radix"
	"github.com/binsize/binsize/internal/names"
)

// distinctFunction stands for all the builder's functions that have the same name and file.
type distinctFunction struct {
	name, path, scope, pkg int32 // texts; all but the name may be none
	language               int32
	kind                   format.FunctionKind
}

// mergeFunctions returns the distinct functions among the used ones, and for each function its index in that list.
//
// A constant takes its package from its users, so each module has its own. Otherwise
// a module's rows would depend on which others are in the profile.
func (b *Builder) mergeFunctions(used []bool, texts textIDs) (distinct []distinctFunction, ids idMap) {
	functions, expected := b.Functions, len(b.texts.Values)
	type key struct{ name, path, module int32 }
	var keys intern.Table[key]

	keys.Reserve(expected)
	distinct = make([]distinctFunction, 0, expected)
	ids = make(idMap, len(functions))
	var module int32
	for id, f := range functions {
		for int(module)+1 < len(b.firstFunctions) && id >= b.firstFunctions[module+1] {
			module++
		}
		if !used[id] {
			continue
		}
		k := key{name: texts.functions[id], path: texts.paths.of(f.Path)}
		if module > 0 && names.BelongsToUsers(b.texts.Values[k.name], "") {
			k.module = module
		}
		ids[id] = keys.ID(k)
		if int(ids[id]) == len(distinct) {
			distinct = append(distinct, distinctFunction{name: k.name, path: k.path, language: f.Language, kind: f.Kind})
		}
	}
	return distinct, ids
}

// addScopes sets the scope and the package of each function, and adds their texts.
func addScopes(functions []distinctFunction, texts *textTable, languages []string) {
	type place struct{ scope, pkg string }
	places := make([]place, len(functions))
	parallel.Batches(len(functions), namesPerBatch, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			f, path := &functions[i], ""
			if f.path != none {
				path = texts.Values[f.path]
			}
			scope, pkg := names.Place(texts.Values[f.name], path, languages[f.language])
			if languages[f.language] == PackedFile {
				scope, pkg = placeOfFile(path)
			}
			places[i] = place{validUTF8(scope), validUTF8(pkg)}
		}
	})
	textID := func(s string) int32 {
		if s == "" {
			return none
		}
		return texts.ID(s)
	}
	for i, p := range places {
		functions[i].scope, functions[i].pkg = textID(p.scope), textID(p.pkg)
	}
}

// functionTable returns the functions ordered by name and path, and the new id of each.
func functionTable(functions []distinctFunction, stringIDs idMap) (format.Functions, idMap) {
	n := len(functions)
	order := make([]int32, n)
	for id := range order {
		order[id] = int32(id)
	}
	order = radix.Sorted(order,
		func(id *int32) uint64 { return uint64(stringIDs[functions[*id].name]) },
		func(a, b *int32) int {
			return cmp.Compare(stringIDs.of(functions[*a].path), stringIDs.of(functions[*b].path))
		})

	ids := make(idMap, n)
	t := format.Functions{
		NameID:    make([]int32, n),
		PathID:    make([]int32, n),
		ScopeID:   make([]int32, n),
		PackageID: make([]int32, n),
		Kind:      make([]format.FunctionKind, n),
	}
	for row, id := range order {
		f := &functions[id]
		ids[id] = int32(row)
		t.NameID[row] = stringIDs[f.name]
		t.PathID[row] = stringIDs.of(f.path)
		t.ScopeID[row] = stringIDs.of(f.scope)
		t.PackageID[row] = stringIDs.of(f.pkg)
		t.Kind[row] = f.kind
	}
	return t, ids
}
