package itanium

import "strings"

type operator struct {
	symbol   string
	operands int // 0 if an expression with it has a form of its own
}

var operators = map[string]operator{
	"nw": {"new", 0}, "na": {"new[]", 0}, "dl": {"delete ", 1}, "da": {"delete[] ", 1}, "aw": {"co_await ", 1},
	"ps": {"+", 1}, "ng": {"-", 1}, "ad": {"&", 1}, "de": {"*", 1}, "co": {"~", 1}, "nt": {"!", 1},
	"pl": {"+", 2}, "mi": {"-", 2}, "ml": {"*", 2}, "dv": {"/", 2}, "rm": {"%", 2},
	"an": {"&", 2}, "or": {"|", 2}, "eo": {"^", 2}, "ls": {"<<", 2}, "rs": {">>", 2},
	"aS": {"=", 0}, "pL": {"+=", 2}, "mI": {"-=", 2}, "mL": {"*=", 2}, "dV": {"/=", 2}, "rM": {"%=", 2},
	"aN": {"&=", 2}, "oR": {"|=", 2}, "eO": {"^=", 2}, "lS": {"<<=", 2}, "rS": {">>=", 2},
	"eq": {"==", 2}, "ne": {"!=", 2}, "lt": {"<", 2}, "gt": {">", 2}, "le": {"<=", 2}, "ge": {">=", 2}, "ss": {"<=>", 2},
	"aa": {"&&", 2}, "oo": {"||", 2}, "cm": {",", 2}, "pm": {"->*", 2}, "ds": {".*", 2}, "ix": {"[]", 2},
	"pp": {"++", 0}, "mm": {"--", 0}, "pt": {"->", 0}, "dt": {".", 0}, "cl": {"()", 0},
	"sz": {"sizeof ", 1}, "az": {"alignof ", 1}, "at": {"alignof ", 1}, "gs": {"::", 0},
}

var casts = map[string]string{"sc": "static_cast<", "dc": "dynamic_cast<", "cc": "const_cast<", "rc": "reinterpret_cast<"}

// operator parses <operator-name>.
func (d *demangler) operator() operator {
	op, ok := operators[d.code()]
	if !ok {
		d.fail()
	}
	return op
}

// expression parses <expression>.
func (d *demangler) expression() *node {
	switch {
	case d.eat('L'):
		return d.literal()
	case d.eat('T'):
		return d.templateParam()
	case isDigit(d.peek()), d.eatCode("on"):
		return d.instance(d.unqualifiedName())
	}
	switch code := d.code(); code {
	case "sr":
		return d.scopedName()
	case "sp":
		return d.expansion(d.expression())
	case "sZ":
		return d.packSize()
	case "fp":
		if d.eat('T') {
			return d.numbered(kindArgument, nil, nil, 0)
		}
		d.qualifiers()
		return d.numbered(kindArgument, nil, nil, d.index()+1)
	case "il":
		return d.node(kindBraces, nil, d.expressions('E'))
	case "tl":
		t := d.typ()
		return d.node(kindBraces, t, d.expressions('E'))
	case "st":
		return d.enclosed("sizeof (", d.typ(), ")")
	case "nx":
		return d.enclosed("noexcept(", d.expression(), ")")
	case "gs":
		return d.withText(kindText, nil, "::", d.expression())
	case "nw", "na":
		return d.newExpression()
	default:
		return d.operation(code)
	}
}

// operation parses the operands of an operator, a call or a cast.
func (d *demangler) operation(code string) *node {
	op := operators[code]
	switch {
	case code == "cl":
		function := d.expression()
		return d.node(kindCall, function, d.expressions('E'))
	case code == "dt" || code == "pt":
		object := d.expression()
		return d.withText(kindBinary, object, op.symbol, d.memberName())
	case code == "cv":
		t := d.typ()
		if d.eat('_') {
			return d.node(kindCast, t, d.node(kindText, d.expressions('E'), nil))
		}
		return d.node(kindCast, t, d.expression())
	case casts[code] != "":
		t := d.enclosed(casts[code], d.typ(), ">(")
		return d.node(kindText, t, d.enclosed("", d.expression(), ")"))
	case code == "pp" || code == "mm":
		if d.eat('_') {
			return d.withText(kindPrefix, d.expression(), op.symbol, nil)
		}
		return d.withText(kindPostfix, d.expression(), op.symbol, nil)
	case code == "qu":
		mark := len(d.items)
		for range 3 {
			d.push(d.expression())
		}
		return d.node(kindTernary, nil, d.popList(mark))
	case op.operands == 1:
		return d.withText(kindPrefix, d.expression(), op.symbol, nil)
	case op.operands == 2:
		left := d.expression()
		return d.withText(kindBinary, left, op.symbol, d.expression())
	}
	d.fail()
	return nil
}

// expressions parses a list up to and including its end.
func (d *demangler) expressions(end byte) *node {
	mark := len(d.items)
	for !d.eat(end) {
		d.push(d.expression())
	}
	return d.popList(mark)
}

func (d *demangler) newExpression() *node {
	expr := d.leaf(kindText, "new ")
	if placement := d.expressions('_'); placement != nil {
		expr = d.enclosed("new (", placement, ") ")
	}
	expr = d.node(kindText, expr, d.typ())
	if d.eatCode("pi") {
		return d.node(kindText, expr, d.enclosed("(", d.expressions('E'), ")"))
	}
	d.expect('E')
	return expr
}

// packSize parses the operand of sizeof..., which is shown as its value.
func (d *demangler) packSize() *node {
	pack := d.findPack(d.expression(), nil)
	if pack == nil {
		d.fail()
	}
	size := 0
	for list := pack.right; list != nil; list = list.right {
		size++
	}
	return d.numbered(kindCount, nil, nil, size)
}

// literal parses <expr-primary> after the L.
func (d *demangler) literal() *node {
	if d.eatCode("_Z") || d.eat('Z') {
		entity := d.encoding(false)
		d.expect('E')
		return entity
	}
	t := d.typ()
	value, _, ended := strings.Cut(d.in[d.pos:], "E")
	if !ended || value == "n" || value == "" && t != extendedBuiltins['n'] {
		d.fail()
	}
	d.pos += len(value) + 1
	return d.withText(kindLiteral, t, value, nil)
}

// memberName parses the <unresolved-name> after "." or "->".
func (d *demangler) memberName() *node {
	switch {
	case d.eat('L'):
		return d.literal()
	case d.eatCode("sr"):
		return d.instance(d.scopedName())
	}
	return d.instance(d.baseName())
}

// scopedName parses <unresolved-name> after the sr.
func (d *demangler) scopedName() *node {
	if c := d.peek(); c == 'T' || c == 'D' || c == 'S' || d.typeScopes {
		scope := d.typ()
		return d.instanceType(d.node(kindNested, scope, d.baseName()))
	}
	var scope *node
	isNested := d.eat('N')
	if isNested {
		scope = d.typ()
	}
	for scope == nil || !d.eat('E') {
		if scope != nil && scope.kind == kindNested && !isDigit(d.peek()) { // GCC's older form, which has no E
			if d.assumedABIScope {
				d.fail()
			}
			if scope.left.kind == kindTemplate {
				d.addCandidate(scope.left.left)
			}
			d.addCandidate(scope.left)
			return scope
		}
		level := d.sourceName()
		if d.peek() == 'I' && isNested {
			d.addCandidate(level)
		} else if d.peek() == 'I' {
			d.assumedABIScope = true
		}
		level = d.instance(level)
		if scope != nil {
			level = d.node(kindNested, scope, level)
		}
		scope = level
	}
	return d.node(kindNested, scope, d.baseName())
}

// baseName parses <base-unresolved-name>.
func (d *demangler) baseName() *node {
	switch {
	case isDigit(d.peek()):
		return d.instance(d.sourceName())
	case d.eatCode("dn"):
		if isDigit(d.peek()) {
			return d.instance(d.node(kindDestructor, d.sourceName(), nil))
		}
		return d.instance(d.node(kindDestructor, d.typ(), nil))
	case d.peek() == 'g' && d.at(1) == 's':
		d.fail()
	}
	d.eatCode("on")
	return d.instance(d.leaf(kindOperator, d.operator().symbol))
}
