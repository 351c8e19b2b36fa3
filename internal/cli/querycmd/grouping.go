package querycmd

import (
	"io"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/category"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/load"
	"github.com/binsize/binsize/internal/cli/table"
)

// grouping is --by, -n, --categories and the selection flags: which bytes count,
// and how they become rows. One grouping serves any number of profiles.
type grouping struct {
	by         group.Dimension
	selection  selection.Options
	categories *category.Set
	limit      int // how many rows to show, or 0 for all
	unordered  bool

	categoriesFile *string
	rows           *uint
	flags          *pflag.FlagSet
}

// groupingFlags registers the flags. After parsing them, call prepare.
func groupingFlags(flags *pflag.FlagSet, by group.Dimension, rows uint) *grouping {
	g := &grouping{by: by, flags: flags}
	flags.Var(&g.by, "by", "one row for each `DIM`: "+"see top")
	g.selection.AddFlags(flags)
	g.categoriesFile = category.Flag(flags)
	g.rows = limitFlag(flags, rows)
	return g
}

// prepare checks the flags and reads the categories, which imply --by category.
func (g *grouping) prepare() (err error) {
	g.limit = int(*g.rows)
	if err := g.selection.Check(); err != nil {
		return err
	}
	if *g.categoriesFile == "" {
		if g.by == group.Category {
			return cli.Usagef("--by category needs --categories FILE")
		}
		return nil
	}
	if !g.flags.Changed("by") {
		g.by = group.Category
	}
	g.categories, err = category.Read(*g.categoriesFile)
	return err
}

// fields returns the members that every grouped result starts with in JSON.
func (g *grouping) fields() table.Object {
	return table.Object{}.With("by", g.by).With("domain", g.selection.Domain.String())
}

// grouped is a profile's rows, largest first unless the grouping is unordered.
type grouped struct {
	rows    []group.Row
	total   int64
	matches []selection.Match
	profile *format.Profile // as far as it was loaded; it has the modules and sections
}

// group reads as little of a profile as it can. As with [selection.Apply],
// the result is valid if the error is a [*selection.NoMatchError].
func (g *grouping) group(source *load.Source) (*grouped, error) {
	if result, err := g.groupWithoutRanges(source); result != nil || err != nil {
		return result, err
	}
	s, err := source.Select(g.selection, g.columns(g.selection.Inlined)...)
	if s == nil {
		return nil, err
	}
	return g.groupSelection(s), err
}

// columns returns what groupSelection reads.
func (g *grouping) columns(inlined bool) []string {
	if g.by == group.Category {
		return load.IndexColumns
	}
	return g.by.Columns(inlined)
}

func (g *grouping) groupSelection(s *selection.Selection) *grouped {
	options := group.Options{Inlined: s.Inlined, Unordered: g.unordered}
	if g.by == group.Category {
		options.Categories = g.categories.Classify(s.Index)
	}
	return &grouped{group.By(s.Profile, g.by, s.Bytes, options), s.Total, s.Matches, s.Profile}
}

// groupWithoutRanges answers from the sections or the summary, or returns nil.
func (g *grouping) groupWithoutRanges(source *load.Source) (*grouped, error) {
	o := g.selection
	bySections, bySummary := o.Whole() && g.by.Traits().OfSections, o.Summarized() && g.by.Summarized()
	if !bySections && !bySummary {
		return nil, nil
	}
	p, err := source.Load("modules", "sections")
	if err != nil {
		return nil, err
	}
	result := &grouped{total: p.Total(o.Domain), profile: p}
	if bySections {
		result.rows = group.Sections(p, g.by, o.Domain)
		return result, nil
	}
	if p, err = source.Load("summary"); err != nil {
		return nil, err
	}
	if result.rows = group.FromSummary(p.Summary, g.by, o.Domain); len(result.rows) == 0 {
		return nil, nil // another producer may leave a dimension out
	}
	return result, nil
}

// warn reports the category rules that matched nothing. Call it after the last profile.
func (g *grouping) warn(stderr io.Writer) {
	if g.categories != nil {
		for _, warning := range g.categories.Warnings() {
			cli.Warnf(stderr, "%s", warning)
		}
	}
}

// noteMatches says what each selector matched.
func (c *call) noteMatches(matches []selection.Match) {
	for _, match := range matches {
		cli.Notef(c.stderr, "%s", match)
	}
}
