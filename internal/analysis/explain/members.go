package explain

import (
	"cmp"
	"path"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
)

// members lists the largest modules, if there are several.
func (a *analysis) members() Finding {
	var rows []Row
	for _, r := range a.by(group.Module) {
		rows = append(rows, Row{Name: r.Name, Bytes: r.Bytes})
	}
	if len(rows) < 2 {
		return Finding{}
	}
	return Finding{Topic: Members, Title: "By file", Details: Details{By: group.Module}}.withRows(rows).folded(a.limit)
}

var payloadNames = map[string]string{
	format.PayloadZip:         "a zip file",
	format.PayloadTar:         "a tar file",
	format.PayloadPyInstaller: "PyInstaller's archive",
	format.PayloadDart:        "a Dart snapshot",
	format.PayloadBinary:      "another binary",
}

type sectionKey struct {
	module int32
	name   string
}

// payloadSections returns the sections that hold a payload.
func (a *analysis) payloadSections() map[sectionKey]bool {
	sections := map[sectionKey]bool{}
	for _, payload := range a.Payloads {
		if payload.Section != "" {
			sections[sectionKey{payload.ModuleID, payload.Section}] = true
		}
	}
	return sections
}

// payloads lists the data that was added to binaries after linking, each with its largest files.
func (a *analysis) payloads() Finding {
	if len(a.Payloads) == 0 {
		return Finding{}
	}
	payloadOf := a.payloadOfSections()
	symbolName := group.Namer(a.Profile, group.Symbol, group.Options{})
	files := make([]map[string]int64, len(a.Payloads))
	for i := range files {
		files[i] = map[string]int64{}
	}
	for i, n := range a.bytes {
		switch id := payloadOf[a.Ranges.SectionID[i]]; {
		case id == format.None:
		case a.Payloads[id].Folder != "":
			files[id][a.buildOf(i).Name] += n
		default:
			files[id][symbolName(i)] += n
		}
	}

	f := Finding{Topic: Payload, Title: "Added after linking", Details: Details{By: group.Symbol}}
	var rows []Row
	for id, payload := range a.Payloads {
		row := Row{Name: cmp.Or(payloadNames[payload.Kind], "data of an unknown kind") + " in " + a.Modules[payload.ModuleID].Name}
		for _, file := range rowsOf(files[id]) {
			row.Bytes += file.Bytes
			if !group.IsRemainder(file.Name) {
				row.Parts = append(row.Parts, file)
			}
		}
		row.Parts = first(row.Parts, a.limit)
		rows = append(rows, row)
		if selector := "section:" + payload.Section; payload.Section != "" && !slices.Contains(f.Details.Subtrees, selector) {
			f.Details.Subtrees = append(f.Details.Subtrees, selector)
		}
	}
	if slices.ContainsFunc(a.Payloads, func(p format.Payload) bool { return p.Folder != "" }) {
		f.Details = Details{By: group.Module}
	}
	return f.withRows(rows).folded(a.limit)
}

// payloadOfSections returns the index of the innermost payload that each section is part of, or None.
func (a *analysis) payloadOfSections() []int32 {
	bySection, byFolder := map[sectionKey]int32{}, map[string]int32{}
	for id, payload := range a.Payloads {
		if payload.Folder != "" {
			byFolder[path.Clean(payload.Folder)] = int32(id)
		} else {
			bySection[sectionKey{payload.ModuleID, payload.Section}] = int32(id)
		}
	}
	payloadOf := make([]int32, len(a.Sections))
	for i := range a.Sections {
		s := &a.Sections[i]
		id, found := bySection[sectionKey{s.ModuleID, s.Name}]
		for name := a.Modules[s.ModuleID].Name; !found && name != path.Dir(name); name = path.Dir(name) {
			id, found = byFolder[name]
		}
		payloadOf[i] = id
		if !found {
			payloadOf[i] = format.None
		}
	}
	return payloadOf
}
