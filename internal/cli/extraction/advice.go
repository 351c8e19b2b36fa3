package extraction

import (
	"errors"
	"fmt"

	"github.com/binsize/binsize/extract"
)

// advice has the text to append to each kind of error that a flag can resolve.
var advice = []struct {
	kind error
	text string
}{
	{extract.ErrNoDebugInfo, "\n  If it is elsewhere, name it with --debug-file or --debug-dir"},
	{extract.ErrPartMissing, "; name its folder with --debug-dir"},
	{extract.ErrNotFolder, "; name one file with --debug-file"},
	{extract.ErrCacheUnwritable, "; set BINSIZE_CACHE_DIR to a folder that can be written"},
}

// withAdvice adds to an error of package extract which flag would help, if one would.
func withAdvice(err error) error {
	if _, ok := errors.AsType[*extract.DebugFileError](err); ok {
		return fmt.Errorf("%w, and name this with --debug-file", err)
	}
	for _, a := range advice {
		if errors.Is(err, a.kind) {
			return fmt.Errorf("%w%s", err, a.text)
		}
	}
	return err
}
