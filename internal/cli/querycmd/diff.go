package querycmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dependency"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

var diffCommand = cli.Command{
	Args: "OLD NEW [--by DIM[,DIM]] [flags]", MinArgs: 2, MaxArgs: 2,
	About: `Show what grew and what shrank between two builds, largest change first. The rows
add up to the totals; those that did not change are in [other].

Hashes, clone suffixes, the numbers of lambdas and closures, another build folder,
a renamed section, and versions in paths and in the names of modules are not
changes. Functions without a name are paired by their contents. Code that is now
in another file has the status moved.

By function, a byte goes to the innermost inlined function, so growth that
inlining spread over many callers is in one row. Inlined is the change in that
function's inlined copies, and Sites counts them.

With --sort retained, code that was added or removed is charged to the caller
that brought it in.`,
	Examples: []cli.Example{
		{What: "The functions and data that changed", Line: "binsize-query diff old.binsize new.binsize"},
		{What: "Which crates, modules or libraries changed, and their versions", Line: "binsize-query diff old.binsize new.binsize --by dependency"},
		{What: "Growth that came from inlining", Line: "binsize-query diff old.binsize new.binsize --by function"},
		{What: "The calls behind new library code", Line: "binsize-query diff old.binsize new.binsize --sort retained"},
		{What: "Which sections grew in each package", Line: "binsize-query diff old.binsize new.binsize --by package,section"},
		{What: "A comment for a pull request", Line: "binsize-query diff old.binsize new.binsize --domain flash -o comment.md"},
	},
}

func setupDiff(flags *pflag.FlagSet) func(*call) error {
	g := addGroupFlags(flags, groupDefaults{by: query.BySymbol, rows: 20, allowsPair: true})
	unchanged := flags.Bool("unchanged", false, "also list the rows that did not change")
	sortNames := []string{string(query.MeasureSize), string(query.MeasureRetained)}
	sortBy := flags.String("sort", sortNames[0], "order by the change of `COLUMN`: size or retained")
	cli.Complete(flags, "sort", sortNames...)
	return func(c *call) error {
		if !slices.Contains(sortNames, *sortBy) {
			return cli.Usagef("cannot sort by %q; try one of %s", *sortBy, strings.Join(sortNames, ", "))
		}
		if err := g.checkRetained(query.Measure(*sortBy)); err != nil {
			return err
		}
		if err := g.prepare(c); err != nil {
			return err
		}
		builds, err := c.openBuilds()
		if err != nil {
			return err
		}
		result, err := query.Diff(c.ctx, builds[0], builds[1], query.DiffOptions{
			Selection: g.selection, By: g.by, ThenBy: g.thenBy, Categories: g.categories,
			Sort: query.Measure(*sortBy), Limit: g.limit(), Unchanged: *unchanged,
		})
		if err != nil {
			return err
		}
		c.reportMatches(builds[0].Name, result.OldMatches)
		c.reportMatches(builds[1].Name, result.NewMatches)
		g.warn(c)

		t := diffResultTable(result, c.format)
		t.Warnings, t.Title = result.Warnings, diffHeadline(result)
		if c.format == table.CSV {
			for _, warning := range result.Warnings {
				cli.Warnf(c.stderr, "%s", warning)
			}
		}
		t.Notes = slices.Concat(causeNotes(result.Rows), []string{tallyNote(result.Tally)}, t.Notes)
		if most := result.MostInlined; most != nil { // it may have few bytes of its own, if it only calls others
			t.Notes = append(t.Notes, fmt.Sprintf("Most growth by inlining: %s in %s of %s",
				humanize.Change(most.Inlined.Delta()), humanize.Counted(most.CallSites.New, "copy", "copies"), table.Shorten(most.Name, 60)))
		}
		return c.write(t)
	}
}

// diffHeadline gives the change in the chosen domain, and then in those that people have limits on.
// The stripped change is beside that of the file, where debug info can hide it.
func diffHeadline(result *query.DiffResult) string {
	total := result.Total
	headline := fmt.Sprintf("Size change (%s): %s, from %s to %s", result.Domain, growth(total), humanize.Size(total.Old), humanize.Size(total.New))
	if result.Domain == format.DomainFile {
		headline += "; stripped: " + growth(result.Stripped)
	} else {
		headline += "; file: " + growth(result.File)
	}
	if result.Domain != format.DomainVM && result.Memory != (query.Change{}) {
		headline += "; memory: " + growth(result.Memory)
	}
	switch download := result.Download; {
	case !download.Valid || result.Domain == format.DomainCompressed:
	case result.DownloadIsEstimate:
		headline += "; download (estimate): " + growth(download.Value)
	default:
		headline += "; download: " + growth(download.Value)
	}
	return headline
}

func diffResultTable(result *query.DiffResult, f table.Format) *table.Table {
	leading := groupFields(result.By, result.ThenBy, result.Domain)
	leading = withChange(leading, "", result.Total)
	leading = withChange(leading, "stripped_", result.Stripped)
	leading = withChange(leading, "file_", result.File)
	leading = withChange(leading, "vm_", result.Memory)
	if result.Download.Valid {
		leading = withChange(leading, "compressed_", result.Download.Value)
	}
	leading = leading.With("warnings", append([]string{}, result.Warnings...))
	l := diffLayout(result)
	switch {
	case f == table.JSON:
		l.sizes = append(l.sizes, originFields...)
	case f == table.CSV && result.By == query.ByDependency:
		l.details = append(l.details, oldNameField)
	default:
		addMoveColumns(l, result.Rows)
	}
	if result.Sort == query.MeasureRetained && f == table.JSON {
		l.details = []field[query.DiffRow]{{Column: table.Column{Key: "paths"}, cell: func(r *query.DiffRow) any { return pathsJSON(r.Paths) }}}
	}
	t := l.table(result.Rows, f, leading)
	if slices.ContainsFunc(result.Rows, func(row query.DiffRow) bool { return row.Name == group.Files }) {
		t.Notes = append(t.Notes, plainFilesNote)
	}
	return t
}

func withChange(o table.Object, prefix string, c query.Change) table.Object {
	return o.With(prefix+"old", c.Old).With(prefix+"new", c.New).With(prefix+"delta", c.Delta())
}

func diffLayout(result *query.DiffResult) *layout[query.DiffRow] {
	type row = query.DiffRow
	total := result.Total
	l := &layout[row]{
		by: result.By, thenBy: result.ThenBy,
		sizes: []field[row]{
			{table.Column{Key: "old", Title: "Old", Kind: table.Bytes}, func(r *row) any { return r.Old }, total.Old},
			{table.Column{Key: "new", Title: "New", Kind: table.Bytes}, func(r *row) any { return r.New }, total.New},
			{table.Column{Key: "delta", Title: "Change", Kind: table.Change}, func(r *row) any { return r.Delta() }, total.Delta()},
			{table.Column{Key: "percent", Title: "%", Kind: table.PercentChange}, percentCell, table.Share(total.Delta(), total.Old)},
			{table.Column{Key: "status"}, func(r *row) any { return string(r.Status) }, nil},
		},
		item:      func(r *row) query.Item { return r.Item },
		label:     diffLabel,
		parts:     func(r *row) []row { return r.Parts },
		otherKeys: func(o table.Object, r *row) table.Object { return withChange(o, "uncategorised_", r.Uncategorised) },
	}
	if result.By == query.MeasureInlined.Dimension() {
		l.measures = []field[row]{
			inliningField(table.Column{Key: "inlined_delta", Title: "Inlined", Kind: table.Change}, inlinedCell),
			inliningField(table.Column{Key: "old_call_sites"}, func(r *row) any { return r.CallSites.Old }),
			inliningField(table.Column{Key: "new_call_sites"}, func(r *row) any { return r.CallSites.New }),
			inliningField(table.Column{Title: "Sites", Kind: table.Count}, sitesCell),
		}
	}
	if result.Sort == query.MeasureRetained {
		retained := table.Column{Key: "retained_delta", Title: "Retained", Kind: table.Change}
		l.measures = []field[row]{{retained, func(r *row) any { return r.RetainedDelta }, total.Delta()}}
	}
	return l
}

// causeNotes says, for the first rows that have one, which reference brought in the most code.
func causeNotes(rows []query.DiffRow) []string {
	const most = 5
	var notes []string
	for i := range rows {
		row := &rows[i]
		if len(row.Paths) == 0 || len(notes) == most {
			continue
		}
		note := humanize.Change(row.RetainedDelta) + ": " + pathSentence(row.Paths[0])
		if len(row.Paths) > 1 {
			note += ", among others"
		}
		notes = append(notes, note)
	}
	return notes
}

func diffLabel(d query.Dimension, r *query.DiffRow) string {
	hasUncategorised := r.Uncategorised != query.Change{}
	if r.Name == query.Other && r.Hidden == 0 && r.Delta() == 0 && !hasUncategorised {
		return query.Other + " (unchanged)"
	}
	label := itemLabel(d, r.Item, hasUncategorised)
	switch {
	case r.OldName == "":
		return label
	case d == query.ByDependency:
		return versionChange(r.OldName, r.Name)
	case d == query.BySection:
		return r.OldName + " → " + label
	}
	return label
}

// versionChange names a dependency in two builds, as in "regex 1.5.4 → 1.10.2".
func versionChange(before, after string) string {
	oldName, oldVersion := dependency.Split(before)
	name, version := dependency.Split(after)
	if oldName != name || oldVersion == "" || version == "" {
		return before + " → " + after
	}
	return before + " → " + version
}

func percentCell(r *query.DiffRow) any {
	percent := table.Share(r.Delta(), r.Old)
	if r.Status == query.Added || r.Status == query.Removed || r.Status == query.Moved {
		return table.Shown{Value: percent, As: string(r.Status)}
	}
	return percent
}

// inliningField is empty in the row [other], where nested copies would count twice.
func inliningField(column table.Column, cell func(*query.DiffRow) any) field[query.DiffRow] {
	return field[query.DiffRow]{Column: column, cell: func(r *query.DiffRow) any {
		if r.Name == query.Other {
			return nil
		}
		return cell(r)
	}}
}

func inlinedCell(r *query.DiffRow) any {
	if r.CallSites == (query.Change{}) {
		return table.Shown{Value: 0}
	}
	return r.Inlined.Delta()
}

func sitesCell(r *query.DiffRow) any {
	if r.CallSites.Delta() == 0 {
		return blankZero(r.CallSites.New)
	}
	return humanize.Count(r.CallSites.Old) + " → " + humanize.Count(r.CallSites.New)
}

func tallyNote(tally map[query.Status]query.Tally) string {
	var parts []string
	for _, status := range []query.Status{query.Added, query.Removed, query.Grew, query.Shrank, query.Moved} {
		if sum := tally[status]; sum.Rows > 0 {
			parts = append(parts, fmt.Sprintf("%s %s (%s)", humanize.Count(int64(sum.Rows)), status, humanize.Change(sum.Delta)))
		}
	}
	if parts == nil {
		return "Nothing changed in size."
	}
	return fmt.Sprintf("%s, %s unchanged.", strings.Join(parts, ", "), humanize.Count(int64(tally[query.Unchanged].Rows)))
}
