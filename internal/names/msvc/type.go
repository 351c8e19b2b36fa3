package msvc

import (
	"strconv"
	"strings"
)

// spelling is a type in the two halves that would surround a declared name.
type spelling struct {
	left, right string
	needsParens bool   // a function or an array, which a pointer must parenthesize
	qualifiers  string // of a pointer itself; left ends with them
}

func (s spelling) String() string { return s.left + s.right }

var primitives = map[string]string{
	"X": "void", "C": "signed char", "D": "char", "E": "unsigned char", "F": "short", "G": "unsigned short",
	"H": "int", "I": "unsigned int", "J": "long", "K": "unsigned long", "M": "float", "N": "double", "O": "long double",
	"_J": "__int64", "_K": "unsigned __int64", "_L": "__int128", "_M": "unsigned __int128", "_N": "bool",
	"_Q": "char8_t", "_S": "char16_t", "_U": "char32_t", "_W": "wchar_t", "_P": "auto", "_T": "decltype(auto)",
	"$$T": "std::nullptr_t",
}

// parameterSpellings has the primitives that a parameter list spells in another way.
var parameterSpellings = map[string]string{"_J": "long long", "_K": "unsigned long long", "$$T": "decltype(nullptr)"}

var cvQualifiers = [4]string{"", " const", " volatile", " const volatile"}

func (p *parser) typ() spelling {
	defer p.nest()()
	switch {
	case p.eat("T"), p.eat("U"), p.eat("V"), p.eat("W4"):
		return spelling{left: p.qualifiedName()}
	case p.startsWithAny("PQRS"):
		return p.pointer("*", cvQualifiers[p.next()-'P'])
	case p.eat("A"):
		return p.pointer("&", "")
	case p.eat("$$Q"):
		return p.pointer("&&", "")
	case p.eat("$$C"):
		return p.qualifiedType()
	case p.eat("$$A6"):
		return p.functionType(false)
	case p.eat("$$A8@@"):
		return p.functionType(true)
	case p.eat("Y"):
		return p.array()
	case p.eat("?"): // such as "<auto>"
		name := p.part()
		p.expect("@")
		return spelling{left: name}
	}
	for n := 1; n <= min(3, len(p.rest)); n++ {
		if name, ok := primitives[p.rest[:n]]; ok {
			if other, ok := parameterSpellings[p.rest[:n]]; ok && !p.inTemplate {
				name = other
			}
			p.rest = p.rest[n:]
			return spelling{left: name}
		}
	}
	p.fail()
	return spelling{}
}

func (p *parser) resultType() spelling {
	if p.eat("?") {
		return p.qualifiedType()
	}
	return p.typ()
}

func (p *parser) qualifiedType() spelling {
	quals, _ := p.qualifiers()
	return p.typ().with(quals)
}

// with adds qualifiers to a type, unless it has them already, as a pointer may.
func (s spelling) with(quals string) spelling {
	if !strings.HasSuffix(s.left, quals) {
		s.left += quals
	}
	return s
}

// qualifiers parses const and volatile. It also reports whether the name of a member's class follows.
func (p *parser) qualifiers() (quals string, member bool) {
	switch {
	case p.startsWithAny("ABCD"):
		return cvQualifiers[p.next()-'A'], false
	case !p.startsWithAny("QRST"):
		p.fail()
	}
	return cvQualifiers[p.next()-'Q'], true
}

// pointerModifiers skips __ptr64, __restrict and __unaligned.
func (p *parser) pointerModifiers() { p.rest = strings.TrimLeft(p.rest, "EIF") }

// pointer parses what a pointer or reference leads to.
func (p *parser) pointer(symbol, qualifiers string) spelling {
	var target spelling
	class := ""
	switch {
	case p.eat("6"):
		target = p.functionType(false)
	case p.eat("8"):
		class = p.qualifiedName() + "::"
		target = p.functionType(true)
	default:
		p.pointerModifiers()
		quals, member := p.qualifiers()
		if member {
			class = p.qualifiedName() + "::"
		}
		target = p.typ().with(quals)
	}
	switch {
	case target.needsParens:
		target.left, target.right = target.left+"(", ")"+target.right
	case class != "", p.inTemplate:
		target.left += " "
	}
	return spelling{left: target.left + class + symbol + qualifiers, right: target.right, qualifiers: qualifiers}
}

func (p *parser) array() spelling {
	var lengths strings.Builder
	for range p.number() {
		lengths.WriteString("[" + strings.TrimPrefix(strconv.FormatInt(p.number(), 10), "0") + "]") // 0 is unknown
	}
	element := p.typ()
	return spelling{left: element.left + " ", right: lengths.String() + element.right, needsParens: true}
}

func (p *parser) functionType(isMethod bool) spelling {
	result, parameters := p.signature(isMethod)
	if result.right == "" {
		result.left += " "
	}
	return spelling{left: result.left, right: parameters + result.right, needsParens: true}
}

// signature parses a function's type. The parameters come with their parentheses and a method's qualifiers.
func (p *parser) signature(isMethod bool) (result spelling, parameters string) {
	var quals, reference string
	if isMethod {
		p.pointerModifiers()
		if p.eat("G") {
			reference = " &"
		} else if p.eat("H") {
			reference = " &&"
		}
		quals, _ = p.qualifiers()
	}
	p.next() // the calling convention
	if !p.eat("@") {
		result = p.resultType()
	}
	parameters = "(" + p.parameters() + ")" + quals + reference
	if p.eat("_E") {
		return result, parameters + " noexcept"
	}
	p.expect("Z")
	return result, parameters
}

func (p *parser) parameters() string {
	if p.eat("X") {
		return ""
	}
	var list []string
	for !p.eat("@") {
		if p.eat("Z") {
			list = append(list, "...")
			break
		}
		if p.startsWithAny(digits) {
			list = append(list, p.recall(p.types))
			continue
		}
		before := len(p.rest)
		t := p.typ()
		text := strings.TrimSuffix(t.left, t.qualifiers) + t.right
		if before-len(p.rest) > 1 && len(p.types) < len(digits) {
			p.types = append(p.types, text)
		}
		list = append(list, text)
	}
	if p.inTemplate {
		return strings.Join(list, ",")
	}
	return strings.Join(list, ", ")
}
