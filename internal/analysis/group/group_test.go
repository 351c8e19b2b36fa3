package group_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/store/column"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/reader"
)

func dimensions() []group.Dimension {
	return slices.DeleteFunc(group.Dimensions(), func(d group.Dimension) bool { return d.Traits().NeedsCategories })
}

func sizes(rows []group.Row) map[string]int64 {
	byName := map[string]int64{}
	for _, row := range rows {
		byName[row.Name] += row.Bytes
	}
	return byName
}

func TestEveryDimensionAddsUp(t *testing.T) {
	for seed := range uint64(5) {
		p := profiletest.Random(seed, 500)
		for _, d := range dimensions() {
			for domain := format.DomainFile; domain <= format.DomainStripped; domain++ {
				for _, inlined := range []bool{false, true} {
					rows := group.By(p, d, p.RangeBytes(domain), group.Options{Inlined: inlined})
					var sum int64
					for _, row := range rows {
						sum += row.Bytes
					}
					if sum != p.Total(domain) || !slices.IsSortedFunc(rows, group.Compare) {
						t.Errorf("seed %d, by %s in %s: the sum is %d, want %d in order", seed, d, domain, sum, p.Total(domain))
					}
				}
			}
		}
	}
}

func TestShortcutsAgreeWithTheRanges(t *testing.T) {
	p := profiletest.LinkedAtRandom(profiletest.Random(1, 2000), 1)
	graph.New(p).FillReach()
	p.FillStrippedSizes()
	p.Summary = group.Summarize(p)
	if err := p.Validate(); err != nil {
		t.Fatal(err)
	}
	for _, d := range dimensions() {
		for _, domain := range []format.Domain{format.DomainFile, format.DomainVM, format.DomainStripped} {
			want := group.By(p, d, p.RangeBytes(domain), group.Options{Domain: domain})
			if d.Traits().Summarized && !cmp.Equal(want, group.FromSummary(p.Summary, d, domain)) {
				t.Errorf("the summary by %s in %s differs", d, domain)
			}
			if d.Traits().OfSections && !cmp.Equal(want, group.Sections(p, d, domain)) {
				t.Errorf("the sections by %s in %s differ", d, domain)
			}
		}
	}
}

func TestColumnsAreEnough(t *testing.T) {
	p := profiletest.Random(2, 500)
	path := profiletest.Write(t, p)
	for _, d := range dimensions() {
		for _, inlined := range []bool{false, true} {
			r, err := reader.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			part, err := r.Load(column.Texts(append(slices.Clip(d.Reads(inlined)), column.Modules, column.Sections, column.RangeSize))...)
			r.Close()
			if err != nil {
				t.Fatal(err)
			}
			options := group.Options{Inlined: inlined}
			if diff := cmp.Diff(group.By(p, d, p.Ranges.Size, options), group.By(part, d, part.Ranges.Size, options)); diff != "" {
				t.Errorf("by %s:\n%s", d, diff)
			}
		}
	}
}

func build(fill func(b *profiletest.Builder)) *format.Profile {
	var b profiletest.Builder
	b.Module(format.Module{Name: "m", Format: "elf"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
	fill(&b)
	return b.Profile()
}

func TestFunctions(t *testing.T) {
	f, g := profiletest.Frame{Name: "f()", Path: "a.c", Line: 1}, profiletest.Frame{Name: "g()", Path: "a.c", Line: 5}
	p := build(func(b *profiletest.Builder) {
		b.Bytes(100, f)
		b.Bytes(20, f, f)
		b.Bytes(3, f, f, f)
		b.Bytes(7, f, profiletest.Frame{Name: `"text"`, Kind: format.FunctionString})
		b.Bytes(50, g, f) // all of g is an inlined call
		b.Bytes(9, profiletest.Frame{Name: "f()", Path: "b.c"})
	})
	want := []group.Row{
		{Name: "f()", Path: "a.c", Bytes: 173, TotalBytes: 180, InlinedBytes: 73, CallSites: 3},
		{Name: "f()", Path: "b.c", Bytes: 9, TotalBytes: 9},
		{Name: `"text"`, Bytes: 7, TotalBytes: 7},
		{Name: "g()", Path: "a.c", TotalBytes: 50},
	}
	if diff := cmp.Diff(want, group.By(p, group.Function, p.Ranges.Size, group.Options{})); diff != "" {
		t.Error(diff)
	}
}

func TestInstances(t *testing.T) {
	p := build(func(b *profiletest.Builder) {
		add := func(names ...string) {
			for _, name := range names {
				b.Bytes(10, profiletest.Frame{Name: name})
				b.Fill(1, format.RangePadding)
			}
		}
		b.Unit(format.Unit{Source: "a.cpp", Language: "c++"})
		add("v<int>::at(int)", "v<long>::at(int)", "v<int>::at(int)") // the last is a cold part
		b.Unit(format.Unit{Source: "a.rs", Language: "rust"})
		add("a::sort", "a::swap", "a::sort", "a::swap", "a::sort")
	})
	var got [][2]int64
	for _, row := range group.By(p, group.Generic, p.Ranges.Size, group.Options{}) {
		got = append(got, [2]int64{row.Bytes, row.Instances})
	}
	if want := [][2]int64{{30, 3}, {30, 2}, {20, 2}, {8, 0}}; !slices.Equal(got, want) {
		t.Errorf("bytes and instances are %v, want %v", got, want)
	}
}

func TestRemainders(t *testing.T) {
	p := build(func(b *profiletest.Builder) {
		b.Fill(1, format.RangePadding)
		b.Fill(2, format.RangeHeaders)
		b.Fill(4, format.RangeShared)
		b.Fill(8, format.RangeContent)
		b.Unit(format.Unit{Archive: "libz.a", Object: "zip.o"})
		b.Bytes(16, profiletest.Frame{Name: "z::zip", Package: "z"})
		b.UnitBytes(32)
		b.Section(format.Section{Name: ".debug_info", Kind: format.SectionDebug})
		b.UnitBytes(64)
	})
	for d, want := range map[group.Dimension]map[string]int64{
		group.Unit:    {"[unowned]": 8, "libz.a(zip.o)": 112},
		group.Package: {"[unowned]": 8, "z": 48, "[debug info]": 64},
		group.File:    {"[unowned]": 8, "[no source]": 48, "[debug info]": 64},
		group.Symbol:  {"[unowned]": 40, "z::zip": 16, "[debug info]": 64},
	} {
		want["[padding]"], want["[headers]"], want["[shared]"] = 1, 2, 4
		if diff := cmp.Diff(want, sizes(group.By(p, d, p.Ranges.Size, group.Options{}))); diff != "" {
			t.Errorf("by %s:\n%s", d, diff)
		}
	}
	if got := group.Unattributed(group.FromSummary(group.Summarize(p), group.Attribution, format.DomainFile)); got != 12 {
		t.Errorf("%d bytes are unattributed, want 12", got)
	}
}

func TestDebugSectionsAreOneRow(t *testing.T) {
	f := profiletest.Frame{Name: "f()", Path: "a.c", Line: 1}
	p := build(func(b *profiletest.Builder) {
		b.Unit(format.Unit{Source: "a.c"})
		b.Bytes(1, f)
		b.Section(format.Section{Name: ".debug_info", Kind: format.SectionDebug})
		b.Fill(2, format.RangePadding)
		b.Fill(4, format.RangeHeaders)
		b.Fill(8, format.RangeShared)
		b.Fill(16, format.RangeContent)
		b.UnitBytes(32)
		b.Metadata(64, f)
	})
	for _, d := range []group.Dimension{group.Line, group.Scope, group.Package, group.Symbol, group.Function, group.Generic} {
		rows := group.By(p, d, p.Ranges.Size, group.Options{})
		if len(rows) != 2 || rows[0].Name != "[debug info]" || rows[0].Bytes != 126 || rows[1].TotalBytes > 1 {
			t.Errorf("by %s: got %+v", d, rows)
		}
	}
	want := map[string]int64{"a.c": 97, "[padding]": 2, "[headers]": 4, "[shared]": 8, "[unowned]": 16}
	if diff := cmp.Diff(want, sizes(group.By(p, group.Unit, p.Ranges.Size, group.Options{}))); diff != "" {
		t.Errorf("by unit:\n%s", diff)
	}
}

func TestReservedMemoryKeepsItsName(t *testing.T) {
	p := build(func(b *profiletest.Builder) {
		b.Bytes(8, profiletest.Frame{Name: "[stack]", Kind: format.FunctionObject})
	})
	for _, d := range []group.Dimension{group.Unit, group.Dir, group.File, group.Symbol} {
		if rows := group.By(p, d, p.Ranges.Size, group.Options{}); len(rows) != 1 || rows[0].Name != "[stack]" {
			t.Errorf("by %s: got %+v", d, rows)
		}
	}
}

func TestParts(t *testing.T) {
	p := profiletest.Small()
	want := []group.Row{{Name: ".rodata", Bytes: 128}, {Name: ".text", Bytes: 88}}
	parts := group.Parts(p, group.Scope, group.Section, p.Ranges.Size, group.Options{})
	if diff := cmp.Diff(want, parts[group.ID{Name: "geo"}]); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkSummarize(b *testing.B) {
	p := profiletest.Random(1, 1_000_000)
	for b.Loop() {
		group.Summarize(p)
	}
}
