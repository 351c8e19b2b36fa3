package downsample

import (
	"math"
	"sort"
)

const (
	aim        = 0.96 // the share of the limit that a trial aims for
	goodEnough = 0.9  // an output of at least this share of the limit ends the search

	// trustedError is the largest factor by which a trusted estimate may be too high.
	trustedError = 1.4

	// maxGuesses is the number of trials that estimates choose. Later trials bisect.
	maxGuesses = 5
)

// A search narrows the interval of a ladder between a step whose output is too
// large and a step whose output fits.
type search struct {
	ladder         Ladder
	limit          float64
	tooLarge, fits trial
	trials         int

	// The finest step is tried if its predicted size is at most finestCutoff.
	finestCutoff float64
	triedFinest  bool
}

// A trial is a step and the measured size of its output.
type trial struct {
	step int
	size float64 // 0 if there has been no such trial yet
}

func newSearch(ladder Ladder, target Target) *search {
	s := &search{
		ladder:       ladder,
		limit:        float64(target.Limit),
		tooLarge:     trial{step: -1},
		fits:         trial{step: len(ladder)},
		finestCutoff: math.Inf(1),
	}
	if target.TrustEstimates {
		s.finestCutoff = trustedError * s.limit
	}
	return s
}

// record notes the result of a trial. The size of an abandoned trial is only a lower bound.
func (s *search) record(step int, size float64, abandoned bool) {
	if abandoned {
		size = max(size, s.predict(step))
	}
	s.trials++
	if step == 0 {
		s.triedFinest = true
	}
	if size <= s.limit {
		s.fits = trial{step, size}
	} else if step > s.tooLarge.step {
		s.tooLarge = trial{step, size}
	}
}

func (s *search) done() bool {
	if s.finestMightFit() {
		return false
	}
	return s.fits.step-s.tooLarge.step <= 1 || s.fits.size >= goodEnough*s.limit
}

// finestMightFit reports whether the finest step still deserves a trial. It may
// fit even if a coarser step did not, because folding can add a few bytes.
func (s *search) finestMightFit() bool {
	return !s.triedFinest && s.predict(0) <= s.finestCutoff
}

// next returns the step to try next.
func (s *search) next() int {
	first, last := s.tooLarge.step+1, s.fits.step-1
	switch {
	case s.finestMightFit():
		return 0
	case s.trials >= maxGuesses:
		return (first + last) / 2
	}
	return first + sort.Search(last-first, func(i int) bool { return s.predict(first+i) <= aim*s.limit })
}

// predict returns a step's estimate, corrected by the trials on either side of it.
func (s *search) predict(step int) float64 {
	cost := s.ladder[step].cost
	switch {
	case s.tooLarge.size != 0 && s.fits.size != 0:
		high, low := s.ladder[s.tooLarge.step].cost, s.ladder[s.fits.step].cost
		return s.fits.size + (cost-low)*(s.tooLarge.size-s.fits.size)/(high-low)
	case s.tooLarge.size != 0:
		return cost * s.tooLarge.size / s.ladder[s.tooLarge.step].cost
	case s.fits.size != 0:
		return cost * s.fits.size / s.ladder[s.fits.step].cost
	}
	return cost
}
