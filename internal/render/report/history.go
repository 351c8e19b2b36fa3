package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/binsize/binsize/query"
)

// History is the size of each release of a product.
type History struct {
	Releases []string `json:"releases"`
	Shown    int      `json:"shown"` // the release that the tree shows
	Stacks   []stack  `json:"stacks"`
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

// LoadHistory measures a selection in each release. shown is the index of the release that the tree shows.
func LoadHistory(ctx context.Context, releases []query.Release, shown int, selection query.Selection) (*History, error) {
	history := &History{Shown: shown}
	for _, release := range releases {
		history.Releases = append(history.Releases, release.Name)
	}
	for _, by := range []query.Dimension{query.BySection, query.ByPackage} {
		result, err := query.History(ctx, releases, query.HistoryOptions{Selection: selection, By: by})
		if err != nil {
			return nil, err
		}
		history.Stacks = append(history.Stacks, stack{By: string(by), Series: chooseSeries(result.Timelines[0].Rows, len(releases))})
	}
	return history, nil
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
