// Package extract turns binaries and their debug info into a size profile.
//
// It reads ELF, PE, Mach-O and WebAssembly files and static libraries, also within
// zip files, tar files, Debian packages and folders. It never runs them.
// Package query answers questions about the profile, and package
// writer stores it.
//
// The package reads no environment variables, and uses the network only to
// reach the symbol servers that [Options] names.
package extract

import (
	"context"
	"io/fs"
	"net/http"
	"time"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/debuginfo/symsrv"
)

// Options adjust an extraction. With the zero value, debug info is looked for
// in each binary and in the usual places on this machine.
type Options struct {
	// DebugFiles are debug files or .dSYM bundles. Each is used for the binary
	// that it matches, and one that matches none is an error.
	DebugFiles []string
	// DebugDirs are more folders in which to look for debug files.
	DebugDirs []string
	// Servers says which symbol servers to ask when no local file is found.
	Servers Servers

	// Maps are linker maps, or linker scripts with memory regions. Each is used
	// for the binary that it describes, and one that describes none is an error.
	Maps []string
	// Arch selects one architecture of a universal binary, such as "arm64".
	// If it is empty, each architecture becomes a module. In a package, it
	// leaves out the binaries of other architectures.
	Arch string
	// LinkageNames keeps the mangled name of each symbol in the profile.
	LinkageNames bool

	// Warn, if not nil, receives the problems that make the profile less
	// detailed without making it wrong. It may be called concurrently.
	Warn func(error)
	// Progress, if not nil, reports how much of a stage is done. The total is 0
	// if it is unknown. It may be called concurrently.
	Progress func(stage string, done, total int64)
}

// Servers configures the search for debug files on symbol servers.
type Servers struct {
	// URLs are servers, or local folders that are laid out like one.
	URLs []string
	// SymbolPath names servers of PDBs, in the syntax of _NT_SYMBOL_PATH.
	SymbolPath string

	// DebuginfodURLs are debuginfod servers.
	DebuginfodURLs []string
	// DebuginfodHeaders are sent to those servers, and to no others.
	DebuginfodHeaders http.Header
	// DebuginfodMaxSize is the size of the largest file to take from them, or 0 for no limit.
	DebuginfodMaxSize int64

	// CacheDir is the folder in which downloads are kept. Nothing can be downloaded without one.
	CacheDir string
	// Timeout is how long a server may be silent. The default is a minute.
	Timeout time.Duration
	// Offline forbids use of the network. The cache and local folders are still read.
	Offline bool
}

// Files extracts the binaries at the given paths into one profile, with a
// module for each. A package or a folder gets a module for each of its files.
// If ctx is cancelled, it stops early and returns ctx's error.
func Files(ctx context.Context, paths []string, opts Options) (*format.Profile, error) {
	return attribute.Files(ctx, paths, opts.internal())
}

// Input is a binary or a package that is not on the disk, such as a download.
type Input struct {
	// Name is the binary's slash-separated path in FS. Its last element names the module.
	Name string
	// Data is the binary's contents. They must not change during the extraction.
	Data []byte
	// FS, if not nil, is searched for the binary's debug files in the same way as
	// the disk is for [Files]. The paths in [Options] still refer to the disk.
	FS fs.FS
}

// Inputs is like [Files], for binaries that are in memory.
func Inputs(ctx context.Context, inputs []Input, opts Options) (*format.Profile, error) {
	converted := make([]attribute.Input, len(inputs))
	for i, in := range inputs {
		converted[i] = attribute.Input(in)
	}
	return attribute.Inputs(ctx, converted, opts.internal())
}

func (o Options) internal() attribute.Options {
	return attribute.Options{
		DebugFiles:   o.DebugFiles,
		DebugDirs:    o.DebugDirs,
		Servers:      o.Servers.internal(),
		Maps:         o.Maps,
		Arch:         o.Arch,
		LinkageNames: o.LinkageNames,
		Warn:         o.Warn,
		Progress:     o.Progress,
	}
}

func (s Servers) internal() symsrv.Options {
	return symsrv.Options{
		Servers:           s.URLs,
		SymbolPath:        s.SymbolPath,
		DebuginfodURLs:    s.DebuginfodURLs,
		DebuginfodHeaders: s.DebuginfodHeaders,
		DebuginfodMaxSize: s.DebuginfodMaxSize,
		CacheDir:          s.CacheDir,
		Timeout:           s.Timeout,
		Offline:           s.Offline,
	}
}
