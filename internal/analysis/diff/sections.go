package diff

import (
	"strings"

	"github.com/binsize/binsize/format"
)

// MatchSections returns the new name of each section that was renamed.
func MatchSections(before, after *format.Profile) map[string]string {
	return matchSections(sectionsOf(before), sectionsOf(after))
}

// sectionsOf returns an item for each name of a real section.
func sectionsOf(p *format.Profile) []item {
	var items []item
	index := map[string]int{}
	for i := range p.Sections {
		s := &p.Sections[i]
		if s.Pseudo {
			continue
		}
		if _, ok := index[s.Name]; !ok {
			index[s.Name] = len(items)
			items = append(items, item{name: s.Name, class: sectionClass(s)})
		}
		items[index[s.Name]].size += s.Size + s.Zerofill
	}
	return items
}

// sectionClass returns what a section has in common with itself under another name. It is
// empty for the tables that tools find by their names, where another name is another format.
func sectionClass(s *format.Section) string {
	switch {
	case s.Kind != format.SectionCode && s.Kind != format.SectionData && s.Kind != format.SectionOther:
		return ""
	case s.Size == 0:
		return "zerofill"
	}
	return s.Kind.String()
}

// matchSections takes a section that is gone and one that is new for the same
// if they are of one kind, and closer in size to each other than to any other.
func matchSections(before, after []item) map[string]string {
	m := newMatcher(before, after)
	m.pass(func(it item) string { return NameKey(it.name) }, func(before, after []item, pair func(old, current item)) {
		// All of these share a row already, so they only need to be set aside.
		for i := range max(len(before), len(after)) {
			pair(before[min(i, len(before)-1)], after[min(i, len(after)-1)])
		}
	})
	clear(m.matches)
	m.pass(func(it item) string { return strings.Replace(it.name, "zdebug_", "debug_", 1) }, ifAlone)
	m.pass(func(it item) string { return it.class }, func(before, after []item, pair func(old, current item)) {
		const maxRenamed = 8 // more are those of single functions or variables, in an object file
		if len(before) > maxRenamed || len(after) > maxRenamed {
			return
		}
		bySize(before, after, func(old, current item) {
			if !areSiblings(old.name, current.name) {
				pair(old, current)
			}
		})
	})
	return m.matches
}

// areSiblings reports whether two sections are parts of the same standard one, as .text.f and .text.g are.
func areSiblings(a, b string) bool {
	for _, prefix := range []string{".text.", ".rodata.", ".data.", ".bss."} {
		if strings.HasPrefix(a, prefix) && strings.HasPrefix(b, prefix) {
			return true
		}
	}
	return false
}
