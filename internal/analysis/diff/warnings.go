package diff

import (
	"fmt"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/humanize"
)

// Warnings returns a sentence for each way in which two builds were shipped or extracted
// differently, so that their diff shows more than the program's change. It reads only the modules and sections.
func Warnings(before, after *format.Profile, domain format.Domain) []string {
	old, current := extrasOf(before), extrasOf(after)
	matches := MatchModules(before, after)
	var fuller, stripped, described [2]mismatch // for the old build and the new one
	binaries := 0
	for _, name := range group.ModuleNames(before) {
		sides := [2]extras{old[name], current[matches[name]]}
		if !sides[0].isBinary || !sides[1].isBinary {
			continue
		}
		binaries++
		for b, own := range sides {
			switch other := sides[1-b]; {
			case own.isMostlyStrippedIn(other):
				stripped[1-b].add(name, own.removable-other.removable)
			case own.debug > 0 && other.debug == 0:
				fuller[b].add(name, own.debug)
			case own.hadDebugInfo && !other.hadDebugInfo && other.debug == 0:
				described[b].add(name, 0)
			}
		}
	}

	var warnings []string
	ages := [2]string{"old", "new"}
	for b, age := range ages {
		other := ages[1-b]
		if m := stripped[b]; m.count > 0 {
			warnings = append(warnings, fmt.Sprintf("The %s build is stripped and the %s one is not%s. %s", age, other, m.where(binaries), m.effect("symbols and debug info", domain)))
		}
		if m := fuller[b]; m.count > 0 {
			warnings = append(warnings, fmt.Sprintf("The %s build is stripped of debug info and the %s one is not%s. %s", other, age, m.where(binaries), m.effect("debug info", domain)))
		}
		if m := described[b]; m.count > 0 {
			warnings = append(warnings, fmt.Sprintf("Debug info was found only for the %s build%s, so the same bytes may have other names in each.", age, m.where(binaries)))
		}
	}
	return warnings
}

// extras is what a module has for debuggers.
type extras struct {
	isBinary     bool
	size         int64 // of the whole module
	removable    int64 // what strip would remove
	debug        int64 // the debug sections among that
	hadDebugInfo bool  // whether it was extracted with debug info from another file
}

func extrasOf(p *format.Profile) map[string]extras {
	modules := make([]extras, len(p.Modules))
	for i := range p.Sections {
		s := &p.Sections[i]
		removable := s.Size - s.StrippedSize.Or(s.Size)
		modules[s.ModuleID].removable += removable
		if s.Kind == format.SectionDebug && removable > maxDebugLink {
			modules[s.ModuleID].debug += removable
		}
	}
	byName := make(map[string]extras, len(modules))
	for id, name := range group.ModuleNames(p) {
		m, e := &p.Modules[id], modules[id]
		e.isBinary, e.size, e.hadDebugInfo = m.IsBinary(), m.FileSize, m.DebugPath != ""
		byName[name] = e
	}
	return byName
}

// maxDebugLink is the size up to which a debug section may only name another file, as .gnu_debuglink does.
const maxDebugLink = 128

// isMostlyStrippedIn reports whether a module has symbols or debug info worth noting, and the other next to none.
func (e extras) isMostlyStrippedIn(other extras) bool {
	return 100*e.removable >= e.size && 200*other.removable < other.size && e.removable > 4*other.removable
}

// A mismatch is the modules that differ in one way.
type mismatch struct {
	count int
	first string
	bytes int64
}

func (m *mismatch) add(module string, bytes int64) {
	if m.count == 0 {
		m.first = module
	}
	m.count++
	m.bytes += bytes
}

// where names the modules, unless they are all of the binaries.
func (m *mismatch) where(binaries int) string {
	switch m.count {
	case binaries:
		return ""
	case 1:
		return " (" + m.first + ")"
	}
	return fmt.Sprintf(" (%s and %d more)", m.first, m.count-1)
}

func (m *mismatch) effect(what string, domain format.Domain) string {
	const names = "The same bytes may have other names in each."
	if domain != format.DomainFile && domain != format.DomainCompressed {
		return names
	}
	return fmt.Sprintf("That is %s of %s, which the domain stripped leaves out. %s", humanize.Size(m.bytes), what, names)
}
