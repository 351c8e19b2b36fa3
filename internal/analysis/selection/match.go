package selection

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// Select returns the ranges that a selector takes, and reports whether there are any.
func (x *Index) Select(s Selector) (marks *bitset.BitSet, found bool) {
	marks = x.NoRanges()
	_, found = x.find(s, marks, nil)
	return marks, found
}

// find adds a selector's ranges to marks, and describes the match. bytes may be nil if no sizes are wanted.
func (x *Index) find(s Selector, marks *bitset.BitSet, bytes []int64) (Match, bool) {
	for _, a := range x.withDartAttempts(x.attempts(s)) {
		for _, loose := range []bool{false, true} {
			m := newMatcher(x.runsFor(a.clauses), loose)
			if match, found := m.scan(a.modules, a.clauses, marks, bytes); found {
				match.Selector = s.text
				return match, true
			}
		}
	}
	return Match{}, false
}

// Functions marks the functions that "fn:" and a name selects, whether or not they are inlined.
func (x *Index) Functions(name string) []bool {
	p := x.Profile
	c := &clause{prefix: prefixFn, text: name, scope: names.Scopes(name)}
	m := newMatcher(&runs{Index: x}, false)
	named := testStrings(p, distinctStrings(p, p.Functions.NameID, p.Aliases.NameID), func(name string) reading { return m.inName(c, name) })
	marks := make([]bool, p.Functions.Len())
	for f, id := range p.Functions.NameID {
		marks[f] = named[id] != 0
	}
	for symbol, r := range byAlias(p, named) {
		if r != 0 {
			marks[p.Symbols.FunctionID[symbol]] = true
		}
	}
	return marks
}

// A reading is the id of one way in which a selector matched, such as "dir:dom". Zero means no match.
type reading int32

// A matcher makes one attempt to match a selector.
type matcher struct {
	*runs
	// loose also allows what a name without a prefix means only if it means nothing
	// else: a section, segment, region or unit, or a folder above the sources' root.
	loose bool

	mu    sync.Mutex // names are tested in parallel
	texts intern.Table[string]
}

func newMatcher(r *runs, loose bool) *matcher {
	m := &matcher{runs: r, loose: loose}
	m.texts.ID("") // takes the id that means no match
	return m
}

// reading returns the id of the reading that has a text.
func (m *matcher) reading(text string) reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	return reading(m.texts.ID(text))
}

// scan marks the ranges of the modules that match every clause. A range counts
// towards the reading by which it matched the last clause.
func (m *matcher) scan(modules []bool, clauses []clause, marks *bitset.BitSet, bytes []int64) (match Match, found bool) {
	p := m.Profile
	inModule := make([]reading, len(p.Sections))
	for id := range p.Sections {
		if module := p.Sections[id].ModuleID; modules[module] {
			inModule[id] = m.reading("module " + m.moduleNames()[module])
		}
	}
	var tests []func(i int) reading
	for i := range clauses {
		tests = append(tests, m.test(&clauses[i]))
	}
	bytesOf := make([]int64, len(m.texts.Values))
	used := make([]bool, len(m.texts.Values))
	counted := make([]bool, p.Symbols.Len())
	for i, section := range p.Ranges.SectionID {
		r := inModule[section]
		for t := 0; r != 0 && t < len(tests); t++ {
			r = tests[t](i)
		}
		if r == 0 {
			continue
		}
		lo, hi := m.span(i)
		marks.SetRange(uint(lo), uint(hi))
		used[r] = true
		if bytes == nil {
			continue
		}
		size := sum(bytes[lo:hi])
		if size == 0 {
			continue
		}
		bytesOf[r] += size
		match.Bytes += size
		if symbol := p.Ranges.SymbolID[i]; symbol != format.None && !counted[symbol] {
			counted[symbol] = true
			match.Symbols++
		}
	}
	match.Readings = m.largestFirst(used, bytesOf)
	return match, len(match.Readings) > 0
}

// largestFirst returns the texts of the readings that were used.
func (m *matcher) largestFirst(used []bool, bytesOf []int64) []string {
	var readings []int
	for r := range used {
		if used[r] {
			readings = append(readings, r)
		}
	}
	all := m.texts.Values
	slices.SortFunc(readings, func(a, b int) int {
		return cmp.Or(cmp.Compare(bytesOf[b], bytesOf[a]), strings.Compare(all[a], all[b]))
	})
	texts := make([]string, len(readings))
	for i, r := range readings {
		texts[i] = all[r]
	}
	return texts
}

// test returns a function that says how range i matches a clause. The costly work on names is done first.
func (m *matcher) test(c *clause) func(i int) reading {
	if d := c.dimension(); d != "" {
		return m.rowTest(c, m.rows(d, c.text))
	}
	if sole := m.soleReading(c); sole.marks != nil {
		return m.rowTest(c, sole)
	}
	if c.prefix == "" && m.isSignature(c.text) {
		function := *c
		function.prefix = prefixFn // it is not read as the scope of its own lambdas
		return m.nameTest(&function)
	}
	rows := m.extraReadings(c)
	if m.loose && c.prefix == "" {
		rows = append(rows, m.lastReading(c))
	}
	test := m.nameTest(c)
	for _, match := range rows {
		if match.marks == nil {
			continue
		}
		first, second := test, m.rowTest(c, match)
		test = func(i int) reading { return cmp.Or(first(i), second(i)) }
	}
	return test
}

func (m *matcher) rowTest(c *clause, match rowMatch) func(i int) reading {
	found := m.reading(string(match.dimension) + ":" + c.text)
	return func(i int) reading {
		if match.marks != nil && match.marks[i] {
			return found
		}
		return 0
	}
}

// nameTest looks for a clause's words in the names of sections, paths and functions.
func (m *matcher) nameTest(c *clause) func(i int) reading {
	p := m.Profile
	sections := make([]reading, len(p.Sections))
	for id, section := range p.Sections {
		if (c.prefix == prefixSection || c.prefix == "" && m.loose) && sameSection(c.text, &section) {
			sections[id] = m.reading(prefixSection + section.Name)
		}
	}
	r := &p.Ranges
	if c.prefix == prefixSection {
		return func(i int) reading { return sections[r.SectionID[i]] }
	}

	candidates := m.candidates()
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
	return func(i int) reading {
		place := candidates.ofRange[i]
		section, function, alias, unit := sections[r.SectionID[i]], at(functions, place.function), at(aliased, place.symbol), at(units, place.unit)
		if section|function|alias|unit == 0 { // the usual case, kept quick
			return 0
		}
		return cmp.Or(section, function, alias, unit)
	}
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
