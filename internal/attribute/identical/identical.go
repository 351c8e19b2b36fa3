// Package identical finds the functions and the read-only data that a binary holds more than once.
//
// It works as a linker's identical code folding does. Each function, variable and
// anonymous constant is an item. Two items are identical if they have the same bytes
// apart from the addresses in them, and those addresses lead to the same offsets of
// identical items. So two functions may call each other, or each have its own jump
// table, its own copy of a string or its own cold part.
//
// Each item is first reduced to a hash of its bytes and a list of the items that it
// refers to. Package partition then finds the classes. A function is not read at all if no
// other has its size, and its first and last call at the same offsets. Writable data, imports and whatever else is not an item
// is identical only to itself.
//
// # Limits
//
// Anonymous data is compared in the pieces that package constants cuts it into, so two
// copies are missed if code refers to different places within them. A number that may or
// may not be an address stays in the bytes, which can hide a copy but not invent one.
package identical

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/constants"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/base/partition"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// minData is the size below which equal data is mostly a coincidence.
const minData = 16

// Copy is one of several identical functions or pieces of data.
type Copy struct {
	references.Place
	Size uint32
	// Fold and SafeFold are as in [format.Duplicates].
	Fold, SafeFold int32
}

// Find returns the classes of identical functions and data. The result does not depend on the number of threads.
func Find(bin *objfile.Binary, metadata *objfile.Metadata, graph *references.Graph, anonymous []constants.Constant) [][]Copy {
	forms := references.NewForms(graph, metadata)
	set := newItemSet(bin, graph, forms.Whole(), anonymous)
	set.read(forms)
	classes := partition.Refine(set.keys(), set.edgesOf)

	twins := set.twins(classes)
	// A variable has an address of its own, which a linker keeps even if it merges functions.
	foldsConstants := marksConstantsFoldable(bin)
	neverFolded := func(it *item) bool {
		if it.isCode {
			return it.hasHandlers
		}
		return !graph.IsGap(it.Node) || !foldsConstants
	}
	folds := twins.fold(neverFolded)
	significant := significantAddresses(graph)
	safeFolds := twins.fold(func(it *item) bool { return neverFolded(it) || it.isCode && significant[it.Node] })

	var found [][]Copy
	for _, members := range twins.classes {
		copies := make([]Copy, len(members))
		size := twins.item(members[0]).size
		for _, member := range members {
			size = min(size, twins.item(member).size) // The rest of a longer one is padding.
		}
		if first := twins.item(members[0]); !first.isCode && (size < minData || first.isTrivial) {
			continue
		}
		for i, member := range members {
			copies[i] = Copy{Place: twins.item(member).Place, Size: size, Fold: folds[member], SafeFold: safeFolds[member]}
		}
		found = append(found, copies)
	}
	return found
}

// twinSet is the items that have at least one identical copy. Its indexes count only those.
type twinSet struct {
	set     *itemSet
	items   []int32   // the index in set of each twin
	classes [][]int32 // the twins of each class
	edges   [][]int32 // by twin: the twins that it refers to
}

// twins returns the items that share their class with another.
func (s *itemSet) twins(classOf []int32) *twinSet {
	sizes := make([]int32, len(classOf))
	for _, class := range classOf {
		sizes[class]++
	}
	t := &twinSet{set: s}
	twinOf := make([]int32, len(classOf))
	renumbered := map[int32]int{}
	for i, class := range classOf {
		twinOf[i] = format.None
		if sizes[class] == 1 {
			continue
		}
		if _, ok := renumbered[class]; !ok {
			renumbered[class] = len(t.classes)
			t.classes = append(t.classes, make([]int32, 0, sizes[class]))
		}
		twinOf[i] = int32(len(t.items))
		t.items = append(t.items, int32(i))
		t.classes[renumbered[class]] = append(t.classes[renumbered[class]], twinOf[i])
	}
	t.edges = make([][]int32, len(t.items))
	for twin, i := range t.items {
		for _, to := range s.edgesOf(i) {
			if twinOf[to] != format.None {
				t.edges[twin] = append(t.edges[twin], twinOf[to])
			}
		}
	}
	return t
}

func (t *twinSet) item(twin int32) *item { return &t.set.items[t.items[twin]] }

// fold divides the classes as a linker would that never folds some items. Two callers of
// such twins then differ too. It returns each twin's group within its class, or None if it is alone.
func (t *twinSet) fold(staysApart func(*item) bool) []int32 {
	keys := make([]uint64, len(t.items))
	for class, members := range t.classes {
		for _, twin := range members {
			keys[twin] = uint64(class)
			if staysApart(t.item(twin)) {
				keys[twin] = uint64(len(t.classes)) + uint64(twin)
			}
		}
	}
	blocks := partition.Refine(keys, func(twin int32) []int32 { return t.edges[twin] })
	sizes := make([]int32, len(blocks))
	for _, block := range blocks {
		sizes[block]++
	}
	groups := make([]int32, len(blocks))
	for _, members := range t.classes {
		numbers := map[int32]int32{}
		for _, twin := range members {
			block := blocks[twin]
			if sizes[block] == 1 {
				groups[twin] = format.None
				continue
			}
			if _, ok := numbers[block]; !ok {
				numbers[block] = int32(len(numbers))
			}
			groups[twin] = numbers[block]
		}
	}
	return groups
}
