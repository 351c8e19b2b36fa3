package extract

import (
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/pack"
	"github.com/binsize/binsize/internal/debuginfo/locate"
	"github.com/binsize/binsize/internal/debuginfo/symsrv"
)

// Errors and warnings start with the name of the file that they are about.
// Those that a caller may want to act on wrap one of these values; test for
// them with [errors.Is].
var (
	// ErrUnknownFormat means that an input is not a binary or a package of any known kind.
	ErrUnknownFormat = objfile.ErrUnknownFormat

	// ErrNoDebugInfo is the warning that no debug info was found for a binary.
	// Its profile has sections and symbols, but no source lines or inlined calls.
	ErrNoDebugInfo = attribute.ErrNoDebugInfo

	// ErrPartMissing is the warning that a file with part of the debug info, such
	// as a .dwo file, was not found. Its folder can be added to [Options.DebugDirs].
	ErrPartMissing = locate.ErrPartMissing

	// ErrNotFolder means that one of [Options.DebugDirs] is a file.
	ErrNotFolder = locate.ErrNotFolder

	// ErrCacheUnwritable is the warning that a download could not be stored in [Servers.CacheDir].
	ErrCacheUnwritable = symsrv.ErrCacheUnwritable
)

// LimitError means that a package has more files, is nested more deeply, or
// unpacks to more bytes than real ones do.
type LimitError = pack.LimitError

// MismatchError means that a debug file is from another build than the binary.
// Its field What names what was compared, such as the build ID, and Got and Want
// hold the values of the debug file and the binary.
type MismatchError = locate.MismatchError

// DebugFileError means that an input is a debug file, such as a PDB or a .dSYM
// bundle, and not the binary that it describes. Its field Kind says which sort.
type DebugFileError = objfile.DebugFileError

// LTOError means that an input was compiled for link-time optimisation, and
// holds the compiler's intermediate form in place of machine code.
type LTOError = objfile.LTOError
