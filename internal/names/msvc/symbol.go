package msvc

import (
	"fmt"
	"strings"
)

// symbol parses a whole decorated name. The signature is what follows the name, such as parameters.
func (p *parser) symbol() (name, signature string) {
	defer p.nest()()
	p.expect("?")
	switch {
	case p.eat("?_R0"):
		name = p.resultType().String()
		p.expect("@8")
		return name + "::`RTTI Type Descriptor'", ""
	case p.eat("?__E"):
		return p.staticHelper("initializer")
	case p.eat("?__F"):
		return p.staticHelper("atexit destructor")
	}
	last, args := p.lastName()
	scopes := p.scopes()
	result, signature := p.encoding()
	switch last {
	case constructor, destructor:
		if len(scopes) == 0 {
			p.fail()
		}
		last = strings.TrimPrefix(last, constructor) + p.repeat(scopes[0])
	case conversion:
		last += result
	}
	return qualify(scopes, last+args), signature
}

// staticHelper parses the function that constructs or destroys a global variable.
func (p *parser) staticHelper(what string) (name, signature string) {
	if strings.HasPrefix(p.rest, "?") && !strings.HasPrefix(p.rest, "?$") {
		name, _ = p.symbol()
		p.expect("@@")
	} else {
		name = p.qualifiedName()
	}
	_, signature = p.encoding()
	return fmt.Sprintf("`dynamic %s for '%s''", what, name), signature
}

// encoding parses what follows a symbol's name, and returns a function's result type too.
func (p *parser) encoding() (result, signature string) {
	p.eat("$$J0") // extern "C"
	switch c := p.next(); {
	case '0' <= c && c <= '4': // a variable
		p.typ()
		p.pointerModifiers()
		if _, member := p.qualifiers(); member {
			p.qualifiedName()
		}
	case c == '5': // a guard
		if p.rest != "" {
			signature = fmt.Sprintf("{%d}", p.number())
		}
	case c == '6' || c == '7': // a table, with the path to the base that it is for
		p.qualifiers()
		var bases []string
		for !p.eat("@") {
			bases = append(bases, p.qualifiedName())
		}
		if bases != nil {
			signature = "{for `" + strings.Join(bases, "'s `") + "'}"
		}
	case c == '8' || c == '9': // RTTI, or a C function
	default:
		return p.function(c)
	}
	return "", signature
}

// function parses a function's encoding after its first letter, which gives its access and kind.
func (p *parser) function(class byte) (result, signature string) {
	const static, thunk = 1, 3
	isMethod, adjustment := true, ""
	// The letters come in pairs, for near and far. Each access level has four pairs:
	// ordinary, static, virtual and thunk. Y and Z are functions outside any class.
	kind := (class - 'A') / 2 % 4
	switch {
	case class == '$' && p.eat("B"):
		signature = fmt.Sprintf("{%d, {flat}}", p.number())
		p.expect("A")
		p.next()
		return "", signature
	case class == '$' && p.eat("R"):
		p.next()
		adjustment = "`vtordispex{" + p.offsets(4) + "}'"
	case class == '$':
		p.next()
		adjustment = "`vtordisp{" + p.offsets(2) + "}'"
	case class < 'A' || class > 'Z':
		p.fail()
	case class >= 'Y' || kind == static:
		isMethod = false
	case kind == thunk:
		adjustment = "`adjustor{" + p.offsets(1) + "}'"
	}
	returned, parameters := p.signature(isMethod)
	return returned.String(), adjustment + parameters
}

// offsets reads a list of 32-bit numbers.
func (p *parser) offsets(count int) string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprint(int32(p.number()))
	}
	return strings.Join(texts, ", ")
}
