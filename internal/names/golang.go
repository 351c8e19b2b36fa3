package names

import "strings"

// importPunctuation is the punctuation that an import path may contain.
const importPunctuation = "./-~%+"

// splitGo splits "net/http.(*Server).Serve" after its import path. A type's
// descriptor, equality function and interface tables belong to the type's package.
// Other symbols that the toolchain generates have no scope.
func splitGo(name string) (scope, base string, ok bool) {
	typ, isGenerated := cutGeneratedPrefix(name)
	if isGenerated {
		return packageOfType(typ), name, true
	}
	scope = importPath(name)
	if scope == "" {
		return "", "", false
	}
	return scope, name[len(scope)+1:], true
}

// cutGeneratedPrefix reports whether the Go toolchain made up a name, and returns
// the type that it is for, if any. Such names start with "type:" or "go:", and
// before Go 1.20 with "type." or "go.".
func cutGeneratedPrefix(name string) (typ string, ok bool) {
	switch {
	case hasAnyPrefix(name, "type::", "go::"): // C++
		return "", false
	case hasAnyPrefix(name, "go:itab.", "go.itab."):
		return name[len("go:itab."):], true
	case strings.HasPrefix(name, "go:"):
		return "", true
	case strings.HasPrefix(name, "go."):
		return "", importPath(name) == "go" // unlike go.uber.org/zap.New
	case !hasAnyPrefix(name, "type:", "type."):
		return "", false
	}
	typ = name[len("type:"):]
	if typ == "" || isDigit(typ[0]) { // a static variable in C, as in "type.0"
		return "", false
	}
	for _, prefix := range []string{".eq.", ".hash.", ".eqfunc.", ".hashfunc."} {
		typ = strings.TrimPrefix(typ, prefix)
	}
	return typ, true
}

// packageOfType returns the import path of a named type, or of pointers, slices and arrays of one.
func packageOfType(typ string) string {
	const modifiers = "*[]0123456789"
	typ = strings.TrimPrefix(strings.TrimLeft(typ, modifiers), "noalg.")
	typ = strings.TrimLeft(typ, modifiers)
	if hasAnyPrefix(typ, "go.shape.", "map.") { // the compiler's own types
		return ""
	}
	if scope := importPath(typ); scope != "go" {
		return scope
	}
	return ""
}

// importPath returns the import path that a Go symbol starts with, or "". The
// linker escapes the dots in the path's last element, so the first dot there ends it.
func importPath(name string) string {
	if name == "" || name[0] == '_' && !strings.HasPrefix(name, "_/") || !isWordByte(name[0]) {
		return ""
	}
	end := span(name, 0, func(c byte) bool { return isWordByte(c) || strings.IndexByte(importPunctuation, c) >= 0 })
	if strings.HasPrefix(name[end:], "::") {
		return ""
	}
	folder := strings.LastIndexByte(name[:end], '/') + 1
	dot := strings.IndexByte(name[folder:end], '.')
	if dot <= 0 || folder+dot+1 == len(name) || isDigit(name[folder+dot+1]) {
		return ""
	}
	return name[:folder+dot]
}
