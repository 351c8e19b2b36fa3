package objfile

import (
	"regexp"
	"strings"
)

// Role says how much a symbol table tells about what lies at a symbol.
type Role uint8

const (
	// Definition is the role of a function or a variable.
	Definition Role = iota
	// Label is the role of a name from assembly that has no type and no size. It
	// may start a function or a variable, or lie within one.
	Label
	// Marker is the role of a name for an address, such as __bss_start. What lies
	// there is something else's, and the address may be the end of its section.
	Marker
)

// codeMarker matches the names that linker scripts give to the ends of code, and of the constants placed with it.
var codeMarker = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
	`_+[se]?(init|exit|fixed)?text_*`, `etext`, `_+[se]i?(ro)?data`, `_+[se]fixed`,
	`__(start|stop|end)_.*`, `.+_(end|stop|limit)_*`,
	`(.*_)?(text|code|r?o?data|array|[cd]tors?|exidx|extab|vectors?|table|list|flash|rom|ram|thunk)_(start|begin|load)_*`,
}, "|") + `)$`)

// dataMarker matches the names that linker scripts give to places in data. Most have a leading underscore.
var dataMarker = regexp.MustCompile(`(?i)^(_.*|e?(end|data|text)|(.*_)?(start|begin|end|stop|top|bottom|limit)(_[a-z]+)?_*|.*\$.*)$`)

// LabelRole returns the role of a symbol that has no type and no size. A local
// one is from assembly unless its name is reserved, since linkers define global ones.
func LabelRole(name string, inCode, local bool) Role {
	switch {
	case IsEmbeddedFile(name):
		return Marker
	case !inCode && dataMarker.MatchString(name):
		return Marker
	case inCode && (!local || name[0] == '_') && codeMarker.MatchString(name):
		return Marker
	}
	return Label
}

// IsEmbeddedFile reports whether a name is one that objcopy or ld -b binary gives
// to the start or the end of a file. Some containers remove its underscore.
func IsEmbeddedFile(name string) bool {
	return strings.HasPrefix(strings.TrimPrefix(name, "_"), "binary_") && (strings.HasSuffix(name, "_start") || strings.HasSuffix(name, "_end"))
}
