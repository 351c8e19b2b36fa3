package report

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/tree"
)

// pairFunctions gives the functions of the base the names of their counterparts in
// the new build. t is the tree of both, and leaves has its node for each range of each.
func (f *facts) pairFunctions(builds []*build, t *tree.Tree, leaves [][]int32) {
	// Functions that share a node are paired. That node has the name of the first, which is a new one if possible.
	nameOfNode := map[int32]int32{}
	hasBody := make([][]bool, len(builds))
	for i, b := range builds {
		hasBody[i] = make([]bool, len(b.ownNames))
		for _, run := range b.runs {
			if run.owner == format.None {
				continue
			}
			hasBody[i][run.owner] = true
			node := leaves[i][run.start]
			for t.Kind[node] == tree.KindInlined {
				node = t.Parent[node]
			}
			name, ok := nameOfNode[node]
			switch {
			case ok && i > 0 && b.pairedNames[run.owner] == format.None:
				b.pairedNames[run.owner] = name
			case !ok && i == 0:
				nameOfNode[node] = f.functionName(b, run.owner)
			}
		}
	}
	f.pairInlined(builds[0], builds[1], hasBody[1])
}

// pairInlined pairs the functions that the base has only as inlined calls. One that
// the new build lacks in the same file is paired by its name alone, since its file may have moved.
func (f *facts) pairInlined(after, before *build, hasBody []bool) {
	byKey := map[string]int32{}
	for function := range int32(len(after.ownNames)) {
		name := f.functionName(after, function)
		key := diff.NameKey(f.names.Values[name].text)
		if _, ok := byKey[key]; !ok {
			byKey[key] = name
		}
	}
	newNames := int32(len(f.names.Values))
	for function := range int32(len(before.ownNames)) {
		name := f.functionName(before, function)
		if hasBody[function] || name < newNames {
			continue
		}
		if counterpart, ok := byKey[diff.NameKey(f.names.Values[name].text)]; ok {
			before.pairedNames[function] = counterpart
		}
	}
}

// findMoves notes the functions that the base has in another file.
func (f *facts) findMoves(after, before *build) {
	moves := diff.FindMoves(before.Profile, after.Profile, diff.MoveOptions{Domain: after.Domain, Inlined: after.Inlined})
	for _, run := range before.runs {
		if run.owner == format.None {
			continue
		}
		if move := moves.OfFunction(0, run.owner); move != format.None {
			f.calls.movedFrom[run.piece.call] = f.nameOf(before.paths.shown(moves.List[move].From))
		}
	}
}

// followMoves puts all old bytes of a function where its new bytes are. The tree
// of a diff does that within a section, but a function may have left a section too.
func followMoves(after, before *build) {
	type position struct{ call, path int32 }
	isNewPosition := map[position]bool{}
	firstPiece := map[int32]*piece{}
	for i := range after.runs {
		p := &after.runs[i].piece
		isNewPosition[position{p.call, p.nodes[byPath]}] = true
		if p.call != format.None && firstPiece[p.call] == nil {
			firstPiece[p.call] = p
		}
	}
	for i := range before.runs {
		old := &before.runs[i].piece
		counterpart := firstPiece[old.call]
		if counterpart == nil {
			continue
		}
		old.nodes[byScope] = counterpart.nodes[byScope]
		if !isNewPosition[position{old.call, old.nodes[byPath]}] {
			old.nodes[byPath] = counterpart.nodes[byPath]
		}
	}
}
