// Package budget checks the size of a build, or of parts of it, against limits.
//
// A budget must never pass by accident, so one that cannot be measured as it
// is written is an error.
package budget

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/category"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/rulefile"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli/load"
)

// Budget limits the bytes that a selection takes.
type Budget struct {
	Name       string // may be empty
	Where      string // its file and line, if it is from a file
	Selection  selection.Options
	Category   string // narrows the selection further, if set
	MaxSize    *int64
	MaxGrowth  *Growth
	AllowEmpty bool // whether it may match nothing
}

// Read reads a file of [[budget]] entries. The domain and Inlined of defaults
// apply to the entries that do not set their own.
func Read(path string, defaults selection.Options) ([]Budget, error) {
	entries, err := rulefile.Read(path, "budget", "name", "max_size", "max_growth", "domain", "category", "inlined", "allow_empty")
	if err != nil {
		return nil, err
	}
	budgets := make([]Budget, len(entries))
	for i, entry := range entries {
		b := Budget{
			Name: entry.Text("name"), Where: entry.Where, Selection: entry.Selection(),
			Category: entry.Text("category"), AllowEmpty: entry.Bool("allow_empty", false),
		}
		b.Selection.Domain, b.Selection.Inlined = defaults.Domain, entry.Bool("inlined", defaults.Inlined)
		entry.Parse("domain", func(text string) (err error) {
			b.Selection.Domain, err = format.ParseDomain(strings.ToLower(strings.TrimSpace(text)))
			return err
		})
		entry.Parse("max_size", b.SetMaxSize)
		entry.Parse("max_growth", b.SetMaxGrowth)
		if !b.Limited() {
			entry.Failf("max_size", "this budget has neither max_size nor max_growth")
		}
		if err := entry.Err(); err != nil {
			return nil, err
		}
		budgets[i] = b
	}
	return budgets, nil
}

// SetMaxSize sets the limit from a size such as "16 KiB".
func (b *Budget) SetMaxSize(text string) error {
	n, err := humanize.ParseSize(text)
	b.MaxSize = &n
	return err
}

// SetMaxGrowth sets the limit from a size, or a percentage such as "1.5%".
func (b *Budget) SetMaxGrowth(text string) error {
	growth, err := parseGrowth(text)
	b.MaxGrowth = &growth
	return err
}

// Limited reports whether b has any limit.
func (b *Budget) Limited() bool { return b.MaxSize != nil || b.MaxGrowth != nil }

// String returns the budget's name, or else says what it limits.
func (b *Budget) String() string {
	o := b.Selection
	parts := slices.Clone(o.Subtrees)
	if b.Category != "" {
		parts = append(parts, b.Category)
	}
	for _, expression := range o.Include {
		parts = append(parts, "/"+expression+"/")
	}
	for _, expression := range o.Exclude {
		parts = append(parts, "not /"+expression+"/")
	}
	what := strings.Join(parts, ", ")
	if what != "" && o.Domain != format.DomainFile {
		what += " in " + o.Domain.String()
	}
	return cmp.Or(b.Name, what, o.Domain.String())
}

// errorf returns an error that says which budget it is about.
func (b *Budget) errorf(format string, args ...any) error {
	if b.Where == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s: %w", b.Where, fmt.Errorf(format, args...))
}

// Build is a profile that budgets are measured in.
type Build struct {
	Source     *load.Source
	Categories *category.Set // may be nil
	// Old marks the build that another is compared with. What a budget limits
	// may not be there yet.
	Old bool

	classified map[bool][]int32 // each range's category, without and with Inlined
}

// size returns how many bytes count against a budget.
func (build *Build) size(b *Budget) (size int64, err error) {
	if b.Selection.Whole() && b.Category == "" {
		p, err := build.Source.Load("sections")
		if err != nil {
			return 0, err
		}
		size = p.Total(b.Selection.Domain)
	} else {
		s, err := build.Select(b)
		if err != nil {
			return 0, err
		}
		size = s.Total
	}
	if size == 0 && !b.AllowEmpty && !build.Old {
		return 0, b.errorf("%s has no bytes in the %s domain%s", b, b.Selection.Domain, b.emptyHint())
	}
	return size, nil
}

// Select returns the bytes that count against a budget, with the named columns loaded.
func (build *Build) Select(b *Budget, columns ...string) (*selection.Selection, error) {
	if b.Category != "" {
		columns = slices.Concat(columns, load.IndexColumns)
	}
	s, err := build.Source.Select(b.Selection, columns...)
	if _, empty := errors.AsType[*selection.NoMatchError](err); !empty && err != nil {
		return nil, err
	} else if empty && !b.AllowEmpty && !build.Old {
		return nil, b.errorf("%w%s", err, b.emptyHint())
	}
	if b.Category != "" {
		return s, build.keepCategory(b, s)
	}
	return s, nil
}

func (b *Budget) emptyHint() string {
	if b.Where == "" {
		return ""
	}
	return " (if it may be absent, set allow_empty = true)"
}

func (build *Build) keepCategory(b *Budget, s *selection.Selection) error {
	if build.Categories == nil {
		return b.errorf("a budget for a category needs --categories FILE")
	}
	names := build.Categories.Names
	id := int32(slices.Index(names, b.Category))
	if id == format.None && b.Category != group.Other {
		return b.errorf("no category is called %s; there are %s", b.Category, strings.Join(names, ", "))
	}
	if build.classified == nil {
		build.classified = map[bool][]int32{}
	}
	if build.classified[s.Inlined] == nil {
		build.classified[s.Inlined] = build.Categories.Classify(s.Index).OfRange
	}
	s.Bytes = slices.Clone(s.Bytes) // it may be the profile's own column
	for i, category := range build.classified[s.Inlined] {
		if category != id {
			s.Total -= s.Bytes[i]
			s.Bytes[i] = 0
		}
	}
	return nil
}
