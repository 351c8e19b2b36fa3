package querycmd

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

const uncheckedNote = "The text is unchecked: the profile has no checksum for this file, so it may have changed since the build."

// listing lays out the result of annotate beside the source text.
type listing struct {
	result  *query.AnnotateResult
	domain  format.Domain
	context uint // how many lines to show around those that have bytes
	hasBase bool
}

// tableForPrograms returns one table with the lines that have bytes, in all files.
func (l *listing) tableForPrograms() *table.Table {
	r, t := l.result, l.newTable()
	t.Fields = table.Object{}.With("domain", l.domain.String()).With("total", r.Total)
	if l.hasBase {
		t.Fields = t.Fields.With("old", r.Old).With("delta", r.Total-r.Old)
	}
	if r.Defined.Valid {
		t.Fields = t.Fields.With("defined_bytes", r.Defined.Value).With("unlisted_bytes", r.Unlisted)
	}
	sources := []table.Object{}
	for i := range r.Files {
		file := &r.Files[i]
		for _, line := range file.Lines {
			l.addLine(t, file, line)
		}
		if file.Path != "" {
			sources = append(sources, table.Object{}.With("file", file.Path).With("state", file.State))
		}
	}
	t.Fields = t.Fields.With("sources", sources)
	return t
}

// tablesForPeople returns a table for each file, which also has the lines around those with bytes.
func (l *listing) tablesForPeople() []*table.Table {
	if len(l.result.Files) == 0 {
		return []*table.Table{{Notes: l.definedNotes()}}
	}
	var tables []*table.Table
	for i := range l.result.Files {
		file, t := &l.result.Files[i], l.newTable()
		t.Title = cmp.Or(file.Path, group.NoSource)
		l.addLinesWithContext(t, file)
		t.Footer = append(l.sizeCells(file, sumLines(file.Lines)), nil, "total")
		switch file.State {
		case query.SourceUnchecked:
			t.Notes = append(t.Notes, uncheckedNote)
		case query.SourceChanged:
			t.Title += " (changed since the build)"
		}
		t.Notes = append(t.Notes, l.definedNotes()...)
		tables = append(tables, t)
	}
	return tables
}

// definedNotes explains any difference between a file's total here and its row in top.
func (l *listing) definedNotes() []string {
	r := l.result
	borrowed := r.Total + r.Unlisted - r.Defined.Value
	if !r.Defined.Valid || r.Unlisted == 0 && borrowed == 0 {
		return nil
	}
	notes := []string{fmt.Sprintf("top --by file --inlined gives %s for this file.", humanize.Size(r.Defined.Value))}
	if r.Unlisted > 0 {
		notes = append(notes, fmt.Sprintf("It includes %s at none of the file's lines, such as unwind entries, literals and debug info.", humanize.Size(r.Unlisted)))
	}
	if borrowed > 0 {
		notes = append(notes, fmt.Sprintf("It leaves out %s of these lines, which lie in functions that other files define.", humanize.Size(borrowed)))
	}
	return notes
}

func sumLines(lines []query.AnnotatedLine) (sum query.AnnotatedLine) {
	for _, line := range lines {
		sum.Own += line.Own
		sum.Inlined += line.Inlined
		sum.OldOwn += line.OldOwn
		sum.OldInlined += line.OldInlined
	}
	return sum
}

func (l *listing) newTable() *table.Table {
	t := &table.Table{Columns: []table.Column{
		{Key: "file"},
		{Key: "bytes", Title: "Own", Kind: table.Bytes},
		{Key: "inlined_bytes", Title: "Inlined", Kind: table.Bytes},
	}}
	if l.hasBase {
		t.Columns = append(t.Columns,
			table.Column{Key: "delta", Title: "Own change", Kind: table.Change},
			table.Column{Key: "inlined_delta", Title: "Inlined change", Kind: table.Change})
	}
	t.Columns = append(t.Columns,
		table.Column{Key: "line", Title: "Line", Kind: table.Number},
		table.Column{Key: "source", Title: "Source", Kind: table.Source})
	return t
}

// sizeCells returns all the cells of a row but the line's number and text.
func (l *listing) sizeCells(file *query.AnnotatedFile, line query.AnnotatedLine) []any {
	cells := []any{file.Path, blankZero(line.Own), blankZero(line.Inlined)}
	if l.hasBase {
		cells = append(cells, blankZero(line.Own-line.OldOwn), blankZero(line.Inlined-line.OldInlined))
	}
	return cells
}

func (l *listing) addLine(t *table.Table, file *query.AnnotatedFile, line query.AnnotatedLine) {
	var text any
	switch {
	case line.Number == 0 && l.hasBase:
		text = table.Shown{As: "[no line, or removed]"}
	case line.Number == 0:
		text = table.Shown{As: "[no line]"}
	case line.Number <= len(file.Text):
		text = expandTabs(file.Text[line.Number-1])
	}
	t.Add(append(l.sizeCells(file, line), blankZero(int64(line.Number)), text)...)
}

// addLinesWithContext adds the lines that have bytes, and the source lines near them.
func (l *listing) addLinesWithContext(t *table.Table, file *query.AnnotatedFile) {
	context := int(min(l.context, uint(len(file.Text))))
	addText := func(first, end int) {
		for n := first; n < end && n <= len(file.Text); n++ {
			l.addLine(t, file, query.AnnotatedLine{Number: n})
		}
	}
	next := 1 // the first line that has not been shown or skipped
	for i, line := range file.Lines {
		if line.Number == 0 {
			l.addLine(t, file, line)
			continue
		}
		first := max(next, line.Number-context)
		if first > next && next > 1 && file.Text != nil {
			t.Add(append(l.sizeCells(file, query.AnnotatedLine{}), "⋮", nil)...)
		}
		addText(first, line.Number)
		l.addLine(t, file, line)
		next = line.Number + 1 + context
		if i+1 < len(file.Lines) {
			next = min(next, file.Lines[i+1].Number)
		}
		addText(line.Number+1, next)
	}
}

func expandTabs(line string) string {
	const stop = 4
	var b strings.Builder
	for i, part := range strings.Split(line, "\t") {
		if i > 0 {
			b.WriteString(strings.Repeat(" ", stop-b.Len()%stop))
		}
		b.WriteString(part)
	}
	return b.String()
}
