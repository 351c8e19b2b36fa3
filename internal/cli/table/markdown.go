package table

import (
	"bytes"
	"strings"

	"github.com/binsize/binsize/internal/base/escape"
)

// longestMarkdownName keeps a table of template names within what a pull request's comment may hold.
const longestMarkdownName = 160

// writeMarkdown writes a table of GitHub Flavored Markdown (its spec, section 4.10).
func (t *Table) writeMarkdown(w *bytes.Buffer) {
	var blocks []string
	if t.Title != "" {
		blocks = append(blocks, "**"+prose(t.Title)+"**\n")
	}
	if shown := t.columns(Column.title); len(shown) > 0 {
		blocks = append(blocks, t.markdownRows(shown))
	}
	for _, note := range t.Notes {
		blocks = append(blocks, prose(note)+"\n")
	}
	w.WriteString(strings.Join(blocks, "\n"))
}

func (t *Table) markdownRows(shown []int) string {
	var b strings.Builder
	line := func(cell func(c int) string) {
		for _, c := range shown {
			b.WriteString("| " + cell(c) + " ")
		}
		b.WriteString("|\n")
	}
	line(func(c int) string { return prose(t.Columns[c].Title) })
	line(func(c int) string {
		if t.Columns[c].Kind.numeric() {
			return "--:"
		}
		return ":--"
	})
	for _, row := range t.Rows {
		line(func(c int) string {
			kind := t.Columns[c].Kind
			if kind >= Word {
				return prose(kind.human(row[c]))
			}
			return code(shorten(kind.human(row[c]), longestMarkdownName, kind))
		})
	}
	if t.Footer != nil {
		line(func(c int) string {
			if text := t.Columns[c].Kind.human(t.Footer[c]); text != "" {
				return "**" + prose(text) + "**"
			}
			return ""
		})
	}
	return b.String()
}

// code returns s as a code span in a table's cell, where only the bar needs escaping.
func code(s string) string {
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
	// Parsers disagree on whether a backslash before an escaped bar undoes the escape.
	s = strings.ReplaceAll(s, `\|`, "\\\u200b|")
	return fence + strings.ReplaceAll(s, "|", `\|`) + fence
}

// proseEscaper also breaks what GitHub would turn into a link or a mention.
var proseEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;",
	"#", "\\#\u200b", "@", "@\u200b", "://", ":\u200b//", "www.", "www\u200b.",
)

func prose(s string) string { return proseEscaper.Replace(escape.Terminal(s)) }
