package report

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/query"
)

// listedRows is how many generics, functions and tables a finding lists, as on the command line.
const listedRows = 3

// findings returns the overview of one build.
func (a *asker) findings(ctx context.Context) (*overview, error) {
	result, err := query.New(a.builds[0].Profile).Explain(ctx, query.ExplainOptions{Selection: a.selection, Limit: listedRows})
	if err != nil {
		return nil, err
	}
	o := &overview{Lists: []list{}}
	if len(result.Savings) > 0 {
		o.Lists = append(o.Lists, a.savings(o, result.Savings))
	}
	for _, f := range result.Findings {
		o.Lists = append(o.Lists, a.finding(o, f))
	}
	return o, nil
}

func (a *asker) finding(o *overview, f query.Finding) list {
	title := cmp.Or(topicTitles[f.Topic], string(f.Topic))
	l := list{entry: entry{Name: title, Bytes: new(f.Bytes), Advice: f.Advice, Link: a.detailsLink(o, title, f.Details)}}
	generics := sync.OnceValue(func() *group.Partition { return group.NewPartition(a.builds[0].Profile, group.Generic, group.Options{}) })
	for _, row := range f.Rows {
		if row.Name == query.Other {
			continue
		}
		e := entry{Name: a.shortenWithin(row.Name), Bytes: new(row.Bytes), Advice: row.Advice, Link: new(*l.Link)}
		if row.Advice != "" {
			l.Advice = ""
		}
		if row.Count > 0 {
			e.Note = "×" + humanize.Count(row.Count)
		}
		switch f.Details.By {
		case query.ByGeneric:
			marks := generics().Mark(func(name string) bool { return name == row.Name })
			e.IsSymbol, e.Link.Focus = true, o.addFocus(e.Name, marks)
		case query.ByFunction, query.BySymbol:
			e.IsSymbol, e.Link.Focus = true, ""
			if f.Details.Sort == query.MeasureInlined {
				e.Link.Search = e.Name
			} else {
				e.Link.By, e.Link.Name = query.BySymbol, strings.TrimPrefix(e.Name, "constants of ")
			}
		}
		l.Rows = append(l.Rows, e)
	}
	return l
}

var topicTitles = map[query.Topic]string{
	query.TopicStrip:      "Removed by stripping",
	query.TopicContents:   "By kind of content",
	query.TopicOrigin:     "By who wrote it",
	query.TopicGenerics:   "Generics with several instances",
	query.TopicInlining:   "Inlined code",
	query.TopicData:       "Strings and tables",
	query.TopicDuplicates: "Duplicated data",
}

// viewsOfDimensions has the view that best shows the rows of a dimension.
var viewsOfDimensions = map[query.Dimension]string{
	query.BySection:    viewSections,
	query.ByPackage:    viewScopes,
	query.ByGeneric:    viewScopes,
	query.ByDependency: viewDependencies,
	query.ByReach:      viewKeepers,
}

// detailsLink returns a link to the bytes that a question is about. Any focus that it needs gets the name.
func (a *asker) detailsLink(o *overview, name string, details query.TopOptions) *link {
	l := &link{View: viewsOfDimensions[details.By], Domain: details.Selection.Domain.String()}
	if slices.Equal(details.Selection.Subtrees, a.selection.Subtrees) {
		return l
	}
	// The selection is valid even if some selector matches nothing.
	if s, _ := selection.Apply(a.builds[0].Profile, selection.Options(details.Selection)); s != nil {
		l.Focus = o.addFocus(name, s.Marks())
	}
	return l
}

// addFocus names the marked ranges. It returns the name, or "" if there is no room for more.
func (o *overview) addFocus(name string, marks []bool) string {
	if marks == nil || len(o.Focuses) == bits.Len32(^uint32(0)) {
		return ""
	}
	if o.focusesOfRanges == nil {
		o.focusesOfRanges = make([]uint32, len(marks))
	}
	for i, isMarked := range marks {
		if isMarked {
			o.focusesOfRanges[i] |= 1 << len(o.Focuses)
		}
	}
	o.Focuses = append(o.Focuses, name)
	return name
}
