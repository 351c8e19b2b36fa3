package lookup

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/store/column"
)

// NameColumns is what [Names] reads of a profile.
var NameColumns = slices.Concat(group.GenericColumns, []column.Name{column.Aliases, column.SymbolFunction, column.SymbolLinkageName})

// Names finds functions, data objects and literals by any name that a query or
// another tool prints for them.
type Names struct {
	profile *format.Profile
	exact   map[string][]int32
	generic func() map[string][]int32
}

// NewNames indexes the names of a profile that has [NameColumns].
func NewNames(p *format.Profile) *Names {
	n := &Names{profile: p, exact: make(map[string][]int32, p.Functions.Len())}
	add := func(name, function int32) {
		if name != format.None {
			n.exact[p.Strings[name]] = append(n.exact[p.Strings[name]], function)
		}
	}
	for function, name := range p.Functions.NameID {
		add(name, int32(function))
	}
	for alias, symbol := range p.Aliases.SymbolID {
		add(p.Aliases.NameID[alias], p.Symbols.FunctionID[symbol])
	}
	for symbol, name := range p.Symbols.LinkageNameID {
		add(name, p.Symbols.FunctionID[symbol])
	}
	n.generic = sync.OnceValue(n.indexGenerics)
	return n
}

func (n *Names) indexGenerics() map[string][]int32 {
	p := n.profile
	generics := map[string][]int32{}
	for function, kind := range p.Functions.Kind {
		if kind != format.FunctionString {
			generic := group.GenericOf(p, int32(function))
			generics[generic] = append(generics[generic], int32(function))
		}
	}
	return generics
}

// Exact returns the ids of the functions that have this very name or alias.
func (n *Names) Exact(name string) []int32 {
	return slices.Compact(slices.Sorted(slices.Values(n.exact[name])))
}

// decoration matches what tools add to a symbol's name: a version or "@plt", the
// suffix of a clone, or the aliases that top shows.
var decoration = regexp.MustCompile(`@@?[\w.]+$|(\.(cold|part|isra|constprop|lto_priv|llvm|localalias)(\.\d+)?)+$|\.\d+$| \[clone .*| = .*`)

// Find returns the ids of the functions that a name stands for. It takes the first of
// these readings that matches: [Names.Spelled], a generic, and [Names.Partial].
func (n *Names) Find(name string) []int32 {
	if functions := n.Spelled(name); len(functions) > 0 {
		return functions
	}
	if functions := n.generic()[name]; len(functions) > 0 {
		return functions
	}
	return n.Partial(name)
}

// Spelled is [Names.Exact], but also takes a name as a symbol table spells it: mangled,
// decorated, or with the underscore that Mach-O and 32-bit Windows put before C names.
func (n *Names) Spelled(name string) []int32 {
	plain := decoration.ReplaceAllString(name, "")
	for _, spelling := range []string{name, names.Demangle(name), plain, names.Demangle(plain), strings.TrimPrefix(plain, "_")} {
		if functions := n.Exact(spelling); len(functions) > 0 {
			return functions
		}
	}
	return nil
}

// Partial returns the ids of the functions with a name that may lack its scopes,
// template arguments or parameters, as in the selector "fn:".
func (n *Names) Partial(name string) []int32 {
	// The selector's test is slow, so give it a profile with only the names that have
	// the right words. It ignores the type arguments of a Go name, which are in brackets.
	beforeBrackets, _, _ := strings.Cut(name, "[")
	words := identifier.FindAllString(beforeBrackets, -1)
	candidates := new(format.Profile)
	for _, text := range n.profile.Strings {
		lacks := func(word string) bool { return !strings.Contains(text, word) }
		if !slices.ContainsFunc(words, lacks) && n.exact[text] != nil {
			candidates.Functions.NameID = append(candidates.Functions.NameID, int32(len(candidates.Strings)))
			candidates.Strings = append(candidates.Strings, text)
		}
	}
	var functions []int32
	for i, matches := range selection.NewIndex(candidates, false).Functions(name) {
		if matches {
			functions = append(functions, n.exact[candidates.Strings[i]]...)
		}
	}
	slices.Sort(functions)
	return slices.Compact(functions)
}

var identifier = regexp.MustCompile(`\w+`)
