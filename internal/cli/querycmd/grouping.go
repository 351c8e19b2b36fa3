package querycmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/queryflags"
	"github.com/binsize/binsize/query"
)

// groupFlags is --by, -n, --categories and the selection flags. They say which
// bytes count, and how those become rows.
type groupFlags struct {
	selection      query.Selection
	by, thenBy     query.Dimension // empty if not given
	categoriesFile string
	categories     *query.Categories // set by prepare
	rows           *uint
}

// groupDefaults is what differs between the subcommands that have [groupFlags].
type groupDefaults struct {
	by         query.Dimension
	rows       uint
	allowsPair bool // whether --by takes two dimensions
}

// addGroupFlags registers the flags. After parsing them, call prepare.
func addGroupFlags(flags *pflag.FlagSet, defaults groupDefaults) *groupFlags {
	g := &groupFlags{}
	dimensions := dimensionNames()
	usage := "one row for each `DIM`: " + strings.Join(dimensions, ", ")
	complete := cli.Complete
	if defaults.allowsPair {
		usage += "; with two, as in package,section, the second divides each row"
		complete = cli.CompleteList
	}
	flags.Func("by", fmt.Sprintf("%s (default %s)", usage, defaults.by), func(text string) error { return g.setBy(text, defaults.allowsPair) })
	complete(flags, "by", dimensions...)
	queryflags.Selection(flags, &g.selection)
	flags.StringVar(&g.categoriesFile, "categories", "", "sort bytes into the categories that the TOML `FILE` defines")
	g.rows = limitFlag(flags, defaults.rows)
	return g
}

func dimensionNames() []string {
	var names []string
	for _, d := range query.Dimensions() {
		names = append(names, string(d))
	}
	return names
}

func (g *groupFlags) setBy(text string, allowsPair bool) error {
	names := strings.Split(text, ",")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
		if !slices.Contains(dimensionNames(), names[i]) {
			return fmt.Errorf("want one of %s", strings.Join(dimensionNames(), ", "))
		}
	}
	switch {
	case len(names) > 1 && !allowsPair:
		return errors.New("want one dimension; only top and diff take two")
	case len(names) > 2:
		return errors.New("want one or two dimensions")
	case len(names) == 2 && names[0] == names[1]:
		return errors.New("want two different dimensions")
	}
	g.by, g.thenBy = query.Dimension(names[0]), ""
	if len(names) == 2 {
		g.thenBy = query.Dimension(names[1])
	}
	return nil
}

// prepare checks the flags, so that a mistake is reported before a profile is opened, and reads the categories.
func (g *groupFlags) prepare(c *call) error {
	if err := g.selection.Validate(); err != nil {
		return err
	}
	if g.categoriesFile == "" {
		for _, d := range []query.Dimension{g.by, g.thenBy} {
			if d != "" && group.Dimension(d).Traits().NeedsCategories {
				return cli.Usagef("--by %s needs --categories FILE", d)
			}
		}
		return nil
	}
	c.addInput(g.categoriesFile)
	var err error
	g.categories, err = query.ReadCategories(g.categoriesFile)
	return err
}

// limit returns the number of rows to show, or 0 for all.
func (g *groupFlags) limit() int { return asLimit(*g.rows) }

// warn reports the category rules that matched nothing. Call it after the last query.
func (g *groupFlags) warn(c *call) {
	if g.categories == nil {
		return
	}
	for _, warning := range g.categories.Warnings() {
		cli.Warnf(c.stderr, "%s", warning)
	}
}

// openBuilds opens each of the call's arguments as a profile.
func (c *call) openBuilds() ([]*query.Profile, error) {
	var profiles []*query.Profile
	for _, path := range c.args {
		if path == "" {
			return nil, cli.Usagef("the name of a profile is empty")
		}
		p, err := c.openProfile(path)
		if err != nil {
			return nil, err
		}
		profiles = append(profiles, p)
	}
	return profiles, nil
}

// reportMatches says what each selector matched. The name of the profile is empty if there is only one.
func (c *call) reportMatches(profile string, matches []query.Match) {
	for _, match := range matches {
		if profile == "" {
			cli.Notef(c.stderr, "%s", match)
		} else {
			cli.Notef(c.stderr, "%s: %s", profile, match)
		}
	}
}

// debugInfoNote recommends the stripped domain if the user has chosen none, and debug info is most of the file.
func (c *call) debugInfoNote(p *query.Profile) ([]string, error) {
	sizes, err := p.Sizes(c.ctx)
	if err != nil || 2*sizes.DebugInfo <= sizes.File || c.flagSet.Changed("domain") {
		return nil, err
	}
	return []string{fmt.Sprintf("Debug info is %d%% of the file; --domain stripped leaves it out.", 100*sizes.DebugInfo/sizes.File)}, nil
}
