package attribute

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/constants"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/names"
)

// The names of the symbols that exist only as nodes of the reference graph.
const (
	anonymousData = "[anonymous data]"
	anonymousCode = "[anonymous code]"
)

// claimFoundFunctions adds a symbol for each function that only references show to
// exist. It returns the known nodes, extended to all nodes of the graph but its gaps.
func claimFoundFunctions(b *builder.Builder, m *module, claims *claimSet, graph *references.Graph, known nodeList, extents unitExtents) nodeList {
	unknown := constants.Node{User: none, Unit: none}
	for range graph.FirstFunction - graph.FirstImport {
		known = known.with(none, unknown) // An import gets its symbol later, from its table entries.
	}
	for _, function := range graph.Nodes[graph.FirstFunction:graph.FirstGap] {
		at := m.placeAddress(function.Section, function.Address)
		if !at.valid() {
			known = known.with(none, unknown)
			continue
		}
		symbol := m.symbolAt(at.pos, function.Size)
		symbol.LinkageName = names.AtAddress(function.Address)
		symbol.Frame = b.AddFrameFor(builder.Function{Name: symbol.LinkageName, Path: none}, none)
		symbol.Unit = extents.unitAt(at.pos)
		id := b.AddSymbol(symbol)
		claims.add(at.pos, at.pos+symbol.Size, rankBounds, claim{symbol: id, frame: symbol.Frame, unit: symbol.Unit, body: none, evidence: format.EvidenceBounds})
		known = known.with(id, constants.Node{User: id, Unit: symbol.Unit})
	}
	return known
}

// addGraph adds the module's references and roots to b. pieces are the constants that have symbols of their own.
func addGraph(b *builder.Builder, m *module, graph *references.Graph, nodes nodeList, pieces []references.Piece, imports importSymbols) {
	b.SetGraph(m.id, graph.Method)
	if graph.Method == format.GraphUnsupported || graph.Method == format.GraphUnlinked {
		return // A graph without the references from code would give wrong answers.
	}
	ids := slices.Clone(nodes.ids)
	for node := graph.FirstImport; node < graph.FirstFunction; node++ {
		if id, ok := imports[graph.Nodes[node].Name]; ok {
			ids[node] = id
		}
	}
	edges, roots := graph.Edges(references.Symbols{
		OfNode: ids,
		Pieces: pieces,
		Add: func(start references.Place, size uint32) int32 {
			return addAnonymousSymbol(b, m, &graph.Nodes[start.Node], graph.Address(start), size)
		},
	})
	b.AddReferences(edges)
	for _, root := range roots {
		b.AddRoot(root.Symbol, root.Kind)
	}
}

// addAnonymousSymbol adds a symbol for a part of a gap that must be a node of the graph. It claims no bytes.
func addAnonymousSymbol(b *builder.Builder, m *module, gap *references.Symbol, address uint64, size uint32) int32 {
	at := m.placeAddress(gap.Section, address)
	if !at.valid() {
		return none
	}
	function := builder.Function{Name: anonymousData, Path: none, Kind: format.FunctionObject}
	if gap.Code {
		function.Name = anonymousCode
	}
	symbol := m.symbolAt(at.pos, uint64(size))
	symbol.Frame, symbol.LinkageName = b.AddFrameFor(function, none), function.Name
	id := b.AddSymbol(symbol)
	b.KeepSymbol(id)
	return id
}
