package cli

import (
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/binsize/binsize/internal/base/escape"
)

// Status shows the progress of long work on a terminal, and warnings above it.
// Its methods are safe for concurrent use.
type Status struct {
	stderr io.Writer
	shown  bool

	mu    sync.Mutex
	stage string
	bar   *progressbar.ProgressBar
}

// NewStatus returns a Status that shows progress if that is wanted and stderr is a terminal.
func NewStatus(stderr io.Writer, progress bool) *Status {
	return &Status{stderr: stderr, shown: progress && IsTerminal(stderr)}
}

// Progress reports how far a stage is. The total is 0 if it is unknown.
func (s *Status) Progress(stage string, done, total int64) {
	if !s.shown {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if total <= 0 {
		total = -1 // which shows a spinner
	}
	if s.bar == nil || stage != s.stage || total > 0 && total != s.bar.GetMax64() {
		s.clear()
		s.stage = stage
		s.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(s.stderr), progressbar.OptionSetDescription(escape.Terminal(stage)),
			progressbar.OptionSetWidth(24), progressbar.OptionThrottle(80*time.Millisecond),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSpinnerType(14), progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	}
	_ = s.bar.Set64(done) // a bar that cannot be drawn is no reason to stop
}

// Warn prints a warning.
func (s *Status) Warn(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clear()
	Warnf(s.stderr, "%v", err)
}

// Clear takes the bar off the screen.
func (s *Status) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clear()
}

func (s *Status) clear() {
	if s.bar != nil {
		_ = s.bar.Clear()
		s.bar = nil
	}
}
