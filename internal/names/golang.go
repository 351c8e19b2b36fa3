package names

import "strings"

// importPunctuation is what an import path may have besides identifiers.
const importPunctuation = "./-~%+"

// splitGo splits "net/http.(*Server).Serve" after its import path. A type's
// descriptor, equality function and interface tables belong to the type's package.
func splitGo(name string) (scope, base string, ok bool) {
	if !hasAnyPrefix(name, "type:", "go:") || hasAnyPrefix(name, "type::", "go::") {
		if scope = importPath(name); scope == "" {
			return "", "", false
		}
		return scope, name[len(scope)+1:], true
	}
	for _, prefix := range []string{"type:.eq.", "type:.hash.", "type:noalg.", "type:", "go:itab."} {
		if typ, ok := strings.CutPrefix(name, prefix); ok {
			if scope = importPath(strings.TrimLeft(typ, "*[]0123456789")); scope == "map" || scope == "go" { // map.group[K]V and go.shape.T
				scope = ""
			}
			return scope, name, true
		}
	}
	return "", name, true
}

// importPath returns the import path that a Go symbol starts with, or "". The
// linker escapes the dots in its last folder, so the first dot there ends it.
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
