package tree

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/testing/profiletest"
)

func selected(t testing.TB, p *format.Profile, o selection.Options) *selection.Selection {
	s, err := selection.Apply(p, o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// outline lists the nodes that survive a test.
func outline(t *Tree, keep func(n int32) bool) string {
	var text strings.Builder
	children, into := t.Children(), t.Survivors(keep)
	var walk func(n int32, indent string)
	walk = func(n int32, indent string) {
		for _, child := range children.Of(n) {
			if into[child] != child {
				continue
			}
			fmt.Fprintf(&text, "\n%s%s %d", indent, t.Name(child), t.Total[child])
			if t.Base != nil {
				fmt.Fprintf(&text, " from %d", t.Base.Total[child])
			}
			walk(child, indent+" ")
		}
	}
	walk(Root, "")
	return text.String()
}

func TestLevels(t *testing.T) {
	for _, test := range []struct {
		by      GroupBy
		inlined bool
		want    string
	}{
		{ByPath, false, `
app 400
 .text 400
  net 200
   socket.cpp 200
    net::Socket::send(char const*) 200
  main.cpp 100
   main 100
    geo::area(int) 30
     geo::square(int) 10
  geo 88
   shapes.h 88
    geo::area(int) 88
     geo::square(int) 8
  [padding] 12`},
		{ByScope, true, `
app 400
 .text 400
  net 200
   Socket 200
    net::Socket::send(char const*) 200
  geo 118
   geo::area(int) 100
   geo::square(int) 18
  main 70
  [padding] 12`},
	} {
		s := selected(t, profiletest.Small(), selection.Options{Subtrees: []string{"section:.text"}, Inlined: test.inlined})
		tree := Build(s, test.by)
		if diff := cmp.Diff(test.want, outline(tree, tree.Within(0, 0))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEachRangeHangsUnderItsStack(t *testing.T) {
	for seed := range uint64(20) {
		p := profiletest.Random(seed, 500)
		tree := Build(selected(t, p, selection.Options{Domain: format.Domain(seed % 2)}), GroupBy(seed/2%2))
		if want := p.Total(format.Domain(seed % 2)); tree.Total[Root] != want {
			t.Fatalf("seed %d: the total is %d, want %d", seed, tree.Total[Root], want)
		}
		for i, n := range tree.Leaf {
			if n == format.None {
				continue
			}
			for stack := p.Ranges.StackID[i]; stack != format.None; stack, n = p.Stacks.ParentID[stack], tree.Parent[n] {
				if !tree.Kind[n].IsFunction() || tree.Ref[n] != p.Stacks.FunctionID[stack] {
					t.Fatalf("seed %d: range %d is under %s", seed, i, tree.Name(n))
				}
			}
			if section := tree.Path(nil, n)[1]; tree.Kind[n].IsFunction() || tree.Ref[section] != p.Ranges.SectionID[i] {
				t.Fatalf("seed %d: range %d is under %s in %s", seed, i, tree.Name(n), tree.Name(section))
			}
		}
	}
}

func TestFoldKeepsTotals(t *testing.T) {
	for seed := range uint64(20) {
		whole := Build(selected(t, profiletest.Random(seed, 500), selection.Options{}), ByPath)
		maxDepth, minBytes := int(seed%7+1), int64(seed*20)
		var want []int64
		for n, depth := range whole.Depths() {
			if depth <= 1 || int(depth) <= maxDepth && whole.Total[n] >= minBytes {
				want = append(want, whole.Total[n])
			}
		}
		self, totals, leaves := whole.gather(whole.Survivors(whole.Within(maxDepth, minBytes)), whole.Self, whole.Leaf)
		if totals = slices.DeleteFunc(totals, func(n int64) bool { return n == 0 }); !slices.Equal(totals, want) {
			t.Fatalf("seed %d: the totals are %v, want %v", seed, totals, want)
		}
		byLeaf := make([]int64, whole.Len())
		for i, leaf := range leaves {
			if leaf != format.None {
				byLeaf[leaf] += whole.Profile.Ranges.Size[i]
			}
		}
		if !slices.Equal(byLeaf, self) {
			t.Fatalf("seed %d: the leaves have %v, and the nodes %v", seed, byLeaf, self)
		}
	}
}

func TestDiffIgnoresAccidentsOfTheBuild(t *testing.T) {
	build := func(module, root, version, lambda, extra string, size int64) *selection.Selection {
		var b profiletest.Builder
		b.Module(format.Module{Name: module})
		b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
		b.Bytes(size, profiletest.Frame{Name: "main", Path: root + "/src/main.cpp"})
		b.Bytes(40, profiletest.Frame{Name: "f()::{lambda()#" + lambda + "}::operator()() const", Path: root + "/src/main.cpp"})
		b.Bytes(20, profiletest.Frame{Name: "inflate", Path: root + "/zlib-" + version + "/inflate.c"})
		b.Bytes(size/10, profiletest.Frame{Name: extra, Path: root + "/src/" + extra + ".cpp"})
		return selected(t, b.Profile(), selection.Options{})
	}
	tree := Diff(build("libapp.so.1", "/ci/41", "1.2.13", "1", "gone", 100), build("libapp.so.2", "/home/me/app", "1.3.1", "2", "added", 150), ByPath)
	const want = `
libapp.so.2 225 from 170
 .text 225 from 170
  src 205 from 150
   main.cpp 190 from 140
    main 150 from 100
    f()::{lambda()#2}::operator()() const 40 from 40
   added.cpp 15 from 0
    added 15 from 0
   gone.cpp 0 from 10
    gone 0 from 10
  zlib-1.3.1 20 from 20
   inflate.c 20 from 20
    inflate 20 from 20`
	if diff := cmp.Diff(want, outline(tree, tree.Within(0, 0))); diff != "" {
		t.Error(diff)
	}
	changed, _, _ := strings.Cut(strings.Replace(want, "\n    f()::{lambda()#2}::operator()() const 40 from 40", "", 1), "\n  zlib")
	if diff := cmp.Diff(changed, outline(tree, tree.Within(0, 1))); diff != "" {
		t.Error(diff)
	}
}

func TestDiffFollowsAFunctionToAnotherFile(t *testing.T) {
	build := func(file string, size, initA, initB int64) *selection.Selection {
		var b profiletest.Builder
		b.Module(format.Module{Name: "app"})
		b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
		b.Bytes(size, profiletest.Frame{Name: "parse", Path: "/src/" + file})
		b.Bytes(initA, profiletest.Frame{Name: "init", Path: "/src/a.c"})
		b.Bytes(initB, profiletest.Frame{Name: "init", Path: "/src/b.c"})
		return selected(t, b.Profile(), selection.Options{})
	}
	tree := Diff(build("old/util.c", 100, 20, 10), build("parser.c", 110, 10, 20), ByPath)
	const want = `
app 140 from 130
 .text 140 from 130
  parser.c 110 from 100
   parse 110 from 100
  b.c 20 from 10
   init 20 from 10
  a.c 10 from 20
   init 10 from 20`
	if diff := cmp.Diff(want, outline(tree, tree.Within(0, 0))); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkBuild(b *testing.B) {
	s := selected(b, profiletest.Random(1, 1_000_000), selection.Options{})
	for b.Loop() {
		Build(s, ByPath)
	}
}
