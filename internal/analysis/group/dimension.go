package group

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
)

// Dimension is a way to group bytes. It serves as a flag's value.
type Dimension string

// The dimensions.
const (
	Module   Dimension = "module"
	Segment  Dimension = "segment"
	Region   Dimension = "region"
	Section  Dimension = "section"
	Unit     Dimension = "unit"
	Dir      Dimension = "dir"
	File     Dimension = "file"
	Line     Dimension = "line"
	Scope    Dimension = "scope"
	Package  Dimension = "package"
	Symbol   Dimension = "symbol"
	Function Dimension = "function"
	Generic  Dimension = "generic"
	Category Dimension = "category"
)

type definition struct {
	name    Dimension
	keys    func(*format.Profile, Options) keys
	columns string // what it reads, beside the sections, the modules and the ranges' sizes
}

const (
	ownership = "ranges.kind ranges.symbol_id ranges.unit_id "
	outermost = ownership + "symbols.function_id functions.kind strings "
	innermost = "ranges.stack_id stacks.parent_id stacks.function_id "
	naming    = "functions.name_id functions.path_id "
)

var dimensions = []definition{
	{Module, byModule, ""},
	{Segment, bySegment, ""},
	{Region, byRegion, "regions"},
	{Section, bySection, ""},
	{Unit, byUnit, outermost + "units functions.path_id"},
	{Dir, byDir, outermost + "units functions.path_id"},
	{File, byFile, outermost + "units functions.path_id"},
	{Line, byLine, ownership + "strings ranges.path_id ranges.line"},
	{Scope, byScope, outermost + "functions.scope_id"},
	{Package, byPackage, outermost + "units functions.package_id"},
	{Symbol, bySymbol, outermost + naming + "aliases"},
	{Function, byFunction, outermost + innermost + naming + "aliases"},
	{Generic, byGeneric, outermost + naming + "units"},
	{Category, byCategory, ""},
}

// Columns returns the tables and columns that [By] reads for d, as package reader names them.
func (d Dimension) Columns(inlined bool) []string {
	columns := "modules sections ranges.size " + dimensions[d.index()].columns
	if inlined {
		columns += " " + innermost
	}
	return strings.Fields(columns)
}

// Dimensions returns all dimensions.
func Dimensions() []Dimension {
	all := make([]Dimension, len(dimensions))
	for i, d := range dimensions {
		all[i] = d.name
	}
	return all
}

// keys returns the keys of d. Debug info belongs to units and not to symbols,
// so a dimension that needs a symbol has it all in one row.
func (d Dimension) keys(p *format.Profile, opts Options) keys {
	k := dimensions[d.index()].keys(p, opts)
	if !d.NeedsSymbol() {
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

// NeedsSymbol reports whether d has all debug sections in the row [DebugInfo].
func (d Dimension) NeedsSymbol() bool {
	return slices.Contains([]Dimension{Line, Scope, Package, Symbol, Function, Generic}, d)
}

// Names lists the dimensions, for help and error messages.
func Names() string {
	names := make([]string, len(dimensions))
	for i, d := range dimensions {
		names[i] = string(d.name)
	}
	return strings.Join(names, ", ")
}

func (d Dimension) index() int {
	return slices.IndexFunc(dimensions, func(def definition) bool { return def.name == d })
}

// String implements pflag.Value.
func (d Dimension) String() string { return string(d) }

// Type implements pflag.Value.
func (Dimension) Type() string { return "DIM" }

// Set implements pflag.Value.
func (d *Dimension) Set(s string) error {
	if Dimension(s).index() < 0 {
		return fmt.Errorf("want one of %s", Names())
	}
	*d = Dimension(s)
	return nil
}

// OfPaths reports whether the rows of d are named by paths.
func (d Dimension) OfPaths() bool { return d == Unit || d == Dir || d == File || d == Line }

// OfFunctions reports whether each row of d is one function or object, which has a [Row.Path].
func (d Dimension) OfFunctions() bool { return d == Symbol || d == Function }

// Paths returns the distinct files that rows of d name or are defined in, or for [Dir] the folders, in order.
func (d Dimension) Paths(rows []Row) []string {
	paths := map[string]bool{}
	for i := range rows {
		switch row := &rows[i]; {
		case row.Remainder():
		case d == Line:
			paths[FileOfLine(row.Name)] = true
		case d.OfPaths():
			paths[row.Name] = true
		case row.Path != "":
			paths[row.Path] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// FileOfLine returns the path in the name of a row by [Line].
func FileOfLine(name string) string { return name[:max(0, strings.LastIndexByte(name, ':'))] }
