// Package diff compares builds. It pairs their names, paths and modules so
// that a hash, a version number or another build folder is not reported as a change.
package diff

import (
	"regexp"
	"strings"

	"github.com/binsize/binsize/internal/names"
)

// NameKey returns what the name of a function, object, scope or package is
// matched by. Several names of one build may share a key, as its lambdas do.
func NameKey(name string) string {
	if strings.HasPrefix(name, `"`) && strings.Contains(name, "/") { // Rust's panics name their file
		return PathKey(name)
	}
	return names.Stable(name)
}

var moduleVersion = regexp.MustCompile(`[-_.][0-9a-f]{16,}|[-_.]?v?\d+(\.\d+)*`)

// MatchModules returns, for each module of the old build that the new one
// has, its name there. A version or hash in the name may differ, and where
// each build has one module, those two match whatever they are called.
func MatchModules(before, after []string) map[string]string {
	if len(before) == 1 && len(after) == 1 {
		return map[string]string{before[0]: after[0]}
	}
	matches, taken := map[string]string{}, map[string]bool{}
	exact := func(name string) string { return name }
	unversioned := func(name string) string { return moduleVersion.ReplaceAllString(name, "") }
	for _, key := range []func(string) string{exact, unversioned} {
		free := map[string][]string{}
		for _, name := range after {
			if !taken[name] {
				free[key(name)] = append(free[key(name)], name)
			}
		}
		for _, name := range before {
			if _, done := matches[name]; !done && len(free[key(name)]) > 0 {
				match := free[key(name)][0]
				free[key(name)] = free[key(name)][1:]
				matches[name] = match
				taken[match] = true
			}
		}
	}
	return matches
}
