package budget

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/category"
	"github.com/binsize/binsize/internal/analysis/dataset"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/store/column"
)

// Build is a profile that budgets are measured in. It is not safe for concurrent use.
type Build struct {
	Data       *dataset.Dataset
	Categories *category.Set // may be nil

	classified map[view][]int32 // each range's category
}

// view is what decides the category of a range, besides the rules.
type view struct {
	inlined bool
	domain  format.Domain
}

// size returns how many bytes count against a budget in a domain.
func (build *Build) size(b *Budget, domain format.Domain) (int64, error) {
	p, err := build.Data.Load(column.Regions)
	if err != nil {
		return 0, err
	}
	if regions, whole := b.namedRegions(p); whole {
		var used int64
		for _, region := range regions {
			used += region.Used
		}
		return used, nil
	}
	if b.options(domain).Whole() && b.Category == "" && !b.Retained {
		return p.Total(domain), p.CheckDomain(domain)
	}
	s, err := build.Select(b, domain)
	if err != nil {
		return 0, err
	}
	return s.Total, nil
}

// Select returns the bytes that count against a budget in a domain, with the
// named columns loaded. A budget that matches nothing selects no bytes.
func (build *Build) Select(b *Budget, domain format.Domain, columns ...column.Name) (*selection.Selection, error) {
	if b.Category != "" {
		columns = slices.Concat(columns, selection.Columns)
	}
	if b.Retained {
		columns = slices.Concat(columns, selection.RetainColumns)
	}
	s, err := build.selectAny(b.options(domain), columns...)
	if err == nil && b.Category != "" {
		err = build.keepCategory(s, b.Category)
	}
	if err == nil && b.Retained {
		err = build.retain(s, b)
	}
	return s, err
}

// selectAny applies options that need not match anything.
func (build *Build) selectAny(o selection.Options, columns ...column.Name) (*selection.Selection, error) {
	s, err := build.Data.Select(o, columns...)
	if _, noMatch := errors.AsType[*selection.NoMatchError](err); err != nil && !noMatch {
		return nil, err
	}
	return s, nil
}

// retain widens a selection to what it retains within the budget's regions, if it has any.
func (build *Build) retain(s *selection.Selection, b *Budget) error {
	if err := s.Retain(); err != nil {
		return err
	}
	regions := selection.Options{Domain: s.Domain}
	for _, selector := range b.regions() {
		regions.Subtrees = append(regions.Subtrees, regionPrefix+selector.region)
	}
	if regions.Whole() {
		return nil
	}
	within, err := build.selectAny(regions)
	if err != nil {
		return err
	}
	inRegion := s.NoRanges()
	for i, bytes := range within.Bytes {
		inRegion.SetTo(uint(i), bytes != 0)
	}
	s.Keep(inRegion)
	return nil
}

func (build *Build) keepCategory(s *selection.Selection, name string) error {
	wanted, err := build.categoryID(name)
	if err != nil {
		return err
	}
	inCategory := s.NoRanges()
	for i, id := range build.classify(s.Index) {
		inCategory.SetTo(uint(i), id == wanted)
	}
	s.Keep(inCategory)
	return nil
}

// categoryID returns the index of a category's name, or [format.None] for [group.Other].
func (build *Build) categoryID(name string) (int32, error) {
	if build.Categories == nil {
		return 0, ErrNoCategories
	}
	if name == group.Other {
		return format.None, nil
	}
	id := slices.Index(build.Categories.Names, name)
	if id < 0 {
		return 0, fmt.Errorf("no category is called %s; there are %s", name, strings.Join(build.Categories.Names, ", "))
	}
	return int32(id), nil
}

// classify returns the category of each range.
func (build *Build) classify(x *selection.Index) []int32 {
	if build.classified == nil {
		build.classified = map[view][]int32{}
	}
	v := view{x.Inlined, x.Domain}
	if build.classified[v] == nil {
		build.classified[v] = build.Categories.Classify(x).OfRange
	}
	return build.classified[v]
}
