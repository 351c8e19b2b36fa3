package dartsnapshot

import (
	"regexp"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// findDeclarations makes a symbol of each library, class, field, function and stub. A
// function's symbol also gets its Code and Instructions objects.
func (p *program) findDeclarations() {
	h := p.heap
	for id := range int32(len(h)) {
		if h.is(id, "Library") {
			p.declare(id, id, "library", format.FunctionObject)
		}
	}
	for id := range int32(len(h)) {
		library := h.libraryOf(id)
		switch {
		case library == none:
		case h.is(id, "Class") && h[id].name == topLevelClass:
			p.symbolOf[id] = p.symbolOf[library]
		case h.is(id, "Class"):
			p.declare(id, library, "class "+withoutPrivateKeys(h[id].name), format.FunctionObject)
		case h.is(id, "Field"):
			p.declare(id, library, h.memberName(id), format.FunctionObject)
		case h.is(id, "Function"):
			p.declare(id, library, h.memberName(id), format.FunctionCode)
		}
	}
	for id := range int32(len(h)) {
		if h.is(id, "Code") {
			p.declareCode(id)
		}
	}
}

// declare adds a symbol for an object that is declared in a library.
func (p *program) declare(id, library int32, name string, kind format.FunctionKind) {
	p.addSymbol(id, symbol{name: name, kind: kind, declared: true, home: homeIn(libraryPath(p.heap[library].name))})
}

// declareCode gives a Code object and its instructions to their function, or makes a symbol of a stub.
func (p *program) declareCode(code int32) {
	h := p.heap
	owner, instructions := h.ownerOf(code), h.follow(code, "<instructions>")
	switch {
	case h.is(owner, "Function") && p.symbolOf[owner] != none:
		p.symbolOf[code] = p.symbolOf[owner]
	case h.is(owner, "Class") && h.libraryOf(owner) != none: // a stub that allocates an instance
		p.declare(code, h.libraryOf(owner), h[code].name, format.FunctionCode)
	case h.is(owner, "Type"): // a stub that tests for a type, and belongs to the users of that type
		p.addSymbol(code, symbol{name: h[code].name, kind: format.FunctionCode})
	default: // a stub of the VM
		p.addSymbol(code, symbol{name: h[code].name, kind: format.FunctionCode, declared: true, home: home{isShared: true}})
	}
	if instructions == none || p.symbolOf[instructions] != none {
		return
	}
	p.symbolOf[instructions] = p.symbolOf[code]
	// This is the name that the AOT file's symbols and DWARF have. It is never obfuscated.
	if name := h[instructions].name; name != "" && !strings.HasPrefix(name, "Unnamed [") {
		p.symbols[p.symbolOf[code]].name = name
	}
}

// topLevelClass is the name of the class that holds a library's own functions and variables.
const topLevelClass = "::"

// ownerOf returns the object that a field, function or Code object is declared in, or none.
// If the compiler has dropped that object, a property with a colon still leads to it.
func (h heap) ownerOf(id int32) int32 { return h.follow(id, ":owner_", "owner_") }

// classOf returns the class of a field or function, or none.
func (h heap) classOf(member int32) int32 {
	owner := h.ownerOf(member)
	if h.is(owner, "PatchClass") {
		owner = h.follow(owner, "wrapped_class_", "patched_class_") // the second is its name in older releases
	}
	if !h.is(owner, "Class") {
		return none
	}
	return owner
}

// libraryOf returns the library of a class, field or function, or none.
func (h heap) libraryOf(id int32) int32 {
	if h.is(id, "Field") || h.is(id, "Function") {
		id = h.classOf(id)
	}
	if library := h.follow(id, "library_"); h.is(library, "Library") {
		return library
	}
	return none
}

// libraryPath returns the path for a library's URL, which is the one that DWARF gives.
func libraryPath(url string) string { return srcpath.Clean(url) }

// privateKey matches what makes a private name unique to its library, and a closure to its place in the source.
var privateKey = regexp.MustCompile(` ?@(\d+|<\d+>)`)

func withoutPrivateKeys(name string) string {
	if !strings.Contains(name, "@") {
		return name
	}
	return privateKey.ReplaceAllString(name, "")
}

// memberName returns the name of a field or a function, in the form that the compiler gives to instructions.
func (h heap) memberName(id int32) string {
	const maxNesting = 16
	name := plainName(h[id].name)
	for range maxNesting {
		parent := h.follow(h.follow(id, "data_"), "parent_function_")
		if !h.is(parent, "Function") || strings.HasPrefix(h[id].name, "[tear-off") {
			break
		}
		id, name = parent, plainName(h[parent].name)+"."+name
	}
	class := h.classOf(id)
	if class == none || h[class].name == topLevelClass || strings.HasPrefix(name, "new ") {
		return name
	}
	return withoutPrivateKeys(h[class].name) + "." + name
}

// plainName removes the marks with which the VM tells apart the functions that it makes for one member.
func plainName(name string) string {
	const maxLength = 1024 // many members can share one name, so this bounds the work
	name = withoutPrivateKeys(name[:min(len(name), maxLength)])
	for _, mark := range []string{"[tear-off] ", "[tear-off-extractor] ", "dyn:", "get:", "init:"} {
		name = strings.TrimPrefix(name, mark)
	}
	if property, isSetter := strings.CutPrefix(name, "set:"); isSetter {
		return property + "="
	}
	return strings.TrimSuffix(name, ".") // as in "new Object."
}
