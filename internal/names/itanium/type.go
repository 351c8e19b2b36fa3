package itanium

// These tables of built-in types are indexed by code. The codes of extendedBuiltins follow a D.
var (
	builtins = builtinNodes(map[byte]string{
		'v': "void", 'w': "wchar_t", 'b': "bool", 'c': "char", 'a': "signed char", 'h': "unsigned char",
		's': "short", 't': "unsigned short", 'i': "int", 'j': "unsigned int", 'l': "long", 'm': "unsigned long",
		'x': "long long", 'y': "unsigned long long", 'n': "__int128", 'o': "unsigned __int128",
		'f': "float", 'd': "double", 'e': "long double", 'g': "__float128", 'z': "...",
	})
	extendedBuiltins = builtinNodes(map[byte]string{'i': "char32_t", 's': "char16_t", 'u': "char8_t", 'n': "decltype(nullptr)"})
)

func builtinNodes(names map[byte]string) (nodes [256]*node) {
	for code, name := range names {
		nodes[code] = &node{kind: kindBuiltin, text: name}
	}
	return nodes
}

// typ parses <type>.
func (d *demangler) typ() *node {
	c := d.peek()
	if builtin := builtins[c]; builtin != nil {
		d.pos++
		return builtin
	}
	switch c {
	case 'N', 'Z', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return d.addCandidate(d.plainName())
	case 'r', 'V', 'K':
		return d.qualifiedType()
	case 'D':
		return d.extendedType()
	case 'S':
		if d.at(1) == 't' {
			return d.addCandidate(d.plainName())
		}
		d.pos++
		return d.instanceType(d.substitution())
	}
	d.pos++
	switch c {
	case 'P':
		return d.addCandidate(d.node(kindPointer, d.typ(), nil))
	case 'R':
		return d.reference(kindLvalue)
	case 'O':
		return d.reference(kindRvalue)
	case 'T':
		parameter := d.addCandidate(d.templateParam())
		if d.inConversion { // any arguments are the conversion's
			return parameter
		}
		return d.instanceType(parameter)
	case 'F':
		return d.addCandidate(d.functionType())
	case 'A':
		return d.addCandidate(d.arrayType())
	case 'M':
		class := d.typ()
		return d.addCandidate(d.node(kindMember, class, d.typ()))
	}
	d.fail()
	return nil
}

// instanceType parses any template arguments after a type that is already a candidate.
func (d *demangler) instanceType(t *node) *node {
	if d.peek() != 'I' {
		return t
	}
	return d.addCandidate(d.instance(t))
}

func (d *demangler) reference(k kind) *node {
	target := d.typ()
	d.mayDifferIf(target.kind == kindLvalue || target.kind == kindRvalue)
	return d.addCandidate(d.node(k, target, nil))
}

// extendedType parses the types whose code starts with D.
func (d *demangler) extendedType() *node {
	if d.at(1) == 'o' {
		return d.qualifiedType()
	}
	code := d.code()[1]
	switch code {
	case 'p':
		return d.addCandidate(d.expansion(d.typ()))
	case 't', 'T':
		expr := d.expression()
		d.expect('E')
		return d.addCandidate(d.enclosed("decltype (", expr, ")"))
	case 'a':
		return d.leaf(kindName, "auto")
	case 'c':
		return d.leaf(kindName, "decltype(auto)")
	case 'v':
		if d.peek() == '0' {
			d.fail()
		}
		lanes := d.numbered(kindCount, nil, nil, d.number())
		d.expect('_')
		element := d.typ()
		d.mayDifferIf(element.kind != kindBuiltin)
		return d.addCandidate(d.node(kindText, element, d.enclosed(" __vector(", lanes, ")")))
	}
	if extendedBuiltins[code] == nil {
		d.fail()
	}
	return extendedBuiltins[code]
}

// enclosed returns a node that prints n between two texts.
func (d *demangler) enclosed(before string, n *node, after string) *node {
	return d.withText(kindText, nil, before, d.withText(kindText, n, after, nil))
}

func (d *demangler) qualifiedType() *node {
	quals := d.qualifiers()
	if d.eatCode("Do") {
		quals |= qualNoexcept
	}
	if d.eat('F') { // only the qualified function type is a candidate
		function := d.functionType()
		function.quals |= quals
		return d.addCandidate(function)
	}
	if c := d.peek(); quals&qualNoexcept != 0 || c == 'r' || c == 'V' || c == 'K' {
		d.fail()
	}
	t := d.node(kindQualified, d.typ(), nil)
	t.quals = quals
	return d.addCandidate(t)
}

// qualifiers parses <CV-qualifiers>.
func (d *demangler) qualifiers() (quals uint8) {
	if d.eat('r') {
		quals |= qualRestrict
	}
	if d.eat('V') {
		quals |= qualVolatile
	}
	if d.eat('K') {
		quals |= qualConst
	}
	if quals != 0 && d.peek() == 'r' {
		d.fail()
	}
	return quals
}

func (d *demangler) refQualifier() uint8 {
	switch {
	case d.eat('R'):
		return qualLvalue
	case d.eat('O'):
		return qualRvalue
	}
	return 0
}

// functionType parses <function-type> after the F.
func (d *demangler) functionType() *node {
	d.eat('Y')
	result := d.typ()
	function := d.node(kindFunction, result, d.parameters())
	function.quals = d.refQualifier()
	d.expect('E')
	return function
}

// parameters parses the parameter types of a function or a lambda.
func (d *demangler) parameters() *node {
	mark := len(d.items)
	for {
		d.push(d.typ())
		c := d.peek()
		atRefQualifier := (c == 'R' || c == 'O') && d.at(1) == 'E'
		if c == 0 || c == 'E' || c == '.' || atRefQualifier {
			break
		}
	}
	if len(d.items) == mark+1 && d.items[mark] == builtins['v'] {
		d.items = d.items[:mark]
	}
	return d.popList(mark)
}

// arrayType parses <array-type> after the A.
func (d *demangler) arrayType() *node {
	var length *node
	if isDigit(d.peek()) {
		start := d.pos
		for isDigit(d.peek()) {
			d.pos++
		}
		length = d.leaf(kindName, d.in[start:d.pos])
	} else if d.peek() != '_' {
		length = d.expression()
	}
	d.expect('_')
	return d.node(kindArray, length, d.typ())
}
