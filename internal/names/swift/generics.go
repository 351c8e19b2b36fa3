package swift

import (
	"strconv"
	"strings"
)

// parameterName calls generic parameters A, B and so on, with a number for those of an inner declaration.
func parameterName(depth, index int) string {
	const letters = 26
	name := string(rune('A' + index%letters))
	for index /= letters; index > 0; index /= letters {
		name += string(rune('A' + index%letters))
	}
	if depth > 0 {
		name += strconv.Itoa(depth)
	}
	return name
}

func (p *parser) genericParameter() string {
	switch {
	case p.accept("z"):
		return parameterName(0, 0)
	case p.accept("s"):
		return "Self"
	case p.accept("d"):
		depth := p.index() + 1
		return parameterName(depth, p.index())
	}
	return parameterName(0, p.index()+1)
}

// popAssociatedName takes the name of an associated type, and drops its protocol.
func (p *parser) popAssociatedName() string {
	p.drop(nominal)
	return p.pop(identifier).text
}

func (p *parser) popAssociatedPath() string {
	return strings.Join(p.popElements(p.popAssociatedName), ".")
}

func (p *parser) associatedType(base, path string) node {
	return p.remember(typeNamed(base + "." + path))
}

// dependentType reads the operators that start with Q: associated types, opaque types and packs.
func (p *parser) dependentType() node {
	switch c := p.next(); c {
	case 'y':
		return p.associatedType(p.genericParameter(), p.popAssociatedName())
	case 'Y':
		return p.associatedType(p.genericParameter(), p.popAssociatedPath())
	case 'z':
		return p.associatedType(parameterName(0, 0), p.popAssociatedName())
	case 'Z':
		return p.associatedType(parameterName(0, 0), p.popAssociatedPath())
	case 'a', 'x':
		name := p.popAssociatedName()
		return p.associatedType(p.popType(), name)
	case 'X':
		path := p.popAssociatedPath()
		return p.associatedType(p.popType(), path)
	case 'O':
		return madeFor(p.popContext(), "opaque result type")
	case 'o':
		p.index()
		p.popGenericArguments()
		p.pop(global)
		return p.remember(typeNamed("some"))
	case 'r', 'u':
		return typeNamed("some")
	case 'R', 'U':
		p.index()
		return typeNamed("some")
	case 'e':
		p.index()
		return typeNamed("each " + p.popType())
	case 'p':
		p.popType() // the pack that gives the count
		return typeNamed("repeat " + p.popType())
	case 'P', 'S':
		if c == 'S' {
			p.next() // whether it is passed directly
		}
		return typeNamed("Pack{" + join(p.popList(p.popType)) + "}")
	}
	return p.fail()
}

// generics reads a signature, a requirement or a retroactive conformance. None of them shows in a name.
func (p *parser) generics(c byte) node {
	switch c {
	case 'R':
		p.requirement()
		return node{kind: requirement}
	case 'g':
		p.index()
		p.pop(conformance)
		return node{kind: retroactive}
	case 'r':
		p.skipPast("l") // the number of parameters at each depth
	}
	p.dropAll(requirement)
	return node{kind: signature}
}

// requirement reads a requirement, whose letter says both what is constrained and how.
func (p *parser) requirement() {
	c := p.peek()
	if isDigit(c) || c == '_' || c == 'z' || c == 'd' { // a parameter conforms to a protocol
		p.genericParameter()
		p.popProtocol()
		return
	}
	p.next()
	isOneOf := func(letters string) bool { return strings.IndexByte(letters, c) >= 0 }
	if isOneOf("iIjJ") {
		p.index() // the protocol that it need not conform to
	}
	switch {
	case isOneOf("bhilsvV"):
		p.genericParameter()
	case isOneOf("cjmpt"):
		p.associatedType(p.genericParameter(), p.popAssociatedName())
	case isOneOf("CJMPT"):
		p.associatedType(p.genericParameter(), p.popAssociatedPath())
	case isOneOf("BILQS"):
		p.popType()
	default:
		p.fail()
	}
	switch {
	case isOneOf("pPQ"):
		p.popProtocol()
	case isOneOf("bcCBstTShV"):
		p.popType()
	case isOneOf("lmML"):
		p.layout()
	}
}

func (p *parser) layout() {
	switch p.next() {
	case 'E', 'M': // a size and an alignment
		p.index()
		p.index()
	case 'e', 'm', 'S':
		p.index()
	}
}

// conformanceArgument reads how a generic argument conforms to a protocol.
func (p *parser) conformanceArgument() node {
	popConformance := func() string { return p.pop(conformance).text }
	switch p.next() {
	case 'P', 'p':
		p.popProtocol()
		return node{kind: conformanceRef}
	case 'C':
		p.popList(popConformance)
		if !p.drop(conformanceRef) {
			p.popModule()
			p.popProtocol()
		}
		p.popType()
	case 'D':
		p.index()
		p.popProtocol()
		p.popType()
	case 'I':
		p.index()
		p.popProtocol()
		popConformance()
	case 'A':
		p.index()
		p.popProtocol()
		p.popType()
		popConformance()
	case 'O':
		p.popType()
		popConformance()
	case 'X':
		p.popList(popConformance)
	}
	return node{kind: conformance}
}
