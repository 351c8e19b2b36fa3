package explain

import (
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
)

// The rows that are named in several places.
const (
	codeRow       = "code"
	unwindRow     = "unwind tables"
	otherFilesRow = "files that are not binaries"
)

// contents divides the bytes into code, data and each kind of metadata, by whole sections.
func (a *analysis) contents() Finding {
	bySection := make([]int64, len(a.Sections))
	for i, n := range a.bytes {
		bySection[a.Ranges.SectionID[i]] += n
	}
	byName := map[string]int64{}
	inPayload := a.payloadSections()
	for id, n := range bySection {
		s := &a.Sections[id]
		switch {
		case a.Modules[s.ModuleID].Format == format.FormatFile:
			byName[otherFilesRow] += n
		case inPayload[sectionKey{s.ModuleID, s.Name}]:
			byName["payload"] += n
		default:
			byName[contentOf(s)] += n
		}
	}
	f := Finding{Topic: Contents, Title: "By kind of content", Details: Details{By: group.Section}}.withRows(rowsOf(byName))
	adviceOfRow := map[string]string{codeRow: a.main.codeAdvice(), unwindRow: a.main.unwindAdvice()}
	var settings []string
	for i := range f.Rows {
		if setting := adviceOfRow[f.Rows[i].Name]; setting != "" {
			f.Rows[i].Advice = setting
			settings = append(settings, setting)
		}
	}
	f.Advice = strings.Join(settings, "; ")
	return f
}

func contentOf(s *format.Section) string {
	switch s.Kind {
	case format.SectionCode:
		return codeRow
	case format.SectionData:
		return "data"
	case format.SectionUnwind:
		return unwindRow
	case format.SectionRelocations:
		return "relocations"
	case format.SectionSymbols:
		return "imports and exports"
	}
	if strings.HasSuffix(s.Name, "gopclntab") {
		return "Go's function table"
	}
	return "other metadata, headers and padding"
}
