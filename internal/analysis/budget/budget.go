// Package budget checks the size of a build, or of parts of it, against limits.
//
// A budget must never pass by accident. If it cannot be measured as it is
// written, for example because a folder that it names was renamed, that is an error.
package budget

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/rulefile"
	"github.com/binsize/binsize/internal/analysis/selection"
)

// Errors for a budget that cannot be checked with what the caller gave.
var (
	ErrNoLimit      = errors.New("this budget has neither max_size nor max_growth")
	ErrNoCategories = errors.New("a budget for a category needs a category file")
)

// Budget limits the bytes that a selection takes.
type Budget struct {
	Name      string // may be empty
	Where     string // its file and line, if it is from a file
	Selection selection.Options
	// ExplicitDomain says that the user chose the domain even if it is the file.
	// Otherwise a growth limit also applies to the stripped file, and a budget
	// for a memory region counts the flash or RAM that the region holds.
	ExplicitDomain bool
	Category       string // narrows the selection to a category, if set
	Region         string // narrows the selection to a memory region, if set
	// Retained counts all that would go if the selection or category were removed.
	// A region then narrows what is counted, and not what is removed.
	Retained   bool
	MaxSize    *Limit
	MaxGrowth  *Limit
	AllowEmpty bool // whether it, or any term that it depends on, may match nothing
}

// keys are the keys of a [[budget]] entry.
type keys struct {
	Name       rulefile.Value `toml:"name"`
	MaxSize    rulefile.Value `toml:"max_size"`
	MaxGrowth  rulefile.Value `toml:"max_growth"`
	Domain     rulefile.Value `toml:"domain"`
	Category   rulefile.Value `toml:"category"`
	Region     rulefile.Value `toml:"region"`
	Inlined    rulefile.Value `toml:"inlined"`
	Retained   rulefile.Value `toml:"retained"`
	AllowEmpty rulefile.Value `toml:"allow_empty"`
	rulefile.SelectionKeys
}

// Read reads a file of [[budget]] entries. An entry that doesn't set its domain,
// inlined, retained or allow_empty gets the value that defaults has.
func Read(path string, defaults Budget) ([]Budget, error) {
	entries, err := rulefile.Read[keys](path, "budget")
	if err != nil {
		return nil, err
	}
	var budgets []Budget
	for _, entry := range entries {
		budgets = append(budgets, fromEntry(entry.Checker, entry.Keys, defaults))
		if err := entry.Err(); err != nil {
			return nil, err
		}
	}
	return budgets, nil
}

func fromEntry(c *rulefile.Checker, k keys, defaults Budget) Budget {
	b := Budget{
		Name:       c.Text("name", k.Name),
		Where:      c.Where(),
		Selection:  c.Selection(k.SelectionKeys),
		Category:   c.Text("category", k.Category),
		Region:     c.Text("region", k.Region),
		Retained:   c.Bool("retained", k.Retained, defaults.Retained),
		MaxSize:    rulefile.Parse(c, "max_size", k.MaxSize, ParseLimit),
		MaxGrowth:  rulefile.Parse(c, "max_growth", k.MaxGrowth, ParseLimit),
		AllowEmpty: c.Bool("allow_empty", k.AllowEmpty, defaults.AllowEmpty),
	}
	b.Selection.Inlined = c.Bool("inlined", k.Inlined, defaults.Selection.Inlined)
	switch {
	case k.Domain != nil:
		b.ExplicitDomain = true
		b.Selection.Domain = rulefile.Parse(c, "domain", k.Domain, func(text string) (format.Domain, error) {
			return format.ParseDomain(strings.ToLower(strings.TrimSpace(text)))
		})
	case len(b.regions()) == 0: // a default of flash would leave most of a RAM region uncounted
		b.Selection.Domain, b.ExplicitDomain = defaults.Selection.Domain, defaults.ExplicitDomain
	}
	if b.MaxSize == nil && b.MaxGrowth == nil {
		c.Failf("max_size", "%v", ErrNoLimit)
	}
	return b
}

// String returns the budget's name, or else says what it limits.
func (b *Budget) String() string {
	parts := slices.Clone(b.subtrees())
	if b.Category != "" {
		parts = append(parts, b.Category)
	}
	for _, expression := range b.Selection.Include {
		parts = append(parts, "/"+expression+"/")
	}
	for _, expression := range b.Selection.Exclude {
		parts = append(parts, "not /"+expression+"/")
	}
	what := strings.Join(parts, ", ")
	if what != "" && b.Selection.Domain != format.DomainFile {
		what += " in " + b.Selection.Domain.String()
	}
	if what != "" && b.Retained {
		what += " (retained)"
	}
	return cmp.Or(b.Name, what, b.Selection.Domain.String())
}

// subtrees returns the budget's selectors, each narrowed to its region.
func (b *Budget) subtrees() []string {
	if b.Region == "" {
		return b.Selection.Subtrees
	}
	if len(b.Selection.Subtrees) == 0 {
		return []string{regionPrefix + b.Region}
	}
	var narrowed []string
	for _, subtree := range b.Selection.Subtrees {
		narrowed = append(narrowed, subtree+"::"+regionPrefix+b.Region)
	}
	return narrowed
}

func (b *Budget) hasDefaultDomain() bool {
	return b.Selection.Domain == format.DomainFile && !b.ExplicitDomain
}

// options returns the selection that the budget makes in a domain, apart from its category and what it retains.
func (b *Budget) options(domain format.Domain) selection.Options {
	o := b.Selection
	o.Domain = domain
	if !b.Retained {
		o.Subtrees = b.subtrees()
	}
	return o
}
