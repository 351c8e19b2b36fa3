package annotate

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// A function's lines hold exactly the bytes that have it in their stack, which
// is more than its total only if it is inlined into itself.
func TestFunctionAddsUp(t *testing.T) {
	p := profiletest.Small()
	s, err := selection.Apply(p, selection.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for f, name := range p.Functions.NameID {
		if p.Functions.Kind[f] != format.FunctionCode {
			continue
		}
		var sum Bytes
		target, err := FindTarget(s, p.Text(name), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range Measure(s, target) {
			sum.add(line.Bytes)
		}
		if want := (Bytes{p.Functions.SelfBytes[f], p.Functions.TotalBytes[f] - p.Functions.SelfBytes[f]}); sum != want {
			t.Errorf("%s has %v, want %v", p.Text(name), sum, want)
		}
	}
}

func TestFollow(t *testing.T) {
	type sizes = map[int32]int64
	lines := func(path string, own sizes) (all []Line) {
		for number, bytes := range own {
			all = append(all, Line{Function: "f", Path: path, Number: number, Bytes: Bytes{Own: bytes}})
		}
		return all
	}
	newPath := func(string) string { return "/new/a.c" }
	noSource := func(string) (before, after checkout.File) { return }
	old := sizes{10: 4, 11: 9, 12: 30, 14: 2}
	for name, c := range map[string]struct{ now, changes sizes }{
		"moved down":         {sizes{20: 4, 21: 9, 22: 30, 24: 2}, sizes{}},
		"a line grew":        {sizes{10: 4, 11: 50, 12: 30, 14: 2}, sizes{11: 41}},
		"moved and inserted": {sizes{15: 4, 16: 9, 17: 100, 18: 30, 20: 2}, sizes{17: 100}},
		"last line added":    {sizes{10: 4, 11: 9, 12: 30, 14: 2, 15: 7}, sizes{15: 7}},
		"all lines differ":   {sizes{10: 5, 11: 10, 12: 31}, sizes{10: 1, 11: 1, 12: 1, 14: -2}},
		"removed":            {sizes{}, sizes{0: -45}},
	} {
		now := lines("/new/a.c", c.now)
		changes := sizes{}
		for _, row := range Rows(now, follow(lines("/old/a.c", old), now, newPath, noSource)) {
			if row.New != row.Old {
				changes[row.Number] = row.New.Own - row.Old.Own
			}
		}
		if diff := cmp.Diff(c.changes, changes); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestAlignText(t *testing.T) {
	lines := func(letters string) string { return strings.Join(strings.Split(letters, ""), "\n") + "\n" }
	move := alignText(lines("abcdefghijklmnopqrstuvwxyz"), lines("12abCdefghijklmopq3rstuvwxyz"))
	for old, want := range map[int32]int32{0: 0, 1: 3, 3: 5, 9: 11, 13: 15, 14: 0, 15: 16, 18: 20, 26: 28} {
		if got := move(old); got != want {
			t.Errorf("line %d moves to %d, want %d", old, got, want)
		}
	}
}

func TestFindTarget(t *testing.T) {
	var b profiletest.Builder
	b.Module(format.Module{Name: "app", Format: "elf"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode, Loaded: true})
	b.Bytes(1, profiletest.Frame{Name: "map", Path: "/app/util.c", Line: 1})
	b.Bytes(2, profiletest.Frame{Name: "Grid::map(int)", Path: "/app/lib/util.c", Line: 2})
	b.Bytes(4, profiletest.Frame{Name: "max<int>(int, int)", Path: "/app/include/map", Line: 3})
	b.Bytes(8, profiletest.Frame{Name: "max<long>(long, long)", Path: "/app/include/map", Line: 3})
	s, err := selection.Apply(b.Profile(), selection.Options{})
	testenv.Must(t, err)
	for name, want := range map[string]int64{
		"util.c": 1, "lib/util.c": 2, "lib/util.c:0": 2, `lib\util.c`: 2, "include/map": 12, "map": 1, "fn:map": 3, "max": 12, "max<...>": 12,
	} {
		target, err := FindTarget(s, name, nil)
		testenv.Must(t, err)
		testenv.Equal(t, name, Sum(Rows(Measure(s, target), nil)).New.Own, want)
		testenv.Equal(t, "whether "+name+" is one line", target.Line.Valid, strings.HasSuffix(name, ":0"))
	}
}
