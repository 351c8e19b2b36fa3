package references

import (
	"strings"

	"github.com/binsize/binsize/format"
)

// maxNamelessVeneer is the size of the longest veneer that is recognised without a name.
const maxNamelessVeneer = 16

// isVeneer reports whether a node may be code that the linker made to reach a
// distant function or an import. It is one only if it refers to just one thing.
func (c *collector) isVeneer(node int32) bool {
	s := &c.Nodes[node]
	if !s.Code || c.IsGap(node) {
		return false
	}
	if node >= c.FirstFunction {
		return s.Size <= maxNamelessVeneer
	}
	name := s.Name
	if !strings.HasPrefix(name, "__") {
		return strings.Contains(name, ".island") || strings.Contains(name, ".thunk.") // Apple's linker, and lld for Mach-O
	}
	return strings.HasSuffix(name, "_veneer") || strings.HasSuffix(name, "_from_thumb") || strings.HasSuffix(name, "_from_arm") || // GNU ld
		strings.Contains(name, "Thunk_") // lld
}

// bypassVeneers adds, for each call of a veneer, a call of the veneer's target.
// The call of the veneer stays, because it is what keeps the veneer alive.
func (c *collector) bypassVeneers() {
	const noTarget, manyTargets = -1, -2
	var targets []Place // by node
	for node := range c.FirstGap {
		if !c.isVeneer(node) {
			continue
		}
		for len(targets) < int(c.FirstGap) {
			targets = append(targets, Place{Node: manyTargets})
		}
		targets[node].Node = noTarget
	}
	if targets == nil {
		return
	}
	jumps := make([]bool, len(targets))
	for r := range c.All() {
		if c.IsGap(r.From.Node) || targets[r.From.Node].Node == manyTargets {
			continue
		}
		target := &targets[r.From.Node]
		// A short function that only takes an address is not a veneer, unless its name says so.
		if r.Kind == format.ReferenceJump || r.From.Node < c.FirstImport {
			jumps[r.From.Node] = true
		}
		if target.Node == noTarget || *target == r.To {
			*target = r.To
		} else {
			target.Node = manyTargets
		}
	}
	var direct []Reference
	for r := range c.All() {
		branches := r.Kind == format.ReferenceCall || r.Kind == format.ReferenceJump
		if branches && !c.IsGap(r.To.Node) && jumps[r.To.Node] && targets[r.To.Node].Node >= 0 && targets[r.To.Node].Node != r.From.Node {
			direct = append(direct, Reference{From: r.From, To: targets[r.To.Node], Kind: r.Kind})
		}
	}
	c.addLate(direct)
}
