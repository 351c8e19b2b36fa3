package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/binsize/binsize/internal/analysis/group"
)

func TestPathsMatch(t *testing.T) {
	// The nth path of one build is the nth of the other.
	for name, c := range map[string]struct{ before, after string }{
		"another folder":      {"/one/src/a.c /one/lib/a.c /usr/include/a.h", "/x/two/src/a.c /x/two/lib/a.c /usr/include/a.h"},
		"a nested folder":     {"/ci/a.c /ci/lib/b.c", "/ci/base/a.c /ci/base/lib/b.c"},
		"another host":        {"C:/src/a.c C:/src/lib/b.c", "/home/me/a.c /home/me/lib/b.c"},
		"made relative":       {"/app/src/a.c /app/b.c", "src/a.c b.c"},
		"made absolute":       {"src/a.c b.c", "/app/src/a.c /app/b.c"},
		"a compiler's update": {"/usr/include/c++/12/vector /rustc/0123456789abcdef/a.rs", "/usr/include/c++/14/vector /rustc/fedcba9876543210/a.rs"},
		"a crate's update": {
			"/home/a/.cargo/registry/src/index-1/serde-1.0.9/src/lib.rs /home/a/.cargo/registry/src/index-1/log-0.4.0-rc.1/src/lib.rs",
			"/ci/.cargo/registry/src/index-2/serde-1.1.0/src/lib.rs /ci/.cargo/registry/src/index-2/log-0.4.2/src/lib.rs",
		},
		"a module's update": {"/a/go/pkg/mod/example.com/m@v1.2.3/m.go", "/b/pkg/mod/example.com/m/v2@v2.0.0-2026-abc/m.go"},
		"a codegen unit":    {"src/main.rs/@/app.0123456789abcdef-cgu.0", "src/main.rs/@/app.fedcba9876543210-cgu.1"},
	} {
		before, after := strings.Fields(c.before), strings.Fields(c.after)
		m := MatchPaths(before, after)
		for i, old := range before {
			for j, now := range after {
				if same := m.OldKey(old) == PathKey(now); same != (i == j) {
					t.Errorf("%s: %s has the key %s, and %s has %s", name, old, m.OldKey(old), now, PathKey(now))
				}
			}
		}
	}
}

func TestPathsMoveWithTheirFolder(t *testing.T) {
	m := MatchPaths(strings.Fields("/one/a.c /one/lib/b.c /one/lib/gone.c"), strings.Fields("/two/a.c /two/lib/b.c"))
	for old, want := range map[string]string{"/one": "/two", "/one/lib": "/two/lib", "/one/lib/gone.c": "/two/lib/gone.c", "/ones": "/ones"} {
		if got := m.OldKey(old); got != want {
			t.Errorf("%s: got %s, want %s", old, got, want)
		}
	}
}

func TestOneMovedFileIsAChange(t *testing.T) {
	m := MatchPaths(strings.Fields("a/x.c a/y.c"), strings.Fields("b/x.c a/y.c"))
	if got := m.OldKey("a/x.c"); got != "a/x.c" {
		t.Errorf("got %s", got)
	}
}

func align(by group.Dimension, builds []Build) []Row {
	rows, _ := Pair(by, builds)
	return rows
}

func TestAlign(t *testing.T) {
	type rows = []group.Row
	row := func(name, path string, bytes int64) group.Row { return group.Row{Name: name, Path: path, Bytes: bytes} }
	line := func(path string, line int32, bytes int64) group.Row {
		return group.Row{Name: fmt.Sprint(path, ":", line), Path: path, Line: line, Bytes: bytes}
	}
	for name, c := range map[string]struct {
		by            group.Dimension
		before, after rows
		want          []string
	}{
		"namesakes stay apart": {
			group.Symbol,
			rows{row("init", "/one/a.c", 20), row("init", "/one/b.c", 10)},
			rows{row("init", "/two/b.c", 20), row("init", "/two/a.c", 10)},
			[]string{"init /two/a.c 20 10", "init /two/b.c 10 20"},
		},
		"a function may change its file": {
			group.Symbol, rows{row("f", "a.c", 5), row("gone", "a.c", 1)}, rows{row("f", "b.c", 5)},
			[]string{"f b.c 5 5", "gone a.c 1 0"},
		},
		"a new closure renumbers the others": {
			group.Function,
			rows{row("f::{closure#0}", "", 30), row("f::{closure#1}", "", 10)},
			rows{row("f::{closure#1}", "", 30), row("f::{closure#0}", "", 20), row("f::{closure#2}", "", 10)},
			[]string{"f::{closure#0}  0 20", "f::{closure#1}  30 30", "f::{closure#2}  10 10"},
		},
		"lines": {
			group.Line, rows{line("/one/a.c", 1, 2), line("/one/a.c", 2, 1)}, rows{line("/two/a.c", 2, 4)},
			[]string{"/one/a.c:1 /one/a.c 2 0", "/two/a.c:2 /two/a.c 1 4"},
		},
		"dependencies": {
			group.Dependency,
			rows{row("regex-syntax 0.6.25", "", 9), row("syn 1.0.9", "", 5), row("syn 2.0.1", "", 7), row("example.com/m v1.9.0", "", 3), row("gone 1.0.0", "", 1)},
			rows{row("regex_syntax 0.8.4", "", 8), row("syn 1.0.10", "", 7), row("syn 2.1.0", "", 5), row("example.com/m/v2 v2.0.0", "", 4)},
			[]string{"example.com/m/v2 v2.0.0  3 4", "gone 1.0.0  1 0", "regex_syntax 0.8.4  9 8", "syn 1.0.10  5 7", "syn 2.1.0  7 5"},
		},
		"a second version is added": {
			group.Dependency, rows{row("rand 0.8.1", "", 5)}, rows{row("rand 0.8.5", "", 2), row("rand 0.9.0", "", 5)},
			[]string{"rand 0.8.5  5 2", "rand 0.9.0  0 5"},
		},
		"only one build has type arguments": {
			group.Symbol, rows{row("Vec<T>::push", "", 9), row("f::<u8>", "", 1)}, rows{row("f::<u8>", "", 1), row("Vec<T>::push::<u8>", "", 5), row("Vec<T>::push::<char>", "", 4)},
			[]string{"Vec<T>::push::<u8>  9 9", "f::<u8>  1 1"},
		},
		"both builds have type arguments": {
			group.Symbol, rows{row("Vec<T>::push::<u8>", "", 5)}, rows{row("Vec<T>::push::<u8>", "", 5), row("Vec<T>::push::<char>", "", 4)},
			[]string{"Vec<T>::push::<char>  0 4", "Vec<T>::push::<u8>  5 5"},
		},
		"only one build has files": {
			group.Symbol, rows{row("init", "", 9)}, rows{row("init", "a.c", 5), row("init", "b.c", 4)}, []string{"init a.c 9 9"},
		},
		"modules": {group.Module, rows{row("app-1.9", "", 2)}, rows{row("app-1.10", "", 3)}, []string{"app-1.10  2 3"}},
	} {
		var got []string
		for _, r := range align(c.by, []Build{{Rows: c.before}, {Rows: c.after}}) {
			got = append(got, fmt.Sprint(r.Name, " ", r.Path, " ", r.Cells[0].Bytes, " ", r.Cells[1].Bytes))
		}
		slices.Sort(got)
		if d := cmp.Diff(c.want, got); d != "" {
			t.Errorf("%s:\n%s", name, d)
		}
	}
}

func TestAlignKeepsEveryByte(t *testing.T) {
	row := rapid.Custom(func(t *rapid.T) group.Row {
		return group.Row{
			Name:  rapid.SampledFrom([]string{"f", "f.cold", "g#1", "g#2", "/a/x.c:1", "/b/x.c:1", "lib1", "lib2", group.Padding}).Draw(t, "name"),
			Path:  rapid.SampledFrom([]string{"", "/a/x.c", "/b/x.c", "y.c"}).Draw(t, "path"),
			Bytes: rapid.Int64Range(0, 4).Draw(t, "bytes"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		by := rapid.SampledFrom([]group.Dimension{group.Module, group.Dir, group.Line, group.Symbol}).Draw(t, "by")
		var builds []Build
		var want []Cell
		for _, rows := range rapid.SliceOfN(rapid.SliceOf(row), 2, 4).Draw(t, "builds") {
			builds, want = append(builds, Build{Rows: rows}), append(want, Cell{Names: len(rows)})
			for _, r := range rows {
				want[len(want)-1].Bytes += r.Bytes
			}
		}
		sum := Row{Cells: make([]Cell, len(builds))}
		for _, r := range align(by, builds) {
			sum.Add(&r)
		}
		if !slices.Equal(sum.Cells, want) {
			t.Errorf("got %v, want %v", sum.Cells, want)
		}
		rows, into := Pair(by, builds)
		for b := range builds {
			for i, r := range builds[b].Rows {
				rows[into[b][i]].Cells[b].Bytes -= r.Bytes
			}
		}
		if slices.ContainsFunc(rows, func(r Row) bool { return r.Largest() != 0 }) {
			t.Error("a row's bytes are not in the row that it is said to be part of")
		}
		for _, r := range align(by, []Build{builds[0], builds[0]}) {
			if r.Delta() != 0 {
				t.Errorf("%s differs from itself", r.Name)
			}
		}
	})
}
