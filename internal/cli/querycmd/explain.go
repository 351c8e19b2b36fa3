package querycmd

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/queryflags"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

var explainCommand = cli.Command{
	Args: "[PROFILE] [flags]", MaxArgs: 1,
	About: `Say why a binary is as large as it is, and what build settings would save.

The findings are about what stripping would leave, except for the one about
stripping. Each comes with the command that shows more. The savings are
estimates, computed from this binary.`,
	Examples: []cli.Example{
		{What: "Why is it so large?", Line: "binsize-query explain target/release/app"},
		{What: "What fills the flash", Line: "binsize-query explain firmware.elf --domain flash"},
	},
}

func setupExplain(flags *pflag.FlagSet) func(*call) error {
	var opts query.ExplainOptions
	queryflags.Selection(flags, &opts.Selection)
	limit := flags.UintP("rows", "n", 3, "show the `N` largest generics, functions and tables; 0 shows all")

	return func(c *call) error {
		opts.Limit = int(*limit)
		if err := opts.Selection.Validate(); err != nil {
			return err
		}
		p, err := c.openProfile(c.firstArg())
		if err != nil {
			return err
		}
		result, err := p.Explain(c.ctx, opts)
		if err != nil {
			return err
		}
		c.reportMatches("", result.Matches)
		e := explanation{ExplainResult: result, path: p.Name, selection: opts.Selection}
		if !c.forPeople() {
			return c.write(e.tableForPrograms())
		}
		e.spaced, e.wholeNames = c.format == table.Text, cli.Width(c.stdout) == 0
		return c.write(e.tableForPeople())
	}
}

// explanation lays out the result of explain.
type explanation struct {
	*query.ExplainResult
	path       string
	selection  query.Selection
	spaced     bool // whether to put a blank line between findings
	wholeNames bool
}

// longestFindingName keeps the screen narrow enough to take in at a glance.
const longestFindingName = 60

// tableForPeople has each finding with its rows and advice, the savings, and then the commands that show more.
func (e *explanation) tableForPeople() *table.Table {
	t := &table.Table{Title: e.headline(), Columns: []table.Column{
		{Title: "Size", Kind: table.Bytes}, {Title: "Share", Kind: table.Percent}, {Title: "Finding", Kind: table.Name},
	}}
	for i, f := range e.Findings {
		if i == 0 {
			t.Notes = append(t.Notes, "To see more:")
		} else {
			e.addGap(t)
		}
		e.addFinding(t, f)
		t.Notes = append(t.Notes, fmt.Sprintf("  %-11s %s", labelOf(f.Topic)+":", e.command(f.Topic, f.Details)))
	}
	e.addSavings(t)
	if len(e.Missing) > 0 {
		t.Notes = append(t.Notes, "This profile is from an earlier release. Extract it again for the topics "+strings.Join(e.missing(), ", ")+".")
	}
	return t
}

// labelOf names the command that shows more of a finding.
func labelOf(topic query.Topic) string {
	switch topic {
	case query.TopicDebugInfo:
		return "sources"
	case query.TopicStrip:
		return "stripping"
	case query.TopicMembers:
		return "files"
	case query.TopicOrigin:
		return "authors"
	}
	return string(topic)
}

func (e *explanation) missing() []string {
	topics := []string{}
	for _, topic := range e.Missing {
		topics = append(topics, string(topic))
	}
	return topics
}

func (e *explanation) headline() string {
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(e.path), ".zip"), ".binsize")
	download := humanize.Size(e.Compressed.Value) + " to download"
	if e.selection.Domain == format.DomainStripped {
		download = "about " + humanize.Size(e.StrippedCompressed.Value) + " to download"
	} else if e.CompressionIsEstimate {
		download = "about " + download
	}
	var size string
	switch domain := e.selection.Domain; domain {
	case format.DomainFile:
		size = humanize.Size(e.Total)
		if e.Unpacked {
			size += " unpacked"
		}
	case format.DomainStripped:
		size = humanize.Size(e.Total) + " stripped"
	case format.DomainCompressed:
		size = download
	default:
		size = humanize.Size(e.Total) + " of " + domain.String()
	}
	headline := name + " takes " + size
	if e.hasStripFinding() {
		headline += ", and would take " + humanize.Size(e.Stripped) + " stripped"
	}

	var others []string
	switch e.selection.Domain {
	case format.DomainFlash, format.DomainRAM: // firmware has other measures
		return headline
	case format.DomainVM, format.DomainCompressed:
		others = append(others, humanize.Size(e.File)+" on disk")
	}
	if e.selection.Domain != format.DomainVM && e.VM > 0 {
		others = append(others, humanize.Size(e.VM)+" in memory")
	}
	if e.selection.Domain != format.DomainCompressed && e.Compressed.Valid {
		if e.hasStripFinding() {
			download += " (" + humanize.Size(e.StrippedCompressed.Value) + " stripped)"
		}
		others = append(others, download)
	}
	if len(others) > 0 {
		headline += "; it is " + strings.Join(others, " and ")
	}
	return headline
}

func (e *explanation) hasStripFinding() bool {
	return slices.ContainsFunc(e.Findings, func(f query.Finding) bool { return f.Topic == query.TopicStrip })
}

// wholeOf returns what the shares of a topic are taken of.
func (e *explanation) wholeOf(topic query.Topic) int64 {
	if topic == query.TopicStrip {
		return e.Total
	}
	return e.Stripped
}

func (e *explanation) addGap(t *table.Table) {
	if e.spaced {
		t.Add(nil, nil, nil)
	}
}

// addRemark adds a line without a size, unless its text is empty.
func addRemark(t *table.Table, prefix, text string) {
	if text != "" {
		t.Add(nil, nil, table.Indented{Prefix: prefix, Name: text})
	}
}

func (e *explanation) addFinding(t *table.Table, f query.Finding) {
	title, whole := f.Title, e.wholeOf(f.Topic)
	if e.hasStripFinding() && f.Bytes == e.Stripped {
		title = "What remains, " + strings.ToLower(title)
	}
	t.Add(f.Bytes, table.Share(f.Bytes, whole), title)
	rowsHaveAdvice := false
	for _, row := range f.Rows {
		if row.Name == query.Other {
			continue
		}
		t.Add(row.Bytes, table.Share(row.Bytes, whole), table.Indented{Prefix: "  ", Name: e.rowName(row)})
		for _, part := range row.Parts {
			t.Add(part.Bytes, table.Share(part.Bytes, whole), table.Indented{Prefix: "    of which ", Name: e.rowName(part)})
		}
		addRemark(t, "    → try: ", row.Advice)
		rowsHaveAdvice = rowsHaveAdvice || row.Advice != ""
	}
	if !rowsHaveAdvice && f.Topic != query.TopicStrip { // that one is among the savings
		addRemark(t, "  → try: ", f.Advice)
	}
}

func (e *explanation) rowName(row query.FindingRow) string {
	name := row.Name
	if !e.wholeNames {
		name = table.Shorten(name, longestFindingName)
	}
	if row.Count == 0 {
		return name
	}
	count := strings.TrimSpace(humanize.Count(row.Count) + " " + row.Counts)
	if row.Copies > 0 {
		count += ", " + humanize.Count(row.Copies) + " copies"
	}
	return name + " (" + count + ")"
}

func (e *explanation) addSavings(t *table.Table) {
	for i, s := range e.Savings {
		if i == 0 {
			e.addGap(t)
			t.Add(nil, nil, "Estimated savings, each on its own")
		}
		t.Add(s.Bytes, table.Share(s.Bytes, e.wholeOf(s.Topic)), table.Indented{Prefix: "  ", Name: s.Title})
		addRemark(t, "    → try: ", s.Setting)
		addRemark(t, "      but ", s.Caveat)
	}
}

// command returns the command line that shows more of a topic.
func (e *explanation) command(topic query.Topic, opts query.TopOptions) string {
	listsDuplicates := topic == query.TopicDuplicates || topic == query.TopicICF
	line := "binsize-query top "
	if listsDuplicates {
		line = "binsize-query duplicates "
	}
	line += escape.Shell(e.path)
	add := func(flag string, values ...string) {
		for _, value := range values {
			line += " " + flag + " " + escape.Shell(value)
		}
	}
	// The user's selection comes first, and then what the topic adds.
	s := e.selection
	if domain := opts.Selection.Domain; domain != format.DomainFile {
		add("--domain", domain.String())
	}
	add("--subtree", s.Subtrees...)
	add("--include", s.Include...)
	add("--exclude", s.Exclude...)
	if s.Inlined {
		line += " --inlined"
	}
	if listsDuplicates {
		return line
	}
	add("--by", string(opts.By))
	if opts.Sort != "" {
		add("--sort", string(opts.Sort))
	}
	if len(s.Subtrees) == 0 {
		add("--subtree", opts.Selection.Subtrees...)
	}
	return line
}
