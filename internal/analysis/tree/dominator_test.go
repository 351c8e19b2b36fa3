package tree

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// wantTotals compares the nonzero totals of a tree's nodes, each of which is named by its path.
func wantTotals(t *testing.T, tree *Tree, totals []int64, want map[string]int64) {
	t.Helper()
	got := map[string]int64{}
	for n := int32(1); int(n) < tree.Len(); n++ {
		var names []string
		for _, above := range tree.Path(nil, n) {
			names = append(names, tree.Name(above))
		}
		if totals[n] != 0 {
			got[strings.Join(names, "/")] += totals[n]
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

var loggerTotals = map[string]int64{
	"app": 1000, "app/[padding]": 30,
	"app/main": 760, "app/main/show": 30, "app/main/write": 40,
	"app/main/log": 566, "app/main/log/printf": 516, "app/main/log/printf/digits": 316,
	"app/[exports only]": 130, "app/[exports only]/api": 130, "app/[exports only]/api/helper": 70,
	"app/[unreached]": 80, "app/[unreached]/dead": 80,
}

func TestDominatorTotalsAreRetainedSizes(t *testing.T) {
	for _, inlined := range []bool{false, true} {
		tree := Build(selected(t, profiletest.Logger(false), selection.Options{Inlined: inlined}), ByDominator)
		wantTotals(t, tree, tree.Total, loggerTotals)
	}
}

func TestKeepersOfSelectedBytesAreShown(t *testing.T) {
	tree := Build(selected(t, profiletest.Logger(false), selection.Options{Domain: format.DomainRAM}), ByDominator)
	wantTotals(t, tree, tree.Total, map[string]int64{
		"app": 400, "app/main": 400, "app/main/log": 400, "app/main/log/printf": 400, "app/main/log/printf/buffer": 400,
	})
	if slices.Contains(tree.Total, 0) {
		t.Error("a node is empty")
	}
}

func TestDominatorDiffHasTheRetainedSizesOfBothBuilds(t *testing.T) {
	before := selected(t, profiletest.Logger(false), selection.Options{})
	after := selected(t, profiletest.Logger(true), selection.Options{})
	tree := Diff(before, after, ByDominator)
	wantTotals(t, tree, tree.Base.Total, loggerTotals)

	want := maps.Clone(loggerTotals)
	delete(want, "app/main/log/printf/digits")
	want["app/main/digits"], want["app/main/log"], want["app/main/log/printf"] = 316, 250, 200
	wantTotals(t, tree, tree.Total, want)
	if got := tree.Len() - 1; got != len(loggerTotals)+1 {
		t.Errorf("%d nodes; all but digits should be paired", got)
	}
}

func TestPartsOfOneFunctionShareANode(t *testing.T) {
	var b profiletest.Builder
	b.Module(format.Module{Name: "app"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
	b.Bytes(100, profiletest.Frame{Name: "main"})
	b.Bytes(20, profiletest.Frame{Name: "abort"})
	b.Bytes(5, profiletest.Frame{Name: "cold"})
	p := profiletest.Link(b.Profile(), "entry: main", "main -> cold", "cold -> abort")
	p.Symbols.FunctionID[2] = p.Symbols.FunctionID[0]

	tree := Build(selected(t, p, selection.Options{}), ByDominator)
	wantTotals(t, tree, tree.Total, map[string]int64{"app": 125, "app/main": 125, "app/main/abort": 20})
}

func TestLongChainIsFlattened(t *testing.T) {
	const length = 20_000
	var b profiletest.Builder
	b.Module(format.Module{Name: "app"})
	b.Section(format.Section{Name: ".data", Kind: format.SectionData})
	links := []string{"entry: link0"}
	for i := length - 1; i >= 0; i-- { // the deepest comes first
		b.Bytes(8, profiletest.Frame{Name: fmt.Sprint("link", i)})
		if i > 0 {
			links = append(links, fmt.Sprintf("link%d -> link%d", i-1, i))
		}
	}
	tree := Build(selected(t, profiletest.Link(b.Profile(), links...), selection.Options{}), ByDominator)

	// The levels are the module, the chain, the group, and the rest of the symbols.
	if depth := slices.Max(tree.Depths()); depth != 1+MaxChain+2 {
		t.Errorf("the tree is %d deep", depth)
	}
	for n := int32(1); int(n) < tree.Len(); n++ {
		var link int
		want := int64(8 * length)
		if _, err := fmt.Sscanf(tree.Name(n), "link%d", &link); err == nil && link < MaxChain {
			want = int64(8 * (length - link))
		} else if err == nil {
			want = 8
		} else if tree.Name(n) == Deeper {
			want = 8 * (length - MaxChain)
		}
		if tree.Total[n] != want {
			t.Fatalf("%s has %d bytes, want %d", tree.Name(n), tree.Total[n], want)
		}
	}
}

func TestDominatorsNeedTheGraphOfEachSelectedModule(t *testing.T) {
	if err := ByDominator.Check(selected(t, profiletest.Small(), selection.Options{})); !errors.Is(err, graph.ErrMissing) {
		t.Errorf("without a graph: %v", err)
	}
	p := profiletest.LinkedAtRandom(profiletest.Random(1, 50), 1)
	p.Modules[1].Graph = format.GraphUnsupported
	testenv.Must(t, ByDominator.Check(selected(t, p, selection.Options{Subtrees: []string{p.Modules[0].Name}})))
	if _, ok := errors.AsType[*graph.UnsupportedError](ByDominator.Check(selected(t, p, selection.Options{}))); !ok {
		t.Error("a module without a graph was accepted")
	}
}
