package report

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/render/index"
)

// facts has each selected byte once, with its place in every view. It does not depend on what is folded.
type facts struct {
	names    intern.Table[name]
	outlines [levelCount]outline
	calls    calls
	terms    index.Table[term]
	pieces   index.Table[piece]
	rows     rows
}

// A name is a text that the page shows or searches.
type name struct {
	text string
	file int32 // another name, or None: the path of a function, or how a path is shown
}

func (f *facts) nameOf(text string) int32 { return f.names.ID(name{text, format.None}) }

func (f *facts) nameOfPath(paths *pathShortener, path string) int32 {
	return f.names.ID(name{paths.searchable(path), f.nameOf(paths.shown(path))})
}

// A level is one way to divide bytes. A view of the page nests a few of them.
type level int

const (
	byModule level = iota // with the folders of a package
	bySection
	byPath
	byScope
	byDependency
	byKeeper // each symbol is under the one that keeps it alive
	levelCount
)

var levelNames = [levelCount]string{"module", "section", "path", "scope", "dependency", "keeper"}

// An outline is the tree of one level. Parents come before their children.
type outline struct {
	nodes intern.Table[node]
}

// A node is a box of an outline.
type node struct {
	parent int32 // None for the root
	name   int32
	kind   string // a [tree.Kind] in words, or one of the constants below
}

const (
	kindDependency = "dependency"
	kindFolded     = "folded" // stands for the folded children of its parent
)

// child finds or adds a node.
func (o *outline) child(parent, name int32, kind string) int32 {
	return o.nodes.ID(node{parent, name, kind})
}

// A piece is the bytes of one function, or of none, that have the same place in every outline.
type piece struct {
	nodes [levelCount]int32
	call  int32 // the function, or None
	tone  int32 // a category of the category file or None; without such a file, a built-in one of package view
	// isBare says that the bytes are their section's own, such as those of a table of
	// headers. Their node by path, such as [headers], is only for views without sections.
	isBare  bool
	focuses uint32 // a bit for each focus of the overview that has these bytes
}

// calls is a forest. Each root is a function of one module, and each other node
// stands for all calls to one function that its parent inlines. All roots come
// first, and parents come before their children.
type calls struct {
	parent []int32 // None for a root
	name   []int32
	// movedFrom has, in a diff, the old file of each root that is now in another.
	movedFrom map[int32]int32

	children index.Map[callKey]
	roots    map[callKey]int32
}

// A callKey identifies a call by its name and its parent, or the module of a root.
type callKey struct{ within, name int32 }

func (c *calls) len() int { return len(c.parent) }

// root finds or adds the call of a function that is not inlined.
func (c *calls) root(module, name int32) int32 {
	call, ok := c.roots[callKey{module, name}]
	if !ok {
		call = c.add(format.None, name)
		c.roots[callKey{module, name}] = call
	}
	return call
}

// child finds or adds an inlined call.
func (c *calls) child(parent, name int32) int32 {
	call, ok := c.children.Get(parent, callKey{parent, name})
	if !ok {
		call = c.add(parent, name)
		c.children.Put(parent, callKey{parent, name}, call)
	}
	return call
}

func (c *calls) add(parent, name int32) int32 {
	c.parent, c.name = index.Append(c.parent, parent), index.Append(c.name, name)
	return int32(c.len() - 1)
}

// A row is the bytes of a piece that are in one call and in none that it inlines, and that have the same terms.
type row struct {
	piece int32
	call  int32 // None if the piece has no function
	terms int32 // None if there are none
}

// rows has the size of each row in each measure and build.
type rows struct {
	keys []row
	// sizes is indexed by measure, build and row. The base of a diff is the second build.
	sizes [][][]int64

	ids index.Map[row]
}

// id finds or adds a row. It leaves the sizes alone.
func (r *rows) id(key row) int32 {
	id, ok := r.ids.Get(key.call+1, key)
	if !ok {
		id = int32(len(r.keys))
		r.keys = index.Append(r.keys, key)
		r.ids.Put(key.call+1, key, id)
	}
	return id
}

// newFacts returns facts whose outlines have only their roots, which get a name.
func newFacts(subject string) *facts {
	f := &facts{calls: calls{roots: map[callKey]int32{}, movedFrom: map[int32]int32{}}}
	for l := range f.outlines {
		f.outlines[l].child(format.None, f.nameOf(subject), tree.KindRoot.String())
	}
	return f
}
