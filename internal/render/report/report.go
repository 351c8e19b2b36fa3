// Package report writes selected bytes as one HTML page that works offline. The
// page's script and style are in the folder page.
//
// The page does not get a tree for each view. It gets each byte once, in a row
// that has its size in every measure and belongs to a piece, which has a node in
// each of a few outlines: one of sections, one of folders, and so on. A view nests
// some of the outlines, and the page adds up the rows. See [facts].
package report

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/render/downsample"
	"github.com/binsize/binsize/internal/render/view"
	"github.com/binsize/binsize/query"
)

// Options has what a report shows besides the selected bytes.
type Options struct {
	BaseName string          // what a diff calls the old build; may be ""
	Releases []query.Release // for a chart, oldest first; may be nil
	Shown    int             // the release that the bytes are selected from
}

// A Report is ready to be written with more or less detail.
type Report struct {
	page      page // without the tables and the note, which depend on what is folded
	facts     *facts
	ranking   *ranking
	retention *retention // nil without a reference graph
	hasLimits bool

	// isLarge says that the data is compressed. It does not depend on what
	// is folded, so that folding more always gives a smaller page.
	isLarge bool

	otherName int32 // the name "[other]"
	// nameOrder has the names by their texts, and nameRanks has the position of each in that order.
	nameOrder, nameRanks []int32
}

// maxPlainRows is the size of the largest report whose data is left as plain JSON, where other tools can read it.
const maxPlainRows = 10_000

// New does all work that does not depend on what is folded.
func New(ctx context.Context, s *view.Selected, opts Options) (*Report, error) {
	builds, domains := newBuilds(s), domainsOf(s)
	r := &Report{page: newPage(s, opts, builds, domains), hasLimits: s.Limits != downsample.Limits{}}

	var focuses []uint32
	if !s.Retained { // a query cannot ask about such a selection
		a := &asker{builds: builds, selection: query.Selection(s.Selection)}
		var err error
		if r.page.Overview, err = a.overview(ctx); err != nil {
			return nil, err
		}
		if r.page.History, err = a.history(ctx, opts.Releases, opts.Shown); err != nil {
			return nil, err
		}
		focuses = r.page.Overview.focusesOfRanges
	}

	r.facts = gather(builds, domains, focuses)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if whyNoGraph(builds) == nil {
		r.retention = r.facts.findRetention(builds[0], domains)
	}
	r.ranking = r.facts.rank(s.Limits, s.GroupBy)
	r.isLarge = len(r.facts.rows.keys) > maxPlainRows
	r.otherName = r.facts.nameOf(group.Other)
	r.nameOrder, r.nameRanks = sortedOrder(r.facts.names.Values, func(a, b *name) int { return strings.Compare(a.text, b.text) })
	return r, nil
}

// Ladder returns the plans that give different pages.
func (r *Report) Ladder() downsample.Ladder { return r.ranking.ladder() }

// Write writes the page, with what a plan keeps.
func (r *Report) Write(w *bufio.Writer, plan downsample.Plan) error {
	p := r.page
	p.Note, p.Tables = r.foldingNote(plan), r.encode(plan)
	return p.write(w, r.isLarge)
}

// foldingNote says what was folded, or returns "" if nothing was.
func (r *Report) foldingNote(plan downsample.Plan) string {
	if losses := plan.Losses(downsample.ByNode); losses != "" {
		return fmt.Sprintf("To keep this page small, %s are summed up as %s. Totals are exact.", losses, group.Other)
	}
	if r.hasLimits {
		return fmt.Sprintf("Small or deep parts are summed up as %s. Totals are exact.", group.Other)
	}
	return ""
}
