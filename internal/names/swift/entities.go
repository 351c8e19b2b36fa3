package swift

import (
	"cmp"
	"slices"
	"strconv"
)

func (p *parser) popModule() node { return moduleNamed(p.pop(module | identifier).text) }

// popContext takes what a declaration is in.
func (p *parser) popContext() node {
	if n, ok := p.popIf(nominal | extension | entity); ok {
		return n
	}
	return p.popModule()
}

// extendedIn returns a type as the context of what a module adds to it.
func extendedIn(module string, extended node) node {
	text := extended.text
	if extended.module != module {
		text = module + ".(extension of " + text + ")"
	}
	return node{kind: extension, text: text, module: module}
}

// memberOf returns an entity in a context.
func memberOf(context node, member, suffix string) node {
	return node{kind: entity, text: context.text + "." + member, module: context.module, member: member, suffix: suffix}
}

// declaration reads an operator that makes an entity or an extension.
func (p *parser) declaration(c byte) node {
	switch c {
	case 'E':
		p.drop(signature)
		in := p.popModule()
		return extendedIn(in.module, p.pop(nominal))
	case 'Z': // static
		return p.pop(entity)
	case 'F':
		p.drop(signature)
		function := p.popFunction()
		parameters := p.popParameters(function)
		name := p.pop(declName).text
		return memberOf(p.popContext(), name+parameters, function.suffix)
	case 'v':
		variable := p.pop(anyType)
		p.popParameters(variable)
		name := p.pop(declName).text
		return memberOf(p.popContext(), name+p.accessor(), " : "+variable.text)
	case 'i':
		p.drop(discriminator)
		function := p.pop(otherType)
		parameters := p.popParameters(function)
		return memberOf(p.popContext(), "subscript"+parameters+p.accessor(), function.suffix)
	}
	return p.implicitFunction()
}

// popParameters takes the labels of a function's parameters, and returns the parameters with them.
func (p *parser) popParameters(function node) string {
	parameters := slices.Clone(function.elements)
	if !p.drop(emptyList) && function.isFunction {
		for i := range slices.Backward(parameters) {
			parameters[i] = cmp.Or(p.pop(identifier|firstElement).text, "_") + ": " + parameters[i]
		}
	}
	return "(" + join(parameters) + ")"
}

var accessors = map[byte]string{
	'p': "", // the variable itself
	'g': ".getter", 'G': ".getter", 's': ".setter", 'm': ".materializeForSet", 'w': ".willSet", 'W': ".didSet", 'r': ".read", 'y': ".read",
	'M': ".modify", 'x': ".modify", 'i': ".init", 'b': ".borrow", 'z': ".mutate", 'a': ".unsafeMutableAddressor", 'l': ".unsafeAddressor",
}

func (p *parser) accessor() string {
	c := p.next()
	name, ok := accessors[c]
	if !ok {
		p.fail()
	}
	if c == 'a' || c == 'l' {
		p.next() // who owns the address
	}
	return name
}

// IsPartOfVariable reports whether a part of a name is one that follows a variable's own: an accessor or an initializer.
func IsPartOfVariable(part string) bool {
	for _, accessor := range accessors {
		if accessor != "" && accessor[1:] == part {
			return true
		}
	}
	return slices.ContainsFunc([]byte("iPFW"), func(c byte) bool { return untypedFunctions[c] == part })
}

// untypedFunctions are the functions that a context has at most one of.
var untypedFunctions = map[byte]string{
	'D': "__deallocating_deinit()", 'Z': "__isolated_deallocating_deinit()", 'd': "deinit()",
	'E': "__ivar_destroyer()", 'e': "__ivar_initializer()",
	'i': "initial value", 'P': "property wrapper initializer", 'F': "init accessor", 'W': "init from projected value",
}

// implicitFunction reads the operators that start with f, which make the functions that have no name in the source.
func (p *parser) implicitFunction() node {
	numbered := func(what string) string { return what + " #" + strconv.Itoa(p.index()+1) }
	switch c := p.next(); c {
	case 'C', 'c':
		p.drop(discriminator)
		function := p.pop(otherType)
		name := "init" + p.popParameters(function)
		// A class has both. The initializer of any other type is mangled as an allocating one.
		if c == 'c' {
			return memberOf(p.popContext(), name, function.suffix+" [initializing]")
		}
		return memberOf(p.popContext(), name, function.suffix)
	case 'U', 'u':
		name := numbered("closure")
		if c == 'u' {
			name = "implicit " + name
		}
		p.drop(anyType)
		return memberOf(p.popContext(), name, "")
	case 'A':
		name := numbered("default argument")
		return memberOf(p.popContext(), name, "")
	case 'M':
		return p.macroExpansion()
	default:
		name, ok := untypedFunctions[c]
		if !ok {
			return p.fail()
		}
		return memberOf(p.popContext(), name, "")
	}
}

func (p *parser) macroExpansion() node {
	role := p.next()
	if role == 'X' { // the file, line and column of an expansion
		p.index()
		p.index()
		p.pop(identifier)
		in := p.popModule()
		return extendedIn(in.module, in)
	}
	macro := p.pop(identifier).text
	switch role {
	case 'f':
		p.drop(discriminator)
	case 'u':
	default: // it is attached to a declaration
		p.pop(declName)
	}
	return memberOf(p.popContext(), macro+" expansion #"+strconv.Itoa(p.index()+1), "")
}
