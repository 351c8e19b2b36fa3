//go:build unix

package report_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestChartHasReleasesOfWhichOnlyAnOldSummaryIsLeft(t *testing.T) {
	before := extracttest.Profile(t, testenv.Fixture(t, "elf/shapes-gcc-dwarf5"), attribute.Options{})
	after := extracttest.Profile(t, testenv.Fixture(t, "elf/shapes-clang-dwarf5"), attribute.Options{})
	before.Summary = slices.DeleteFunc(before.Summary, func(row format.SummaryRow) bool { return row.Dimension == "dependency" })
	old := profiletest.Write(t, before)
	tables, err := filepath.Glob(filepath.Join(old, "*.parquet"))
	testenv.Must(t, err)
	for _, table := range tables {
		if filepath.Base(table) != "summary.parquet" {
			testenv.Must(t, os.Remove(table))
		}
	}

	releases := []convert.Release{{Name: "1", Path: old}, {Name: "2", Path: profiletest.Write(t, after)}}
	html := string(testenv.ReadFile(t, writeReport(t, after, convert.Options{Releases: releases})))
	for text, want := range map[string]bool{`"by":"package"`: true, `"name":"Files"`: true, `"name":"Functions and data"`: false, `"name":"Dependencies"`: false} {
		testenv.Equal(t, "whether the report has "+text, strings.Contains(html, text), want)
	}
}
