package attribute

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/binsize/binsize/internal/base/humanize"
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

// maxMemberWarnings is how many distinct warnings the members of one input may give.
const maxMemberWarnings = 20

// memberWarnings collects the warnings about the members of one input, so that
// each is given once, however many members it is about. It is safe for concurrent use.
type memberWarnings struct {
	mu     sync.Mutex
	byGist map[string]*memberWarning
	all    []*memberWarning
}

// memberWarning is a warning about some members.
type memberWarning struct {
	err         error  // about the first member
	text        string // of err, without that member's path
	first, last string // the names of members
	count       int
}

func (w *memberWarning) Error() string {
	if w.count == 1 {
		return w.first + ": " + w.text
	}
	return fmt.Sprintf("%s files, such as %s: %s", humanize.Count(int64(w.count)), w.first, w.text)
}

func (w *memberWarning) Unwrap() error { return w.err }

// add records a warning about a member. It may mention the member by its path among its neighbours.
func (warnings *memberWarnings) add(name, path string, err error) {
	text := strings.TrimPrefix(err.Error(), path+": ")
	key := gist(text, path)
	if errors.Is(err, ErrNoDebugInfo) { // it lists where the search looked
		key = ErrNoDebugInfo.Error()
	}
	warnings.mu.Lock()
	defer warnings.mu.Unlock()
	w := warnings.byGist[key]
	if w == nil {
		if warnings.byGist == nil {
			warnings.byGist = map[string]*memberWarning{}
		}
		w = &memberWarning{err: err, text: text, first: name}
		warnings.byGist[key], warnings.all = w, append(warnings.all, w)
	}
	if w.last != name {
		w.last = name
		w.count++
	}
}

// gist returns a warning without the words that tell members apart: paths, file names and numbers.
func gist(text, path string) string {
	words := slices.DeleteFunc(strings.Fields(text), func(word string) bool {
		return strings.ContainsAny(word, `0123456789/\`) || strings.Contains(word, filepath.Base(path))
	})
	return strings.Join(words, " ")
}

// report gives the warnings, each after the path of the input.
func (warnings *memberWarnings) report(input string, warn func(error)) {
	for _, w := range warnings.all[:min(len(warnings.all), maxMemberWarnings)] {
		warn(fmt.Errorf("%s: %w", input, w))
	}
	if more := len(warnings.all) - maxMemberWarnings; more > 0 {
		warn(fmt.Errorf("%s: %d more warnings are not shown", input, more))
	}
}
