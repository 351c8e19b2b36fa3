package srcpath

import (
	"iter"
	"maps"
	"strings"
)

// Spellings gives one spelling to Windows paths that differ only in case.
// Windows ignores case, so a header's path varies with how each #include spells
// it, and some versions of MSVC write paths in lower case.
//
// The zero value is ready for use.
type Spellings struct {
	// names maps the lower-case path of a file or folder to the spelling of its last name.
	names map[string]string
}

// Unify respells, in place, those of the clean paths that start with a drive or
// a network share. Of the spellings of a file or folder, it keeps the one that an
// earlier call chose, or else the one with the most capital letters.
func (s *Spellings) Unify(paths iter.Seq[*string]) {
	distinct := map[string]bool{}
	for p := range paths {
		if IsWindows(*p) {
			distinct[*p] = true
		}
	}
	chosen := map[string]string{}
	for p := range distinct {
		for key, name := range prefixes(p) {
			if _, settled := s.names[key]; !settled && isBetterSpelling(name, chosen[key]) {
				chosen[key] = name
			}
		}
	}
	if s.names == nil {
		s.names = map[string]string{}
	}
	maps.Copy(s.names, chosen)

	respelled := make(map[string]string, len(distinct))
	for p := range distinct {
		var b strings.Builder
		for key := range prefixes(p) {
			b.WriteString(s.names[key])
		}
		respelled[p] = b.String()
	}
	for p := range paths {
		if spelling, ok := respelled[*p]; ok {
			*p = spelling
		}
	}
}

// maxWindowsPath is the length of the longest path that Windows allows. The cost of Unify is quadratic in it.
const maxWindowsPath = 32767

// IsWindows reports whether a clean path starts with a drive or a network share.
func IsWindows(p string) bool {
	return (hasDrive(p) || strings.HasPrefix(p, "//")) && len(p) <= maxWindowsPath
}

// prefixes yields each name in p, with its final slash if it has one. The key is
// the path up to the end of that name, in lower case.
func prefixes(p string) iter.Seq2[string, string] {
	return func(yield func(key, name string) bool) {
		lower := []byte(p)
		for i, c := range lower {
			if isCapital(c) {
				lower[i] += 'a' - 'A'
			}
		}
		key, end := string(lower), 0
		for name := range strings.SplitAfterSeq(p, "/") {
			end += len(name)
			if name != "" && !yield(key[:end], name) {
				return
			}
		}
	}
}

// isBetterSpelling reports whether a has more capitals than b, which may be empty. A tie goes to the first in byte order.
func isBetterSpelling(a, b string) bool {
	more := capitals(a) - capitals(b)
	return b == "" || more > 0 || more == 0 && a < b
}

func capitals(s string) int {
	n := 0
	for i := range len(s) {
		if isCapital(s[i]) {
			n++
		}
	}
	return n
}

func isCapital(c byte) bool { return 'A' <= c && c <= 'Z' }
