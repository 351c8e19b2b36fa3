package objfile

import (
	"errors"
	"fmt"
)

// ErrUnknownFormat means that the bytes are not a binary, as opposed to a damaged one.
var ErrUnknownFormat = errors.New("not an ELF, PE, Mach-O or WebAssembly file, or a static library of them")

// DebugFileKind describes a file that holds debug info but not the program itself.
type DebugFileKind string

// The kinds of debug file. Each value completes the sentence "The file is ...".
const (
	SeparateDebugFile DebugFileKind = "a separate debug file"
	DSYMFile          DebugFileKind = "the debug file of a .dSYM bundle"
	DSYMBundle        DebugFileKind = "a .dSYM bundle of debug info"
	PDBFile           DebugFileKind = "a PDB debug file"
	BreakpadFile      DebugFileKind = "a Breakpad symbol file"
	SplitDWARFFile    DebugFileKind = "a .dwo file of split debug info"
	DWARFPackage      DebugFileKind = "a .dwp package of split debug info"
)

// DebugFileError means that a debug file was given in place of the binary that it describes.
type DebugFileError struct{ Kind DebugFileKind }

func (e *DebugFileError) Error() string {
	return fmt.Sprintf("is %s, which does not hold the program's code; profile the binary that it describes", e.Kind)
}

// LTOError means that an object file was compiled for link-time optimisation,
// so it holds the compiler's intermediate form in place of machine code.
type LTOError struct {
	Form string // such as "LLVM bitcode"
	Flag string // the compiler's flag that produces this form
}

func (e *LTOError) Error() string {
	return fmt.Sprintf("holds %s for link-time optimisation (LTO) in place of machine code; "+
		"profile the linked binary, or compile without %s", e.Form, e.Flag)
}
