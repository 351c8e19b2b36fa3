package category

import (
	"slices"

	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/escape"
)

// Term is one selector or regular expression.
type Term struct {
	Kind selection.TermKind
	Text string

	match func(*selection.Index) []bool
}

// Match marks the ranges that the term matches.
func (t Term) Match(x *selection.Index) []bool { return t.match(x) }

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
		f = append(f, Term{selection.Subtree, text, func(x *selection.Index) []bool {
			marks, _ := x.Select(selector)
			return marks
		}})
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
		f = append(f, Term{kind, text, func(x *selection.Index) []bool { return x.Grep(expression) }})
	}
	return f, nil
}

// TakesTheRest reports whether f names nothing to take, and so takes all that it does not exclude.
func (f Filter) TakesTheRest() bool {
	return !slices.ContainsFunc(f, func(t Term) bool { return t.Kind != selection.Exclude })
}

// Matches is what a filter matches in one profile. Each slice has a mark for each range.
type Matches struct {
	Filter []bool   // the ranges that pass the whole filter
	Terms  [][]bool // what each term matches; an include is limited to the filter's subtrees
}

// Match applies the filter to a profile.
func (f Filter) Match(x *selection.Index) Matches {
	m := Matches{Terms: make([][]bool, len(f))}
	inSubtree := f.union(x, selection.Subtree, m.Terms)
	included := f.union(x, selection.Include, m.Terms)
	excluded := f.union(x, selection.Exclude, m.Terms)
	m.Filter = make([]bool, x.Profile.Ranges.Len())
	for i := range m.Filter {
		m.Filter[i] = (inSubtree == nil || inSubtree[i]) && (included == nil || included[i]) && (excluded == nil || !excluded[i])
	}
	for t, term := range f {
		if term.Kind == selection.Include {
			for i, in := range inSubtree {
				m.Terms[t][i] = m.Terms[t][i] && in
			}
		}
	}
	return m
}

// union matches the terms of one kind, stores their marks in byTerm, and returns
// the ranges that any of them matches. It returns nil if there is no such term.
func (f Filter) union(x *selection.Index, kind selection.TermKind, byTerm [][]bool) []bool {
	var union []bool
	for t, term := range f {
		if term.Kind != kind {
			continue
		}
		byTerm[t] = term.Match(x)
		if union == nil {
			union = make([]bool, len(byTerm[t]))
		}
		for i, mark := range byTerm[t] {
			union[i] = union[i] || mark
		}
	}
	return union
}
