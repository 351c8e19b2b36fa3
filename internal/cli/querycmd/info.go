package querycmd

import (
	"fmt"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/load"
	"github.com/binsize/binsize/internal/cli/table"
)

var infoCommand = cli.Command{
	Args: "[PROFILE] [flags]",
	About: `Show a profile's size in each domain, its modules and its labels.

Unattributed bytes have neither a symbol nor a unit, and are not headers or padding.`,
	Examples: []cli.Example{{What: "The file's size, for a script", Line: "binsize-query info app.binsize --format json | jq .file_bytes"}},
}

var domains = []struct {
	format.Domain
	title string
}{{format.DomainFile, "File"}, {format.DomainVM, "Memory"}, {format.DomainFlash, "Flash"}, {format.DomainRAM, "RAM"}}

func runInfo(c *call) error {
	c.flags(infoCommand)
	if err := c.parse(0, 1); err != nil {
		return err
	}
	source, err := c.open(c.firstArg())
	if err != nil {
		return err
	}
	p, err := source.Load("modules", "sections", "labels", "summary")
	if err != nil {
		return err
	}
	unattributed, err := unattributedBytes(source, p)
	if err != nil {
		return err
	}

	t := moduleTable(p)
	var info, labels table.Object
	for _, d := range domains {
		info = info.With(d.String()+"_bytes", p.Total(d.Domain))
	}
	size := p.Total(format.DomainFile)
	t.Notes = []string{fmt.Sprintf("%s in %s, of which %s (%.1f%%) unattributed",
		humanize.Counted(size, "byte", "bytes"), humanize.Counted(int64(source.Ranges()), "range", "ranges"),
		humanize.Size(unattributed), 100*float64(unattributed)/float64(max(size, 1)))}
	for _, label := range p.Labels {
		labels = labels.With(label.Key, label.Value)
		t.Notes = append(t.Notes, "Label "+label.Key+"="+label.Value)
	}
	t.Value = info.With("ranges", source.Ranges()).With("unattributed_bytes", unattributed).
		With("modules", t.Objects()).With("labels", labels)
	return c.write(t)
}

func unattributedBytes(source *load.Source, p *format.Profile) (int64, error) {
	if bytes, ok := group.Unattributed(p.Summary); ok {
		return bytes, nil
	}
	p, err := source.LoadAll() // another producer may leave that out of the summary
	if err != nil {
		return 0, err
	}
	bytes, _ := group.Unattributed(group.Summarize(p))
	return bytes, nil
}

func moduleTable(p *format.Profile) *table.Table {
	t := &table.Table{Columns: []table.Column{
		{Key: "name", Title: "Module", Kind: table.Name},
		{Key: "format", Title: "Format", Kind: table.Word},
		{Key: "arch", Title: "Arch", Kind: table.Word},
	}}
	total := []any{"total", nil, nil}
	for _, d := range domains {
		t.Columns = append(t.Columns, table.Column{Key: d.String() + "_bytes", Title: d.title, Kind: table.Bytes})
		total = append(total, p.Total(d.Domain))
	}
	t.Columns = append(t.Columns, table.Column{Key: "build_id", Title: "Build ID", Kind: table.Source},
		table.Column{Key: "base_address"}, table.Column{Key: "path"}, table.Column{Key: "debug_path"})
	for id, m := range p.Modules {
		var part format.Profile
		for _, section := range p.Sections {
			if int(section.ModuleID) == id {
				part.Sections = append(part.Sections, section)
			}
		}
		row := []any{m.Name, m.Format, m.Arch}
		for _, d := range domains {
			row = append(row, part.Total(d.Domain))
		}
		t.Add(append(row, m.BuildID, fmt.Sprintf("%#x", m.BaseAddress), m.Path, m.DebugPath)...)
	}
	if len(p.Modules) > 1 {
		t.Footer = make([]any, len(t.Columns))
		copy(t.Footer, total)
	}
	return t
}
