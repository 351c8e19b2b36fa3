package convert

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/render/report"
)

var measures = map[format.Domain]string{
	format.DomainFile: "in the file", format.DomainVM: "in memory", format.DomainFlash: "in flash", format.DomainRAM: "in RAM",
}

// htmlWeights ranks the nodes of a difference by size as well as by change, since the page shows both.
func htmlWeights(t *tree.Tree) []int64 {
	weights := t.Weights()
	if t.Base != nil {
		for n, churn := range weights {
			weights[n] = max(16*min(churn, 1<<58), t.Total[n], t.Base.Total[n])
		}
	}
	return weights
}

func writeHTML(w *bufio.Writer, v *view) error {
	page := &report.Page{
		Title: v.title(), Facts: v.facts(), Measure: measures[v.opts.Domain],
		Categories: v.sides[0].categories.Names, History: v.history,
	}
	if base := v.opts.Base; base != nil {
		page.Title, page.Base = strings.TrimSuffix(page.Title, " (change)"), "before"
		if len(base.Modules) == 1 && len(v.profile.Modules) == 1 && base.Modules[0].Name != v.profile.Modules[0].Name {
			page.Title = base.Modules[0].Name + " → " + page.Title
		}
	}
	if losses := v.plan.losses(byNode); losses != "" {
		page.Note = fmt.Sprintf("To keep this page small, %s are summed up as %s. Totals are exact.", losses, group.Other)
	} else if v.opts.MaxDepth > 0 || v.opts.MinBytes > 0 {
		page.Note = fmt.Sprintf("Small or deep parts are summed up as %s. Totals are exact.", group.Other)
	}
	page.Nodes, page.Names = v.htmlNodes()
	return report.Write(w, page)
}

// facts returns what tells this build and selection from others.
func (v *view) facts() []string {
	var facts []string
	if v.history != nil {
		facts = append(facts, "release "+v.history.Releases[v.history.Shown])
	}
	for _, m := range v.profile.Modules {
		if fact := strings.TrimSpace(strings.ToUpper(m.Format) + " " + m.Arch); !slices.Contains(facts, fact) {
			facts = append(facts, fact)
		}
	}
	if m := v.profile.Modules; len(m) == 1 && m[0].BuildID != "" {
		facts = append(facts, fmt.Sprintf("build %.12s", m[0].BuildID))
	}
	for _, label := range v.profile.Labels {
		facts = append(facts, label.Key+"="+label.Value)
	}
	for _, expression := range v.opts.Include {
		facts = append(facts, "only "+expression)
	}
	for _, expression := range v.opts.Exclude {
		facts = append(facts, "without "+expression)
	}
	if v.opts.Inlined {
		facts = append(facts, "placed by innermost function")
	}
	return facts
}

// htmlNodes returns the nodes that remain, with one more under each for its children that were folded.
func (v *view) htmlNodes() (report.Nodes, []string) {
	var nodes report.Nodes
	var names index[string]
	t, tones, churn := v.tree, v.tones(), v.tree.Weights()
	add := func(parent int32, name, file, kind string, tone int32) int32 {
		nodes.Parent, nodes.Tone, nodes.Size = append(nodes.Parent, parent), append(nodes.Tone, tone), append(nodes.Size, 0)
		nodes.Name, nodes.File = append(nodes.Name, names.id(name)), append(nodes.File, names.id(file))
		nodes.Kind = append(nodes.Kind, names.id(kind))
		if t.Base != nil {
			nodes.Old, nodes.Churn = append(nodes.Old, 0), append(nodes.Churn, 0)
		}
		return int32(len(nodes.Parent) - 1)
	}
	ids, rest, hasChild := make([]int32, t.Len()), make([]int32, t.Len()), make([]bool, t.Len())
	for n, into := range v.into[1:] {
		hasChild[t.Parent[n+1]] = hasChild[t.Parent[n+1]] || int(into) == n+1
	}
	for n := range int32(t.Len()) {
		var id int32
		switch parent := t.Parent[n]; {
		case n == tree.Root:
			id = add(format.None, "all", "", "root", tones[n])
		case v.into[n] == n:
			file := ""
			if t.Kind[n].IsFunction() {
				file = v.file(call{node: n, path: t.ProfileOf(n).Functions.PathID[t.Ref[n]]})
			}
			id = add(ids[parent], v.label(n), file, htmlKinds[t.Kind[n]], tones[n])
			ids[n] = id
		case v.into[n] == parent && hasChild[parent]: // a node that lost all its children just looks like a leaf
			if rest[parent] == 0 {
				rest[parent] = add(ids[parent], group.Other, "", "folded", tones[parent])
			}
			id = rest[parent]
		default:
			continue
		}
		if nodes.Size[id] += t.Total[n]; t.Base != nil {
			nodes.Old[id] += t.Base.Total[n]
			nodes.Churn[id] += churn[n]
		}
	}
	return nodes, names.Values
}

var htmlKinds = [...]string{
	tree.KindModule: "module", tree.KindSection: "section", tree.KindFolder: "folder", tree.KindFile: "file",
	tree.KindScope: "scope", tree.KindUnnamed: "unnamed", tree.KindFunction: "function", tree.KindInlined: "inlined",
}

// tones returns what colours each node: its section's kind, or the category with most of its bytes.
func (v *view) tones() []int32 {
	t, tones := v.tree, make([]int32, v.tree.Len())
	if v.opts.Categories == "" {
		for n := range int32(t.Len()) {
			switch {
			case t.Kind[n] < tree.KindSection || t.Kind[n] == tree.KindUnnamed && t.Name(n) == group.Padding:
				tones[n] = categoryPadding
			case t.Kind[n] == tree.KindSection:
				tones[n] = sectionCategories[t.ProfileOf(n).Sections[t.Ref[n]].Kind]
			default:
				tones[n] = tones[t.Parent[n]]
			}
		}
		return tones
	}
	bytes, most := map[[2]int32]int64{}, make([]int64, t.Len())
	for r := range v.rows() {
		for n := r.node; n != format.None; n = t.Parent[n] {
			key := [2]int32{n, r.category}
			if bytes[key] += r.size; most[n] == 0 || bytes[key] > most[n] {
				most[n], tones[n] = bytes[key], r.category
			}
		}
	}
	return tones
}
