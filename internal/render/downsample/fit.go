package downsample

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// Target describes the output that [Fit] has to produce.
type Target struct {
	// Limit is the largest acceptable size, in bytes.
	Limit int64
	// Write writes the output for a plan. It must give the same bytes each time.
	Write func(io.Writer, Plan) error
	// TrustEstimates says that the ladder's estimates are good for this format.
	// Fit then does not try the finest plan if it is estimated to be far too large.
	TrustEstimates bool
}

// A NoFitError says that even the coarsest plan gives too large an output.
type NoFitError struct {
	Needed int64 // the size of that output
}

func (e *NoFitError) Error() string {
	return fmt.Sprintf("the output takes %d bytes with everything folded", e.Needed)
}

// Fit writes an output of at most the target's limit, and returns its plan. If
// it has to give up detail, it aims for an output within a tenth of the limit.
//
// It writes drafts and measures them. The estimates only choose which plans to try.
func Fit(w io.Writer, ladder Ladder, target Target) (Plan, error) {
	var best *draft
	s := newSearch(ladder, target)
	for !s.done() {
		step := s.next()
		d := &draft{maxSize: int64(min(3*s.limit, math.MaxInt64/2)), maxHeld: min(target.Limit, maxHeld)}
		if step == len(ladder)-1 {
			d.maxSize = math.MaxInt64 // a NoFitError needs its exact size
		}
		err := target.Write(d, ladder[step].plan)
		if err != nil && !d.abandoned() {
			return Plan{}, err
		}
		if d.size <= target.Limit {
			best = d
		}
		s.record(step, float64(d.size), d.abandoned())
	}
	if best == nil {
		return Plan{}, &NoFitError{Needed: int64(s.tooLarge.size)}
	}
	plan := ladder[s.fits.step].plan
	if best.size > best.maxHeld {
		return plan, target.Write(w, plan)
	}
	for _, piece := range best.held {
		if _, err := w.Write(piece); err != nil {
			return plan, err
		}
	}
	return plan, nil
}

// maxHeld is the size of the largest draft that is kept in memory to avoid writing it again.
const maxHeld = 128 << 20

// A draft is a writer that measures a trial output.
type draft struct {
	size    int64
	maxSize int64 // beyond this size, writing fails so that the trial ends early
	maxHeld int64 // beyond this size, the bytes are counted but not kept
	held    [][]byte
}

var errAbandoned = errors.New("the draft is far too large")

func (d *draft) abandoned() bool { return d.size > d.maxSize }

func (d *draft) Write(data []byte) (int, error) {
	d.size += int64(len(data))
	switch {
	case d.abandoned():
		return 0, errAbandoned
	case d.size > d.maxHeld:
		d.held = nil
	default:
		d.held = append(d.held, slices.Clone(data))
	}
	return len(data), nil
}
