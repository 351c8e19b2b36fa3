package attribute

import (
	"path"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// extentEvidence has the evidence for an extent by its rank.
var extentEvidence = []format.Evidence{
	format.EvidenceNeighbours, format.EvidenceDWARF, format.EvidenceContribution, format.EvidenceMap,
}

func extentSpan(lo, hi uint64, unit int32, evidence format.Evidence) interval.Span {
	return interval.Span{Lo: lo, Hi: hi, Rank: int32(slices.Index(extentEvidence, evidence)), ID: unit}
}

// unitOf returns the draft's unit for one of debug info, or none if that is only a batch.
func (m *module) unitOf(u *debuginfo.Unit) int32 {
	if u.Source == "" && u.Object == "" {
		return none
	}
	unit := format.Unit{ModuleID: m.id, Source: u.Source, Object: u.Object, Archive: u.Archive, Language: u.Language}
	if m.bin.Library {
		unit.Archive = m.bin.Name
	}
	return m.units.ID(unit)
}

// findExtents works out which unit each stretch of bytes came from, as far as that is recorded.
func (m *module) findExtents() {
	var spans []interval.Span
	members := map[string]int32{}
	for _, s := range m.sources {
		if s.unit == none {
			continue
		}
		members[s.Object] = s.unit
		evidence, code := format.EvidenceContribution, s.Evidence == format.EvidenceDWARF
		if code {
			evidence = format.EvidenceDWARF
		}
		for _, e := range s.Extents {
			if pos, room := m.layout.place(m.layout.sectionFor(e.Lo, code), e.Lo); room > 0 && e.Lo < e.Hi {
				spans = append(spans, extentSpan(pos, pos+min(room, e.Hi-e.Lo), s.unit, evidence))
			}
		}
	}
	for _, s := range m.layout.sections {
		if s.Member == "" {
			continue
		}
		if _, ok := members[s.Member]; !ok {
			members[s.Member] = m.units.ID(format.Unit{ModuleID: m.id, Object: s.Member, Archive: m.bin.Name})
		}
		spans = append(spans, extentSpan(s.pos, s.end(), members[s.Member], format.EvidenceContribution))
	}
	m.extents = interval.Flatten(nil, spans)
}

// unitAt returns the unit that a position came from, or none.
func (m *module) unitAt(pos uint64) int32 {
	if span, ok := interval.At(m.extents, pos); ok {
		return span.ID
	}
	return none
}

// fileUnits finds the unit for the file name that a symbol table gives a local symbol.
type fileUnits struct {
	*module
	byBase map[string]int32 // none where several units have a base name
}

func (m *module) newFileUnits() fileUnits {
	f := fileUnits{m, map[string]int32{}}
	for _, s := range m.sources {
		if s.unit == none {
			continue
		}
		for _, name := range []string{srcpath.Base(s.Source), srcpath.Base(s.Object)} {
			if other, ok := f.byBase[name]; !ok {
				f.byBase[name] = s.unit
			} else if other != s.unit {
				f.byBase[name] = none
			}
		}
	}
	return f
}

var sourceExtensions = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".m", ".mm", ".s", ".asm", ".rs", ".go", ".zig", ".d", ".f", ".f90", ".swift"}

func (f fileUnits) find(file string) int32 {
	if file == "" || file == "<artificial>" {
		return none
	}
	file = srcpath.Clean(file)
	if unit, ok := f.byBase[srcpath.Base(file)]; ok {
		return unit
	}
	if slices.Contains(sourceExtensions, strings.ToLower(path.Ext(file))) {
		return f.units.ID(format.Unit{ModuleID: f.id, Source: file})
	}
	return f.units.ID(format.Unit{ModuleID: f.id, Object: file})
}
