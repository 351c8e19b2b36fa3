// Package itanium demangles the C++ names that compilers commonly emit, as
// section 5.1 of the Itanium C++ ABI defines them.
//
// It exists for speed: nodes come from a reused slab, a substitution shares
// the node that it refers to, and a node that was printed once is copied as text.
//
// Its output is byte for byte that of github.com/ianlancetaylor/demangle, to
// which it leaves the rest of the grammar, with one exception. The library
// counts the A of Clang's "A<T>::value" as a substitution candidate, and so
// shows wrong types after it. This package follows the ABI and c++filt.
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
	// ErrTooComplex means that a symbol's back-references may multiply beyond
	// reason, so that no other demangler should be given it either.
	ErrTooComplex = errors.New("mangled name is too complex")
)

// Limits on the length of a name, and on the nodes visited to produce it.
const (
	maxOutput = 1 << 20
	maxSteps  = 1 << 20
)

// demangler holds the state of one call. Its methods give up by panicking with one of the package's errors.
type demangler struct {
	in              string
	pos             int
	typeScopes      bool // see DemangleGCC
	assumedABIScope bool // a template in a scope was not made a candidate, which is wrong if GCC mangled it

	slab         []node
	items        []*node // of the lists being parsed
	subs         []*node // substitution candidates
	templates    []*node // argument lists of the enclosing function templates, outermost first
	lambdaLevel  int     // within a lambda's signature, one more than len(templates) at its start
	inConversion bool
	forward      *node // a conversion's parameter, whose arguments are still to come

	out         []byte
	pack        *node // being expanded
	element     *node // of pack, being printed
	wrappers    int   // pointers, qualifiers and the like that wait for what is being printed
	declarators int   // function and array types printed outside template arguments

	steps int
	// unsure is set where the library's output may differ. Work goes on, to learn what the name costs.
	unsure bool
}

var demanglers = sync.Pool{New: func() any { return new(demangler) }}

// Demangle returns the readable form of a symbol that starts with "_Z",
// ignoring a clone suffix after a function's parameters.
func Demangle(symbol string) (string, error) { return run(symbol, false) }

// DemangleGCC is [Demangle] for the symbols, rejected by the library, in which
// GCC mangles the scope of "A<T>::value" as a type. The ABI has names and an E
// there, and only a failure tells the two apart.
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
			if err = ErrUnsupported; r == any(ErrTooComplex) || d.mayExplode() {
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
	if d.unsure && !d.mayExplode() { // if it may, this reading is the only one to be had
		return "", ErrUnsupported
	}
	return string(d.out), nil
}

// mayExplode bounds what the symbol could cost the library. That is quadratic
// in its length times its pack expansions. Beyond what was parsed, three
// substitutions that hold a template parameter may triple the work.
func (d *demangler) mayExplode() bool {
	const maxLength, maxCost = 1 << 13, 1 << 26
	if expansions := strings.Count(d.in, "Dp") + strings.Count(d.in, "sp"); len(d.in)*max(1, expansions) > maxLength {
		return true
	}
	copies, afterParameter := 0, false
	for i := range len(d.in) - 1 {
		switch rest := d.in[i:]; {
		case rest[0] == 'T' && isReference(rest[1:]):
			afterParameter = true
		case i < d.pos:
		case afterParameter && rest[0] == 'S' && isReference(rest[1:]):
			copies++
		case strings.HasPrefix(rest, "cvT"), strings.HasPrefix(rest, "cvS"): // parsed twice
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

func (d *demangler) step() {
	if d.steps++; d.steps > maxSteps || len(d.out) > maxOutput {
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

func (d *demangler) eat(c byte) bool {
	if d.peek() != c {
		return false
	}
	d.pos++
	return true
}

// eatCode consumes a two-letter code.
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

func (d *demangler) number() int {
	start, n := d.pos, 0
	for c := d.peek(); isDigit(c); c = d.peek() {
		n = n*10 + int(c-'0')
		d.pos++
	}
	if d.pos == start || d.pos-start > 8 {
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
