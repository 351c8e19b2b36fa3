package querycmd

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/render/assembly"
	"github.com/binsize/binsize/query"
)

// annotateAssembly is annotate with --asm.
func (c *call) annotateAssembly(p *query.Profile, name string, opts query.AnnotateOptions, context uint) error {
	current, err := c.disassemble(p, name, opts)
	if err != nil {
		return err
	}
	for _, file := range current.Sources {
		if file.State == checkout.Changed {
			cli.Warnf(c.stderr, "%s has changed since the build, so its text is left out", file.Path)
		}
	}
	old := current // Compared with itself, a listing has only unchanged rows.
	if opts.Base != nil {
		old, err = c.disassemble(opts.Base, name, opts)
		if _, noMatch := errors.AsType[*selection.NoMatchError](err); noMatch || errors.Is(err, assembly.ErrNoCode) {
			old = new(assembly.Listing)
		} else if err != nil {
			return err
		}
	}
	l := assemblyListing{changes: assembly.Compare(old.Functions, current.Functions), hasBase: opts.Base != nil, context: asLimit(context)}
	if c.forPeople() {
		return c.write(l.tablesForPeople()...)
	}
	return c.write(l.tableForPrograms())
}

func (c *call) disassemble(p *query.Profile, name string, opts query.AnnotateOptions) (*assembly.Listing, error) {
	tables, err := p.Tables(c.ctx)
	if err != nil {
		return nil, err
	}
	selected, err := selection.Apply(tables, selection.Options(opts.Selection))
	if err != nil {
		return nil, err
	}
	var mappings []checkout.Mapping
	for _, m := range opts.PathMap {
		mappings = append(mappings, checkout.Mapping(m))
	}
	listing, err := assembly.List(c.ctx, selected, name, mappings)
	if _, ok := errors.AsType[*assembly.BinaryError](err); ok {
		return nil, fmt.Errorf("--asm needs the binary of %s: %w; name that binary in place of the profile, or try --path-map FROM=TO", p.Name, err)
	} else if err != nil {
		return nil, err
	}
	for _, path := range listing.Binaries {
		c.addInput(path)
	}
	for _, file := range listing.Sources {
		c.addInput(file.Path)
	}
	return listing, nil
}

// assemblyListing lays out instructions beside their source lines.
type assemblyListing struct {
	changes []assembly.Change
	hasBase bool
	context int // how many unchanged instructions to show around a change
}

func (l *assemblyListing) tableForPrograms() *table.Table {
	t := &table.Table{Columns: []table.Column{
		{Key: "function"}, {Key: "module"}, {Key: "address"}, {Key: "bytes"}, {Key: "encoding"}, {Key: "instruction"}, {Key: "target"},
		{Key: "file"}, {Key: "line"}, {Key: "inlined"}, {},
	}}
	var total, old int64
	for _, change := range l.changes {
		total, old = total+change.Size, old+change.OldSize
		for _, row := range change.Rows {
			t.Add(change.Name, change.Module, fmt.Sprintf("%#x", row.Address), len(row.Bytes), hex.EncodeToString(row.Bytes), row.Text, row.Target,
				row.Source.Path, row.Source.Line, row.Source.Inlined, string(row.Status))
		}
	}
	t.Fields = table.Object{}.With("total", total)
	if l.hasBase {
		t.Fields = t.Fields.With("old", old).With("delta", total-old)
		t.Columns[len(t.Columns)-1].Key = "status"
	}
	return t
}

var statusSigns = map[assembly.Status]string{assembly.Added: "+", assembly.Removed: "-"}

func (l *assemblyListing) tablesForPeople() []*table.Table {
	var tables []*table.Table
	var unchanged []string
	for _, change := range l.changes {
		shown := l.shownRows(change.Rows)
		if !slices.Contains(shown, true) {
			unchanged = append(unchanged, l.title(change))
			continue
		}
		t := &table.Table{Title: l.title(change)}
		tables = append(tables, t)
		t.Columns = []table.Column{
			{Kind: table.Word}, {Title: "Address", Kind: table.Word}, {Title: "Bytes", Kind: table.Word}, {Title: "Instruction", Kind: table.Source},
		}
		if l.hasBase {
			t.Columns[0].Title = "±"
		}
		addInstructions(t, change.Rows, shown)
		if slices.ContainsFunc(change.Rows, func(row assembly.Row) bool { return row.Text == "" }) {
			t.Notes = []string{"A ? stands for an instruction that the disassembler does not know. It knows none of Thumb."}
		}
	}
	if len(unchanged) > 0 {
		tables = append(tables, &table.Table{Notes: unchanged})
	}
	return tables
}

func (l *assemblyListing) title(change assembly.Change) string {
	title := change.Name
	if slices.ContainsFunc(l.changes, func(other assembly.Change) bool { return other.Module != change.Module }) {
		title += " in " + change.Module
	}
	switch {
	case !l.hasBase:
		return fmt.Sprintf("%s: %s", title, humanize.Size(change.Size))
	case !slices.ContainsFunc(change.Rows, func(row assembly.Row) bool { return row.Status != assembly.Same }):
		return fmt.Sprintf("%s: %s, unchanged apart from addresses", title, humanize.Size(change.Size))
	}
	return fmt.Sprintf("%s: %s → %s (%s)", title, humanize.Size(change.OldSize), humanize.Size(change.Size), humanize.Change(change.Size-change.OldSize))
}

// shownRows marks the changed rows and their context, or all rows if there is no base.
func (l *assemblyListing) shownRows(rows []assembly.Row) []bool {
	shown := slices.Repeat([]bool{!l.hasBase}, len(rows))
	next := 0 // the first row that no change has reached yet
	for i := range rows {
		if rows[i].Status == assembly.Same {
			continue
		}
		for next = max(next, i-l.context); next < len(rows) && next-i <= l.context; next++ {
			shown[next] = true
		}
	}
	return shown
}

// addInstructions adds the shown rows, with a comment wherever the source line changes.
func addInstructions(t *table.Table, rows []assembly.Row, shown []bool) {
	var source assembly.Source
	for i, row := range rows {
		if !shown[i] {
			continue
		}
		if len(t.Rows) > 0 && !shown[i-1] {
			t.Add(nil, "⋮", nil, nil)
			source = assembly.Source{}
		}
		if row.Source != source {
			source = row.Source
			t.Add(nil, nil, nil, sourceComment(source))
		}
		text := "  " + cmp.Or(row.Text, "?")
		if row.Target != "" {
			text += "  <" + table.Shorten(row.Target, stepWidth) + ">"
		}
		t.Add(statusSigns[row.Status], fmt.Sprintf("%#x", row.Address), hex.EncodeToString(row.Bytes), text)
	}
}

// sourceComment returns a line as in "vector.h:120 (in push_back): grow();".
func sourceComment(s assembly.Source) string {
	const nameWidth = 48
	comment := "[no line]"
	if s.Path != "" {
		comment = withLine(srcpath.Base(s.Path), s.Line)
	}
	if s.Inlined != "" {
		comment += " (in " + table.Shorten(s.Inlined, nameWidth) + ")"
	}
	if s.Text != "" {
		comment += ": " + strings.ReplaceAll(s.Text, "\t", " ")
	}
	return comment
}
