package convert

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/parquet-go/parquet-go"

	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/reader"
)

func TestIsOutputKnowsEachFormat(t *testing.T) {
	p := profiletest.Small()
	for f := range Format(len(formats)) {
		for _, o := range []Options{{}, {MaxDepth: 1}, {ByScope: true, MinBytes: 100}, {Base: p}, {Base: extracted(t, testenv.Fixture(t, "portable/inline.exe"))}} {
			if f == Folded && o.Base != nil && o.Base != p {
				continue // most of its lines are about the other binary
			}
			o.Format = f
			path, _ := writeFile(t, p, o)
			for as := range Format(len(formats)) {
				if got := IsOutput(path, as, p); got != (as == f) {
					t.Errorf("%s output, with a depth of %d and a base (%t), is %s output: %t", f, o.MaxDepth, o.Base != nil, as, got)
				}
			}
		}
	}
}

func TestIsOutputKnowsTheFirstRelease(t *testing.T) {
	p, err := reader.Read(testenv.Fixture(t, "v1/app.binsize"))
	check(t, err)
	for f := range Format(len(formats)) {
		if !IsOutput("testdata/v1/app"+f.Extension(), f, p) {
			t.Errorf("%s output is not recognised", f)
		}
	}
}

func TestIsOutputRefusesOtherToolsFiles(t *testing.T) {
	p := profiletest.Small()

	// Another tool has read our output and written it again, perhaps after editing it.
	ours, _ := converted(t, p, Options{})
	var tree any
	check(t, json.Unmarshal(ours, &tree))
	firefox, err := json.Marshal(tree)
	check(t, err)
	ours, _ = converted(t, p, Options{Format: Pprof})
	parsed, err := profile.ParseData(ours)
	check(t, err)
	var pprof, table bytes.Buffer
	check(t, parsed.Write(&pprof))
	ours, _ = converted(t, p, Options{Format: CSV})
	csv := bytes.ReplaceAll(ours, []byte(`"`), nil)
	check(t, parquet.Write(&table, []struct{ Module string }{{"app"}}))

	for _, c := range []struct {
		format  Format
		content string
	}{
		{Firefox, string(firefox)},
		{Firefox, `{"name": "binsize"}`},
		{Firefox, ""},
		{Pprof, pprof.String()},
		{Pprof, testenv.Gzipped("size bytes")},
		{CSV, string(csv)},
		{CSV, "module,size\n\"app\",3\n"},
		{Folded, "app 3\napp;main 12\napp;main;parse 40\n"},
		{Folded, "other;.text;main 12\n"},
		{Folded, "notes on app\n"},
		{Callgrind, "# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\n"},
		{Arrow, "ARROW1\x00\x00\xff\xff\xff\xff"},
		{Parquet, table.String()},
		{HTML, "<!doctype html>\n<title>Notes · binsize</title>"},
	} {
		path := filepath.Join(t.TempDir(), "app")
		check(t, os.WriteFile(path, []byte(c.content), 0o666))
		if IsOutput(path, c.format, p) {
			t.Errorf("%.60q passes for %s output", c.content, c.format)
		}
	}
}
