// Package msvc makes the decorated C++ names of Microsoft's compilers readable.
//
// The scheme has no specification, so llvm-undname serves as the reference.
//
// Names are spelled as package pdb spells the names of procedures, so that a public
// symbol lands in the same scope as they do. They have no access specifier, calling
// convention, return type or "class", and template arguments are as the compiler writes them.
package msvc

import (
	"errors"
	"slices"
	"strings"
)

// Limits on nesting, and on the text that back-references may repeat.
const (
	maxDepth    = 128
	maxRepeated = 1 << 18
)

var (
	errMalformed = errors.New("malformed name")
	// ErrTooComplex means that a symbol is past one of the limits.
	ErrTooComplex = errors.New("mangled name is too complex")
)

// parser holds the state of one call. Its methods give up by panicking with one of the package's errors.
type parser struct {
	rest string
	context
	depth    int
	repeated int
}

// context holds the back-references, which are the digits 0 to 9. A template's arguments start a new one.
type context struct {
	names, types []string
	inTemplate   bool
}

// Demangle returns the readable form of a symbol that starts with "?".
func Demangle(symbol string) (name string, err error) {
	defer func() {
		switch r := recover(); r {
		case nil:
		case errMalformed, ErrTooComplex:
			err = r.(error)
		default:
			panic(r)
		}
	}()
	p := &parser{rest: symbol}
	if p.eat("??_C@_") {
		return p.stringLiteral(), nil
	}
	qualified, signature := p.symbol()
	if p.rest != "" {
		return "", errMalformed
	}
	return qualified + signature, nil
}

func (p *parser) fail() { panic(errMalformed) }

func (p *parser) eat(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) expect(prefix string) {
	if !p.eat(prefix) {
		p.fail()
	}
}

// startsWithAny reports whether the next byte is in the set.
func (p *parser) startsWithAny(set string) bool {
	return p.rest != "" && strings.IndexByte(set, p.rest[0]) >= 0
}

func (p *parser) next() byte {
	if p.rest == "" {
		p.fail()
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

// word reads up to and including the next "@".
func (p *parser) word() string {
	word, rest, found := strings.Cut(p.rest, "@")
	if !found || word == "" {
		p.fail()
	}
	p.rest = rest
	return word
}

const digits = "0123456789"

// number reads a digit, for 1 to 10, or hex digits written as A to P.
func (p *parser) number() int64 {
	sign, n := int64(1), int64(0)
	if p.eat("?") {
		sign = -1
	}
	if p.startsWithAny(digits) {
		return sign * int64(p.next()-'0'+1)
	}
	for !p.eat("@") {
		n = n<<4 | int64(p.nibble())
	}
	return sign * n
}

func (p *parser) nibble() byte {
	c := p.next() - 'A'
	if c > 15 {
		p.fail()
	}
	return c
}

// nest guards against deep recursion: defer p.nest()().
func (p *parser) nest() (leave func()) {
	p.depth++
	if p.depth > maxDepth {
		panic(ErrTooComplex)
	}
	return func() { p.depth-- }
}

// remember makes a name available to back-references.
func (p *parser) remember(name string) string {
	if len(p.names) < len(digits) && !slices.Contains(p.names, name) {
		p.names = append(p.names, name)
	}
	return name
}

// recall reads a back-reference.
func (p *parser) recall(table []string) string {
	i := int(p.next() - '0')
	if i >= len(table) {
		p.fail()
	}
	return p.repeat(table[i])
}

// repeat counts text against the limit on repetition, and returns it.
func (p *parser) repeat(text string) string {
	p.repeated += len(text)
	if p.repeated > maxRepeated {
		panic(ErrTooComplex)
	}
	return text
}
