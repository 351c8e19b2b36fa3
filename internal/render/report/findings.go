package report

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/binsize/binsize/internal/analysis/group"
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
	if result.Stripped < result.Total {
		o.Note = fmt.Sprintf("Stripping leaves %s. The sizes that are not about stripping are parts of that.", humanize.Size(result.Stripped))
	}
	if len(result.Missing) > 0 {
		o.Warnings = []string{"This profile is from an earlier release of binsize. Extract the binary again to get all findings and savings."}
	}
	if len(result.Savings) > 0 {
		o.Lists = append(o.Lists, a.savings(o, result.Savings))
	}
	for _, f := range result.Findings {
		o.Lists = append(o.Lists, a.finding(o, f))
	}
	return o, nil
}

func (a *asker) savings(o *overview, savings []query.Saving) list {
	l := list{entry: entry{Name: "What would make it smaller", Note: "estimates"}}
	for _, s := range savings {
		l.Rows = append(l.Rows, entry{
			Name: s.Title, Bytes: new(s.Bytes), Advice: s.Setting, Caveat: s.Caveat, Link: a.topicLink(o, s.Topic, s.Title, s.Details),
		})
	}
	return l
}

func (a *asker) finding(o *overview, f query.Finding) list {
	l := list{entry: entry{Name: f.Title, Bytes: new(f.Bytes), Advice: f.Advice, Link: a.topicLink(o, f.Topic, f.Title, f.Details)}}
	by := group.Dimension(f.Details.By)
	rows := sync.OnceValue(func() *group.Partition { return group.NewPartition(a.builds[0].Profile, by, group.Options{}) })
	for _, row := range f.Rows {
		if row.Name == query.Other {
			continue
		}
		e := entry{Name: a.shortenWithin(row.Name), Bytes: new(row.Bytes), Advice: row.Advice, Link: new(*l.Link)}
		e.IsSymbol = by.OfFunctions() || by == group.Generic
		if row.Advice != "" {
			l.Advice = "" // it would repeat that of the rows
		}
		if row.Count > 0 {
			e.Note = "×" + humanize.Count(row.Count)
		}
		switch {
		case f.Details.Sort == query.MeasureInlined:
			e.Link.Search = e.Name
		case by.OfFunctions():
			e.Link.Focus, e.Link.By, e.Link.Name = "", query.BySymbol, strings.TrimPrefix(e.Name, "constants of ")
		default:
			marks := rows().Mark(func(name string) bool { return name == row.Name })
			e.Link.Focus = cmp.Or(o.addFocus(e.Name, marks), e.Link.Focus)
		}
		l.Rows = append(l.Rows, e)
	}
	return l
}

// viewsOfDimensions has the view that best shows the rows of a dimension, if that is not the folders.
var viewsOfDimensions = map[query.Dimension]string{
	query.BySection:    viewSections,
	query.ByModule:     viewSections,
	query.ByGeneric:    viewScopes,
	query.ByDependency: viewDependencies,
	query.ByReach:      viewKeepers,
}

// topicLink returns a link to the bytes that a finding or a saving is about.
func (a *asker) topicLink(o *overview, topic query.Topic, title string, details query.TopOptions) *link {
	return &link{
		View:   viewsOfDimensions[details.By],
		Domain: details.Selection.Domain.String(),
		Focus:  o.addFocus(title, a.markTopic(topic, details.Selection)),
	}
}
