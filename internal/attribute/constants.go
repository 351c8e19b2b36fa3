package attribute

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/constants"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/base/interval"
)

// claimConstants claims each anonymous constant for its owner. It returns those that became symbols of their own.
func claimConstants(b *builder.Builder, m *module, claims *claimSet, graph *references.Graph, found []constants.Constant, extents unitExtents) []references.Piece {
	b.ReserveFrames(len(found), len(found))
	// A constant may come before the one that holds it, so add the symbols first.
	var pieces []references.Piece
	symbols := make([]int32, len(found))
	for i := range found {
		constant := &found[i]
		symbols[i] = none
		if !constant.Standalone {
			continue
		}
		if lo, hi := constantBytes(m, graph, constant, extents); lo < hi {
			symbols[i] = addConstantSymbol(b, m, constant, lo, hi, extents)
			pieces = append(pieces, references.Piece{Place: constant.Place, Size: constant.Size, Symbol: symbols[i]})
		}
	}
	for i := range found {
		constant := &found[i]
		lo, hi := constantBytes(m, graph, constant, extents)
		if lo >= hi {
			continue
		}
		owner := max(constant.User, none)
		switch {
		case constant.Standalone:
			owner = symbols[i]
		case constant.Holder != none:
			owner = symbols[constant.Holder]
		}
		claims.add(lo, hi, rankConstant, constantClaim(b, constant, owner, extents.unitAt(lo)))
	}
	return pieces
}

// constantBytes returns the positions of a constant, which are empty if it has none.
func constantBytes(m *module, graph *references.Graph, constant *constants.Constant, extents unitExtents) (lo, hi uint64) {
	at := m.placeAddress(graph.Nodes[constant.Node].Section, graph.Address(constant.Place))
	if !at.valid() {
		return 0, 0
	}
	end := at.endFor(uint64(constant.Size))
	if constant.Text != "" {
		return at.pos, end
	}
	// A table's size is only the distance to the next constant, but it cannot reach past its object file.
	extent, ok := interval.At(extents, at.pos)
	if ok && extentEvidence[extent.Rank] != format.EvidenceNeighbours {
		end = min(end, extent.Hi)
	}
	return at.pos, end
}

func literalFunction(constant *constants.Constant) builder.Function {
	return builder.Function{Name: constant.Text, Path: none, Kind: format.FunctionString}
}

// addConstantSymbol adds the symbol of a standalone constant.
func addConstantSymbol(b *builder.Builder, m *module, constant *constants.Constant, lo, hi uint64, extents unitExtents) int32 {
	function := literalFunction(constant)
	if constant.Text == "" {
		function = builder.Function{Name: constant.Name, Path: none, Kind: format.FunctionObject}
	}
	symbol := m.symbolAt(lo, hi-lo)
	symbol.Frame, symbol.Unit = b.AddFrameFor(function, none), constantUnit(constant, extents.unitAt(lo))
	return b.AddSymbol(symbol)
}

// constantUnit returns the unit of a constant that lies in the extent of the unit origin, which may be none.
func constantUnit(constant *constants.Constant, origin int32) int32 {
	switch {
	case constant.Unit >= 0:
		return constant.Unit
	case constant.Text == "" && !constant.Marked:
		return origin // A linker merges equal strings but not tables, so a table belongs to the unit that it came from.
	}
	return none
}

// constantClaim returns the claim on a constant for the symbol owner, which may be none.
// A string that is not a symbol of its own is a frame below its owner's.
func constantClaim(b *builder.Builder, constant *constants.Constant, owner, origin int32) claim {
	c := noOwner
	c.unit, c.evidence = constantUnit(constant, origin), format.EvidenceReference
	if constant.User == constants.Several && (constant.Unit < 0 || owner == none) {
		c.kind = format.RangeShared
	}
	switch {
	case constant.User == constants.None && constant.Text != "":
		c.evidence = format.EvidenceText
	case constant.User == constants.None:
		c.evidence = format.EvidenceNone
	case constant.Unit == constants.Several:
		c.kind = format.RangeShared
	}
	if owner != none {
		c.symbol, c.frame = owner, b.Symbols[owner].Frame
		if constant.Text != "" && !constant.Standalone {
			c.frame = b.AddFrameFor(literalFunction(constant), c.frame)
		}
	}
	return c
}

// claimTableEntries claims the entries of the tables that the linker assembled for the functions that they are about.
func claimTableEntries(b *builder.Builder, m *module, claims *claimSet, graph *references.Graph, nodes nodeList) {
	claims.reserve(len(graph.Entries), len(graph.Entries))
	for _, entry := range graph.Entries {
		at, id := m.placeAddress(graph.Nodes[entry.Node].Section, graph.Address(entry.Place)), nodes.ids[entry.Function]
		if at.valid() && id != none {
			c := claim{symbol: id, frame: b.Symbols[id].Frame, unit: b.Symbols[id].Unit, body: none, evidence: format.EvidenceMetadata}
			claims.add(at.pos, at.endFor(uint64(entry.Size)), rankMetadata, c)
		}
	}
}
