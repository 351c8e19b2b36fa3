package dwarf

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// With GCC's link-time optimisation, functions are declared in the units that
// were compiled, but their code and lines are in units that the link made.

// artificial is the name that GCC gives to the units and files of link-time optimisation.
const artificial = "<artificial>"

func (u *unit) isLinkTime() bool { return u.root.text(atName) == artificial }

// noteOrigin remembers the unit that a function or variable was declared in, if the link compiled it.
func (s *scanner) noteOrigin(frame int32, decl *declaration) {
	origin := decl.root.unit
	if s.linkTime && origin != nil && origin != s.unit && origin.file == s.unit.file && origin.root.tag == tagCompileUnit {
		s.origins[frame] = origin
	}
}

func (s *scanner) setOrigins(out *debuginfo.Unit) {
	for i := range out.Bodies {
		if origin := s.origins[out.Bodies[i].Frame]; origin != nil {
			out.Bodies[i].Origin = origin.result
		}
	}
}

// A prefix map that was given to the compiler does not reach the link, so the two
// kinds of unit can have different paths for one file. The first line of a function
// is in the file that declares it, which shows how to translate the link's paths.

// spelling is a pair of a unit's paths that seem to be the same file.
type spelling struct{ linked, compiled int32 }

// linkPaths is what a unit of the link knows about its paths.
type linkPaths struct {
	own       []int32 // those from its own line table
	spellings []spelling
}

// noteSpelling compares the file of a function's declaration with that of its first line.
func (s *scanner) noteSpelling(decl *declaration, declared int32, entry debuginfo.Extent) {
	const maxSignatureLines = 20
	seq := s.lines.find(entry, decl.line)
	if seq == nil || declared == none {
		return
	}
	row := s.lines.rowAt(seq, entry.Lo)
	if row.Path != none && row.Path != declared && row.Line >= decl.line && row.Line-decl.line <= maxSignatureLines {
		s.spellings = append(s.spellings, spelling{row.Path, declared})
	}
}

// prefixMap replaces the start of a path.
type prefixMap struct{ from, to string }

// prefixMapOf returns the shortest map that turns one path into another with the same base name.
func prefixMapOf(from, to string) (m prefixMap, ok bool) {
	for from != "" && to != "" {
		name := srcpath.Base(from)
		if name == "" || name != srcpath.Base(to) {
			break
		}
		m, ok = prefixMap{strings.TrimSuffix(from, name), strings.TrimSuffix(to, name)}, true
		from, to = strings.TrimSuffix(m.from, "/"), strings.TrimSuffix(m.to, "/")
	}
	return m, ok && m.from != m.to
}

func (m prefixMap) covers(path string) bool {
	return strings.HasPrefix(path, m.from) && (m.from != "" || !srcpath.IsAbs(path))
}

// mapLinkPaths gives the lines of the link's units the paths that the compiler used.
func mapLinkPaths(units []*unit) {
	prefixMaps := likelyPrefixMaps(units)
	for _, u := range units {
		for _, index := range u.linkPaths.own {
			path := u.result.Paths[index]
			i := slices.IndexFunc(prefixMaps, func(m prefixMap) bool { return m.covers(path) })
			if i >= 0 {
				u.result.Paths[index] = prefixMaps[i].to + strings.TrimPrefix(path, prefixMaps[i].from)
			}
		}
	}
}

// likelyPrefixMaps returns the maps that the spellings suggest, the most frequent first.
func likelyPrefixMaps(units []*unit) []prefixMap {
	const maxMaps = 64 // a build has one or two
	votes := map[prefixMap]int{}
	for _, u := range units {
		for _, s := range u.linkPaths.spellings {
			if m, ok := prefixMapOf(u.result.Paths[s.linked], u.result.Paths[s.compiled]); ok {
				votes[m]++
			}
		}
	}
	sorted := slices.SortedFunc(maps.Keys(votes), func(a, b prefixMap) int {
		return cmp.Or(votes[b]-votes[a], strings.Compare(a.from, b.from), strings.Compare(a.to, b.to))
	})
	return sorted[:min(len(sorted), maxMaps)]
}

// linkPaths returns what the scan of a unit of the link has learned.
func (s *scanner) linkPaths() linkPaths {
	own := slices.DeleteFunc(slices.Clone(s.ownPaths), func(index int32) bool { return index < 0 })
	slices.Sort(own)
	return linkPaths{own: slices.Compact(own), spellings: s.spellings}
}
