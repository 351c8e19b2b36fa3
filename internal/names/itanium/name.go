package itanium

import "strings"

// encoding parses <encoding>. A function that encloses a local name is shown without its return type.
func (d *demangler) encoding(enclosing bool) *node {
	if c := d.peek(); c == 'T' || c == 'G' {
		return d.specialName()
	}
	name, quals := d.name()
	if c := d.peek(); c == 0 || c == 'E' {
		d.mayDifferIf(quals != 0)
		return d.freeze(name)
	}
	template, returns := signatureOf(name)
	outerLambda := d.lambdaLevel
	if template != nil {
		d.templates, d.lambdaLevel = append(d.templates, template.right), 0
	}
	var result *node
	if returns {
		result = d.typ()
	}
	if enclosing {
		result = nil
	}
	function := d.node(kindFunction, result, d.parameters())
	function.quals = quals
	if template != nil {
		d.templates, d.lambdaLevel = d.templates[:len(d.templates)-1], outerLambda
	}
	return d.freeze(d.node(kindEncoding, name, function))
}

// freeze returns n with its template parameters bound permanently, so that a substitution does not rebind them.
func (d *demangler) freeze(n *node) *node {
	if n.contains == 0 {
		return n
	}
	d.mayDifferIf(n.contains&hasAuto != 0)
	frozen := d.alloc()
	*frozen = *n
	frozen.contains = 0
	return frozen
}

// signatureOf returns the template whose parameters a function's signature
// refers to, if any, and whether the signature starts with a return type.
func signatureOf(name *node) (template *node, returns bool) {
	if name.kind == kindLocal {
		name = name.right
	}
	if name.kind == kindNested && name.right.kind == kindConstructor && name.right.right != nil {
		template, _ = signatureOf(name.right.right)
		return template, false
	}
	if name.kind != kindTemplate {
		return nil, false
	}
	last := name.left
	for last.kind == kindNested || last.kind == kindLocal {
		last = last.right
	}
	return name, last.kind != kindConstructor && last.kind != kindDestructor && last.kind != kindConversion
}

// specialName parses <special-name>.
func (d *demangler) specialName() *node {
	prefixed := func(text string, n *node) *node { return d.withText(kindText, nil, text, n) }
	switch d.code() {
	case "TV":
		return prefixed("vtable for ", d.typ())
	case "TT":
		return prefixed("VTT for ", d.typ())
	case "TI":
		return prefixed("typeinfo for ", d.typ())
	case "TS":
		return prefixed("typeinfo name for ", d.typ())
	case "TC":
		derived := d.typ()
		d.number()
		d.expect('_')
		return prefixed("construction vtable for ", d.withText(kindText, d.typ(), "-in-", derived))
	case "Th":
		d.offset()
		return prefixed("non-virtual thunk to ", d.encoding(false))
	case "Tv":
		d.offset()
		d.offset()
		return prefixed("virtual thunk to ", d.encoding(false))
	case "TH":
		return prefixed("TLS init function for ", d.plainName())
	case "TW":
		return prefixed("TLS wrapper function for ", d.plainName())
	case "GV":
		return prefixed("guard variable for ", d.plainName())
	}
	d.fail()
	return nil
}

// offset skips the offset of a thunk, which is not shown.
func (d *demangler) offset() {
	d.eat('n')
	d.number()
	d.expect('_')
}

// plainName parses the <name> of something other than a member function.
func (d *demangler) plainName() *node {
	name, quals := d.name()
	if quals != 0 {
		d.fail()
	}
	return name
}

// name parses <name>, and also returns the qualifiers of a member function.
func (d *demangler) name() (name *node, quals uint8) {
	switch {
	case d.eat('N'):
		quals = d.qualifiers()
		quals |= d.refQualifier()
		return d.nestedName(), quals
	case d.eat('Z'):
		return d.localName()
	case d.peek() == 'U':
		return d.unqualifiedName(), 0
	case d.eatCode("St"):
		name = d.node(kindNested, std, d.unqualifiedName())
	case d.eat('S'):
		return d.instance(d.substitution()), 0
	default:
		name = d.unqualifiedName()
	}
	if d.peek() == 'I' {
		d.addCandidate(name)
	}
	return d.instance(name), 0
}

// nestedName parses <nested-name> after its qualifiers.
func (d *demangler) nestedName() *node {
	var name *node
	for {
		var next *node
		c := d.peek()
		switch {
		case isDigit(c):
			next = d.tags(d.sourceName())
		case c == 'I' && name != nil:
			next = d.instance(name)
			name = nil // next includes it
			d.bindForward(next)
		case d.eat('S'):
			next = d.prefixSubstitution()
		case d.eat('T'):
			next = d.templateParam()
		case c == 'M' && name != nil: // a lambda in a member's initializer follows
			d.pos++
			if d.peek() != 'U' {
				d.fail()
			}
			continue
		case c == 'D' && (d.at(1) == 't' || d.at(1) == 'T'): // decltype
			next = d.typ()
		case (c == 'C' || c == 'D') && name != nil:
			next = d.tags(d.ctorDtorName(name))
		default:
			next = d.unqualifiedName()
			if next.kind == kindConversion && d.peek() != 'E' && d.peek() != 'I' {
				d.fail()
			}
		}
		if name != nil {
			next = d.node(kindNested, name, next)
		}
		name = next
		if d.eat('E') {
			return name
		}
		if c != 'S' {
			d.addCandidate(name)
		}
	}
}

// ctorDtorName parses the <ctor-dtor-name> of a class.
func (d *demangler) ctorDtorName(class *node) *node {
	class = bareName(class)
	d.mayDifferIf(class.contains != 0)
	switch d.code() {
	case "C1", "C2", "C3", "C4", "C5":
		return d.node(kindConstructor, class, nil)
	case "D0", "D1", "D2", "D4", "D5":
		return d.node(kindDestructor, class, nil)
	case "CI":
		if c := d.peek(); '1' <= c && c <= '5' {
			d.pos++
			return d.node(kindConstructor, class, d.typ())
		}
	}
	d.fail()
	return nil
}

// bareName returns a class's name without its scopes, template arguments and tags.
func bareName(class *node) *node {
	for {
		switch class.kind {
		case kindTemplate, kindTagged:
			class = class.left
		case kindNested, kindLocal:
			class = class.right
		default:
			return class
		}
	}
}

// localName parses <local-name> after the Z.
func (d *demangler) localName() (*node, uint8) {
	function := d.encoding(true)
	d.expect('E')
	if d.eat('s') {
		d.discriminator()
		return d.node(kindLocal, function, d.leaf(kindName, "string literal")), 0
	}
	argument := -1
	if d.eat('d') {
		argument = d.index()
	}
	if d.peek() == 'Z' {
		d.fail()
	}
	entity, quals := d.name()
	d.discriminator()
	if argument >= 0 {
		entity = d.numbered(kindDefaultArg, entity, nil, argument+1)
	}
	return d.node(kindLocal, function, entity), quals
}

// discriminator skips <discriminator>, which is not shown.
func (d *demangler) discriminator() {
	if !d.eat('_') {
		return
	}
	long := d.eat('_')
	if d.number() >= 10 && long {
		d.expect('_')
	}
}

// unqualifiedName parses <unqualified-name>, other than a constructor or destructor.
func (d *demangler) unqualifiedName() *node {
	var name *node
	switch c := d.peek(); {
	case isDigit(c):
		name = d.sourceName()
	case d.eat('L'):
		name = d.sourceName()
		d.discriminator()
	case d.eatCode("Ul"):
		name = d.lambda()
	case d.eatCode("Ut"):
		name = d.addCandidate(d.numbered(kindUnnamed, nil, nil, d.index()+1))
	case d.eatCode("cv"):
		outer := d.inConversion
		d.inConversion = true
		name = d.node(kindConversion, d.typ(), nil)
		d.inConversion = outer
	case d.eatCode("li"):
		name = d.withText(kindPrefix, d.sourceName(), `operator"" `, nil)
	default:
		name = d.leaf(kindOperator, d.operator().symbol)
	}
	return d.tags(name)
}

// tags parses any <abi-tags> after a name.
func (d *demangler) tags(name *node) *node {
	for d.eat('B') {
		name = d.withText(kindTagged, name, d.sourceName().text, nil)
	}
	return name
}

// sourceName parses <source-name>.
func (d *demangler) sourceName() *node {
	length := d.number()
	if length == 0 || length > len(d.in)-d.pos {
		d.fail()
	}
	text := d.in[d.pos : d.pos+length]
	d.pos += length
	if isAnonymousNamespace(text) {
		text = "(anonymous namespace)"
	}
	return d.leaf(kindName, text)
}

// isAnonymousNamespace recognises names such as "_GLOBAL__N_1". Some platforms have "." or "$" before the N.
func isAnonymousNamespace(name string) bool {
	rest, ok := strings.CutPrefix(name, "_GLOBAL_")
	return ok && len(rest) > 2 && strings.IndexByte("._$", rest[0]) >= 0 && rest[1] == 'N'
}

// lambda parses <closure-type-name> after the Ul.
func (d *demangler) lambda() *node {
	outer := d.lambdaLevel
	d.lambdaLevel = len(d.templates) + 1
	parameters := d.parameters()
	d.lambdaLevel = outer
	d.expect('E')
	return d.numbered(kindLambda, nil, parameters, d.index()+1)
}
