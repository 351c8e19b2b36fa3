package querycmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/load"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/store/archive"
	"github.com/binsize/binsize/reader"
)

var historyCommand = cli.Command{
	Args: "ARCHIVE [--product NAME] [--by DIM] [flags]",
	About: `Show the size of each release of an archive, in version order, and where it jumped.

Each release names the section that changed the most or, with --by, the row of that
dimension; --by also shows how each row went. A jump is a change of at least 1% and
more than three times the median of the other changes.`,
	Examples: []cli.Example{
		{What: "The total of every release", Line: "binsize-query history sizes"},
		{What: "Which crates or namespaces grew, and when", Line: "binsize-query history sizes --by package"},
		{What: "One part, for a spreadsheet", Line: "binsize-query history sizes --subtree libxul::dom -o dom.csv"},
	},
}

// timeline is the releases of one product, with their rows paired.
type timeline struct {
	alignment
	releases []archive.Release
	shown    []diff.Row
	hidden   int
}

func runHistory(c *call) error {
	flags := c.flags(historyCommand)
	g := groupingFlags(flags, group.Section, 20)
	product := flags.String("product", "", "show only the product called `NAME`")
	if err := c.parse(1, 1); err != nil {
		return err
	}
	if err := g.prepare(); err != nil {
		return err
	}
	releases, err := archive.List(c.firstArg(), *product)
	if err != nil {
		return err
	}
	timelines, err := c.timelines(g, releases)
	if err != nil {
		return err
	}
	g.warn(c.stderr)

	divided := flags.Changed("by") || g.by == group.Category
	if !c.forPeople() {
		t := historyRecords(timelines, divided, c.format)
		t.Fields = g.fields()
		return c.write(t)
	}
	var tables []*table.Table
	for _, line := range timelines {
		if tables = append(tables, line.releaseTable()); divided {
			tables = append(tables, line.trendTable())
		}
	}
	return c.write(tables...)
}

// timelines groups one release at a time, and keeps only its rows.
func (c *call) timelines(g *grouping, releases []archive.Release) ([]*timeline, error) {
	var lines []*timeline
	builds, errs := make([]diff.Build, len(releases)), make([]error, len(releases))
	for i, release := range releases {
		if i == 0 || release.Product != releases[i-1].Product {
			lines = append(lines, &timeline{alignment: alignment{by: g.by}})
		}
		var result *grouped
		if result, builds[i], errs[i] = c.groupRelease(g, release.Dir); result == nil {
			return nil, errs[i]
		}
		line := lines[len(lines)-1]
		line.releases, line.builds = append(line.releases, release), append(line.builds, &grouped{rows: result.rows, total: result.total})
		if i == len(releases)-1 {
			c.noteMatches(result.matches)
		}
	}
	if err := selectionError(errs); err != nil {
		return nil, err
	}
	for _, line := range lines {
		line.rows, builds = diff.Align(g.by, builds[:len(line.releases)]), builds[len(line.releases):]
		// What moved comes first, and what stood still follows by size.
		weight := func(r *diff.Row) int64 {
			if _, step := largestStep(r); step != 0 {
				return max(magnitude(r.Delta()), magnitude(step))
			}
			return r.Largest() - 1<<62
		}
		line.shown, line.hidden = line.cut(weight, func(r *diff.Row) bool { return r.Largest() > 0 }, g.limit)
	}
	return lines, nil
}

// groupRelease opens nothing but the summary, if that has the answer.
func (c *call) groupRelease(g *grouping, dir string) (*grouped, diff.Build, error) {
	if o := g.selection; o.Summarized() && g.by.Summarized() {
		summary, err := reader.ReadSummary(dir)
		if err != nil {
			return nil, diff.Build{}, err
		}
		result := &grouped{rows: group.FromSummary(summary, g.by, o.Domain)}
		for i := range result.rows {
			result.total += result.rows[i].Bytes
		}
		if len(result.rows) > 0 {
			return result, diff.Build{Rows: result.rows}, nil
		}
	}
	source, err := load.Open(dir, c.stderr)
	if err != nil {
		return nil, diff.Build{}, err
	}
	defer source.Close()
	result, build, err := g.build(func(g *grouping) (*grouped, error) { return g.group(source) })
	for i := range build.Rows { // a name would keep all the strings of its profile in memory
		row := &build.Rows[i]
		row.Name, row.Path, row.Aliases = strings.Clone(row.Name), strings.Clone(row.Path), nil
	}
	return result, build, err
}

// largestStep returns the release in which a row changed the most, and by how much.
func largestStep(r *diff.Row) (release int, step int64) {
	for i := 1; i < len(r.Cells); i++ {
		if s := r.Cells[i].Bytes - r.Cells[i-1].Bytes; magnitude(s) > magnitude(step) {
			release, step = i, s
		}
	}
	return release, step
}

// delta returns the change since the release before, which the first does not have.
func (t *timeline) delta(release int) int64 {
	return t.builds[release].total - t.builds[max(0, release-1)].total
}

func (t *timeline) jumped(release int) bool {
	var others []int64
	for i := 1; i < len(t.builds); i++ {
		if i != release {
			others = append(others, magnitude(t.delta(i)))
		}
	}
	slices.Sort(others)
	change := magnitude(t.delta(release))
	return change > 0 && 100*change >= t.builds[release-1].total && (len(others) == 0 || change > 3*others[(len(others)-1)/2])
}

// mover returns the row that changed the most in a release.
func (t *timeline) mover(release int) (name string, step int64) {
	stepOf := func(r *diff.Row) int64 { return r.Cells[release].Bytes - r.Cells[max(0, release-1)].Bytes }
	if most := diff.Most(t.rows, func(r *diff.Row) int64 { return magnitude(stepOf(r)) }); most != nil {
		return most.Name, stepOf(most)
	}
	return "", 0
}

func (t *timeline) releaseTable() *table.Table {
	out := &table.Table{Title: t.releases[0].Product, Columns: []table.Column{
		{Title: "Release", Kind: table.Name}, {Title: "Size", Kind: table.Bytes}, {Title: "Change", Kind: table.Change},
		{Title: "Growth", Kind: table.PercentChange}, {Title: "Jump", Kind: table.Word},
		{Title: "Most", Kind: table.Change}, nameColumn(t.by),
	}}
	for i, release := range t.releases {
		row := []any{release.Name, t.builds[i].total, nil, nil, nil, nil, nil}
		if delta := t.delta(i); delta != 0 {
			row[2], row[3] = delta, table.Share(delta, t.builds[i-1].total)
		}
		if t.jumped(i) {
			row[4] = "jump"
		}
		if name, step := t.mover(i); step != 0 {
			row[5], row[6] = step, name
		}
		out.Add(row...)
	}
	if last := len(t.releases) - 1; last > 0 {
		out.Notes = []string{fmt.Sprintf("From %s to %s: %s", t.releases[0].Name, t.releases[last].Name, growth(t.builds[0].total, t.builds[last].total))}
	}
	return out
}

func (t *timeline) trendTable() *table.Table {
	last := len(t.releases) - 1
	out := &table.Table{
		Columns: []table.Column{
			{Title: "First", Kind: table.Bytes}, {Title: "Last", Kind: table.Bytes}, {Title: "Change", Kind: table.Change},
			{Title: "Trend", Kind: table.Word}, {Title: "Largest step", Kind: table.Change}, {Title: "In", Kind: table.Name},
		},
		Footer: []any{t.builds[0].total, t.builds[last].total, t.builds[last].total - t.builds[0].total, nil, nil, nil},
	}
	for _, row := range t.shown {
		cells := []any{row.Cells[0].Bytes, row.Cells[last].Bytes, row.Delta(), sparkline(row.Cells), nil, nil}
		if release, step := largestStep(&row); step != 0 {
			cells[4], cells[5] = step, t.releases[release].Name
		}
		out.Add(cells...)
	}
	t.nameColumns(out, t.shown, t.hidden)
	return out
}

// sparkline draws evenly spaced cells, from the least to the most of them all.
func sparkline(cells []diff.Cell) string {
	bars, least, most := []rune("▁▂▃▄▅▆▇█"), cells[0].Bytes, cells[0].Bytes
	for _, cell := range cells {
		least, most = min(least, cell.Bytes), max(most, cell.Bytes)
	}
	line := make([]rune, min(len(cells), 16))
	for i := range line {
		bytes := cells[i*(len(cells)-1)/max(1, len(line)-1)].Bytes
		line[i] = bars[int(float64(len(bars)-1)*(float64(bytes-least)/float64(max(1, most-least)))+0.5)]
	}
	return string(line)
}

// historyRecords has a row for each release. If divided, JSON nests the parts
// of a release in its row, and CSV has a row for each part instead.
func historyRecords(timelines []*timeline, divided bool, f table.Format) *table.Table {
	keys := []string{"product", "release", "bytes", "delta", "jump"}
	if divided && f == table.CSV {
		keys = []string{"product", "release", "name", "bytes", "delta"}
	} else if divided {
		keys = append(keys, "parts")
	}
	out := &table.Table{}
	for _, key := range keys {
		out.Columns = append(out.Columns, table.Column{Key: key})
	}
	for _, t := range timelines {
		for i, release := range t.releases {
			parts := []table.Object{}
			for _, row := range t.shown {
				bytes := row.Cells[i].Bytes
				delta := bytes - row.Cells[max(0, i-1)].Bytes
				if parts = append(parts, table.Object{}.With("name", row.Name).With("bytes", bytes).With("delta", delta)); divided && f == table.CSV {
					out.Add(release.Product, release.Name, row.Name, bytes, delta)
				}
			}
			if !divided || f != table.CSV {
				out.Add([]any{release.Product, release.Name, t.builds[i].total, t.delta(i), t.jumped(i), parts}[:len(keys)]...)
			}
		}
	}
	return out
}
