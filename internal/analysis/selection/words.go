package selection

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// readWords looks for a clause's words in the names of sections, paths and functions.
func (m *matcher) readWords(c *clause) []reading {
	readings := m.bySection(func(s *format.Section) reading {
		if (c.prefix == prefixSection || c.prefix == "" && m.loose) && sameSection(c.text, s) {
			return m.reading(prefixSection + s.Name)
		}
		return 0
	})
	if c.prefix == prefixSection {
		return readings
	}

	p, candidates := m.Profile, m.candidates()
	paths := testStrings(p, candidates.paths, func(path string) reading { return m.inPath(c, path) })
	units := make([]reading, len(p.Units))
	for u, path := range candidates.units {
		units[u] = m.inPath(c, path)
	}
	functions := make([]reading, p.Functions.Len())
	parallel.Batches(len(candidates.functions), 1024, func(lo, hi int) {
		for _, f := range candidates.functions[lo:hi] {
			functions[f] = at(paths, p.Functions.PathID[f])
			if functions[f] == 0 && p.Functions.Kind[f] != format.FunctionString {
				functions[f] = m.inName(c, p.Text(p.Functions.NameID[f]))
			}
		}
	})
	aliased := byAlias(p, testStrings(p, candidates.aliases, func(name string) reading { return m.inName(c, name) }))
	for i, place := range candidates.ofRange {
		function, alias, unit := at(functions, place.function), at(aliased, place.symbol), at(units, place.unit)
		if function|alias|unit != 0 {
			readings[i] = cmp.Or(readings[i], function, alias, unit)
		}
	}
	return readings
}

// sameSection accepts ".text" and "text", and for Mach-O also "__TEXT,__text".
func sameSection(want string, s *format.Section) bool {
	_, name, qualified := strings.Cut(s.Name, ",")
	if !qualified {
		name = s.Name
	}
	return want == s.Name || want == name || want == s.Segment+","+name || want == strings.TrimLeft(name, "._")
}

// inPath looks for a clause's words among the folders and file of a path, as tables show it or else as it is.
func (m *matcher) inPath(c *clause, path string) reading {
	if short, ok := srcpath.Abbreviate(path); ok {
		return cmp.Or(m.inSpelling(c, short), m.inSpelling(c, path))
	}
	return m.inSpelling(c, path)
}

func (m *matcher) inSpelling(c *clause, path string) reading {
	if !c.allows(prefixDir) || len(c.path) == 0 || !strings.Contains(path, c.path[len(c.path)-1]) {
		return 0
	}
	parts := srcpath.Split(path)
	inRoot := len(parts) - len(m.belowRoot(path)) // how many parts belong to the sources' root
	minEnd := inRoot + 1
	if m.loose || strings.HasPrefix(path, c.folder) {
		minEnd = 0
	}
	end := findRun(c.path, parts, minEnd, func(want string, i int) bool {
		return want == parts[i] || i == len(parts)-1 && sameFile(want, parts[i])
	})
	if end == 0 {
		return 0
	}
	return m.reading(prefixDir + strings.Join(parts[min(inRoot, end-len(c.path)):end], "/"))
}

// inName looks for a clause's words among the scopes and base of a function's name.
func (m *matcher) inName(c *clause, name string) reading {
	if c.prefix == prefixDir {
		return 0
	}
	if name == c.text && c.allows(prefixFn) {
		return m.reading(prefixFn + name)
	}
	// Most names fail this cheap test, and so are never parsed.
	missing := func(want string) bool { return !strings.Contains(name, want) }
	if slices.ContainsFunc(c.scope, missing) && (slices.Equal(c.scope, c.dotted) || slices.ContainsFunc(c.dotted, missing)) {
		return 0
	}
	want := c.scope
	parts, isDotted := nameParts(name)
	if isDotted {
		want = c.dotted
	}
	minEnd := 0
	switch c.prefix {
	case prefixScope:
		parts = parts[:len(parts)-1]
	case prefixFn:
		minEnd = len(parts)
	}
	end := findRun(want, parts, minEnd, func(want string, i int) bool { return sameName(want, parts[i]) })
	switch {
	case end == 0:
		return 0
	case end == len(parts) && c.prefix != prefixScope:
		return m.reading(prefixFn + joinBare(parts))
	}
	return m.reading(prefixScope + joinBare(parts[:end]))
}

// nameParts returns a name's scopes and then its base, and whether the language puts dots between them.
func nameParts(name string) (parts []string, isDotted bool) {
	if parts := names.SwiftParts(name); parts != nil {
		return parts, true
	}
	scope, base := names.Split(name)
	if scope != "" && strings.HasPrefix(strings.TrimPrefix(name, scope), ".") {
		parts = goParts(name)
		if len(parts) > 0 {
			return parts, true
		}
	}
	return append(names.Scopes(scope), base), false
}

func joinBare(parts []string) string {
	var text strings.Builder
	for i, part := range parts {
		if i > 0 {
			text.WriteString("::")
		}
		text.WriteString(names.Bare(part))
	}
	return text.String()
}
