package builder

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/names"
)

// Instance is what debug info adds to the symbol of an instance of a Rust generic.
type Instance struct {
	Function  int32
	Line      int32  // where the generic is defined
	Arguments string // as in "<u8, alloc::alloc::Global>"
}

// AddInstance describes a function that has been added.
func (b *Builder) AddInstance(instance Instance) { b.instances = append(b.instances, instance) }

// addTypeArguments renames the used instances whose symbols leave out their type arguments.
func (b *Builder) addTypeArguments(functionTexts idMap, used []bool) {
	for _, instance := range b.instances {
		f := instance.Function
		if !used[f] || names.IsRustV0(b.Functions[f].Name) || b.texts.overLimit() {
			continue
		}
		name := names.WithTypeArguments(b.texts.Values[functionTexts[f]], validUTF8(instance.Arguments))
		b.texts.size.Add(int64(len(name)))
		functionTexts[f] = b.texts.ID(name)
	}
}

// genericTable returns the distinct generics, and the column that refers to
// them. symbolOrder has the builder's id for each of the profile's symbols.
func (b *Builder) genericTable(p *format.Profile, symbolOrder []int32) (table []string, ids []int32) {
	sources := slices.Repeat([]int32{none}, p.Functions.Len()) // one of the builder's functions for each that has a symbol
	for row, symbol := range symbolOrder {
		if f := p.Symbols.FunctionID[row]; p.Functions.Kind[f] != format.FunctionString {
			sources[f] = b.Frames[b.Symbols[symbol].Frame].Function
		}
	}
	generics := make([]string, len(sources))
	parallel.Batches(len(sources), namesPerBatch, func(lo, hi int) {
		for f := lo; f < hi; f++ {
			if sources[f] != none {
				generics[f] = names.GenericOfSymbol(p.Text(p.Functions.NameID[f]), b.Functions[sources[f]].Name)
			}
		}
	})
	for _, instances := range b.instancesByDefinition(p, sources, generics) {
		joinBlanketInstances(instances, generics)
	}

	var distinct intern.Table[string]
	ids = slices.Repeat([]int32{none}, len(sources))
	for f, generic := range generics {
		if generic != "" && generic != p.Text(p.Functions.NameID[f]) {
			ids[f] = distinct.ID(generic)
		}
	}
	return distinct.Values, ids
}

// rustInstance is a function of the profile that is an instance of a Rust generic.
type rustInstance struct {
	function        int
	name, arguments string
	isV0            bool
}

// definition is the place where a function is written.
type definition struct {
	file, base string
	line       int32
}

// instancesByDefinition groups the functions that are instances of Rust generics.
func (b *Builder) instancesByDefinition(p *format.Profile, sources []int32, generics []string) map[definition][]rustInstance {
	described := make(map[int32]Instance, len(b.instances))
	for _, instance := range b.instances {
		described[instance.Function] = instance
	}
	groups := map[definition][]rustInstance{}
	for f, source := range sources {
		instance, ok := described[source]
		if !ok || instance.Line == 0 {
			continue
		}
		at := definition{file: p.Text(p.Functions.PathID[f]), line: instance.Line}
		// With rust-src installed, the standard library has another folder in its own units than in the user's.
		if _, inLibrary, ok := strings.Cut(at.file, "/library/"); ok {
			at.file = inLibrary
		}
		_, at.base = names.Split(generics[f])
		groups[at] = append(groups[at], rustInstance{f, p.Text(p.Functions.NameID[f]), instance.Arguments, names.IsRustV0(b.Functions[source].Name)})
	}
	return groups
}

// joinBlanketInstances gives one generic to the instances of one definition. A v0 name has a
// type where the impl block has a parameter, so that "<&u8 as Debug>::fmt" and "<&str as
// Debug>::fmt" look unrelated. If there is a legacy name, "<&T as Debug>::fmt", they take that.
func joinBlanketInstances(instances []rustInstance, generics []string) {
	legacy, v0 := map[string]bool{}, map[string]bool{}
	var legacyName string
	for _, instance := range instances {
		if generic := generics[instance.function]; instance.isV0 {
			v0[generic] = true
		} else {
			legacy[generic], legacyName = true, generic
		}
	}
	// Several legacy names mean that a macro wrote several impl blocks here.
	if len(legacy) > 1 || len(legacy)+len(v0) < 2 {
		return
	}
	for _, instance := range instances {
		generic, possible := names.BlanketGeneric(instance.name, instance.arguments)
		switch {
		case !instance.isV0 || !possible:
		case legacyName != "":
			generics[instance.function] = legacyName
		default:
			generics[instance.function] = generic
		}
	}
}
