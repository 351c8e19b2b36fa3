package convert

import (
	"errors"
	"fmt"

	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/query"
)

// OptionError reports a field of [Options] that has an invalid value.
type OptionError struct {
	Field   string // such as "MaxDepth"
	Problem string
}

func (e *OptionError) Error() string { return e.Field + ": " + e.Problem }

// LimitError reports that the output exceeds [Options.MaxOutput] even with everything folded.
type LimitError struct {
	Format Format
	Limit  int64
	Needed int64 // the size of the smallest output
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("%s is too little for %s output, which takes %s bytes with everything folded",
		humanize.Size(e.Limit), e.Format, humanize.Count(e.Needed))
}

// BinaryError reports that [InstructionsAlways] was asked for, but that a
// module's binary is missing or is not the build that was profiled.
type BinaryError struct {
	Module string
	Err    error
}

func (e *BinaryError) Error() string {
	return "splitting code into instructions needs the binary: " + e.Err.Error()
}

func (e *BinaryError) Unwrap() error { return e.Err }

// publicError gives an error about a selection the type that package query has for it.
func publicError(err error) error {
	if cause, ok := errors.AsType[*selection.NoMatchError](err); ok {
		return &query.NoMatchError{Selector: cause.Selector, Nearest: cause.Nearest, OnlyInlined: cause.OnlyInlined, Err: err}
	}
	return err
}
