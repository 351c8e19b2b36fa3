// Package checkout finds the local copies of the source files that a profile names
// by their paths on the build machine, and checks that they have not changed.
package checkout

import (
	"errors"
	"strings"

	"github.com/binsize/binsize/internal/names/srcpath"
)

// Mapping says that a folder or file of the build machine is at another path on this one.
type Mapping struct{ From, To string }

// ParseMapping reads a mapping that is written as FROM=TO.
func ParseMapping(text string) (Mapping, error) {
	from, to, _ := strings.Cut(text, "=")
	if from == "" || to == "" {
		return Mapping{}, errors.New("want FROM=TO, as in /builds/app=src")
	}
	return Mapping{From: from, To: to}, nil
}

// Path applies the first mapping that covers path. If none does, it returns path.
func Path(mappings []Mapping, path string) string {
	if path == "" {
		return ""
	}
	for _, m := range mappings {
		from := strings.TrimSuffix(srcpath.Clean(m.From), "/")
		if from == "." && !srcpath.IsAbs(path) {
			return srcpath.Join(m.To, path)
		}
		rest, ok := strings.CutPrefix(srcpath.Clean(path), from)
		if ok && (rest == "" || rest[0] == '/') {
			return srcpath.Join(m.To, strings.TrimPrefix(rest, "/"))
		}
	}
	return path
}
