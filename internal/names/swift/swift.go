// Package swift demangles the symbols of Swift 4.2 and later, by the grammar in the compiler's docs/ABI/Mangling.rst.
//
// A name starts with the module that the code belongs to, and goes inwards from there.
// What the compiler made for a declaration follows in brackets:
//
//	Shop.Cart.add(item: Shop.Item) -> Swift.Bool
//	Shop.Cart.total.getter : Swift.Int
//	Shop.Cart.add(item: Shop.Item) -> Swift.Bool [@objc]
//	Shop.Cart.add(item: Shop.Item).closure #1
//	Shop.(extension of Swift.String).slug.getter : Swift.String
//	Shop.Cart [type metadata accessor]
//
// It leaves out what only the compiler needs, such as generic requirements and calling conventions.
//
// The grammar is postfix: each operator takes its operands from a stack, and puts its result there.
package swift

import (
	"errors"
	"slices"
	"strings"
)

// The errors of [Demangle].
var (
	ErrMalformed  = errors.New("not a Swift symbol")
	ErrTooComplex = errors.New("the symbol's name is too long")
)

// maxWork limits the bytes of text that one symbol may make. With substitutions, that could be exponential in its length.
const maxWork = 4 << 20

// IsMangled reports whether a symbol starts as one of Swift's does.
func IsMangled(symbol string) bool {
	return len(symbol) > 2 && symbol[0] == '$' && strings.IndexByte("sSe", symbol[1]) >= 0
}

// Demangle returns the name of a symbol. The clones of a function, and the parts
// into which an async function is split, have the name of the function.
func Demangle(symbol string) (string, error) {
	if !IsMangled(symbol) {
		return "", ErrMalformed
	}
	text, _, _ := strings.Cut(symbol[2:], ".") // LLVM adds suffixes such as ".resume.0"
	p := &parser{rest: text}
	var declaration node // the latest that was all of the stack
	var unread string    // what followed it
	for p.rest != "" && p.err == nil {
		p.push(p.operator())
		if len(p.stack) == 1 && p.err == nil && p.stack[0].is(entity|global) {
			declaration, unread = p.stack[0], p.rest
		}
	}
	switch {
	case errors.Is(p.err, ErrTooComplex):
		return "", p.err
	case declaration.kind == 0:
		return "", ErrMalformed
	case unread != "":
		// It may be an operator of a later release, which makes something for this declaration.
		return declaration.name() + " [" + unread + "]", nil
	}
	return declaration.name(), nil
}

// A kind is a bit, so that a sum of kinds is a set.
type kind uint32

const (
	identifier     kind = 1 << iota
	specialName         // an operator, or a name that is local or private
	module              // one that has an abbreviation; any other is an identifier
	nominal             // a class, structure, enumeration or protocol
	otherType           // a type that cannot have members
	extension           // of a nominal type
	entity              // a function or a variable
	global              // something that the compiler made for a type or an entity
	emptyList           // the operator y
	firstElement        // the operator _, which follows the first element of a list, or stands for no label
	variadic            // the operator d
	effect              // async, throws and the like
	signature           // a generic signature
	requirement         // of a signature
	conformance         // one that is an argument of a generic type
	conformanceRef      // the protocol of such a conformance
	retroactive         // such a conformance with its position
	discriminator       // the file of a private declaration

	anyType  = nominal | otherType
	declName = identifier | specialName
)

// A node is an operand.
type node struct {
	kind   kind
	text   string
	module string // the module that it belongs to, if it can be a context

	// An entity's text is its context and then member. suffix, which is its type, is left out where it is a context itself.
	member, suffix string
	// elements are those of a tuple, or the parameters of a function type, whose suffix is the rest of it.
	elements            []string
	isTuple, isFunction bool
}

func (n node) is(kinds kind) bool { return n.kind&kinds != 0 }

// name returns the whole name of an entity or a global.
func (n node) name() string { return n.text + n.suffix }

// parser keeps its first error. After that, its methods return values that are harmless to use.
type parser struct {
	rest          string
	stack         []node
	substitutions []node
	words         []string
	work          int
	err           error
}

func (p *parser) fail() node {
	if p.err == nil {
		p.err = ErrMalformed
	}
	p.rest = ""
	return node{}
}

func (p *parser) spend(work int) {
	p.work += work
	if p.work > maxWork {
		p.err, p.rest = ErrTooComplex, ""
	}
}

func (p *parser) push(n node) {
	const sizeOfNode = 100
	if p.spend(sizeOfNode + len(n.text) + len(n.suffix)); p.err == nil {
		p.stack = append(p.stack, n)
	}
}

// popIf removes the top of the stack if that is of one of the kinds.
func (p *parser) popIf(kinds kind) (node, bool) {
	last := len(p.stack) - 1
	if last < 0 || p.err != nil || !p.stack[last].is(kinds) {
		return node{}, false
	}
	n := p.stack[last]
	p.stack = p.stack[:last]
	return n, true
}

// drop is [parser.popIf] for an operand that has no bearing on the name.
func (p *parser) drop(kinds kind) bool {
	_, ok := p.popIf(kinds)
	return ok
}

func (p *parser) dropAll(kinds kind) {
	for more := true; more; {
		more = p.drop(kinds)
	}
}

func (p *parser) pop(kinds kind) node {
	n, ok := p.popIf(kinds)
	if !ok {
		return p.fail()
	}
	return n
}

// popList returns the elements of a list that is empty, or has a mark after its first element.
func (p *parser) popList(element func() string) []string {
	if p.drop(emptyList) {
		return nil
	}
	return p.popElements(element)
}

// popElements is [parser.popList] for a list that cannot be empty.
func (p *parser) popElements(element func() string) []string {
	var elements []string
	for isFirst := false; !isFirst && p.err == nil; {
		isFirst = p.drop(firstElement)
		elements = append(elements, element())
	}
	slices.Reverse(elements)
	return elements
}

// remember makes a node available to later substitutions.
func (p *parser) remember(n node) node {
	p.substitutions = append(p.substitutions, n)
	return n
}

// peek returns the next character, or 0 at the end.
func (p *parser) peek() byte {
	if p.rest == "" {
		return 0
	}
	return p.rest[0]
}

func (p *parser) next() byte {
	c := p.peek()
	p.take(1)
	return c
}

func (p *parser) take(n int) string {
	if n > len(p.rest) {
		p.fail()
		return ""
	}
	text := p.rest[:n]
	p.rest = p.rest[n:]
	return text
}

// accept reads a text if that is next.
func (p *parser) accept(text string) bool {
	rest, ok := strings.CutPrefix(p.rest, text)
	p.rest = rest
	return ok
}

// skipAny reads all the characters of a set that are next.
func (p *parser) skipAny(set string) { p.rest = strings.TrimLeft(p.rest, set) }

// skipPast reads up to and including a character, and returns what came before it.
func (p *parser) skipPast(end string) string {
	text, rest, ok := strings.Cut(p.rest, end)
	if p.rest = rest; !ok {
		p.fail()
	}
	return text
}

const digits = "0123456789"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// natural reads a number, and reports whether there is one.
func (p *parser) natural() (n int, ok bool) {
	const largest = 1 << 24
	for isDigit(p.peek()) {
		n, ok = 10*n+int(p.next()-'0'), true
		if n > largest {
			p.fail()
			return 0, false
		}
	}
	return n, ok
}

// index reads an INDEX, in which "_" is 0 and "0_" is 1.
func (p *parser) index() int {
	n, ok := p.natural()
	if !p.accept("_") {
		p.fail()
	}
	if ok {
		return n + 1
	}
	return 0
}

// operator reads one operator, and returns its result.
func (p *parser) operator() node {
	if isDigit(p.peek()) {
		return p.identifier()
	}
	switch c := p.next(); c {
	case 'A':
		return p.substitution()
	case 'S':
		return p.standardSubstitution()
	case 'L':
		return p.localName()
	case 'o':
		return p.operatorName()
	case 'y':
		return node{kind: emptyList}
	case '_':
		return node{kind: firstElement}
	case 'd':
		return node{kind: variadic}
	case 'E', 'F', 'Z', 'f', 'i', 'v':
		return p.declaration(c)
	case 'R', 'g', 'l', 'r':
		return p.generics(c)
	case 'H':
		if strings.IndexByte("ACDIOPpX", p.peek()) >= 0 {
			return p.conformanceArgument()
		}
		return p.global(c)
	case 'M', 'N', 'T', 'W', 'w':
		return p.global(c)
	default:
		return p.typeOperator(c)
	}
}
