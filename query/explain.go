package query

import (
	"context"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/explain"
)

// ExplainOptions adjusts [Profile.Explain].
type ExplainOptions struct {
	Selection Selection
	Limit     int // the most rows in a list of names, such as that of the generics; 0 for all
}

// ExplainResult is the answer of [Profile.Explain].
type ExplainResult struct {
	Total    int64
	Stripped int64 // what stripping leaves of Total; all but [TopicStrip] is about these bytes

	// File, VM and Compressed are the size of the selection in those domains, whichever Total is in.
	File, VM   int64
	Compressed format.Optional[int64] // null if the profile lacks that domain
	// StrippedCompressed estimates what stripping would leave of Compressed.
	StrippedCompressed format.Optional[int64]
	// CompressionIsEstimate says that Compressed is not a package's real size, but what DEFLATE would give.
	CompressionIsEstimate bool
	// Unpacked says that File counts a package, or a payload of a program, as it is once unpacked.
	Unpacked bool

	Findings []Finding
	Savings  []Saving // largest first
	// Missing lists the topics that a profile from an earlier release cannot answer. Extracting it again adds them.
	Missing []Topic
	Matches []Match
}

// Topic names a kind of finding or saving.
type Topic string

// The topics of findings, in their order.
const (
	TopicDebugInfo  Topic = "debug_info" // the bytes without a source file, if most of the code has none
	TopicStrip      Topic = "strip"      // what stripping removes
	TopicPayload    Topic = "payload"    // data that was added to a binary after linking
	TopicMembers    Topic = "members"    // the largest files, if there are several
	TopicContents   Topic = "contents"   // code, data and each kind of metadata
	TopicOrigin     Topic = "origin"     // the user's code, dependencies and the standard library
	TopicGenerics   Topic = "generics"   // generics with several instances
	TopicInlining   Topic = "inlining"   // inlined code; its rows overlap
	TopicData       Topic = "data"       // strings and tables
	TopicFeatures   Topic = "features"   // static initializers, vtables and the other rows of [ByFeature]
	TopicDuplicates Topic = "duplicates" // further copies of identical functions, data and files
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
	Topic  Topic
	Title  string // such as "Inlined code"
	Bytes  int64
	Rows   []FindingRow // largest first
	Advice string       // the build settings that act on these bytes, if any; it includes those of the rows
	// Details is the question that shows more. For [TopicDuplicates], [Profile.Duplicates] with its selection shows more still.
	Details TopOptions
}

// FindingRow is a part of a finding.
type FindingRow struct {
	Name   string
	Bytes  int64
	Count  int64        // how many instances, call sites or copies there are, or 0
	Counts string       // "instances" or "copies", or "" if Count counts what Name names
	Copies int64        // how often a generic's instances are there in all, if that is more than Count
	Advice string       // a build setting that acts on this row alone, if any
	Parts  []FindingRow // notable parts of it
}

// Saving is an estimate of what one build setting would remove. Savings overlap, so they have no sum.
type Saving struct {
	Topic   Topic
	Title   string // what the setting does, such as "Pack relocations"
	Setting string // spelled for the toolchain that built the binary
	Bytes   int64  // of Total for [TopicStrip], and otherwise of Stripped
	Caveat  string // what else the setting changes or needs, if anything
	// Details is the question that shows the bytes concerned. For [TopicICF], [Profile.Duplicates] with its selection lists them.
	Details TopOptions
}

// Explain says why a binary is as large as it is, and what some build settings would save. It leaves out what is below 0.1%.
func (p *Profile) Explain(ctx context.Context, opts ExplainOptions) (*ExplainResult, error) {
	selected, err := p.selectBytes(ctx, opts.Selection, explain.Columns...)
	if err != nil {
		return nil, err
	}
	report := explain.Explain(selected, max(0, opts.Limit))
	result := &ExplainResult{
		Total: report.Total, Stripped: report.Stripped, Matches: publicMatches(selected.Matches),
		File: selected.TotalIn(format.DomainFile), VM: selected.TotalIn(format.DomainVM), StrippedCompressed: report.StrippedDownload,
		Unpacked: slices.ContainsFunc(selected.Profile.Modules, func(m format.Module) bool { return m.IsStructure() }),
	}
	if tables := selected.Profile; tables.Has(format.DomainCompressed) {
		result.Compressed = format.Some(selected.TotalIn(format.DomainCompressed))
		result.CompressionIsEstimate = tables.CompressionIsEstimate()
	}
	for _, f := range report.Findings {
		result.Findings = append(result.Findings, Finding{
			Topic: Topic(f.Topic), Title: f.Title, Bytes: f.Bytes, Rows: findingRows(f.Rows), Advice: f.Advice,
			Details: result.details(Topic(f.Topic), f.Details, opts.Selection),
		})
	}
	for _, s := range report.Savings {
		result.Savings = append(result.Savings, Saving{
			Topic: Topic(s.Topic), Title: s.Title, Setting: s.Setting, Bytes: s.Bytes, Caveat: s.Caveat,
			Details: result.details(Topic(s.Topic), s.Details, opts.Selection),
		})
	}
	for _, topic := range report.Missing {
		result.Missing = append(result.Missing, Topic(topic))
	}
	return result, nil
}

// details returns the question that shows more of a topic, about the same bytes of a selection.
func (r *ExplainResult) details(topic Topic, d explain.Details, s Selection) TopOptions {
	if topic != TopicStrip && s.Domain == format.DomainFile && r.Stripped < r.Total {
		s.Domain = format.DomainStripped
	}
	// A second selector would add to the user's, not narrow it.
	if len(s.Subtrees) == 0 {
		s.Subtrees = d.Subtrees
	}
	opts := TopOptions{Selection: s, By: Dimension(d.By)}
	if topic == TopicInlining {
		opts.Sort = MeasureInlined
	}
	return opts
}

func findingRows(rows []explain.Row) []FindingRow {
	var public []FindingRow
	for _, r := range rows {
		public = append(public, FindingRow{
			Name: r.Name, Bytes: r.Bytes, Count: r.Count, Counts: r.Counts, Copies: r.Copies, Advice: r.Advice, Parts: findingRows(r.Parts),
		})
	}
	return public
}
