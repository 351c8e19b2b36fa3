package explain

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
)

// The topics of savings, besides [Strip].
const (
	RELR    Topic = "relr"
	ICF     Topic = "icf"
	GC      Topic = "gc"
	Exports Topic = "exports"
	Unwind  Topic = "unwind"
)

// Saving is an estimate of what one build setting would remove.
type Saving struct {
	Topic   Topic
	Title   string
	Setting string
	Caveat  string // what else the setting changes or needs, if anything
	Bytes   int64
	Details Details
}

// smallestSaving leaves out what a few more headers or some alignment would cancel.
const smallestSaving = 256

// A remedy is a kind of saving.
type remedy struct {
	Saving // without its setting and its bytes
	offer  func(*build) offer
	// price estimates how many of some bytes the setting removes, given their size in each range.
	price func(bytes []int64) int64
	// noise is the largest price, in thousandths of the binary, that is found even though the setting is in use.
	noise int64
}

func (a *analysis) remedies() []remedy {
	p := newPricer(a)
	bySection := func(kind format.SectionKind) Details {
		return Details{By: group.Section, Subtrees: a.selectorsOf(kind)}
	}
	unused := Details{By: group.Symbol, Subtrees: []string{"reach:unreached"}}
	if slices.ContainsFunc(a.builds, func(b build) bool { return b.dropsExports() }) {
		unused = Details{By: group.Reach}
	}
	return []remedy{
		{
			Saving: Saving{Topic: RELR, Title: "Pack relocations", Details: bySection(format.SectionRelocations)},
			offer:  (*build).relrOffer, price: p.relr, noise: 1,
		},
		{
			Saving: Saving{Topic: ICF, Title: "Fold identical functions, with their unwind entries", Details: Details{By: group.Symbol}},
			offer:  (*build).icfOffer, price: p.icf, noise: 5,
		},
		{
			Saving: Saving{Topic: GC, Title: "Drop unused code and data", Details: unused},
			offer:  (*build).gcOffer, price: p.gc, noise: 20,
		},
		{
			Saving: Saving{Topic: Exports, Title: "Export less", Details: Details{By: group.Reach}},
			offer:  (*build).exportsOffer, price: p.exports, noise: 10,
		},
		{
			Saving: Saving{Topic: Unwind, Title: "Do without unwinding", Details: bySection(format.SectionUnwind)},
			offer:  (*build).unwindOffer, price: p.unwind, noise: 5,
		},
	}
}

// savings prices each setting that applies. selected has the size of each range before stripping. whole has
// its stripped size whether it is selected or not: whether a setting is in use does not depend on the selection.
func (a *analysis) savings(selected, whole []int64) []Saving {
	savings := a.stripSavings(selected)
	for _, r := range a.remedies() {
		offers := make([]offer, len(a.builds))
		for id := range a.builds {
			offers[id] = r.offer(&a.builds[id])
		}
		for _, o := range distinct(offers) {
			concerned := a.only(whole, offers, o)
			if price := r.price(concerned); price >= smallestSaving && 1000*price > r.noise*sum(concerned) {
				s := r.Saving
				s.Setting, s.Caveat, s.Bytes = o.setting, o.caveat, r.price(a.only(a.bytes, offers, o))
				savings = append(savings, s)
			}
		}
	}
	slices.SortStableFunc(savings, func(a, b Saving) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return savings
}

func (a *analysis) stripSavings(selected []int64) []Saving {
	byModule := make([]int64, len(a.builds))
	for i, n := range selected {
		byModule[a.section(i).ModuleID] += n - a.bytes[i]
	}
	var offers []offer
	byOffer := map[offer]int64{}
	for id, n := range byModule {
		offers = append(offers, a.builds[id].stripOffer())
		byOffer[offers[id]] += n
	}
	var savings []Saving
	for _, o := range distinct(offers) {
		savings = append(savings, Saving{
			Topic: Strip, Title: "Strip it", Setting: o.setting, Caveat: o.caveat, Bytes: byOffer[o], Details: Details{By: group.Section},
		})
	}
	return savings
}

// distinct returns each offer once. There are only a few.
func distinct(offers []offer) []offer {
	var list []offer
	for _, o := range offers {
		if o.setting != "" && !slices.Contains(list, o) {
			list = append(list, o)
		}
	}
	return list
}

// only returns the sizes of the ranges, with 0 for those in the modules that have another offer.
func (a *analysis) only(bytes []int64, offers []offer, wanted offer) []int64 {
	if len(offers) == 1 {
		return bytes
	}
	kept := make([]int64, len(bytes))
	for i, n := range bytes {
		if offers[a.section(i).ModuleID] == wanted {
			kept[i] = n
		}
	}
	return kept
}

func sum(bytes []int64) (total int64) {
	for _, n := range bytes {
		total += n
	}
	return total
}

// selectorsOf returns a selector for each name that the loaded sections of a kind have.
func (a *analysis) selectorsOf(kind format.SectionKind) []string {
	var selectors []string
	for i := range a.Sections {
		if s := &a.Sections[i]; s.Kind == kind && s.Loaded && s.Size > 0 && a.builds[s.ModuleID].linked {
			selectors = append(selectors, "section:"+s.Name)
		}
	}
	slices.Sort(selectors)
	return slices.Compact(selectors)
}

// missingTopics returns the topics for which an earlier release stored too little.
func (a *analysis) missingTopics() []Topic {
	lacks := func(has func(*build) bool) bool {
		return slices.ContainsFunc(a.builds, func(b build) bool { return b.IsBinary() && b.linked && b.Format != format.FormatDart && !has(&b) })
	}
	var topics []Topic
	if lacks(func(b *build) bool { return b.Compared }) {
		topics = append(topics, Duplicates, ICF)
	}
	if lacks(func(b *build) bool { return b.Graph != "" }) {
		topics = append(topics, GC, Exports)
	}
	if lacks(func(b *build) bool { return b.RELRSaving.Valid || b.Format != "elf" }) {
		topics = append(topics, RELR, Unwind)
	}
	return topics
}
