package querycmd

import (
	"fmt"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/explain"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
)

var explainCommand = cli.Command{
	Args: "[PROFILE] [flags]",
	About: `Say on one screen why a binary is as large as it is.

The first finding is what stripping would remove, and the others are about what
it would leave. Each comes with the command that shows more and, if there is
one, a build setting that helps.`,
	Examples: []cli.Example{
		{What: "Why is it so large?", Line: "binsize-query explain target/release/app"},
		{What: "What fills the flash", Line: "binsize-query explain firmware.elf --domain flash"},
	},
}

func runExplain(c *call) error {
	flags := c.flags(explainCommand)
	var options selection.Options
	options.AddFlags(flags)
	limit := flags.UintP("rows", "n", 3, "show the `N` largest generics, functions and tables; 0 shows all")
	if err := c.parse(0, 1); err != nil {
		return err
	}
	if err := options.Check(); err != nil {
		return err
	}
	source, err := c.open(c.firstArg())
	if err != nil {
		return err
	}
	selected, err := source.Select(options, explain.Columns...)
	if err != nil {
		return err
	}
	c.noteMatches(selected.Matches)
	selected.Profile.FillStrippedSizes()
	report := explain.Explain(selected.Profile, selected.Bytes, options.Domain)
	for i := range report.Findings {
		report.Findings[i].Keep(int(*limit))
	}
	t := explainTable(report, source.Path, options, c.forPeople())
	t.Title = source.Name() + " takes " + humanize.Size(report.Total)
	if options.Domain != format.DomainFile {
		t.Title += " of " + options.Domain.String()
	}
	if len(report.Findings) > 0 && report.Findings[0].Topic == explain.Strip {
		t.Title += ", and would take " + humanize.Size(report.Stripped) + " stripped"
	}
	return c.write(t)
}

// topLine returns the top command for the same bytes, with more flags.
func topLine(path string, o selection.Options, more string) string {
	line := "binsize-query top " + escape.Shell(path)
	if o.Domain != format.DomainFile {
		line += " --domain " + o.Domain.String()
	}
	for _, flag := range []struct {
		name   string
		values []string
	}{{"subtree", o.Subtrees}, {"include", o.Include}, {"exclude", o.Exclude}} {
		for _, value := range flag.values {
			line += " --" + flag.name + " " + escape.Shell(value)
		}
	}
	if o.Inlined && !o.Whole() {
		line += " --inlined"
	}
	if len(o.Subtrees) > 0 { // a second one would add to them
		more, _, _ = strings.Cut(more, " --subtree")
	}
	return line + " " + more
}

func explainTable(report explain.Report, path string, o selection.Options, forPeople bool) *table.Table {
	t := &table.Table{Columns: []table.Column{
		{Key: "topic"}, {Key: "name"}, {Key: "part_of"},
		{Key: "bytes", Title: "Size", Kind: table.Bytes},
		{Title: "Share", Kind: table.Percent},
		{Title: "Finding", Kind: table.Name},
		{Key: "count"},
	}}
	findings := []table.Object{}
	value := table.Object{}.With("domain", o.Domain.String()).With("total", report.Total).With("stripped_bytes", report.Stripped)
	for _, f := range report.Findings {
		command := topLine(path, o, f.More)
		whole := report.Stripped
		if f.Topic == explain.Strip {
			whole = report.Total
			if o.Domain == format.DomainFile && 2*f.Bytes > whole {
				o.Domain = format.DomainStripped // or debug info would drown the later findings
			}
		}
		if forPeople {
			t.Add(f.Topic, nil, nil, f.Bytes, table.Share(f.Bytes, whole), f.Title, nil)
		}
		var add func(rows []explain.Row, parent any, prefix string)
		add = func(rows []explain.Row, parent any, prefix string) {
			for _, r := range rows {
				if !forPeople || r.Name != group.Other {
					t.Add(f.Topic, r.Name, parent, r.Bytes, table.Share(r.Bytes, whole), table.Indented{Prefix: prefix, Name: countedName(r)}, r.Count)
					add(r.Parts, r.Name, "    of which ")
				}
			}
		}
		add(f.Rows, nil, "  ")
		t.Notes = append(t.Notes, f.Title+": "+command)
		if f.Advice != "" {
			t.Notes = append(t.Notes, "  Try: "+f.Advice)
		}
		findings = append(findings, table.Object{}.With("topic", f.Topic).With("bytes", f.Bytes).
			With("command", command).With("advice", f.Advice).With("rows", explainRows(f.Rows)))
	}
	t.Value = value.With("findings", findings)
	return t
}

func countedName(r explain.Row) string {
	if r.Count == 0 {
		return r.Name
	}
	return fmt.Sprintf("%s (%s %s)", r.Name, humanize.Count(r.Count), r.Unit)
}

func explainRows(rows []explain.Row) []table.Object {
	objects := make([]table.Object, len(rows))
	for i, r := range rows {
		objects[i] = table.Object{}.With("name", r.Name).With("bytes", r.Bytes)
		if r.Count > 0 {
			objects[i] = objects[i].With("count", r.Count)
		}
		if len(r.Parts) > 0 {
			objects[i] = objects[i].With("parts", explainRows(r.Parts))
		}
	}
	return objects
}
