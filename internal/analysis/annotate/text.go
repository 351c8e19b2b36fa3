package annotate

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// alignText returns the new number of each old line of a file. A line that was
// edited gets that of its replacement, and one that was removed gets 0.
func alignText(before, after string) func(int32) int32 {
	normal := func(text string) []byte { return []byte(strings.ReplaceAll(text, "\r\n", "\n")) }
	a := textAlignment{moves: []int32{0}, next: 1}
	inHunk := false
	for line := range strings.Lines(string(diff.Diff("", normal(before), "", normal(after)))) {
		var start int
		switch _, err := fmt.Sscanf(line, "@@ -%d", &start); {
		case err == nil:
			a.keep(start - len(a.moves) - len(a.removed))
			inHunk = true
		case !inHunk:
		case line[0] == ' ':
			a.keep(1)
		case line[0] == '-':
			a.removed = append(a.removed, strings.TrimSpace(line[1:]))
		case line[0] == '+':
			a.added = append(a.added, strings.TrimSpace(line[1:]))
		}
	}
	a.keep(0)
	return func(line int32) int32 {
		if int(line) < len(a.moves) {
			return a.moves[line]
		}
		return max(0, a.next+line-int32(len(a.moves)))
	}
}

// textAlignment numbers the old lines while it reads a unified diff.
type textAlignment struct {
	moves          []int32 // by old line
	next           int32   // the first new line that has not been passed yet
	removed, added []string
}

// lookahead is how many added lines are considered as a removed line's replacement.
const lookahead = 50

// keep pairs the pending removed lines with the added lines most like them, and
// then passes n lines that did not change.
func (a *textAlignment) keep(n int) {
	from := 0
	for _, line := range a.removed {
		best, most := -1, -1
		for i := from; i < min(len(a.added), from+lookahead); i++ {
			if score := likeness(line, a.added[i]); score > most {
				best, most = i, score
			}
		}
		if best < 0 {
			a.moves = append(a.moves, 0)
		} else {
			a.moves = append(a.moves, a.next+int32(best))
			from = best + 1
		}
	}
	a.next += int32(len(a.added))
	a.removed, a.added = nil, nil
	for range n {
		a.moves = append(a.moves, a.next)
		a.next++
	}
}

// likeness counts the bytes that two lines share at their starts and ends.
func likeness(a, b string) int {
	shorter, head, tail := min(len(a), len(b)), 0, 0
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head + tail
}
