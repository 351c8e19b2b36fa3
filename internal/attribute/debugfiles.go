package attribute

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/locate"
)

// findDebugInfo finds that of each input. Each named debug file must serve at least one.
func findDebugInfo(ctx context.Context, inputs []*input, files *mapped.Files, opts *Options) error {
	find := func(in *input, debugFile string) (locate.Found, error) {
		servers := opts.Servers
		servers.Progress = opts.Progress
		return locate.DebugInfo(ctx, locate.Input{Binary: in.Binary, Path: in.path, Neighbours: files}, files, locate.Options{
			DebugFile: debugFile, DebugDirs: opts.DebugDirs, Symbols: servers, Warn: opts.Warn,
		})
	}
	served := map[*input]bool{}
	for _, debugFile := range opts.DebugFiles {
		used, refusal := false, fmt.Errorf("%s: every binary has a debug file already", debugFile)
		for _, in := range inputs {
			if served[in] {
				continue
			}
			found, err := find(in, debugFile)
			if _, ok := errors.AsType[*locate.MismatchError](err); ok {
				refusal = err
				continue
			} else if err != nil {
				return err
			}
			in.debug, served[in], used = found, true, true
		}
		if !used {
			return refusal
		}
	}
	for _, in := range inputs {
		if !served[in] {
			var err error
			if in.debug, err = find(in, ""); err != nil {
				return err
			}
		}
		if len(in.debug.Readers) == 0 {
			opts.Warn(noDebugInfo(in))
		} else if path, err := filepath.Abs(in.debug.Path); err == nil && in.debug.Path != "" {
			in.DebugPath = path
			// Stripping a binary makes it newer than the build, and so than its debug file.
			if info, err := os.Stat(path); err == nil && info.ModTime().Before(in.built) {
				in.built = info.ModTime()
			}
		}
	}
	return nil
}

// ErrNoDebugInfo is the warning that no debug info was found for a binary.
var ErrNoDebugInfo = errors.New("no debug info, so no source lines or inlined calls")

var buildAdvice = map[objfile.Convention]string{
	objfile.GNUConvention:       "compile with -g (gcc, clang), and do not strip",
	objfile.MicrosoftConvention: "compile with /Z7 and link with /DEBUG (MSVC), or compile with -g (gcc, clang)",
	objfile.WebConvention:       "compile and link with -g (clang, emcc), and give wasm-opt -g",
	objfile.AppleConvention:     "compile with -g (clang), and run dsymutil",
}

func noDebugInfo(in *input) error {
	advice, ok := buildAdvice[in.Links.Convention]
	if !ok {
		advice = buildAdvice[objfile.GNUConvention]
	}
	places := append([]string{"the binary itself"}, in.debug.Tried...)
	return fmt.Errorf(`%s: %w
  Looked in:
    %s
  To build with it:
    %s
    with Cargo, set debug = true under [profile.release]`, in.path, ErrNoDebugInfo, strings.Join(places, "\n    "), advice)
}
