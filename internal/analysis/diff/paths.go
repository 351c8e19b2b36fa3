package diff

import (
	"iter"
	"regexp"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names/srcpath"
)

var (
	// packageCache is where Cargo and Go keep downloads, which differs from user to user.
	packageCache = regexp.MustCompile(`^.*(cargo/registry/src/[^/]+|cargo/git/checkouts|/pkg/mod)/`)
	// pathVersion is a Go module's version, any dotted version, GCC's, a hash, or Rust's codegen unit.
	pathVersion = regexp.MustCompile(`@v\d[^/]*|/v\d+\b|[-_]?v?\d+(\.\d+)+([-+~](alpha|beta|rc|pre|dev)[.\d]*|\+[\w.-]+)?|\+\+/\d+|/@/.*|[-.]?\b[0-9a-f]{14,}\b(-cgu\.\d+)?`)
)

// PathKey returns what a file or folder is matched by: its path without versions and hashes.
func PathKey(path string) string {
	if strings.Contains(path, "cargo/") || strings.Contains(path, "/pkg/mod/") {
		path = packageCache.ReplaceAllString(path, "")
	}
	if !strings.ContainsAny(path, "0123456789@") {
		return path
	}
	return pathVersion.ReplaceAllString(path, "")
}

// Paths knows which folders of an old build have another place in a new one.
// An old path and a new one are the same file or folder if [Paths.OldKey] of
// the one equals [PathKey] of the other.
type Paths struct {
	present map[string]bool   // keys of the new build's files
	moves   map[string]string // from old folder to new, each empty or ending in a slash
}

// MatchPaths works out where folders moved from the clean paths of two builds'
// files: a folder moved if more of its files turn up elsewhere than in place.
func MatchPaths(before, after []string) *Paths {
	old, m := keySet(before), &Paths{present: keySet(after), moves: map[string]string{}}
	arrivals := map[string]string{} // the one new file with this ending, or ""
	for key := range m.present {
		if !old[key] {
			for _, ending := range cuts(key) {
				if _, seen := arrivals[ending]; seen {
					arrivals[ending] = ""
				} else {
					arrivals[ending] = key
				}
			}
		}
	}
	type move struct{ from, to string }
	votes, stayed := map[move]int{}, map[string]int{}
	for key := range old {
		for folder, ending := range cuts(key) {
			if m.present[key] {
				stayed[folder]++
			} else if found := arrivals[ending]; found != "" {
				votes[move{folder, strings.TrimSuffix(found, ending)}]++
				break
			}
		}
	}
	for mv, count := range votes {
		best, rival := m.moves[mv.from]
		lead := count - votes[move{mv.from, best}]
		if count > stayed[mv.from] && (!rival || lead > 0 || lead == 0 && mv.to < best) {
			m.moves[mv.from] = mv.to
		}
	}
	return m
}

// OldKey returns the key that a file or folder of the old build has in the new one.
func (m *Paths) OldKey(path string) string {
	key := PathKey(path)
	if m.present[key] || srcpath.IsDependency(path) || path == "" {
		return key
	}
	moved := key
	for folder, ending := range cuts(key + "/") {
		if to, ok := m.moves[folder]; ok {
			moved = strings.TrimSuffix(to+ending, "/")
		}
	}
	if moved == "" {
		return "."
	}
	return moved
}

// keySet returns the keys of the paths that can move; a dependency's key has no place in it.
func keySet(paths []string) map[string]bool {
	keys := make(map[string]bool, len(paths))
	for _, path := range paths {
		if path != "" && !srcpath.IsDependency(path) {
			keys[PathKey(path)] = true
		}
	}
	return keys
}

// cuts yields each way to cut a path after a slash, shortest folder first. A relative path starts with the empty folder.
func cuts(path string) iter.Seq2[string, string] {
	return func(yield func(folder, ending string) bool) {
		if !srcpath.IsAbs(path) && !yield("", path) {
			return
		}
		for i := range len(path) {
			if path[i] == '/' && !yield(path[:i+1], path[i+1:]) {
				return
			}
		}
	}
}

// Files returns the paths that the loaded tables of a profile mention, for [MatchPaths].
func Files(p *format.Profile) []string {
	var files []string
	seen := make([]bool, len(p.Strings))
	for _, column := range [][]int32{p.Functions.PathID, p.Stacks.CallPathID, p.Ranges.PathID} {
		for _, id := range column {
			if id != format.None && int(id) < len(seen) && !seen[id] {
				seen[id], files = true, append(files, p.Strings[id])
			}
		}
	}
	for _, unit := range p.Units {
		files = append(files, unit.Source)
	}
	return files
}
