package attribute

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/names"
)

// batchSize is how many names a worker takes at a time.
const batchSize = 512

// Symbols can share the bytes of one long name, and a short one can demangle to
// a long one, so the names together are limited by the size of the inputs.
const (
	freeNameBytes    = 128 << 20
	nameBytesPerByte = 32
)

// naming makes the tables of strings and functions from the text of a draft.
type naming struct {
	texts intern.Table[string] // valid, and independent of the inputs
	// raw has the names as they were read, so that each is demangled once.
	raw           intern.Table[string]
	rawTexts      renumbering
	functionTexts renumbering  // by the draft's function, as far as they have been read
	size          atomic.Int64 // of the demangled names
	maxSize       int64
	stayedMangled atomic.Int64 // how many are past a limit

	functions   []namedFunction // distinct
	functionIDs renumbering     // from the draft's functions to those
	// From the draft's paths, aliases and symbols to texts, or none. After finish, to the profile's strings.
	paths, aliases, linkageNames renumbering
}

// namedFunction is a distinct function. Its name, path, scope and package are texts.
type namedFunction struct {
	name, path, scope, pkg int32
	id, language           int32
	kind                   format.FunctionKind
}

// readFunctions demangles those of the draft's functions that are new since the last call.
func (n *naming) readFunctions(all []function) {
	fresh := all[len(n.functionTexts):]
	n.functionTexts = append(n.functionTexts, n.demangle(len(fresh), func(i int) (string, bool) {
		return fresh[i].name, fresh[i].kind == format.FunctionString
	})...)
}

// demangle returns the texts for a number of names. A literal is taken as it is.
func (n *naming) demangle(count int, at func(i int) (name string, literal bool)) renumbering {
	ids, first := make(renumbering, count), len(n.raw.Values)
	n.raw.Reserve(first + count/4)
	for i := range ids {
		if name, literal := at(i); !literal {
			ids[i] = n.raw.ID(name)
		}
	}
	readable := slices.Clone(n.raw.Values[first:])
	parallel.Batches(len(readable), batchSize, func(lo, hi int) {
		room, size := n.maxSize-n.size.Load(), int64(0)
		for i := lo; i < hi && size <= room; i++ {
			name, err := names.TryDemangle(readable[i])
			if err != nil {
				n.stayedMangled.Add(1)
			}
			if strings.Contains(readable[i], name) { // it may be a part of the input
				name = strings.Clone(name)
			}
			readable[i], size = valid(name), size+int64(len(name))
		}
		n.size.Add(size)
	})
	n.texts.Reserve(len(readable) * 2) // with room for their scopes
	for _, name := range readable {
		n.rawTexts = append(n.rawTexts, n.texts.ID(name))
	}
	for i, id := range ids {
		if name, literal := at(i); literal {
			ids[i] = n.copied(name)
		} else {
			ids[i] = n.rawTexts[id]
		}
	}
	return ids
}

// copied returns the text for a string that may lie in an input.
func (n *naming) copied(s string) int32 {
	own(&s)
	return n.texts.ID(s)
}

// checkSize says whether demangling had to stop.
func (n *naming) checkSize() error {
	if n.size.Load() > n.maxSize {
		return fmt.Errorf("the names come to more than the limit of %d MiB for inputs of this size", n.maxSize>>20)
	}
	return nil
}

// readRest reads all other text that the draft uses, and finds the distinct functions.
func (n *naming) readRest(d *draft, used usage) {
	n.readFunctions(d.functions)
	n.aliases = n.demangle(len(d.aliases), func(i int) (string, bool) { return d.aliases[i].name, false })
	n.raw = intern.Table[string]{}
	for i, a := range d.aliases {
		// An alias that reads like the function adds nothing.
		if !used.symbols[a.symbol] || n.aliases[i] == n.functionTexts[d.frames[d.symbols[a.symbol].frame].Function] {
			n.aliases[i] = none
		}
	}
	n.paths, n.linkageNames = make(renumbering, len(d.paths.Values)), make(renumbering, len(d.symbols))
	for i, path := range d.paths.Values {
		if n.paths[i] = none; used.paths[i] {
			n.paths[i] = n.copied(path)
		}
	}
	for i, s := range d.symbols {
		if n.linkageNames[i] = none; d.linkageNames && used.symbols[i] {
			n.linkageNames[i] = n.copied(s.linkageName)
		}
	}
	n.mergeFunctions(d.functions, used.functions)
}

// mergeFunctions makes one of the functions that have one name and file.
func (n *naming) mergeFunctions(all []function, used []bool) {
	var distinct intern.Table[[2]int32]
	distinct.Reserve(len(n.texts.Values))
	n.functions = make([]namedFunction, 0, len(n.texts.Values))
	n.functionIDs = make(renumbering, len(all))
	for i, f := range all {
		if !used[i] {
			continue
		}
		name, path := n.functionTexts[i], n.paths.of(f.path)
		id := distinct.ID([2]int32{name, path})
		if n.functionIDs[i] = id; int(id) == len(n.functions) {
			n.functions = append(n.functions, namedFunction{name: name, path: path, id: id, language: f.language, kind: f.kind})
		}
	}
}

// finish writes the two tables, and returns the profile's id for each distinct function.
func (n *naming) finish(p *format.Profile, languages []string) renumbering {
	n.addScopes(languages)
	used := make([]bool, len(n.texts.Values))
	mark(used, slices.Concat(n.paths, n.aliases, n.linkageNames)...)
	for _, f := range n.functions {
		mark(used, f.name, f.scope, f.pkg)
	}
	var sorted renumbering
	p.Strings, sorted = sortStrings(n.texts.Values, used)
	n.texts = intern.Table[string]{}
	sorted.apply(n.paths, n.aliases, n.linkageNames)
	for i := range n.functions {
		f := &n.functions[i]
		f.name, f.path, f.scope, f.pkg = sorted[f.name], sorted.of(f.path), sorted.of(f.scope), sorted.of(f.pkg)
	}
	n.functions = interval.SortedBy(n.functions, func(f *namedFunction) uint64 { return uint64(f.name) }, func(a, b *namedFunction) int { return int(a.path - b.path) })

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

func (n *naming) addScopes(languages []string) {
	found := make([][2]string, len(n.functions))
	parallel.Batches(len(found), batchSize, func(lo, hi int) {
		for i, f := range n.functions[lo:hi] {
			name, path := n.texts.Values[f.name], ""
			if f.path != none {
				path = n.texts.Values[f.path]
			}
			scope, pkg := names.Place(name, path, languages[f.language])
			found[lo+i] = [2]string{valid(scope), valid(pkg)}
		}
	})
	id := func(s string) int32 {
		if s == "" {
			return none
		}
		return n.texts.ID(s)
	}
	for i := range n.functions {
		n.functions[i].scope, n.functions[i].pkg = id(found[i][0]), id(found[i][1])
	}
}
