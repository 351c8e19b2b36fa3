package table

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func render(t *testing.T, table *Table, f Format) string {
	t.Helper()
	var b strings.Builder
	if err := table.Write(&b, f); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestFormats(t *testing.T) {
	t.Setenv("COLUMNS", "")
	table := &Table{
		Columns: []Column{{"bytes", "Size", Bytes}, {"", "Share", Percent}, {"name", "Name", Name}},
		Rows: [][]any{
			{1500, 0.75, "=cmd|' /C calc'!A0"},
			{500, 0.25, "`<b>`\x1b[2J\u009b"},
		},
		Footer: []any{2000, nil, "total"},
		Notes:  []string{"<b>*x*"},
		Fields: Object{{"total", 2000}},
	}
	for f, want := range map[Format]string{
		Text: "   Size  Share  Name\n1.50 kB  75.0%  =cmd|' /C calc'!A0\n  500 B  25.0%  `<b>`\\x1b[2J\\u009b\n" +
			"2.00 kB         total\n\n<b>*x*\n",
		CSV: "bytes,name\n1500,'=cmd|' /C calc'!A0\n500,`<b>`\\x1b[2J\\u009b\n",
		Markdown: "| Size | Share | Name |\n| --: | --: | :-- |\n| 1.50 kB | 75.0% | `=cmd\\|' /C calc'!A0` |\n" +
			"| 500 B | 25.0% | `` `<b>`\\x1b[2J\\u009b `` |\n| **2.00 kB** |  | **total** |\n\n&lt;b&gt;\\*x\\*\n",
	} {
		if diff := cmp.Diff(want, render(t, table, f)); diff != "" {
			t.Errorf("%s:\n%s", f, diff)
		}
	}

	text := render(t, table, JSON)
	var got struct {
		Total int
		Rows  []struct{ Name string }
	}
	if err := json.Unmarshal([]byte(text), &got); err != nil {
		t.Fatal(err)
	}
	if got.Total != 2000 || got.Rows[1].Name != table.Rows[1][2] || strings.ContainsAny(text, "\x1b\u009b") {
		t.Errorf("JSON is %s", text)
	}
}

func TestShorten(t *testing.T) {
	const vector = "std::vector<std::pair<int, long>, std::allocator<int>>::push_back(value const&)"
	for _, c := range []struct {
		text  string
		limit int
		kind  Kind
		want  string
	}{
		{vector, 100, Name, vector},
		{vector, 70, Name, "std::vector<std::pair<…>, std::allocator<…>>::push_back(value const&)"},
		{vector, 40, Name, "std::vector<…>::push_back(value const&)"},
		{vector, 30, Name, "std::vector<…>::push_back(…)"},
		{"pair<int, long>* std::copy<int, long>(int)", 20, Name, "std::copy<…>(…)"},
		{"std::__cxx11::basic_string<char>::size()", 28, Name, "…::basic_string<…>::size()"},
		{vector, 20, Name, "std::vecto…h_back(…)"},
		{"<Vec<u8, Global> as Drop>::drop", 25, Name, "<Vec<…> as Drop>::drop"},
		{"<a::Cache>::with::<a::resolve::{closure#1}>", 25, Name, "<a::Cache>::with::<…>"},
		{"num::<impl u8>::pow::<Exponent>", 25, Name, "num::<impl u8>::pow::<…>"},
		{"a<int, long>::operator<<(char const*)", 30, Name, "a<…>::operator<<(char const*)"},
		{"bool operator==<int, long>(a)", 25, Name, "bool operator==<…>(a)"},
		{"s& operator<< <int, long>(a)", 25, Name, "s& operator<< <…>(a)"},
		{"/usr/include/stdio.h", 10, Path, "…e/stdio.h"},
		{"日本語の名前です", 8, Source, "日本語…"},
	} {
		if got := shorten(c.text, c.limit, c.kind); got != c.want {
			t.Errorf("shorten(%q, %d) = %q, want %q", c.text, c.limit, got, c.want)
		}
	}
}

func TestShortenedCellsKeepWhereTheyDiffer(t *testing.T) {
	vector := func(element string) string {
		return "void std::vector<app::" + element + ", std::allocator<app::" + element + ">>::reserve(unsigned long)"
	}
	for _, c := range []struct {
		kind        Kind
		limit       int
		cells, want []string
	}{
		{
			Name, 45, []string{vector("Cat"), vector("Dog"), vector("Dog*"), vector("Cat"), "main"},
			[]string{
				"void std::vector<…Cat…>::reserve(…)", "void std::vector<…Dog…>::reserve(…)",
				"void std::vector<…Dog*…>::reserve(…)", "void std::vector<…Cat…>::reserve(…)", "main",
			},
		},
		{
			Name, 24, []string{"zip<int, a::Longish, long>(void*)", "zip<int, a::Longish, char>(void*)", "zip<bool, a::Longish, char>(void*)"},
			[]string{"zip<int…long>(void*)", "zip<int…char>(void*)", "zip<bool…>(void*)"},
		},
		{
			Name, 24, []string{"handle_the_request_of_kind_one_without_any_delay", "handle_the_request_of_kind_two_without_any_delay"},
			[]string{"handle_…ind_one_without…", "handle_…ind_two_without…"},
		},
		{
			Path, 24, []string{"/repo/crates/regex/src/very/deep/down/lib.rs", "/repo/crates/serde/src/very/deep/down/lib.rs"},
			[]string{"…tes/regex/s…down/lib.rs", "…tes/serde/s…down/lib.rs"},
		},
	} {
		if got := shortenColumn(c.cells, c.limit, c.kind); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestShortenedCellsFitAndDiffer(t *testing.T) {
	piece := rapid.SampledFrom([]string{"std::", "vector", "<", ">", "(", ")", ", ", "*", "/", "名前", "a_long_identifier"})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 12), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		start, end := text.Draw(t, "start"), text.Draw(t, "end")
		limit := rapid.IntRange(minNameWidth, 60).Draw(t, "limit")
		kind := rapid.SampledFrom([]Kind{Name, Path}).Draw(t, "kind")
		short := shortenColumn([]string{start + "x" + end, start + "y" + end}, limit, kind)
		if short[0] == short[1] || width(short[0]) > limit || width(short[1]) > limit || strings.Contains(short[0], keepMark) {
			t.Errorf("got %q", short)
		}
	})
}

func TestFitsTerminal(t *testing.T) {
	t.Setenv("COLUMNS", "50")
	table := &Table{Columns: []Column{{"", "Size", Bytes}, {"", "Name", Name}, {"", "File", Path}}}
	table.Add(1, strings.Repeat("名", 90), strings.Repeat("dir/", 30))
	for line := range strings.Lines(render(t, table, Text)) {
		if width(strings.TrimSuffix(line, "\n")) > 50 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestFitsLog(t *testing.T) {
	table := &Table{Columns: []Column{{"", "Name", Name}}}
	table.Add(strings.Repeat("x", 900))
	for columns, want := range map[string]int{"": 160, "0": 900} {
		t.Setenv("COLUMNS", columns)
		if got := width(strings.Fields(render(t, table, Text))[1]); got != want {
			t.Errorf("with COLUMNS=%s the name is %d wide, want %d", columns, got, want)
		}
	}
}
