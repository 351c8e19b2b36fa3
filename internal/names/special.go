package names

import "strings"

// special is a kind of symbol that the C++ compiler makes for a type or for another symbol.
type special struct {
	prefix, label string
	ofType        bool // its subject is a type, not another symbol
}

var specials = []special{
	{"vtable for ", "vtable", true},
	{"typeinfo for ", "typeinfo", true},
	{"typeinfo name for ", "typeinfo name", true},
	{"VTT for ", "VTT", true},
	{"construction vtable for ", "construction vtable", true},
	{"guard variable for ", "guard variable", false},
	{"non-virtual thunk to ", "non-virtual thunk", false},
	{"virtual thunk to ", "virtual thunk", false},
	{"covariant return thunk to ", "covariant return thunk", false},
	{"TLS init function for ", "TLS init function", false},
	{"TLS wrapper function for ", "TLS wrapper function", false},
	{"reference temporary for ", "reference temporary", false},
	{"transaction clone for ", "transaction clone", false},
	{blockPrefix, "block", false},
}

// cutSpecial splits a name such as "vtable for Cart" into its kind and its subject.
// For an ordinary name, it returns the zero special and the whole name.
func cutSpecial(name string) (s special, subject string) {
	if end := span(name, 0, isWordByte); end == len(name) || name[end] != ' ' && name[end] != '-' {
		return special{}, name
	}
	for _, s := range specials {
		if subject, ok := strings.CutPrefix(name, s.prefix); ok {
			if s.label == "construction vtable" {
				if _, derived, ok := strings.Cut(subject, "-in-"); ok {
					subject = derived
				}
			}
			return s, subject
		}
	}
	return special{}, name
}

// splitObjC splits "-[Class(Category) selector:]" and the data that describes a class.
func splitObjC(name string) (scope, base string, ok bool) {
	if hasAnyPrefix(name, "-[", "+[") {
		class, selector, ok := strings.Cut(name[2:], " ")
		class, _, _ = strings.Cut(class, "(")
		return class, name[:1] + strings.Replace(selector, "]", "", 1), ok
	}
	if strings.HasPrefix(strings.TrimLeft(name, "_"), "OBJC_") {
		if _, class, ok := strings.Cut(name, "_$_"); ok {
			return class[:span(class, 0, isWordByte)], name, true
		}
	}
	return "", "", false
}
