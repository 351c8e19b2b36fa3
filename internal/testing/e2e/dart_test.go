package e2e

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
)

// compileDart compiles a program of testdata/dart, and returns its path without an extension.
func compileDart(t *testing.T, dir, program string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "dart"), "--suppress-analytics", "compile", "aot-snapshot",
		"--packages=package_config.json", "bin/"+program+".dart", "-o", program+".aot",
		"--extra-gen-snapshot-options=--write-v8-snapshot-profile-to="+program+".json")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir)
	testenv.Output(t, cmd)
	return filepath.Join(dir, program)
}

func sumOfSelfSizes(t *testing.T, path string) (sum int64) {
	t.Helper()
	var doc struct {
		Snapshot struct {
			Meta struct {
				NodeFields []string `json:"node_fields"`
			}
		}
		Nodes []int64
	}
	testenv.Must(t, json.Unmarshal(testenv.ReadFile(t, path), &doc))
	fields := doc.Snapshot.Meta.NodeFields
	for node := range slices.Chunk(doc.Nodes, len(fields)) {
		sum += node[slices.Index(fields, "self_size")]
	}
	return sum
}

func TestDart(t *testing.T) {
	testenv.Linux(t)
	t.Parallel()
	const stringSize = 120_000
	dir, words, random := t.TempDir(), make([]byte, stringSize), rand.New(rand.NewPCG(1, 1))
	for i := range words {
		words[i] = 'a' + byte(random.IntN(26))
	}
	testenv.Must(t, os.CopyFS(dir, os.DirFS(testenv.Fixture(t, "dart"))))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "packages/dictionary/lib/words.dart"), []byte("const words = '"+string(words)+"';"), 0o666))
	before, after := compileDart(t, dir, "shop"), compileDart(t, dir, "spelling_shop")
	open := func(path string) *query.Profile {
		p, err := extract.Files(t.Context(), []string{path}, extract.Options{})
		testenv.Must(t, err)
		testenv.Must(t, p.Validate())
		return query.New(p)
	}
	top := func(p *query.Profile, by query.Dimension, selectors ...string) *query.TopResult {
		result, err := p.Top(t.Context(), query.TopOptions{By: by, Selection: query.Selection{Subtrees: selectors}})
		testenv.Must(t, err)
		return result
	}
	p := open(after + ".json")

	var sum int64
	for _, row := range top(p, query.ByPackage).Rows {
		sum += row.Bytes
	}
	if want := sumOfSelfSizes(t, after+".json"); sum != want {
		t.Errorf("the packages add up to %d bytes, want %d", sum, want)
	}
	if size := top(p, query.ByPackage, "package:dictionary").Total; size < stringSize || size > stringSize+1000 {
		t.Errorf("the package with the string has %d bytes", size)
	}
	change, err := query.Diff(t.Context(), open(before+".json"), p, query.DiffOptions{By: query.ByPackage})
	testenv.Must(t, err)
	if row := change.Rows[0]; row.Name != "package:dictionary" || row.Delta() < stringSize {
		t.Errorf("the largest change is %+v", row)
	}
	why, err := p.Why(t.Context(), "package:dictionary", query.WhyOptions{})
	testenv.Must(t, err)
	if first := why.Paths[0][0]; first.Name != "main" || first.Kind != "entry" || why.RetainedBytes < stringSize {
		t.Errorf("it retains %d bytes, through %v", why.RetainedBytes, why.Paths[0])
	}

	// Without debug info, the symbols tell only a function's class.
	testenv.Run(t, "objcopy", "--strip-debug", after+".aot", after+".symbols")
	for _, row := range top(open(after+".symbols"), query.ByPackage).Rows {
		if !strings.HasPrefix(row.Name, "[") {
			t.Errorf("without debug info, there is a package %s", row.Name)
		}
	}

	for _, p := range []*query.Profile{p, open(after + ".aot")} {
		var packages []string
		for _, row := range top(p, query.ByPackage).Rows {
			packages = append(packages, row.Name)
			if !strings.HasPrefix(row.Name, "[") && !strings.Contains(row.Name, ":") && row.Name != "spelling_shop.dart" {
				t.Errorf("%s: %s is not a Dart package", p.Name, row.Name)
			}
		}
		if !slices.Contains(packages, "package:prices") || !slices.Contains(packages, "dart:core") {
			t.Errorf("%s has the packages %q", p.Name, packages)
		}
		if own := top(p, query.ByDependency, "dependency:your code").Total; own > 2000 {
			t.Errorf("%s: the program's one function has %d bytes", p.Name, own)
		}
		if top(p, query.BySymbol, "stub CallToRuntime").Total == 0 {
			t.Errorf("%s has no stub", p.Name)
		}
		for _, by := range []query.Dimension{query.ByPackage, query.ByFile, query.ByScope, query.BySymbol} {
			for _, row := range top(p, by, "package:prices").Rows {
				if got := top(p, by, row.Name).Total; got < row.Bytes {
					t.Errorf("%s: as a selector, the %s %s takes %d of its %d bytes", p.Name, by, row.Name, got, row.Bytes)
				}
			}
		}
	}
}
