// Package checkout finds the local copies of the files that a profile names by
// their paths on the build machine. It is the one implementation of --path-map.
package checkout

import (
	"bytes"
	"errors"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/names/srcpath"
)

// Mapping moves the files in a folder of the build machine, or one file, to a local place.
type Mapping struct{ From, To string }

// Flag registers --path-map, which appends to mappings.
func Flag(flags *pflag.FlagSet, mappings *[]Mapping) {
	flags.Func("path-map", "look for the build's files under another folder, as `FROM=TO` (repeatable)", func(text string) error {
		from, to, _ := strings.Cut(text, "=")
		if from == "" || to == "" {
			return errors.New("want FROM=TO, as in /builds/app=src")
		}
		*mappings = append(*mappings, Mapping{from, to})
		return nil
	})
}

// Path returns path as the first mapping that applies has it.
func Path(mappings []Mapping, path string) string {
	if path == "" {
		return ""
	}
	for _, m := range mappings {
		from := strings.TrimSuffix(srcpath.Clean(m.From), "/")
		if from == "." && !srcpath.IsAbs(path) {
			return srcpath.Join(m.To, path)
		}
		if rest, ok := strings.CutPrefix(srcpath.Clean(path), from); ok && (rest == "" || rest[0] == '/') {
			return srcpath.Join(m.To, strings.TrimPrefix(rest, "/"))
		}
	}
	return path
}

// maxSource leaves room for an amalgamation such as sqlite3.c.
const maxSource = 16 << 20

// Source returns the text of a local source file, and whether there is one.
func Source(path string) (string, bool) {
	// The path comes from a binary: it may name a pipe, a device, or a share on another machine.
	if !srcpath.IsLocal(path) {
		return "", false
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxSource {
		return "", false
	}
	data, err := os.ReadFile(path)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return "", false
	}
	return string(data), true
}
