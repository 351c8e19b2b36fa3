package querycmd

import (
	"cmp"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/annotate"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/cli/table"
)

// listing lays out the result of annotate beside the source text.
type listing struct {
	domain   format.Domain
	mappings []checkout.Mapping
	context  uint
	compare  bool     // whether there is an older build
	missing  []string // the files whose text was not found
}

// tables returns one table of the lines with bytes for programs, and for
// people one for each file, largest first, with the lines around those.
func (l *listing) tables(rows []annotate.Row, forPeople bool) []*table.Table {
	all := l.newTable(rows)
	var tables []*table.Table
	for _, file := range annotate.ByFile(rows) {
		source := l.source(file[0].Path)
		t := l.newTable(file)
		t.Title = cmp.Or(file[0].Path, group.NoSource)
		l.addWithContext(t, file, source)
		tables = append(tables, t)
		for _, row := range file {
			l.add(all, row, source)
		}
	}
	if forPeople {
		return tables
	}
	return []*table.Table{all}
}

// source returns a file's lines, the first at index 1, or nil.
func (l *listing) source(path string) []string {
	if path == "" {
		return nil
	}
	local := checkout.Path(l.mappings, path)
	text, ok := checkout.Source(local)
	if !ok {
		l.missing = append(l.missing, local)
		return nil
	}
	lines := []string{""}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// newTable returns a table with the totals of rows, but no rows yet.
func (l *listing) newTable(rows []annotate.Row) *table.Table {
	sum := annotate.Sum(rows)
	t := &table.Table{Fields: table.Object{}.With("domain", l.domain.String()).With("total", sum.New.Own), Columns: []table.Column{
		{Key: "file"},
		{Key: "bytes", Title: "Own", Kind: table.Bytes},
		{Key: "inlined_bytes", Title: "Inlined", Kind: table.Bytes},
	}}
	if l.compare {
		t.Fields = t.Fields.With("old", sum.Old.Own).With("delta", sum.New.Own-sum.Old.Own)
		t.Columns = append(t.Columns,
			table.Column{Key: "delta", Title: "Own change", Kind: table.Change},
			table.Column{Key: "inlined_delta", Title: "Inlined change", Kind: table.Change})
	}
	t.Columns = append(t.Columns, table.Column{Key: "line", Title: "Line", Kind: table.Number},
		table.Column{Key: "source", Title: "Source", Kind: table.Source})
	t.Footer = append(l.cells(sum), nil, "total")
	return t
}

// cells returns a row's file and numbers. People see no zeros.
func (l *listing) cells(r annotate.Row) []any {
	numbers := []int64{r.New.Own, r.New.Inlined}
	if l.compare {
		numbers = append(numbers, r.New.Own-r.Old.Own, r.New.Inlined-r.Old.Inlined)
	}
	cells := []any{r.Path}
	for _, n := range numbers {
		cells = append(cells, blankZero(n))
	}
	return cells
}

// blankZero returns a cell that people see as empty if n is zero.
func blankZero(n int64) any {
	if n == 0 {
		return table.Shown{Value: n}
	}
	return n
}

func (l *listing) add(t *table.Table, r annotate.Row, source []string) {
	var text any
	switch {
	case r.Number == 0 && l.compare:
		text = table.Shown{As: "[no line, or removed]"}
	case r.Number == 0:
		text = table.Shown{As: "[no line]"}
	case int(r.Number) < len(source):
		text = expandTabs(source[r.Number])
	}
	t.Add(append(l.cells(r), blankZero(int64(r.Number)), text)...)
}

// addWithContext adds the rows of one file, and the source lines near them.
func (l *listing) addWithContext(t *table.Table, rows []annotate.Row, source []string) {
	context := int(min(l.context, uint(len(source))))
	next := 1 // the first line that may still be shown
	show := func(from, to int) {
		for n := from; n < min(to, len(source)); n++ {
			l.add(t, annotate.Row{Number: int32(n)}, source)
		}
	}
	for i, r := range rows {
		if r.Number == 0 {
			l.add(t, r, source)
			continue
		}
		from := max(next, int(r.Number)-context)
		if from > next && next > 1 && source != nil {
			t.Add(append(l.cells(annotate.Row{}), "⋮", nil)...)
		}
		show(from, int(r.Number))
		l.add(t, r, source)
		next = int(r.Number) + 1 + context
		if i+1 < len(rows) {
			next = min(next, int(rows[i+1].Number))
		}
		show(int(r.Number)+1, next)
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
