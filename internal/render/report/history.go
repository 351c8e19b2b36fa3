package report

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/binsize/binsize/query"
)

// history is the size of each release of a product, in the first measure.
type history struct {
	Releases []string `json:"releases"`
	Shown    int      `json:"shown"` // the release that the tree shows
	Stacks   []stack  `json:"stacks"`
	// Changes has, for each release, the largest changes since the one before.
	Changes [][]list `json:"changes"`
}

// A stack divides every release by one dimension. Its series add up to the releases' totals.
type stack struct {
	By     string   `json:"by"`
	Series []series `json:"series"`
}

// A series is the size of one part in each release.
type series struct {
	Name  string  `json:"name"`
	Bytes []int64 `json:"bytes"`
}

// The chart names this many rows. The rest are summed up as one.
const (
	mostChangedRows = 5
	namedRows       = 7 // those that changed the most, and then the largest
)

// releasesWithFunctions is how many releases, up to the one that is shown, list their changes by function.
// That needs each one's whole profile, while the other lists need only its summary.
const releasesWithFunctions = 10

// history measures the selection in each release. It returns nil if there is nothing to chart.
func (a *asker) history(ctx context.Context, releases []query.Release, shown int) (*history, error) {
	if len(releases) == 0 {
		return nil, nil
	}
	h := &history{Shown: shown, Changes: slices.Repeat([][]list{{}}, len(releases))}
	for _, release := range releases {
		h.Releases = append(h.Releases, release.Name)
	}
	for _, by := range []query.Dimension{query.BySymbol, query.ByFile, query.ByDependency, query.ByPackage, query.BySection} {
		first, end := 0, len(releases)
		if by == query.BySymbol {
			first, end = firstWholeRelease(releases, shown), shown+1
			if first == shown {
				continue
			}
		}
		rows, err := a.series(ctx, releases[first:end], by)
		_, noMatch := errors.AsType[*query.NoMatchError](err)
		switch {
		case noMatch && by == query.BySymbol:
			continue // it may match in other releases
		case noMatch:
			return nil, nil // the selection matches only in a base that is not a release
		case err != nil && by == query.ByDependency && !allWhole(releases):
			continue // an old summary lacks that dimension
		case err != nil:
			return nil, err
		}
		if _, ok := changeTitles[by]; ok {
			for i := 1; i < end-first; i++ {
				h.Changes[first+i] = a.appendChanges(h.Changes[first+i], by, changesAt(rows, i))
			}
		}
		if by != query.BySymbol && by != query.ByFile {
			h.Stacks = slices.Insert(h.Stacks, 0, stack{By: string(by), Series: chooseSeries(rows, len(releases))})
		}
	}
	return h, nil
}

func (a *asker) series(ctx context.Context, releases []query.Release, by query.Dimension) ([]query.Series, error) {
	result, err := query.History(ctx, releases, query.HistoryOptions{Selection: a.selection, By: by})
	if err != nil {
		return nil, err
	}
	return result.Timelines[0].Rows, nil
}

// firstWholeRelease returns the oldest release to compare by function.
func firstWholeRelease(releases []query.Release, shown int) int {
	first := shown
	for first > max(0, shown-releasesWithFunctions) && allWhole(releases[first-1:first]) {
		first--
	}
	return first
}

// allWhole reports whether some releases have all their tables. An archive may keep nothing but the summaries of old ones.
func allWhole(releases []query.Release) bool {
	for _, release := range releases {
		p, err := query.Open(release.Path)
		if err != nil {
			return false
		}
		p.Close()
	}
	return true
}

// changesAt returns the rows whose size in a release differs from that in the one before.
func changesAt(rows []query.Series, release int) []query.DiffRow {
	var changed []query.DiffRow
	for _, series := range rows {
		row := query.DiffRow{Item: series.Item, Change: query.Change{Old: series.Bytes[release-1], New: series.Bytes[release]}}
		switch {
		case row.Old == row.New:
			continue
		case row.Old == 0:
			row.Status = query.Added
		case row.New == 0:
			row.Status = query.Removed
		}
		changed = append(changed, row)
	}
	return changed
}

// chooseSeries returns the series of a chart, largest first. The rows must be
// ordered by how much they changed, as [query.History] orders them.
func chooseSeries(rows []query.Series, releases int) []series {
	largestFirst := func(a, b query.Series) int { return cmp.Compare(slices.Max(b.Bytes), slices.Max(a.Bytes)) }
	slices.SortStableFunc(rows[min(len(rows), mostChangedRows):], largestFirst)
	named := rows[:min(len(rows), namedRows)]
	slices.SortStableFunc(named, largestFirst)

	var chosen []series
	for _, row := range named {
		chosen = append(chosen, series{Name: row.Name, Bytes: row.Bytes})
	}
	if len(rows) > 0 && len(named) == len(rows) {
		return chosen
	}
	other := series{Name: query.Other, Bytes: make([]int64, releases)}
	for _, row := range rows[len(named):] {
		for release, bytes := range row.Bytes {
			other.Bytes[release] += bytes
		}
	}
	return append(chosen, other)
}
