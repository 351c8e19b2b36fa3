package selection

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/names"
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
	var readings []reading
	for c := range clauses {
		readings = both(readings, m.read(&clauses[c]))
	}
	if len(clauses) == 0 {
		readings = m.bySection(func(s *format.Section) reading {
			if !modules[s.ModuleID] {
				return 0
			}
			return m.reading("module " + m.moduleNames()[s.ModuleID])
		})
	}
	bytesOf := make([]int64, len(m.texts.Values))
	used := make([]bool, len(m.texts.Values))
	counted := make([]bool, p.Symbols.Len())
	for i, r := range readings {
		if r == 0 || !modules[p.Sections[p.Ranges.SectionID[i]].ModuleID] {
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

// both clears the later readings of the ranges that have no earlier one, and returns them. earlier may be nil.
func both(earlier, later []reading) []reading {
	for i, r := range earlier {
		if r == 0 {
			later[i] = 0
		}
	}
	return later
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

// read returns how each range matches a clause.
func (m *matcher) read(c *clause) []reading {
	if d := c.dimension(); d != "" {
		return m.withRows(m.noReadings(), c, m.rows(d, c.text))
	}
	if sole := m.soleReading(c); sole.marks != nil {
		return m.withRows(m.noReadings(), c, sole)
	}
	if c.prefix == "" && m.isSignature(c.text) {
		function := *c
		function.prefix = prefixFn // it is not read as the scope of its own lambdas
		return m.readWords(&function)
	}
	rows := m.extraReadings(c)
	if m.loose && c.prefix == "" {
		rows = append(rows, m.lastReading(c))
	}
	return m.withRows(m.readWords(c), c, rows...)
}

func (m *matcher) noReadings() []reading { return memory.Zeros[reading](m.Profile.Ranges.Len()) }

// withRows gives a reading to the ranges of some rows that have none yet.
func (m *matcher) withRows(readings []reading, c *clause, matches ...rowMatch) []reading {
	for _, match := range matches {
		found := m.reading(string(match.dimension) + ":" + c.text)
		for i, marked := range match.marks {
			if marked && readings[i] == 0 {
				readings[i] = found
			}
		}
	}
	return readings
}

// bySection gives each range the reading of its section.
func (m *matcher) bySection(of func(*format.Section) reading) []reading {
	p, readings := m.Profile, m.noReadings()
	for id := range p.Sections {
		found := of(&p.Sections[id])
		if found == 0 {
			continue
		}
		first, _ := slices.BinarySearch(p.Ranges.SectionID, int32(id))
		for i := first; i < len(readings) && p.Ranges.SectionID[i] == int32(id); i++ {
			readings[i] = found
		}
	}
	return readings
}
