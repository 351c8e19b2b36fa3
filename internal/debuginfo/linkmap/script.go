package linkmap

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxExpressionSteps bounds the nesting of an expression and the symbols that it leads to.
const maxExpressionSteps = 1000

var (
	memoryCommand = regexp.MustCompile(`\bMEMORY\b`)
	// scriptToken matches a comment, a line that the C preprocessor left, a word, or an operator.
	scriptToken = regexp.MustCompile(`(?s:/\*.*?(?:\*/|$))|#[^\r\n]*|[\w.$]+|<<|>>|\S`)
)

// precedence has the binary operators that are supported. They bind as in C.
var precedence = map[string]int{"|": 1, "&": 2, "<<": 3, ">>": 3, "+": 4, "-": 4, "*": 5, "/": 5}

// script is a parser of the MEMORY commands in a linker script, which the manual
// of GNU ld defines. It keeps its first error, and reads no tokens after it.
type script struct {
	tokens []string
	next   int
	err    error

	assignments map[string][]int  // for each symbol, the first token of each value assigned to it
	byName      map[string]Region // the regions read so far
	region      string            // the one being read
	steps       int               // spent on that region
}

// parseScript reads the regions that a linker script declares:
//
//	MEMORY {
//	  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 256K - BOOT_SIZE
//	}
func parseScript(text string) ([]Region, error) {
	if strings.ContainsRune(text, 0) || !memoryCommand.MatchString(text) {
		return nil, ErrUnknownFormat
	}
	s := &script{assignments: map[string][]int{}, byName: map[string]Region{}}
	s.tokens = slices.DeleteFunc(scriptToken.FindAllString(text, -1), func(token string) bool {
		return strings.HasPrefix(token, "/*") || token[0] == '#'
	})
	for i := 1; i < len(s.tokens); i++ {
		if s.tokens[i] == "=" {
			symbol := s.tokens[i-1]
			s.assignments[symbol] = append(s.assignments[symbol], i+1)
		}
	}
	var regions []Region
	for s.peek() != "" {
		if s.take() != "MEMORY" || !s.accept("{") {
			continue
		}
		for s.err == nil && !s.accept("}") {
			regions = append(regions, s.readRegion())
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	if len(regions) == 0 {
		return nil, ErrUnknownFormat
	}
	return regions, nil
}

func (s *script) readRegion() Region {
	r := Region{Name: s.take()}
	s.region, s.steps = r.Name, 0
	if r.Name == "INCLUDE" {
		s.fail("the regions are in another file; preprocess the script, or give that file a MEMORY command")
	}
	if s.accept("(") {
		start := s.next
		for s.peek() != ")" && s.peek() != "" {
			s.take()
		}
		r.Attributes = strings.ToLower(strings.Join(s.tokens[start:s.next], ""))
		s.expect(")")
	}
	s.expect(":")
	s.expect("ORIGIN", "org", "o")
	s.expect("=")
	r.Origin = s.expression(0)
	s.accept(",")
	s.expect("LENGTH", "len", "l")
	s.expect("=")
	r.Size = s.expression(0)
	s.accept(",")
	if _, repeated := s.byName[r.Name]; repeated {
		s.fail("the region is declared twice; if the script has #if lines, preprocess it")
	}
	s.byName[r.Name] = r
	return r
}

// expression evaluates operands and the operators that bind more tightly than the given precedence.
func (s *script) expression(above int) uint64 {
	value := s.operand()
	for precedence[s.peek()] > above {
		operator := s.take()
		value = s.apply(operator, value, s.expression(precedence[operator]))
	}
	return value
}

func (s *script) apply(operator string, a, b uint64) uint64 {
	switch operator {
	case "|":
		return a | b
	case "&":
		return a & b
	case "<<":
		return a << b
	case ">>":
		return a >> b
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	}
	if b == 0 {
		s.fail("division by zero")
		return 0
	}
	return a / b
}

func (s *script) operand() uint64 {
	s.steps++
	if s.steps > maxExpressionSteps {
		s.fail("the expression is too long, or a symbol is defined by itself")
	}
	token := s.take()
	switch token {
	case "(":
		value := s.expression(0)
		s.expect(")")
		return value
	case "ORIGIN":
		return s.regionArgument().Origin
	case "LENGTH":
		return s.regionArgument().Size
	}
	if value, ok := parseNumber(token); ok {
		return value
	}
	values := s.assignments[token]
	if len(values) == 0 {
		s.fail("cannot evaluate %q, which is neither a number nor a symbol that this file defines", token)
		return 0
	}
	if len(values) > 1 {
		s.fail("cannot evaluate %q, which is assigned more than once", token)
	}
	resume := s.next
	s.next = values[0]
	value := s.expression(0)
	s.expect(";", ")") // a parenthesis ends PROVIDE
	s.next = resume
	return value
}

// regionArgument reads "(NAME)".
func (s *script) regionArgument() Region {
	s.expect("(")
	name := s.take()
	r, ok := s.byName[name]
	if !ok {
		s.fail("no region %q is declared before it", name)
	}
	s.expect(")")
	return r
}

// parseNumber reads a decimal, octal or hexadecimal number, which may end in K or M.
func parseNumber(token string) (uint64, bool) {
	token = strings.ToLower(token)
	scale := uint64(1)
	if digits, ok := strings.CutSuffix(token, "k"); ok {
		token, scale = digits, 1<<10
	} else if digits, ok := strings.CutSuffix(token, "m"); ok {
		token, scale = digits, 1<<20
	}
	value, err := strconv.ParseUint(token, 0, 64)
	return value * scale, err == nil
}

// peek returns the next token, or "" at the end and after an error.
func (s *script) peek() string {
	if s.err != nil || s.next == len(s.tokens) {
		return ""
	}
	return s.tokens[s.next]
}

func (s *script) take() string {
	token := s.peek()
	if token != "" {
		s.next++
	}
	return token
}

// accept takes the next token if it is one of the given ones.
func (s *script) accept(tokens ...string) bool {
	ok := slices.Contains(tokens, s.peek())
	if ok {
		s.next++
	}
	return ok
}

func (s *script) expect(tokens ...string) {
	switch {
	case s.accept(tokens...):
	case s.peek() == "":
		s.fail("the file ends where %q should be", tokens[0])
	default:
		s.fail("found %q where %q should be", s.peek(), tokens[0])
	}
}

func (s *script) fail(problem string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("in the MEMORY command, at %q: %s", s.region, fmt.Sprintf(problem, args...))
	}
}
