package querycmd

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

var infoCommand = cli.Command{
	Args: "[PROFILE] [flags]", MaxArgs: 1,
	About: `Show a profile's size in each domain, its modules, its memory regions and its labels.

Unattributed bytes have neither a symbol nor a unit, and are not headers or padding.
Unreached bytes belong to symbols to which no reference leads from a root.`,
	Examples: []cli.Example{{What: "The file's size, for a script", Line: "binsize-query info app.binsize --format json | jq .file_bytes"}},
}

func setupInfo(*pflag.FlagSet) func(*call) error {
	return func(c *call) error {
		p, err := c.openProfile(c.firstArg())
		if err != nil {
			return err
		}
		info, err := p.Info(c.ctx)
		if err != nil {
			return err
		}
		listed := info.Modules
		if c.forPeople() {
			listed = largestModules(listed)
		}
		modules, regions := moduleTable(info, listed), regionTable(info)
		modules.Value = infoJSON(info, modules, regions)
		tables := []*table.Table{modules}
		if len(info.Regions) > 0 {
			tables = append(tables, regions)
		}
		tables[len(tables)-1].Notes = infoNotes(info)
		return c.write(tables...)
	}
}

// largestModules returns all the modules if they fit on a screen, and otherwise the largest ones and a row for the rest.
func largestModules(modules []query.ModuleInfo) []query.ModuleInfo {
	const shown = 20
	if len(modules) <= shown+1 {
		return modules
	}
	modules = slices.Clone(modules)
	slices.SortStableFunc(modules, func(a, b query.ModuleInfo) int { return cmp.Compare(b.File, a.File) })
	other := query.ModuleInfo{Module: format.Module{Name: otherLabel(len(modules)-shown, false)}}
	for _, m := range modules[shown:] {
		other.File += m.File
		other.Stripped += m.Stripped
		other.VM += m.VM
		other.Flash += m.Flash
		other.RAM += m.RAM
		if m.Compressed.Valid {
			other.Compressed = format.Some(other.Compressed.Value + m.Compressed.Value)
		}
	}
	return append(modules[:shown], other)
}

func moduleTable(info *query.Info, modules []query.ModuleInfo) *table.Table {
	type module = query.ModuleInfo
	fields := []field[module]{
		{table.Column{Key: "name", Title: "Module", Kind: table.Name}, func(m *module) any { return m.Name }, "total"},
		{table.Column{Key: "format", Title: "Format", Kind: table.Word}, func(m *module) any { return m.Format }, nil},
		{table.Column{Key: "arch", Title: "Arch", Kind: table.Word}, func(m *module) any { return m.Arch }, nil},
	}
	size := func(key, title string, of func(query.Sizes) int64) field[module] {
		return field[module]{table.Column{Key: key, Title: title, Kind: table.Bytes}, func(m *module) any { return of(m.Sizes) }, of(info.Sizes)}
	}
	download := func(key, title string) field[module] {
		column := table.Column{Key: key, Kind: table.Bytes}
		if info.Compressed.Valid {
			column.Title = title
		}
		return field[module]{column, func(m *module) any { return optionalCell(m.Compressed) }, optionalCell(info.Compressed)}
	}
	fields = append(fields,
		size("file_bytes", "File", func(s query.Sizes) int64 { return s.File }),
		size("", "Stripped", func(s query.Sizes) int64 { return s.Stripped }),
		size("vm_bytes", "Memory", func(s query.Sizes) int64 { return s.VM }),
		download("", "Download"),
		size("flash_bytes", "Flash", func(s query.Sizes) int64 { return s.Flash }),
		size("ram_bytes", "RAM", func(s query.Sizes) int64 { return s.RAM }),
		field[module]{table.Column{Key: "build_id", Title: "Build ID", Kind: table.Source}, func(m *module) any { return m.BuildID }, nil},
		field[module]{table.Column{Key: "base_address"}, func(m *module) any { return fmt.Sprintf("%#x", m.BaseAddress) }, nil},
		field[module]{table.Column{Key: "path"}, func(m *module) any { return m.Path }, nil},
		field[module]{table.Column{Key: "debug_path"}, func(m *module) any { return m.DebugPath }, nil},
		// Programs get these last, so that the earlier columns of CSV keep their positions.
		size("stripped_bytes", "", func(s query.Sizes) int64 { return s.Stripped }),
		download("compressed_bytes", ""))
	t := fill(fields, modules)
	if len(info.Modules) == 1 {
		t.Footer = nil
	}
	return t
}

func regionTable(info *query.Info) *table.Table {
	module := table.Column{Key: "module", Kind: table.Name}
	if len(info.Modules) > 1 {
		module.Title = "Module"
	}
	t := &table.Table{Columns: []table.Column{
		{Key: "name", Title: "Region", Kind: table.Name},
		{Key: "used", Title: "Used", Kind: table.Bytes},
		{Key: "size", Title: "Size", Kind: table.Bytes},
		{Key: "percent", Title: "Share", Kind: table.Percent},
		module,
	}}
	for _, r := range info.Regions {
		t.Add(r.Name, r.Used, r.Size, table.Share(r.Used, r.Size), info.Modules[r.ModuleID].Name)
	}
	return t
}

func infoNotes(info *query.Info) []string {
	percent := 100 * float64(info.Unattributed) / float64(max(info.File, 1))
	notes := []string{fmt.Sprintf("%s in %s, of which %s (%.1f%%) unattributed",
		humanize.Counted(info.File, "byte", "bytes"), humanize.Counted(int64(info.Ranges), "range", "ranges"),
		humanize.Size(info.Unattributed), percent)}
	if info.Unreached.Valid {
		notes = append(notes, fmt.Sprintf("%s (%.1f%%) unreached, and %s reached only from exports",
			humanize.Size(info.Unreached.Value), 100*float64(info.Unreached.Value)/float64(max(info.File, 1)), humanize.Size(info.ExportsOnly.Value)))
	}
	if info.CompressionIsEstimate {
		notes = append(notes, "The download size is an estimate of what gzip or zip would give")
	}
	if info.Detail != format.DetailLines {
		notes = append(notes, detailNote(info.Detail))
	}
	for _, label := range info.Labels {
		notes = append(notes, "Label "+label.Key+"="+label.Value)
	}
	return notes
}

func infoJSON(info *query.Info, modules, regions *table.Table) table.Object {
	var labels table.Object
	for _, label := range info.Labels {
		labels = labels.With(label.Key, label.Value)
	}
	return table.Object{}.With("file_bytes", info.File).With("stripped_bytes", info.Stripped).
		With("compressed_bytes", optionalCell(info.Compressed)).With("detail", info.Detail.String()).
		With("vm_bytes", info.VM).With("flash_bytes", info.Flash).With("ram_bytes", info.RAM).
		With("ranges", info.Ranges).With("unattributed_bytes", info.Unattributed).
		With("unreached_bytes", optionalCell(info.Unreached)).With("exports_only_bytes", optionalCell(info.ExportsOnly)).
		With("modules", modules.Objects()).With("regions", regions.Objects()).With("labels", labels)
}
