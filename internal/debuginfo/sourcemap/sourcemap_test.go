package sourcemap

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/binary/wasm"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/testing/testenv"
)

const sample = `{"version": 3, "sourceRoot": "lib/", "sources": ["a.c", null, "file:///usr/include/b%20c.h"], "mappings": "gBAAA,CAgBC,E,GEDAA,CGAA"}`

func TestParse(t *testing.T) {
	for name, text := range map[string]string{
		"plain":             sample,
		"byte order mark":   "\ufeff" + sample,
		"guarded":           ")]}'\n" + sample,
		"padded":            "\r\n " + sample + "\r\n",
		"with a final line": strings.Replace(sample, `CGAA"`, `CGAA;"`, 1),
	} {
		m, err := Parse([]byte(text))
		testenv.Must(t, err)
		testenv.Equal(t, name, m.sources, []string{"lib/a.c", "", "/usr/include/b c.h", ""})
		// In Base64 VLQ, "gB" is 16, "C" is 1, "E" is 2, "G" is 3 and "D" is -1.
		if want := []mapping{{16, 0, 1}, {17, 0, 17}, {19, debuginfo.None, 0}, {22, 2, 16}, {23, 3, 0}}; !slices.Equal(m.mappings, want) {
			t.Errorf("%s: got %v", name, m.mappings)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		sample[:40]:                                "damaged source map",
		`{"version": 2, "mappings": ""}`:           "version 2",
		`{"version": 3, "sections": []}`:           "index of other source maps",
		`{"version": 3, "mappings": "A;A"}`:        "of a script",
		`{"version": 3, "mappings": "A,g"}`:        "mapping 2 has a malformed number",
		`{"version": 3, "mappings": "gggggggggA"}`: "malformed number",
		`{"version": 3, "mappings": "AA"}`:         "wrong number of fields",
		`{"version": 3, "mappings": "AAAAAA"}`:     "wrong number of fields",
		`{"version": 3, "sources": ["a.c"], "sourcesContent": ["int a;"], "mappings": "AACA"}`: "past the end",
		`{"name": "app"}`:                       ErrNotSourceMap.Error(),
		"    Addr      Off     Size Out     In": ErrNotSourceMap.Error(), // the map of wasm-ld
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	modules, err := wasm.Open(testenv.ReadFixture(f, "wasm/stripped.wasm"))
	testenv.Must(f, err)
	f.Add([]byte(sample))
	f.Add([]byte(`{"version": 3, "sources": ["a.c"], "mappings": "wIAAA,CACA,CACA"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(data)
		if err != nil {
			return
		}
		read, err := m.Reader(modules[0])
		if _, isMisfit := errors.AsType[*MisfitError](err); isMisfit {
			return
		}
		units, err := read(&debuginfo.Job{})
		testenv.Must(t, err)
		for _, run := range units[0].Runs {
			if int(run.Path) >= len(units[0].Paths) {
				t.Fatalf("path %d does not exist", run.Path)
			}
		}
	})
}
