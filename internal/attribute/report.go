package attribute

import (
	"fmt"
	"sync"
)

// maxWarnings is how many distinct warnings one binary may give. Damage tends to repeat in every unit.
const maxWarnings = 8

// reporter passes on the progress and the warnings of one binary. It is safe for concurrent use.
type reporter struct {
	name, path string
	opts       Options

	mu     sync.Mutex
	warned map[string]bool
}

func newReporter(bin binary, opts Options) *reporter {
	return &reporter{name: bin.Name, path: bin.file.path, opts: opts, warned: map[string]bool{}}
}

// progress reports a stage, such as "Reading", with the binary's name after it.
func (r *reporter) progress(stage string, done, total int64) {
	r.opts.Progress(stage+" "+r.name, done, total)
}

// warn passes on a warning, unless it is a repeat or there have been too many.
func (r *reporter) warn(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.warned[err.Error()] {
		return
	}
	r.warned[err.Error()] = true
	if len(r.warned) <= maxWarnings {
		r.opts.Warn(fmt.Errorf("%s: %w", r.path, err))
	}
}

// finish says how many warnings were left out, if any.
func (r *reporter) finish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if more := len(r.warned) - maxWarnings; more > 0 {
		r.opts.Warn(fmt.Errorf("%s: %d more warnings are not shown", r.path, more))
	}
}
