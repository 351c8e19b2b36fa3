package table

import (
	"bytes"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/base/escape"
)

// maxMarkdownName keeps a table of C++ template names within the size limit of a pull request comment.
const maxMarkdownName = 160

// writeMarkdown writes a table of GitHub Flavored Markdown (its spec, section 4.10).
func (t *Table) writeMarkdown(w *bytes.Buffer) {
	var blocks []string
	for _, warning := range t.Warnings {
		blocks = append(blocks, "> "+prose(warning)+"\n")
	}
	if t.Title != "" {
		blocks = append(blocks, "**"+prose(t.Title)+"**\n")
	}
	if shown := t.titledColumns(); len(shown) > 0 {
		blocks = append(blocks, t.markdownRows(shown))
	}
	for _, note := range t.Notes {
		blocks = append(blocks, prose(note)+"\n")
	}
	w.WriteString(strings.Join(blocks, "\n"))
}

func (t *Table) markdownRows(shown []int) string {
	var b strings.Builder
	line := func(cell func(i int, c Column) string) {
		for i, c := range shown {
			b.WriteString("| " + cell(i, t.Columns[c]) + " ")
		}
		b.WriteString("|\n")
	}
	line(func(_ int, c Column) string { return prose(c.Title) })
	line(func(_ int, c Column) string {
		if c.Kind.isNumeric() {
			return "--:"
		}
		return ":--"
	})
	rows := t.humanRows(shown)[1 : 1+len(t.Rows)]
	t.shortenCells(rows, shown, slices.Repeat([]int{maxMarkdownName}, len(shown)))
	for _, row := range rows {
		line(func(i int, c Column) string {
			if c.Kind.isName() {
				return codeSpan(row[i])
			}
			return prose(row[i])
		})
	}
	if t.Footer != nil {
		line(func(i int, c Column) string {
			if text := c.Kind.human(t.Footer[shown[i]]); text != "" {
				return "**" + prose(text) + "**"
			}
			return ""
		})
	}
	return b.String()
}

// codeSpan returns s as a code span for a table cell, in which only "|" needs escaping.
func codeSpan(s string) string {
	if strings.TrimSpace(s) == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		s = " " + s + " "
	}
	// Parsers disagree on whether a backslash before an escaped "|" undoes the
	// escape, so a zero-width space separates the two.
	s = strings.ReplaceAll(s, `\|`, "\\\u200b|")
	return fence + strings.ReplaceAll(s, "|", `\|`) + fence
}

// proseEscaper escapes Markdown's punctuation. It also puts a zero-width space
// into text that GitHub would turn into a link or a mention.
var proseEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;",
	"#", "\\#\u200b", "@", "@\u200b", "://", ":\u200b//", "www.", "www\u200b.",
)

// prose returns s as plain Markdown text on one line.
func prose(s string) string { return proseEscaper.Replace(escape.Terminal(s)) }
