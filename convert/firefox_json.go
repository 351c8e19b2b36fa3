package convert

import (
	"bufio"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/escape"
)

func (f *firefox) encode(w *bufio.Writer) error {
	e := encoder{w}
	head, err := json.Marshal(map[string]any{"meta": f.meta(), "libs": f.libs()})
	if err != nil {
		return err
	}
	e.raw(string(escape.AppendJSON(nil, head[:len(head)-1])))
	e.raw(`,"shared":{"sourceLocationTable":{"length":0,"source":[],"line":[],"column":[]}`)
	f.encodeFrames(e)
	f.encodeFuncs(e)
	f.encodeSymbols(e)
	f.encodeSources(e)
	// Last, because the other tables add to it.
	e.column("stringArray", len(f.strings.Values), func(b []byte, i int) []byte { return appendJSONString(b, f.strings.Values[i]) })
	e.raw(`},"threads":[{`)
	f.encodeThread(e)
	e.raw("}]}\n")
	return nil
}

func (f *firefox) meta() map[string]any {
	return map[string]any{
		"version":                    36,
		"preprocessedProfileVersion": 70,
		"product":                    f.title(),
		"interval":                   1,
		"startTime":                  0,
		"profilingStartTime":         0,
		"profilingEndTime":           max(f.end, 1),
		"processType":                0,
		"stackwalk":                  0,
		"symbolicated":               true,
		"symbolicationNotSupported":  true,
		"usesOnlyOneStackType":       true,
		"sourceCodeIsNotOnSearchfox": true,
		"sampleUnits":                map[string]string{"time": "bytes", "eventDelay": "ms", "threadCPUDelta": "ns"},
		"markerSchema":               []any{},
		"categories":                 f.categories,
	}
}

func (f *firefox) libs() []map[string]any {
	// samply resolves a relative path from wherever it was started.
	local := func(path string) string {
		if path = f.mapPath(path); path != "" {
			if abs, err := filepath.Abs(path); err == nil {
				return abs
			}
		}
		return path
	}
	libs := []map[string]any{}
	for _, m := range f.profile.Modules {
		var codeID any
		if m.CodeID != "" {
			codeID = m.CodeID
		}
		libs = append(libs, map[string]any{
			"name": m.Name, "path": local(m.Path), "arch": m.Arch, "codeId": codeID, "breakpadId": m.DebugID,
			"debugName": cmp.Or(m.DebugName, m.Name), "debugPath": local(cmp.Or(m.DebugPath, m.Path)),
		})
	}
	return libs
}

func (f *firefox) encodeFrames(e encoder) {
	t := &f.frames
	n := len(t.fn)
	e.table("stackTable", n)
	e.numbers("frame", n, func(i int) int64 { return int64(i) })
	e.numbers("prefixOffset", n, func(i int) int64 {
		if t.parent[i] == format.None {
			return 0
		}
		return int64(i) - int64(t.parent[i])
	})
	e.raw("}")

	e.table("frameTable", n)
	e.ids("func", t.fn)
	e.ids("address", t.address)
	e.ids("lib", t.lib)
	e.ids("inlineDepth", t.depth)
	e.ids("category", t.category)
	e.nullable("nativeSymbol", n, format.None, func(i int) int32 { return t.symbol[i] })
	e.nullable("line", n, 0, func(i int) int32 { return t.line[i] })
	e.constants(n, "0", "subcategory", "innerWindowID")
	e.constants(n, "null", "column", "originalLocation")
	e.raw("}")
}

func (f *firefox) encodeFuncs(e encoder) {
	funcs := f.funcs.Values
	n := len(funcs)
	e.table("funcTable", n)
	e.numbers("name", n, func(i int) int64 { return int64(funcs[i].name) })
	e.numbers("resource", n, func(i int) int64 { return int64(funcs[i].lib) })
	e.nullable("source", n, format.None, func(i int) int32 { return funcs[i].source })
	e.constants(n, "false", "isJS", "relevantForJS")
	e.constants(n, "null", "lineNumber", "columnNumber", "originalLocation")
	e.raw("}")

	modules := f.profile.Modules
	e.table("resourceTable", len(modules))
	e.numbers("name", len(modules), func(i int) int64 { return int64(f.strings.id(modules[i].Name)) })
	e.constants(len(modules), "1", "type")
	e.constants(len(modules), "null", "host")
	e.raw("}")
}

func (f *firefox) encodeSymbols(e encoder) {
	p, ids := f.profile, f.symbols.Values
	section := func(i int) *format.Section { return &p.Sections[p.Symbols.SectionID[ids[i]]] }
	e.table("nativeSymbols", len(ids))
	e.numbers("libIndex", len(ids), func(i int) int64 { return int64(section(i).ModuleID) })
	e.numbers("address", len(ids), func(i int) int64 { return int64(section(i).Address) + p.Symbols.Start[ids[i]] })
	e.numbers("functionSize", len(ids), func(i int) int64 { return p.Symbols.Size[ids[i]] })
	e.numbers("name", len(ids), func(i int) int64 {
		return int64(f.strings.id(p.Text(p.Functions.NameID[p.Symbols.FunctionID[ids[i]]])))
	})
	e.raw("}")
}

func (f *firefox) encodeSources(e encoder) {
	sources := f.files.Values
	n := len(sources)
	hasLines := make([]bool, n)
	for i, line := range f.frames.line {
		if source := f.funcs.Values[f.frames.fn[i]].source; line != 0 && source != format.None {
			hasLines[source] = true
		}
	}
	f.sources.wanted = nil
	names, texts := make([]int32, n), make([]string, n)
	for i, source := range sources {
		// samply only reads from where the debug info points, so a file that has moved is embedded too.
		name := f.mapPath(source.path)
		moved := name != source.path
		if hasLines[i] && (f.opts.EmbedSources || moved) {
			texts[i] = f.sources.text(name)
		}
		if !moved && texts[i] == "" {
			name = source.samplyName()
		}
		names[i] = f.strings.id(name)
	}
	e.table("sources", n)
	e.ids("filename", names)
	e.constants(n, "1", "startLine", "startColumn")
	e.constants(n, "null", "id", "sourceMapURL")
	e.column("content", n, func(b []byte, i int) []byte {
		if texts[i] == "" {
			return append(b, "null"...)
		}
		return appendJSONString(b, texts[i])
	})
	e.raw("}")
}

func (f *firefox) encodeThread(e encoder) {
	name := string(appendJSONString(nil, f.title()))
	e.raw(`"name":` + name + `,"processName":` + name + `,"processType":"default","isMainThread":true,"pid":"0","tid":0,` +
		`"processStartupTime":0,"processShutdownTime":null,"registerTime":0,"unregisterTime":null,"pausedRanges":[],` +
		`"markers":{"length":0,"data":[],"name":[],"startTime":[],"endTime":[],"phase":[],"category":[]}`)
	s := &f.samples
	n := len(s.stack)
	e.table("samples", n)
	e.raw(`,"weightType":"bytes"`)
	e.ids("stack", s.stack)
	e.numbers("weight", n, func(i int) int64 { return s.weights[i] })
	e.numbers("timeDeltas", n, func(i int) int64 {
		if i == 0 {
			return s.time[0]
		}
		return s.time[i] - s.time[i-1]
	})
	e.raw("}")
}

// encoder writes JSON members, each after a comma, whose values are long arrays.
// encoding/json would hold them all in memory, and take several times as long.
type encoder struct{ w *bufio.Writer }

func (e encoder) raw(text string) { _, _ = e.w.WriteString(text) }

// table opens an object of columns, which the caller closes.
func (e encoder) table(name string, length int) {
	e.raw(`,"` + name + `":{"length":` + strconv.Itoa(length))
}

func (e encoder) column(name string, n int, value func(b []byte, i int) []byte) {
	b := append(make([]byte, 0, 1<<13), `,"`+name+`":[`...)
	for i := range n {
		if i > 0 {
			b = append(b, ',')
		}
		if b = value(b, i); len(b) > 1<<12 {
			if _, err := e.w.Write(b); err != nil {
				return
			}
			b = b[:0]
		}
	}
	e.raw(string(b) + "]")
}

func (e encoder) numbers(name string, n int, value func(i int) int64) {
	e.column(name, n, func(b []byte, i int) []byte { return strconv.AppendInt(b, value(i), 10) })
}

func (e encoder) ids(name string, ids []int32) {
	e.column(name, len(ids), func(b []byte, i int) []byte { return strconv.AppendInt(b, int64(ids[i]), 10) })
}

func (e encoder) nullable(name string, n int, null int32, value func(i int) int32) {
	e.column(name, n, func(b []byte, i int) []byte {
		if v := value(i); v != null {
			return strconv.AppendInt(b, int64(v), 10)
		}
		return append(b, "null"...)
	})
}

func (e encoder) constants(n int, value string, names ...string) {
	const run = 1024
	values := strings.Repeat(","+value, min(n, run))
	for _, name := range names {
		e.raw(`,"` + name + `":[`)
		for i, skip := 0, 1; i < n; i, skip = i+run, 0 {
			e.raw(values[skip : min(n-i, run)*(len(value)+1)])
		}
		e.raw("]")
	}
}

// appendJSONString leaves the angle brackets of templates alone, where
// json.Marshal would make six bytes of each.
func appendJSONString(b []byte, s string) []byte {
	b = append(slices.Grow(b, len(s)+2), '"')
	first, start, plain := len(b), 0, true
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			plain = plain && c <= '~'
			continue
		}
		b, start = append(b, s[start:i]...), i+1
		if short := strings.IndexByte("\"\\\n\t", c); short >= 0 {
			b = append(b, '\\', `"\nt`[short])
		} else {
			b = append(b, '\\', 'u', '0', '0', '0'+c>>4, "0123456789abcdef"[c&15])
		}
	}
	if b = append(b, s[start:]...); !plain {
		b = escape.AppendJSON(b[:first], slices.Clone(b[first:])) // invalid UTF-8 becomes U+FFFD
	}
	return append(b, '"')
}
