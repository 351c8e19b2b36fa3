package group

import (
	"maps"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dependency"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/store/column"
)

// Dimension is a way to group bytes. Its methods other than [Dimension.Exists]
// need one that exists, or a [Traits.Instantiated].
type Dimension string

// The dimensions.
const (
	Module     Dimension = "module"
	Type       Dimension = "type"
	Segment    Dimension = "segment"
	Region     Dimension = "region"
	Section    Dimension = "section"
	Unit       Dimension = "unit"
	Dir        Dimension = "dir"
	File       Dimension = "file"
	Line       Dimension = "line"
	Scope      Dimension = "scope"
	Package    Dimension = "package"
	Dependency Dimension = "dependency"
	Symbol     Dimension = "symbol"
	Function   Dimension = "function"
	Generic    Dimension = "generic"
	Reach      Dimension = "reach"
	Feature    Dimension = "feature"
	Category   Dimension = "category"
)

// These group the library code that was instantiated for a package or a dependency, and put
// all else in [Other]. They supply a column of another dimension, and are not in [Dimensions].
const (
	instantiatedForPackage    Dimension = "instantiated_for_package"
	instantiatedForDependency Dimension = "instantiated_for_dependency"
)

// RowKind says what the rows of a dimension are named after. That decides how
// they are shown, and how the rows of two builds are paired.
type RowKind uint8

// The kinds of row.
const (
	NameRows       RowKind = iota // a name from the compiler, which may contain a hash or a clone suffix
	ExactRows                     // a name that the user chose
	ModuleRows                    // a binary, whose name may contain a version
	FunctionRows                  // one function or object, with the file that defines it and its aliases
	FileRows                      // the path of a file
	FolderRows                    // the path of a folder
	LineRows                      // a line of a file
	DependencyRows                // a name and perhaps a version; see [dependency.Split]
)

// Traits is what other packages need to know about a dimension.
type Traits struct {
	Rows RowKind
	// Qualified says that a row's name may contain "::".
	Qualified bool
	// OfSections says that a byte's row depends only on its section, so that [Sections] can answer.
	OfSections bool
	// Summarized says that the summary table stores the dimension.
	Summarized bool
	// NeedsSymbol puts all debug sections in the row [DebugInfo], because debug
	// info belongs to units and not to symbols.
	NeedsSymbol bool
	// OfSymbols says that each row is a part of the program that is made of whole symbols, so it has a retained size.
	OfSymbols bool
	// NeedsCategories says that the rows come from [Options.Categories].
	NeedsCategories bool
	// Instantiated, if set, is the dimension that gives the rows their InstantiatedBytes.
	Instantiated Dimension
}

type definition struct {
	name    Dimension
	keys    func(*format.Profile, Options) keys
	columns []column.Name // what keys reads, besides the modules and sections
	traits  Traits
	check   func(*format.Profile) error // optional; fails for a profile that lacks what the dimension needs
	same    func(text, row string) bool // optional; see [Dimension.Names]
}

// The columns that several dimensions read.
var (
	ownership    = []column.Name{column.RangeKind, column.RangeSymbol, column.RangeUnit, column.Strings}
	outermost    = with(ownership, column.SymbolFunction, column.FunctionKind)
	innermost    = []column.Name{column.RangeStack, column.StackParent, column.StackFunction}
	sources      = with(outermost, column.Units, column.FunctionName, column.FunctionPath)
	functions    = with(outermost, column.FunctionName, column.FunctionPath, column.Aliases)
	dependencies = with(ownership, dependency.Columns...)
)

func with(columns []column.Name, more ...column.Name) []column.Name {
	return slices.Concat(columns, more)
}

// definitions has one entry for each dimension, and nothing else knows one from another.
var definitions = []definition{
	{name: Module, keys: byModule, traits: Traits{Rows: ModuleRows, OfSections: true}},
	{name: Type, keys: byType, traits: Traits{Rows: ExactRows, OfSections: true}},
	{name: Segment, keys: bySegment, traits: Traits{OfSections: true}},
	{
		name: Region, keys: byRegion, columns: []column.Name{column.Regions}, check: checkRegions,
		traits: Traits{Rows: ExactRows, OfSections: true},
	},
	{name: Section, keys: bySection, traits: Traits{OfSections: true, Summarized: true}},
	{name: Unit, keys: byUnit, columns: sources, traits: Traits{Rows: FileRows, OfSymbols: true, Summarized: true}},
	{name: Dir, keys: byDir, columns: sources, traits: Traits{Rows: FolderRows, OfSymbols: true, Qualified: true}},
	{name: File, keys: byFile, columns: sources, traits: Traits{Rows: FileRows, OfSymbols: true, Summarized: true}},
	{
		name: Line, keys: byLine, columns: with(ownership, column.RangePath, column.RangeLine), check: checkLines,
		traits: Traits{Rows: LineRows, NeedsSymbol: true},
	},
	{
		name: Scope, keys: byScope, columns: with(outermost, column.FunctionScope),
		traits: Traits{Qualified: true, OfSymbols: true, Summarized: true, NeedsSymbol: true},
	},
	{
		name: Package, keys: byPackage, columns: with(outermost, column.Units, column.FunctionPackage), same: names.SamePackage,
		traits: Traits{Summarized: true, OfSymbols: true, NeedsSymbol: true, Instantiated: instantiatedForPackage},
	},
	{
		name: Dependency, keys: byDependency, columns: dependencies, same: dependency.Matches,
		traits: Traits{Rows: DependencyRows, Summarized: true, OfSymbols: true, NeedsSymbol: true, Instantiated: instantiatedForDependency},
	},
	{
		name: Symbol, keys: bySymbol, columns: functions,
		traits: Traits{Rows: FunctionRows, OfSymbols: true, Qualified: true, NeedsSymbol: true},
	},
	{
		name: Function, keys: byFunction, columns: with(functions, innermost...),
		traits: Traits{Rows: FunctionRows, Qualified: true, NeedsSymbol: true},
	},
	{
		name: Generic, keys: byGeneric, columns: with(outermost, with(GenericColumns, column.Units)...),
		traits: Traits{Qualified: true, OfSymbols: true, NeedsSymbol: true},
	},
	{
		name: Reach, keys: byReach, columns: with(ownership, column.SymbolReach), check: checkReach,
		traits: Traits{Rows: ExactRows, Summarized: true, NeedsSymbol: true},
	},
	{
		name: Feature, keys: byFeature, traits: Traits{Rows: ExactRows},
		columns: with(with(outermost, innermost...), column.FunctionName, column.FunctionPackage, column.Roots),
	},
	{name: Category, keys: byCategory, traits: Traits{Rows: ExactRows, NeedsCategories: true}},
}

// auxiliary has the dimensions that a [Traits.Instantiated] names.
var auxiliary = []definition{
	{name: instantiatedForPackage, keys: byInstantiatingPackage, columns: dependencies, traits: Traits{Summarized: true, NeedsSymbol: true}},
	{name: instantiatedForDependency, keys: byInstantiatingDependency, columns: dependencies, traits: Traits{Summarized: true, NeedsSymbol: true}},
}

// Dimensions returns all dimensions.
func Dimensions() []Dimension {
	all := make([]Dimension, len(definitions))
	for i := range definitions {
		all[i] = definitions[i].name
	}
	return all
}

func (d Dimension) definition() *definition {
	for _, list := range [][]definition{definitions, auxiliary} {
		for i := range list {
			if list[i].name == d {
				return &list[i]
			}
		}
	}
	return nil
}

// Exists reports whether d is one of [Dimensions].
func (d Dimension) Exists() bool { return slices.Contains(Dimensions(), d) }

// Traits returns the traits of d.
func (d Dimension) Traits() Traits { return d.definition().traits }

// Reads returns the tables and columns that [By] reads for d, besides the modules and sections.
func (d Dimension) Reads(inlined bool) []column.Name {
	if inlined && !d.Traits().OfSections {
		return with(d.definition().columns, innermost...)
	}
	return d.definition().columns
}

// Check returns an error if a profile lacks the information for d. What d
// [Dimension.Reads] must be loaded.
func (d Dimension) Check(p *format.Profile) error {
	if check := d.definition().check; check != nil {
		return check(p)
	}
	return nil
}

func (d Dimension) keys(p *format.Profile, opts Options) keys {
	k := d.definition().keys(p, opts)
	if !d.Traits().NeedsSymbol {
		return k
	}
	keyOf := k.of
	k.of = func(i int) int32 {
		if isDebugInfo(p, i) {
			return keyDebugInfo
		}
		return keyOf(i)
	}
	return k
}

// OfPaths reports whether the rows of d are named by paths.
func (d Dimension) OfPaths() bool {
	kind := d.Traits().Rows
	return kind == FileRows || kind == FolderRows || kind == LineRows
}

// Names reports whether text is a way to write the name of a row of d, which is not a path.
// A crate may be spelled with hyphens or underscores, and a dependency without its version.
func (d Dimension) Names(text, row string) bool {
	if same := d.definition().same; same != nil {
		return same(text, row)
	}
	return text == row
}

// OfFunctions reports whether each row of d is one function or object.
func (d Dimension) OfFunctions() bool { return d.Traits().Rows == FunctionRows }

// Paths returns the files or folders that rows of d name or are defined in, in order and without repeats.
func (d Dimension) Paths(rows []Row) []string {
	namedByPath := d.OfPaths()
	paths := map[string]bool{}
	for i := range rows {
		row := &rows[i]
		if row.Path != "" {
			paths[row.Path] = true
		} else if namedByPath && !row.Remainder() {
			paths[row.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// Root returns the folder that holds the project's sources, going by rows of d.
func (d Dimension) Root(rows []Row) string {
	paths := d.Paths(rows)
	if d.Traits().Rows == FolderRows {
		for i := range paths {
			paths[i] += "/file" // CommonRoot takes files
		}
	}
	return srcpath.CommonRoot(paths)
}
