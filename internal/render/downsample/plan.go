// Package downsample decides how much detail an output keeps.
//
// Detail is given up in a fixed order: single instructions, then addresses,
// then lines, and last whole nodes of the tree, which are folded into their
// parents. Each of these is given up in the smallest functions first. A [Plan]
// is one point on that scale, a [Ranking] says what a plan means for each node,
// and [Fit] searches for the most detailed plan whose output fits a limit.
// No plan drops bytes, so totals are always exact.
package downsample

import (
	"math/bits"
	"strings"

	"github.com/binsize/binsize/internal/base/humanize"
)

// Detail says how finely the bytes of a node are divided into rows.
type Detail uint8

// The levels of detail, from finest to coarsest.
const (
	ByInstruction Detail = iota
	ByAddress
	ByLine
	ByNode
)

// HasAddresses reports whether a row at this level is one contiguous run of bytes.
func (d Detail) HasAddresses() bool { return d <= ByAddress }

// A class is a size on a logarithmic scale with 16 steps to each doubling.
type class uint16

const (
	stepsPerDoubling = 16

	// functionBonus is added to the class of every node that is not an inlined
	// call. Inlined calls are therefore folded first: a function is kept in
	// preference to an inlined call up to 16 times as large.
	functionBonus = 4 * stepsPerDoubling

	classCount = 64*stepsPerDoubling + functionBonus
)

// classOf uses the five leading bits of size as a mantissa.
func classOf(size int64) class {
	shift := max(0, bits.Len64(uint64(size))-5)
	return class(shift*stepsPerDoubling + int(size>>shift))
}

// minSize returns the smallest size in a class.
func (c class) minSize() int64 {
	shift := max(0, int(c)/stepsPerDoubling-1)
	return int64(int(c)-shift*stepsPerDoubling) << shift
}

// A Plan says how much detail is kept. Functions at or above a size threshold
// have the plan's Detail, and smaller ones have the next coarser level. There is
// no level coarser than [ByNode], so there the smaller nodes are folded instead.
//
// Plan{Detail: d} keeps level d everywhere.
type Plan struct {
	Detail    Detail
	threshold class
}

// Losses describes what the plan gives up, compared with keeping the finest
// level everywhere. It returns "" if nothing is given up.
func (p Plan) Losses(finest Detail) string {
	names := [...]string{ByInstruction: "single instructions", ByAddress: "addresses", ByLine: "lines"}
	lost := append([]string(nil), names[finest:p.Detail]...)
	switch {
	case p.threshold == 0:
		// The plan's own level is kept everywhere.
	case p.Detail == ByNode:
		lost = append(lost, "inlined calls under "+humanize.Size(p.threshold.minSize()))
		if p.threshold > functionBonus+1 {
			lost = append(lost, "functions and groups under "+humanize.Size((p.threshold-functionBonus).minSize()))
		}
	case p.threshold == 1:
		lost = append(lost, names[p.Detail]+" outside code")
	default:
		lost = append(lost, names[p.Detail]+" in functions under "+humanize.Size(p.threshold.minSize()))
	}
	if len(lost) < 2 {
		return strings.Join(lost, "")
	}
	last := len(lost) - 1
	return strings.Join(lost[:last], ", ") + " and " + lost[last]
}
