package firefox

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/escape"
)

// sharedStart opens the object that holds the tables.
const sharedStart = `,"shared":{"sourceLocationTable":{"length":0,"source":[],"line":[],"column":[]}`

// Recognize reports whether a file that starts with head was written by [Write].
//
// The Firefox Profiler keeps any marker when a user edits and saves a profile,
// so this checks the order of the members, which no other producer shares.
func Recognize(head []byte) bool {
	before, _, found := bytes.Cut(head, []byte(sharedStart+`,"stackTable":{"length":`))
	return found && bytes.HasPrefix(before, []byte(`{"libs":[`)) &&
		bytes.Contains(before, []byte(`"time":"bytes"},"sourceCodeIsNotOnSearchfox":true,"stackwalk":0,`))
}

func (p *profile) encode(w *bufio.Writer) error {
	head, err := json.Marshal(map[string]any{"meta": p.meta(), "libs": p.libs()})
	if err != nil {
		return err
	}
	e := newEncoder(w)
	e.raw(string(escape.AppendJSON(nil, bytes.TrimSuffix(head, []byte("}")))))
	e.raw(sharedStart)
	p.encodeFrames(e)
	p.encodeFuncs(e)
	p.encodeResources(e)
	p.encodeSymbols(e)
	p.encodeSources(e)
	// The strings come last, because the other tables add to them.
	texts := p.strings.Values()
	e.column("stringArray", len(texts), func(b []byte, i int) []byte { return appendString(b, texts[i]) })
	e.raw(`},"threads":[{`)
	p.encodeThread(e)
	e.raw("}]}\n")
	return nil
}

func (p *profile) meta() map[string]any {
	return map[string]any{
		"version":                    36,
		"preprocessedProfileVersion": 70,
		"product":                    p.Title(),
		"interval":                   1,
		"startTime":                  0,
		"profilingStartTime":         0,
		"profilingEndTime":           max(p.endTime, 1),
		"processType":                0,
		"stackwalk":                  0,
		"symbolicated":               true,
		"symbolicationNotSupported":  true,
		"usesOnlyOneStackType":       true,
		"sourceCodeIsNotOnSearchfox": true,
		"sampleUnits":                map[string]string{"time": "bytes", "eventDelay": "ms", "threadCPUDelta": "ns"},
		"markerSchema":               []any{},
		"categories":                 p.categories(),
	}
}

func (p *profile) libs() []map[string]any {
	libs := []map[string]any{}
	for _, m := range p.Profile.Modules {
		var codeID any
		if m.CodeID != "" {
			codeID = m.CodeID
		}
		libs = append(libs, map[string]any{
			"name":       m.Name,
			"path":       p.absolutePath(m.Path),
			"arch":       m.Arch,
			"codeId":     codeID,
			"breakpadId": m.DebugID,
			"debugName":  cmp.Or(m.DebugName, m.Name),
			"debugPath":  p.absolutePath(cmp.Or(m.DebugPath, m.Path)),
		})
	}
	return libs
}

// absolutePath returns the local path of a file. It is absolute because samply may be started in another folder.
func (p *profile) absolutePath(path string) string {
	if path == "" {
		return ""
	}
	local := p.LocalPath(path)
	absolute, err := filepath.Abs(local)
	if err != nil {
		return local
	}
	return absolute
}

func (p *profile) encodeFrames(e encoder) {
	t := &p.frames
	n := int(t.len())
	e.beginTable("stackTable", n)
	e.numbers("frame", n, func(i int) int64 { return int64(i) })
	e.numbers("prefixOffset", n, func(i int) int64 {
		if t.parent[i] == format.None {
			return 0
		}
		return int64(i) - int64(t.parent[i])
	})
	e.endTable()

	e.beginTable("frameTable", n)
	e.ids("func", t.function)
	e.ids("address", t.address)
	e.ids("lib", t.lib)
	e.ids("inlineDepth", t.inlineDepth)
	e.ids("category", t.category)
	e.nullable("nativeSymbol", n, format.None, func(i int) int32 { return t.symbol[i] })
	e.nullable("line", n, 0, func(i int) int32 { return t.line[i] })
	e.constants(n, "0", "subcategory", "innerWindowID")
	e.constants(n, "null", "column", "originalLocation")
	e.endTable()
}

func (p *profile) encodeFuncs(e encoder) {
	funcs := p.funcs.Values()
	n := len(funcs)
	e.beginTable("funcTable", n)
	e.numbers("name", n, func(i int) int64 { return int64(funcs[i].name) })
	e.numbers("resource", n, func(i int) int64 { return int64(funcs[i].lib) })
	e.nullable("source", n, format.None, func(i int) int32 { return funcs[i].source })
	e.constants(n, "false", "isJS", "relevantForJS")
	e.constants(n, "null", "lineNumber", "columnNumber", "originalLocation")
	e.endTable()
}

// encodeResources writes one resource for each library, so the two share their ids.
func (p *profile) encodeResources(e encoder) {
	const libraryType = "1"
	modules := p.Profile.Modules
	n := len(modules)
	e.beginTable("resourceTable", n)
	e.ids("name", p.stringIDs(n, func(i int) string { return modules[i].Name }))
	e.constants(n, libraryType, "type")
	e.constants(n, "null", "host")
	e.endTable()
}

func (p *profile) encodeSymbols(e encoder) {
	ids, symbols := p.symbols.Values(), &p.Profile.Symbols
	section := func(i int) *format.Section { return &p.Profile.Sections[symbols.SectionID[ids[i]]] }
	n := len(ids)
	e.beginTable("nativeSymbols", n)
	e.numbers("libIndex", n, func(i int) int64 { return int64(section(i).ModuleID) })
	e.numbers("address", n, func(i int) int64 { return int64(section(i).Address) + symbols.Start[ids[i]] })
	e.numbers("functionSize", n, func(i int) int64 { return symbols.Size[ids[i]] })
	e.ids("name", p.stringIDs(n, func(i int) string {
		return p.Profile.Text(p.Profile.Functions.NameID[symbols.FunctionID[ids[i]]])
	}))
	e.endTable()
}

// stringIDs adds n texts to the strings, and returns their ids.
func (p *profile) stringIDs(n int, text func(i int) string) []int32 {
	ids := make([]int32, n)
	for i := range ids {
		ids[i] = p.strings.ID(text(i))
	}
	return ids
}

func (p *profile) encodeSources(e encoder) {
	lastLines := p.lastLines()
	n := len(lastLines)
	names, texts := make([]int32, n), make([]string, n)
	for i, s := range p.sources.Values() {
		name, text := p.describe(s, lastLines[i])
		names[i], texts[i] = p.strings.ID(name), text
	}
	e.beginTable("sources", n)
	e.ids("filename", names)
	e.constants(n, "1", "startLine", "startColumn")
	e.constants(n, "null", "id", "sourceMapURL")
	e.column("content", n, func(b []byte, i int) []byte {
		if texts[i] == "" {
			return append(b, "null"...)
		}
		return appendString(b, texts[i])
	})
	e.endTable()
}

func (p *profile) encodeThread(e encoder) {
	name := string(appendString(nil, p.Title()))
	e.raw(`"name":` + name + `,"processName":` + name + `,"processType":"default","isMainThread":true,"pid":"0","tid":0,` +
		`"processStartupTime":0,"processShutdownTime":null,"registerTime":0,"unregisterTime":null,"pausedRanges":[],` +
		`"markers":{"length":0,"data":[],"name":[],"startTime":[],"endTime":[],"phase":[],"category":[]}`)
	s := &p.samples
	n := len(s.stack)
	e.beginTable("samples", n)
	e.raw(`,"weightType":"bytes"`)
	e.ids("stack", s.stack)
	e.numbers("weight", n, func(i int) int64 { return s.weight[i] })
	e.numbers("timeDeltas", n, func(i int) int64 {
		if i == 0 {
			return s.time[0]
		}
		return s.time[i] - s.time[i-1]
	})
	e.endTable()
}
