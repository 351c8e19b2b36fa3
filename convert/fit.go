package convert

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/cli"
)

// finest returns the most detail that the job could write.
func (j *job) finest() detail {
	switch {
	case j.opts.Base != nil:
		return byNode
	case j.code == nil:
		return max(j.output.finest, byAddress)
	}
	return j.output.finest
}

// fit returns a plan whose output has at most limit bytes, and nearly that many
// if anything is given up. Estimates only steer the search: the size of the
// plan that it returns has been measured by writing it.
func (j *job) fit(limit int64) (plan, error) {
	if limit <= 0 {
		return plan{detail: j.finest()}, nil
	}
	s := search{steps: j.ladder(), limit: float64(limit), margin: math.Inf(1)}
	if j.opts.Format == Firefox { // its estimates are good, and it builds its tables before a trial can stop it
		s.margin = 1.4
	}
	s.over.step, s.under.step = -1, len(s.steps)
	for tries := 0; !s.done(); tries++ {
		step := s.next(tries)
		// Far past the limit, knowing that is enough. The last step's size goes into the error.
		stop := int64(min(3*s.limit, math.MaxInt64/2))
		if step == len(s.steps)-1 {
			stop = math.MaxInt64
		}
		size, err := j.measure(s.steps[step].plan, stop)
		if err != nil {
			return plan{}, err
		}
		s.triedAll = s.triedAll || step == 0
		if size <= limit {
			s.under = trial{step, float64(size)}
		} else if step > s.over.step && size > stop {
			s.over = trial{step, max(float64(size), s.predict(step))}
		} else if step > s.over.step {
			s.over = trial{step, float64(size)}
		}
	}
	if s.under.step == len(s.steps) {
		return plan{}, fmt.Errorf("%s is too little for %s output, which takes %s bytes with everything folded; try --max-output %dkB or more",
			cli.HumanSize(limit), j.output.name, cli.Count(int64(s.over.size)), int64(s.over.size+999)/1000)
	}
	chosen := s.steps[s.under.step].plan
	if s.under.step > 0 {
		j.notef("to fit in %s, gave up %s; totals are still exact", cli.HumanSize(limit), chosen.losses(j.finest()))
		j.notef("to get that back, take a part with --subtree, or raise --max-output (0 is no limit)")
	}
	return chosen, nil
}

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

// A search narrows down the steps between one that is too large and one that fits.
type search struct {
	steps       []step
	limit       float64
	margin      float64 // how far above the limit the first step may be predicted, and still get a trial
	over, under trial
	triedAll    bool // whether the first step has had a trial
}

type trial struct {
	step int
	size float64 // 0 until there has been one
}

// done accepts an output within a tenth of the limit, unless everything might fit.
func (s *search) done() bool {
	return (s.under.step-s.over.step <= 1 || s.under.size >= 0.9*s.limit) && !s.allMightFit()
}

// allMightFit does not ask whether a later step was too large: folding can add a few bytes.
func (s *search) allMightFit() bool { return !s.triedAll && s.predict(0) <= s.margin*s.limit }

// next returns the step to try. If estimates keep missing, it bisects.
func (s *search) next(tries int) int {
	first, last := s.over.step+1, s.under.step-1
	switch {
	case s.allMightFit():
		return 0
	case tries >= 5:
		return (first + last) / 2
	}
	return first + sort.Search(last-first, func(i int) bool { return s.predict(first+i) <= 0.96*s.limit })
}

// predict corrects a step's estimate by the trials on either side of it.
func (s *search) predict(step int) float64 {
	cost := s.steps[step].cost
	switch {
	case s.over.size != 0 && s.under.size != 0:
		high, low := s.steps[s.over.step].cost, s.steps[s.under.step].cost
		return s.under.size + (cost-low)*(s.over.size-s.under.size)/(high-low)
	case s.over.size != 0:
		return cost * s.over.size / s.steps[s.over.step].cost
	case s.under.size != 0:
		return cost * s.under.size / s.steps[s.under.step].cost
	}
	return cost
}

var errEnough = errors.New("far too large")

// measure returns the size of a plan's output, or some size above stop.
func (j *job) measure(p plan, stop int64) (int64, error) {
	c := counter{stop: stop}
	if err := j.write(&c, p); err != nil && c.size <= stop {
		return 0, err
	}
	return c.size, nil
}

type counter struct{ size, stop int64 }

func (c *counter) Write(data []byte) (int, error) {
	if c.size += int64(len(data)); c.size > c.stop {
		return 0, errEnough
	}
	return len(data), nil
}
