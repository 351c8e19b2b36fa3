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
	MaxSize        *Limit
	MaxGrowth      *Limit
	AllowEmpty     bool // whether it, or any term that it depends on, may match nothing
}

// Read reads a file of [[budget]] entries. Those that set no domain, or don't
// set inlined, get the value that defaults has.
func Read(path string, defaults Budget) ([]Budget, error) {
	entries, err := rulefile.Read(path, "budget", "name", "max_size", "max_growth", "domain", "category", "region", "inlined", "allow_empty")
	if err != nil {
		return nil, err
	}
	budgets := make([]Budget, len(entries))
	for i, entry := range entries {
		b := Budget{
			Name: entry.Text("name"), Where: entry.Where, Selection: entry.Selection(),
			Category: entry.Text("category"), Region: entry.Text("region"), AllowEmpty: entry.Bool("allow_empty", defaults.AllowEmpty),
		}
		b.Selection.Inlined = entry.Bool("inlined", defaults.Selection.Inlined)
		// A default of flash would leave most of a RAM region uncounted.
		if len(b.regions()) == 0 {
			b.Selection.Domain, b.ExplicitDomain = defaults.Selection.Domain, defaults.ExplicitDomain
		}
		entry.Parse("domain", func(text string) (err error) {
			b.ExplicitDomain = true
			b.Selection.Domain, err = format.ParseDomain(strings.ToLower(strings.TrimSpace(text)))
			return err
		})
		entry.Parse("max_size", func(text string) (err error) {
			b.MaxSize, err = ParseLimit(text)
			return err
		})
		entry.Parse("max_growth", func(text string) (err error) {
			b.MaxGrowth, err = ParseLimit(text)
			return err
		})
		if b.MaxSize == nil && b.MaxGrowth == nil {
			entry.Failf("max_size", "%v", ErrNoLimit)
		}
		if err := entry.Err(); err != nil {
			return nil, err
		}
		budgets[i] = b
	}
	return budgets, nil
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

// options returns the selection that the budget makes in a domain, apart from its category.
func (b *Budget) options(domain format.Domain) selection.Options {
	o := b.Selection
	o.Subtrees, o.Domain = b.subtrees(), domain
	return o
}
