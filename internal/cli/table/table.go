// Package table renders one result as an aligned table, JSON, CSV or Markdown.
//
// Names from a binary are untrusted, so in each format a cell stays text: it
// cannot drive a terminal, run as a formula, or add markup.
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

// Format is an output format. It serves as a flag's value.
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

// The kinds of column. A cell of any kind may be nil, for none.
const (
	Name          Kind = iota // string, []string or [Indented] from a binary; loses its middle to fit a terminal
	Path                      // string from a binary; loses its start to fit a terminal
	Source                    // a line of source text; loses its end to fit a terminal
	Word                      // string of our own; never shortened
	Bytes                     // int64 or int
	Change                    // int64 or int: bytes, with a sign
	Count                     // int64 or int
	Number                    // int64 or int that labels something, such as a line
	Percent                   // float64, where 1 is the whole
	PercentChange             // the same, with a sign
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

// Shown is a cell that people see in another form than programs do.
type Shown struct {
	Value any
	As    any
}

// Table is a result.
type Table struct {
	Title   string // shown to people above the rows
	Columns []Column
	Rows    [][]any
	Footer  []any    // a last row for people, such as the total
	Notes   []string // shown to people below the rows

	// In JSON a table is an object of Fields and then "rows", unless Value
	// is set, which then stands for the whole.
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

// columns returns the indexes of the columns that have a label.
func (t *Table) columns(label func(Column) string) []int {
	var indexes []int
	for i, c := range t.Columns {
		if label(c) != "" {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (c Column) key() string   { return c.Key }
func (c Column) title() string { return c.Title }

func (k Kind) numeric() bool { return k >= Bytes }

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
