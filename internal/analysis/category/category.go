// Package category sorts a profile's bytes into the categories that the user
// defines in a file of ordered rules.
package category

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/rulefile"
	"github.com/binsize/binsize/internal/analysis/selection"
)

// palette has the colours that the Firefox Profiler knows, in the order in
// which categories get them. The last is left for what is in no category.
var palette = []string{"blue", "orange", "green", "purple", "yellow", "red", "lightblue", "brown", "magenta", "lightred", "darkgray", "grey"}

// Set is the categories of one file. It is safe for concurrent use.
type Set struct {
	Names  []string // in order of first mention
	Colors []string // for each name, one of the Firefox Profiler's
	Rules  []Rule

	mu    sync.Mutex
	usage []usage // for each rule; nil until a profile has been classified
}

// Rule gives a category the bytes that pass a filter, unless an earlier rule has taken them.
type Rule struct {
	Where      string // its file and line
	Category   int32  // an index into Names
	Filter     Filter
	AllowEmpty bool // whether it, or any of its terms, may match nothing
}

// usage is what a rule has done in all the profiles classified so far.
type usage struct {
	matched bool   // whether any range passed its filter
	took    bool   // whether it was the first rule for any range
	found   []bool // for each term, whether it matched anything
}

// keys are the keys of a [[category]] entry.
type keys struct {
	Name       rulefile.Value `toml:"name"`
	Color      rulefile.Value `toml:"color"`
	AllowEmpty rulefile.Value `toml:"allow_empty"`
	rulefile.SelectionKeys
}

// Read reads a file of [[category]] rules.
func Read(path string) (*Set, error) {
	entries, err := rulefile.Read[keys](path, "category")
	if err != nil {
		return nil, err
	}
	s := &Set{}
	for _, entry := range entries {
		if err := s.add(entry); err != nil {
			return nil, err
		}
	}
	s.fillColors()
	return s, nil
}

// add appends the rule that an entry defines, and its category if that is new.
func (s *Set) add(entry rulefile.Entry[keys]) error {
	name := entry.Text("name", entry.Keys.Name)
	color := strings.ToLower(entry.Text("color", entry.Keys.Color))
	options := entry.Selection(entry.Keys.SelectionKeys)
	allowEmpty := entry.Bool("allow_empty", entry.Keys.AllowEmpty, false)
	switch {
	case name == "":
		entry.Failf("name", "this category has no name")
	case group.IsRemainder(name):
		entry.Failf("name", "the name %s is reserved", name)
	case color != "" && !slices.Contains(palette, color):
		entry.Failf("color", "no color is called %q; there are %s", color, strings.Join(palette, ", "))
	}
	if err := entry.Err(); err != nil {
		return err
	}
	id := slices.Index(s.Names, name)
	if id < 0 {
		id = len(s.Names)
		s.Names = append(s.Names, name)
		s.Colors = append(s.Colors, "")
	}
	if color != "" {
		s.Colors[id] = color
	}
	filter, err := NewFilter(options)
	if err != nil {
		return fmt.Errorf("%s: %w", entry.Where(), err)
	}
	s.Rules = append(s.Rules, Rule{Where: entry.Where(), Category: int32(id), Filter: filter, AllowEmpty: allowEmpty})
	return nil
}

// fillColors assigns the least used colours to the categories that have none.
func (s *Set) fillColors() {
	uses := map[string]int{}
	for _, color := range s.Colors {
		uses[color]++
	}
	for i, color := range s.Colors {
		if color == "" {
			s.Colors[i] = slices.MinFunc(palette[:len(palette)-1], func(a, b string) int { return uses[a] - uses[b] })
			uses[s.Colors[i]]++
		}
	}
}

// Classify gives each range the category of the first rule that matches it.
// The profile must have [selection.Columns].
func (s *Set) Classify(x *selection.Index) group.Categories {
	categories := slices.Repeat([]int32{format.None}, x.Profile.Ranges.Len())
	taken := x.NoRanges()
	for n, matches := range s.matchRules(x) {
		takes := matches.Filter.Difference(taken)
		for i := range takes.EachSet() {
			categories[i] = s.Rules[n].Category
		}
		taken.InPlaceUnion(takes)
		s.record(n, matches, takes.Any())
	}
	return group.Categories{Names: s.Names, OfRange: categories}
}

// rulesAtOnce bounds the memory for what the terms of the rules match.
const rulesAtOnce = 64

// matchRules yields the index of each rule, in order, and what it matches.
func (s *Set) matchRules(x *selection.Index) iter.Seq2[int, Matches] {
	return func(yield func(int, Matches) bool) {
		n := 0
		for rules := range slices.Chunk(s.Rules, rulesAtOnce) {
			var terms []Term
			for _, rule := range rules {
				terms = append(terms, rule.Filter...)
			}
			matched := matchTerms(x, terms)
			for _, rule := range rules {
				if !yield(n, rule.Filter.combine(x, matched[:len(rule.Filter)])) {
					return
				}
				n, matched = n+1, matched[len(rule.Filter):]
			}
		}
	}
}

// record adds what a rule did in one profile to its usage.
func (s *Set) record(rule int, matches Matches, took bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.usage == nil {
		for _, r := range s.Rules {
			s.usage = append(s.usage, usage{found: make([]bool, len(r.Filter))})
		}
	}
	u := &s.usage[rule]
	u.took = u.took || took
	u.matched = u.matched || matches.Filter.Any()
	for t, marks := range matches.Terms {
		u.found[t] = u.found[t] || marks.Any()
	}
}

// Warnings names the rules, selectors and expressions that have matched nothing
// in any of the profiles classified so far.
func (s *Set) Warnings() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var warnings []string
	for n, u := range s.usage {
		rule := &s.Rules[n]
		where := s.Describe(rule)
		switch {
		case rule.AllowEmpty:
		case !u.matched:
			warnings = append(warnings, where+": this rule matches nothing")
		case !u.took:
			warnings = append(warnings, where+": earlier rules take all that this one matches")
		default:
			for t, term := range rule.Filter {
				if !u.found[t] {
					warnings = append(warnings, fmt.Sprintf("%s: %s matches nothing", where, term))
				}
			}
		}
	}
	return warnings
}

// Describe returns a rule's file, line and category, to start a message with.
func (s *Set) Describe(rule *Rule) string {
	return fmt.Sprintf("%s: category %s", rule.Where, s.Names[rule.Category])
}
