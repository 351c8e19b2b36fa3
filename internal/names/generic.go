package names

import (
	"iter"
	"strings"
)

// Generic returns the name that all instances of a template share: "..." for
// its arguments, and no parameters or return type. A name that is not an
// instance is returned as it is. Both of Rust's manglings give the legacy
// spelling, which has no place for the arguments of a function itself.
func Generic(name string) string {
	switch {
	case isLiteral(name):
		return name
	case IsSwift(name):
		return genericSwift(name)
	case IsGoInstance(name):
		return genericGo(name)
	case strings.IndexByte(name, '<') < 0:
		return name
	}
	if generic, isInstance := erased(name); isInstance {
		return generic
	}
	return name
}

// erased returns a C++ or Rust name without its arguments, and whether it had any.
func erased(name string) (generic string, isInstance bool) {
	s, subject := cutSpecial(unquoteFunctions(name))
	out := append(make([]byte, 0, 256), s.prefix...)
	for i, p := range scan(subject, make([]part, 0, maxParts)) {
		if i > 0 {
			out = append(out, "::"...)
		}
		text := subject[p.start:p.nameEnd()]
		var hadArguments bool
		out, hadArguments = appendPart(out, text)
		if p.args > 0 && (!p.hasTurbofish(subject) || text == "drop_in_place") {
			out = append(out, "<...>"...)
		}
		isInstance = isInstance || hadArguments || p.args > 0
	}
	return string(out), isInstance
}

// appendPart appends the name of a part without the arguments of the types that it mentions.
func appendPart(out []byte, text string) (_ []byte, hadArguments bool) {
	if out, hadArguments, ok := appendRustPart(out, text); ok {
		return out, hadArguments
	}
	number := strings.LastIndexByte(text, '#')
	switch {
	case strings.HasPrefix(text, "{lambda(") && number > 0: // its parameters vary with the instance
		return append(append(out, "{lambda"...), text[number:]...), false
	case hasAnyPrefix(text, "<", "operator "):
		return appendErased(out, text)
	}
	return append(out, text...), false
}

// appendErased appends text without the arguments of the types that it mentions.
func appendErased(out []byte, text string) (_ []byte, hadArguments bool) {
	for i := 0; i < len(text); {
		if text[i] == '<' && i > 0 && isWordByte(text[i-1]) {
			out = append(out, "<...>"...)
			i = skipAngles(text, i)
			hadArguments = true
		} else {
			out = append(out, text[i])
			i++
		}
	}
	return out, hadArguments
}

// IsGoInstance reports whether a name is that of an instance of a Go generic.
func IsGoInstance(name string) bool {
	return strings.IndexByte(name, '[') > 0 && importPath(name) != "" && !IsSwift(name)
}

// genericGo replaces the type arguments in a Go name with "...".
func genericGo(name string) string {
	var out strings.Builder
	for {
		i := strings.IndexByte(name, '[')
		if i < 0 {
			return out.String() + name
		}
		out.WriteString(name[:i])
		out.WriteString("[...]")
		name = name[skipGroup(name, i):]
	}
}

// Mentioned yields the outermost scope or the name of each type that a C++ or Rust name has
// within angle brackets. For "std::vector<shop::Item>::push_back(Cart)" that is only "shop".
func Mentioned(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		depth := 0
		for i := 0; i < len(name); i++ {
			switch c := name[i]; {
			case c == '<':
				depth++
			case c == '>' && depth > 0 && name[i-1] != '-':
				depth--
			case isWordByte(c):
				end := span(name, i, isWordByte)
				if depth > 0 && name[i-1] != ':' && !yield(name[i:end]) {
					return
				}
				i = end - 1
			}
		}
	}
}
