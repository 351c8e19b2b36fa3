package names

import "strings"

// maxParts is how many parts of a name are held without allocating.
const maxParts = 16

// part is one of the names that "::" joins, as offsets into the whole.
type part struct {
	start  int
	args   int // where template arguments start, or 0
	params int // where parameters start, or 0
	end    int
}

// nameEnd returns where the part's name ends, before any template arguments or parameters.
func (p part) nameEnd() int {
	switch {
	case p.args > 0:
		return p.args
	case p.params > 0:
		return p.params
	}
	return p.end
}

// scan appends the parts of a C++ or Rust name, of which there is at least one.
//
// It leaves out a return type. That can be recognised only at its end, where a space,
// "*" or "&" is followed by another name, so the scan then starts again.
func scan(s string, parts []part) []part {
	var cur part
	restart := func(at int) { parts, cur = parts[:0], part{start: at} }
	i := 0
loop:
	for i < len(s) {
		switch c := s[i]; c {
		case ':':
			i++
			if i == len(s) || s[i] != ':' {
				break
			}
			i++
			if i < len(s) && s[i] == '<' && !startsBracketedPart(s[i:]) && cur.args == 0 && i-2 > cur.start {
				cur.args = i - 2 // Rust's f::<T>
				break
			}
			cur.end = i - 2
			parts = append(parts, cur)
			cur = part{start: i}
		case '<', '(', '[', '{', '`':
			if c == '<' && i > cur.start && cur.args == 0 && cur.params == 0 {
				cur.args = i
			} else if c == '(' && i > cur.start && cur.params == 0 {
				cur.params = i
			}
			i = skipGroup(s, i)
		case ')': // the end of "void (*f(int))(char)"
			break loop
		case ' ':
			i++
			rest := s[i:]
			switch {
			case isTrailer(rest): // the same part continues
			case rest[0] != '(' || strings.HasPrefix(rest, "(anonymous "):
				restart(i)
			case strings.HasSuffix(s[:i], "decltype "):
				i = skipGroup(s, i)
			case hasAnyPrefix(rest, "(*", "(&", "(__cdecl *"), isMemberPointer(rest):
				i++
				restart(i)
			}
		case '*', '&':
			i++
			if i < len(s) && (isWordByte(s[i]) || hasAnyPrefix(s[i:], "(anonymous ", "`")) && !isTrailer(s[i:]) {
				restart(i)
			}
		default:
			if c == 'o' && hasWord(s[i:], "operator") {
				i = skipOperator(s, i+len("operator"))
			} else {
				i = span(s, i+1, isWordByte)
			}
		}
	}
	cur.end = i
	return append(parts, cur)
}

// startsBracketedPart tells the parts that start with "<" from Rust's generic arguments.
func startsBracketedPart(s string) bool {
	return hasAnyPrefix(s, "<impl ", "<lambda", "<unnamed", "<anonymous")
}

// isMemberPointer reports whether s starts like "(Class::*".
func isMemberPointer(s string) bool {
	for i := 1; i < len(s); {
		switch {
		case s[i] == '<':
			i = skipAngles(s, i)
		case s[i] == ':' || isWordByte(s[i]):
			i++
		default:
			return s[i] == '*' && s[i-1] == ':'
		}
	}
	return false
}

// isTrailer reports whether s, which follows a space, is a qualifier such as "const" and not a new name.
func isTrailer(s string) bool {
	return s == "" || s[0] == '&' || s[0] == '[' || s[0] == '<' ||
		hasWord(s, "const") || hasWord(s, "volatile") || hasWord(s, "restrict") || hasWord(s, "noexcept") || hasWord(s, "__ptr64")
}

// operators lists the operators of several characters, except those such as "+=". Each comes before its own prefixes.
var operators = []string{"()", "[]", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "&&", "||", "++", "--", `""`}

// skipOperator returns the end of the operator's name, given the end of the word "operator".
func skipOperator(s string, i int) int {
	if i+1 < len(s) && s[i] == ' ' && !isWordByte(s[i+1]) && !hasAnyPrefix(s[i+1:], "(anonymous ", "`") {
		i++
	}
	if i < len(s) && s[i] == ' ' {
		return skipConversion(s, i)
	}
	for _, op := range operators {
		switch {
		case !strings.HasPrefix(s[i:], op):
		case op == `""`:
			return span(s, span(s, i+2, func(c byte) bool { return c == ' ' }), isWordByte)
		case op == "<<" && i+2 < len(s) && isWordByte(s[i+2]): // MSVC's operator<<T> is operator< of T
			return i + 1
		default:
			return i + len(op)
		}
	}
	if i < len(s) && strings.IndexByte("+-*/%^&|~!=<>,", s[i]) >= 0 {
		i++
		if i < len(s) && s[i] == '=' {
			i++
		}
	}
	return i
}

// skipConversion skips "new[]" or the type of a conversion, up to the parameters.
func skipConversion(s string, i int) int {
	for i < len(s) {
		switch s[i] {
		case '(':
			if s[i-1] != ' ' && s[i-1] != ':' && !strings.HasSuffix(s[:i], "*)") {
				return i
			}
			i = skipGroup(s, i)
		case '<', '{', '`':
			i = skipGroup(s, i)
		case ')', '>', ',':
			return i
		default:
			i++
		}
	}
	return i
}

// skipGroup returns the index after the bracket that closes the one at i, or len(s).
func skipGroup(s string, i int) int {
	switch s[i] {
	case '<':
		return skipAngles(s, i)
	case '(':
		return skipPair(s, i, '(', ')')
	case '[':
		return skipPair(s, i, '[', ']')
	case '{':
		return skipPair(s, i, '{', '}')
	}
	return skipQuotes(s, i)
}

func skipPair(s string, i int, opening, closing byte) int {
	for depth := 0; i < len(s); i++ {
		switch s[i] {
		case opening:
			depth++
		case closing:
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return i
}

// skipQuotes skips a name that MSVC has put between ` and '. Such names can nest.
func skipQuotes(s string, i int) int {
	for depth := 0; i < len(s); i++ {
		switch {
		case s[i] == '`', s[i] == '\'' && s[i-1] == ' ':
			depth++
		case s[i] == '\'':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return i
}

var angleStops = [256]bool{'<': true, '>': true, '(': true}

// skipAngles skips template arguments, in which "<" and ">" may also be operators.
func skipAngles(s string, i int) int {
	for depth := 0; i < len(s); {
		c := s[i]
		switch {
		case !angleStops[c]:
			i++
		case c == '(':
			i = skipPair(s, i, '(', ')')
		case depth > 0 && s[i-1] == 'r' && strings.HasSuffix(s[:i], "::operator"):
			i = skipOperator(s, i)
		case depth > 0 && isComparison(s, i):
			i++
			if i < len(s) && s[i] == c { // "<<" or ">>"
				i++
			}
		case c == '<':
			depth++
			i++
		default:
			i++
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return i
}

// isComparison reports whether the "<" or ">" at i is an operator or an arrow rather than a bracket.
func isComparison(s string, i int) bool {
	switch {
	case i+1 < len(s) && s[i+1] == '=':
		return true
	case s[i] == '>':
		return s[i-1] == '-'
	case s[i-1] == ')':
		return !strings.HasSuffix(s[:i], "operator()")
	}
	return s[i-1] == '>' || strings.HasPrefix(s[i-1:], " < ") || strings.HasPrefix(s[i-1:], " << ")
}
