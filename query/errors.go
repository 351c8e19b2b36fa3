package query

import (
	"errors"

	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
)

// SyntaxError reports a malformed selector or regular expression in a [Selection].
type SyntaxError struct {
	Text string // as it was written

	Err error // has the message
}

func (e *SyntaxError) Error() string { return e.Err.Error() }
func (e *SyntaxError) Unwrap() error { return e.Err }

// NoMatchError reports a selector that matches nothing or, if Selector is
// empty, regular expressions that leave no bytes.
type NoMatchError struct {
	Selector    string
	Nearest     []string // similar selectors to try
	OnlyInlined bool     // whether it would match if [Selection.Inlined] were set

	Err error // has the message
}

func (e *NoMatchError) Error() string { return e.Err.Error() }
func (e *NoMatchError) Unwrap() error { return e.Err }

// publicError wraps an error from package selection in its public type. The
// message stays the same, and any other error is returned as it is.
func publicError(err error) error {
	if cause, ok := errors.AsType[*selection.SyntaxError](err); ok {
		return &SyntaxError{Text: cause.Text, Err: err}
	}
	if cause, ok := errors.AsType[*selection.NoMatchError](err); ok {
		return &NoMatchError{Selector: cause.Selector, Nearest: cause.Nearest, OnlyInlined: cause.OnlyInlined, Err: err}
	}
	return err
}

// ErrNoRegions is wrapped by the error for a question about memory regions, if
// the profile was extracted without a linker map that lists them.
var ErrNoRegions = group.ErrNoRegions
