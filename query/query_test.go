package query_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
)

// plainDimensions returns the dimensions that need no categories, regions or reference graph.
func plainDimensions() []query.Dimension {
	return slices.DeleteFunc(query.Dimensions(), func(d query.Dimension) bool {
		return d == query.ByCategory || d == query.ByRegion || d == query.ByReach
	})
}

func openStored(t *testing.T, tables *format.Profile) *query.Profile {
	t.Helper()
	p, err := query.Open(profiletest.Write(t, tables))
	testenv.Must(t, err)
	t.Cleanup(func() { p.Close() })
	return p
}

func mustTop(t *testing.T, p *query.Profile, opts query.TopOptions) *query.TopResult {
	t.Helper()
	result, err := p.Top(t.Context(), opts)
	testenv.Must(t, err)
	return result
}

// withSummary completes a profile as extraction does.
func withSummary(p *format.Profile) *format.Profile {
	p.FillStrippedSizes()
	p.Summary = group.Summarize(p)
	return p
}

// debugBuild has 100 bytes of code, and debug info of which 16 bytes are shared.
func debugBuild(debugBytes int64) *format.Profile {
	var b profiletest.Builder
	b.Module(format.Module{Name: "app", Format: "elf"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
	b.Unit(format.Unit{Source: "a.c"})
	b.Bytes(100, profiletest.Frame{Name: "a::f()", Scope: "a", Package: "a", Path: "a.c"})
	b.Section(format.Section{Name: ".debug_str", Kind: format.SectionDebug})
	b.UnitBytes(debugBytes - 16)
	b.Fill(16, format.RangeShared)
	return b.Profile()
}

// olderBuild is [debugBuild] as a release stored it that had no stripped sizes, and kept shared debug info apart.
func olderBuild(debugBytes int64) *format.Profile {
	p := debugBuild(debugBytes)
	for name, bytes := range map[string]int64{"a": 100, "[debug info]": debugBytes - 16, "[shared]": 16} {
		p.Summary = append(p.Summary, format.SummaryRow{Module: "app", Dimension: "package", Name: name, FileBytes: bytes})
	}
	return p
}

// Each query opens the stored profile anew, so it fails if it reads a column that it did not load.
func TestStoredProfileAnswersLikeOneInMemory(t *testing.T) {
	path := profiletest.Write(t, withSummary(profiletest.Random(1, 300)))
	inMemory := query.New(profiletest.Random(1, 300)) // with neither stripped sizes nor a full summary
	for _, d := range plainDimensions() {
		for _, s := range []query.Selection{{}, {Domain: format.DomainStripped}, {Inlined: true}, {Subtrees: []string{"pkg1"}}} {
			stored, err := query.Open(path)
			testenv.Must(t, err)
			opts := query.TopOptions{By: d, Selection: s}
			if diff := cmp.Diff(mustTop(t, inMemory, opts), mustTop(t, stored, opts)); diff != "" {
				t.Errorf("by %s with %+v:\n%s", d, s, diff)
			}
			testenv.Must(t, stored.Close())
		}
	}
}

func TestQueriesLeaveTheTablesAlone(t *testing.T) {
	tables := profiletest.Small()
	mustTop(t, query.New(tables), query.TopOptions{Selection: query.Selection{Exclude: []string{"geo"}}})
	if diff := cmp.Diff(profiletest.Small(), tables); diff != "" {
		t.Error(diff)
	}
}

func TestConcurrentQueries(t *testing.T) {
	tables := profiletest.Random(2, 300)
	shared := openStored(t, tables)
	var wg sync.WaitGroup
	for _, d := range plainDimensions() {
		opts := query.TopOptions{By: d, Selection: query.Selection{Subtrees: []string{"pkg2"}, Domain: format.DomainStripped}}
		want := mustTop(t, query.New(tables), opts)
		wg.Go(func() {
			if got, err := shared.Top(t.Context(), opts); err != nil || !cmp.Equal(got, want) {
				t.Errorf("by %s: got %+v, %v", d, got, err)
			}
		})
		wg.Go(func() {
			_, infoErr := shared.Info(t.Context())
			_, treeErr := shared.Tree(t.Context(), query.TreeOptions{Limit: 5})
			_, diffErr := query.Diff(t.Context(), shared, shared, query.DiffOptions{By: d})
			if err := errors.Join(infoErr, treeErr, diffErr); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestPartsAddUp(t *testing.T) {
	before, after := query.New(profiletest.Random(3, 100)), query.New(profiletest.Random(4, 100))
	dimensions := plainDimensions()
	for i, by := range dimensions {
		thenBy := dimensions[(i+5)%len(dimensions)]
		top := mustTop(t, after, query.TopOptions{By: by, ThenBy: thenBy, Limit: 2})
		rest := top.Total
		for _, row := range top.Rows {
			var sum int64
			for _, part := range row.Parts {
				sum += part.Bytes
			}
			testenv.Equal(t, "the parts of "+row.Name, sum, row.Bytes)
			rest -= row.Bytes
		}
		testenv.Equal(t, "the bytes in no row", rest, int64(0))

		diff, err := query.Diff(t.Context(), before, after, query.DiffOptions{By: by, ThenBy: thenBy, Limit: 2})
		testenv.Must(t, err)
		testenv.Equal(t, "the rows", sumOfChanges(diff.Rows), diff.Total)
		for _, row := range diff.Rows {
			testenv.Equal(t, "the parts of "+row.Name, sumOfChanges(row.Parts), row.Change)
		}
	}
}

func sumOfChanges(rows []query.DiffRow) (sum query.Change) {
	for _, row := range rows {
		sum.Old += row.Old
		sum.New += row.New
	}
	return sum
}

func TestLineRowsHaveTheirFileAndNumber(t *testing.T) {
	top := mustTop(t, query.New(profiletest.Small()), query.TopOptions{By: query.ByLine, Selection: query.Selection{Subtrees: []string{"fn:send"}}})
	row := top.Rows[0]
	if row.Name != "/src/app/net/socket.cpp:21" || row.File != "/src/app/net/socket.cpp" || row.Line != 21 {
		t.Errorf("got %+v", row)
	}
}

func TestInfo(t *testing.T) {
	info, err := query.New(profiletest.Small()).Info(t.Context())
	testenv.Must(t, err)
	want := query.Sizes{File: 1000, Stripped: 656, VM: 1056, Flash: 592, RAM: 416, DebugInfo: 344}
	testenv.Equal(t, "the sizes", info.Sizes, want)
	testenv.Equal(t, "the module's sizes", info.Modules[0].Sizes, want)
	testenv.Equal(t, "the unattributed bytes", info.Unattributed, int64(8))
}

func TestOlderSummaryIsNotTrusted(t *testing.T) {
	rows := mustTop(t, openStored(t, olderBuild(400)), query.TopOptions{By: query.ByPackage}).Rows
	if len(rows) != 2 || rows[0].Name != "[debug info]" || rows[0].Bytes != 400 {
		t.Errorf("got %+v", rows)
	}
}

func TestHistoryMixesOlderAndNewerProfiles(t *testing.T) {
	summaryOnly := profiletest.Write(t, olderBuild(200))
	testenv.Must(t, os.Remove(filepath.Join(summaryOnly, "ranges.parquet")))
	releases := []query.Release{
		{Name: "1", Path: summaryOnly},
		{Name: "2", Path: profiletest.Write(t, olderBuild(400))},
		{Name: "3", Path: profiletest.Write(t, withSummary(debugBuild(500)))},
	}
	result, err := query.History(t.Context(), releases, query.HistoryOptions{By: query.ByPackage})
	testenv.Must(t, err)
	timeline := result.Timelines[0]
	want := []query.Series{
		{Item: query.Item{Name: "[debug info]"}, Bytes: []int64{184, 400, 500}},
		{Item: query.Item{Name: "[shared]"}, Bytes: []int64{16, 0, 0}},
		{Item: query.Item{Name: "a"}, Bytes: []int64{100, 100, 100}},
	}
	testenv.Equal(t, "the rows", timeline.Rows, want)
	testenv.Equal(t, "the first stripped size", timeline.Releases[0].StrippedBytes, format.Optional[int64]{})
	testenv.Equal(t, "the last release", timeline.Releases[2], query.ReleaseSize{
		Release: releases[2], Bytes: 600, Delta: 100,
		StrippedBytes: format.Some[int64](100), StrippedDelta: format.Some[int64](0),
		Mover: "[debug info]", MoverDelta: 100,
	})
}

func TestDiffHasTheStrippedChangeOfItsSelection(t *testing.T) {
	result, err := query.Diff(t.Context(), query.New(debugBuild(400)), query.New(debugBuild(300)),
		query.DiffOptions{Selection: query.Selection{Subtrees: []string{"a.c"}}})
	testenv.Must(t, err)
	testenv.Equal(t, "the total", result.Total, query.Change{Old: 484, New: 384})
	testenv.Equal(t, "the stripped total", result.Stripped, query.Change{Old: 100, New: 100})
}

func TestSelectorsMustEachMatchInOneBuild(t *testing.T) {
	profiles := []*query.Profile{query.New(profiletest.Small()), query.New(debugBuild(400))}
	compare := func(selectors ...string) error {
		_, err := query.Compare(t.Context(), profiles, query.CompareOptions{Selection: query.Selection{Subtrees: selectors}})
		return err
	}
	testenv.Must(t, compare("scope:net", "scope:a"))
	err := compare("scope:net", "nowhere")
	if noMatch, ok := errors.AsType[*query.NoMatchError](err); !ok || noMatch.Selector != "nowhere" {
		t.Errorf("got %v", err)
	}
}

func TestTopErrors(t *testing.T) {
	p := query.New(profiletest.Small())
	top := func(opts query.TopOptions) error {
		_, err := p.Top(t.Context(), opts)
		return err
	}
	for _, opts := range []query.TopOptions{
		{By: "colour"}, {ThenBy: "colour"}, {By: query.ByCategory}, {Sort: "self"}, {By: query.ByFile, Sort: query.MeasureSites},
	} {
		if top(opts) == nil {
			t.Errorf("%+v was accepted", opts)
		}
	}
	err := top(query.TopOptions{Selection: query.Selection{Include: []string{"("}}})
	if syntax, ok := errors.AsType[*query.SyntaxError](err); !ok || syntax.Text != "(" {
		t.Errorf("a bad expression: got %v", err)
	}
	err = top(query.TopOptions{Selection: query.Selection{Subtrees: []string{"fn:square"}}})
	if noMatch, ok := errors.AsType[*query.NoMatchError](err); !ok || !noMatch.OnlyInlined {
		t.Errorf("an inlined function: got %v", err)
	}
	if err := top(query.TopOptions{By: query.ByRegion}); !errors.Is(err, query.ErrNoRegions) {
		t.Errorf("by region: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Top(ctx, query.TopOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context: got %v", err)
	}
}
