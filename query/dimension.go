package query

import "github.com/binsize/binsize/internal/analysis/group"

// Dimension is a way to group bytes into rows.
type Dimension string

// The dimensions.
const (
	ByModule   Dimension = "module"   // a binary, or a slice of a universal binary
	BySegment  Dimension = "segment"  // a loadable segment
	ByRegion   Dimension = "region"   // a memory region of the linker script
	BySection  Dimension = "section"  // a section, or a pseudo-section for the bytes outside any
	ByUnit     Dimension = "unit"     // a compile unit or linker input
	ByDir      Dimension = "dir"      // the folder of a source file
	ByFile     Dimension = "file"     // the source file that defines a function or object
	ByLine     Dimension = "line"     // the innermost source line
	ByScope    Dimension = "scope"    // a namespace or type
	ByPackage  Dimension = "package"  // a crate, Go package or top-level namespace
	BySymbol   Dimension = "symbol"   // the function or object that holds a byte
	ByFunction Dimension = "function" // the innermost inlined function
	ByGeneric  Dimension = "generic"  // a template or generic function, with all its instances
	ByCategory Dimension = "category" // one of the user's own categories
)

// Dimensions returns all dimensions, roughly from coarse to fine.
func Dimensions() []Dimension {
	var all []Dimension
	for _, d := range group.Dimensions() {
		all = append(all, Dimension(d))
	}
	return all
}
