package msvc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// These placeholders for names are completed once the class or the result type is known.
const (
	constructor = "\x00"
	destructor  = "\x00~"
	conversion  = "operator "
)

var specialNames = map[string]string{
	"0": constructor, "1": destructor, "B": conversion,
	"2": "operator new", "3": "operator delete", "_U": "operator new[]", "_V": "operator delete[]", "__L": "operator co_await",
	"4": "operator=", "5": "operator>>", "6": "operator<<", "7": "operator!", "8": "operator==", "9": "operator!=",
	"A": "operator[]", "C": "operator->", "D": "operator*", "E": "operator++", "F": "operator--", "G": "operator-",
	"H": "operator+", "I": "operator&", "J": "operator->*", "K": "operator/", "L": "operator%", "M": "operator<",
	"N": "operator<=", "O": "operator>", "P": "operator>=", "Q": "operator,", "R": "operator()", "S": "operator~",
	"T": "operator^", "U": "operator|", "V": "operator&&", "W": "operator||", "X": "operator*=", "Y": "operator+=",
	"Z": "operator-=", "_0": "operator/=", "_1": "operator%=", "_2": "operator>>=", "_3": "operator<<=",
	"_4": "operator&=", "_5": "operator|=", "_6": "operator^=", "__M": "operator<=>",

	"_7": "`vftable'", "_8": "`vbtable'", "_9": "`vcall'", "_S": "`local vftable'",
	"_B": "`local static guard'", "__J": "`local static thread guard'",
	"_D": "`vbase destructor'", "_E": "`vector deleting destructor'", "_G": "`scalar deleting destructor'",
	"_F": "`default constructor closure'", "_O": "`copy constructor closure'", "_T": "`local vftable constructor closure'",
	"_H": "`vector constructor iterator'", "_I": "`vector destructor iterator'", "_J": "`vector vbase constructor iterator'",
	"_L": "`eh vector constructor iterator'", "_M": "`eh vector destructor iterator'", "_N": "`eh vector vbase constructor iterator'",
	"__C": "`eh vector copy constructor iterator'", "__G": "`vector copy constructor iterator'", "_K": "`virtual displacement map'",
	"_R2": "`RTTI Base Class Array'", "_R3": "`RTTI Class Hierarchy Descriptor'", "_R4": "`RTTI Complete Object Locator'",
}

// lastName parses the last part of a symbol's name, and any template arguments.
func (p *parser) lastName() (name, args string) {
	switch {
	case p.startsWithAny(digits):
		return p.recall(p.names), ""
	case p.eat("?$"):
		return p.template()
	case p.eat("?_R1"):
		return "`RTTI Base Class Descriptor at (" + p.offsets(4) + ")'", ""
	case p.eat("?__K"):
		return `operator ""` + p.word(), ""
	case p.eat("?"):
		for n := 1; n <= min(3, len(p.rest)); n++ {
			if name, ok := specialNames[p.rest[:n]]; ok {
				p.rest = p.rest[n:]
				return name, ""
			}
		}
		p.fail()
	}
	return p.remember(p.word()), ""
}

// qualifiedName parses the name of a type.
func (p *parser) qualifiedName() string {
	name := p.part()
	return qualify(p.scopes(), name)
}

// qualify joins a name to its scopes, which are innermost first.
func qualify(scopes []string, name string) string {
	slices.Reverse(scopes)
	return strings.Join(append(scopes, name), "::")
}

var blockNumber = regexp.MustCompile(`^\?([0-9@]|[B-P][A-P]*@)\?`)

// scopes parses the scopes of a name, innermost first, up to and including their "@".
func (p *parser) scopes() (scopes []string) {
	for !p.eat("@") {
		var scope string
		switch {
		case p.eat("?A"):
			p.eat("0x")
			scope = "(anonymous namespace)"
			if !p.eat("@") {
				p.word()
			}
			p.remember(scope)
		case p.startsWithAny("?") && blockNumber.MatchString(p.rest):
			p.next()
			block := p.number()
			p.next()
			function, _ := p.symbol()
			scope = fmt.Sprintf("`%s'::`%d'", function, block)
		default:
			scope = p.part()
		}
		scopes = append(scopes, scope)
	}
	return scopes
}

// part parses the name of a namespace or a class.
func (p *parser) part() string {
	switch {
	case p.startsWithAny(digits):
		return p.recall(p.names)
	case p.eat("?$"):
		name, args := p.template()
		if strings.HasPrefix(name, constructor) {
			p.fail()
		}
		return p.remember(name + args)
	}
	return p.remember(p.word())
}

// template parses a template's name and arguments after the "?$".
func (p *parser) template() (name, args string) {
	defer p.nest()()
	outer := p.context
	p.context = context{inTemplate: true}
	name, _ = p.lastName()
	var list []string
	for !p.eat("@") {
		if !p.eat("$S") && !p.eat("$$V") && !p.eat("$$$V") && !p.eat("$$Z") { // the marks of packs
			list = append(list, p.templateArg())
		}
	}
	p.context = outer
	args = strings.Join(list, ",")
	if strings.HasSuffix(args, ">") {
		args += " "
	}
	return name, "<" + args + ">"
}

func (p *parser) templateArg() string {
	switch {
	case p.eat("$$Y"):
		return p.qualifiedName()
	case p.eat("$M"): // the value of an auto parameter, after its type
		p.typ()
		return p.value()
	case !strings.HasPrefix(p.rest, "$$") && p.eat("$"):
		return p.value()
	}
	p.eat("$$B")
	return p.typ().String()
}

// value parses a template argument that is not a type.
func (p *parser) value() string {
	switch c := p.next(); c {
	case '0':
		return strconv.FormatInt(p.number(), 10)
	case '1':
		name, _ := p.symbol()
		return "&" + name
	case 'E':
		name, _ := p.symbol()
		return name
	case 'F', 'G': // a pointer to a data member
		return "{" + p.offsets(int(c-'F')+2) + "}"
	case 'H', 'I', 'J': // a pointer to a member function
		name, _ := p.symbol()
		return "{" + name + ", " + p.offsets(int(c-'H')+1) + "}"
	}
	p.fail()
	return ""
}
