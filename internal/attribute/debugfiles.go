package attribute

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/locate"
)

// findDebugInfo returns the debug info of a binary. If debugFile is not empty, it must match.
func findDebugInfo(ctx context.Context, bin binary, debugFile string, disk mapped.FS, opts Options) (locate.Found, error) {
	return locate.DebugInfo(ctx,
		locate.Input{Binary: bin.Binary, Path: bin.file.path, Neighbours: bin.file.neighbours, Member: bin.file.member}, disk,
		locate.Options{DebugFile: debugFile, DebugDirs: opts.DebugDirs, Symbols: opts.Servers, Warn: opts.Warn})
}

// debugPath returns the absolute path of the file that holds a binary's debug info,
// or "" if there is none. That of a file in a package starts with the package's name.
func debugPath(bin binary, debug locate.Found) string {
	if len(debug.Readers) == 0 || debug.Path == "" {
		return ""
	}
	path, err := debug.FS.Abs(debug.Path)
	if err != nil {
		return ""
	}
	if f := bin.file; debug.FS == f.neighbours && f.member != nil && !f.onDisk() {
		return bin.MemberOf + filepath.ToSlash(path)
	}
	return path
}

// buildTime returns a time by which a binary had been built, or zero if it is not on the disk.
func buildTime(bin binary, debug locate.Found) time.Time {
	// Stripping a binary makes it newer than its debug file.
	info, err := bin.file.neighbours.Stat(debugPath(bin, debug))
	if err == nil && info.ModTime().Before(bin.file.modified) {
		return info.ModTime()
	}
	return bin.file.modified
}

// ErrNoDebugInfo is the warning that no debug info was found for a binary.
var ErrNoDebugInfo = errors.New("no debug info, so no source lines or inlined calls")

func noDebugInfo(bin binary, tried []string) error {
	places := append([]string{"the binary itself"}, tried...)
	return fmt.Errorf(`%s: %w
  Looked in:
    %s
  To build with it:
    %s
    with Cargo, set debug = true under [profile.release]`,
		bin.file.path, ErrNoDebugInfo, strings.Join(places, "\n    "), buildAdvice(bin.Links.Convention))
}

// buildAdvice says how to build with debug info on a platform.
func buildAdvice(platform objfile.Convention) string {
	switch platform {
	case objfile.MicrosoftConvention:
		return "compile with /Z7 and link with /DEBUG (MSVC), or compile with -g (gcc, clang)"
	case objfile.AppleConvention:
		return "compile with -g (clang), and run dsymutil"
	case objfile.WebConvention:
		return "compile and link with -g (clang, emcc), and give wasm-opt -g"
	default:
		return "compile with -g (gcc, clang), and do not strip"
	}
}
