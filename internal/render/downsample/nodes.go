package downsample

// NodeCosts makes a [Ladder] for an output that has several trees of the same
// bytes, and so cannot use a [Ranking]. The zero value has no nodes.
type NodeCosts struct {
	added costs
}

// Add records that a node of some weight takes about this many bytes of output.
func (c *NodeCosts) Add(weight int64, isInlined bool, cost float64) {
	c.added[ByNode][nodeClass(weight, isInlined)] += cost
}

// Ladder returns the plans that fold the nodes. The output takes fixedCost with all of them folded.
func (c *NodeCosts) Ladder(fixedCost float64) Ladder { return c.added.ladder(fixedCost, ByNode) }

// KeepsNode reports whether the plan keeps a node of some weight, provided that it keeps the node's parent.
func (p Plan) KeepsNode(weight int64, isInlined bool) bool {
	return p.Detail != ByNode || nodeClass(weight, isInlined) >= p.threshold
}

func nodeClass(weight int64, isInlined bool) class {
	if isInlined {
		return max(classOf(weight), 1)
	}
	return classOf(weight) + functionBonus
}
