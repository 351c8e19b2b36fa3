package names

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
)

// itemInClosure matches the end of a v0 symbol for an item in a closure, as in "...default_hook011FIRST_PANIC".
// The first group has a zero for each closure's empty name. The item's length and name follow.
var itemInClosure = regexp.MustCompile(`(0+)([1-9]\d*[A-Za-z_]\w*)$`)

// demangleRustV0 demangles a symbol in Rust's v0 scheme. The library reads a closure's empty
// name and the length after it as one number, unless they have the optional separator between them.
func demangleRustV0(symbol string) (string, error) {
	name, err := demangleWithLibrary(symbol)
	const maxAttempts = 4
	for attempt, from := 0, 0; attempt < maxAttempts && errors.Is(err, errNotMangled); attempt++ {
		at := itemInClosure.FindStringSubmatchIndex(symbol[from:])
		if at == nil {
			break
		}
		zeros, item := from+at[2], from+at[4]
		name, err = demangleWithLibrary(symbol[:zeros] + strings.Repeat("0_", item-zeros) + symbol[item:])
		from = item
	}
	return name, err
}

// cutImpl takes apart Rust's "<Type as Trait>" and "<Type>".
func cutImpl(text string) (typ, trait string, ok bool) {
	if len(text) < 3 || text[0] != '<' || text[len(text)-1] != '>' || startsBracketedPart(text) {
		return "", "", false
	}
	inner := text[1 : len(text)-1]
	for i := 0; i < len(inner); {
		switch {
		case inner[i] == '<' || inner[i] == '(' || inner[i] == '[':
			i = skipGroup(inner, i)
		case strings.HasPrefix(inner[i:], " as "):
			return inner[:i], inner[i+len(" as "):], true
		default:
			i++
		}
	}
	return inner, "", true
}

// trimIndirection returns the type that references, pointers, slices and the like lead to.
func trimIndirection(typ string) string {
	for {
		rest := strings.TrimLeft(typ, "&*[(<")
		for _, word := range []string{"mut ", "const ", "dyn "} {
			rest = strings.TrimPrefix(rest, word)
		}
		if rest == typ {
			return typ
		}
		typ = rest
	}
}

// crateOf returns the crate that a type's or a trait's path starts with, or "" for a primitive or a parameter.
func crateOf(typ string) string {
	typ = trimIndirection(typ)
	if end := span(typ, 0, isWordByte); strings.HasPrefix(typ[end:], "::") {
		return typ[:end]
	}
	return ""
}

// implCrate returns the likeliest crate of an impl block. That is the type's, unless the type has none or is the
// standard library's: a trait from another crate can be implemented for such a type only in the trait's own crate.
func implCrate(typ, trait string) string {
	ofType, ofTrait := crateOf(typ), crateOf(trait)
	if IsStandardCrate(ofType) && ofTrait != "" && !IsStandardCrate(ofTrait) {
		return ofTrait
	}
	return cmp.Or(ofType, ofTrait, "core") // core has the methods of primitive types
}

// IsTraitImpl reports whether a name starts like "<Type as Trait>".
func IsTraitImpl(name string) bool {
	_, trait, _, _ := cutLeadingImpl(name)
	return trait != ""
}

// IsRustPath reports whether the name of a function reads like Rust's. It is qualified, and unlike one of C++ has no parameters.
func IsRustPath(name string) bool {
	if strings.HasSuffix(name, ")") || !strings.Contains(name, "::") {
		return false
	}
	parts := scan(name, make([]part, 0, maxParts))
	return len(parts) > 1 && parts[0].start == 0 && parts[len(parts)-1].params == 0
}

// appendImpl appends the scopes of an impl block. Its text is "<typ as trait>" or "<typ>".
func appendImpl(scopes []string, text, typ, trait string) []string {
	parts := scan(typ, make([]part, 0, maxParts))
	if crateOf(typ) != implCrate(typ, trait) || !isWordByte(typ[0]) || parts[0].start > 0 {
		return append(scopes, implCrate(typ, trait), text)
	}
	for _, p := range parts {
		if p.start < p.end {
			scopes = append(scopes, typ[p.start:p.end])
		}
	}
	if trait != "" {
		scopes = append(scopes, "<impl "+trait+">")
	}
	return scopes
}

// IsStandardCrate reports whether a crate is part of Rust's standard library, and of nothing else.
func IsStandardCrate(name string) bool {
	switch name {
	case "std", "core", "alloc", "std_detect", "compiler_builtins", "panic_unwind", "panic_abort", "proc_macro", "__rustc":
		return true
	}
	return false
}

// CrateIdentifier returns a crate's name as code spells it: "regex_syntax" for
// "regex-syntax". It leaves an import path or a file's name as it is.
func CrateIdentifier(name string) string {
	if !isWords(name, "-") {
		return name
	}
	return strings.ReplaceAll(name, "-", "_")
}

// SamePackage reports whether two names are equal, or are spellings of one crate.
func SamePackage(a, b string) bool {
	return a == b || len(a) == len(b) && CrateIdentifier(a) == CrateIdentifier(b)
}
