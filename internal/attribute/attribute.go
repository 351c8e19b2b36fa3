// Package attribute decides where each byte of a binary comes from.
//
// All bytes of a module, in the file and in memory only, are mapped into one
// linear space of positions. Debug info, symbols, metadata tables and references
// then make claims on positions, each with a rank. Where claims overlap, the
// highest rank wins. A final tiling step turns the winning claims and the gaps
// between them into ranges, which is why every byte counts exactly once.
//
// The function addModule lists these stages in order. They add rows to a
// [builder.Builder], which finishes the profile.
package attribute

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/debuginfo/symsrv"
)

const none = format.None

// Symbols can share the bytes of one long name, and a short name can demangle to
// a long one. So the total size of the names is limited by the size of the inputs.
const (
	baseNameBytes         = 128 << 20
	nameBytesPerInputByte = 32
)

// Options adjust an extraction. Package extract documents them.
type Options struct {
	DebugFiles []string
	DebugDirs  []string
	Servers    symsrv.Options

	Maps         []string
	Arch         string
	LinkageNames bool

	Warn     func(error)
	Progress func(stage string, done, total int64)
}

// Input is a binary that is not read from the host's file system.
type Input struct {
	Name string // its path in FS
	Data []byte
	FS   fs.FS // has the files around it, such as its debug file; may be nil
}

// Files extracts the binaries at the given paths into one profile.
func Files(ctx context.Context, paths []string, opts Options) (*format.Profile, error) {
	opts = opts.withDefaults()
	return run(ctx, opts, func(disk *mapped.Files) ([]file, error) { return readFiles(disk, paths, opts.Warn) })
}

// Inputs extracts binaries that are in memory into one profile.
func Inputs(ctx context.Context, inputs []Input, opts Options) (*format.Profile, error) {
	files := make([]file, len(inputs))
	for i, in := range inputs {
		files[i] = file{path: in.Name, data: in.Data, neighbours: mapped.FromFS(in.FS)}
	}
	return run(ctx, opts.withDefaults(), func(*mapped.Files) ([]file, error) { return files, nil })
}

func (o Options) withDefaults() Options {
	if o.Warn == nil {
		o.Warn = func(error) {}
	}
	if o.Progress == nil {
		o.Progress = func(string, int64, int64) {}
	}
	o.Servers.Progress = o.Progress
	return o
}

// run extracts the files that read returns. All that it reads from the disk is
// mapped into memory until the profile is finished.
func run(ctx context.Context, opts Options, read func(disk *mapped.Files) ([]file, error)) (*format.Profile, error) {
	var p *format.Profile
	disk := new(mapped.Files)
	err := disk.During(func() error {
		files, err := read(disk)
		if err != nil {
			return err
		}
		p, err = extract(ctx, files, disk, opts)
		return err
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

func extract(ctx context.Context, files []file, disk *mapped.Files, opts Options) (*format.Profile, error) {
	if len(files) == 0 {
		return nil, errors.New("there is no binary to extract")
	}
	binaries, err := openBinaries(files, opts.Arch)
	if err != nil {
		return nil, err
	}
	linked, err := matchMaps(binaries, disk, opts.Maps)
	if err != nil {
		return nil, err
	}
	debug, err := findDebugInfo(ctx, binaries, disk, opts)
	if err != nil {
		return nil, err
	}

	b := builder.New(builder.Options{
		LinkageNames: opts.LinkageNames,
		MaxNameBytes: baseNameBytes + nameBytesPerInputByte*inputSize(files, disk),
	})
	var sources sourceFiles
	for i, bin := range binaries {
		report := newReporter(bin, opts)
		if err := addModule(ctx, b, &sources, moduleInput{bin, debug[i], linked[i]}, disk, report); err != nil {
			return nil, err
		}
		report.finish()
	}

	opts.Progress("Naming functions", 0, 0)
	p, err := b.Finish(ctx, func(err error) { opts.Warn(aboutFiles(files, err)) })
	if err != nil {
		return nil, aboutFiles(files, err)
	}
	p.Sources = sources.checksums(ctx, p)
	return p, nil
}

// inputSize returns the total size of the files, and of the debug files that have been opened on the disk.
func inputSize(files []file, disk *mapped.Files) int64 {
	size := disk.Size()
	for _, f := range files {
		if !f.onDisk() {
			size += int64(len(f.data))
		}
	}
	return size
}

// aboutFiles puts the names of all the files before an error that concerns no single one.
func aboutFiles(files []file, err error) error {
	var paths []string
	for _, f := range files {
		paths = append(paths, f.path)
	}
	return fmt.Errorf("%s: %w", strings.Join(paths, ", "), err)
}
