package report

import (
	"slices"

	"github.com/binsize/binsize/format"
)

// The page's search takes the same bytes as [selection.Index.Grep]: those with a
// function or a file in their stack that matches. A row's call and its callers have
// most of those names. The row's terms are the rest, such as aliases, and the files
// of lines that are in another file than their function.
//
// A complete list has all names, and the row's calls then don't count. That is needed if the
// calls lack the callers, or if they have the names of the new build where the base has others.

// A term is an element of a linked list of names.
type term struct {
	name int32 // None for the end of a complete list
	next int32 // the rest of the list, which is an earlier term, or None
}

// A termFinder finds the terms of one build's ranges.
type termFinder struct {
	facts   *facts
	build   *build
	owners  []int32           // the function that each stack's bytes are charged to
	aliases map[int32][]int32 // the names of each symbol's aliases
	files   map[string]int32  // the name of each path
	// needsAll marks the stacks that need a complete list.
	needsAll []bool
	// partial and complete have the two lists of each stack, or notFound.
	partial, complete []int32
}

const notFound = -2

func newTermFinder(f *facts, b *build) *termFinder {
	p := b.Profile
	t := &termFinder{
		facts:    f,
		build:    b,
		owners:   b.Owners(),
		aliases:  map[int32][]int32{},
		files:    map[string]int32{},
		needsAll: make([]bool, p.Stacks.Len()),
		partial:  slices.Repeat([]int32{notFound}, p.Stacks.Len()),
		complete: slices.Repeat([]int32{notFound}, p.Stacks.Len()),
	}
	for stack, parent := range p.Stacks.ParentID {
		function := p.Stacks.FunctionID[stack]
		isRenamed := b.pairedNames[function] != format.None && b.pairedNames[function] != f.ownName(b, function)
		t.needsAll[stack] = isRenamed || parent != format.None && (b.Inlined || t.needsAll[parent])
	}
	for i, symbol := range p.Aliases.SymbolID {
		t.aliases[symbol] = append(t.aliases[symbol], f.nameOf(p.Text(p.Aliases.NameID[i])))
	}
	return t
}

// ofRange returns the list of range i, or None if it is empty.
func (t *termFinder) ofRange(i int) int32 {
	p := t.build.Profile
	list, stack := int32(format.None), p.Ranges.StackID[i]
	ownerPath, innermostPath := int32(format.None), int32(format.None)
	if stack != format.None {
		list = t.ofStack(stack, t.needsAll[stack])
		ownerPath = p.Functions.PathID[t.owners[stack]]
		innermostPath = p.Functions.PathID[p.Stacks.FunctionID[stack]]
	}
	if p.Ranges.PathID[i] != innermostPath {
		list = t.addPath(list, p.Text(p.Ranges.PathID[i]))
	}
	if unit := p.Ranges.UnitID[i]; unit != format.None && ownerPath == format.None {
		list = t.addPath(list, p.Units[unit].Source)
	}
	for _, alias := range t.aliases[p.Ranges.SymbolID[i]] {
		list = t.add(list, alias)
	}
	return list
}

// ofStack returns the list that all ranges of a stack share.
func (t *termFinder) ofStack(stack int32, isComplete bool) int32 {
	known := t.partial
	if isComplete {
		known = t.complete
	}
	if known[stack] != notFound {
		return known[stack]
	}
	p, list := t.build.Profile, int32(format.None)
	if parent := p.Stacks.ParentID[stack]; parent != format.None {
		list = t.ofStack(parent, isComplete)
		if path := p.Stacks.CallPathID[stack]; path != p.Functions.PathID[p.Stacks.FunctionID[parent]] {
			list = t.addPath(list, p.Text(path))
		}
	} else if isComplete {
		list = t.add(list, format.None)
	}
	if isComplete {
		list = t.add(list, t.facts.ownName(t.build, p.Stacks.FunctionID[stack]))
	}
	known[stack] = list
	return list
}

// addPath returns a list with one more path, unless that is empty.
func (t *termFinder) addPath(list int32, path string) int32 {
	if path == "" {
		return list
	}
	name, ok := t.files[path]
	if !ok {
		name = t.facts.nameOfPath(t.build.paths, path)
		t.files[path] = name
	}
	return t.add(list, name)
}

func (t *termFinder) add(list, name int32) int32 { return t.facts.terms.ID(term{name, list}) }

// withoutNames returns what is left of a list without its names: the end of a complete list, or else None.
func (f *facts) withoutNames(list int32) int32 {
	terms := f.terms.Values()
	for list != format.None && terms[list].name != format.None {
		list = terms[list].next
	}
	return list
}
