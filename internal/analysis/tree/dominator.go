package tree

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
)

// MaxChain is the most levels of symbols that a dominator tree nests.
//
// A linked list in a binary's data can be a chain of a million symbols. Most
// outputs repeat the whole stack of each row, so their size would be quadratic
// in that length, and many parsers of JSON refuse deep nesting.
const MaxChain = 64

// The names of the nodes of [KindGroup].
const (
	ExportsOnly = "[exports only]" // the symbols that exports reach, and no other root does
	Unreached   = "[unreached]"    // the symbols that no root reaches
	// Deeper lists all that a symbol at level [MaxChain] keeps alive, each symbol with only its own bytes.
	Deeper = "[deeper]"
)

// placeByDominator puts the bytes of each symbol under its immediate dominator.
// A keeper gets a node even if none of its own bytes is selected.
func (b *builder) placeByDominator(s *selection.Selection) {
	p := b.Profile
	g := graph.New(p)
	chains := chainBuilder{builder: b, keptBy: g.Dominators().Parent, reach: g.Reach(), positions: make([]position, p.Symbols.Len())}
	for i, bytes := range s.Bytes {
		if bytes == 0 {
			b.Leaf[i] = format.None
			continue
		}
		if symbol := p.Ranges.SymbolID[i]; symbol != format.None {
			b.Leaf[i] = chains.node(symbol)
		} else if section := p.Ranges.SectionID[i]; b.isPlainFile(section) {
			b.Leaf[i] = b.moduleOf(section)
		} else {
			b.Leaf[i] = b.child(b.moduleOf(section), KindUnnamed, b.texts.ID(group.Ownerless(p, i)))
		}
		b.Self[b.Leaf[i]] += bytes
	}
}

// A chainBuilder adds the nodes of symbols and of their keepers.
type chainBuilder struct {
	*builder
	keptBy    []int32
	reach     []format.Reach
	positions []position // of each symbol
	pending   []int32    // a buffer that is reused
}

// A position is where the node of a symbol belongs.
type position struct {
	parent int32
	level  int32 // 1 for a symbol that no other keeps, and 0 until the position is known
}

// node finds or adds the node of a symbol. Symbols of one function share a node
// if they have the same position, since viewers tell nodes apart only by their names.
func (c *chainBuilder) node(symbol int32) int32 {
	c.pending = c.pending[:0]
	for s := symbol; s != format.None && c.positions[s].level == 0; s = c.keptBy[s] {
		c.pending = append(c.pending, s)
	}
	for _, s := range slices.Backward(c.pending) {
		c.positions[s] = c.findPosition(s)
	}
	return c.child(c.positions[symbol].parent, KindFunction, c.Profile.Symbols.FunctionID[symbol])
}

// findPosition returns the position of a symbol whose keeper's position is known.
func (c *chainBuilder) findPosition(symbol int32) position {
	keeper := c.keptBy[symbol]
	if keeper == format.None {
		return position{parent: c.topLevel(symbol), level: 1}
	}
	functions, above := c.Profile.Symbols.FunctionID, c.positions[keeper]
	// A further part of the keeper's own function, such as its cold code, joins the keeper's node.
	if above.level > MaxChain || functions[symbol] == functions[keeper] {
		return above
	}
	parent := c.child(above.parent, KindFunction, functions[keeper])
	if above.level == MaxChain {
		parent = c.child(parent, KindGroup, c.texts.ID(Deeper))
	}
	return position{parent: parent, level: above.level + 1}
}

// topLevel returns the parent of a symbol that no other keeps.
func (c *chainBuilder) topLevel(symbol int32) int32 {
	module := c.moduleOf(c.Profile.Symbols.SectionID[symbol])
	switch c.reach[symbol] {
	case format.ReachExportsOnly:
		return c.child(module, KindGroup, c.texts.ID(ExportsOnly))
	case format.ReachUnreached:
		return c.child(module, KindGroup, c.texts.ID(Unreached))
	}
	return module
}
