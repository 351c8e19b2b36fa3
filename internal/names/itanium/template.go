package itanium

var std = &node{kind: kindName, text: "std"}

// instance parses any <template-args> after a name.
func (d *demangler) instance(name *node) *node {
	if !d.eat('I') {
		return name
	}
	return d.node(kindTemplate, name, d.templateArgs())
}

// templateArgs parses arguments up to and including their E.
func (d *demangler) templateArgs() *node {
	mark := len(d.items)
	for !d.eat('E') {
		d.push(d.templateArg(mark))
	}
	return d.popList(mark)
}

// templateArg parses <template-arg>. The arguments before it are the items from mark on.
func (d *demangler) templateArg(mark int) *node {
	switch d.peek() {
	case 'L':
		return d.expression()
	case 'X':
		d.pos++
		expr := d.expression()
		d.expect('E')
		return expr
	case 'J', 'I':
		d.pos++
		return d.node(kindPack, nil, d.templateArgs())
	case 'T':
		if isLower(d.at(1)) {
			d.steps += len(d.items) - mark
			d.step()
			d.templates = append(d.templates, d.list(mark))
			declared := d.templateParamDecl()
			d.templates = d.templates[:len(d.templates)-1]
			return d.node(kindDeclared, declared, d.templateArg(len(d.items)))
		}
	}
	return d.typ()
}

// templateParamDecl parses <template-param-decl>, and returns its type if it has one.
func (d *demangler) templateParamDecl() *node {
	switch d.code() {
	case "Ty":
		return nil
	case "Tn":
		return d.typ()
	case "Tp":
		return d.templateParamDecl()
	}
	d.fail()
	return nil
}

// templateParam parses <template-param> after the T.
func (d *demangler) templateParam() *node {
	index := d.index()
	switch {
	case d.inConversion:
		if d.forward == nil && len(d.templates) == 0 {
			d.forward = d.numbered(kindParameter, nil, nil, index)
			d.forward.contains, d.forward.bound = hasParameter, std // until bindForward
			return d.forward
		}
	case len(d.templates) > 0:
		return d.parameter(d.templates[0], index)
	case d.lambdaLevel > 0:
		return d.auto(index)
	}
	d.fail()
	return nil
}

// bindForward completes "operator T" once the arguments that follow it are known.
func (d *demangler) bindForward(template *node) {
	name := template.left
	if d.forward == nil || name.kind != kindNested || name.right.kind != kindConversion {
		return
	}
	if template.right == nil || template.right.contains != 0 || d.peek() != 'E' {
		d.fail()
	}
	d.forward.bound = d.argument(template.right, int(d.forward.number))
	d.forward = nil
}

// parameter returns a template parameter that is bound to one of the arguments.
func (d *demangler) parameter(args *node, index int) *node {
	n := d.numbered(kindParameter, nil, nil, index)
	n.contains, n.bound = hasParameter, d.argument(args, index)
	return n
}

// argument returns the item at an index of a list.
func (d *demangler) argument(args *node, index int) *node {
	d.steps += index
	d.step()
	for ; args != nil; args, index = args.right, index-1 {
		if index == 0 {
			return args.left
		}
	}
	d.fail()
	return nil
}

// auto returns a parameter of a generic lambda.
func (d *demangler) auto(index int) *node {
	n := d.numbered(kindAuto, nil, nil, index)
	n.contains = hasAuto
	return n
}

// expansion returns the pack expansion of a pattern.
func (d *demangler) expansion(pattern *node) *node {
	n := d.node(kindExpansion, pattern, nil)
	n.bound = d.findPack(pattern, nil)
	return n
}

// findPack returns found if that is not nil, and otherwise the first argument pack that n refers to, if any.
func (d *demangler) findPack(n, found *node) *node {
	if n == nil || n.contains&hasParameter == 0 || n.kind == kindExpansion {
		return found
	}
	d.step()
	if n.kind == kindLambda || n.kind == kindTagged {
		d.mayDiffer = true
	}
	if n.kind != kindParameter {
		return d.findPack(n.right, d.findPack(n.left, found))
	}
	for n.kind == kindParameter {
		n = n.bound
	}
	if found == nil && n.kind == kindPack {
		return n
	}
	d.mayDifferIf(n == found)
	return found
}

// substitution parses <substitution> after the S.
func (d *demangler) substitution() *node {
	if isLower(d.peek()) {
		return d.abbreviation()
	}
	index := 0
	if !d.eat('_') {
		for !d.eat('_') {
			switch c := d.peek(); {
			case isDigit(c) && index < len(d.subs):
				index = index*36 + int(c-'0')
			case isUpper(c) && index < len(d.subs):
				index = index*36 + int(c-'A') + 10
			default:
				d.fail()
			}
			d.pos++
		}
		index++
	}
	if index >= len(d.subs) {
		d.fail()
	}
	return d.rebind(d.subs[index], d.lambdaLevel > 0)
}

// rebind returns n with its template parameters referring to the innermost
// function template, or to a generic lambda: compilers substitute a parameter
// by its number alone.
func (d *demangler) rebind(n *node, inLambda bool) *node {
	if n == nil || n.contains == 0 {
		return n
	}
	d.step()
	if n.kind == kindParameter || n.kind == kindAuto {
		if inLambda {
			return d.auto(int(n.number))
		}
		if len(d.templates) == 0 || d.inConversion {
			d.fail()
		}
		args := d.templates[len(d.templates)-1]
		if n.bound == d.argument(args, int(n.number)) {
			return n
		}
		return d.parameter(args, int(n.number))
	}
	inLambda = inLambda || n.kind == kindLambda
	left, right := d.rebind(n.left, inLambda), d.rebind(n.right, inLambda)
	switch {
	case left == n.left && right == n.right:
		return n
	case n.kind == kindExpansion:
		return d.expansion(left)
	}
	rebound := d.withText(n.kind, left, n.text, right)
	rebound.quals, rebound.number = n.quals, n.number
	return rebound
}

// abbreviations has the names in std that have a one-letter code. In the name of a
// constructor or destructor, the class is spelled out as a template with arguments.
var abbreviations = [256]struct{ name, template, args string }{
	'a': {name: "allocator"},
	'b': {name: "basic_string"},
	's': {"string", "basic_string", "char, std::char_traits<char>, std::allocator<char>"},
	'i': {"istream", "basic_istream", "char, std::char_traits<char>"},
	'o': {"ostream", "basic_ostream", "char, std::char_traits<char>"},
	'd': {"iostream", "basic_iostream", "char, std::char_traits<char>"},
}

func (d *demangler) abbreviation() *node {
	name := abbreviations[d.peek()].name
	if name == "" {
		d.fail()
	}
	d.pos++
	if d.peek() == 'B' {
		d.fail()
	}
	return d.node(kindNested, std, d.leaf(kindName, name))
}

// prefixSubstitution parses a <substitution> within a nested name, after the S.
func (d *demangler) prefixSubstitution() *node {
	if d.eat('t') {
		return std
	}
	a, next := &abbreviations[d.peek()], d.at(1)
	if (next == 'C' || next == 'D') && a.template != "" {
		d.pos++
		template := d.node(kindNested, std, d.leaf(kindName, a.template))
		return d.node(kindTemplate, template, d.node(kindList, d.leaf(kindName, a.args), nil))
	}
	return d.substitution()
}
