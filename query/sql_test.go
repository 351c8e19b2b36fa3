package query_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/detail"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
	"github.com/binsize/binsize/writer"
)

// storedFixture returns the folder of a fixture's profile, and the open profile.
func storedFixture(t *testing.T, fixture string) (string, *query.Profile) {
	t.Helper()
	p := extracttest.Profile(t, testenv.Fixture(t, fixture), attribute.Options{})
	dir := filepath.Join(t.TempDir(), "it's.binsize")
	testenv.Must(t, writer.Write(dir, p))
	return dir, query.New(p)
}

func sqlText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// duckDB runs a query in an empty folder, with the macros of a profile.
func duckDB(t *testing.T, profile, sql string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "duckdb"), "-bail", "-init", filepath.Join(profile, "views.sql"), "-json", "-c", sql)
	cmd.Dir = t.TempDir()
	return cmd
}

// sqlSums runs a query whose columns are key and n, and adds up n by key.
func sqlSums(t *testing.T, profile, sql string) map[string]int64 {
	t.Helper()
	var rows []struct {
		Key string
		N   int64
	}
	testenv.Must(t, json.Unmarshal([]byte(testenv.Output(t, duckDB(t, profile, sql))), &rows))
	sums := map[string]int64{}
	for _, row := range rows {
		sums[row.Key] += row.N
	}
	return sums
}

func TestSQLGivesTheRowsOfTop(t *testing.T) {
	dir, p := storedFixture(t, "elf/mixed")
	var selects []string
	want := map[string]int64{}
	for _, by := range []query.Dimension{query.ByModule, query.BySection, query.ByFile, query.ByPackage, query.ByDependency, query.BySymbol, query.ByFunction, query.ByGeneric} {
		selects = append(selects, fmt.Sprintf("SELECT concat_ws('|', '%s', name, coalesce(file, '')) AS key, bytes AS n FROM top_of(%s, '%[1]s')", by, sqlText(dir)))
		top, err := p.Top(t.Context(), query.TopOptions{By: by})
		testenv.Must(t, err)
		for _, row := range top.Rows {
			if row.Bytes > 0 {
				want[fmt.Sprintf("%s|%s|%s", by, row.Name, row.File)] += row.Bytes
			}
			if by == query.ByDependency && !strings.HasPrefix(row.Name, "[") {
				want["column|"+row.Name] = row.Bytes
			}
		}
	}
	selects = append(selects, "SELECT 'column|' || dependency, size FROM bytes_of("+sqlText(dir)+") WHERE dependency IS NOT NULL")
	testenv.Equal(t, "rows", sqlSums(t, dir, strings.Join(selects, " UNION ALL ")), want)
}

func TestSQLTellsTheSlicesOfABinaryApart(t *testing.T) {
	dir, p := storedFixture(t, "macho/zoo-universal")
	top, err := p.Top(t.Context(), query.TopOptions{By: query.ByModule})
	testenv.Must(t, err)
	want := map[string]int64{}
	for _, row := range top.Rows {
		want[row.Name] = row.Bytes
	}
	testenv.Equal(t, "rows", sqlSums(t, dir, "SELECT name AS key, bytes AS n FROM top_of("+sqlText(dir)+", 'module')"), want)
}

func TestSQLTakesNoLossOfDetailForAChange(t *testing.T) {
	p := extracttest.Profile(t, testenv.Fixture(t, "elf/shapes-gcc-dwarf5"), attribute.Options{})
	full, reduced := profiletest.Write(t, p), profiletest.Write(t, detail.Reduce(p, format.DetailSymbols))
	diffOf := "FROM diff_of(" + sqlText(full) + ", " + sqlText(reduced)
	testenv.Equal(t, "by symbol", sqlSums(t, full, "SELECT 'rows' AS key, count(*) AS n "+diffOf+", 'symbol')"), map[string]int64{"rows": 0})
	if output, err := duckDB(t, full, diffOf+", 'function')").CombinedOutput(); err == nil || !strings.Contains(string(output), "has inlined calls") {
		t.Errorf("by function gave %s", output)
	}
}

func TestSQLGivesTheChangesOfDiff(t *testing.T) {
	oldDir, older := storedFixture(t, "elf/overloads-gcc")
	newDir, newer := storedFixture(t, "elf/overloads-clang")
	for _, by := range []query.Dimension{query.ByDependency, query.BySymbol, query.ByFunction} {
		result, err := query.Diff(t.Context(), older, newer, query.DiffOptions{By: by})
		testenv.Must(t, err)
		want := map[string]int64{}
		for _, row := range result.Rows {
			want[row.Name] += row.Delta()
			if want[row.Name] == 0 {
				delete(want, row.Name)
			}
		}
		sql := fmt.Sprintf("SELECT name AS key, delta AS n FROM diff_of(%s, %s, '%s')", sqlText(oldDir), sqlText(newDir), by)
		testenv.Equal(t, string(by), sqlSums(t, newDir, sql), want)
	}
}

func TestSQLPairsTheNamesThatDiffPairs(t *testing.T) {
	texts := []string{
		"f", "f.cold", "f.part.0", "f.isra.3.cold", "f.llvm.123456", "f.lto_priv.0", "f1", "f2", "g(int)", "g(int) [clone .cold]",
		"a::b::h0123456789abcdef", "a::b::hfedcba9876543210", "a[0123456789abcdef]::c", "a[fedcba9876543210]::c",
		"h()::{lambda(int)#1}::operator()", "h()::{lambda(int)#2}::operator()", "k<(lambda at a.cpp:1:2)>()", "k<(lambda at a.cpp:7:2)>()",
		"main.run.func1", "main.run.func2.1", "os.clone", "x.org/m/v2.F", "x.org/m/v3.F", `"text #1"`, `"text #2"`,
	}
	var values []string
	want := map[string]int64{}
	for _, text := range texts {
		values = append(values, "("+sqlText(text)+")")
		for _, other := range texts {
			if names.Stable(text) == names.Stable(other) {
				want[text+" = "+other] = 1
			}
		}
	}
	dir, _ := storedFixture(t, "elf/shapes-symbols")
	sql := "WITH t(name) AS (VALUES " + strings.Join(values, ", ") + ") " +
		"SELECT a.name || ' = ' || b.name AS key, 1 AS n FROM t a, t b WHERE stable_name(a.name) = stable_name(b.name)"
	testenv.Equal(t, "pairs", sqlSums(t, dir, sql), want)
}

func TestSQLReadsAProfileOfAnEarlierRelease(t *testing.T) {
	dir, _ := storedFixture(t, "elf/shapes-symbols")
	released := testenv.Fixture(t, "v1/app.binsize")
	p, err := query.Open(released)
	testenv.Must(t, err)
	defer p.Close()
	sizes, err := p.Sizes(t.Context())
	testenv.Must(t, err)
	got := sqlSums(t, dir, "SELECT coalesce(dependency, generic, 'neither') AS key, size AS n FROM bytes_of("+sqlText(released)+")")
	testenv.Equal(t, "bytes", got, map[string]int64{"neither": sizes.File})

	for sql, want := range map[string]string{
		"FROM top_of(" + sqlText(released) + ", 'dependency')": "has no dimension called dependency",
		"FROM top_of(" + sqlText(released) + ", 'generic')":    "has no generics",
		"FROM bytes": "Use bytes_of(PATH)",
	} {
		if output, err := duckDB(t, dir, sql).CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%s gave %s, want an error with %q", sql, output, want)
		}
	}
}
