package query_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
)

func mustWhy(t *testing.T, p *query.Profile, selector string, opts query.WhyOptions) *query.WhyResult {
	t.Helper()
	result, err := p.Why(t.Context(), selector, opts)
	testenv.Must(t, err)
	return result
}

// spell returns a path as in "entry main:10, call f".
func spell(path query.Path) string {
	var steps []string
	for _, step := range path {
		text := strings.TrimSpace(step.Kind + " " + step.Name)
		if step.Line != 0 {
			text += fmt.Sprint(":", step.Line)
		}
		steps = append(steps, text)
	}
	return strings.Join(steps, ", ")
}

// The answers follow from the comments on profiletest.Small and profiletest.Linked.
func TestWhy(t *testing.T) {
	const toSquare = "entry main:11, inlined geo::area(int):8, inlined geo::square(int)"
	for _, c := range []struct {
		selector        string
		domain          format.Domain
		bytes, retained int64
		path            string
	}{
		{"fn:geo::area", format.DomainFile, 88, 216, "entry main:10, call geo::area(int)"},
		{"geo::table", format.DomainFile, 128, 128, "entry main:10, call geo::area(int):7, address geo::table"},
		{"fn:send", format.DomainRAM, 0, 400, toSquare + ":3, call net::Socket::send(char const*)"},
		{"package:net", format.DomainVM, 616, 616, toSquare + ":3, call net::Socket::send(char const*)"},
		{"geo::square", format.DomainFile, 18, 234, toSquare},
		{"main.cpp:10", format.DomainFile, 40, 256, "entry main:10"},
		{"fn:main", format.DomainFile, 124, 556, "entry main"},
		{"counter", format.DomainFile, 16, 16, "unreached counter"},
	} {
		got := mustWhy(t, openStored(t, profiletest.Linked()), c.selector, query.WhyOptions{Domain: c.domain})
		testenv.Equal(t, c.selector+": sizes", []int64{got.Bytes, got.RetainedBytes}, []int64{c.bytes, c.retained})
		testenv.Equal(t, c.selector+": path", spell(got.Paths[0]), c.path)
		rest := got.RetainedBytes - got.Bytes
		for _, row := range got.Retains {
			rest -= row.Bytes
		}
		testenv.Equal(t, c.selector+": retained bytes in no row", rest, int64(0))
	}
}

func TestWhyPrefersTheEntryPointToANearerExport(t *testing.T) {
	tables := profiletest.Link(profiletest.Small(), "entry: main", "export: counter",
		"main -> geo::area(int)", "geo::area(int) -> geo::table", "counter -> geo::table", "net::buffer -> geo::table")
	got := mustWhy(t, query.New(tables), "geo::table", query.WhyOptions{})
	var users []string
	for _, user := range got.Users {
		users = append(users, user.Name+" from "+user.From)
	}
	testenv.Equal(t, "users", users, []string{"geo::area(int) from entry", "counter from export", "net::buffer from unreached"})
	testenv.Equal(t, "paths", len(got.Paths), 1)
	testenv.Equal(t, "hidden users", mustWhy(t, query.New(tables), "geo::table", query.WhyOptions{Limit: 1}).HiddenUsers, 2)
}

func TestWhyPassesOverASymbolThatIsSelectedOnlyByItsAlias(t *testing.T) {
	var b profiletest.Builder
	b.Module(format.Module{Name: "app", Format: "elf"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
	for _, name := range []string{"main", "save", "json::encode", "nothing"} {
		b.Bytes(10, profiletest.Frame{Name: name})
	}
	b.Alias("json::flush")
	p := query.New(profiletest.Link(b.Profile(), "entry: main", "main -> nothing save", "save -> json::encode"))
	testenv.Equal(t, "the scope", spell(mustWhy(t, p, "json", query.WhyOptions{}).Paths[0]), "entry main, call save, call json::encode")
	testenv.Equal(t, "the alias", spell(mustWhy(t, p, "json::flush", query.WhyOptions{}).Paths[0]), "entry main, call nothing")
}

// One question has one answer: a row's retained size is that of its name as a selector.
func TestTopAgreesWithWhy(t *testing.T) {
	tables := profiletest.LinkedAtRandom(profiletest.Random(5, 300), 5)
	for _, by := range []query.Dimension{query.ByUnit, query.ByPackage, query.ByFile} {
		p := openStored(t, tables)
		top := mustTop(t, p, query.TopOptions{By: by, Sort: query.MeasureRetained, Selection: query.Selection{Domain: format.DomainVM}})
		rest, retainers := top.Total, 0
		for _, row := range top.Rows {
			rest -= row.Bytes
			if strings.HasPrefix(row.Name, "[") {
				continue
			}
			why := mustWhy(t, p, string(by)+":"+row.Name, query.WhyOptions{Domain: format.DomainVM})
			testenv.Equal(t, row.Name, []int64{row.Bytes, row.RetainedBytes}, []int64{why.Bytes, why.RetainedBytes})
			if row.RetainedBytes > row.Bytes {
				retainers++
			}
		}
		if rest != 0 || retainers == 0 {
			t.Errorf("by %s: %d bytes are in no row, and %d rows retain others", by, rest, retainers)
		}
	}
}

func TestTopListsAFunctionThatOnlyRetainsRAM(t *testing.T) {
	opts := query.TopOptions{Sort: query.MeasureRetained, Selection: query.Selection{Domain: format.DomainRAM, Subtrees: []string{"fn:printf", "fn:show"}}}
	rows := mustTop(t, openStored(t, profiletest.Logger(false)), opts).Rows
	testenv.Equal(t, "rows", len(rows), 1)
	testenv.Equal(t, "row", []any{rows[0].Name, rows[0].Bytes, rows[0].RetainedBytes}, []any{"printf", int64(0), int64(400)})
}

// linkedBuild has a function of 100 bytes for each "FILE:NAME". The links are those of profiletest.Link.
func linkedBuild(functions string, links ...string) *format.Profile {
	var b profiletest.Builder
	b.Module(format.Module{Name: "app", Format: "elf"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
	for function := range strings.FieldsSeq("/app/main.c:main /app/main.c:poll /app/log.c:log /app/log.c:show " + functions) {
		file, name, _ := strings.Cut(function, ":")
		b.Bytes(100, profiletest.Frame{Name: name, Path: file, Line: 17})
	}
	return profiletest.Link(b.Profile(), append(links, "entry: main", "main -> poll", "poll -> log show")...)
}

func TestDiffChargesTheCaller(t *testing.T) {
	const library = "/libc/printf.c:printf /libc/dtoa.c:dtoa"
	for _, c := range []struct {
		name      string
		by        query.Dimension
		after     *format.Profile
		row, path string
		delta     int64
	}{
		{"one caller", query.BySymbol, linkedBuild(library, "log -> printf", "printf -> dtoa"), "log", "log:17, call printf", 200},
		{"two callers", query.BySymbol, linkedBuild(library, "log -> printf", "show -> printf", "printf -> dtoa"), "printf", "log:17, call printf", 200},
		{"two callers in a file", query.ByFile, linkedBuild(library, "log -> printf", "show -> printf", "printf -> dtoa"), "/app/log.c", "log:17, call printf", 200},
		{"a new caller", query.BySymbol, linkedBuild("/app/new.c:trace "+library, "main -> trace", "trace -> printf", "printf -> dtoa"), "trace", "trace:17, call printf", 300},
	} {
		before, after := openStored(t, linkedBuild("")), openStored(t, c.after)
		for sign, builds := range map[int64][2]*query.Profile{1: {before, after}, -1: {after, before}} {
			got, err := query.Diff(t.Context(), builds[0], builds[1], query.DiffOptions{By: c.by, Sort: query.MeasureRetained})
			testenv.Must(t, err)
			first, other := got.Rows[0], got.Rows[1]
			testenv.Equal(t, c.name, []any{first.Name, first.RetainedDelta, spell(first.Paths[0])}, []any{c.row, sign * c.delta, c.path})
			testenv.Equal(t, c.name+": the rest", []any{other.Name, other.RetainedDelta}, []any{query.Other, int64(0)})
			testenv.Equal(t, c.name+": total", first.Delta()+other.Delta(), sign*c.delta)
		}
	}
}

func TestQuestionsThatNeedTheGraphNeverAnswerWithoutIt(t *testing.T) {
	damaged := profiletest.Write(t, profiletest.Linked())
	testenv.Must(t, os.Remove(filepath.Join(damaged, "references.parquet")))
	for _, path := range []string{testenv.Fixture(t, "v1/app.binsize"), damaged} {
		p, err := query.Open(path)
		testenv.Must(t, err)
		_, whyErr := p.Why(t.Context(), "main", query.WhyOptions{})
		_, topErr := p.Top(t.Context(), query.TopOptions{Sort: query.MeasureRetained})
		_, reachErr := p.Top(t.Context(), query.TopOptions{By: query.ByReach})
		_, diffErr := query.Diff(t.Context(), query.New(profiletest.Linked()), p, query.DiffOptions{Sort: query.MeasureRetained})
		for _, err := range []error{whyErr, topErr, reachErr, diffErr} {
			if !errors.Is(err, query.ErrNoGraph) || !strings.HasPrefix(err.Error(), path) {
				t.Errorf("%s: got %v, want ErrNoGraph with the profile's name", path, err)
			}
		}
		info, err := p.Info(t.Context())
		testenv.Must(t, err)
		testenv.Equal(t, "whether unreached bytes are known", info.Unreached.Valid, false)
		testenv.Must(t, p.Close())
	}
}

func TestInfoCountsUnreachedBytes(t *testing.T) {
	for _, tables := range []*format.Profile{profiletest.Linked(), withSummary(profiletest.Linked())} {
		info, err := openStored(t, tables).Info(t.Context())
		testenv.Must(t, err)
		testenv.Equal(t, "unreached, which is counter", info.Unreached, format.Some[int64](16))
	}
}
