package budget

import (
	"errors"
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/category"
	"github.com/binsize/binsize/internal/analysis/selection"
)

// EmptyError means that a budget, or a selector or expression that it depends
// on, matches nothing. [Budget.AllowEmpty] permits that.
type EmptyError struct{ Err error }

func (e *EmptyError) Error() string { return e.Err.Error() }
func (e *EmptyError) Unwrap() error { return e.Err }

// checkTerms returns an [*EmptyError] for the first selector or expression that
// no longer does its part in a budget.
//
// A term either adds bytes to the budget or removes them. One that adds bytes must
// match in the current build: if it matches only in the base, what it stood for
// may have been renamed, and would seem to have vanished. One that removes bytes
// must match in either build, so that a change can list both an old and a new name.
func checkTerms(b *Budget, domain format.Domain, current, base *Build) error {
	options := b.options(domain)
	if options.Whole() && b.Category == "" {
		return nil
	}
	filter, err := category.NewFilter(options)
	if err != nil {
		return err
	}
	c := termChecker{budget: b}
	if c.current, err = current.Select(b, domain); err != nil {
		return err
	}
	if base != nil {
		if c.base, err = base.Select(b, domain); err != nil {
			return err
		}
	}
	err = c.checkFilter(filter, filter.Match(c.current.Index), selection.Subtree, selection.Include)
	if err == nil && b.Category != "" {
		err = c.checkCategory(current)
	}
	if err != nil {
		return &EmptyError{err}
	}
	return nil
}

// termChecker has the bytes that count against a budget in each build.
type termChecker struct {
	budget  *Budget
	current *selection.Selection
	base    *selection.Selection // nil if there is no base
}

// checkFilter checks each term of a filter. Terms of the adding kinds add bytes
// to the budget, and the others remove bytes from it.
func (c *termChecker) checkFilter(filter category.Filter, matches category.Matches, adding ...selection.TermKind) error {
	for t, term := range filter {
		inCurrent := matches.Terms[t].Any()
		if slices.Contains(adding, term.Kind) {
			if !inCurrent {
				return c.noMatch(term)
			}
			continue
		}
		if c.base != nil && term.Match(c.base.Index).Any() {
			continue
		}
		if !inCurrent {
			return c.noMatch(term)
		}
		if name := c.escaped(matches.Terms[t]); name != "" {
			return fmt.Errorf("%s matches nothing in the base, so %s counts only there and would hide growth; list the old name too", term, name)
		}
	}
	return nil
}

// noMatch returns the error for a term that matches nothing in the current build.
func (c *termChecker) noMatch(term category.Term) error {
	if term.Kind == selection.Subtree {
		selector, err := selection.Parse(term.Text)
		if err != nil {
			return err
		}
		return c.current.NoMatch(selector)
	}
	if term.Match(c.current.Index).Any() {
		return fmt.Errorf("%s matches nothing within the subtree", term)
	}
	return fmt.Errorf("%s matches nothing", term)
}

// escaped returns the name of a function in the removed ranges that counts against
// a growth limit in the base, but not in the current build. It returns "" if there is none.
func (c *termChecker) escaped(removed *bitset.BitSet) string {
	if c.base == nil || c.budget.MaxGrowth == nil {
		return ""
	}
	before, now := countedNames(c.base), countedNames(c.current)
	p, owners := c.current.Profile, c.current.Owners()
	for i := range removed.EachSet() {
		stack := p.Ranges.StackID[i]
		if stack == format.None {
			continue
		}
		name := p.Text(p.Functions.NameID[owners[stack]])
		if before[name] && !now[name] {
			return name
		}
	}
	return ""
}

// countedNames returns the names of the functions and objects that have any selected bytes.
func countedNames(s *selection.Selection) map[string]bool {
	p, owners := s.Profile, s.Owners()
	names := map[string]bool{}
	for i, stack := range p.Ranges.StackID {
		if stack != format.None && s.Bytes[i] > 0 {
			names[p.Text(p.Functions.NameID[owners[stack]])] = true
		}
	}
	return names
}

// checkCategory checks the rules of the budget's category, and the earlier rules
// that take bytes away from it.
func (c *termChecker) checkCategory(build *Build) error {
	id, err := build.categoryID(c.budget.Category)
	if err != nil {
		return err
	}
	set, classified := build.Categories, build.classify(c.current.Index)
	// Going backwards, claimed has the ranges that the category's later rules match.
	// A category that takes the rest is defined by all the rules before it.
	claimed := c.current.NoRanges()
	takesTheRest := id == format.None
	for n := range slices.Backward(set.Rules) {
		rule := &set.Rules[n]
		matches := rule.Filter.Match(c.current.Index)
		switch {
		case rule.AllowEmpty:
		case rule.Category == id:
			err = c.checkOwnRule(rule, matches, classified)
		case takesTheRest || overlap(matches.Filter, claimed):
			err = c.checkFilter(rule.Filter, matches, selection.Exclude)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", set.Describe(rule), err)
		}
		if rule.Category == id {
			takesTheRest = takesTheRest || rule.Filter.TakesTheRest()
			claimed.InPlaceUnion(matches.Filter)
		}
	}
	return nil
}

// checkOwnRule checks a rule of the budget's category. Besides matching, each of
// its selectors and inclusions must keep something from the earlier rules.
func (c *termChecker) checkOwnRule(rule *category.Rule, matches category.Matches, classified []int32) error {
	if err := c.checkFilter(rule.Filter, matches, selection.Subtree, selection.Include); err != nil {
		return err
	}
	if !matches.Filter.Any() {
		return errors.New("this rule matches nothing")
	}
	kept := c.current.NoRanges()
	for i := range matches.Filter.EachSet() {
		kept.SetTo(i, classified[i] == rule.Category)
	}
	for t, term := range rule.Filter {
		if term.Kind != selection.Exclude && overlap(matches.Terms[t], matches.Filter) && !overlap(matches.Terms[t], kept) {
			return fmt.Errorf("earlier rules take all that %s matches", term)
		}
	}
	return nil
}

func overlap(a, b *bitset.BitSet) bool { return a.IntersectionCardinality(b) > 0 }
