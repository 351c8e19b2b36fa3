// Package srcpath handles the source paths found in debug info. They follow
// the rules of the machine that built the binary, so POSIX and Windows paths
// are both understood on every host. A clean path has forward slashes.
package srcpath

import (
	"net/url"
	"path"
	"strings"
)

// Clean returns the shortest form of p, with forward slashes and an upper-case
// drive letter. An empty path stays empty.
func Clean(p string) string {
	if p == "" {
		return ""
	}
	p = strings.TrimPrefix(fromFileURL(p), `\\?\`)
	share := strings.HasPrefix(p, `\\`) || strings.HasPrefix(p, "//") && !strings.HasPrefix(p, "///")
	p = strings.ReplaceAll(p, `\`, "/")
	switch {
	case hasDrive(p):
		return strings.ToUpper(p[:1]) + ":" + path.Clean("/"+p[2:])
	case share && path.Clean(p) != "/":
		return "/" + path.Clean(p)
	}
	p = path.Clean(p)
	if hasDrive(p) { // as in "./c:/src"
		return Clean(p)
	}
	return p
}

// fromFileURL returns the path of a URL such as file:///src/main.dart, and any other path as it is.
func fromFileURL(p string) string {
	if !strings.HasPrefix(p, "file:///") {
		return p
	}
	file, err := url.PathUnescape(p[len("file://"):])
	switch {
	case err != nil:
		return p
	case hasDrive(file[1:]):
		return file[1:]
	}
	return file
}

// OfUnit returns the file to list a unit's bytes under when they have none of
// their own. A Go unit's source is its package, which is a folder.
func OfUnit(source, language string) string {
	if language == "go" && source != "" && !strings.HasSuffix(source, ".go") {
		return source + "/<package>"
	}
	return source
}

// IsAbs reports whether p starts at a root, a drive or a network share.
func IsAbs(p string) bool {
	return p != "" && isSeparator(rune(p[0])) || hasDrive(p)
}

// Join returns the clean path of file as seen from dir.
func Join(dir, file string) string {
	switch {
	case dir == "" || IsAbs(file):
		return Clean(file)
	case isSeparator(rune(dir[len(dir)-1])):
		return Clean(dir + file)
	}
	return Clean(dir + "/" + file)
}

// Split returns the folders of p and then its file. A drive counts as a folder; the root does not.
func Split(p string) []string {
	return strings.FieldsFunc(p, isSeparator)
}

// Dir returns the folder of a clean path: "." if it names none, and "" for "".
func Dir(p string) string {
	i := strings.LastIndexAny(p, `/\`)
	switch {
	case p == "":
		return ""
	case i < 0:
		return "."
	case i == 0 || i == 2 && hasDrive(p):
		return p[:i+1]
	}
	return p[:i]
}

// Base returns the last name in p.
func Base(p string) string {
	return p[strings.LastIndexAny(p, `/\`)+1:]
}

// IsLocal reports whether a path from a binary can be opened without the
// network: it is not a URL, or a UNC or device path of Windows.
func IsLocal(p string) bool {
	p = strings.ReplaceAll(p, `\`, "/")
	return p != "" && !strings.HasPrefix(p, "//") && !strings.HasPrefix(p, "/??/") && !strings.Contains(p, "://")
}

// SplitMember splits a linker's name for an input, such as "libc.a(puts.o)". The library is empty for a plain object file.
func SplitMember(input string) (library, object string) {
	if open := strings.LastIndexByte(input, '('); open > 0 && strings.HasSuffix(input, ")") {
		return input[:open], input[open+1 : len(input)-1]
	}
	return "", input
}

// Rel returns the part of the clean path p below root, "." for root itself, or all of p if it lies elsewhere.
func Rel(root, p string) string {
	switch {
	case root == "":
		return p
	case p == root:
		return "."
	case len(p) > len(root) && p[len(root)] == '/' && p[:len(root)] == root:
		return p[len(root)+1:]
	}
	return p
}

func isSeparator(r rune) bool { return r == '/' || r == '\\' }

func hasDrive(p string) bool {
	return len(p) >= 2 && p[1] == ':' && 'a' <= p[0]|0x20 && p[0]|0x20 <= 'z' && (len(p) == 2 || isSeparator(rune(p[2])))
}
