package names

import (
	"strconv"
	"strings"
)

// Some tools demangle Rust's symbols but keep their hashes. wasm-bindgen and
// wasm-ld write such names into a module, and older dump_syms into a .sym file.

// trimRustHashes removes the hashes from a Rust name that another tool has demangled.
func trimRustHashes(name string) string {
	if path, ok := cutLegacyHash(name); ok {
		return unescapeLegacy(path)
	}
	return trimCrateHashes(name)
}

// cutLegacyHash returns what precedes the hash in "a::b::h0123456789abcdef". It
// keeps the words that wasm-bindgen appends to the name of a wrapper, such as " externref shim".
func cutLegacyHash(name string) (path string, ok bool) {
	const mark = "::h"
	for from := 0; ; {
		i := strings.Index(name[from:], mark)
		if i < 0 {
			return "", false
		}
		start := from + i
		from = span(name, start+len(mark), isHexDigit)
		if start == 0 || from != start+len(mark)+minHash {
			continue
		}
		switch rest := name[from:]; {
		case rest == "", rest[0] == '.', rest[0] == '_' && isNumber(rest[1:]), strings.HasPrefix(rest, " (."):
			return name[:start], true // the suffix marks a clone, or a repeat of the name
		case strings.HasSuffix(rest, " shim"):
			return name[:start] + rest, true
		}
	}
}

// unescapeLegacy decodes the "$LT$" and ".." that a C++ demangler leaves in a Rust path.
func unescapeLegacy(path string) string {
	if !isWords(path, ":.") || !strings.Contains(path, "$") && !strings.Contains(path, "..") {
		return path
	}
	symbol := []byte("_ZN")
	for part := range strings.SplitSeq(path, "::") {
		symbol = strconv.AppendInt(symbol, int64(len(part)), 10)
		symbol = append(symbol, part...)
	}
	name, err := demangleWithLibrary(string(symbol) + "17h0123456789abcdefE")
	if err != nil {
		return path
	}
	return name
}

// minCrateHash is the fewest digits of a crate's hash, which is printed without leading zeros.
const minCrateHash = 12

// trimCrateHashes removes each hash from a name such as "core[5cb8e2b6f4a1d903]::fmt::write".
func trimCrateHashes(name string) string {
	var out []byte
	copied := 0 // name[:copied] is in out
	for from := 0; ; {
		i := strings.Index(name[from:], "]::")
		if i < 0 {
			break
		}
		end := from + i
		open := from + strings.LastIndexByte(name[from:end], '[')
		if open > from && isWordByte(name[open-1]) && end-open > minCrateHash && end-open <= minHash+1 && isHex(name[open+1:end]) {
			out = append(out, name[copied:open]...)
			copied = end + 1
		}
		from = end + 1
	}
	if copied == 0 {
		return name
	}
	return string(append(out, name[copied:]...))
}
