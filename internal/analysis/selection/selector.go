package selection

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// Selector names a part of any profile, as "libxul::dom" does.
type Selector struct {
	text string
	// Whether the first names are modules depends on the profile, so there are
	// clauses both for the whole text and for what follows each of those names.
	whole []clause
	steps []step
}

// A step is a name that may stand for modules, and the rest of its selector.
type step struct {
	name string
	rest []clause
}

// A clause is a sequence of names with one prefix. A byte must match every clause of a selector.
type clause struct {
	prefix string   // the one reading that is allowed, or ""
	text   string   // without the prefix
	folder string   // the text read as the start of a whole path
	path   []string // the text read as folders and a file
	scope  []string // the text read as scopes and a name
	dotted []string // the text read as a Go name
}

const (
	prefixDir     = "dir:"
	prefixScope   = "scope:"
	prefixSection = "section:"
	prefixFn      = "fn:"
)

// prefixes has "fn:" and the name of every dimension that a profile can answer by itself.
var prefixes = func() []string {
	all := []string{prefixFn}
	for _, d := range group.Dimensions() {
		if !d.Traits().NeedsCategories {
			all = append(all, string(d)+":")
		}
	}
	return all
}()

// prefixLike is a word, one colon and a name. A single letter is a Windows drive.
var prefixLike = regexp.MustCompile(`^([a-z]{2,}:)[^:]`)

// maxSteps is how many of the first names may be folders of a package. Slashes can join any number.
const maxSteps = 8

// Parse reads a selector.
func Parse(text string) (Selector, error) {
	s := Selector{text: text}
	text = strings.TrimSpace(text)
	if text == "" {
		return s, errors.New("the selector is empty; try names joined by ::, as in libxul::dom")
	}
	var err error
	if s.whole, err = parseClauses(text); err != nil {
		return s, fmt.Errorf("selector %q: %w", text, err)
	}
	for text != "" && prefixOf(text) == "" && !literalStart.MatchString(text) && len(s.steps) < maxSteps {
		var next step
		next.name, text, _ = strings.Cut(text, "::")
		if next.rest, err = parseClauses(text); err != nil {
			return s, fmt.Errorf("selector %q: %w", s.text, err)
		}
		s.steps = append(s.steps, next)
	}
	return s, nil
}

// String returns the selector as it was written.
func (s Selector) String() string { return s.text }

// check returns an error if the selector names a dimension that a profile cannot answer.
func (s Selector) check(p *format.Profile) error {
	for i := range s.whole {
		if d := s.whole[i].dimension(); d != "" {
			if err := d.Check(p); err != nil {
				return err
			}
		}
	}
	return nil
}

// splitNames splits a selector at "::". A string literal may contain anything, so it runs to the end.
func splitNames(text string) []string {
	var parts []string
	for {
		name, rest, more := strings.Cut(text, "::")
		if !more || literalStart.MatchString(name[len(prefixOf(name)):]) {
			return append(parts, text)
		}
		parts, text = append(parts, name), rest
	}
}

func parseClauses(text string) ([]clause, error) {
	if text == "" {
		return nil, nil
	}
	var clauses []clause
	for _, name := range splitNames(text) {
		prefix := prefixOf(name)
		if name == prefix {
			return nil, errors.New("a name is missing; try names joined by ::, as in libxul::dom or libxul::dir:dom/base")
		}
		last := len(clauses) - 1
		if prefix == "" && last >= 0 && clauses[last].isQualified() {
			clauses[last].text += "::" + name
		} else {
			clauses = append(clauses, clause{prefix: prefix, text: name[len(prefix):]})
		}
	}
	for i := range clauses {
		clauses[i].split()
	}
	return clauses, nil
}

// split fills in the readings of the clause's text.
func (c *clause) split() {
	c.folder = srcpath.Clean(c.text) + "/"
	c.scope, c.dotted = names.Scopes(c.text), goParts(c.text)
	c.path = strings.FieldsFunc(strings.ReplaceAll(c.text, "::", "/"), func(r rune) bool { return r == '/' || r == '\\' })
	c.path = slices.DeleteFunc(c.path, func(name string) bool { return name == "." })
}

var goDecoration = regexp.MustCompile(`\[.*\]|[(*)]`)

// goParts splits "net/http.(*Server).Serve" into net, http, Server and Serve.
func goParts(name string) []string {
	return strings.FieldsFunc(goDecoration.ReplaceAllString(name, ""), func(r rune) bool { return r == '/' || r == '.' || r == ':' })
}

func prefixOf(name string) string {
	for _, prefix := range prefixes {
		if strings.HasPrefix(name, prefix) {
			return prefix
		}
	}
	return ""
}

// dimension returns the dimension of which the clause names exactly one row, or
// "" for a clause that also takes what lies within a folder, scope or function.
func (c *clause) dimension() group.Dimension {
	switch c.prefix {
	case "", prefixDir, prefixScope, prefixSection, prefixFn:
		return ""
	}
	return group.Dimension(strings.TrimSuffix(c.prefix, ":"))
}

// isQualified reports whether the clause's name may contain "::". After any other name, "::" starts a new clause.
func (c *clause) isQualified() bool {
	return c.allows(prefixFn) || group.Dimension(strings.TrimSuffix(c.prefix, ":")).Traits().Qualified
}

func (c *clause) allows(prefix string) bool { return c.prefix == "" || c.prefix == prefix }

// sameFile reports whether want is a file's name, with or without its extensions.
func sameFile(want, file string) bool {
	rest, ok := strings.CutPrefix(file, want)
	return ok && (rest == "" || rest[0] == '.')
}

// sameName reports whether want is a scope's or function's name, with or
// without its template arguments, parameters and ABI tags.
func sameName(want, name string) bool {
	if name == want || !strings.Contains(name, want) {
		return name == want
	}
	// "f<int>" is "f<int>(int)", but "operator<" is not "operator<<".
	return names.Bare(name) == want || strings.HasPrefix(name, want+"(") && want != "operator"
}

// findRun looks for the wanted names as consecutive elements of have. It returns
// the index after the first such run that ends at minEnd or later, or 0 if there is none.
func findRun(want, have []string, minEnd int, same func(want string, i int) bool) int {
	if len(want) == 0 {
		return 0
	}
	isRunAt := func(start int) bool {
		for i, name := range want {
			if !same(name, start+i) {
				return false
			}
		}
		return true
	}
	for end := max(minEnd, len(want)); end <= len(have); end++ {
		if isRunAt(end - len(want)) {
			return end
		}
	}
	return 0
}
