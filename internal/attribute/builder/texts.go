package builder

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/names"
)

// namesPerBatch is how many names a worker takes at a time.
const namesPerBatch = 512

// textTable holds the texts: the candidates for the profile's strings table.
// They are distinct, valid UTF-8, and do not point into the inputs.
type textTable struct {
	intern.Table[string]

	// mangled has the names as the source gave them, so that each is demangled only once.
	mangled      intern.Table[string]
	mangledTexts idMap

	size          atomic.Int64 // of the demangled names
	maxSize       int64        // or 0 for no limit
	stayedMangled atomic.Int64 // the number of names that were too long or too complex
}

// add returns the text for a string that is not a mangled name.
func (t *textTable) add(s string) int32 {
	cloneStrings(&s)
	return t.ID(s)
}

// addNames returns the texts for count names, which it gets by their index. It
// demangles all but the literals.
func (t *textTable) addNames(count int, get func(i int) (name string, literal bool)) idMap {
	known := len(t.mangled.Values)
	t.mangled.Reserve(known + count/4) // most names are repeats
	ids := make(idMap, count)
	for i := range ids {
		ids[i] = none
		if name, literal := get(i); !literal {
			ids[i] = t.mangled.ID(name)
		}
	}

	demangled := t.demangle(t.mangled.Values[known:])
	t.Reserve(2 * len(demangled)) // with room for their scopes
	for _, name := range demangled {
		t.mangledTexts = append(t.mangledTexts, t.ID(name))
	}

	t.mangledTexts.apply(ids)
	for i, id := range ids {
		if id == none {
			literal, _ := get(i)
			ids[i] = t.add(literal)
		}
	}
	return ids
}

// demangle returns the readable form of each name. It gives up once their total size is over the limit.
func (t *textTable) demangle(mangled []string) []string {
	readable := slices.Clone(mangled)
	parallel.Batches(len(mangled), namesPerBatch, func(lo, hi int) {
		sizeBefore, size := t.size.Load(), int64(0)
		for i := lo; i < hi && !t.exceedsLimit(sizeBefore+size); i++ {
			name, err := names.TryDemangle(mangled[i])
			if err != nil {
				t.stayedMangled.Add(1)
			}
			if strings.Contains(mangled[i], name) { // then it may point into the input
				name = strings.Clone(name)
			}
			readable[i] = validUTF8(name)
			size += int64(len(name))
		}
		t.size.Add(size)
	})
	return readable
}

func (t *textTable) exceedsLimit(size int64) bool { return t.maxSize > 0 && size > t.maxSize }

// overLimit reports whether demangling gave up. The texts are then of no use.
func (t *textTable) overLimit() bool { return t.exceedsLimit(t.size.Load()) }

// finish returns the used texts in order, and the new id of each. It empties the table.
func (t *textTable) finish(used []bool) ([]string, idMap) {
	sorted, ids := sortStrings(t.Values, used)
	t.Table = intern.Table[string]{}
	return sorted, ids
}

// demangleFunctions adds the names of those functions that an earlier call has not seen.
func (b *Builder) demangleFunctions(all []Function) {
	added := all[len(b.functionNames):]
	texts := b.texts.addNames(len(added), func(i int) (string, bool) {
		return added[i].Name, added[i].Kind == format.FunctionString
	})
	b.functionNames = append(b.functionNames, texts...)
}

// textIDs maps the builder's rows to their texts, or to none if the profile leaves the text out.
type textIDs struct {
	functions, aliases, paths idMap
	linkageNames              idMap // by symbol
}

// collectTexts adds the texts of all used rows to the builder's table.
func (b *Builder) collectTexts(used usage) textIDs {
	b.demangleFunctions(b.Functions)
	ids := textIDs{
		functions:    b.functionNames,
		aliases:      b.texts.addNames(len(b.aliases), func(i int) (string, bool) { return b.aliases[i].name, false }),
		paths:        make(idMap, len(b.paths.Values)),
		linkageNames: make(idMap, len(b.Symbols)),
	}
	b.texts.mangled = intern.Table[string]{} // frees its memory

	for i, a := range b.aliases {
		// An alias that demangles to the symbol's own name adds nothing.
		function := b.Frames[b.Symbols[a.symbol].Frame].Function
		if !used.symbols[a.symbol] || ids.aliases[i] == ids.functions[function] {
			ids.aliases[i] = none
		}
	}
	b.addTypeArguments(ids.functions, used.functions)
	for id, path := range b.paths.Values {
		ids.paths[id] = none
		if used.paths[id] {
			ids.paths[id] = b.texts.add(path)
		}
	}
	for id := range b.Symbols {
		ids.linkageNames[id] = none
		if b.opts.LinkageNames && used.symbols[id] {
			ids.linkageNames[id] = b.texts.add(b.Symbols[id].LinkageName)
		}
	}
	return ids
}

// usedTexts marks the texts that the profile refers to.
func usedTexts(t *textTable, functions []distinctFunction, ids textIDs) []bool {
	used := make([]bool, len(t.Values))
	mark(used, ids.paths...)
	mark(used, ids.aliases...)
	mark(used, ids.linkageNames...)
	for _, f := range functions {
		mark(used, f.name, f.scope, f.pkg)
	}
	return used
}
