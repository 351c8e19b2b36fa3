package query

import (
	"context"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/explain"
)

// ExplainOptions adjusts [Profile.Explain].
type ExplainOptions struct {
	Selection Selection
	Limit     int // the most rows in a list of generics, functions or data; 0 for all
}

// ExplainResult is the answer of [Profile.Explain].
type ExplainResult struct {
	Total    int64
	Stripped int64 // what stripping leaves of Total; all findings but [TopicStrip] are about these bytes
	Findings []Finding
	Savings  []Saving // largest first
	Matches  []Match
}

// Saving is an estimate of what one build setting would remove. Savings overlap, so they have no sum.
type Saving struct {
	Topic   Topic
	Title   string // what the setting does, such as "Pack relocations"
	Setting string // spelled for the toolchain that built the binary
	Bytes   int64  // of Total for [TopicStrip], and otherwise of Stripped
	Caveat  string // what else the setting changes or needs, if anything
}

// Topic names a kind of finding.
type Topic string

// The topics, in the order of the findings.
const (
	TopicStrip      Topic = "strip"      // what stripping removes
	TopicContents   Topic = "contents"   // code, data and each kind of metadata
	TopicOrigin     Topic = "origin"     // the user's code, dependencies and the standard library
	TopicGenerics   Topic = "generics"   // generics with several instances
	TopicInlining   Topic = "inlining"   // inlined code; its rows overlap
	TopicData       Topic = "data"       // strings and tables
	TopicDuplicates Topic = "duplicates" // further copies of identical data
)

// The topics of savings, besides [TopicStrip].
const (
	TopicRELR    Topic = "relr"    // packing relative relocations
	TopicICF     Topic = "icf"     // folding identical functions
	TopicGC      Topic = "gc"      // dropping unused code and data
	TopicExports Topic = "exports" // hiding exports
	TopicUnwind  Topic = "unwind"  // leaving out unwind tables and landing pads
)

// Finding is one cause of size.
type Finding struct {
	Topic   Topic
	Bytes   int64
	Rows    []FindingRow // largest first
	Advice  string       // the build settings that help, if any; it includes those of the rows
	Details TopOptions   // the question that shows more
}

// FindingRow is a part of a finding.
type FindingRow struct {
	Name   string
	Bytes  int64
	Count  int64        // how many instances, call sites or copies there are, or 0
	Advice string       // a build setting that helps with this row alone, if any
	Parts  []FindingRow // notable parts of it
}

// Explain says why a binary is as large as it is. It leaves out findings below 0.1%.
func (p *Profile) Explain(ctx context.Context, opts ExplainOptions) (*ExplainResult, error) {
	selected, err := p.selectBytes(ctx, opts.Selection, explain.Columns...)
	if err != nil {
		return nil, err
	}
	report := explain.Explain(selected.Profile, selected.Bytes, selected.Domain, max(0, opts.Limit))
	result := &ExplainResult{Total: report.Total, Stripped: report.Stripped, Matches: publicMatches(selected.Matches)}
	for _, f := range report.Findings {
		s := opts.Selection
		// If most of the file is debug info, it would swamp the details of the other findings.
		if f.Topic != explain.Strip && s.Domain == format.DomainFile && 2*report.Stripped < report.Total {
			s.Domain = format.DomainStripped
		}
		result.Findings = append(result.Findings, Finding{
			Topic: Topic(f.Topic), Bytes: f.Bytes, Rows: findingRows(f.Rows), Advice: f.Advice, Details: details(f, s),
		})
	}
	return result, nil
}

// details returns the question that shows more of a finding about a selection.
func details(f explain.Finding, s Selection) TopOptions {
	// A second selector would add to the user's, not narrow it.
	if f.Section != "" && len(s.Subtrees) == 0 {
		s.Subtrees = []string{"section:" + f.Section}
	}
	opts := TopOptions{Selection: s}
	switch f.Topic {
	case explain.Strip, explain.Contents:
		opts.By = BySection
	case explain.Origin:
		opts.By = ByPackage
	case explain.Generics:
		opts.By = ByGeneric
	case explain.Inlining:
		opts.By, opts.Sort = ByFunction, MeasureInlined
	case explain.Data:
		opts.By = ByFunction
	case explain.Duplicates:
		opts.By = BySymbol
	}
	return opts
}

func findingRows(rows []explain.Row) []FindingRow {
	var public []FindingRow
	for _, r := range rows {
		public = append(public, FindingRow{Name: r.Name, Bytes: r.Bytes, Count: r.Count, Advice: r.Advice, Parts: findingRows(r.Parts)})
	}
	return public
}
