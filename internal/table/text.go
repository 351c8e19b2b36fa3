package table

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/binsize/binsize/internal/cli"
)

const (
	gap       = "  "
	ellipsis  = "…"
	narrowest = 16  // a name is not shortened below this
	widestPad = 100 // one very long name does not push the next column out for all rows
)

func (t *Table) writeText(w *bytes.Buffer, limit int) {
	if t.Title != "" {
		w.WriteString(cli.Safe(t.Title) + "\n\n")
	}
	shown := t.columns(Column.title)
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
	for _, line := range lines {
		var b strings.Builder
		for i, cell := range line {
			kind := t.Columns[shown[i]].Kind
			cell = shorten(cell, widths[i], kind)
			pad := strings.Repeat(" ", max(0, min(widths[i], widestPad)-width(cell)))
			if kind.numeric() {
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
		w.WriteString(cli.Safe(note) + "\n")
	}
}

// humanRows returns the titles, the rows and the footer as text.
func (t *Table) humanRows(shown []int) [][]string {
	if len(shown) == 0 {
		return nil
	}
	titles := make([]string, len(shown))
	for i, c := range shown {
		titles[i] = cli.Safe(t.Columns[c].Title)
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

// narrow takes from the widest columns of names until a line fits in limit.
// Where a name and a path compete, the name keeps twice as much.
func (t *Table) narrow(shown, widths []int, limit int) {
	excess := len(gap)*(len(widths)-1) - limit
	for _, n := range widths {
		excess += n
	}
	for ; excess > 0; excess-- {
		widest, most := -1, 0
		for i, n := range widths {
			kind := t.Columns[shown[i]].Kind
			if kind >= Word || n <= narrowest {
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

func width(s string) int {
	for i := range len(s) {
		if s[i] >= 0x80 {
			return uniseg.StringWidth(s)
		}
	}
	return len(s)
}

// shorten makes s at most limit columns wide.
func shorten(s string, limit int, kind Kind) string {
	if width(s) <= limit {
		return s
	}
	switch kind {
	case Path:
		return ellipsis + tail(s, limit-1)
	case Source:
		return head(s, limit-1) + ellipsis
	}
	// What a long name is about is seldom inside its brackets.
	for depth := 3; depth > 0; depth-- {
		if short := elide(s, '<', '>', depth); width(short) <= limit {
			return short
		}
	}
	if s = elide(s, '<', '>', 1); width(s) > limit {
		s = elide(s, '(', ')', 1)
	}
	if width(s) <= limit {
		return s
	}
	start := head(s, limit/2)
	return start + ellipsis + tail(s, limit-1-width(start))
}

// elide replaces what follows a name in brackets, at the given depth, with an
// ellipsis. It leaves s alone if its brackets do not pair up.
func elide(s string, opening, closing byte, depth int) string {
	var b strings.Builder
	var counted []bool // for each open bracket, whether it follows a name
	level, from := 0, 0
	for i := range len(s) {
		switch c := s[i]; {
		case (c == '<' || c == '>') && isOperator(s[:i]) && !startsArguments(s, i):
		case c == opening:
			followsName := i > 0 && (!strings.ContainsRune(" :<(&*", rune(s[i-1])) || isOperator(s[:i-1]) || isTurbofish(s, i))
			counted = append(counted, followsName)
			if followsName {
				if level++; level == depth {
					b.WriteString(s[from : i+1])
					from = i + 1
				}
			}
		case c == closing && len(counted) == 0:
			return s
		case c == closing:
			last := len(counted) - 1
			if counted[last] {
				if level == depth && i > from+1 {
					b.WriteString(ellipsis)
					from = i
				}
				level--
			}
			counted = counted[:last]
		}
	}
	if len(counted) > 0 {
		return s
	}
	return b.String() + s[from:]
}

// isTurbofish tells the arguments of Rust's "f::<T>" from the scope "m::<impl T>::f".
func isTurbofish(s string, i int) bool {
	return s[i] == '<' && strings.HasSuffix(s[:i], "::") && !strings.HasPrefix(s[i:], "<impl ")
}

// isOperator reports whether an angle bracket after s is part of an operator or an arrow.
func isOperator(s string) bool {
	return strings.HasSuffix(s, "-") || strings.HasSuffix(strings.TrimRight(s, "<=>"), "operator")
}

// startsArguments tells the last bracket of "operator==<T>" from that of "operator<<".
func startsArguments(s string, i int) bool {
	return s[i] == '<' && !strings.HasSuffix(s[:i], "operator") && !strings.HasSuffix(s[:i], "operator<")
}

func head(s string, limit int) string {
	for i, r := range s {
		if limit -= width(string(r)); limit < 0 {
			return s[:i]
		}
	}
	return s
}

func tail(s string, limit int) string {
	runes := []rune(s)
	for i, r := range slices.Backward(runes) {
		if limit -= width(string(r)); limit < 0 {
			return string(runes[i+1:])
		}
	}
	return s
}

// Shorten returns a name that is at most limit columns wide, for use in a sentence.
func Shorten(name string, limit int) string { return shorten(name, limit, Name) }
