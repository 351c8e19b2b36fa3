package names

import "strings"

// Generic returns the name that all instances of a template share: "..." for
// its arguments, and no parameters or return type. A name that is not an
// instance is returned as it is.
func Generic(name string) string {
	switch {
	case isLiteral(name):
		return name
	case strings.IndexByte(name, '[') > 0 && importPath(name) != "":
		return genericGo(name)
	case strings.IndexByte(name, '<') < 0:
		return name
	}
	s, subject := cutSpecial(unquoteFunctions(name))
	out := append(make([]byte, 0, 256), s.prefix...)
	instance := false
	for i, p := range scan(subject, make([]part, 0, maxParts)) {
		if i > 0 {
			out = append(out, "::"...)
		}
		text := subject[p.start:p.nameEnd()]
		number := strings.LastIndexByte(text, '#')
		switch {
		case strings.HasPrefix(text, "{lambda(") && number > 0: // its parameters vary with the instance
			out = append(append(out, "{lambda"...), text[number:]...)
		case hasAnyPrefix(text, "<", "operator "):
			var erased bool
			out, erased = appendErased(out, text)
			instance = instance || erased
		default:
			out = append(out, text...)
		}
		if p.args > 0 {
			out = append(out, "<...>"...)
			instance = true
		}
	}
	if !instance {
		return name
	}
	return string(out)
}

// appendErased appends text without the arguments of the types that it mentions.
func appendErased(out []byte, text string) (_ []byte, erased bool) {
	for i := 0; i < len(text); {
		if text[i] == '<' && i > 0 && isWordByte(text[i-1]) {
			out = append(out, "<...>"...)
			i = skipAngles(text, i)
			erased = true
		} else {
			out = append(out, text[i])
			i++
		}
	}
	return out, erased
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
