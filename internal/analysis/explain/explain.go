// Package explain answers "why is it so large?" with a few findings, and estimates
// what some build settings would save. Each finding is computed by the same code
// as the question that shows more of it, so the two agree.
package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/duplicates"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/store/column"
)

// Columns is what [Explain] reads of a profile, besides the modules and sections.
var Columns = slices.Concat(
	duplicates.Columns,
	group.Dependency.Reads(true), group.File.Reads(true), group.Function.Reads(true), group.Generic.Reads(true), group.Feature.Reads(true),
	[]column.Name{column.SymbolReach, column.Roots, column.Payloads, column.Costs},
)

// Topic names a kind of finding or saving.
type Topic string

// The topics of findings, in the order of a report.
const (
	DebugInfo  Topic = "debug_info"
	Strip      Topic = "strip"
	Payload    Topic = "payload"
	Members    Topic = "members"
	Contents   Topic = "contents"
	Origin     Topic = "origin"
	Generics   Topic = "generics"
	Inlining   Topic = "inlining"
	Data       Topic = "data"
	Features   Topic = "features"
	Duplicates Topic = "duplicates"
)

// Report is the result of [Explain].
type Report struct {
	Total    int64
	Stripped int64 // what stripping leaves of Total; all but the topic [Strip] is about these bytes
	// StrippedDownload is the compressed size of what stripping leaves. It is null if the profile lacks that domain.
	StrippedDownload format.Optional[int64]

	Findings []Finding
	Savings  []Saving // largest first
	Missing  []Topic  // those that the profile is too old to have
}

// Finding is one cause of size.
type Finding struct {
	Topic   Topic
	Title   string
	Bytes   int64
	Rows    []Row  // largest first
	Advice  string // a build setting that acts on these bytes, if any
	Details Details
}

// Row is a part of a finding.
type Row struct {
	Name   string
	Bytes  int64
	Count  int64  // how many there are of what Counts names, or 0
	Counts string // such as "instances"
	Copies int64  // of a generic's instances, if that is more than Count
	Advice string // a build setting that acts on this row alone, if any
	Parts  []Row  // notable parts of it
}

// Details is the grouping that shows more of a finding or a saving.
type Details struct {
	By       group.Dimension
	Subtrees []string // selectors of the bytes concerned, if that is not all
}

// analysis is a profile, and the selected bytes of each range that stripping leaves.
type analysis struct {
	*format.Profile
	selected *selection.Selection // with those bytes
	bytes    []int64
	total    int64
	limit    int
	builds   []build // by module
	main     *build  // of the module with the most bytes
}

// Explain analyses a selection. Lists of names have at most limit rows, unless
// limit is 0. Findings and savings below 0.1% are left out.
func Explain(s *selection.Selection, limit int) Report {
	whole := s.Profile.RangeBytes(format.DomainStripped)
	removed, left := strip(s, whole)
	stripped := *s
	stripped.Bytes, stripped.Total = left, s.Total-removed.Bytes
	a := &analysis{Profile: s.Profile, selected: &stripped, bytes: left, total: stripped.Total, limit: limit}
	a.builds = describeBuilds(s.Profile, whole)
	a.main = a.mainBuild(s.Bytes)
	removed.Advice = a.main.stripOffer().setting

	findings := []Finding{
		a.missingDebugInfo(), removed, a.payloads(), a.members(), a.contents(), a.origins(),
		a.generics(), a.inlining(), a.data(), a.features(), a.duplicates(),
	}
	savings := a.savings(s.Bytes, whole)
	return Report{
		Total: s.Total, Stripped: a.total, StrippedDownload: strippedDownload(s, whole), Missing: a.missingTopics(),
		Findings: slices.DeleteFunc(findings, func(f Finding) bool { return a.isNegligible(f.Bytes) }),
		Savings:  slices.DeleteFunc(savings, func(s Saving) bool { return a.isNegligible(s.Bytes) }),
	}
}

func (a *analysis) isNegligible(bytes int64) bool { return bytes == 0 || bytes < a.total/1000 }

// section returns the section of range i.
func (a *analysis) section(i int) *format.Section { return &a.Sections[a.Ranges.SectionID[i]] }

// buildOf returns the build of the module that range i is in.
func (a *analysis) buildOf(i int) *build { return &a.builds[a.section(i).ModuleID] }

func (a *analysis) groupOptions() group.Options {
	return group.Options{Inlined: a.selected.Inlined, Domain: a.selected.Domain}
}

// by groups the bytes as the command top does.
func (a *analysis) by(d group.Dimension) []group.Row {
	return group.By(a.Profile, d, a.bytes, a.groupOptions())
}

// withRows returns the finding as the sum of some rows.
func (f Finding) withRows(rows []Row) Finding {
	f.Rows = largestFirst(rows)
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

// first returns at most limit rows, unless limit is 0.
func first(rows []Row, limit int) []Row {
	if limit == 0 {
		return rows
	}
	return rows[:min(limit, len(rows))]
}

// largestFirst sorts rows, and drops those without bytes.
func largestFirst(rows []Row) []Row {
	rows = slices.DeleteFunc(rows, func(r Row) bool { return r.Bytes == 0 })
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Name, b.Name)) })
	return rows
}

// rowsOf returns a row for each name.
func rowsOf(bytes map[string]int64) []Row {
	var rows []Row
	for name, n := range bytes {
		rows = append(rows, Row{Name: name, Bytes: n})
	}
	return largestFirst(rows)
}
