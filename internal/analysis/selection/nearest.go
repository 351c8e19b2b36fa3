package selection

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/base/suggest"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// NoMatchError means that a selector matched nothing or, if Selector is empty,
// that the expressions left nothing.
type NoMatchError struct {
	Selector    string
	Hint        string   // the likely cause or what to try, if either is known
	Nearest     []string // similar selectors, which the hint lists
	OnlyInlined bool     // whether the selector matches inlined code, and nothing else
}

func (e *NoMatchError) Error() string {
	switch {
	case e.Selector == "":
		return "the regular expressions leave no bytes; they match case-sensitively, so try (?i) in front, or a shorter expression"
	case e.Hint == "":
		return escape.Shell(e.Selector) + " matches nothing"
	}
	return escape.Shell(e.Selector) + " matches nothing; " + e.Hint
}

// NoMatch returns the error for a selector that matched nothing, with the nearest names.
func (x *Index) NoMatch(s Selector) error {
	if err := s.check(x.Profile); err != nil {
		return &NoMatchError{Selector: s.text, Hint: err.Error()}
	}
	if !x.Inlined {
		if _, found := NewIndex(x.Profile, true).Select(s); found {
			return &NoMatchError{Selector: s.text, Hint: "that code is only ever inlined", OnlyInlined: true}
		}
	}
	hint, nearest := x.hint(s)
	return &NoMatchError{Selector: s.text, Hint: hint, Nearest: nearest}
}

func (x *Index) hint(s Selector) (hint string, nearest []string) {
	clauses := x.attempts(s)[0].clauses
	if len(clauses) == 0 {
		return "that module is empty", nil
	}
	if _, found := x.Select(Selector{whole: clauses}); found {
		return "another module has that, so try it without the module's name", nil
	}
	// Blame the first clause that matches nothing alone.
	blamed := slices.IndexFunc(clauses, func(c clause) bool {
		_, found := x.Select(Selector{whole: []clause{c}})
		return !found
	})
	if blamed < 0 {
		return "each part matches something, but no byte matches all, so try fewer", nil
	}
	c := &clauses[blamed]
	if word := prefixLike.FindStringSubmatch(c.text); word != nil && c.prefix == "" {
		return fmt.Sprintf("there is no prefix %s, so try one of %s", word[1], strings.Join(prefixes, " ")), nil
	}
	nearest = x.nearest(s, c)
	if len(nearest) == 0 {
		return "", nil
	}
	quoted := make([]string, len(nearest))
	for i, name := range nearest {
		quoted[i] = escape.Shell(name)
	}
	hint = "the nearest names are " + strings.Join(quoted, ", ")
	if len(x.Paths()) == 0 {
		hint += "; this profile has no source paths, so try extracting it with debug info"
	}
	return hint, nearest
}

// nearest returns the selector with clause c replaced by the names most like it.
func (x *Index) nearest(s Selector, c *clause) []string {
	p := x.Profile
	start := strings.LastIndex(s.text, c.text)
	before, after := s.text[:start], s.text[start+len(c.text):]
	scores := map[string]int{}
	want := strings.ToLower(c.text)
	offer := func(name string) {
		if _, seen := scores[name]; !seen && name != c.text && name != "" && len(name) < 2*len(want)+16 {
			scores[name] = distance(want, strings.ToLower(name))
		}
	}
	// offerRuns offers every run of n consecutive parts.
	offerRuns := func(parts []string, n int, separator string) {
		for end := min(n, len(parts)); end <= len(parts); end++ {
			offer(strings.Join(parts[max(0, end-n):end], separator))
		}
	}
	if before == "" { // the first name may be a misspelled module
		_, rest, _ := strings.Cut(c.text, "::")
		for _, module := range p.Modules {
			stem, _, _ := strings.Cut(path.Base(module.Name), ".")
			for _, name := range append(group.MemberFolders(&module), stem) {
				offer(strings.TrimSuffix(name+"::"+rest, "::"))
			}
		}
	}
	if d := c.dimension(); d != "" {
		x.mark(d, func(name string) bool {
			if d.OfPaths() {
				name = srcpath.Short(x.root(), name)
			}
			offer(name)
			return false
		})
	}
	if c.allows(prefixSection) {
		for _, section := range p.Sections {
			offer(section.Name)
		}
	}
	if c.allows(prefixDir) {
		separator := "/"
		if strings.Contains(c.text, "::") {
			separator = "::"
		}
		for _, path := range x.Paths() {
			offerRuns(x.Folders(path), len(c.path), separator)
		}
	}
	if c.allows(prefixScope) || c.allows(prefixFn) {
		for _, name := range x.ownerNames() {
			parts, _ := nameParts(name)
			for i := range parts {
				parts[i] = names.Bare(parts[i])
			}
			switch c.prefix {
			case prefixScope:
				parts = parts[:len(parts)-1]
			case prefixFn:
				parts = parts[max(0, len(parts)-len(c.scope)):]
			}
			offerRuns(parts, len(c.scope), "::")
		}
	}
	best := slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Or(cmp.Compare(scores[a], scores[b]), strings.Compare(a, b))
	})
	best = best[:min(len(best), 5)]
	for i, name := range best {
		best[i] = before + name + after
	}
	return best
}

// distance is the edit distance, except that a name that contains the wanted one is always near.
func distance(want, name string) int {
	d := suggest.Distance(want, name)
	if strings.Contains(name, want) {
		return min(d, 2)
	}
	return d
}

// ownerNames returns the names that a selector can match.
func (x *Index) ownerNames() []string {
	p := x.Profile
	var all []string
	seen := make([]bool, p.Functions.Len())
	for _, f := range x.Owners() {
		if !seen[f] && p.Functions.Kind[f] != format.FunctionString {
			seen[f] = true
			all = append(all, p.Text(p.Functions.NameID[f]))
		}
	}
	for _, id := range p.Aliases.NameID {
		all = append(all, p.Text(id))
	}
	return all
}
