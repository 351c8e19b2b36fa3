package archive_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/cli/querycmd"
	"github.com/binsize/binsize/internal/store/archive"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func history(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	testenv.Must(t, querycmd.Run(append([]string{"history", "--format", "csv"}, args...), nil, &out, io.Discard))
	return out.String()
}

// release has a main of 100+n bytes, after n%7 other functions, so that its ids differ between releases.
func release(n int) (p *format.Profile, total int) {
	var b profiletest.Builder
	b.Module(format.Module{Name: "app", Format: "elf", BaseAddress: 1 << 63})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode, Loaded: true})
	for i := range n % 7 {
		b.Bytes(1000, profiletest.Frame{Name: fmt.Sprintf("lib::f%d", i), Scope: "lib", Package: "lib"})
	}
	b.Bytes(int64(100+n), profiletest.Frame{Name: "main"})
	b.Fill(16, format.RangePadding)
	p = b.Profile()
	p.FillStrippedSizes()
	p.Summary = group.Summarize(p)
	return p, n%7*1000 + 100 + n + 16
}

// sums adds up one column of CSV lines by another, in the order of first appearance.
func sums(csv string, key, value int) (lines []string) {
	totals := map[string]int{}
	for line := range strings.Lines(csv) {
		if cells := strings.Split(strings.TrimSpace(line), ","); len(cells) > value {
			if n, err := strconv.Atoi(cells[value]); err == nil {
				lines, totals[cells[key]] = append(lines, cells[key]), totals[cells[key]]+n
			}
		}
	}
	lines = slices.Compact(lines)
	for i, name := range lines {
		lines[i] = fmt.Sprint(name, " ", totals[name])
	}
	return lines
}

func TestAHundredReleasesInEveryTool(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "sizes")
	var totals, mains []string
	for n := range 100 {
		p, total := release(n)
		_, err := archive.Add(dir, "app", fmt.Sprint("1.", n), false, p)
		testenv.Must(t, err)
		totals, mains = append(totals, fmt.Sprintf("1.%d %d", n, total)), append(mains, fmt.Sprintf("1.%d %d", n, 100+n))
	}
	// What a killed job leaves must not count.
	leftover := filepath.Join(dir, "product=app", ".binsize-stage-0", "new", "release=1.5")
	testenv.Must(t, os.CopyFS(leftover, os.DirFS(filepath.Join(dir, "product=app", "release=1.5"))))

	same := func(t *testing.T, want, got []string) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
	sorted := func(lines []string) []string { return slices.Sorted(slices.Values(lines)) }
	t.Run("history", func(t *testing.T) {
		same(t, totals, sums(history(t, dir), 1, 2))
		same(t, totals, sums(history(t, dir, "--by", "symbol", "-n", "2"), 1, 3))
		same(t, mains, sums(history(t, dir, "--subtree", "fn:main"), 1, 2))
	})
	t.Run("DuckDB", func(t *testing.T) {
		recipes := testenv.Blocks(t, "docs/archive.md", "sql")
		same(t, totals, sums(testenv.DuckDB(t, dir, "-csv", recipes[0]), 0, 1))
		same(t, mains, sums(testenv.DuckDB(t, dir, "-csv", recipes[1]), 0, 1))
		const count = "SELECT (SELECT count(*) FROM '*/*/modules.parquet'), count(*) FROM named_symbols WHERE name = 'main'"
		same(t, []string{"100 100"}, sums(testenv.DuckDB(t, dir, "-csv", count), 0, 1))
	})
	t.Run("pandas", func(t *testing.T) {
		out := testenv.RunIn(t, parent, testenv.Python(t, "pandas", "pyarrow"), "-c", testenv.Blocks(t, "docs/archive.md", "python")[0])
		first, second, _ := strings.Cut(out, "\n\n")
		same(t, sorted(totals), sorted(sums(first, 1, 2)))
		same(t, sorted(mains), sorted(sums(second, 1, 2)))
	})
	t.Run("Spark", func(t *testing.T) {
		if testing.Short() {
			t.Skip("Spark is slow to start")
		}
		testenv.Tool(t, "java")
		// Releases without the optional columns come first, where Spark would take the schema from.
		older := filepath.Join(dir, "product=aaa")
		copyVersionOne(t, older)
		defer os.RemoveAll(older)
		script, example := testenv.Path(t, "internal/store/archive/testdata/spark_check.py"), testenv.Path(t, "examples/growth_by_package.py")
		t.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
		t.Setenv("SPARK_LOCAL_HOSTNAME", "localhost")
		t.Setenv("SPARK_SUBMIT_OPTS", "-XX:TieredStopAtLevel=1")
		out := testenv.RunIn(t, parent, testenv.Python(t, "pyspark"), script, example, dir)
		if !strings.Contains(out, "\naaa,1.10,") {
			t.Error("the older releases are missing")
		}
		parts := strings.Split(regexp.MustCompile(`(?m)^aaa,.*\n`).ReplaceAllString(out, ""), "\n\n")
		same(t, totals, sums(parts[0], 1, 3))
		same(t, sorted(mains), sorted(sums(parts[1], 1, 2)))
		same(t, sorted(totals), sorted(sums(parts[2], 1, 2)))
		if want := "app,1.7,lib,0,-6000\n"; !strings.Contains(parts[0], want) {
			t.Errorf("no line %s", want)
		}
	})
	t.Run("only the summaries", func(t *testing.T) {
		files, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*.parquet"))
		for _, file := range files {
			if filepath.Base(file) != "summary.parquet" {
				testenv.Must(t, os.Remove(file))
			}
		}
		same(t, totals, sums(history(t, dir, "--by", "section"), 1, 3))
	})
}

// copyVersionOne copies releases that were stored before there were optional tables and columns.
func copyVersionOne(t *testing.T, productDir string) {
	t.Helper()
	testenv.Must(t, os.CopyFS(productDir, os.DirFS(testenv.Fixture(t, "v1/sizes/product=my%2Fapp"))))
}

func TestOlderAndNewerReleasesMix(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "sizes")
	copyVersionOne(t, filepath.Join(dir, "product=app"))
	older := sums(history(t, dir), 1, 2)
	p, total := release(3)
	_, err := archive.Add(dir, "app", "2.0", false, p)
	testenv.Must(t, err)
	newer := fmt.Sprint("2.0 ", total)
	want := append(slices.Clone(older), newer)

	t.Run("history", func(t *testing.T) {
		if diff := cmp.Diff(want, sums(history(t, dir, "--by", "package"), 1, 3)); diff != "" {
			t.Error(diff)
		}
		stripped := sums(history(t, dir, "--domain", "stripped"), 1, 2)
		if len(stripped) != len(want) || stripped[len(older)] != newer || stripped[0] == older[0] || strings.HasSuffix(stripped[0], " 0") {
			t.Errorf("the stripped sizes are %q, of %q", stripped, want)
		}
	})
	t.Run("DuckDB", func(t *testing.T) {
		query := "SELECT release, sum(size) FROM bytes GROUP BY release ORDER BY version_key(release)"
		if diff := cmp.Diff(want, sums(testenv.DuckDB(t, dir, "-csv", query), 0, 1)); diff != "" {
			t.Error(diff)
		}
		query = "SELECT release, stripped_bytes FROM releases WHERE stripped_bytes IS NOT NULL AND NOT EXISTS (FROM regions)"
		if diff := cmp.Diff([]string{newer}, sums(testenv.DuckDB(t, dir, "-csv", query), 0, 1)); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("pandas", func(t *testing.T) {
		script := testenv.Blocks(t, "docs/archive.md", "python")[0] + `
s = table("summary", "dimension", "stripped_bytes").dropna()
print(s[s["dimension"] == "section"].groupby(KEYS)["stripped_bytes"].sum().astype(int).to_csv())`
		parts := strings.Split(testenv.RunIn(t, parent, testenv.Python(t, "pandas", "pyarrow"), "-c", script), "\n\n")
		if got := sums(parts[0], 1, 2); len(got) != len(want) || !slices.Equal(sums(parts[2], 1, 2), []string{newer}) {
			t.Errorf("pandas printed %q", parts)
		}
	})
}
