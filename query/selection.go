package query

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/selection"
)

// Selection says which bytes a question is about. The zero value takes every
// byte of the file. The manual's page on selecting describes the syntax.
type Selection struct {
	Subtrees []string // selectors such as "libxul::dom", of which a byte must match one
	Include  []string // regular expressions, of which a function or file in a byte's stack must match one
	Exclude  []string // regular expressions, of which none may match
	Domain   format.Domain
	Inlined  bool // charge a byte to its innermost inlined function instead of its outermost
}

// Validate returns a [*SyntaxError] if a selector or expression is malformed.
// Every query does the same, but only after it has loaded the profile.
func (s Selection) Validate() error { return publicError(s.options().Check()) }

func (s Selection) options() selection.Options { return selection.Options(s) }

// Match is what one selector found, before any expression narrowed it.
type Match struct {
	Selector string
	Bytes    int64
	Symbols  int
	Readings []string // how it matched, such as "dir:dom" and "scope:mozilla::dom", largest first
}

// String says in one line what matched, and how many bytes.
func (m Match) String() string { return selection.Match(m).String() }

func publicMatches(matches []selection.Match) []Match {
	var public []Match
	for _, match := range matches {
		public = append(public, Match(match))
	}
	return public
}
