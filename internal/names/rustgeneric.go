package names

import (
	"regexp"
	"strings"
)

// Rust has two mangling schemes, and a program may use both. They name one instance like this:
//
//	legacy  alloc::vec::Vec<T,A>::retain::{{closure}}
//	v0      <alloc::vec::Vec<u8>>::retain::<app::F>::{closure#0}
//
// The name of a generic follows the legacy scheme, because that spells it as its source does.

// IsRustV0 reports whether a symbol is mangled in Rust's v0 scheme.
func IsRustV0(symbol string) bool { return hasAnyPrefix(symbol, "_R", "__R") }

// WithTypeArguments appends arguments such as "<u8, u16>" to a legacy Rust name, as
// a turbofish. The name of a drop_in_place already has them, and stays as it is.
func WithTypeArguments(name, arguments string) string {
	if strings.HasSuffix(name, ">") {
		return name
	}
	return name + "::" + arguments
}

// WithoutTypeArguments is the inverse of [WithTypeArguments]. It returns a name that does not end in a turbofish as it is.
func WithoutTypeArguments(name string) string {
	if !strings.HasSuffix(name, ">") || !strings.Contains(name, "::<") {
		return name
	}
	parts := scan(name, make([]part, 0, maxParts))
	if last := parts[len(parts)-1]; last.hasTurbofish(name) {
		return name[:last.args]
	}
	return name
}

func (p part) hasTurbofish(name string) bool { return p.args > 0 && name[p.args] == ':' }

// inTraitDefinition matches a v0 symbol whose path starts in a trait's own definition, and not in an impl block.
var inTraitDefinition = regexp.MustCompile(`^_?_R(I|N[a-zA-Z])*Y`)

// GenericOfSymbol is like [Generic] for a name that was demangled from a symbol. The symbol
// shows that "<Type as Trait>::f" is a method which the trait provides, and so an instance of "Trait::f".
func GenericOfSymbol(name, symbol string) string {
	if !IsRustV0(symbol) || !inTraitDefinition.MatchString(symbol) {
		return Generic(name)
	}
	_, trait, rest, ok := cutLeadingImpl(name)
	if !ok || trait == "" {
		return Generic(name)
	}
	trait, _, _ = strings.Cut(trait, "<")
	generic, _ := erased(trait + rest)
	return generic
}

// cutLeadingImpl takes apart a name such as "<Type as Trait>::f". The rest starts at the "::".
func cutLeadingImpl(name string) (typ, trait, rest string, ok bool) {
	if !strings.HasPrefix(name, "<") {
		return "", "", "", false
	}
	end := skipAngles(name, 0)
	typ, trait, ok = cutImpl(name[:end])
	return typ, trait, name[end:], ok
}

// BlanketGeneric returns the generic of a v0 name if its impl block is for any type, as
// "impl<T> Debug for &T" is. That is possible only if the type is among the instance's arguments.
func BlanketGeneric(name, arguments string) (generic string, possible bool) {
	typ, trait, rest, ok := cutLeadingImpl(name)
	typ = trimIndirection(typ)
	path := typ[:span(typ, 0, func(c byte) bool { return isWordByte(c) || c == ':' })]
	if !ok || !strings.Contains(arguments, path) {
		return "", false
	}
	if trait != "" {
		trait = " as " + trait
	}
	generic, _ = erased("<..." + trait + ">" + rest)
	return generic, true
}

// appendRustPart appends a part of a Rust name as the name of its generic spells it, and reports whether it had
// type arguments. out holds the parts before it, with a final "::". ok is false if the part needs no such care.
func appendRustPart(out []byte, text string) (_ []byte, hadArguments, ok bool) {
	switch {
	case strings.HasPrefix(text, "{closure#"):
		return append(out, "{{closure}}"...), false, true
	case strings.HasPrefix(text, "{shim:vtable#") && len(out) > 0:
		return append(out[:len(out)-len("::")], "{{vtable.shim}}"...), false, true
	case strings.HasPrefix(text, "<impl ") && strings.HasSuffix(text, ">"):
		// The legacy scheme names the module of an impl block that is in neither its type's nor its trait's.
		header, hadArguments := appendErased(nil, text[len("<impl "):len(text)-1])
		trait, typ, hasTrait := strings.Cut(string(header), " for ")
		switch {
		case hadArguments && hasTrait:
			return append(out[:0], "<"+typ+" as "+trait+">"...), true, true
		case hadArguments && isPathType(string(header)):
			return append(out[:0], header...), true, true
		}
	case len(out) == 0:
		if typ, trait, ok := cutImpl(text); ok && trait == "" && isPathType(typ) {
			out, hadArguments = appendErased(out, typ)
			return out, hadArguments, true
		}
	}
	return out, false, false
}

// isPathType reports whether a Rust type is named by a path, unlike a primitive, a reference or a slice.
func isPathType(typ string) bool { return typ == trimIndirection(typ) && crateOf(typ) != "" }
