// Package itanium demangles the C++ names that compilers commonly emit, as
// section 5.1 of the Itanium C++ ABI defines them. Comments name the productions
// of that grammar, such as <encoding>.
//
// The package is a fast path for github.com/ianlancetaylor/demangle, called "the
// library" here, to which it leaves the rare parts of the grammar. It is fast
// because nodes come from a reused slab, a substitution shares the node that it
// refers to, and a node that has been printed once is then copied as text.
//
// Its output equals the library's, with one exception. The library counts the A
// of Clang's "A<T>::value" as a substitution candidate, and so shows wrong types
// after it. This package follows the ABI and c++filt.
package itanium

import (
	"errors"
	"math"
	"strings"
	"sync"
)

var (
	// ErrUnsupported means that a symbol is malformed or uses a rare part of the grammar.
	ErrUnsupported = errors.New("unsupported mangling")
	// ErrTooComplex means that a symbol's back-references may expand to a huge
	// name, so it should not be given to another demangler either.
	ErrTooComplex = errors.New("mangled name is too complex")
)

// Limits on the length of a name, and on the nodes visited to produce it.
const (
	maxOutput = 1 << 20
	maxSteps  = 1 << 20
)

// demangler holds the state of one call. Its methods give up by panicking with one of the package's errors.
type demangler struct {
	in         string
	pos        int
	typeScopes bool // see DemangleGCC
	// assumedABIScope says that a template in an <unresolved-name> was not made a
	// substitution candidate. That follows the ABI, but is wrong if GCC mangled it.
	assumedABIScope bool

	slab         []node
	items        []*node // a stack of the items of the lists being parsed
	subs         []*node // substitution candidates
	templates    []*node // argument lists of the enclosing function templates, outermost first
	lambdaLevel  int     // within a lambda's signature, one more than len(templates) at its start
	inConversion bool    // within the type of a conversion operator
	forward      *node   // a template parameter in that type, whose argument comes later in the symbol

	out         []byte
	pack        *node // the argument pack being expanded
	element     *node // the element of pack being printed
	wrappers    int   // how many pointers, qualifiers and the like enclose what is being printed
	declarators int   // how many function and array types have been printed outside template arguments

	steps int
	// mayDiffer says that the library may print this name differently, so the name
	// should be left to it. Demangling still continues, to estimate what that would cost.
	mayDiffer bool
}

var demanglers = sync.Pool{New: func() any { return new(demangler) }}

// Demangle returns the readable form of a symbol that starts with "_Z",
// ignoring a clone suffix after a function's parameters.
func Demangle(symbol string) (string, error) { return run(symbol, false) }

// DemangleGCC is like [Demangle], but reads the scope of "A<T>::value" as a
// <type>, which is how GCC mangles it. The ABI has a list of names and an E there.
// A symbol does not say which form it uses, so call this when the other has failed.
func DemangleGCC(symbol string) (string, error) { return run(symbol, true) }

func run(symbol string, typeScopes bool) (name string, err error) {
	if !strings.HasPrefix(symbol, "_Z") {
		return "", ErrUnsupported
	}
	d := demanglers.Get().(*demangler)
	*d = demangler{
		in: symbol, pos: len("_Z"), typeScopes: typeScopes,
		slab: d.slab[:0], items: d.items[:0], subs: d.subs[:0], templates: d.templates[:0], out: d.out[:0],
	}
	defer func() {
		if r := recover(); r != nil {
			err = ErrUnsupported
			if r == any(ErrTooComplex) || d.mayBeCostly() {
				err = ErrTooComplex
			}
		}
		demanglers.Put(d)
	}()
	root := d.encoding(false)
	if d.pos < len(d.in) && d.peek() != '.' || d.forward != nil {
		d.fail()
	}
	d.print(root)
	if d.mayDiffer && !d.mayBeCostly() { // a costly name must not go to the library
		return "", ErrUnsupported
	}
	return string(d.out), nil
}

// mayBeCostly reports whether the library might take too long over the symbol.
//
// Its time is quadratic in the symbol's length times the number of pack expansions.
// It also copies each substitution that holds a template parameter, and every three
// such copies can triple the work. For the part of the symbol that has been parsed,
// d.steps has measured that work; for the rest, this counts the possible copies.
func (d *demangler) mayBeCostly() bool {
	const maxLength, maxCost = 1 << 13, 1 << 26
	expansions := strings.Count(d.in, "Dp") + strings.Count(d.in, "sp")
	if len(d.in)*max(1, expansions) > maxLength {
		return true
	}
	copies, afterParameter := 0, false
	for i := range len(d.in) - 1 {
		rest := d.in[i:]
		switch {
		case rest[0] == 'T' && isReference(rest[1:]):
			afterParameter = true
		case i < d.pos: // already measured
		case afterParameter && rest[0] == 'S' && isReference(rest[1:]):
			copies++
		case strings.HasPrefix(rest, "cvT"), strings.HasPrefix(rest, "cvS"): // the library parses a conversion twice
			copies += 2
		}
	}
	return float64(d.steps+1)*math.Pow(3, float64(copies)/3) > maxCost
}

// isReference reports whether s starts with a sequence number and an underscore.
func isReference(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) && !isUpper(s[i]) {
			return s[i] == '_'
		}
	}
	return false
}

func (d *demangler) fail() { panic(ErrUnsupported) }

func (d *demangler) mayDifferIf(condition bool) {
	if condition {
		d.mayDiffer = true
	}
}

// step counts one unit of work, and gives up if a limit has been passed.
func (d *demangler) step() {
	d.steps++
	if d.steps > maxSteps || len(d.out) > maxOutput {
		panic(ErrTooComplex)
	}
}

// peek returns the next byte, or 0 at the end.
func (d *demangler) peek() byte { return d.at(0) }

func (d *demangler) at(ahead int) byte {
	if i := d.pos + ahead; uint(i) < uint(len(d.in)) {
		return d.in[i]
	}
	return 0
}

// eat consumes the next byte if it is c.
func (d *demangler) eat(c byte) bool {
	if d.peek() != c {
		return false
	}
	d.pos++
	return true
}

// eatCode consumes the next two bytes if they are the code.
func (d *demangler) eatCode(code string) bool {
	if d.peek() != code[0] || d.at(1) != code[1] {
		return false
	}
	d.pos += 2
	return true
}

func (d *demangler) expect(c byte) {
	if !d.eat(c) {
		d.fail()
	}
}

// code consumes any two-letter code.
func (d *demangler) code() string {
	if d.at(1) == 0 {
		d.fail()
	}
	d.pos += 2
	return d.in[d.pos-2 : d.pos]
}

// number reads a decimal number.
func (d *demangler) number() int {
	const maxDigits = 8
	start, n := d.pos, 0
	for c := d.peek(); isDigit(c); c = d.peek() {
		n = n*10 + int(c-'0')
		d.pos++
	}
	if d.pos == start || d.pos-start > maxDigits {
		d.fail()
	}
	return n
}

// index reads "_" as 0, "0_" as 1, and so on.
func (d *demangler) index() int {
	if d.eat('_') {
		return 0
	}
	n := d.number()
	d.expect('_')
	return n + 1
}

func isDigit(c byte) bool { return c-'0' < 10 }
func isUpper(c byte) bool { return c-'A' < 26 }
func isLower(c byte) bool { return c-'a' < 26 }
