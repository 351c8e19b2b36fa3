package querycmd

import (
	"fmt"
	"path/filepath"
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
	About: `Say on one screen why a binary is as large as it is.

The first finding is what stripping would remove, and the others are about what
it would leave. Each comes with the command that shows more and, if there is
one, a build setting that helps.`,
	Examples: []cli.Example{
		{What: "Why is it so large?", Line: "binsize-query explain target/release/app"},
		{What: "What fills the flash", Line: "binsize-query explain firmware.elf --domain flash"},
	},
}

// topicWords has the words for each topic.
var topicWords = map[query.Topic]struct {
	title  string
	label  string // of the command that shows more
	counts string // what the count of a row counts
}{
	query.TopicStrip:      {title: "Removed by stripping", label: "stripping"},
	query.TopicContents:   {title: "By kind of content", label: "contents"},
	query.TopicOrigin:     {title: "By who wrote it", label: "packages"},
	query.TopicGenerics:   {title: "Generics with several instances", label: "generics", counts: "instances"},
	query.TopicInlining:   {title: "Inlined code", label: "inlining", counts: "copies"},
	query.TopicData:       {title: "Strings and tables", label: "data"},
	query.TopicDuplicates: {title: "Duplicated data", label: "duplicates", counts: "copies"},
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

// tableForPeople has each finding with its rows and advice, and then the commands that show more.
func (e *explanation) tableForPeople() *table.Table {
	t := &table.Table{Title: e.headline(), Columns: []table.Column{
		{Title: "Size", Kind: table.Bytes}, {Title: "Share", Kind: table.Percent}, {Title: "Finding", Kind: table.Name},
	}}
	for i, f := range e.Findings {
		if i > 0 && e.spaced {
			t.Add(nil, nil, nil)
		}
		e.addFinding(t, f)
		if i == 0 {
			t.Notes = append(t.Notes, "To see more:")
		}
		t.Notes = append(t.Notes, fmt.Sprintf("  %-11s %s", topicWords[f.Topic].label+":", e.command(f.Details)))
	}
	return t
}

func (e *explanation) headline() string {
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(e.path), ".zip"), ".binsize")
	headline := name + " takes " + humanize.Size(e.Total)
	switch {
	case e.selection.Domain == format.DomainStripped:
		headline += " stripped"
	case e.selection.Domain != format.DomainFile:
		headline += " of " + e.selection.Domain.String()
	}
	if e.hasStripFinding() {
		headline += ", and would take " + humanize.Size(e.Stripped) + " stripped"
	}
	return headline
}

func (e *explanation) hasStripFinding() bool {
	return len(e.Findings) > 0 && e.Findings[0].Topic == query.TopicStrip
}

func (e *explanation) addFinding(t *table.Table, f query.Finding) {
	words, whole := topicWords[f.Topic], e.Stripped
	if f.Topic == query.TopicStrip {
		whole = e.Total
	}
	if e.hasStripFinding() && (f.Topic == query.TopicContents || f.Topic == query.TopicOrigin) {
		words.title = "What remains, " + strings.ToLower(words.title)
	}
	addAdvice := func(indent, advice string) {
		if advice != "" {
			t.Add(nil, nil, table.Indented{Prefix: indent + "→ try: ", Name: advice})
		}
	}
	t.Add(f.Bytes, table.Share(f.Bytes, whole), words.title)
	rowsHaveAdvice := false
	for _, row := range f.Rows {
		if row.Name == query.Other {
			continue
		}
		name := row.Name
		if !e.wholeNames {
			name = table.Shorten(name, longestFindingName)
		}
		if row.Count > 0 {
			name += fmt.Sprintf(" (%s %s)", humanize.Count(row.Count), words.counts)
		}
		t.Add(row.Bytes, table.Share(row.Bytes, whole), table.Indented{Prefix: "  ", Name: name})
		for _, part := range row.Parts {
			t.Add(part.Bytes, table.Share(part.Bytes, whole), table.Indented{Prefix: "    of which ", Name: part.Name})
		}
		addAdvice("    ", row.Advice)
		rowsHaveAdvice = rowsHaveAdvice || row.Advice != ""
	}
	if !rowsHaveAdvice {
		addAdvice("  ", f.Advice)
	}
}

// tableForPrograms is nested in JSON, and has a line for each row and part in CSV.
func (e *explanation) tableForPrograms() *table.Table {
	t := &table.Table{Columns: []table.Column{{Key: "topic"}, {Key: "name"}, {Key: "part_of"}, {Key: "bytes"}, {Key: "count"}}}
	findings := []table.Object{}
	for _, f := range e.Findings {
		topic := string(f.Topic)
		for _, row := range f.Rows {
			t.Add(topic, row.Name, nil, row.Bytes, row.Count)
			for _, part := range row.Parts {
				t.Add(topic, part.Name, row.Name, part.Bytes, part.Count)
			}
		}
		findings = append(findings, table.Object{}.With("topic", topic).With("bytes", f.Bytes).
			With("command", e.command(f.Details)).With("advice", f.Advice).With("rows", findingObjects(f.Rows)))
	}
	t.Value = table.Object{}.With("domain", e.selection.Domain.String()).With("total", e.Total).With("stripped_bytes", e.Stripped).With("findings", findings)
	return t
}

func findingObjects(rows []query.FindingRow) []table.Object {
	objects := make([]table.Object, len(rows))
	for i, r := range rows {
		objects[i] = table.Object{}.With("name", r.Name).With("bytes", r.Bytes)
		if r.Count > 0 {
			objects[i] = objects[i].With("count", r.Count)
		}
		if len(r.Parts) > 0 {
			objects[i] = objects[i].With("parts", findingObjects(r.Parts))
		}
	}
	return objects
}

// command returns the top command for a finding's details: first the user's selection, then what the finding adds.
func (e *explanation) command(opts query.TopOptions) string {
	s := e.selection
	s.Domain = opts.Selection.Domain
	line := "binsize-query top " + escape.Shell(e.path)
	add := func(flag string, values ...string) {
		for _, value := range values {
			line += " " + flag + " " + escape.Shell(value)
		}
	}
	if s.Domain != format.DomainFile {
		add("--domain", s.Domain.String())
	}
	add("--subtree", s.Subtrees...)
	add("--include", s.Include...)
	add("--exclude", s.Exclude...)
	if s.Inlined && len(s.Subtrees)+len(s.Include)+len(s.Exclude) > 0 {
		line += " --inlined"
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
