// Package schema maps a profile to the Parquet tables that SPEC.md defines,
// for the writer and the reader.
package schema

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/store/columnar"
)

// The keys of each table's Parquet metadata.
const (
	VersionKey = "binsize.version"
	IDKey      = "binsize.profile_id"
)

// Table is one Parquet file of a profile.
type Table struct {
	Name    string
	Columns []Column
	// Added says that a profile may lack the table, because it was added after
	// the first release. It then reads as empty.
	Added bool
	Len   func(*format.Profile) int
	// Make allocates n rows of a table that is one slice. It is nil if each column is a slice.
	Make func(p *format.Profile, n int)

	groupRows int // the most rows in a row group
}

// File returns the name of the table's file.
func (t *Table) File() string { return t.Name + ".parquet" }

func (t *Table) added() *Table {
	t.Added = true
	return t
}

// Tables lists all the tables. Each column has the encoding that made it smallest on real programs.
var Tables = []*Table{Ranges, Stacks, Strings, Functions, Symbols, Aliases, Units, Sections, Modules, Labels, Summary, Regions, Sources}

// Ranges is the table ranges.parquet.
var Ranges = &Table{
	Name: "ranges", groupRows: 1 << 17,
	Len: func(p *profile) int { return p.Ranges.Len() },
	Columns: []Column{
		ids("section_id", "sections", func(p *profile) *[]int32 { return &p.Ranges.SectionID }).encoded(columnar.Dictionary),
		numbers("start", func(p *profile) *[]int64 { return &p.Ranges.Start }).encoded(columnar.Delta),
		numbers("size", func(p *profile) *[]int64 { return &p.Ranges.Size }).encoded(columnar.Dictionary),
		numbers("zerofill", func(p *profile) *[]int64 { return &p.Ranges.Zerofill }).encoded(columnar.Dictionary),
		optionalIDs("stack_id", "stacks", func(p *profile) *[]int32 { return &p.Ranges.StackID }).encoded(columnar.Delta),
		optionalIDs("path_id", "strings", func(p *profile) *[]int32 { return &p.Ranges.PathID }).encoded(columnar.Dictionary),
		nullable("line", 0, func(p *profile) *[]int32 { return &p.Ranges.Line }),
		optionalIDs("symbol_id", "symbols", func(p *profile) *[]int32 { return &p.Ranges.SymbolID }).encoded(columnar.Delta),
		optionalIDs("unit_id", "units", func(p *profile) *[]int32 { return &p.Ranges.UnitID }).encoded(columnar.Dictionary),
		words("kind", format.ParseRangeKind, func(p *profile) *[]format.RangeKind { return &p.Ranges.Kind }),
		words("evidence", format.ParseEvidence, func(p *profile) *[]format.Evidence { return &p.Ranges.Evidence }),
	},
}

// Stacks is the table stacks.parquet.
var Stacks = &Table{
	Name: "stacks", groupRows: 1 << 17,
	Len: func(p *profile) int { return p.Stacks.Len() },
	Columns: []Column{
		rowID,
		optionalIDs("parent_id", "stacks", func(p *profile) *[]int32 { return &p.Stacks.ParentID }).encoded(columnar.Delta),
		ids("function_id", "functions", func(p *profile) *[]int32 { return &p.Stacks.FunctionID }),
		optionalIDs("call_path_id", "strings", func(p *profile) *[]int32 { return &p.Stacks.CallPathID }).encoded(columnar.Dictionary),
		nullable("call_line", 0, func(p *profile) *[]int32 { return &p.Stacks.CallLine }),
		numbers("depth", func(p *profile) *[]int32 { return &p.Stacks.Depth }).encoded(columnar.Dictionary),
	},
}

// Strings is the table strings.parquet.
var Strings = &Table{
	Name: "strings", groupRows: 1 << 14,
	Len:  func(p *profile) int { return len(p.Strings) },
	Make: func(p *profile, n int) { p.Strings = memory.Zeros[string](n) },
	Columns: []Column{rowID, {
		Field: columnar.Field{Name: "value", Type: columnar.Text, Encoding: columnar.Delta},
		Get:   func(p *profile, row int, b *columnar.Batch) { b.Texts = append(b.Texts, p.Strings[row:row+b.Rows]...) },
		Set: func(p *profile, row int, b *columnar.Batch) {
			for i := range b.Rows {
				p.Strings[row+i] = b.Text(i)
			}
		},
	}},
}

// Functions is the table functions.parquet.
var Functions = &Table{
	Name: "functions", groupRows: 1 << 17,
	Len: func(p *profile) int { return p.Functions.Len() },
	Columns: []Column{
		rowID,
		ids("name_id", "strings", func(p *profile) *[]int32 { return &p.Functions.NameID }).encoded(columnar.Delta),
		optionalIDs("scope_id", "strings", func(p *profile) *[]int32 { return &p.Functions.ScopeID }).encoded(columnar.Delta),
		optionalIDs("package_id", "strings", func(p *profile) *[]int32 { return &p.Functions.PackageID }),
		optionalIDs("path_id", "strings", func(p *profile) *[]int32 { return &p.Functions.PathID }),
		words("kind", format.ParseFunctionKind, func(p *profile) *[]format.FunctionKind { return &p.Functions.Kind }),
		numbers("self_bytes", func(p *profile) *[]int64 { return &p.Functions.SelfBytes }).encoded(columnar.Dictionary),
		numbers("total_bytes", func(p *profile) *[]int64 { return &p.Functions.TotalBytes }).encoded(columnar.Dictionary),
	},
}

// Symbols is the table symbols.parquet.
var Symbols = &Table{
	Name: "symbols", groupRows: 1 << 17,
	Len: func(p *profile) int { return p.Symbols.Len() },
	Columns: []Column{
		rowID,
		ids("section_id", "sections", func(p *profile) *[]int32 { return &p.Symbols.SectionID }).encoded(columnar.Dictionary),
		numbers("start", func(p *profile) *[]int64 { return &p.Symbols.Start }).encoded(columnar.Delta),
		numbers("size", func(p *profile) *[]int64 { return &p.Symbols.Size }).encoded(columnar.Dictionary),
		ids("function_id", "functions", func(p *profile) *[]int32 { return &p.Symbols.FunctionID }).encoded(columnar.Delta),
		optionalIDs("linkage_name_id", "strings", func(p *profile) *[]int32 { return &p.Symbols.LinkageNameID }),
		optionalIDs("duplicate_of", "symbols", func(p *profile) *[]int32 { return &p.Symbols.DuplicateOf }),
	},
}

// Aliases is the table aliases.parquet.
var Aliases = &Table{
	Name: "aliases", groupRows: 1 << 17,
	Len: func(p *profile) int { return p.Aliases.Len() },
	Columns: []Column{
		ids("symbol_id", "symbols", func(p *profile) *[]int32 { return &p.Aliases.SymbolID }).encoded(columnar.Delta),
		ids("name_id", "strings", func(p *profile) *[]int32 { return &p.Aliases.NameID }),
	},
}

var (
	units    = small[format.Unit](func(p *profile) *[]format.Unit { return &p.Units })
	sections = small[format.Section](func(p *profile) *[]format.Section { return &p.Sections })
	modules  = small[format.Module](func(p *profile) *[]format.Module { return &p.Modules })
	labels   = small[format.Label](func(p *profile) *[]format.Label { return &p.Labels })
	summary  = small[format.SummaryRow](func(p *profile) *[]format.SummaryRow { return &p.Summary })
	regions  = small[format.Region](func(p *profile) *[]format.Region { return &p.Regions })
	sources  = small[format.Source](func(p *profile) *[]format.Source { return &p.Sources })
)

// Units is the table units.parquet.
var Units = units.table("units",
	rowID,
	units.moduleID(func(r *format.Unit) *int32 { return &r.ModuleID }),
	units.optionalText("source", func(r *format.Unit) *string { return &r.Source }),
	units.optionalText("object", func(r *format.Unit) *string { return &r.Object }),
	units.optionalText("archive", func(r *format.Unit) *string { return &r.Archive }),
	units.optionalText("language", func(r *format.Unit) *string { return &r.Language }),
)

var sectionKind = cells(columnar.Field{Name: "kind", Type: columnar.Text}, sections,
	func(r *format.Section, b *columnar.Batch) { b.Texts = append(b.Texts, r.Kind.String()) },
	func(r *format.Section, b *columnar.Batch, i int) { r.Kind = format.ParseSectionKind(b.Text(i)) })

// Sections is the table sections.parquet.
var Sections = sections.table("sections",
	rowID,
	sections.moduleID(func(r *format.Section) *int32 { return &r.ModuleID }),
	sections.optionalText("segment", func(r *format.Section) *string { return &r.Segment }),
	sections.text("name", func(r *format.Section) *string { return &r.Name }),
	sectionKind,
	sections.flag("pseudo", func(r *format.Section) *bool { return &r.Pseudo }),
	sections.optionalText("permissions", func(r *format.Section) *string { return &r.Permissions }),
	sections.bytes("size", func(r *format.Section) *int64 { return &r.Size }),
	sections.bytes("zerofill", func(r *format.Section) *int64 { return &r.Zerofill }),
	sections.bytes("file_offset", func(r *format.Section) *int64 { return &r.FileOffset }),
	sections.address("address", func(r *format.Section) *uint64 { return &r.Address },
		func(r *format.Section) *bool { return &r.Loaded }),
	sections.address("load_address", func(r *format.Section) *uint64 { return &r.LoadAddress },
		func(r *format.Section) *bool { return &r.Copied }),
	sections.optionalBytes("stripped_size", func(r *format.Section) *format.Optional[int64] { return &r.StrippedSize }).added(),
	sections.optionalFlag("in_flash", func(r *format.Section) *format.Optional[bool] { return &r.InFlash }).added(),
	sections.optionalFlag("in_ram", func(r *format.Section) *format.Optional[bool] { return &r.InRAM }).added(),
	sections.optionalText("region", func(r *format.Section) *string { return &r.Region }).added(),
	sections.optionalText("load_region", func(r *format.Section) *string { return &r.LoadRegion }).added(),
)

// Modules is the table modules.parquet.
var Modules = modules.table("modules",
	rowID,
	modules.text("name", func(r *format.Module) *string { return &r.Name }),
	modules.text("format", func(r *format.Module) *string { return &r.Format }),
	modules.optionalText("arch", func(r *format.Module) *string { return &r.Arch }),
	modules.optionalText("build_id", func(r *format.Module) *string { return &r.BuildID }),
	modules.address("base_address", func(r *format.Module) *uint64 { return &r.BaseAddress }, nil),
	modules.optionalText("path", func(r *format.Module) *string { return &r.Path }),
	modules.bytes("file_offset", func(r *format.Module) *int64 { return &r.FileOffset }),
	modules.bytes("file_size", func(r *format.Module) *int64 { return &r.FileSize }),
	modules.optionalText("code_id", func(r *format.Module) *string { return &r.CodeID }),
	modules.optionalText("debug_id", func(r *format.Module) *string { return &r.DebugID }),
	modules.optionalText("debug_name", func(r *format.Module) *string { return &r.DebugName }),
	modules.optionalText("debug_path", func(r *format.Module) *string { return &r.DebugPath }),
	modules.optionalText("checksum", func(r *format.Module) *string { return &r.Checksum }).added(),
)

// Labels is the table labels.parquet.
var Labels = labels.table("labels",
	labels.text("key", func(r *format.Label) *string { return &r.Key }),
	labels.text("value", func(r *format.Label) *string { return &r.Value }),
)

// Summary is the table summary.parquet.
var Summary = summary.table("summary",
	summary.text("module", func(r *format.SummaryRow) *string { return &r.Module }),
	summary.text("dimension", func(r *format.SummaryRow) *string { return &r.Dimension }),
	summary.text("name", func(r *format.SummaryRow) *string { return &r.Name }),
	summary.bytes("file_bytes", func(r *format.SummaryRow) *int64 { return &r.FileBytes }),
	summary.bytes("vm_bytes", func(r *format.SummaryRow) *int64 { return &r.VMBytes }),
	summary.optionalBytes("stripped_bytes", func(r *format.SummaryRow) *format.Optional[int64] { return &r.StrippedBytes }).added(),
)

// Regions is the table regions.parquet.
var Regions = regions.table("regions",
	regions.moduleID(func(r *format.Region) *int32 { return &r.ModuleID }),
	regions.text("name", func(r *format.Region) *string { return &r.Name }),
	regions.address("origin", func(r *format.Region) *uint64 { return &r.Origin }, nil),
	regions.bytes("size", func(r *format.Region) *int64 { return &r.Size }),
	regions.bytes("used", func(r *format.Region) *int64 { return &r.Used }),
).added()

// Sources is the table sources.parquet.
var Sources = sources.table("sources",
	sources.text("path", func(r *format.Source) *string { return &r.Path }),
	sources.text("algorithm", func(r *format.Source) *string { return &r.Algorithm }),
	sources.text("checksum", func(r *format.Source) *string { return &r.Checksum }),
).added()
