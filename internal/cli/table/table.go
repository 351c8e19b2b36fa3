// Package table renders one result as an aligned table, JSON, CSV or Markdown.
//
// Tables and Markdown are for people, and JSON and CSV are for programs. Names
// from a binary are untrusted, so every format escapes them: a cell cannot
// control a terminal, run as a formula, or add markup.
package table

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
)

// Format is an output format. It implements pflag.Value.
type Format uint8

// The formats.
const (
	Text Format = iota
	JSON
	CSV
	Markdown
)

var formats = []string{"table", "json", "csv", "markdown"}

// String implements pflag.Value.
func (f Format) String() string { return formats[f] }

// Type implements pflag.Value.
func (Format) Type() string { return "FORMAT" }

// Set implements pflag.Value.
func (f *Format) Set(s string) error {
	i := slices.Index(formats, s)
	if i < 0 {
		return fmt.Errorf("want one of %s", strings.Join(formats, ", "))
	}
	*f = Format(i)
	return nil
}

// Kind says what a column's cells hold and how people see them.
type Kind uint8

// The kinds of column. A cell of any kind may be nil, which leaves it empty.
const (
	Name          Kind = iota // string, []string or [Indented] from a binary; shortened in the middle to fit a terminal
	Path                      // string from a binary; shortened at the start to fit a terminal
	Source                    // a line of source text; shortened at the end to fit a terminal
	Word                      // string that is not from a binary; never shortened
	Bytes                     // int64 or int
	Change                    // int64 or int: bytes, with a sign
	Count                     // int64 or int
	Number                    // int64 or int that labels something, such as a line
	Percent                   // float64, where 1 is the whole
	PercentChange             // float64, shown with a sign
)

// Column describes one column.
type Column struct {
	Key   string // in JSON and CSV; the column is left out of those if it is empty
	Title string // in tables and Markdown; the column is left out of those if it is empty
	Kind  Kind
}

// Indented is a name in a tree. People see its prefix, and programs do not.
type Indented struct {
	Prefix string
	Name   string
}

// Shown is a cell that has one form for programs and another for people.
type Shown struct {
	Value any // in JSON and CSV
	As    any // in tables and Markdown
}

// Table is the result of a command, ready to be written in any format.
type Table struct {
	Warnings []string // shown to people first
	Title    string   // shown to people above the rows
	Columns  []Column
	Rows     [][]any
	Footer   []any    // a last row for people, such as the total
	Notes    []string // shown to people below the rows

	// In JSON, a table is an object that has Fields followed by "rows".
	// If Value is set, it is written instead of that object.
	Fields Object
	Value  any
}

// Add appends a row, with one cell for each column.
func (t *Table) Add(cells ...any) { t.Rows = append(t.Rows, cells) }

// Share returns part/whole as a cell for a [Percent] column, or nil if whole is zero.
func Share(part, whole int64) any {
	if whole == 0 {
		return nil
	}
	return float64(part) / float64(whole)
}

// Write renders the table. As text, long names are shortened to fit [cli.Width].
func (t *Table) Write(w io.Writer, f Format) error {
	out := new(bytes.Buffer)
	var err error
	switch f {
	case Text:
		t.writeText(out, cli.Width(w))
	case JSON:
		err = t.writeJSON(out)
	case CSV:
		err = t.writeCSV(out)
	case Markdown:
		t.writeMarkdown(out)
	}
	if err != nil {
		return err
	}
	_, err = out.WriteTo(w)
	return err
}

// keyedColumns returns the indexes of the columns that JSON and CSV have.
func (t *Table) keyedColumns() []int {
	return t.columnsWhere(func(c Column) bool { return c.Key != "" })
}

// titledColumns returns the indexes of the columns that tables and Markdown have.
func (t *Table) titledColumns() []int {
	return t.columnsWhere(func(c Column) bool { return c.Title != "" })
}

func (t *Table) columnsWhere(keep func(Column) bool) []int {
	var indexes []int
	for i, c := range t.Columns {
		if keep(c) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// isName reports whether the cells are text from a binary or a source file, which may be shortened.
func (k Kind) isName() bool { return k == Name || k == Path || k == Source }

// isNumeric reports whether the cells are numbers, which are aligned on the right.
func (k Kind) isNumeric() bool { return !k.isName() && k != Word }

// human returns a cell as people see it, safe for a terminal.
func (k Kind) human(cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case string:
		return escape.Terminal(v)
	case []string:
		return escape.Terminal(strings.Join(v, "; "))
	case Shown:
		return k.human(v.As)
	case Indented:
		return v.Prefix + escape.Terminal(v.Name)
	case float64:
		if k == PercentChange && v != 0 {
			return fmt.Sprintf("%+.1f%%", 100*v)
		}
		return fmt.Sprintf("%.1f%%", 100*v)
	case int:
		return k.human(int64(v))
	case int64:
		switch k {
		case Bytes:
			return humanize.Size(v)
		case Change:
			return humanize.Change(v)
		case Count:
			return humanize.Count(v)
		}
	}
	return escape.Terminal(fmt.Sprint(cell))
}

// exact returns a cell as programs see it.
func exact(cell any) any {
	switch v := cell.(type) {
	case Shown:
		return exact(v.Value)
	case Indented:
		return v.Name
	case float64:
		return math.Round(v*1e6) / 1e4 // a percentage, to four decimals
	}
	return cell
}
