package attribute

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/locate"
)

// findDebugInfo returns the debug info of each binary. Each of the debug files
// that the options name must match at least one.
func findDebugInfo(ctx context.Context, binaries []binary, disk mapped.FS, opts Options) ([]locate.Found, error) {
	find := func(bin binary, debugFile string) (locate.Found, error) {
		return locate.DebugInfo(ctx,
			locate.Input{Binary: bin.Binary, Path: bin.file.path, Neighbours: bin.file.neighbours}, disk,
			locate.Options{DebugFile: debugFile, DebugDirs: opts.DebugDirs, Symbols: opts.Servers, Warn: opts.Warn})
	}
	all := make([]locate.Found, len(binaries))
	matched := make([]bool, len(binaries))
	for _, debugFile := range opts.DebugFiles {
		used := false
		whyUnused := fmt.Errorf("%s: every binary has a debug file already", debugFile)
		for i, bin := range binaries {
			if matched[i] {
				continue
			}
			found, err := find(bin, debugFile)
			if _, ok := errors.AsType[*locate.MismatchError](err); ok {
				whyUnused = err
				continue
			}
			if err != nil {
				return nil, err
			}
			all[i], matched[i] = found, true
			used = true
		}
		if !used {
			return nil, whyUnused
		}
	}
	for i, bin := range binaries {
		if !matched[i] {
			found, err := find(bin, "")
			if err != nil {
				return nil, err
			}
			all[i] = found
		}
		if len(all[i].Readers) == 0 {
			opts.Warn(noDebugInfo(bin, all[i].Tried))
		}
	}
	return all, nil
}

// debugPath returns the absolute path of the file that holds a binary's debug info, or "" if there is none.
func debugPath(bin binary, debug locate.Found) string {
	if len(debug.Readers) == 0 || debug.Path == "" {
		return ""
	}
	path, err := bin.file.neighbours.Abs(debug.Path)
	if err != nil {
		return ""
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
