// Package selection decides which bytes of a profile a question is about. It is
// the one implementation of selectors and regular expressions, for queries,
// conversions, categories and budgets alike.
package selection

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/base/memory"
)

// Options says which bytes count. The zero value takes every byte of the file.
type Options struct {
	Subtrees []string // selectors, of which a byte must match one
	Include  []string // regular expressions, of which a byte must match one
	Exclude  []string // regular expressions, of which it must match none
	Domain   format.Domain
	Inlined  bool // place a byte by its innermost function instead of its outermost
}

// Whole reports whether o takes every byte of its domain.
func (o Options) Whole() bool { return len(o.Subtrees)+len(o.Include)+len(o.Exclude) == 0 }

// Summarized reports whether a profile's summary table counts bytes as o does.
func (o Options) Summarized() bool {
	return o.Whole() && !o.Inlined && slices.Contains(format.SummaryDomains(), o.Domain)
}

// Check returns a [*SyntaxError] for a malformed selector or expression, so that
// a command can fail before it loads anything.
func (o Options) Check() error {
	_, err := o.compile()
	return err
}

// CheckProfile returns an error if a profile lacks the domain, or the inlined calls,
// that o needs. It reads only the modules and sections.
func (o Options) CheckProfile(p *format.Profile) error {
	if err := p.CheckDomain(o.Domain); err != nil {
		return err
	}
	if o.Inlined {
		return p.CheckDetail(format.DetailInlines)
	}
	return nil
}

type filters struct {
	subtrees         []Selector
	include, exclude []*regexp.Regexp
}

func (o Options) compile() (f filters, err error) {
	for _, text := range o.Subtrees {
		s, err := Parse(text)
		if err != nil {
			return f, &SyntaxError{Subtree, text, err}
		}
		f.subtrees = append(f.subtrees, s)
	}
	if f.include, err = compileAll(Include, o.Include); err != nil {
		return f, err
	}
	f.exclude, err = compileAll(Exclude, o.Exclude)
	return f, err
}

func compileAll(kind TermKind, texts []string) ([]*regexp.Regexp, error) {
	var all []*regexp.Regexp
	for _, text := range texts {
		re, err := Expression(text)
		if err != nil {
			return nil, &SyntaxError{kind, text, err}
		}
		all = append(all, re)
	}
	return all, nil
}

// Expression compiles a regular expression. Its error says what to try.
func Expression(text string) (*regexp.Regexp, error) {
	re, err := regexp.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("%s is no regular expression (%s); to match that very text, try %s",
			escape.Shell(text), strings.TrimPrefix(err.Error(), "error parsing regexp: "), escape.Shell(regexp.QuoteMeta(text)))
	}
	return re, nil
}

// Selection is the bytes of a profile that some options take.
type Selection struct {
	*Index
	// Bytes has the size of each range in the domain, or 0 if it
	// is left out. It may share memory with the profile.
	Bytes []int64
	Total int64
	// Matches has an entry for each selector that matched.
	Matches []Match

	taken *bitset.BitSet // the ranges that are not left out, in any domain; nil for all
}

// TermKind tells selectors from the two kinds of expression.
type TermKind uint8

// The kinds of term.
const (
	Subtree TermKind = iota
	Include
	Exclude
)

// SyntaxError reports a malformed selector or expression.
type SyntaxError struct {
	Kind TermKind
	Text string
	Err  error
}

func (e *SyntaxError) Error() string { return e.Err.Error() }
func (e *SyntaxError) Unwrap() error { return e.Err }

// Match is what one selector found, before any expression narrowed it.
type Match struct {
	Selector string
	Bytes    int64
	Symbols  int
	Readings []string // such as "dir:dom" and "scope:mozilla::dom", largest first
}

// String says in a line what matched and how many bytes.
func (m Match) String() string {
	text := m.Selector + " matches " + humanize.Size(m.Bytes)
	if m.Symbols > 0 {
		text += " in " + humanize.Counted(int64(m.Symbols), "symbol", "symbols")
	}
	const listed = 4
	if n := len(m.Readings); n > listed {
		return fmt.Sprintf("%s: %s and %d more", text, strings.Join(m.Readings[:listed], ", "), n-listed)
	}
	return text + ": " + strings.Join(m.Readings, ", ")
}

// Apply selects from a profile. If o is whole, it reads only what
// [format.Profile.RangeBytes] does; otherwise it also needs [Columns].
//
// A selector that matches nothing gives a [*NoMatchError], and so do expressions
// that leave nothing. The selection is valid even then, for callers that compare
// profiles and need a match in only one of them.
func Apply(p *format.Profile, o Options) (*Selection, error) { return o.NewIndex(p).Apply(o) }

// NewIndex returns an index that serves all options with the same domain and treatment of inlined code.
func (o Options) NewIndex(p *format.Profile) *Index {
	x := NewIndex(p, o.Inlined)
	x.Domain = o.Domain
	return x
}

// Apply is the function [Apply] for a profile that has an index already, from [Options.NewIndex].
func (x *Index) Apply(o Options) (*Selection, error) {
	p := x.Profile
	f, err := o.compile()
	if err != nil {
		return nil, err
	}
	if err := o.CheckProfile(p); err != nil {
		return nil, err
	}
	for _, selector := range f.subtrees {
		if err := selector.check(p); err != nil {
			return nil, err
		}
	}
	s := &Selection{Index: x, Bytes: p.RangeBytes(o.Domain)}
	err = s.keepSubtrees(f.subtrees)
	before := sum(s.Bytes)
	if len(f.include) > 0 {
		s.keep(s.Union(s.Grep(f.include...)))
	}
	if len(f.exclude) > 0 {
		s.keep(s.Union(s.Grep(f.exclude...)).Complement())
	}
	s.Total = sum(s.Bytes)
	if s.Total == 0 && before > 0 && err == nil {
		err = &NoMatchError{}
	}
	return s, err
}

func (s *Selection) keepSubtrees(selectors []Selector) (err error) {
	if len(selectors) == 0 {
		return nil
	}
	union := s.NoRanges()
	for _, selector := range selectors {
		match, found := s.find(selector, union, s.Bytes)
		if found {
			s.Matches = append(s.Matches, match)
		} else if err == nil {
			err = s.NoMatch(selector)
		}
	}
	s.keep(union)
	return err
}

// Keep narrows the selection to some ranges. It takes ownership of the set.
func (s *Selection) Keep(ranges *bitset.BitSet) {
	s.keep(ranges)
	s.Total = sum(s.Bytes)
}

func (s *Selection) keep(ranges *bitset.BitSet) {
	if s.taken != nil {
		ranges = ranges.Intersection(s.taken)
	}
	kept := memory.Zeros[int64](len(s.Bytes)) // the old sizes may be the profile's own column
	for i := range ranges.EachSet() {
		kept[i] = s.Bytes[i]
	}
	s.Bytes, s.taken = kept, ranges
}

// takes reports whether the options took range i, even if it has no bytes in the domain.
func (s *Selection) takes(i int) bool { return s.taken == nil || s.taken.Test(uint(i)) }

// Marks returns which ranges the options took, including those that have no bytes in the domain.
func (s *Selection) Marks() []bool {
	marks := make([]bool, len(s.Bytes))
	for i := range marks {
		marks[i] = s.takes(i)
	}
	return marks
}

// TotalIn returns the size in another domain of the ranges that the options took.
func (s *Selection) TotalIn(domain format.Domain) int64 {
	if s.taken == nil {
		return s.Profile.Total(domain)
	}
	var total int64
	bytes := s.Profile.RangeBytes(domain)
	for i := range s.taken.EachSet() {
		total += bytes[i]
	}
	return total
}

func sum(bytes []int64) (total int64) {
	for _, n := range bytes {
		total += n
	}
	return total
}
