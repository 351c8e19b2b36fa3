// Package debuginfo defines the compile units that the readers of DWARF, PDB,
// Breakpad and pclntab return, and the [Builder] that they all make them with.
package debuginfo

import "github.com/binsize/binsize/format"

// None stands for a missing path, function or frame.
const None = format.None

// Reader reads all the debug info of one binary. It returns the same units in
// the same order at any thread count. Where two describe the same address, the
// earlier one wins. A reader skips what it cannot read and reports that to the
// job's Warn. It fails only if it can read nothing.
type Reader func(*Job) ([]*Unit, error)

// Job tells a reader about the binary, and receives its warnings and progress.
// Its functions are safe to call from several goroutines.
type Job struct {
	// IsCode reports whether a section of code holds the address.
	IsCode func(address uint64) bool
	// SymbolsAt returns the symbols that start at an address, best name first.
	SymbolsAt func(address uint64) []Symbol
	// HasSymbols reports whether the binary has a symbol table for SymbolsAt to consult.
	HasSymbols bool
	// Footprints asks for [Unit.Footprint]. It is set if the debug sections are part of the binary.
	Footprints bool
	Warn       func(error)
	// Progress reports how much of the work is done, in any unit.
	Progress func(done, total int64)
	// Canceled is the Err method of the extraction's context, or nil if it has none.
	Canceled func() error
}

// Err returns an error if the job has been canceled. Readers call it between
// units of work, and stop if it is not nil.
func (j *Job) Err() error {
	if j.Canceled == nil {
		return nil
	}
	return j.Canceled()
}

// Symbol is an entry of the binary's symbol table.
type Symbol struct {
	Name string
	Size uint64 // 0 if unknown
	// Strong is set if the symbol is known to be global and not weak, so that only one unit defines it.
	Strong bool
}

// Unit is the debug info of one compile unit. Addresses are virtual
// addresses, as objdump shows them. Paths, functions and frames are referred to
// by their index here, and need not be distinct. Strings may point into the input.
//
// A unit with no Source and no Object is only a batch of work, and its bytes
// belong to no compile unit.
type Unit struct {
	Source, Object string
	Archive        string // the static library that Object is a member of
	Language       string // lower case, such as "c", "c++", "rust", "go" or "asm"
	Producer       string // the compiler, with its flags if it recorded them
	Evidence       format.Evidence

	Paths     []string
	Functions []Function
	Frames    []Frame
	Bodies    []Body
	Runs      []Run

	// Instances has an entry for each outermost function that is an instance of a Rust generic.
	Instances []Instance

	// Checksums has an entry for each of Paths whose checksum the compiler recorded.
	Checksums []Checksum

	// Extents are the addresses known to come from this unit, whether or not a body covers them.
	Extents []Extent
	// Footprint lists the unit's own bytes in the debug sections. A unit without
	// a name lists the bytes that several units share.
	Footprint []Footprint
}

// Checksum is the hash of a source file's contents at the time it was compiled.
type Checksum struct {
	Path      int32
	Algorithm string // "md5", "sha1" or "sha256"
	Sum       []byte // may point into the input
}

// Function is a function or a variable.
type Function struct {
	Name string // mangled if the debug info has that; otherwise qualified
	Path int32  // file that defines it, or None
}

// Instance describes a function whose mangled name may leave out its type arguments.
type Instance struct {
	Function  int32
	Line      int32  // where the generic is defined, or 0
	Arguments string // as in "<u8, alloc::alloc::Global>"
}

// Frame is one level of an inline stack: a function, and where its parent calls
// it. A parent has a lower index than its children.
type Frame struct {
	Parent   int32 // None for an outermost function
	Function int32
	CallPath int32 // or None
	CallLine int32 // or 0
}

// Body is a variable, or a contiguous part of a function's code.
type Body struct {
	Address uint64
	Size    uint64 // if 0, the size of the symbol there, or the distance to the next one
	// Frame is the outermost frame. It is None for code that has lines but no
	// function, such as assembly: there the symbol table gives the names.
	Frame int32
	// Runs[FirstRun:EndRun] of the unit cover the body without gaps.
	FirstRun, EndRun int32
	Data             bool
	ThreadLocal      bool // Address is an offset in the thread-local block
	// Weak marks a linker's public symbol. Any other body at its address wins, and takes it as an alias.
	Weak bool
	// Origin is the unit that its source was compiled in, if link-time optimisation moved it from there.
	Origin *Unit
}

// Run is a range of a body with one stack and line. It ends where the next one starts.
type Run struct {
	Offset uint32 // from the start of the body
	Frame  int32  // innermost frame, or None
	Path   int32  // or None
	Line   int32  // or 0
}

// Extent is the addresses from Lo up to, but not including, Hi.
type Extent struct{ Lo, Hi uint64 }

// Footprint is a range of a debug section. Offsets refer to its uncompressed contents.
type Footprint struct {
	Section      string // without prefix, as in "info" for .debug_info
	Offset, Size uint64
}
