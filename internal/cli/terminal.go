package cli

import (
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/binsize/binsize/internal/base/escape"
)

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// logWidth is the width of output to a pipe or a file, such as a CI log.
const logWidth = 160

// Width returns how many columns output to w should fit: $COLUMNS if that is
// set, or else the width of the terminal or of a log. 0 means no limit.
func Width(w io.Writer) int {
	if n, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && n >= 0 {
		return n
	}
	if f, ok := w.(*os.File); ok {
		if n, _, err := term.GetSize(int(f.Fd())); err == nil && n > 0 {
			return n
		}
	}
	return logWidth
}

// safeLines is [escape.Terminal] for a message that may go on in indented lines. Any other
// line break is escaped, so that a name cannot pose as a message of its own.
func safeLines(s string) string {
	const lineBreak = "\n  "
	lines := strings.Split(s, lineBreak)
	for i, line := range lines {
		lines[i] = escape.Terminal(line)
	}
	return strings.Join(lines, lineBreak)
}
