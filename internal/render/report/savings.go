package report

import (
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/query"
)

// savings lists what each build setting would remove. Each links to the bytes that it would remove some of.
func (a *asker) savings(o *overview, savings []query.Saving) list {
	l := list{entry: entry{Name: "Build settings that would save", Note: "estimates"}}
	p := a.builds[0].Profile
	for _, s := range savings {
		to := &link{View: viewSections}
		if target, ok := savingTargets[s.Topic]; ok {
			to.View, to.Focus = target.view, o.addFocus(target.name, target.marks(p))
		}
		advice := strings.TrimSuffix(s.Setting+"\n"+s.Caveat, "\n")
		l.Rows = append(l.Rows, entry{Name: s.Title, Bytes: new(s.Bytes), Advice: advice, Link: to})
	}
	return l
}

// savingTargets has the bytes that each topic is about, and the view that shows them best.
var savingTargets = map[query.Topic]struct {
	name, view string
	marks      func(*format.Profile) []bool
}{
	query.TopicStrip:   {"what stripping removes", viewSections, markStripped},
	query.TopicRELR:    {"relocations", viewSections, markSections(format.SectionRelocations)},
	query.TopicUnwind:  {"unwind tables", viewSections, markSections(format.SectionUnwind)},
	query.TopicGC:      {"what no root reaches", viewKeepers, markReach(format.ReachUnreached)},
	query.TopicExports: {"what only exports reach", viewKeepers, markReach(format.ReachExportsOnly)},
	query.TopicICF:     {"copies of identical code", viewScopes, markCopies},
}

func markStripped(p *format.Profile) []bool {
	left := p.RangeBytes(format.DomainStripped)
	return markRanges(p, func(i int) bool { return left[i] < p.Ranges.Size[i] })
}

func markSections(kind format.SectionKind) func(*format.Profile) []bool {
	return func(p *format.Profile) []bool {
		return markRanges(p, func(i int) bool { return p.Sections[p.Ranges.SectionID[i]].Kind == kind })
	}
}

func markReach(reach format.Reach) func(*format.Profile) []bool {
	return func(p *format.Profile) []bool {
		return markRanges(p, func(i int) bool {
			symbol := p.Ranges.SymbolID[i]
			return symbol != format.None && p.Symbols.Reach[symbol] == reach
		})
	}
}

// markCopies marks the symbols that a linker could fold with others.
func markCopies(p *format.Profile) []bool {
	type position struct {
		section int32
		start   int64
	}
	d, r := &p.Duplicates, &p.Ranges
	startsCopy := map[position]bool{}
	for i, fold := range d.Fold {
		startsCopy[position{d.SectionID[i], d.Start[i]}] = fold != format.None
	}
	isCopy := make([]bool, p.Symbols.Len())
	for i, symbol := range r.SymbolID {
		if symbol != format.None && (i == 0 || symbol != r.SymbolID[i-1]) && startsCopy[position{r.SectionID[i], r.Start[i]}] {
			isCopy[symbol] = true
		}
	}
	return markRanges(p, func(i int) bool { return r.SymbolID[i] != format.None && isCopy[r.SymbolID[i]] })
}

func markRanges(p *format.Profile, test func(i int) bool) []bool {
	marks := make([]bool, p.Ranges.Len())
	for i := range marks {
		marks[i] = test(i)
	}
	return marks
}
