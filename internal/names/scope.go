package names

import "strings"

// Split returns the namespaces, types and functions that enclose a name, and
// the name within them. A return type is in neither. The scope of a Go name is
// its import path, that of a vtable or a thunk is its class, and a string
// literal has none.
func Split(name string) (scope, base string) {
	if isLiteral(name) {
		return "", name
	}
	if s, subject := cutSpecial(name); s.prefix != "" {
		if s.ofType {
			return subject, s.label
		}
		scope, base = splitQualified(subject)
		return scope, base + " [" + s.label + "]"
	}
	if scope, base, ok := splitObjC(name); ok {
		return scope, base
	}
	if n, ok := parseSwift(name); ok {
		return n.scope(), n.base
	}
	if scope, base, ok := splitGo(name); ok {
		return scope, base
	}
	return splitQualified(name)
}

func splitQualified(name string) (scope, base string) {
	parts := scan(name, make([]part, 0, maxParts))
	last := parts[len(parts)-1]
	switch {
	case last.start == last.end:
		return "", name
	case len(parts) > 1:
		return name[parts[0].start : last.start-len("::")], name[last.start:last.end]
	case last.params == 0: // it is not a function, so what came before a space was not a return type
		return "", name
	}
	return "", name[last.start:last.end]
}

// Scopes returns the nested scopes that a scope from [Split] consists of,
// outermost first. Those of a Go package are the folders of its import path.
// Rust's "<a::T as Trait>" lies within its type: "a", "T", "<impl Trait>".
func Scopes(scope string) []string {
	if scope == "" {
		return nil
	}
	if scopes := dartScopes(scope); scopes != nil {
		return scopes
	}
	if isWords(scope, importPunctuation) {
		return strings.FieldsFunc(scope, func(r rune) bool { return r == '/' })
	}
	scope = unquoteFunctions(scope)
	parts := scan(scope, make([]part, 0, maxParts))
	parts[0].start = 0 // a type such as "unsigned int" has no return type to drop
	parts[len(parts)-1].end = len(scope)
	scopes := make([]string, 0, len(parts))
	for i, p := range parts {
		text := scope[p.start:p.end]
		if typ, trait, ok := cutImpl(text); ok && i == 0 {
			scopes = appendImpl(scopes, text, typ, trait)
		} else if text != "" {
			scopes = append(scopes, text)
		}
	}
	return scopes
}

// unquoteFunctions takes the quotes off the functions that MSVC's local names start with.
func unquoteFunctions(name string) string {
	for range maxParts {
		if !strings.HasPrefix(name, "`") || hasAnyPrefix(name, "`anonymous", "`dynamic ") {
			break
		}
		end := skipQuotes(name, 0)
		if !strings.HasPrefix(name[end:], "::") {
			break
		}
		name = name[1:end-1] + name[end:]
	}
	return name
}

// Bare returns a base from [Split], or one of [Scopes], as a user would type
// it: without template arguments, parameters and tags.
func Bare(base string) string {
	if isLiteral(base) {
		return base
	}
	p := scan(base, make([]part, 0, maxParts))[0]
	if p.start > 0 || p.nameEnd() == 0 || base[0] == '(' {
		return base
	}
	bare := base[:p.nameEnd()]
	if i := strings.IndexByte(bare, '['); i > 0 && bare[len(bare)-1] == ']' && !strings.HasPrefix(bare[i:], "[]") && isWordByte(bare[0]) {
		bare = bare[:i]
	}
	return strings.TrimRight(bare, " ")
}
