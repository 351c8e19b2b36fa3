package lookup

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dataset"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/store/column"
	"github.com/binsize/binsize/reader"
)

// layout converts between addresses and places in sections.
//
// The sections of an object file, a static library or a kernel module have no
// addresses until they are linked. A profile makes some up, but nm and objdump count
// from the start of each section, so for those modules that is what an address means.
type layout struct {
	*format.Profile
	moduleNames []string
	unlinked    []bool   // for each module
	members     []string // for each section, the member of a static library that holds it, if known
	searched    scope
}

// scope is the sections to look in.
type scope struct {
	sections []int32 // in order of preference
	contains []bool  // for each section of the profile
	named    bool    // whether they were chosen by name, and so count even if they are not loaded
}

func newLayout(data *dataset.Dataset) (*layout, error) {
	p, err := data.Load()
	if err != nil {
		return nil, err
	}
	l := &layout{Profile: p, moduleNames: group.ModuleNames(p), unlinked: unlinkedModules(p), members: make([]string, len(p.Sections))}
	if !slices.Contains(l.unlinked, true) {
		return l, nil
	}
	if p, err = data.Load(column.Units, column.RangeUnit); err != nil {
		return nil, err
	}
	for i, unit := range p.Ranges.UnitID {
		if unit != format.None && p.Units[unit].Archive != "" {
			l.members[p.Ranges.SectionID[i]] = p.Units[unit].Object
		}
	}
	return l, nil
}

// unlinkedModules marks the modules whose addresses count from the start of each section.
// That is narrower than [format.Profile.Linked]: a single Mach-O or WebAssembly object
// lays out its own sections, in segments, and nm shows those addresses.
func unlinkedModules(p *format.Profile) []bool {
	unlinked := make([]bool, len(p.Modules))
	for id := range unlinked {
		unlinked[id] = p.Modules[id].IsBinary()
	}
	for _, s := range p.Sections {
		if (s.Segment != "" || s.Pseudo && s.Loaded) && p.Modules[s.ModuleID].Format != "archive" {
			unlinked[s.ModuleID] = false
		}
	}
	return unlinked
}

// narrow returns the sections with a name in the modules with a name. An empty name means all.
func (l *layout) narrow(module, section string) (scope, error) {
	inModule := slices.Repeat([]bool{true}, len(l.Sections))
	if module != "" {
		inModule = l.sectionsOf(module)
		if !slices.Contains(inModule, true) {
			return scope{}, fmt.Errorf("no module is called %s; there are %s", escape.Shell(module), shortList(l.moduleNames))
		}
	}
	s := scope{contains: make([]bool, len(l.Sections)), named: section != ""}
	var names []string
	for id := range l.Sections {
		if inModule[id] && l.Sections[id].Loaded && !l.Sections[id].Pseudo {
			names = append(names, l.Sections[id].Name)
		}
		if inModule[id] && (section == "" || section == l.Sections[id].Name) {
			s.sections = append(s.sections, int32(id))
			s.contains[id] = true
		}
	}
	if len(s.sections) == 0 && section != "" {
		return scope{}, fmt.Errorf("no section is called %s; there are %s", escape.Shell(section), shortList(distinct(names)))
	}
	slices.SortStableFunc(s.sections, func(a, b int32) int { return cmp.Compare(l.rank(a), l.rank(b)) })
	return s, nil
}

// sectionsOf marks the sections of the modules, or else of the library members, that a name or path stands for.
func (l *layout) sectionsOf(name string) []bool {
	_, member := srcpath.SplitMember(name)
	marks := make([]bool, len(l.Sections))
	for id := range marks {
		marks[id] = l.members[id] != "" && l.members[id] == member
	}
	if slices.Contains(marks, true) {
		return marks
	}
	modules := selection.Modules(l.Profile, name)
	if !slices.Contains(modules, true) {
		modules = selection.Modules(l.Profile, srcpath.Base(name))
	}
	for id, s := range l.Sections {
		marks[id] = modules[s.ModuleID] || l.Modules[s.ModuleID].Arch == name
	}
	return marks
}

// within returns the part of a scope that is marked.
func (s scope) within(marks []bool) scope {
	part := scope{contains: make([]bool, len(marks)), named: s.named}
	for _, id := range s.sections {
		if marks[id] {
			part.sections = append(part.sections, id)
			part.contains[id] = true
		}
	}
	return part
}

// rank orders the sections that share an address, the likeliest first.
func (l *layout) rank(section int32) int {
	switch s := &l.Sections[section]; {
	case s.Kind == format.SectionCode:
		return 0
	case s.Pseudo:
		return 4
	case s.Name == ".tbss": // it has the same addresses as the sections after it
		return 3
	case s.Kind != format.SectionData && l.unlinked[s.ModuleID], s.Size == 0:
		return 2
	}
	return 1
}

// start returns the address of a section's first byte.
func (l *layout) start(section int32) uint64 {
	s := &l.Sections[section]
	if !s.Loaded || l.unlinked[s.ModuleID] {
		return 0
	}
	return l.Modules[s.ModuleID].BaseAddress + s.Address
}

// at returns the hit for an offset from the start of a section. It may lie past the end, in no section.
func (l *layout) at(section int32, offset uint64) hit {
	h := hit{Place: reader.Place{SectionID: format.None}, address: l.start(section) + offset}
	if s := &l.Sections[section]; offset < uint64(s.Size+s.Zerofill) {
		h.Place = reader.Place{SectionID: section, Offset: int64(offset)}
	}
	return h
}

// find returns the hit for an address, which may be in no section. It fails if the address is ambiguous.
func (l *layout) find(in scope, address uint64) (hit, *InputError) {
	var hits []hit
	for _, id := range in.sections {
		h := l.at(id, address-l.start(id))
		if h.SectionID != format.None && (l.Sections[id].Loaded || in.named) {
			hits = append(hits, h)
		}
	}
	if len(hits) == 0 {
		return hit{Place: reader.Place{SectionID: format.None}, address: address}, nil
	}
	return hits[0], l.ambiguity(hits)
}

// ambiguity returns an error unless the first of some hits is the one that is meant.
// Within a linked module it is; in an unlinked one, only if its section outranks the others.
func (l *layout) ambiguity(hits []hit) *InputError {
	best := hits[0].SectionID
	var modules, sections []string
	for _, h := range hits {
		s := &l.Sections[h.SectionID]
		tied := l.unlinked[s.ModuleID] && l.rank(h.SectionID) == l.rank(best)
		if h.SectionID == best || tied || s.ModuleID != l.Sections[best].ModuleID {
			modules = append(modules, cmp.Or(l.members[h.SectionID], l.moduleNames[s.ModuleID]))
			sections = append(sections, s.Name)
		}
	}
	modules = distinct(modules)
	switch {
	case len(modules) > 1:
		return &InputError{Modules: modules}
	case len(sections) > 1:
		return &InputError{Sections: distinct(sections)}
	}
	return nil
}

// distinct returns names without repeats, in the order of their first mention.
func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
