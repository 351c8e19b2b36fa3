package query

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dataset"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/store/archive"
)

// Release is a stored profile of one version of a product.
type Release struct {
	Product string
	Name    string
	Path    string
}

// Releases lists the releases of one product in an archive, or of all products
// if product is empty. They are ordered by product, and then by version.
func Releases(archiveDir, product string) ([]Release, error) {
	stored, err := archive.List(archiveDir, product)
	if err != nil {
		return nil, err
	}
	releases := make([]Release, len(stored))
	for i, r := range stored {
		releases[i] = Release{Product: r.Product, Name: r.Name, Path: r.Dir}
	}
	return releases, nil
}

// HistoryOptions adjusts [History]. The zero value follows all sections.
type HistoryOptions struct {
	Selection Selection
	// By chooses the rows. The default is ByCategory if there are categories, and else BySection.
	By         Dimension
	Categories *Categories
	Limit      int // the most rows before [Other]; 0 for all
}

// HistoryResult is the answer of [History].
type HistoryResult struct {
	By        Dimension
	Domain    format.Domain
	Timelines []Timeline // one for each product
	Matches   []Match    // in the last release
}

// Timeline is the releases of one product.
type Timeline struct {
	Releases []ReleaseSize
	// Rows have a size for each release, and add up to its Bytes. The rows that
	// changed the most come first, and those that never changed follow by size.
	Rows []Series
	// Warnings are sentences about what makes the releases unlike. Show them first.
	Warnings []string
}

// ReleaseSize is the size of a release, and its change since the one before. The first release has no change.
type ReleaseSize struct {
	Release
	Bytes, Delta int64
	// StrippedBytes and StrippedDelta are about the same selection in the stripped
	// domain. They are null only for an older release of which nothing but the summary is left.
	StrippedBytes, StrippedDelta format.Optional[int64]
	// Jump is set for a change of at least 1% that is more than three times the median of the other changes.
	Jump bool
	// Mover names the row that changed the most, if any did, and MoverDelta is its change.
	Mover      string
	MoverDelta int64
}

// History follows sizes across releases, which are ordered as [Releases] orders
// them. It pairs their names as [Diff] does. A selector need match in only one release.
func History(ctx context.Context, releases []Release, opts HistoryOptions) (*HistoryResult, error) {
	if len(releases) == 0 {
		return nil, errors.New("there are no releases")
	}
	g, err := newGrouping(opts.Selection, opts.By, "", opts.Categories, BySection)
	if err != nil {
		return nil, err
	}
	g = g.paired()
	var builds []*grouped
	var timelines []Timeline
	for ofProduct := range byProduct(releases) {
		level, err := g.detailOfReleases(ctx, ofProduct)
		if err != nil {
			return nil, err
		}
		for _, release := range ofProduct {
			build, err := g.ofRelease(ctx, release.Path, level)
			if err != nil {
				return nil, err
			}
			builds = append(builds, build)
		}
		timeline := g.timeline(ofProduct, builds[len(builds)-len(ofProduct):], opts.Limit)
		timeline.Warnings = detailWarnings(level)
		timelines = append(timelines, timeline)
	}
	last := len(releases) - 1
	if err := g.checkMatched(builds, func(s Selection) error { return trySelection(ctx, releases[last].Path, s) }); err != nil {
		return nil, err
	}
	return &HistoryResult{By: Dimension(g.by), Domain: opts.Selection.Domain, Timelines: timelines, Matches: builds[last].matches}, nil
}

// byProduct yields the releases of each product, which are consecutive.
func byProduct(releases []Release) iter.Seq[[]Release] {
	return func(yield func([]Release) bool) {
		for len(releases) > 0 {
			n := 1
			for n < len(releases) && releases[n].Product == releases[0].Product {
				n++
			}
			if !yield(releases[:n]) {
				return
			}
			releases = releases[n:]
		}
	}
}

func trySelection(ctx context.Context, path string, s Selection) error {
	p, err := Open(path)
	if err != nil {
		return err
	}
	defer p.Close()
	_, err = p.selectBytes(ctx, s)
	return err
}

// ofRelease groups a stored profile at a level of detail, and keeps nothing of it but the rows.
func (g grouping) ofRelease(ctx context.Context, path string, level format.Detail) (*grouped, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	summary, err := dataset.ReadSummary(path, g.by, g.selection.options())
	if err != nil {
		return nil, err
	}
	fromSummary := &grouped{rows: diff.Build{Rows: summary.Rows}, total: summary.Total, stripped: summary.Stripped}
	if summary.IsCurrent() {
		return fromSummary, nil
	}
	p, err := Open(path)
	if err != nil && len(summary.Rows) > 0 {
		return fromSummary, nil // its other tables may have been deleted to save space
	} else if err != nil {
		return nil, err
	}
	defer p.Close()
	reduced, err := p.Reduce(ctx, level)
	if err != nil {
		return nil, err
	}
	build, err := g.ofProfile(ctx, reduced)
	if err != nil {
		return nil, err
	}
	g.takeInventory(build)
	build.tables, build.selected, build.options = nil, nil, group.Options{}
	// A name shares memory with all the strings of its profile, and would keep them alive.
	for i := range build.rows.Rows {
		row := &build.rows.Rows[i]
		row.Name, row.Path, row.Aliases = strings.Clone(row.Name), strings.Clone(row.Path), nil
	}
	for i, file := range build.rows.Files {
		build.rows.Files[i] = strings.Clone(file)
	}
	return build, nil
}

func (g grouping) timeline(releases []Release, builds []*grouped, limit int) Timeline {
	rows := g.pairRows(builds)
	sizes := make([]ReleaseSize, len(releases))
	for i, build := range builds {
		previous := max(0, i-1)
		before := builds[previous]
		size := ReleaseSize{Release: releases[i], Bytes: build.total, Delta: build.total - before.total, StrippedBytes: build.stripped}
		if build.stripped.Valid && before.stripped.Valid {
			size.StrippedDelta = format.Some(build.stripped.Value - before.stripped.Value)
		}
		step := func(r *diff.Row) int64 { return r.Cells[i].Bytes - r.Cells[previous].Bytes }
		if mover := diff.Most(rows.rows, func(r *diff.Row) int64 { return magnitude(step(r)) }); mover != nil {
			size.Mover, size.MoverDelta = mover.Name, step(mover)
		}
		sizes[i] = size
	}
	for i := 1; i < len(sizes); i++ {
		sizes[i].Jump = isJump(sizes, i)
	}
	return Timeline{Releases: sizes, Rows: rows.series(ranking{wanted: hasBytes, compare: compareMovement, limit: limit})}
}

// compareMovement orders rows by their largest change, and those that never changed by size.
func compareMovement(a, b *diff.Row) int {
	movedA, movedB := movement(a), movement(b)
	if movedA == 0 && movedB == 0 {
		return cmp.Compare(b.Largest(), a.Largest())
	}
	return cmp.Compare(movedB, movedA)
}

// movement returns the size of a row's largest change: from the first release to the last, or from one to the next.
func movement(r *diff.Row) int64 {
	largest := magnitude(r.Delta())
	for i := 1; i < len(r.Cells); i++ {
		largest = max(largest, magnitude(r.Cells[i].Bytes-r.Cells[i-1].Bytes))
	}
	return largest
}

func isJump(sizes []ReleaseSize, release int) bool {
	change := magnitude(sizes[release].Delta)
	if change == 0 || 100*change < sizes[release-1].Bytes {
		return false
	}
	var others []int64
	for i := 1; i < len(sizes); i++ {
		if i != release {
			others = append(others, magnitude(sizes[i].Delta))
		}
	}
	if len(others) == 0 {
		return true
	}
	slices.Sort(others)
	median := others[(len(others)-1)/2]
	return change > 3*median
}
