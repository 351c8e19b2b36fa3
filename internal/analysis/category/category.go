// Package category sorts a profile's bytes into the categories that the user
// defines in a file of ordered rules.
package category

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/rulefile"
	"github.com/binsize/binsize/internal/analysis/selection"
)

// palette has the colours that the Firefox Profiler knows, in the order in
// which categories get them. The last is left for what is in no category.
var palette = []string{"blue", "orange", "green", "purple", "yellow", "red", "lightblue", "brown", "magenta", "lightred", "darkgray", "grey"}

// Set is the categories of one file.
type Set struct {
	Names  []string // in order of first mention
	Colors []string // for each name, one of the Firefox Profiler's
	rules  []rule
	tried  bool // whether any profile has been classified
}

type rule struct {
	where            string
	category         int32
	subtrees         []subtree
	include, exclude []*regexp.Regexp
	used             bool // whether it has taken any bytes
	shadowed         bool // whether it has matched bytes that an earlier rule took
}

type subtree struct {
	selection.Selector
	found bool
}

// Flag registers --categories.
func Flag(flags *pflag.FlagSet) *string {
	return flags.String("categories", "", "sort bytes into the categories that the TOML `FILE` defines")
}

// Read reads a file of [[category]] rules.
func Read(path string) (*Set, error) {
	entries, err := rulefile.Read(path, "category", "name", "color")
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

func (s *Set) add(entry *rulefile.Rule) error {
	name, color, options := entry.Text("name"), strings.ToLower(entry.Text("color")), entry.Selection()
	switch {
	case name == "":
		entry.Failf("name", "this category has no name")
	case (&group.Row{Name: name}).Remainder():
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
		s.Names, s.Colors = append(s.Names, name), append(s.Colors, "")
	}
	if color != "" {
		s.Colors[id] = color
	}
	r := rule{where: entry.Where, category: int32(id), include: compile(options.Include), exclude: compile(options.Exclude)}
	for _, text := range options.Subtrees {
		selector, err := selection.Parse(text)
		if err != nil {
			return err
		}
		r.subtrees = append(r.subtrees, subtree{Selector: selector})
	}
	s.rules = append(s.rules, r)
	return nil
}

// compile compiles expressions that have been checked.
func compile(texts []string) []*regexp.Regexp {
	expressions := make([]*regexp.Regexp, len(texts))
	for i, text := range texts {
		expressions[i] = regexp.MustCompile(text)
	}
	return expressions
}

// fillColors gives each category that has no colour one of the least used.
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
// It reads what [selection.NewIndex] does, and is not for concurrent use.
func (s *Set) Classify(x *selection.Index) group.Categories {
	of := slices.Repeat([]int32{format.None}, x.Profile.Ranges.Len())
	s.tried = true
	for n := range s.rules {
		r := &s.rules[n]
		for i, matches := range r.match(x) {
			switch {
			case !matches:
			case of[i] == format.None:
				of[i], r.used = r.category, true
			default:
				r.shadowed = true
			}
		}
	}
	return group.Categories{Names: s.Names, OfRange: of}
}

func (r *rule) match(x *selection.Index) []bool {
	marks := slices.Repeat([]bool{len(r.subtrees) == 0}, x.Profile.Ranges.Len())
	for i := range r.subtrees {
		selected, found := x.Select(r.subtrees[i].Selector)
		r.subtrees[i].found = r.subtrees[i].found || found
		overwrite(marks, selected, true, true)
	}
	if len(r.include) > 0 {
		overwrite(marks, x.Grep(r.include...), false, false)
	}
	if len(r.exclude) > 0 {
		overwrite(marks, x.Grep(r.exclude...), true, false)
	}
	return marks
}

// overwrite sets marks to value wherever other equals when.
func overwrite(marks, other []bool, when, value bool) {
	for i, mark := range other {
		if mark == when {
			marks[i] = value
		}
	}
}

// Warnings names the rules and selectors that have matched nothing in any of
// the profiles classified so far.
func (s *Set) Warnings() []string {
	if !s.tried {
		return nil
	}
	var warnings []string
	for _, r := range s.rules {
		at := fmt.Sprintf("%s: category %s", r.where, s.Names[r.category])
		switch {
		case !r.used && r.shadowed:
			warnings = append(warnings, at+": earlier rules take all that this one matches")
		case !r.used:
			warnings = append(warnings, at+": this rule matches nothing")
		default:
			for _, subtree := range r.subtrees {
				if !subtree.found {
					warnings = append(warnings, fmt.Sprintf("%s: %s matches nothing", at, subtree))
				}
			}
		}
	}
	return warnings
}
