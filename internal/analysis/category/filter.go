package category

import (
	"regexp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/base/parallel"
)

// Term is one selector or regular expression.
type Term struct {
	Kind selection.TermKind
	Text string

	selector   selection.Selector // of a subtree
	expression *regexp.Regexp     // of the other kinds
}

// Match returns the ranges that the term matches.
func (t Term) Match(x *selection.Index) *bitset.BitSet { return matchTerms(x, []Term{t})[0] }

// matchTerms returns the ranges that each term matches. That is much faster than matching one after the other.
func matchTerms(x *selection.Index, terms []Term) []*bitset.BitSet {
	var expressions []*regexp.Regexp
	for _, term := range terms {
		if term.Kind != selection.Subtree {
			expressions = append(expressions, term.expression)
		}
	}
	byExpression := x.Grep(expressions...)
	matches := make([]*bitset.BitSet, len(terms))
	for t, term := range terms {
		if term.Kind != selection.Subtree {
			matches[t], byExpression = byExpression[0], byExpression[1:]
		}
	}
	parallel.For(len(terms), func(t int) {
		if terms[t].Kind == selection.Subtree {
			matches[t], _ = x.Select(terms[t].selector)
		}
	})
	return matches
}

// String returns the term as messages name it.
func (t Term) String() string {
	switch t.Kind {
	case selection.Include:
		return "include " + escape.Shell(t.Text)
	case selection.Exclude:
		return "exclude " + escape.Shell(t.Text)
	}
	return escape.Shell(t.Text)
}

// Filter is the terms of a rule or a budget.
type Filter []Term

// NewFilter compiles the selectors and expressions of o.
func NewFilter(o selection.Options) (Filter, error) {
	var f Filter
	for _, text := range o.Subtrees {
		selector, err := selection.Parse(text)
		if err != nil {
			return nil, &selection.SyntaxError{Kind: selection.Subtree, Text: text, Err: err}
		}
		f = append(f, Term{Kind: selection.Subtree, Text: text, selector: selector})
	}
	for i, text := range slices.Concat(o.Include, o.Exclude) {
		kind := selection.Include
		if i >= len(o.Include) {
			kind = selection.Exclude
		}
		expression, err := selection.Expression(text)
		if err != nil {
			return nil, &selection.SyntaxError{Kind: kind, Text: text, Err: err}
		}
		f = append(f, Term{Kind: kind, Text: text, expression: expression})
	}
	return f, nil
}

// TakesTheRest reports whether f names nothing to take, and so takes all that it does not exclude.
func (f Filter) TakesTheRest() bool {
	return !slices.ContainsFunc(f, func(t Term) bool { return t.Kind != selection.Exclude })
}

// Matches is the ranges of one profile that a filter matches.
type Matches struct {
	Filter *bitset.BitSet   // those that pass the whole filter
	Terms  []*bitset.BitSet // what each term matches; an include is limited to the filter's subtrees
}

// Match applies the filter to a profile.
func (f Filter) Match(x *selection.Index) Matches { return f.combine(x, matchTerms(x, f)) }

// combine works out what the filter matches from what each of its terms does.
func (f Filter) combine(x *selection.Index, terms []*bitset.BitSet) Matches {
	byKind := map[selection.TermKind][]*bitset.BitSet{}
	for t, term := range f {
		byKind[term.Kind] = append(byKind[term.Kind], terms[t])
	}
	passed := x.Union(byKind[selection.Exclude]).Complement()
	if subtrees := byKind[selection.Subtree]; subtrees != nil {
		inSubtree := x.Union(subtrees)
		passed.InPlaceIntersection(inSubtree)
		for _, included := range byKind[selection.Include] {
			included.InPlaceIntersection(inSubtree)
		}
	}
	if included := byKind[selection.Include]; included != nil {
		passed.InPlaceIntersection(x.Union(included))
	}
	return Matches{Filter: passed, Terms: terms}
}
