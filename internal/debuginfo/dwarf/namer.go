package dwarf

import (
	"cmp"
	"fmt"
	"strings"
)

// These bound a name that is built from types, which can double at each level.
const (
	maxNameLength = 1 << 14
	maxNameDepth  = 128
)

var errNameTruncated = fmt.Errorf("names that are built from types are truncated at the limit of %d KiB or %d levels", maxNameLength>>10, maxNameDepth)

// namer builds the qualified name of what has no linkage name, from its scopes
// and parameter types. It spells them as a demangler would, so that the name
// equals that of a symbol for the same function as often as it can.
type namer struct {
	// These cache names by entry. A name that is still being built is "", which detects cycles.
	scopes, types map[ref]string
	depth         int
}

func newNamer() namer { return namer{scopes: map[ref]string{}, types: map[ref]string{}} }

func (n *namer) reset() {
	clear(n.scopes)
	clear(n.types)
}

func (n *namer) qualify(decl *declaration, language string) string {
	switch language {
	case "c++", "objective-c++":
		// The linkage name of an external function is missing only if it is extern "C".
		if decl.external && !n.isMember(decl.root) && !strings.HasSuffix(decl.name, ">") {
			return decl.name
		}
		return n.scope(decl.root)
	case "rust":
		return n.prefix(decl.root, "") + decl.name
	}
	return decl.name
}

func (n *namer) isMember(r ref) bool {
	var e entry
	return e.load(parent(r)) && e.tag.isClass()
}

// cached returns the name that build gives for the entry r, building it once.
// It returns "?" for an entry that is unreadable or refers to itself.
func (n *namer) cached(names map[ref]string, r ref, build func(*entry) string) string {
	if name, ok := names[r]; ok {
		return cmp.Or(name, "?")
	}
	if n.depth > maxNameDepth {
		r.unit.file.warn(errNameTruncated)
		return "?"
	}
	names[r] = ""
	name := "?"
	var e entry
	if e.load(r) {
		n.depth++
		name = cmp.Or(build(&e), name)
		n.depth--
	}
	if len(name) > maxNameLength {
		r.unit.file.warn(errNameTruncated)
		name = name[:maxNameLength] + "..."
	}
	names[r] = name
	return name
}

// prefix returns the scopes around r, each followed by "::".
// The entry's own name is used to recognise a lambda.
func (n *namer) prefix(r ref, name string) string {
	var e entry
	for r = parent(r); e.load(r); r = parent(r) {
		if e.tag.isClass() && isCallOperator(name) && !e.has.has(atName) && !e.has.has(atOrigin) {
			return n.prefix(r, "") + "{lambda}::"
		}
		if e.tag == tagNamespace || e.tag == tagSubprogram || e.tag.isClass() {
			return n.scope(r) + "::"
		}
	}
	return ""
}

func isCallOperator(name string) bool {
	return strings.HasPrefix(name, "operator()") || strings.HasSuffix(name, "<lambda>") || name == "_FUN"
}

// scope returns the qualified name of a namespace, class, function or variable.
func (n *namer) scope(r ref) string {
	return n.cached(n.scopes, r, func(e *entry) string {
		if origin := e.follow(atOrigin); origin.unit != nil {
			return n.scope(origin)
		}
		name := e.text(atName)
		prefix := n.prefix(r, name)
		switch {
		case e.tag == tagSubprogram && e.unit.language != "rust" && e.unit.abbrevs.hasTypes:
			if name == "main" && prefix == "" {
				return name
			}
			return prefix + name + n.parameters(e)
		case name != "":
			return prefix + name
		case e.tag == tagNamespace:
			return prefix + "(anonymous namespace)"
		}
		return prefix + "{unnamed type}"
	})
}

// parameters returns the parameter list of a function or function type, and a method's const.
func (n *namer) parameters(e *entry) string {
	var list []string
	qualifier := ""
	add := func(p *entry) {
		switch {
		case p.tag == tagEllipsis:
			list = append(list, "...")
		case p.tag != tagFormalParameter:
		case p.number(atArtificial) == 0:
			list = append(list, n.valueType(p))
		case pointsToConst(p.follow(atType)):
			qualifier = " const"
		}
	}
	for child := range e.childEntries {
		add(child)
		if child.tag == tagParameterPack {
			for packed := range child.childEntries {
				add(packed)
			}
		}
	}
	return "(" + strings.Join(list, ", ") + ")" + qualifier
}

// pointsToConst reports whether the type of a "this" parameter is a pointer to const.
func pointsToConst(r ref) bool {
	var e entry
	if e.load(r) && e.tag == tagConst {
		r = e.follow(atType)
	}
	return e.load(r) && e.tag == tagPointer && e.load(e.follow(atType)) && e.tag == tagConst
}

// valueType returns a parameter's type without its top-level const, which is not part of a signature.
func (n *namer) valueType(p *entry) string {
	return strings.TrimSuffix(n.typeName(p.follow(atType)), " const")
}

// baseTypes maps GCC's spelling of a type to a demangler's.
var baseTypes = map[string]string{
	"short int": "short", "short unsigned int": "unsigned short",
	"long int": "long", "long unsigned int": "unsigned long",
	"long long int": "long long", "long long unsigned int": "unsigned long long",
	"__int128 unsigned": "unsigned __int128",
}

var typeSuffixes = map[tag]string{
	tagPointer: "*", tagReference: "&", tagRvalueReference: "&&",
	tagConst: " const", tagVolatile: " volatile", tagRestrict: "", tagAtomic: "", tagArray: " []",
}

func (n *namer) typeName(r ref) string {
	if r.unit == nil {
		return "void"
	}
	return n.cached(n.types, r, func(e *entry) string {
		inner := e.follow(atType)
		var target entry
		if suffix, ok := typeSuffixes[e.tag]; ok {
			if target.load(inner) && target.tag == tagSubroutineType {
				return n.typeName(target.follow(atType)) + " (" + suffix + ")" + n.parameters(&target)
			}
			return n.typeName(inner) + suffix
		}
		switch {
		case e.tag == tagTypedef && (!target.load(inner) || !target.tag.isClass() || target.has.has(atName)):
			return n.typeName(inner)
		case e.tag == tagTypedef, e.tag.isClass(): // an unnamed class takes the name of its typedef
			return n.scope(r)
		case e.tag == tagSubroutineType:
			return n.typeName(inner) + " " + n.parameters(e)
		case e.tag == tagMemberPointer:
			return n.typeName(inner) + " " + n.typeName(e.follow(atContainingType)) + "::*"
		}
		name := e.text(atName)
		return cmp.Or(baseTypes[name], name)
	})
}
