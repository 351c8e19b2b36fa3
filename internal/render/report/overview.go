package report

import (
	"context"

	"github.com/binsize/binsize/query"
)

// An overview is what the page leads with: the answers of explain, or of diff.
// Its sizes are in the first measure.
type overview struct {
	Warnings []string `json:"warnings,omitempty"`
	Note     string   `json:"note,omitempty"` // about all lists
	Lists    []list   `json:"lists"`
	// Focuses has a name for each set of bytes that a link narrows the map to.
	Focuses []string `json:"focuses,omitempty"`

	focusesOfRanges []uint32 // a bit for each focus that has the range; nil if there are none
}

// A list is a heading and its rows.
type list struct {
	entry
	Rows []entry `json:"rows,omitempty"`
}

// An entry is a line of the overview.
type entry struct {
	Name     string `json:"name"`
	IsSymbol bool   `json:"isSymbol,omitempty"` // the name is a function's or an object's
	Bytes    *int64 `json:"bytes,omitempty"`
	Old      *int64 `json:"old,omitempty"`    // set if the line is a change
	Note     string `json:"note,omitempty"`   // such as "12 copies"
	Advice   string `json:"advice,omitempty"` // a build setting
	Caveat   string `json:"caveat,omitempty"` // about that setting
	Link     *link  `json:"link,omitempty"`
}

// A link leads into the map. Whatever it leaves empty is the page's default.
type link struct {
	View   string `json:"view,omitempty"`
	Domain string `json:"domain,omitempty"`
	Focus  string `json:"focus,omitempty"`
	Search string `json:"search,omitempty"`
	// By and Name identify a row of a dimension, whose box is to be shown. File is that of a function.
	By   query.Dimension `json:"by,omitempty"`
	Name string          `json:"name,omitempty"`
	File string          `json:"file,omitempty"`
}

// An asker puts questions about a report's builds to package query, so that the answers are the command line's.
type asker struct {
	builds    []*build
	selection query.Selection
}

func (a *asker) overview(ctx context.Context) (*overview, error) {
	if len(a.builds) > 1 {
		return a.changes(ctx)
	}
	return a.findings(ctx)
}

// rowEntry returns an entry that names a row of a dimension, and links to its box.
func (a *asker) rowEntry(by query.Dimension, item query.Item) entry {
	l := &link{By: by, Name: item.Name}
	switch by {
	case query.ByFile:
		l.Name = a.shown(item.Name, item.Root)
	case query.BySymbol:
		l.Name, l.File = a.shortenWithin(item.Name), a.shown(item.File, item.Root)
	}
	return entry{Name: l.Name, IsSymbol: by == query.BySymbol, Link: l}
}

// shown returns a path of any build or release as the page shows it. root is the folder of that one's sources, or "".
func (a *asker) shown(path, root string) string {
	for _, b := range a.builds {
		if b.paths.isInRoot(path) {
			return b.paths.shown(path)
		}
	}
	return shownPath(root, path)
}

func (a *asker) shortenWithin(name string) string {
	for _, b := range a.builds {
		name = b.paths.shortenWithin(name)
	}
	return name
}
