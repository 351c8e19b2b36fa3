package convert

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"

	"github.com/binsize/binsize/internal/base/humanize"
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

// fit writes an output of at most limit bytes, and nearly that many if anything
// is given up. Estimates only steer the search for it: what counts is the size
// of a draft.
func (j *job) fit(w io.Writer, limit int64) error {
	if limit <= 0 {
		return j.write(w, plan{detail: j.finest()})
	}
	var best *draft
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
		d := &draft{stop: stop, hold: min(limit, maxHeld)}
		if err := j.write(d, s.steps[step].plan); err != nil && d.size <= stop {
			return err
		}
		if d.size <= limit {
			best, d.sources = d, j.sources.wanted
		}
		s.record(step, float64(d.size), d.size > stop)
	}
	if best == nil {
		return fmt.Errorf("%s is too little for %s output, which takes %s bytes with everything folded; try --max-output %dkB or more",
			humanize.Size(limit), j.output.name, humanize.Count(int64(s.over.size)), int64(s.over.size+999)/1000)
	}
	chosen := s.steps[s.under.step].plan
	if s.under.step > 0 {
		j.notef("to fit in %s, gave up %s; totals are still exact", humanize.Size(limit), chosen.losses(j.finest()))
		j.notef("to get that back, take a part with --subtree, or raise --max-output (0 is no limit)")
	}
	if best.size > best.hold {
		return j.write(w, chosen)
	}
	j.sources.wanted = best.sources
	for _, piece := range best.held {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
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

// record notes the size of a step. That of a trial that was cut short is only a lower bound.
func (s *search) record(step int, size float64, cut bool) {
	if cut {
		size = max(size, s.predict(step))
	}
	s.triedAll = s.triedAll || step == 0
	if size <= s.limit {
		s.under = trial{step, size}
	} else if step > s.over.step {
		s.over = trial{step, size}
	}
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

// maxHeld is the largest draft that is kept in memory to save writing it again.
const maxHeld = 128 << 20

// A draft is a trial's output.
type draft struct {
	size    int64
	stop    int64 // the size past which writing fails
	hold    int64 // the size past which it is only counted
	held    [][]byte
	sources []string // the files that it wanted the text of
}

var errEnough = errors.New("far too large")

func (d *draft) Write(data []byte) (int, error) {
	switch d.size += int64(len(data)); {
	case d.size > d.stop:
		return 0, errEnough
	case d.size > d.hold:
		d.held = nil
	default:
		d.held = append(d.held, slices.Clone(data))
	}
	return len(data), nil
}
