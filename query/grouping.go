package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/store/column"
)

// grouping says which bytes count and how they become rows. It is the part of
// their options that Top, Diff, Compare and History share.
type grouping struct {
	selection  Selection
	by         group.Dimension
	thenBy     group.Dimension // empty unless each row is divided into parts
	categories *Categories
	forPairing bool // whether the rows will be paired with those of other builds
	retained   bool // whether the rows need retained sizes

	// needsRanges rules out an answer from the sections or the summary, and alsoReads are further columns to load with the ranges.
	needsRanges bool
	alsoReads   []column.Name

	// instantiated, if set, is the dimension that gives the rows their InstantiatedBytes.
	instantiated group.Dimension
}

// newGrouping checks the options. Without a dimension, rows are the categories if there are any, or else fallback.
func newGrouping(s Selection, by, thenBy Dimension, categories *Categories, fallback Dimension) (grouping, error) {
	if by == "" && categories != nil {
		by = ByCategory
	} else if by == "" {
		by = fallback
	}
	g := grouping{selection: s, by: group.Dimension(by), thenBy: group.Dimension(thenBy), categories: categories}
	for _, d := range g.dimensions() {
		if !d.Exists() {
			return g, fmt.Errorf("no dimension is called %q", d)
		}
		if d.Traits().NeedsCategories && categories == nil {
			return g, fmt.Errorf("grouping by %s needs categories", d)
		}
	}
	return g, s.Validate()
}

func (g grouping) dimensions() []group.Dimension {
	if g.thenBy == "" {
		return []group.Dimension{g.by}
	}
	return []group.Dimension{g.by, g.thenBy}
}

// grouped is the rows of one build.
type grouped struct {
	rows     diff.Build
	total    int64
	stripped format.Optional[int64] // the size of the same selection in the stripped domain

	// With a second dimension, allParts is the whole selection by that dimension alone.
	allParts diff.Build
	partsOf  map[group.ID][]group.Row

	// For pairing, these say what the rows were made from. selected is nil if that was not the ranges.
	tables   *format.Profile
	selected *selection.Selection
	options  group.Options

	matches []Match
	noMatch error // set if a selector matched nothing, or the expressions left nothing
}

// selectFunc returns the bytes to group, with the named columns loaded.
type selectFunc func(columns ...column.Name) (*selection.Selection, error)

// ofProfile groups a profile, and reads as little of it as it can.
func (g grouping) ofProfile(ctx context.Context, p *Profile) (*grouped, error) {
	if g.retained {
		if err := p.checkAnyGraph(ctx); err != nil {
			return nil, err
		}
	}
	result, err := g.withoutRanges(ctx, p)
	if result == nil && err == nil {
		result, err = g.ofSelection(ctx, func(columns ...column.Name) (*selection.Selection, error) {
			selected, err := p.data.Select(g.selection.options(), columns...)
			return selected, publicError(err)
		})
	}
	return result, p.blame(err)
}

// withoutRanges answers from the sections or the summary, or returns nil if they do not have the answer.
func (g grouping) withoutRanges(ctx context.Context, p *Profile) (*grouped, error) {
	if err := ctx.Err(); err != nil || g.thenBy != "" || g.retained || g.needsRanges {
		return nil, err
	}
	rows, err := p.data.Totals(g.by, g.selection.options())
	if len(rows) == 0 || err != nil {
		return nil, err
	}
	if g.instantiated != "" {
		instantiated, err := p.data.Totals(g.instantiated, g.selection.options())
		if len(instantiated) == 0 || err != nil {
			return nil, err
		}
		group.SetInstantiated(rows, instantiated)
	}
	tables, err := p.data.Load()
	if err != nil {
		return nil, err
	}
	return &grouped{
		rows:     diff.Build{Rows: rows},
		tables:   tables,
		total:    tables.Total(g.selection.Domain),
		stripped: format.Some(tables.Total(format.DomainStripped)),
	}, nil
}

// ofSelection groups the ranges that selectBytes takes.
func (g grouping) ofSelection(ctx context.Context, selectBytes selectFunc) (*grouped, error) {
	result := &grouped{}
	s, err := selectBytes(g.columns()...)
	if _, ok := errors.AsType[*NoMatchError](err); ok && s != nil {
		result.noMatch = err
	} else if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	options := group.Options{Inlined: s.Inlined, Domain: s.Domain}
	for _, d := range g.dimensions() {
		if err := d.Check(s.Profile); err != nil {
			return nil, err
		}
		if d.Traits().NeedsCategories {
			options.Categories = g.categories.classify(s.Index)
		}
	}
	result.total = s.Total
	result.matches = publicMatches(s.Matches)
	if err := g.addRows(result, s, options); err != nil {
		return nil, err
	}
	if g.instantiated != "" {
		group.SetInstantiated(result.rows.Rows, group.By(s.Profile, g.instantiated, s.Bytes, options))
	}
	if g.forPairing {
		result.tables, result.selected, result.options = s.Profile, s, options
		result.stripped = format.Some(s.TotalIn(format.DomainStripped))
	}
	if g.thenBy != "" {
		result.allParts = g.rowsBy(g.thenBy, s, options)
		result.partsOf = group.Parts(s.Profile, g.by, g.thenBy, s.Bytes, options)
	}
	return result, ctx.Err()
}

// addRows groups a selection by the first dimension.
func (g grouping) addRows(result *grouped, s *selection.Selection, options group.Options) (err error) {
	switch {
	case !g.retained:
		result.rows = g.rowsBy(g.by, s, options)
	case g.forPairing:
		result.rows = g.rowsBy(g.by, s, options)
		err = graph.CheckRanges(s.Profile, func(i int) bool { return s.Bytes[i] > 0 })
	default:
		result.rows.Rows, err = retainedRows(g.by, s, options)
	}
	return err
}

func (g grouping) columns() []column.Name {
	columns := slices.Clone(g.alsoReads)
	for _, d := range g.dimensions() {
		columns = append(columns, d.Reads(g.selection.Inlined)...)
		if d.Traits().NeedsCategories {
			columns = append(columns, selection.Columns...)
		}
	}
	if g.instantiated != "" {
		columns = append(columns, g.instantiated.Reads(false)...)
	}
	switch {
	case g.retained && g.forPairing:
		return slices.Concat(columns, group.Symbol.Reads(false), pathColumns)
	case g.retained:
		return append(columns, graph.Columns...)
	}
	return columns
}

func (g grouping) rowsBy(d group.Dimension, s *selection.Selection, options group.Options) diff.Build {
	// There may be millions of functions, and pairing reads them faster in the order of their names.
	options.Unordered = g.forPairing && d.OfFunctions()
	build := diff.Build{Rows: group.By(s.Profile, d, s.Bytes, options)}
	if g.forPairing && d.Traits().Rows == group.FolderRows {
		for _, file := range group.By(s.Profile, group.File, s.Bytes, options) {
			build.Files = append(build.Files, file.Name)
		}
	}
	return build
}

// checkMatched returns an error unless every selector matched in at least one
// build, and the expressions left bytes in at least one. What only some builds
// have is a change, not a mistake. selectAgain applies a selection to the newest build.
func (g grouping) checkMatched(builds []*grouped, selectAgain func(Selection) error) error {
	if slices.ContainsFunc(builds, func(b *grouped) bool { return b.noMatch == nil && b.total > 0 }) {
		return nil
	}
	for _, selector := range g.selection.Subtrees {
		matched := func(b *grouped) bool {
			return slices.ContainsFunc(b.matches, func(m Match) bool { return m.Selector == selector })
		}
		if !slices.ContainsFunc(builds, matched) {
			return selectAgain(Selection{Subtrees: []string{selector}, Domain: g.selection.Domain, Inlined: g.selection.Inlined})
		}
	}
	if slices.ContainsFunc(builds, func(b *grouped) bool { return b.total > 0 }) {
		return nil
	}
	for _, b := range builds {
		if noMatch, ok := errors.AsType[*NoMatchError](b.noMatch); ok && noMatch.Selector == "" {
			return b.noMatch
		}
	}
	return nil
}
