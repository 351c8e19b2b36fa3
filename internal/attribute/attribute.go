// Package attribute decides where each byte of a binary comes from.
//
// All bytes of a module, in the file and in memory only, are mapped into one
// linear space of positions. Debug info, symbols, metadata tables and references
// then make claims on positions, each with a rank. Where claims overlap, the
// highest rank wins. A final tiling step turns the winning claims and the gaps
// between them into ranges, which is why every byte counts exactly once.
//
// The function addModule lists these stages in order. They add rows to a
// [builder.Builder], which finishes the profile. For a package or a folder, a
// walk calls addModule for each binary in it, and adds the other files itself.
package attribute

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/dartsnapshot"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/binary/pack"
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

// Files extracts the binaries, packages and folders at the given paths into one profile.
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

// extraction is the state of one extraction.
type extraction struct {
	ctx     context.Context
	opts    Options
	disk    *mapped.Files
	named   *namedFiles
	b       *builder.Builder
	sources sourceFiles
	names   moduleNames
	// inputBytes is the total size of the binaries so far, and of their main debug files.
	inputBytes int64
}

func extract(ctx context.Context, files []file, disk *mapped.Files, opts Options) (*format.Profile, error) {
	if len(files) == 0 {
		return nil, errors.New("there is no binary to extract")
	}
	named, err := readNamedFiles(disk, opts)
	if err != nil {
		return nil, err
	}
	x := &extraction{
		ctx: ctx, opts: opts, disk: disk, named: named, names: moduleNames{},
		b: builder.New(builder.Options{LinkageNames: opts.LinkageNames}),
	}
	inputs, err := x.openInputs(files)
	if err != nil {
		return nil, err
	}
	for _, in := range inputs {
		if err := x.addInput(in, len(inputs) > 1); err != nil {
			return nil, err
		}
	}
	if err := named.checkUsed(); err != nil {
		return nil, err
	}

	opts.Progress("Naming functions", 0, 0)
	p, err := x.b.Finish(ctx, func(err error) { opts.Warn(aboutFiles(files, err)) })
	if err != nil {
		return nil, aboutFiles(files, err)
	}
	p.Sources = x.sources.checksums(ctx, p)
	return p, nil
}

// openInputs does the quick part of the work for all the files, so that a mistake shows before the slow part.
func (x *extraction) openInputs(files []file) ([]input, error) {
	inputs := make([]input, len(files))
	for i := range files {
		var err error
		if inputs[i], err = x.openInput(&files[i]); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(inputs, func(in input) bool { return in.kind != binaryInput }) {
		return inputs, nil // a named file may still suit one of the members
	}
	return inputs, x.named.checkUsed()
}

func (x *extraction) addInput(in input, oneOfSeveral bool) error {
	switch in.kind {
	case packageInput, folderInput:
		return x.addMembers(in, oneOfSeveral)
	case snapshotInput:
		return x.addSnapshot(in.file)
	case binaryInput:
	}
	for _, pending := range in.binaries {
		w := x.newWalk(in.file, pending.bin.Name)
		err := w.addWithPayload(pending, 0, x.opts)
		w.warnings.report(in.path, x.opts.Warn)
		if _, isAboutPayload := errors.AsType[*pack.LimitError](err); isAboutPayload {
			return fmt.Errorf("%s: its payload %w", in.path, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addSnapshot adds the module that the profile of a Dart snapshot describes.
func (x *extraction) addSnapshot(f *file) error {
	x.opts.Progress("Reading "+f.name(), 0, 0)
	x.allowNames(int64(len(f.data)))
	row := format.Module{Name: x.names.take("", f.name(), filepath.ToSlash(f.path)), Path: f.absolutePath}
	if err := dartsnapshot.Add(x.b, row, f.data); err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return nil
}

// allowNames raises the limit on the size of the names, for some more bytes of input.
func (x *extraction) allowNames(inputBytes int64) {
	x.inputBytes += inputBytes
	x.b.SetMaxNameBytes(baseNameBytes + nameBytesPerInputByte*max(x.inputBytes, x.disk.Size()))
}

// addBinary finds a binary's debug info, and adds its module. It warns and reports progress as opts say.
func (x *extraction) addBinary(in pendingBinary, opts Options) error {
	if !in.hasDebugFile {
		var err error
		if in.debug, err = findDebugInfo(x.ctx, in.bin, "", x.disk, opts); err != nil {
			return err
		}
	}
	if len(in.debug.Readers) == 0 {
		opts.Warn(noDebugInfo(in.bin, in.debug.Tried))
	}
	x.allowNames(in.bin.FileSize + in.debug.Size)
	report := newReporter(in.bin, opts)
	if err := addModule(x.ctx, x.b, &x.sources, in.moduleInput, x.disk, report); err != nil {
		return err
	}
	report.finish()
	return nil
}

// aboutFiles puts the names of the files before an error that concerns no single one.
func aboutFiles(files []file, err error) error {
	const maxNamed = 5
	var paths []string
	for _, f := range files[:min(len(files), maxNamed)] {
		paths = append(paths, f.path)
	}
	if len(files) > maxNamed {
		paths = append(paths, "and others")
	}
	return fmt.Errorf("%s: %w", strings.Join(paths, ", "), err)
}
