package downsample

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

func TestClassesAreOrderedAndTight(t *testing.T) {
	for size := int64(1); size > 0; size += size/7 + 1 {
		c := classOf(size)
		if c+functionBonus >= classCount || c.minSize() > size || classOf(c.minSize()) != c || classOf(c.minSize()-1) != c-1 {
			t.Errorf("%d is in class %d, which starts at %d", size, c, c.minSize())
		}
	}
}

func TestLosses(t *testing.T) {
	for want, plan := range map[string]Plan{
		"":                                  {Detail: ByAddress},
		"addresses outside code":            {ByAddress, 1},
		"addresses in functions under 64 B": {ByAddress, classOf(64)},
		"addresses and lines":               {Detail: ByNode},
		"addresses, lines, inlined calls under 512 B and functions and groups under 32 B": {ByNode, classOf(512)},
	} {
		if got := plan.Losses(ByAddress); got != want {
			t.Errorf("%+v loses %q, want %q", plan, got, want)
		}
	}
}

// The estimates fall in a straight line, and the real sizes in a parabola.
func TestFitCorrectsBadEstimates(t *testing.T) {
	const steps = 100
	var ladder Ladder
	for i := range steps {
		ladder = append(ladder, step{Plan{ByNode, class(i)}, float64(steps - i)})
	}
	size := func(p Plan) int { return 50 + (steps-int(p.threshold))*(steps-int(p.threshold)) }
	target := Target{Write: func(w io.Writer, p Plan) error {
		_, err := w.Write(make([]byte, size(p)))
		return err
	}}
	for _, limit := range []int{51, 500, 5000, 10_050} {
		var out bytes.Buffer
		target.Limit = int64(limit)
		plan, err := Fit(&out, ladder, target)
		if err != nil || out.Len() != size(plan) || out.Len() > limit || out.Len() < limit*9/10 {
			t.Errorf("with a limit of %d, wrote %d bytes for %+v: %v", limit, out.Len(), plan, err)
		}
	}
	target.Limit = 50
	_, err := Fit(io.Discard, ladder, target)
	if noFit, ok := errors.AsType[*NoFitError](err); !ok || noFit.Needed != 51 {
		t.Errorf("got %v, want an error that asks for 51 bytes", err)
	}
}
