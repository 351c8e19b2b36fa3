package report

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/names"
)

// noGraph is where the outline of keepers has the symbols of a module without a reference graph.
const noGraph = "[no reference graph]"

// place gives each run its function and its node in every outline. The places
// come from the packages tree and group, so they are those of the command line.
func (f *facts) place(builds []*build) {
	var t *tree.Tree
	var leaves [][]int32 // for each build, the node of each range
	if len(builds) == 1 {
		t = tree.Build(builds[0].runSelection(), tree.ByPath)
		leaves = [][]int32{t.Leaf}
	} else {
		t = tree.Diff(builds[1].runSelection(), builds[0].runSelection(), tree.ByPath)
		leaves = [][]int32{t.Leaf, t.Base.Leaf}
		f.pairFunctions(builds, t, leaves)
	}

	places := f.splitTree(t, builds[0].paths)
	for i, b := range builds {
		f.placeByTree(b, places, leaves[i])
		f.placeByScope(b)
	}
	if len(builds) > 1 {
		f.findMoves(builds[0], builds[1])
		followMoves(builds[0], builds[1])
	}
	f.placeByDependency(builds)
	if whyNoGraph(builds) == nil {
		for _, b := range builds {
			f.placeByKeeper(b)
		}
	}
}

// A place is the nodes that a node of a tree by path has in three of the outlines.
type place struct{ module, section, path int32 }

// splitTree makes three outlines of a tree: one of what is above its sections,
// one of the sections, and one of what is below them, down to the functions.
func (f *facts) splitTree(t *tree.Tree, paths *pathShortener) []place {
	places := make([]place, t.Len())
	for n := int32(1); int(n) < t.Len(); n++ {
		at, kind := places[t.Parent[n]], t.Kind[n]
		switch {
		case kind.IsFunction():
		case kind == tree.KindSection:
			at.section = f.outlines[bySection].child(tree.Root, f.nameOf(t.Name(n)), kind.String())
		case at.section == tree.Root:
			at.module = f.outlines[byModule].child(at.module, f.nameOf(t.ShortName(n)), kind.String())
		case kind == tree.KindFolder && paths.isHome(t, n):
			at.path = f.outlines[byPath].child(tree.Root, f.nameOf(homeFolder), kind.String())
		default:
			at.path = f.outlines[byPath].child(at.path, f.nameOf(t.Name(n)), kind.String())
		}
		places[n] = at
	}
	return places
}

func (f *facts) placeByTree(b *build, places []place, leaves []int32) {
	for i := range b.runs {
		run := &b.runs[i]
		at, nodes := places[leaves[run.start]], &run.piece.nodes
		nodes[byModule], nodes[bySection], nodes[byPath] = at.module, at.section, at.path
		switch {
		case run.owner != format.None:
			run.piece.call = f.calls.root(at.module, f.functionName(b, run.owner))
		case at.path == tree.Root && at.section != tree.Root:
			run.piece.isBare = true
			nodes[byPath] = f.unnamed(byPath, group.Unplaced(b.Profile, run.start))
		}
	}
}

// unnamed returns a node at the top of an outline for bytes that have no owner.
func (f *facts) unnamed(l level, name string) int32 {
	return f.outlines[l].child(tree.Root, f.nameOf(name), tree.KindUnnamed.String())
}

func (f *facts) placeByScope(b *build) {
	p := b.Profile
	nodeOfScope := map[int32]int32{format.None: tree.Root}
	for i := range b.runs {
		run := &b.runs[i]
		if run.owner == format.None {
			run.piece.nodes[byScope] = f.unnamed(byScope, group.Ownerless(p, run.start))
			continue
		}
		scope := p.Functions.ScopeID[run.owner]
		node, ok := nodeOfScope[scope]
		if !ok {
			for _, part := range names.Scopes(p.Text(scope)) {
				node = f.outlines[byScope].child(node, f.nameOf(b.paths.shortenWithin(part)), tree.KindScope.String())
			}
			nodeOfScope[scope] = node
		}
		run.piece.nodes[byScope] = node
	}
}

// placeByDependency gives a dependency the name, and so the version, that it has in the new build.
func (f *facts) placeByDependency(builds []*build) {
	var renamed map[string]string
	for i, b := range builds {
		opts := group.Options{Inlined: b.Inlined}
		if i > 0 {
			rowsOf := func(b *build) []group.Row { return group.By(b.Profile, group.Dependency, b.Bytes, opts) }
			renamed = diff.MatchDependencies(rowsOf(b), rowsOf(builds[0]))
		}
		nameOf := group.Namer(b.Profile, group.Dependency, opts)
		for r := range b.runs {
			run := &b.runs[r]
			name := cmp.Or(renamed[nameOf(run.start)], nameOf(run.start))
			if group.IsRemainder(name) {
				run.piece.nodes[byDependency] = f.unnamed(byDependency, name)
			} else {
				run.piece.nodes[byDependency] = f.outlines[byDependency].child(tree.Root, f.nameOf(name), kindDependency)
			}
		}
	}
}

// whyNoGraph returns an error if a build has no module with a reference graph.
func whyNoGraph(builds []*build) error {
	for _, b := range builds {
		if err := graph.CheckAny(b.Profile); err != nil {
			return err
		}
	}
	return nil
}

// placeByKeeper copies the part of a build's dominator tree that is below the modules.
// In a diff, a function that has another keeper than before is a node under each.
func (f *facts) placeByKeeper(b *build) {
	p, t := b.Profile, tree.Build(b.runSelection(), tree.ByDominator)
	nodes := slices.Repeat([]int32{tree.Root}, t.Len())
	for n := int32(1); int(n) < t.Len(); n++ {
		switch kind, parent := t.Kind[n], nodes[t.Parent[n]]; kind {
		case tree.KindFunction:
			nodes[n] = f.outlines[byKeeper].child(parent, f.functionName(b, t.Ref[n]), kind.String())
		case tree.KindGroup, tree.KindUnnamed:
			nodes[n] = f.outlines[byKeeper].child(parent, f.nameOf(t.Name(n)), kind.String())
		}
	}
	for i := range b.runs {
		run := &b.runs[i]
		module := p.Sections[p.Ranges.SectionID[run.start]].ModuleID
		if run.owner != format.None && graph.CheckModule(p, module) != nil {
			run.piece.nodes[byKeeper] = f.unnamed(byKeeper, noGraph)
		} else {
			run.piece.nodes[byKeeper] = nodes[t.Leaf[run.start]]
		}
	}
}
