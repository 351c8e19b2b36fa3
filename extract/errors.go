package extract

import (
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// Errors and warnings start with the name of the file that they are about.
// Those that a caller may want to act on wrap one of these values; test for
// them with [errors.Is].
var (
	// ErrUnknownFormat means that an input is not a binary of any known kind.
	ErrUnknownFormat = objfile.ErrUnknownFormat

	// ErrNoDebugInfo is the warning that no debug info was found for a binary.
	// Its profile has sections and symbols, but no source lines or inlined calls.
	ErrNoDebugInfo = attribute.ErrNoDebugInfo
)
