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
	old := keySet(before)
	m := &Paths{present: keySet(after), moves: map[string]string{}}
	arrivals := newFilesByEnding(old, m.present)

	// Each old file that is gone votes for the shortest move of a folder that would explain a new file.
	type move struct{ from, to string }
	votes := map[move]int{}
	stayed := map[string]int{} // for each folder, how many of its files are still in place
	for key := range old {
		for folder, ending := range splits(key) {
			if m.present[key] {
				stayed[folder]++
			} else if arrival := arrivals[ending]; arrival != "" {
				votes[move{folder, strings.TrimSuffix(arrival, ending)}]++
				break
			}
		}
	}
	for candidate, count := range votes {
		if count <= stayed[candidate.from] {
			continue
		}
		best, hasBest := m.moves[candidate.from]
		bestCount := votes[move{candidate.from, best}]
		if !hasBest || count > bestCount || count == bestCount && candidate.to < best {
			m.moves[candidate.from] = candidate.to
		}
	}
	return m
}

// newFilesByEnding maps each ending of the files that only the new build has to
// the file with that ending, or to "" if there are several.
func newFilesByEnding(old, current map[string]bool) map[string]string {
	files := map[string]string{}
	for key := range current {
		if old[key] {
			continue
		}
		for _, ending := range splits(key) {
			if _, seen := files[ending]; seen {
				files[ending] = ""
			} else {
				files[ending] = key
			}
		}
	}
	return files
}

// OldKey returns the key that a file or folder of the old build has in the new one.
func (m *Paths) OldKey(path string) string {
	key := PathKey(path)
	if m.present[key] || srcpath.IsDependency(path) || path == "" {
		return key
	}
	moved := key
	for folder, ending := range splits(key + "/") {
		if to, ok := m.moves[folder]; ok {
			moved = strings.TrimSuffix(to+ending, "/")
		}
	}
	if moved == "" {
		return "."
	}
	return moved
}

// keySet returns the keys of the paths that can move. A dependency cannot, because its key leaves out where it is kept.
func keySet(paths []string) map[string]bool {
	keys := make(map[string]bool, len(paths))
	for _, path := range paths {
		if path != "" && !srcpath.IsDependency(path) {
			keys[PathKey(path)] = true
		}
	}
	return keys
}

// splits yields each way to split a path after a slash, shortest folder first. A relative path starts with the empty folder.
func splits(path string) iter.Seq2[string, string] {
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
				seen[id] = true
				files = append(files, p.Strings[id])
			}
		}
	}
	for _, unit := range p.Units {
		files = append(files, unit.Source)
	}
	return files
}
