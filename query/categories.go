package query

import (
	"github.com/binsize/binsize/internal/analysis/category"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
)

// Categories is a list of rules that sort bytes into the user's own categories.
// It serves any number of profiles, and is safe for concurrent use.
type Categories struct {
	set *category.Set
}

// ReadCategories reads a TOML file of [[category]] rules, as the manual describes it.
func ReadCategories(path string) (*Categories, error) {
	set, err := category.Read(path)
	if err != nil {
		return nil, err
	}
	return &Categories{set: set}, nil
}

// Warnings names the rules, selectors and expressions that have matched nothing
// in any query so far. Call it after the last query.
func (c *Categories) Warnings() []string { return c.set.Warnings() }

func (c *Categories) classify(x *selection.Index) group.Categories { return c.set.Classify(x) }
