package table

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/binsize/binsize/internal/base/escape"
)

const (
	gap          = "  "
	ellipsis     = "…"
	minNameWidth = 16  // no name is shortened to less than this
	maxPadding   = 100 // one very long name must not push the next column to the right in all rows
)

func (t *Table) writeText(w *bytes.Buffer, limit int) {
	for _, warning := range t.Warnings {
		w.WriteString(escape.Terminal(warning) + "\n\n")
	}
	if t.Title != "" {
		w.WriteString(escape.Terminal(t.Title) + "\n\n")
	}
	shown := t.titledColumns()
	lines := t.humanRows(shown)
	widths := make([]int, len(shown))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], width(cell))
		}
	}
	if limit > 0 {
		t.narrow(shown, widths, limit)
	}
	t.shortenCells(lines, shown, widths)
	for _, line := range lines {
		var b strings.Builder
		for i, cell := range line {
			kind := t.Columns[shown[i]].Kind
			pad := strings.Repeat(" ", max(0, min(widths[i], maxPadding)-width(cell)))
			if kind.isNumeric() {
				b.WriteString(pad + cell + gap)
			} else {
				b.WriteString(cell + pad + gap)
			}
		}
		w.WriteString(strings.TrimRight(b.String(), " ") + "\n")
	}
	for i, note := range t.Notes {
		if i == 0 && len(lines) > 0 {
			w.WriteByte('\n')
		}
		w.WriteString(escape.Terminal(note) + "\n")
	}
}

// shortenCells makes each column of names at most as wide as widths says.
func (t *Table) shortenCells(lines [][]string, shown, widths []int) {
	column := make([]string, len(lines))
	for i, c := range shown {
		if kind := t.Columns[c].Kind; kind.isName() {
			for n, line := range lines {
				column[n] = line[i]
			}
			for n, cell := range shortenColumn(column, widths[i], kind) {
				lines[n][i] = cell
			}
		}
	}
}

// humanRows returns the titles, the rows and the footer as text.
func (t *Table) humanRows(shown []int) [][]string {
	if len(shown) == 0 {
		return nil
	}
	titles := make([]string, len(shown))
	for i, c := range shown {
		titles[i] = escape.Terminal(t.Columns[c].Title)
	}
	lines := [][]string{titles}
	for _, row := range t.rowsAndFooter() {
		line := make([]string, len(shown))
		for i, c := range shown {
			line[i] = t.Columns[c].Kind.human(row[c])
		}
		lines = append(lines, line)
	}
	return lines
}

func (t *Table) rowsAndFooter() [][]any {
	if t.Footer == nil {
		return t.Rows
	}
	return append(slices.Clip(t.Rows), t.Footer)
}

// narrow reduces the widths of the widest columns of names until a line fits in
// limit. A column of paths is narrowed to half the width of a column of names.
func (t *Table) narrow(shown, widths []int, limit int) {
	excess := len(gap)*(len(widths)-1) - limit
	for _, n := range widths {
		excess += n
	}
	for ; excess > 0; excess-- {
		widest, most := -1, 0
		for i, n := range widths {
			kind := t.Columns[shown[i]].Kind
			if !kind.isName() || n <= minNameWidth {
				continue
			}
			if kind == Path {
				n *= 2
			}
			if n > most {
				widest, most = i, n
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}

// width returns how many columns of a terminal s takes.
func width(s string) int {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf || s[i] == keepMark[0] {
			return uniseg.StringWidth(s)
		}
	}
	return len(s)
}
