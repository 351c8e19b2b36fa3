package convert

import (
	"bufio"
	"strconv"
	"strings"

	"github.com/binsize/binsize/internal/base/escape"
)

// writeFolded writes a line for each stack: its frames joined by semicolons, a space, and its bytes.
func writeFolded(w *bufio.Writer, v *view) error {
	// The format has no categories, so rows that differ only in theirs are one line.
	sizes := make([]int64, v.tree.Len())
	for r := range v.rows() {
		sizes[r.node] += r.size
	}
	var path []int32
	var line []byte
	names := map[string]string{}
	for node, size := range sizes {
		if size == 0 {
			continue
		}
		line, path = line[:0], v.tree.Path(path[:0], int32(node))
		for _, n := range path {
			label := v.label(n)
			name, ok := names[label]
			if !ok {
				name = strings.ReplaceAll(escape.Terminal(label), ";", ":") // it has no escapes either
				names[label] = name
			}
			line = append(append(line, name...), ';')
		}
		line[len(line)-1] = ' '
		line = append(strconv.AppendInt(line, size, 10), '\n')
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}
