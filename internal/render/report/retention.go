package report

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/query"
)

// retention is what the reference graph says about the functions, files and dependencies of the new build.
type retention struct {
	// steps has the last step on a shortest path from a root to each symbol.
	steps []step
	// stepOfCall has the symbol with the best path of each function, by its call.
	stepOfCall map[int32]int32
	// ofCalls has each function's retained size, by measure and call. It is nil if bytes are placed by innermost function.
	ofCalls [][]int64
	// ofNodes has the same for the files and dependencies, by level, measure and node.
	ofNodes [levelCount][][]int64
}

// A step is a symbol, and how the one before it on its path refers to it.
type step struct {
	name int32
	from int32  // a symbol, or None if the path starts here
	kind string // as in [query.Step]
}

// findRetention asks the graph of a build that has one.
func (f *facts) findRetention(b *build, domains []format.Domain) *retention {
	p, g := b.Profile, graph.New(b.Profile)
	r := &retention{stepOfCall: map[int32]int32{}}
	routes := g.Routes()
	for symbol, edge := range routes.Last {
		s := step{name: f.functionName(b, p.Symbols.FunctionID[symbol]), from: edge.From, kind: edge.Kind.String()}
		if edge.From == format.None {
			s.kind = query.KindUnreached
			if kind, isRoot := g.RootKind(int32(symbol)); isRoot {
				s.kind = kind.String()
			}
		}
		r.steps = append(r.steps, s)
	}

	pieces := b.piecesOfSymbols()
	for _, symbol := range slices.Backward(routes.Order) {
		if piece := pieces[symbol]; piece != nil {
			r.stepOfCall[piece.call] = symbol
		}
	}
	if b.Inlined {
		return r // the boxes are then not made of whole symbols
	}
	for _, domain := range domains {
		sizes := retainedSizes{build: b, graph: g, pieces: pieces, rangeBytes: p.RangeBytes(domain)}
		sizes.symbolBytes = graph.SymbolBytes(p, sizes.rangeBytes)
		r.ofCalls = append(r.ofCalls, sizes.by(len(f.calls.roots), func(p *piece) int32 { return p.call }))
		for _, l := range []level{byPath, byDependency} {
			r.ofNodes[l] = append(r.ofNodes[l], sizes.by(len(f.outlines[l].nodes.Values), func(p *piece) int32 { return p.nodes[l] }))
		}
	}
	return r
}

// piecesOfSymbols returns a piece of each selected symbol that the graph covers, preferably that of its body, and else nil.
func (b *build) piecesOfSymbols() []*piece {
	p := b.Profile
	pieces := make([]*piece, p.Symbols.Len())
	for i := range b.runs {
		run := &b.runs[i]
		symbol, section := p.Ranges.SymbolID[run.start], p.Ranges.SectionID[run.start]
		if symbol == format.None || run.owner != p.Symbols.FunctionID[symbol] || graph.CheckModule(p, p.Sections[section].ModuleID) != nil {
			continue
		}
		if pieces[symbol] == nil || section == p.Symbols.SectionID[symbol] {
			pieces[symbol] = &run.piece
		}
	}
	return pieces
}

// retainedSizes finds retained sizes in one measure.
type retainedSizes struct {
	build                   *build
	graph                   *graph.Graph
	pieces                  []*piece // of each symbol
	rangeBytes, symbolBytes []int64
}

// by returns the retained size of each of some groups of pieces. As in a query,
// it includes the group's bytes that have no symbol.
func (s retainedSizes) by(groups int, groupOf func(*piece) int32) []int64 {
	groupOfSymbol := slices.Repeat([]int32{format.None}, len(s.pieces))
	for symbol, piece := range s.pieces {
		if piece != nil {
			groupOfSymbol[symbol] = groupOf(piece)
		}
	}
	retained := s.graph.RetainedByGroup(groupOfSymbol, groups, s.symbolBytes)
	for i := range s.build.runs {
		run := &s.build.runs[i]
		group := groupOf(&run.piece)
		if run.owner != format.None || group == format.None {
			continue
		}
		for _, bytes := range s.rangeBytes[run.start:run.end] {
			retained[group] += bytes
		}
	}
	return retained
}
