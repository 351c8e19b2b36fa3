// Package folded writes folded stacks, the input of flamegraph.pl, inferno and speedscope.
package folded

import (
	"bufio"
	"strconv"
	"strings"

	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/render/view"
)

// Write writes one line for each stack: the frames joined by semicolons, a space, and the bytes.
func Write(w *bufio.Writer, v *view.View) error {
	// The format has no categories, so rows that differ only in their category share a line.
	sizes := make([]int64, v.Tree.Len())
	for r := range v.Rows() {
		sizes[r.Node] += r.Size
	}
	var path []int32
	var line []byte
	frames := map[string]string{}
	for node, size := range sizes {
		if size == 0 {
			continue
		}
		line = line[:0]
		path = v.Tree.Path(path[:0], int32(node))
		for depth, n := range path {
			label := v.Label(n)
			frame, ok := frames[label]
			if !ok {
				frame = frameName(label)
				frames[label] = frame
			}
			if depth > 0 {
				line = append(line, ';')
			}
			line = append(line, frame...)
		}
		line = strconv.AppendInt(append(line, ' '), size, 10)
		line = append(line, '\n')
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// frameName changes what a reader would take for syntax, since the format has no escapes.
func frameName(name string) string {
	return strings.ReplaceAll(escape.Terminal(name), ";", ":")
}
