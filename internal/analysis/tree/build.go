package tree

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/memory"
)

// Build arranges a selection as a tree. If the selection has Inlined set, each byte is directly
// under its innermost function, and there are no nodes for inlined calls.
//
// The profile must have [GroupBy.Columns] loaded, and the selection must pass [GroupBy.Check].
func Build(s *selection.Selection, by GroupBy) *Tree { return build(s, by, s.Folders) }

func build(s *selection.Selection, by GroupBy, folders func(path string) []string) *Tree {
	p := s.Profile
	b := builder{
		Tree:        &Tree{Profile: p, GroupBy: by, Leaf: memory.Zeros[int32](len(s.Bytes)), modules: group.ModuleNames(p)},
		moduleNodes: make([]int32, len(p.Modules)),
		folders:     folders,
		grouping:    groupings[by],
		unlisted:    map[edge]int32{},
		branches:    map[branch]int32{},
		stacks:      memory.Zeros[placed](p.Stacks.Len()),
	}
	b.reserve(s)
	b.add(format.None, KindRoot, b.texts.ID("[all]"))
	if by == ByDominator {
		b.placeByDominator(s)
	} else {
		b.placeBySection(s)
	}
	b.Total, b.labels = b.totals(b.Self), b.texts.Values
	return b.Tree
}

// placeBySection puts each range under its section. The grouping adds the levels below that.
func (b *builder) placeBySection(s *selection.Selection) {
	r, owners := &b.Profile.Ranges, s.Owners()
	last, top := owner{section: format.None}, int32(Root)
	dependencyOf := func(int) string { return "" }
	if b.GroupBy == ByDependency {
		dependencyOf = group.Namer(b.Profile, group.Dependency, group.Options{Inlined: s.Inlined})
	}
	for i, bytes := range s.Bytes {
		if bytes == 0 {
			b.Leaf[i] = format.None
			continue
		}
		stack := r.StackID[i]
		o := owner{r.SectionID[i], format.None, r.UnitID[i], r.Kind[i], dependencyOf(i)}
		if stack != format.None {
			o.function = owners[stack]
		}
		if o != last {
			last, top = o, b.place(o, i)
		}
		leaf := top
		if stack != format.None && !s.Inlined {
			leaf = b.call(top, stack)
		}
		b.Leaf[i] = leaf
		b.Self[leaf] += bytes
	}
}

type builder struct {
	*Tree
	texts       intern.Table[string] // the labels
	folders     func(path string) []string
	grouping    grouping
	links       []links
	unlisted    map[edge]int32
	branches    map[branch]int32
	stacks      []placed
	moduleNodes []int32 // Root for a module that has no node yet
}

// reserve makes room for as many nodes as are likely, since growing would copy them all several times.
func (b *builder) reserve(s *selection.Selection) {
	n := 1
	for _, bytes := range s.Bytes {
		if bytes != 0 {
			n++
		}
	}
	n = min(n, s.Profile.Stacks.Len()+4*s.Profile.Symbols.Len()+1)
	b.Parent = memory.Make[int32](0, n)
	b.Kind = memory.Make[Kind](0, n)
	b.Ref = memory.Make[int32](0, n)
	b.Self = memory.Make[int64](0, n)
	b.links = memory.Make[links](1, n)
}

// An owner is all that decides a range's place, down to its function.
type owner struct {
	section, function, unit int32
	kind                    format.RangeKind
	dependency              string // empty unless the tree is by dependency
}

// links keeps the first few children of each node in a linked list, which ends at Root.
type links struct{ child, sibling int32 }

// An edge identifies one child of a parent.
type edge struct{ parent, kind, key int32 }

// A branch is a path or scope within a section.
type branch struct {
	section int32
	text    string
}

// placed caches the node of a stack. It holds only below top, the node of the stack's outermost function.
type placed struct{ top, node int32 }

// place returns the node of the function of range i, or of its bytes if it has none.
func (b *builder) place(o owner, i int) int32 {
	p := b.Profile
	if b.isPlainFile(o.section) {
		return b.moduleOf(o.section)
	}
	section := b.child(b.moduleOf(o.section), KindSection, o.section)
	sectionKind := p.Sections[o.section].Kind
	switch {
	case o.function != format.None:
		return b.child(b.grouping.parent(b, section, o), KindFunction, o.function)
	case o.kind == format.RangePadding && sectionKind == format.SectionPadding,
		o.kind == format.RangeHeaders && sectionKind == format.SectionHeaders:
		return section // a child would only repeat its name
	}
	return b.grouping.ownerless(b, section, o, i)
}

// call returns the node of a stack whose outermost function has the node top.
func (b *builder) call(top, stack int32) int32 {
	parent := b.Profile.Stacks.ParentID[stack]
	if parent == format.None {
		return top
	}
	if b.stacks[stack].top != top {
		b.stacks[stack] = placed{top, b.child(b.call(top, parent), KindInlined, b.Profile.Stacks.FunctionID[stack])}
	}
	return b.stacks[stack].node
}

// listed is how many children of a node are kept in a list; any more go into a map.
// Most nodes have fewer, and walking their list is faster than a cache miss in a large map.
const listed = 8

// child finds or adds a node.
func (b *builder) child(parent int32, kind Kind, ref int32) int32 {
	inList := 0
	for n := b.links[parent].child; n != Root; n = b.links[n].sibling {
		if b.Ref[n] == ref && b.Kind[n] == kind {
			return n
		}
		inList++
	}
	node := int32(b.Len())
	if inList < listed {
		b.links = append(b.links, links{sibling: b.links[parent].child})
		b.links[parent].child = node
		return b.add(parent, kind, ref)
	}
	key := edge{parent, int32(kind), ref}
	if known, ok := b.unlisted[key]; ok {
		return known
	}
	b.unlisted[key] = node
	b.links = append(b.links, links{})
	return b.add(parent, kind, ref)
}

func (t *Tree) add(parent int32, kind Kind, ref int32) int32 {
	t.Parent = append(t.Parent, parent)
	t.Kind = append(t.Kind, kind)
	t.Ref = append(t.Ref, ref)
	t.Self = append(t.Self, 0)
	return int32(t.Len() - 1)
}
