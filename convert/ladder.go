package convert

import (
	"slices"

	"github.com/binsize/binsize/format"
)

// A step is a plan and an estimate of its size.
type step struct {
	plan
	cost float64
}

// Rough sizes in Firefox JSON. Trials scale them to the format at hand.
const (
	rowCost         = 12
	frameCost       = 58
	functionCost    = 45
	instructionSize = 4
)

// ladder returns the plans that differ, from the finest to one with modules alone.
func (j *job) ladder() []step {
	var saved [byNode + 1][classes]float64 // by giving up a detail in a class
	j.costNodes(&saved[byNode])
	finest := j.finest()
	if finest != byNode {
		j.costRanges(&saved)
	}
	cost := 2000.0
	var steps []step
	for d := int(byNode); d >= int(finest); d-- {
		for c := classes - 1; c >= 0; c-- {
			if saved[d][c] > 0 {
				steps = append(steps, step{plan{detail(d), class(c + 1)}, cost})
				cost += saved[d][c]
			}
		}
	}
	steps = append(steps, step{plan{detail: finest}, cost})
	slices.Reverse(steps)
	return steps
}

func (j *job) costNodes(saved *[classes]float64) {
	t := j.tree
	// A name is written once, and goes with the last node that has it.
	named := make([]class, j.profile.Functions.Len())
	for n := int32(1); int(n) < t.Len(); n++ {
		own := j.sizes.own[n]
		if own == 0 {
			continue
		}
		saved[own] += rowCost + frameCost
		if t.Kind[n].IsFunction() && t.ProfileOf(n) == j.profile {
			named[t.Ref[n]] = max(named[t.Ref[n]], own)
		}
	}
	for f, own := range named {
		if own != 0 {
			saved[own] += float64(functionCost + len(j.profile.Text(j.profile.Functions.NameID[f])))
		}
	}
}

func (j *job) costRanges(saved *[byNode + 1][classes]float64) {
	p, s := j.profile, &j.sides[0]
	for i, leaf := range s.leaf {
		if leaf == format.None {
			continue
		}
		body, whole, lines := j.sizes.body[leaf], float64(rowCost), 0.0
		if stack := p.Ranges.StackID[i]; stack != format.None {
			whole += frameCost
			if body != 0 && !j.opts.Inlined {
				whole += frameCost * float64(p.Stacks.Depth[stack])
			}
			if p.Ranges.Line[i] != 0 || p.Stacks.Depth[stack] != 0 {
				lines = (rowCost + frameCost) / 2
			}
		}
		saved[byLine][body] += lines
		saved[byAddress][body] += whole - lines
		if body != 0 {
			saved[byInstruction][body] += whole * max(0.1, float64(s.Bytes[i])/instructionSize-1)
		}
	}
}
