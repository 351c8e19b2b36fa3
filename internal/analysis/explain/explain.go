// Package explain answers "why is it so large?" with a few findings. Each has
// measured bytes and, where there is one, a build setting that helps.
package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/store/column"
)

// Columns is what [Explain] reads of a profile, besides the modules and sections.
var Columns = []column.Name{
	column.Strings, column.Units, column.Functions, column.Symbols, column.Aliases, column.StackParent, column.StackFunction,
	column.RangeStack, column.RangeSymbol, column.RangeUnit, column.RangeKind,
}

// Topic names a kind of finding.
type Topic string

// The topics, in the order of a report.
const (
	Strip      Topic = "strip"
	Contents   Topic = "contents"
	Origin     Topic = "origin"
	Generics   Topic = "generics"
	Inlining   Topic = "inlining"
	Data       Topic = "data"
	Duplicates Topic = "duplicates"
)

// Report is the result of [Explain].
type Report struct {
	Total    int64
	Stripped int64 // what stripping leaves of Total; all findings but [Strip] are about these bytes
	Findings []Finding
}

// Finding is one cause of size.
type Finding struct {
	Topic   Topic
	Bytes   int64
	Rows    []Row  // largest first
	Advice  string // a build setting that helps, if any
	Section string // for [Data] and [Duplicates], the section that holds the most of it
}

// Row is a part of a finding.
type Row struct {
	Name   string
	Bytes  int64
	Count  int64  // how many instances, call sites or copies there are, or 0
	Advice string // a build setting that helps with this row alone, if any
	Parts  []Row  // notable parts of it
}

// analysis is a profile, and the bytes of each range that stripping leaves.
type analysis struct {
	*format.Profile
	bytes  []int64
	total  int64
	advice advice
}

// Explain analyses the given bytes of each range, which are in a domain. Lists of
// names have at most limit rows, unless limit is 0. Findings below 0.1% are left out.
func Explain(p *format.Profile, bytes []int64, domain format.Domain, limit int) Report {
	removed, left := strip(p, bytes, domain)
	a := &analysis{Profile: p, bytes: left, advice: adviceFor[toolchainOf(p, bytes)]}
	removed.Advice = a.advice.stripAdvice(p)
	for _, n := range left {
		a.total += n
	}

	// Inlined functions call each other, so those rows overlap and have no sum.
	inlining := a.inlining()
	if limit > 0 {
		inlining.Rows = inlining.Rows[:min(limit, len(inlining.Rows))]
	}
	findings := []Finding{
		removed, a.contents(), a.origins(),
		a.generics().folded(limit), inlining, a.data().folded(limit), a.duplicates().folded(limit),
	}
	negligible := func(f Finding) bool { return f.Bytes == 0 || f.Bytes < a.total/1000 }
	return Report{Total: a.total + removed.Bytes, Stripped: a.total, Findings: slices.DeleteFunc(findings, negligible)}
}

// section returns the section of range i.
func (a *analysis) section(i int) *format.Section { return &a.Sections[a.Ranges.SectionID[i]] }

// newFinding returns a finding that is the sum of its rows.
func newFinding(topic Topic, rows []Row, advice string) Finding {
	f := Finding{Topic: topic, Rows: largestFirst(rows), Advice: advice}
	for _, row := range f.Rows {
		f.Bytes += row.Bytes
	}
	return f
}

// folded returns the finding with its first rows, and one row that sums up the rest.
func (f Finding) folded(limit int) Finding {
	if limit == 0 || len(f.Rows) <= limit {
		return f
	}
	other := Row{Name: group.Other}
	for _, row := range f.Rows[limit:] {
		other.Bytes += row.Bytes
	}
	f.Rows = append(f.Rows[:limit], other)
	return f
}

// largestFirst sorts rows, and drops those without bytes.
func largestFirst(rows []Row) []Row {
	rows = slices.DeleteFunc(rows, func(r Row) bool { return r.Bytes == 0 })
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Name, b.Name)) })
	return rows
}
