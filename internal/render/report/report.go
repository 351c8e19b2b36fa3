// Package report writes a view as one HTML page that works offline. The page's
// script and style are in the folder page.
package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/render/downsample"
	"github.com/binsize/binsize/internal/render/index"
	"github.com/binsize/binsize/internal/render/view"
)

// measures says what the sizes of each domain are.
var measures = map[format.Domain]string{
	format.DomainFile:     "in the file",
	format.DomainStripped: "in the stripped file",
	format.DomainVM:       "in memory",
	format.DomainFlash:    "in flash",
	format.DomainRAM:      "in RAM",
}

// Weights says how much each node matters to the report. For a diff the page
// shows sizes as well as changes, so a large node is kept even if it is unchanged.
func Weights(t *tree.Tree) []int64 {
	const changeFactor = 16 // a changed byte matters as much as this many unchanged ones
	weights := t.Weights()
	if t.Base != nil {
		for n, churn := range weights {
			weights[n] = max(changeFactor*min(churn, 1<<58), t.Total[n], t.Base.Total[n])
		}
	}
	return weights
}

// Options has what a report shows besides the view.
type Options struct {
	History  *History // for a chart of releases; may be nil
	BaseName string   // what a diff calls the old build; may be ""
}

// maxPlainNodes is the size of the largest tree whose data is left as plain JSON,
// where other tools can read it. It does not depend on what is folded, so that
// folding more always gives a smaller page.
const maxPlainNodes = 10_000

// Write writes the report.
func Write(w io.Writer, v *view.View, opts Options) error {
	p := &page{
		Title:   title(v),
		Facts:   facts(v, opts.History),
		Measure: measures[v.Selection.Domain],
		Note:    foldingNote(v),
		History: opts.History,

		ByDominator: v.GroupBy == tree.ByDominator,
	}
	if v.Base != nil {
		p.Base = "before"
		if opts.BaseName != "" {
			p.Base += ", " + opts.BaseName
		}
	}
	if v.Categories != nil {
		p.Categories = v.Categories.Names
	}
	var names index.Table[string]
	var rows []int32
	p.Nodes, rows = listNodes(v, &names)
	p.Terms, p.Parts = listParts(v, rows, &names)
	p.Names = names.Values()
	return p.write(w, v.Tree.Len() > maxPlainNodes)
}

func title(v *view.View) string {
	renamed := v.Base != nil && len(v.Base.Modules) == 1 && len(v.Profile.Modules) == 1 &&
		v.Base.Modules[0].Name != v.Profile.Modules[0].Name
	if renamed {
		return v.Base.Modules[0].Name + " → " + v.Subject()
	}
	return v.Subject()
}

// foldingNote says what was folded, or returns "" if nothing was.
func foldingNote(v *view.View) string {
	if losses := v.Plan.Losses(downsample.ByNode); losses != "" {
		return fmt.Sprintf("To keep this page small, %s are summed up as %s. Totals are exact.", losses, group.Other)
	}
	if v.Limits != (downsample.Limits{}) {
		return fmt.Sprintf("Small or deep parts are summed up as %s. Totals are exact.", group.Other)
	}
	return ""
}

// facts returns short phrases that identify the build and the selection.
func facts(v *view.View, history *History) []string {
	var facts []string
	if history != nil {
		facts = append(facts, "release "+history.Releases[history.Shown])
	}
	modules := v.Profile.Modules
	for _, m := range modules {
		target := strings.TrimSpace(strings.ToUpper(m.Format) + " " + m.Arch)
		if !slices.Contains(facts, target) {
			facts = append(facts, target)
		}
	}
	if len(modules) == 1 && modules[0].BuildID != "" {
		facts = append(facts, fmt.Sprintf("build %.12s", modules[0].BuildID))
	}
	for _, label := range v.Profile.Labels {
		facts = append(facts, label.Key+"="+label.Value)
	}
	for _, expression := range v.Selection.Include {
		facts = append(facts, "only "+expression)
	}
	for _, expression := range v.Selection.Exclude {
		facts = append(facts, "without "+expression)
	}
	if v.Retained {
		facts = append(facts, "with what the selection retains")
	}
	if v.PlacesInlined() {
		facts = append(facts, "placed by innermost function")
	}
	if v.GroupBy == tree.ByDominator {
		facts = append(facts, "each symbol holds what only it keeps alive")
	}
	return facts
}
