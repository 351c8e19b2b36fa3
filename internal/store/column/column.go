// Package column names the parts of a profile that a query can ask to have loaded.
package column

// Name is a table or one of its columns, as package reader names them.
type Name string

// Whole tables.
const (
	Ranges       Name = "ranges"
	Stacks       Name = "stacks"
	Strings      Name = "strings"
	Functions    Name = "functions"
	Symbols      Name = "symbols"
	Aliases      Name = "aliases"
	Units        Name = "units"
	Sections     Name = "sections"
	Modules      Name = "modules"
	Labels       Name = "labels"
	Summary      Name = "summary"
	Regions      Name = "regions"
	Sources      Name = "sources"
	References   Name = "references"
	Roots        Name = "roots"
	Costs        Name = "costs"
	Payloads     Name = "payloads"
	Duplicates   Name = "duplicates"
	Dependencies Name = "dependencies"
	Generics     Name = "generics"
)

// Columns of the large tables. Each brings the first column of its table along.
const (
	RangeStart    Name = "ranges.start"
	RangeSize     Name = "ranges.size"
	RangeZerofill Name = "ranges.zerofill"
	RangeStack    Name = "ranges.stack_id"
	RangePath     Name = "ranges.path_id"
	RangeLine     Name = "ranges.line"
	RangeSymbol   Name = "ranges.symbol_id"
	RangeUnit     Name = "ranges.unit_id"
	RangeKind     Name = "ranges.kind"

	StackParent   Name = "stacks.parent_id"
	StackFunction Name = "stacks.function_id"
	StackCallPath Name = "stacks.call_path_id"
	StackCallLine Name = "stacks.call_line"

	FunctionName    Name = "functions.name_id"
	FunctionScope   Name = "functions.scope_id"
	FunctionPackage Name = "functions.package_id"
	FunctionPath    Name = "functions.path_id"
	FunctionKind    Name = "functions.kind"
	FunctionGeneric Name = "functions.generic_id"

	SymbolStart       Name = "symbols.start"
	SymbolSize        Name = "symbols.size"
	SymbolFunction    Name = "symbols.function_id"
	SymbolLinkageName Name = "symbols.linkage_name_id"
	SymbolLinkedWith  Name = "symbols.linked_with"
	SymbolSketch      Name = "symbols.sketch"
	SymbolDependency  Name = "symbols.dependency_id"
	SymbolReach       Name = "symbols.reach"

	ReferenceTo Name = "references.to_id"
)

// Texts returns names in the form that package reader takes.
func Texts(names []Name) []string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return texts
}
