package attribute

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/constants"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/base/interval"
)

// claimConstants claims each anonymous constant for its user. It returns those that became symbols of their own.
func claimConstants(b *builder.Builder, m *module, claims *claimSet, graph *references.Graph, found []constants.Constant, extents unitExtents) []references.Piece {
	var pieces []references.Piece
	b.ReserveFrames(len(found), len(found))
	for _, constant := range found {
		at := m.placeAddress(graph.Nodes[constant.Node].Section, graph.Address(constant.Place))
		if !at.valid() {
			continue
		}
		end := at.endFor(uint64(constant.Size))
		if constant.Text != "" {
			c := stringClaim(b, m, constant, at.pos, end)
			claims.add(at.pos, end, rankConstant, c)
			if c.symbol != constant.User {
				pieces = append(pieces, references.Piece{Place: constant.Place, Size: constant.Size, Symbol: c.symbol})
			}
			continue
		}
		// A table's size is only the distance to the next constant, but it cannot reach past its object file.
		extent, ok := interval.At(extents, at.pos)
		if ok && extentEvidence[extent.Rank] != format.EvidenceNeighbours {
			end = min(end, extent.Hi)
		}
		claims.add(at.pos, end, rankConstant, tableClaim(b, constant, extents.unitAt(at.pos)))
	}
	return pieces
}

// stringClaim returns the claim on a string literal. If it has exactly one user,
// it is a frame below that user's. Otherwise it is a symbol of its own.
func stringClaim(b *builder.Builder, m *module, constant constants.Constant, pos, end uint64) claim {
	c := noOwner.usedBy(constant.Unit)
	c.evidence = format.EvidenceReference
	literal := builder.Function{Name: constant.Text, Path: none, Kind: format.FunctionString}
	if constant.User >= 0 {
		c.symbol = constant.User
		c.frame = b.AddFrameFor(literal, b.Symbols[constant.User].Frame)
		return c
	}

	symbol := m.symbolAt(pos, end-pos)
	symbol.Frame, symbol.Unit = b.AddFrameFor(literal, none), c.unit
	c.symbol, c.frame = b.AddSymbol(symbol), symbol.Frame
	if constant.User == constants.None {
		c.evidence = format.EvidenceText
	} else if c.unit == none {
		c.kind = format.RangeShared
	}
	return c
}

// tableClaim returns the claim on a constant that is not a string. It lies in the extent of the unit origin, which may be none.
func tableClaim(b *builder.Builder, constant constants.Constant, origin int32) claim {
	c := noOwner.usedBy(constant.Unit)
	c.evidence = format.EvidenceReference
	switch constant.User {
	case constants.None:
		c.evidence = format.EvidenceNone
	case constants.Several:
		c.kind = format.RangeShared
		// A linker merges equal strings but not tables, so a table belongs to the unit that it came from.
		if c.unit == none {
			c.unit = origin
		}
	default:
		c.symbol, c.frame = constant.User, b.Symbols[constant.User].Frame
	}
	return c
}
