package e2e

import (
	"encoding/csv"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// namedSizes returns "NAME FILE SIZE" for each line of CSV but the header and the rows in brackets.
func namedSizes(t *testing.T, text string, file, size int) (rows []string) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	testenv.Must(t, err)
	for _, r := range records {
		if !strings.HasPrefix(r[0], "[") && r[0] != "name" {
			rows = append(rows, r[0]+" "+strings.TrimPrefix(r[file], "NULL")+" "+r[size])
		}
	}
	return rows
}

// wantAmong checks that the recipe gave ten rows, each one of the command's, with the largest among them.
func wantAmong(t *testing.T, recipe, command []string) {
	t.Helper()
	sizes := func(rows []string) (sizes []string) {
		for _, row := range rows {
			sizes = append(sizes, row[strings.LastIndexByte(row, ' '):])
		}
		return sizes
	}
	if diff := cmp.Diff(sizes(command[:10]), sizes(recipe)); diff != "" {
		t.Error(diff)
	}
	for _, row := range recipe {
		if !slices.Contains(command, row) {
			t.Errorf("top has no row %s", row)
		}
	}
}

func TestRecipesAgreeWithTop(t *testing.T) {
	t.Chdir(t.TempDir())
	runLine(t, "binsize-extract -q -o app.binsize "+testenv.Fixture(t, "elf/wordcount"))
	top := func(flags, sizeColumn string) []string {
		out, _ := runLine(t, "binsize-query top app.binsize -n 0 -f csv "+flags)
		header, _, _ := strings.Cut(out, "\n")
		columns := strings.Split(header, ",")
		return namedSizes(t, out, slices.Index(columns, "file"), slices.Index(columns, sizeColumn))
	}
	symbols, inlined := top("--by symbol", "bytes"), top("--by function --sort inlined", "inlined_bytes")
	t.Run("DuckDB", func(t *testing.T) {
		dir, err := filepath.Abs("app.binsize")
		testenv.Must(t, err)
		recipes := testenv.Blocks(t, "docs/sql.md", "sql")
		wantAmong(t, namedSizes(t, testenv.DuckDB(t, dir, "-csv", recipes[1]), 1, 2), symbols)
		wantAmong(t, namedSizes(t, testenv.DuckDB(t, dir, "-csv", recipes[2]), 1, 2), inlined)
	})
	t.Run("pandas", func(t *testing.T) {
		out := testenv.Run(t, testenv.Python(t, "pandas", "pyarrow"), "-c", testenv.Blocks(t, "docs/sql.md", "python")[0])
		_, rows, _ := strings.Cut(out, "\n")
		wantAmong(t, namedSizes(t, rows, 1, 2), symbols)
	})
}
