package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
)

// Builds of different detail are compared at the lowest. Otherwise all the inlined
// code of one build would seem to have come out of the functions of the other.

// commonDetail returns the detail to which builds that have these must be reduced. It
// is [format.DetailLines], which reduces nothing, if the answer is the same either way.
func (g grouping) commonDetail(details []format.Detail) format.Detail {
	lowest := slices.Max(details)
	// A question that the lowest detail cannot answer must fail for the profile that was stored with it.
	isUnanswerable := slices.Contains(g.dimensions(), group.Line) || g.selection.Inlined && lowest == format.DetailSymbols
	if !g.dependsOnDetail() || isUnanswerable || slices.Min(details) == lowest {
		return format.DetailLines
	}
	return lowest
}

// dependsOnDetail reports whether inlined calls or source lines can affect the rows.
func (g grouping) dependsOnDetail() bool {
	return !g.selection.options().Whole() || g.selection.Inlined || g.categories != nil || slices.Contains(g.dimensions(), group.Function)
}

// atCommonDetail reduces profiles by [grouping.commonDetail], and returns a warning if it did.
func (g grouping) atCommonDetail(ctx context.Context, profiles ...*Profile) (reduced []*Profile, warnings []string, err error) {
	level, err := g.detailOf(ctx, profiles)
	if err != nil {
		return nil, nil, err
	}
	reduced = make([]*Profile, len(profiles))
	for i, p := range profiles {
		if reduced[i], err = p.Reduce(ctx, level); err != nil {
			return nil, nil, err
		}
	}
	return reduced, detailWarnings(level), nil
}

// detailOf is [grouping.commonDetail] for open profiles.
func (g grouping) detailOf(ctx context.Context, profiles []*Profile) (level format.Detail, err error) {
	details := make([]format.Detail, len(profiles))
	for i, p := range profiles {
		if details[i], err = p.Detail(ctx); err != nil {
			return 0, err
		}
	}
	return g.commonDetail(details), nil
}

// detailOfReleases is [grouping.commonDetail] for stored profiles.
func (g grouping) detailOfReleases(ctx context.Context, releases []Release) (format.Detail, error) {
	if !g.dependsOnDetail() {
		return format.DetailLines, nil // and their summaries may be all that is left
	}
	details := make([]format.Detail, len(releases))
	for i, release := range releases {
		p, err := Open(release.Path)
		if err != nil {
			return 0, err
		}
		details[i], err = p.Detail(ctx)
		p.Close()
		if err != nil {
			return 0, err
		}
	}
	return g.commonDetail(details), nil
}

func detailWarnings(level format.Detail) []string {
	if level == format.DetailLines {
		return nil
	}
	return []string{fmt.Sprintf("The builds were stored with different detail, so they are compared at the lowest: %s.", level)}
}
