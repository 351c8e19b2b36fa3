package dartsnapshot

import (
	"iter"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/literal"
	"github.com/binsize/binsize/internal/names"
)

// program is the objects of a snapshot, divided into symbols.
type program struct {
	heap     heap
	symbols  []symbol
	symbolOf []int32 // by object; none for a table and for an object that is empty
	// tables has the objects that list the parts of the whole program. An object is not theirs for being listed.
	tables map[int32]section
}

// symbol is an object, together with the objects that only it leads to.
type symbol struct {
	name     string
	kind     format.FunctionKind
	declared bool // its home is where it is declared, whoever uses it
	home     home
}

// home is the smallest part of the program that holds all users of a symbol. The zero value means that it has no users.
type home struct {
	library  string // empty if there are several
	pkg      string // empty if there are several
	isShared bool   // there are several packages
}

func homeIn(library string) home { return home{library: library, pkg: names.DartPackage(library)} }

// join returns the smallest home that holds both.
func (h home) join(other home) home {
	switch {
	case h == home{}:
		return other
	case h == other, other == home{}:
		return h
	case h.pkg == other.pkg && h.pkg != "":
		return home{pkg: h.pkg}
	}
	return home{isShared: true}
}

// path returns the file to list a symbol under, or "".
func (h home) path() string {
	if h.library == "" && h.pkg != "" {
		return h.pkg + "/<package>"
	}
	return h.library
}

func newProgram(h heap) *program {
	p := &program{heap: h, symbolOf: make([]int32, len(h)), tables: findTables(h)}
	for id := range p.symbolOf {
		p.symbolOf[id] = none
	}
	p.findDeclarations()
	p.divide()
	p.findHomes()
	return p
}

func (p *program) addSymbol(id int32, s symbol) {
	p.symbolOf[id] = int32(len(p.symbols))
	p.symbols = append(p.symbols, s)
}

// findTables returns the objects that list the parts of the whole program, with the section for each.
func findTables(h heap) map[int32]section {
	tables := map[int32]section{}
	for _, e := range h[root].edges {
		switch e.property {
		case "global_object_pool_":
			tables[e.to] = objectPool
		case "<instructions-table-rodata>":
			tables[e.to] = instructionsTable
		}
	}
	for id := range int32(len(h)) {
		switch h[id].typ {
		case "DispatchTable":
			tables[id] = dispatchTable
			for _, e := range h[id].edges {
				if h.is(e.to, "Array") { // of the entries
					tables[e.to] = dispatchTable
				}
			}
		case "(RO) Image", "(RO) InstructionsSection", "Symbols":
			tables[id] = metadata
		}
	}
	tables[root] = metadata
	return tables
}

// counts reports whether an object takes part in a symbol. Tables do not, and neither do null, small integers and the like.
func (p *program) counts(id int32) bool {
	_, isTable := p.tables[id]
	return !isTable && (p.heap[id].size > 0 || len(p.heap[id].edges) > 0)
}

// uses yields the objects that an object refers to, as far as both count.
func (p *program) uses(id int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		if !p.counts(id) {
			return
		}
		for _, e := range p.heap[id].edges {
			if e.to != id && p.counts(e.to) && !yield(e.to) {
				return
			}
		}
	}
}

// divide puts each object that is no declaration in the symbol of all its users. An object
// whose users are in several symbols, or that has none, starts a symbol of its own.
//
// It visits the objects in topological order, so that the users of each are known by then.
// Where a cycle prevents that, one of its objects starts a symbol.
func (p *program) divide() {
	waiting := make([]int32, len(p.heap)) // how many users of an object have not been visited
	users := make([]int32, len(p.heap))   // the symbol of those that have been, or none
	for id := range int32(len(p.heap)) {
		users[id] = none
		for to := range p.uses(id) {
			waiting[to]++
		}
	}
	rootNames := map[int32]string{}
	for _, e := range p.heap[root].edges {
		rootNames[e.to] = e.property
	}

	var ready []int32
	start := func(id int32) {
		p.addSymbol(id, p.heap.undeclared(id, rootNames[id]))
		ready = append(ready, id)
	}
	visitReady := func() {
		for len(ready) > 0 {
			id := ready[len(ready)-1]
			ready = ready[:len(ready)-1]
			for to := range p.uses(id) {
				if p.symbolOf[to] != none {
					continue
				}
				if users[to] != none && users[to] != p.symbolOf[id] {
					start(to)
					continue
				}
				users[to] = p.symbolOf[id]
				waiting[to]--
				if waiting[to] == 0 {
					p.symbolOf[to] = users[to]
					ready = append(ready, to)
				}
			}
		}
	}

	for id := range int32(len(p.heap)) {
		if p.symbolOf[id] != none {
			ready = append(ready, id)
		} else if p.counts(id) && waiting[id] == 0 {
			start(id)
		}
	}
	visitReady()
	// Enter each cycle at an object that has a known user, if there is one.
	for _, needsUser := range []bool{true, false} {
		for id := range int32(len(p.heap)) {
			if p.symbolOf[id] == none && p.counts(id) && (users[id] != none || !needsUser) {
				start(id)
				visitReady()
			}
		}
	}
}

// undeclared returns the symbol for an object that is no declaration. The root
// may have a name for it, such as "libraries_".
func (h heap) undeclared(id int32, rootName string) symbol {
	o := &h[id]
	class, function := h.follow(id, "<class>"), h.follow(id, "function_")
	switch {
	case o.isString():
		return symbol{name: literal.Name([]byte(o.name)), kind: format.FunctionString}
	case o.typ == "Closure" && h.is(function, "Function"):
		return symbol{name: "closure " + h.memberName(function), kind: format.FunctionObject}
	case class != none:
		return symbol{name: "const " + plainName(h[class].name), kind: format.FunctionObject}
	case strings.HasSuffix(rootName, "_"):
		return symbol{name: "VM " + strings.TrimSuffix(rootName, "_"), kind: format.FunctionObject}
	}
	return symbol{name: "VM " + strings.TrimPrefix(o.typ, readOnly), kind: format.FunctionObject}
}

const readOnly = "(RO) "

func (o *object) isString() bool { return strings.HasSuffix(o.typ, "String") }

// findHomes gives each symbol that is no declaration the home of its users.
func (p *program) findHomes() {
	used := make([][]int32, len(p.symbols))
	for id, from := range p.symbolOf {
		for to := range p.uses(int32(id)) {
			if s := p.symbolOf[to]; s != from && !p.symbols[s].declared {
				used[from] = append(used[from], s)
			}
		}
	}
	var pending []int32
	for id := range p.symbols {
		if p.symbols[id].declared {
			pending = append(pending, int32(id))
		}
	}
	// A home changes at most three times.
	for len(pending) > 0 {
		from := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, to := range used[from] {
			s := &p.symbols[to]
			if joined := s.home.join(p.symbols[from].home); joined != s.home {
				s.home = joined
				pending = append(pending, to)
			}
		}
	}
}
