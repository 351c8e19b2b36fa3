package firefox

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/render/view"
)

type category struct {
	Name          string   `json:"name"`
	Color         string   `json:"color"`
	Subcategories []string `json:"subcategories"`
}

func newCategory(name, color string) category { return category{name, color, []string{"Other"}} }

// categories returns the profile's categories. The profiler takes the first grey one as the default.
func (p *profile) categories() []category {
	if p.Categories == nil {
		return []category{
			view.CategoryOther:    newCategory("Other", "grey"),
			view.CategoryCode:     newCategory("Code", "blue"),
			view.CategoryData:     newCategory("Data", "green"),
			view.CategoryMetadata: newCategory("Metadata", "orange"),
			view.CategoryDebug:    newCategory("Debug info", "purple"),
			view.CategoryPadding:  newCategory("Padding", "darkgrey"),
		}
	}
	all := []category{newCategory(group.Other, "grey")}
	for i, name := range p.Categories.Names {
		all = append(all, newCategory(name, p.Categories.Colors[i]))
	}
	return all
}

// rowCategory returns the index of a row's category.
func (p *profile) rowCategory(r view.Row) int32 {
	switch {
	case p.Categories != nil:
		return r.Category + 1 // None becomes the default category
	case r.Folded && p.Tree.Kind[r.Node] == tree.KindPackageFolder,
		r.Folded && p.Tree.Kind[r.Node] == tree.KindModule && p.GroupBy != tree.ByDominator:
		return view.CategoryOther // the row mixes several sections
	case !r.Folded && p.ProfileOf(r).Ranges.Kind[r.Range] == format.RangePadding:
		return view.CategoryPadding
	}
	section, _ := p.Section(r)
	return view.SectionCategory(section)
}

// nodeCategory returns the index of the category of a container, given its parent's frame.
func (p *profile) nodeCategory(n, parentFrame int32) int32 {
	switch {
	case p.Categories == nil && p.Tree.Kind[n] == tree.KindSection:
		return view.SectionCategory(&p.Tree.ProfileOf(n).Sections[p.Tree.Ref[n]])
	case p.Categories == nil && p.Ranking.IsCode(n):
		return view.CategoryCode
	case p.Categories == nil && p.Tree.Kind[n].IsFunction():
		return view.CategoryData
	case parentFrame != format.None:
		return p.frames.category[parentFrame]
	}
	return view.CategoryOther
}
