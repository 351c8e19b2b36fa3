package names

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/names/swift"
)

// A Swift name has dots between its parts, as a Go name does. What tells it apart is that
// it always has parameters, a type or a role too. Package swift has examples.

const swiftExtension = "(extension of "

// swiftName is a Swift name taken apart.
type swiftName struct {
	scopes  []string // the module, and then the types
	members []string // what lies within those, such as a variable and its accessor
	base    string   // the members with all that follows them; for the metadata of a type, its role
}

// IsSwift reports whether a name is one that [Demangle] made of a Swift symbol, and is in a module.
func IsSwift(name string) bool {
	_, ok := parseSwift(name)
	return ok
}

func parseSwift(name string) (swiftName, bool) {
	end := span(name, 0, isWordByte)
	if end == 0 || !strings.HasPrefix(name[end:], ".") || hasAnyPrefix(name, "type.", "go.") {
		return swiftName{}, false
	}
	parts := []string{name[:end]}
	for strings.HasPrefix(name[end:], ".") {
		start := end + 1
		if end = swiftPartEnd(name, start); end == start {
			return swiftName{}, false
		}
		parts = append(parts, name[start:end])
	}
	rest := name[end:]
	if rest != "" && !hasAnyPrefix(rest, swiftSuffixes...) {
		return swiftName{}, false
	}

	scopes, length := 1, len(parts[0])
	for ; scopes < len(parts) && !isSwiftMember(parts[scopes:], rest); scopes++ {
		length += len(".") + len(parts[scopes])
	}
	if length == len(name) {
		return swiftName{}, false
	}
	return swiftName{parts[:scopes], parts[scopes:], name[length+1:]}, true
}

// swiftSuffixes start what follows the last part of a name.
var swiftSuffixes = []string{" [", " : ", " -> ", " async", " throws"}

// swiftPartEnd returns where the part of a name ends that starts at i.
func swiftPartEnd(name string, i int) int {
	switch {
	case strings.HasPrefix(name[i:], swiftExtension):
		return skipSwiftGroup(name, i)
	case i < len(name) && !isWordByte(name[i]):
		symbols := span(name, i, func(c byte) bool { return c != ' ' && c != '(' })
		if !hasAnyPrefix(name[symbols:], " infix", " prefix", " postfix") {
			return i
		}
		i = symbols // of an operator
	}
	for i < len(name) {
		switch c := name[i]; {
		case c == '(' || c == '<':
			i = skipSwiftGroup(name, i)
		case isWordByte(c), c == '?', c == '#', c == ',', c == ' ' && !hasAnyPrefix(name[i:], swiftSuffixes...):
			i++
		default:
			return i
		}
	}
	return i
}

// skipSwiftGroup returns the offset after the bracket that closes the one at i.
func skipSwiftGroup(name string, i int) int {
	opening, closing := name[i], byte(')')
	if opening == '<' {
		closing = '>'
	}
	for depth := 0; i < len(name); i++ {
		switch {
		case name[i] == opening:
			depth++
		case name[i] == closing && name[i-1] != '-':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return i
}

// isSwiftMember reports whether the first of the remaining parts of a name is a function or a variable, and not a type.
func isSwiftMember(parts []string, suffix string) bool {
	bare, _, _ := strings.Cut(parts[0], "<")
	switch {
	case strings.HasPrefix(bare, swiftExtension):
		return false
	case bare == "" || strings.ContainsAny(bare, "( "):
		return true
	case len(parts) == 1:
		return strings.HasPrefix(suffix, " : ") || strings.HasPrefix(suffix, " [one-time ")
	}
	// Only a variable has accessors, and functions that initialize it. Go's "unicode.map.init.2" has no space.
	hasSpace := slices.ContainsFunc(parts[1:], func(part string) bool { return strings.Contains(part, " ") })
	return swift.IsPartOfVariable(parts[1]) && (suffix != "" || hasSpace)
}

// scope returns the module and the types with "::" between them, which keeps them apart from a Go import path.
func (n swiftName) scope() string { return strings.Join(n.scopes, "::") }

// SwiftParts returns the module, types and members of a Swift name as a user would
// type them, without arguments or parameters. A role stands in for a type's member.
// It returns nil for any other name.
func SwiftParts(name string) []string {
	n, ok := parseSwift(name)
	if !ok {
		return nil
	}
	var parts []string
	for _, part := range append(n.scopes, n.members...) {
		if extended, ok := strings.CutPrefix(part, swiftExtension); ok {
			extended = extended[:span(extended, 0, func(c byte) bool { return isWordByte(c) || c == '.' })]
			parts = append(parts, strings.Split(extended, ".")...)
		} else if end := strings.IndexAny(part[1:], "(<"); end >= 0 {
			parts = append(parts, part[:1+end])
		} else {
			parts = append(parts, part)
		}
	}
	if len(n.members) == 0 {
		return append(parts, n.base)
	}
	return parts
}

// IsSwiftStandardModule reports whether a module is a part of Swift's standard library.
func IsSwiftStandardModule(module string) bool {
	switch module {
	case "Swift", "_Concurrency", "_StringProcessing", "_RegexParser", "RegexBuilder", "Synchronization", "Distributed", "Observation":
		return true
	}
	return false
}

// genericSwift replaces the type arguments of a specialized function with "...". What was made for one instance counts with it.
func genericSwift(name string) string {
	const role = " [" + swift.SpecializedRole + "<"
	if function, _, isInstance := strings.Cut(name, role); isInstance {
		return function + role + "...>]"
	}
	return name
}
