package pdb

import (
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/names"
)

// namer makes the names of functions. Each worker has its own.
type namer struct {
	*reader
	speller
}

// procedureName adds the parameters to the qualified name in a procedure's record.
func (n *namer) procedureName(name string, function uint32, overloads bool) string {
	if !overloads {
		return unifyAnonymous(name)
	}
	n.text = append(n.text[:0], name...)
	return n.finish(function)
}

// finish adds the parameters to the name in the buffer, unless it has C's linkage
// or is a part of a function that the compiler made, as in "dtor$0".
func (n *namer) finish(function uint32) string {
	name := cursor.String(n.text)
	if !n.cFunctions[name] && !strings.HasSuffix(strings.TrimRight(name, "0123456789"), "$") {
		n.parameters(function)
	}
	return unifyAnonymous(string(n.text))
}

// cachedName holds the two forms of a function's name, once a worker has built them.
type cachedName struct{ plain, withParameters atomic.Pointer[string] }

// idName returns the qualified name of a function in the ID stream.
func (n *namer) idName(id uint32, overloads bool) string {
	kind, c := n.ids.record(id)
	if kind != leafFunctionID && kind != leafMemberID {
		return "[unknown inlined function]"
	}
	cached := &n.idNames[id-firstRecord].plain
	if overloads {
		cached = &n.idNames[id-firstRecord].withParameters
	}
	if name := cached.Load(); name != nil {
		return *name
	}
	scope, function, name := c.U32(), c.U32(), c.CString()
	n.text = n.text[:0]
	if kind == leafMemberID {
		n.spell(scope, false)
		name = memberName(cursor.String(n.text), name)
	} else {
		n.text = n.appendString(n.text, scope, 0)
	}
	if len(n.text) > 0 {
		n.write("::")
	}
	n.write(name)
	var whole string
	if overloads {
		whole = n.finish(function)
	} else {
		whole = unifyAnonymous(string(n.text))
	}
	cached.Store(&whole)
	return whole
}

// memberName replaces MSVC's placeholders with the names that its procedures have.
func memberName(class, name string) string {
	switch name {
	case "{ctor}":
		_, base := names.Split(class)
		return strings.Clone(base)
	case "{dtor}":
		_, base := names.Split(class)
		return "~" + base
	case "__delDtor":
		return "`scalar deleting destructor'"
	case "__vecDelDtor":
		return "`vector deleting destructor'"
	case "__vbaseDtor":
		return "`vbase destructor'"
	}
	return name
}

// appendString appends a string of the ID stream. A long string
// is stored as a list of substrings followed by its end.
func (r *reader) appendString(text []byte, id uint32, depth int) []byte {
	kind, c := r.ids.record(id)
	if kind != leafString || len(text) > maxNameSize {
		return text
	}
	if kind, list := r.ids.record(c.U32()); kind == leafSubstrings && depth == 0 {
		for range list.Count(uint64(list.U32()), 4) {
			text = r.appendString(text, list.U32(), depth+1)
		}
	}
	return append(text, c.CString()...)
}

var anonymousNamespace = regexp.MustCompile("`anonymous[ -]namespace'|\\?A0x[0-9a-f]+")

// unifyAnonymous gives one spelling to the anonymous namespace, which has three in a PDB.
func unifyAnonymous(name string) string {
	if !strings.Contains(name, "`anonymous") && !strings.Contains(name, "?A0x") {
		return name
	}
	return anonymousNamespace.ReplaceAllLiteralString(name, "(anonymous namespace)")
}
