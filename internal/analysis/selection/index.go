package selection

import (
	"slices"
	"sync"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/store/column"
)

// Index tests selectors and regular expressions against the ranges of a profile.
type Index struct {
	Profile *format.Profile
	Inlined bool
	Domain  format.Domain // decides the region of a section that is copied at startup

	moduleNames func() []string
	owners      func() []int32
	paths       func() []string
	root        func() string // the folder that holds the project's sources
	rootFolders func() []string
	partitions  map[group.Dimension]func() *group.Partition
	candidates  func() *candidates
	runs        func() *runs
}

// Columns is what an [Index] reads besides the modules and sections. That includes
// the columns of every dimension, because a selector can name a row of any.
var Columns = func() []column.Name {
	columns := []column.Name{
		column.Strings, column.Units, column.Aliases,
		column.RangeStack, column.RangeSymbol, column.RangeUnit, column.RangePath,
		column.StackParent, column.StackFunction, column.StackCallPath, column.SymbolFunction,
		column.FunctionName, column.FunctionPath, column.FunctionKind,
	}
	for _, d := range group.Dimensions() {
		columns = append(columns, d.Reads(true)...)
	}
	slices.Sort(columns)
	return slices.Clip(slices.Compact(columns))
}()

// NewIndex returns the index of a profile that has [Columns] loaded. It does its work when first asked.
func NewIndex(p *format.Profile, inlined bool) *Index {
	x := &Index{Profile: p, Inlined: inlined}
	x.moduleNames = sync.OnceValue(func() []string { return group.ModuleNames(p) })
	x.indexRanges()
	x.runs = sync.OnceValue(x.findRuns)
	x.owners = sync.OnceValue(x.findOwners)
	x.paths = sync.OnceValue(x.findPaths)
	x.root = sync.OnceValue(func() string { return srcpath.CommonRoot(x.paths()) })
	x.rootFolders = sync.OnceValue(func() []string { return srcpath.Split(x.root()) })
	return x
}

// indexRanges prepares the parts of the index that depend on the table of ranges.
func (x *Index) indexRanges() {
	x.candidates = sync.OnceValue(x.findCandidates)
	x.partitions = map[group.Dimension]func() *group.Partition{}
	for _, d := range group.Dimensions() {
		x.partitions[d] = sync.OnceValue(func() *group.Partition {
			return group.NewPartition(x.Profile, d, group.Options{Inlined: x.Inlined, Domain: x.Domain})
		})
	}
}

// With returns an index that shares its work with x, for the same profile with more columns loaded.
func (x *Index) With(p *format.Profile) *Index {
	shared := *x
	shared.Profile = p
	return &shared
}

func (x *Index) findOwners() []int32 {
	stacks := &x.Profile.Stacks
	owners := memory.Clone(stacks.FunctionID)
	for s, parent := range stacks.ParentID {
		switch {
		case x.Inlined:
			owners[s] = group.InlinedOwner(x.Profile, int32(s))
		case parent != format.None:
			owners[s] = owners[parent]
		}
	}
	return owners
}

// Owners returns, for each stack, the function that places its bytes: the
// outermost, or the [group.InlinedOwner] if the index is of inlined code.
func (x *Index) Owners() []int32 { return x.owners() }

// Paths returns the paths of the profile's functions and units, in order and without repeats.
// The result must not be changed.
func (x *Index) Paths() []string { return x.paths() }

func (x *Index) findPaths() []string {
	p := x.Profile
	var paths []string
	seen := make([]bool, len(p.Strings))
	for _, id := range p.Functions.PathID {
		if id != format.None && !seen[id] {
			seen[id] = true
			paths = append(paths, p.Strings[id])
		}
	}
	for _, unit := range p.Units {
		if unit.Source != "" {
			paths = append(paths, srcpath.OfUnit(unit.Source, unit.Language))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Folders returns a path's folders and file, below the sources' common root or a package cache.
func (x *Index) Folders(path string) []string {
	if short, ok := srcpath.Abbreviate(path); ok {
		return srcpath.Split(short)
	}
	return x.belowRoot(path)
}

func (x *Index) belowRoot(path string) []string {
	parts, root := srcpath.Split(path), x.rootFolders()
	if len(parts) > len(root) && slices.Equal(parts[:len(root)], root) {
		return parts[len(root):]
	}
	return parts
}

// distinctStrings returns the ids that some columns hold, in order and without repeats.
func distinctStrings(p *format.Profile, columns ...[]int32) []int32 {
	used := make([]bool, len(p.Strings))
	for _, column := range columns {
		for _, id := range column {
			if id != format.None {
				used[id] = true
			}
		}
	}
	var ids []int32
	for id := range used {
		if used[id] {
			ids = append(ids, int32(id))
		}
	}
	return ids
}

// testStrings applies a test to the strings with some ids. The results are indexed by id.
func testStrings[T comparable](p *format.Profile, ids []int32, test func(string) T) []T {
	results := make([]T, len(p.Strings))
	parallel.Batches(len(ids), 1024, func(lo, hi int) {
		for _, id := range ids[lo:hi] {
			results[id] = test(p.Strings[id])
		}
	})
	return results
}

// byAlias takes a test's result for each string, and gives each symbol a result
// that is not zero if one of its aliases has one. Read the slice with [at], since it is nil if none does.
func byAlias[T comparable](p *format.Profile, results []T) []T {
	var symbols []T
	var zero T
	for a, symbol := range p.Aliases.SymbolID {
		result := results[p.Aliases.NameID[a]]
		if result == zero {
			continue
		}
		if symbols == nil {
			symbols = make([]T, p.Symbols.Len())
		}
		symbols[symbol] = result
	}
	return symbols
}

// at returns values[id], or the zero value for None and ids past the end.
func at[T any](values []T, id int32) (value T) {
	if uint(id) < uint(len(values)) {
		return values[id]
	}
	return value
}
