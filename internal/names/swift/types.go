package swift

import (
	"slices"
	"strconv"
	"strings"
)

func typeNamed(text string) node { return node{kind: otherType, text: text} }

func join(texts []string) string { return strings.Join(texts, ", ") }

func (p *parser) popType() string { return p.pop(anyType).text }

// typeOperator reads an operator that makes a type, or a part of one.
func (p *parser) typeOperator(c byte) node {
	switch c {
	case 's':
		return moduleNamed(standardModule)
	case 'C', 'O', 'P', 'V', 'a':
		return p.remember(p.popNominal())
	case 'G':
		arguments := p.popGenericArguments()
		n := p.pop(nominal)
		n.text += "<" + join(arguments) + ">"
		return p.remember(n)
	case 'B':
		return p.builtin()
	case 'c':
		return p.popFunction()
	case 'I':
		return p.loweredFunction()
	case 'K':
		return node{kind: effect, text: " throws"}
	case 'Y':
		return p.annotation()
	case 't':
		return p.popTuple()
	case 'p':
		return p.popExistential()
	case 'm':
		return typeNamed(p.popType() + ".Type")
	case 'z':
		return typeNamed("inout " + p.popType())
	case 'h', 'n': // a parameter that is borrowed or consumed
		return typeNamed(p.popType())
	case 'u':
		p.pop(signature)
		return p.pop(anyType)
	case 'x':
		return typeNamed(parameterName(0, 0))
	case 'q':
		return typeNamed(p.genericParameter())
	case 'Q':
		return p.dependentType()
	case 'X':
		return p.specialType()
	case '$':
		if p.accept("n") {
			return typeNamed(strconv.Itoa(-p.index()))
		}
		return typeNamed(strconv.Itoa(p.index()))
	}
	return p.fail()
}

func (p *parser) popNominal() node {
	name := p.pop(declName).text
	context := p.popContext()
	return node{kind: nominal, text: context.text + "." + name, module: context.module}
}

// popProtocol takes a protocol, which needs no operator of its own where nothing else can stand.
func (p *parser) popProtocol() node {
	if n, ok := p.popIf(nominal); ok {
		return n
	}
	return p.popNominal()
}

func optional(wrapped node) node {
	if wrapped.isFunction {
		return typeNamed("(" + wrapped.text + ")?")
	}
	return node{kind: otherType, text: wrapped.text + "?", module: wrapped.module}
}

// popGenericArguments takes those of a type and of the types around it, as one list.
func (p *parser) popGenericArguments() []string {
	p.dropAll(retroactive)
	var arguments []string
	for p.err == nil && !p.drop(emptyList) {
		if !p.drop(firstElement) {
			arguments = append(arguments, p.popType())
		}
	}
	slices.Reverse(arguments)
	return arguments
}

func (p *parser) popTuple() node {
	elements := p.popList(func() string {
		isVariadic := p.drop(variadic)
		label, hasLabel := p.popIf(identifier)
		text := p.popType()
		if isVariadic {
			text += "..."
		}
		if hasLabel {
			return label.text + ": " + text
		}
		return text
	})
	return node{kind: otherType, text: "(" + join(elements) + ")", elements: elements, isTuple: true}
}

func (p *parser) popExistential(more ...string) node {
	protocols := append(p.popList(func() string { return p.popProtocol().text }), more...)
	if len(protocols) == 0 {
		return typeNamed("Any")
	}
	return typeNamed(strings.Join(protocols, " & "))
}

// popFunction takes the result, the parameters and the effects of a function.
func (p *parser) popFunction() node {
	effects := ""
	for n, ok := p.popIf(effect); ok; n, ok = p.popIf(effect) {
		effects = n.text + effects
		p.spend(len(effects))
	}
	var parameters []string
	if !p.drop(emptyList) {
		n := p.pop(anyType)
		if parameters = n.elements; !n.isTuple {
			parameters = []string{n.text}
		}
	}
	result := "()"
	if !p.drop(emptyList) {
		result = p.popType()
	}
	suffix := effects + " -> " + result
	return node{kind: otherType, text: "(" + join(parameters) + ")" + suffix, suffix: suffix, elements: parameters, isFunction: true}
}

// annotation reads an attribute of a function type or of a parameter.
func (p *parser) annotation() node {
	switch p.next() {
	case 'a':
		return node{kind: effect, text: " async"}
	case 'K':
		return node{kind: effect, text: " throws(" + p.popType() + ")"}
	case 'A', 'b', 'C', 'T': // isolation and sendability
		return node{kind: effect}
	case 'c': // a global actor
		p.popType()
		return node{kind: effect}
	case 'j': // a kind of differentiability
		p.next()
		return node{kind: effect}
	case 'g', 'i', 'k', 't', 'u':
		return typeNamed(p.popType())
	}
	return p.fail()
}

// loweredFunction reads a function type as the compiler implements it, with a letter for each parameter and result.
func (p *parser) loweredFunction() node {
	if p.accept("s") {
		p.popGenericArguments()
		p.pop(signature)
	}
	if p.accept("I") {
		p.popGenericArguments()
	}
	p.drop(signature)
	p.skipAny("PeANOdlfr")
	p.next() // how the function itself is passed
	if p.accept("zB") || p.accept("zC") {
		p.skipCType()
	}
	var parameters, results []string
	for _, convention := range slices.Backward([]byte(p.skipPast("_"))) {
		switch {
		case strings.IndexByte("roduak", convention) >= 0:
			results = append(results, p.popType())
		case strings.IndexByte("iclbnXxygevpm", convention) >= 0:
			parameters = append(parameters, p.popType())
		}
	}
	slices.Reverse(parameters)
	slices.Reverse(results)
	suffix := " -> (" + join(results) + ")"
	return node{kind: otherType, text: "(" + join(parameters) + ")" + suffix, suffix: suffix, elements: parameters, isFunction: true}
}

func (p *parser) skipCType() {
	length, _ := p.natural()
	p.take(length)
}

var builtins = map[byte]string{
	'A': "ImplicitActor", 'b': "BridgeObject", 'B': "UnsafeValueBuffer", 'c': "RawUnsafeContinuation", 'D': "DefaultActorStorage",
	'd': "NonDefaultDistributedActorStorage", 'e': "Executor", 'I': "IntLiteral", 'j': "Job", 'O': "UnknownObject", 'o': "NativeObject",
	'P': "PackIndex", 'p': "RawPointer", 't': "SILToken", 'w': "Word",
}

func (p *parser) builtin() node {
	c := p.next()
	name := builtins[c]
	switch c {
	case 'f':
		name = "FPIEEE" + strconv.Itoa(p.index()-1)
	case 'i':
		name = "Int" + strconv.Itoa(p.index()-1)
	case 'v':
		name = "Vec" + strconv.Itoa(p.index()-1) + "x" + strings.TrimPrefix(p.popType(), "Builtin.")
	case 'V':
		element := p.popType()
		name = "FixedArray<" + p.popType() + ", " + element + ">"
	}
	if name == "" {
		return p.fail()
	}
	return typeNamed("Builtin." + name)
}

// specialType reads the operators that start with X.
func (p *parser) specialType() node {
	switch p.next() {
	case 'A', 'B', 'C', 'E', 'K', 'L', 'O', 'U', 'f': // a function with another convention
		return p.popFunction()
	case 'z':
		p.next()
		p.skipCType()
		return p.popFunction()
	case 'D':
		p.popType()
		return typeNamed("Self")
	case 'b', 'o', 'u', 'w': // boxed, unowned or weak
		return typeNamed(p.popType())
	case 'M', 'm':
		p.next() // the representation
		return typeNamed(p.popType() + ".Type")
	case 'p':
		return typeNamed(p.popType() + ".Type")
	case 'l':
		return p.popExistential(standardModule + ".AnyObject")
	case 'c':
		return p.popExistential(p.popType())
	case 'P':
		p.popElements(func() string { return p.pop(requirement).text })
		return p.pop(anyType)
	case 'X':
		p.pop(signature)
		p.popList(p.popType)
		return typeNamed("{" + join(p.popList(p.popType)) + "}")
	case 'x':
		return typeNamed("{" + join(p.popList(p.popType)) + "}")
	case 'Y':
		return p.remember(p.popNominal())
	case 'G':
		shape := p.popType()
		p.pop(signature)
		return madeFor(typeNamed(shape), "existential shape")
	case 'g':
		return madeFor(p.pop(anyType), "existential shape")
	}
	return p.fail()
}
