package tree

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// Diff returns one tree for two builds, with the old one's bytes in [Tree.Base].
// Nodes are paired as package diff pairs names, and siblings that it cannot tell
// apart, such as a function's lambdas, become one. Names are those of the new build.
func Diff(before, after *selection.Selection, by GroupBy) *Tree {
	older, newer := build(before, by, movedFolders(before.Index, after.Index)), Build(after, by)
	m := merger{
		Tree:     &Tree{Profile: after.Profile, Base: &Base{Profile: before.Profile}, labels: slices.Concat(newer.labels, older.labels)},
		children: map[edge]int32{},
		keys:     map[string]int32{},
	}
	m.add(format.None, KindRoot, newer.Ref[Root])
	intoNew := m.merge(newer, 0, nil)
	intoOld := m.merge(older, int32(len(newer.labels)), diff.MatchModules(group.ModuleNames(before.Profile), group.ModuleNames(after.Profile)))
	m.Self, m.Total, m.Leaf = m.gather(intoNew, newer.Self, newer.Leaf)
	m.Base.Self, m.Base.Total, m.Base.Leaf = m.gather(intoOld, older.Self, older.Leaf)
	return m.Tree
}

type merger struct {
	*Tree
	children map[edge]int32
	keys     map[string]int32
}

// merge adds the nodes of t that are not there yet, and returns what each became.
func (m *merger) merge(t *Tree, firstLabel int32, renamed map[string]string) []int32 {
	functions := make([]int32, t.Profile.Functions.Len()) // their keys, which start at 1
	into := make([]int32, t.Len())
	for n := int32(1); int(n) < len(into); n++ {
		kind, ref, name := t.Kind[n], t.Ref[n], t.Name(n)
		e := edge{parent: into[t.Parent[n]], kind: int32(kind)}
		switch kind {
		case KindModule, KindSection:
			if to, ok := renamed[name]; ok && kind == KindModule {
				name = to
			}
			e.key = m.key(name)
		case KindFunction, KindInlined:
			if functions[ref] == 0 {
				functions[ref] = m.key(diff.NameKey(name))
			}
			e.key = functions[ref]
		case KindFolder, KindFile:
			e.key, ref = m.key(diff.PathKey(name)), ref+firstLabel
		default:
			e.key, ref = m.key(diff.NameKey(name)), ref+firstLabel
		}
		node, ok := m.children[e]
		if !ok {
			node = m.add(e.parent, kind, ref)
			m.children[e] = node
		}
		into[n] = node
	}
	return into
}

func (m *merger) key(text string) int32 {
	id, ok := m.keys[text]
	if !ok {
		id = int32(len(m.keys) + 1)
		m.keys[text] = id
	}
	return id
}

// movedFolders returns a function that places a path of the old build among the folders of the new.
func movedFolders(before, after *selection.Index) func(path string) []string {
	paths := after.Paths()
	moves := diff.MatchPaths(before.Paths(), paths)
	byKey := map[string]string{}
	for _, path := range paths {
		for ; path != srcpath.Dir(path); path = srcpath.Dir(path) {
			key := diff.PathKey(path)
			if _, ok := byKey[key]; ok {
				break
			}
			byKey[key] = path
		}
	}
	return func(path string) []string {
		// A file that is gone stays in the nearest folder that is not.
		own := before.Folders(path)
		for dir, below := path, 0; below <= len(own) && dir != srcpath.Dir(dir); dir, below = srcpath.Dir(dir), below+1 {
			if moved, ok := byKey[moves.OldKey(dir)]; ok {
				return after.Folders(moved + path[len(dir):])
			}
		}
		return own
	}
}

// gather carries another tree's bytes and leaves over to t, given the node that each of its nodes became.
func (t *Tree) gather(into []int32, from []int64, leaves []int32) (self, total []int64, leaf []int32) {
	self = make([]int64, t.Len())
	for n, bytes := range from {
		self[into[n]] += bytes
	}
	leaf = slices.Clone(leaves)
	for i, n := range leaf {
		if n != format.None {
			leaf[i] = into[n]
		}
	}
	return self, t.totals(self), leaf
}
