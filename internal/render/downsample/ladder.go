package downsample

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/analysis/tree"
)

// A Ladder lists the plans that give different outputs. The first keeps
// everything, and the last keeps only the modules.
type Ladder []step

// A step is a plan and an estimate of the size of its output.
type step struct {
	plan Plan
	cost float64
}

// These are rough sizes in Firefox JSON. [Fit] scales them to other formats.
const (
	headerCost   = 2000
	rowCost      = 12
	frameCost    = 58
	functionCost = 45
)

// typicalInstruction is the average length of an instruction, in bytes.
const typicalInstruction = 4

// costs holds how much output each level of detail adds in each size class.
type costs [ByNode + 1][classCount]float64

// Ladder returns the plans for the tree of a selection, none finer than finest.
func (r *Ranking) Ladder(s *selection.Selection, finest Detail) Ladder {
	var added costs
	r.addNodeCosts(&added)
	if finest != ByNode {
		r.addRangeCosts(&added, s)
	}
	return added.ladder(headerCost, finest)
}

// ladder returns the plans that differ in cost. The output takes fixedCost with everything folded.
func (added *costs) ladder(fixedCost float64, finest Detail) Ladder {
	// Start with nothing, and add detail in the reverse of the order in which it is given up.
	var ladder Ladder
	cost := fixedCost
	for d := int(ByNode); d >= int(finest); d-- {
		for c := classCount - 1; c >= 0; c-- {
			if added[d][c] > 0 {
				ladder = append(ladder, step{Plan{Detail(d), class(c + 1)}, cost})
				cost += added[d][c]
			}
		}
	}
	ladder = append(ladder, step{Plan{Detail: finest}, cost})
	slices.Reverse(ladder)
	return ladder
}

func (r *Ranking) addNodeCosts(added *costs) {
	t, p := r.tree, r.tree.Profile
	// A function's name is written once, and is needed until its largest node is folded.
	largestNode := make([]class, p.Functions.Len())
	for n := int32(1); int(n) < t.Len(); n++ {
		size := r.node[n]
		if size == 0 {
			continue
		}
		added[ByNode][size] += rowCost + frameCost
		if t.Kind[n].IsFunction() && t.ProfileOf(n) == p {
			largestNode[t.Ref[n]] = max(largestNode[t.Ref[n]], size)
		}
	}
	for function, size := range largestNode {
		if size != 0 {
			added[ByNode][size] += float64(functionCost + len(p.Text(p.Functions.NameID[function])))
		}
	}
}

func (r *Ranking) addRangeCosts(added *costs, s *selection.Selection) {
	p := s.Profile
	hasInlinedFrames := !s.Inlined && r.tree.GroupBy != tree.ByDominator
	for i, leaf := range r.tree.Leaf {
		if leaf == format.None {
			continue
		}
		isCode := r.IsCode(leaf) && p.Sections[p.Ranges.SectionID[i]].Kind == format.SectionCode
		rangeCost, lineCost := float64(rowCost), 0.0
		if stack := p.Ranges.StackID[i]; stack != format.None {
			rangeCost += frameCost
			if isCode && hasInlinedFrames {
				rangeCost += frameCost * float64(p.Stacks.Depth[stack])
			}
			if p.Ranges.Line[i] != 0 || p.Stacks.Depth[stack] != 0 {
				lineCost = (rowCost + frameCost) / 2
			}
		}
		size := r.function[leaf]
		added[ByLine][size] += lineCost
		added[ByAddress][size] += rangeCost - lineCost
		if isCode {
			extraRows := max(0.1, float64(s.Bytes[i])/typicalInstruction-1)
			added[ByInstruction][size] += rangeCost * extraRows
		}
	}
}
