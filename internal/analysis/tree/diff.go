package tree

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// Diff returns one tree for two builds, with the old one's bytes in [Tree.Base].
//
// Functions are paired by [diff.Pair], as in a diff by symbol. A function that
// moved to another file is therefore one node, under its new file. Names are those of the new build.
//
// In a dominator tree, a function that has another keeper than before is a node
// under each. That way, both totals of a node are its retained sizes.
func Diff(before, after *selection.Selection, by GroupBy) *Tree {
	older := &side{Tree: build(before, by, movedFolders(before.Index, after.Index))}
	newer := &side{Tree: Build(after, by)}
	pairFunctions(older, newer)
	older.firstLabel = int32(len(newer.labels))
	older.renamedModules = diff.MatchModules(before.Profile, after.Profile)
	older.renamedSections = diff.MatchSections(before.Profile, after.Profile)
	older.renamedGroups = diff.MatchDependencies(older.groupRows(), newer.groupRows())

	m := merger{
		Tree:        &Tree{Profile: after.Profile, GroupBy: by, Base: &Base{Profile: before.Profile}, labels: slices.Concat(newer.labels, older.labels)},
		children:    map[edge]int32{},
		moduleNodes: map[int32]int32{},
		inSection:   map[sectionPair]int32{},
	}
	m.modules, m.Base.modules = newer.modules, older.modules
	m.add(format.None, KindRoot, newer.Ref[Root])
	m.mergeNew(newer)
	m.mergeOld(older)
	m.Self, m.Total, m.Leaf = m.gather(newer.into, newer.Self, newer.Leaf)
	m.Base.Self, m.Base.Total, m.Base.Leaf = m.gather(older.into, older.Self, older.Leaf)
	return m.Tree
}

// A side is the tree of one build, while it is merged with the other.
type side struct {
	*Tree
	into       []int32 // for each node, the merged node; None until it has one
	pairs      []int32 // for each function that has a node, its row in the pairing
	nameKeys   []int32 // for each inlined function, its key plus one, once that is known
	firstLabel int32   // where its labels start among the merged ones

	// These have the names that the new build uses instead of those of the old.
	renamedModules, renamedSections, renamedGroups map[string]string
}

// pairFunctions sets the pairs of both sides.
func pairFunctions(sides ...*side) {
	builds := make([]diff.Build, len(sides))
	functions := make([][]int32, len(sides))
	for b, s := range sides {
		builds[b].Rows, functions[b] = s.functionRows()
		builds[b].Inventory = diff.InventoryOf(s.Profile, group.Symbol)
	}
	_, into := diff.Pair(group.Symbol, builds)
	for b, s := range sides {
		s.pairs = make([]int32, s.Profile.Functions.Len())
		for row, function := range functions[b] {
			s.pairs[function] = into[b][row]
		}
		for function, first := range group.FirstOfEach(&s.Profile.Functions) {
			s.pairs[function] = s.pairs[first]
		}
	}
}

// functionRows returns a row for each function that has a node, and the id of each.
func (t *Tree) functionRows() (rows []group.Row, functions []int32) {
	p := t.Profile
	bytes := make([]int64, p.Functions.Len())
	hasNode := make([]bool, p.Functions.Len())
	first, sizes := group.FirstOfEach(&p.Functions), t.Total
	if t.GroupBy == ByDominator {
		sizes = t.Self
	}
	for n, kind := range t.Kind {
		if kind == KindFunction {
			bytes[first[t.Ref[n]]] += sizes[n]
			hasNode[first[t.Ref[n]]] = true
		}
	}
	for f, n := range bytes {
		if hasNode[f] {
			rows = append(rows, group.Row{Name: p.Text(p.Functions.NameID[f]), Path: p.Text(p.Functions.PathID[f]), Bytes: n})
			functions = append(functions, int32(f))
		}
	}
	return rows, functions
}

// groupRows returns a row for each name of a group, such as a dependency.
func (t *Tree) groupRows() []group.Row {
	var rows []group.Row
	var names intern.Table[string]
	for n, kind := range t.Kind {
		if kind != KindGroup {
			continue
		}
		name := t.Name(int32(n))
		id := names.ID(name)
		if int(id) == len(rows) {
			rows = append(rows, group.Row{Name: name})
		}
		rows[id].Bytes += t.Total[n]
	}
	return rows
}

func (s *side) start() {
	s.into = slices.Repeat([]int32{format.None}, s.Len())
	s.into[Root] = Root
	s.nameKeys = make([]int32, s.Profile.Functions.Len())
}

// canMove reports whether node n is paired with a node at another place, if the new build has none at the same.
func (s *side) canMove(n int32) bool { return s.Kind[n] == KindFunction && s.GroupBy != ByDominator }

// section returns the section node above a function's node.
func (s *side) section(n int32) int32 {
	for s.Kind[n] != KindSection {
		n = s.Parent[n]
	}
	return n
}

// A sectionPair is a paired function within a merged section.
type sectionPair struct{ section, pair int32 }

type merger struct {
	*Tree
	children    map[edge]int32
	inSection   map[sectionPair]int32 // the first node of each function of the new build
	moduleNodes map[int32]int32       // the node of each module of the new build, by its key
	keys        intern.Table[string]
}

func (m *merger) mergeNew(s *side) {
	s.start()
	for n := int32(1); int(n) < s.Len(); n++ {
		node := m.place(s, n)
		if s.Kind[n] == KindModule {
			m.moduleNodes[m.edgeTo(s, n, Root).key] = node
		}
		if !s.canMove(n) {
			continue
		}
		key := sectionPair{s.into[s.section(n)], s.pairs[s.Ref[n]]}
		if _, ok := m.inSection[key]; !ok {
			m.inSection[key] = node
		}
	}
}

// mergeOld adds only the nodes that have bytes of their own, and their ancestors,
// so a file whose functions have all moved leaves no empty node behind.
func (m *merger) mergeOld(s *side) {
	s.start()
	for n := int32(1); int(n) < s.Len(); n++ {
		if s.Kind[n] == KindModule { // its folder may have been renamed
			if node, ok := m.moduleNodes[m.edgeTo(s, n, Root).key]; ok {
				s.into[n] = node
			}
		}
		if s.canMove(n) {
			s.into[n] = m.counterpart(s, n)
		}
		if s.Self[n] != 0 {
			m.place(s, n)
		}
	}
}

// counterpart returns the node that an old function has in the new build, or None.
// A function without a file of its own can be under several, and then keeps its place if it can.
func (m *merger) counterpart(s *side, n int32) int32 {
	if node := m.find(s, n); node != format.None {
		return node
	}
	if node, ok := m.inSection[sectionPair{m.find(s, s.section(n)), s.pairs[s.Ref[n]]}]; ok {
		return node
	}
	return format.None
}

// find returns the merged node that has the same place as node n, or None.
func (m *merger) find(s *side, n int32) int32 {
	if s.into[n] != format.None {
		return s.into[n]
	}
	node, ok := m.children[m.edgeTo(s, n, m.find(s, s.Parent[n]))]
	if !ok {
		return format.None
	}
	s.into[n] = node
	return node
}

// place is [merger.find], but adds the node and its ancestors if they are missing.
func (m *merger) place(s *side, n int32) int32 {
	if s.into[n] != format.None {
		return s.into[n]
	}
	e := m.edgeTo(s, n, m.place(s, s.Parent[n]))
	node, ok := m.children[e]
	if !ok {
		ref := s.Ref[n]
		if s.Kind[n].hasLabel() {
			ref += s.firstLabel
		}
		node = m.add(e.parent, s.Kind[n], ref)
		m.children[e] = node
	}
	s.into[n] = node
	return node
}

// edgeTo returns what node n is known by below a merged parent.
func (m *merger) edgeTo(s *side, n, parent int32) edge {
	kind, ref := s.Kind[n], s.Ref[n]
	e := edge{parent: parent, kind: int32(kind)}
	switch kind {
	case KindModule:
		e.key = m.keys.ID(cmp.Or(s.renamedModules[s.Name(n)], s.Name(n)))
	case KindPackageFolder:
		e.key = m.keys.ID(s.Name(n))
	case KindSection:
		e.key = m.keys.ID(cmp.Or(s.renamedSections[s.Name(n)], s.Name(n)))
	case KindFunction:
		e.key = s.pairs[ref]
	case KindInlined:
		if s.nameKeys[ref] == 0 {
			s.nameKeys[ref] = m.keys.ID(diff.NameKey(s.Name(n))) + 1
		}
		e.key = s.nameKeys[ref]
	case KindFolder, KindFile:
		e.key = m.keys.ID(diff.PathKey(s.Name(n)))
	case KindGroup:
		e.key = m.keys.ID(cmp.Or(s.renamedGroups[s.Name(n)], s.Name(n)))
	default:
		e.key = m.keys.ID(diff.NameKey(s.Name(n)))
	}
	return e
}

// movedFolders returns a function that places a path of the old build among the folders of the new.
func movedFolders(before, after *selection.Index) func(path string) []string {
	moves := diff.MatchPaths(before.Paths(), after.Paths())
	newByKey := map[string]string{} // every file and folder of the new build
	for _, path := range after.Paths() {
		for ; path != srcpath.Dir(path); path = srcpath.Dir(path) {
			key := diff.PathKey(path)
			if _, ok := newByKey[key]; ok {
				break
			}
			newByKey[key] = path
		}
	}
	return func(path string) []string {
		// A file that is gone stays below the nearest folder that the new build still has.
		own := before.Folders(path)
		dir := path
		for range len(own) + 1 {
			if dir == srcpath.Dir(dir) {
				break
			}
			if moved, ok := newByKey[moves.OldKey(dir)]; ok {
				return after.Folders(moved + path[len(dir):])
			}
			dir = srcpath.Dir(dir)
		}
		return own
	}
}

// gather carries another tree's bytes and leaves over to t, given the node that each of its nodes became.
func (t *Tree) gather(into []int32, from []int64, leaves []int32) (self, total []int64, leaf []int32) {
	self = make([]int64, t.Len())
	for n, bytes := range from {
		if bytes != 0 {
			self[into[n]] += bytes
		}
	}
	leaf = slices.Clone(leaves)
	for i, n := range leaf {
		if n != format.None {
			leaf[i] = into[n]
		}
	}
	return self, t.totals(self), leaf
}
