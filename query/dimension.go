package query

import "github.com/binsize/binsize/internal/analysis/group"

// Dimension is a way to group bytes into rows.
type Dimension string

// The dimensions.
const (
	ByModule     Dimension = "module"     // a binary, a slice of a universal binary, or a member of a package
	ByType       Dimension = "type"       // the kind of a package's member: "binary", or an extension such as ".png"
	BySegment    Dimension = "segment"    // a loadable segment
	ByRegion     Dimension = "region"     // a memory region of the linker script
	BySection    Dimension = "section"    // a section, or a pseudo-section for the bytes outside any
	ByUnit       Dimension = "unit"       // a compile unit or linker input
	ByDir        Dimension = "dir"        // the folder of a source file
	ByFile       Dimension = "file"       // the source file that defines a function or object
	ByLine       Dimension = "line"       // the innermost source line
	ByScope      Dimension = "scope"      // a namespace or type
	ByPackage    Dimension = "package"    // a crate, Go package or top-level namespace
	ByDependency Dimension = "dependency" // a crate, Go module or library with its version, or the user's own code
	BySymbol     Dimension = "symbol"     // the function or object that holds a byte
	ByFunction   Dimension = "function"   // the innermost inlined function
	ByGeneric    Dimension = "generic"    // a template or generic function, with all its instances
	ByReach      Dimension = "reach"      // which roots lead to a symbol: see [format.Reach]
	ByFeature    Dimension = "feature"    // what a compiler makes for a feature of the language, such as vtables
	ByCategory   Dimension = "category"   // one of the user's own categories
)

// Dimensions returns all dimensions, roughly from coarse to fine.
func Dimensions() []Dimension {
	var all []Dimension
	for _, d := range group.Dimensions() {
		all = append(all, Dimension(d))
	}
	return all
}

// Other is the name of the last row of a result, if there are bytes that no other
// row holds: those of the rows that a limit hides, and those in no category.
const Other = "[other]"

// Item says what a row stands for.
type Item struct {
	// Name is in square brackets, as in "[padding]", for bytes that the dimension cannot name.
	Name string
	// File is the file that defines a function or object, or that holds a line. It is empty if unknown.
	File string
	// Line is the line number, in rows by line.
	Line int
	// Root is the folder that holds the project's sources, for showing paths in short. It may be empty.
	Root string
	// Alike is how many further names the row stands for, such as the lambdas of
	// one function, which cannot be paired one by one across builds.
	Alike int
	// Hidden is how many rows the limit has folded into the row [Other].
	Hidden int
}
