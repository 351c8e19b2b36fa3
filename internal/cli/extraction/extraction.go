// Package extraction runs an extraction on behalf of a command. All three
// commands accept a binary, so they share its flags, environment variables,
// progress display and advice.
package extraction

import (
	"context"
	"sync"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/heap"
)

// Flags holds the options of an extraction. The zero value has the defaults.
type Flags struct {
	extract.Options
}

// Add defines the flags that say how to read a binary and where its debug info is.
func (f *Flags) Add(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.DebugFiles, "debug-file", nil, "read debug info from `FILE` (repeatable)")
	flags.StringArrayVar(&f.DebugDirs, "debug-dir", nil, "look for debug info in `FOLDER`, flat or with .build-id (repeatable)")
	flags.StringArrayVar(&f.Servers.URLs, "symbol-server", nil, "look for debug info at `URL`, or in a folder laid out like a server (repeatable)")
	flags.BoolVar(&f.Servers.Offline, "offline", false, "use no network, whatever flags and variables say")
	flags.StringArrayVar(&f.Maps, "map", nil, "read object files and memory regions from the linker map `FILE`, or regions from a linker script (repeatable)")
	flags.StringVar(&f.Arch, "arch", "", "take only the architecture `ARCH` of a universal binary or a package")
}

// Run extracts the binaries into one profile, and shows progress and warnings
// on status. Errors and warnings say which flag would help, if one would.
func (f *Flags) Run(ctx context.Context, status *cli.Status, binaries ...string) (*format.Profile, error) {
	defer status.Clear()
	opts := f.Options
	opts.Progress = collectBetweenStages(status.Progress)
	opts.Warn = func(err error) { status.Warn(withAdvice(err)) }
	opts.Servers = withEnvironment(opts.Servers, status.Warn)
	p, err := extract.Files(ctx, binaries, opts)
	if err != nil {
		return nil, withAdvice(err)
	}
	return p, nil
}

// collectBetweenStages returns a progress function that also collects garbage when
// a new stage starts. Each stage leaves much behind, and the next can reuse its memory.
func collectBetweenStages(progress func(stage string, done, total int64)) func(string, int64, int64) {
	var mu sync.Mutex
	var current string
	return func(stage string, done, total int64) {
		progress(stage, done, total)
		mu.Lock()
		defer mu.Unlock()
		if stage != current {
			current = stage
			heap.Collect()
		}
	}
}
