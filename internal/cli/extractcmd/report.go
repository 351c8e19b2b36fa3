package extractcmd

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
)

const shownRows = 10

// report prints an overview of a profile, and suggests what to run next.
func report(stdout, stderr io.Writer, p *format.Profile, path string) error {
	for _, t := range overview(p) {
		if len(t.Rows) == 1 && t.Rows[0][2] == group.Other {
			continue // the binary has no functions
		}
		if err := t.Write(stdout, table.Text); err != nil {
			return err
		}
		fmt.Fprintln(stdout)
	}
	cli.Notef(stderr, "wrote %s (%s, %s ranges); try next:", path, humanize.Size(folderSize(path)), humanize.Count(int64(p.Ranges.Len())))
	cli.Notef(stderr, "  binsize-query explain %s", escape.Shell(path))
	cli.Notef(stderr, "  binsize-query top %s --by function", escape.Shell(path))
	cli.Notef(stderr, "  binsize-convert %s --open", escape.Shell(path))
	return nil
}

// overview returns the largest sections and functions or, for a package, what takes most of its download.
func overview(p *format.Profile) []*table.Table {
	if slices.ContainsFunc(p.Modules, func(m format.Module) bool { return !m.IsBinary() }) && p.Has(format.DomainCompressed) {
		total := p.Total(format.DomainCompressed)
		return []*table.Table{
			firstRows("Download", "Type", group.Sections(p, group.Type, format.DomainCompressed), total),
			firstRows("Download", "Largest files", group.Sections(p, group.Module, format.DomainCompressed), total),
		}
	}
	total := p.Total(format.DomainFile)
	return []*table.Table{
		firstRows("Size", "Section", group.Sections(p, group.Section, format.DomainFile), total),
		firstRows("Size", "Largest functions", largestFunctions(p), total),
	}
}

// firstRows returns a table of the first rows, and one more row for the rest of the total.
func firstRows(measure, title string, rows []group.Row, total int64) *table.Table {
	t := &table.Table{
		Columns: []table.Column{{Title: measure, Kind: table.Bytes}, {Title: "Share", Kind: table.Percent}, {Title: title, Kind: table.Name}},
		Footer:  []any{total, table.Share(total, total), "total"},
	}
	rest := total
	for _, row := range rows[:min(len(rows), shownRows)] {
		t.Add(row.Bytes, table.Share(row.Bytes, total), row.Name)
		rest -= row.Bytes
	}
	if rest > 0 {
		t.Add(rest, table.Share(rest, total), group.Other)
	}
	return t
}

// largestFunctions returns the functions whose symbols own the most bytes of the file. It leaves out data.
func largestFunctions(p *format.Profile) []group.Row {
	bytes := make([]int64, p.Functions.Len())
	for i, symbol := range p.Ranges.SymbolID {
		if symbol != format.None {
			bytes[p.Symbols.FunctionID[symbol]] += p.Ranges.Size[i]
		}
	}
	var code []int
	for f, n := range bytes {
		if n > 0 && p.Functions.Kind[f] == format.FunctionCode {
			code = append(code, f)
		}
	}
	slices.SortFunc(code, func(a, b int) int { return cmp.Or(cmp.Compare(bytes[b], bytes[a]), a-b) })
	var rows []group.Row
	for _, f := range code[:min(len(code), shownRows)] {
		rows = append(rows, group.Row{Name: p.Text(p.Functions.NameID[f]), Bytes: bytes[f]})
	}
	return rows
}

func folderSize(path string) int64 {
	var size int64
	entries, _ := os.ReadDir(path) // the size is only informative, so an error does not matter
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}
