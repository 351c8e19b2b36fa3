// Package attribute turns binaries and their debug info into a profile.
//
// Each source of evidence only makes claims on bytes. One tiling step settles
// them by rank and writes the ranges into a draft, whose names are then
// demangled, deduplicated and numbered.
package attribute

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/patherr"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/linkmap"
	"github.com/binsize/binsize/internal/debuginfo/locate"
	"github.com/binsize/binsize/internal/debuginfo/symsrv"
)

const none = format.None

// Options adjust an extraction. The zero value is ready for use.
type Options struct {
	DebugFiles []string // each serves the binary that it is from
	DebugDirs  []string
	Servers    symsrv.Options

	Maps         []string // linker maps; each serves the binary that it describes
	Arch         string   // the slice to take from a universal binary; empty takes all
	LinkageNames bool     // keep the mangled names of symbols

	// Warn and Progress may be nil, and are called from any goroutine.
	Warn func(error)
	// Progress reports how far a stage is. The total is 0 if it is unknown.
	Progress func(stage string, done, total int64)
}

// input is a binary, or one slice of one.
type input struct {
	*objfile.Binary
	path    string    // as the user gave it
	built   time.Time // when the file or its debug file was last modified, whichever is earlier
	debug   locate.Found
	linkMap []mapSection
	regions []linkmap.Region // those that its linker script declares, if they are known
}

// Files extracts the binaries into one profile, which refers to none of their memory.
func Files(ctx context.Context, paths []string, opts Options) (p *format.Profile, err error) {
	if len(paths) == 0 {
		return nil, errors.New("there is no binary to extract")
	}
	if opts.Warn == nil {
		opts.Warn = func(error) {}
	}
	if opts.Progress == nil {
		opts.Progress = func(string, int64, int64) {}
	}
	var files mapped.Files
	err = files.During(func() error {
		p, err = profile(ctx, paths, &files, opts)
		return err
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

func profile(ctx context.Context, paths []string, files *mapped.Files, opts Options) (*format.Profile, error) {
	inputs, err := openAll(paths, files, &opts)
	if err != nil {
		return nil, err
	}
	if err := findMaps(inputs, files, opts.Maps); err != nil {
		return nil, err
	}
	if err := findDebugInfo(ctx, inputs, files, &opts); err != nil {
		return nil, err
	}
	d := newDraft(opts.LinkageNames)
	d.naming.maxSize = freeNameBytes + nameBytesPerByte*files.Size()
	for _, in := range inputs {
		if err := addModule(ctx, d, in, files, &opts); err != nil {
			return nil, err
		}
		memory.Collect()
	}
	opts.Progress("Naming functions", 0, 0)
	named := func(err error) error { return fmt.Errorf("%s: %w", strings.Join(paths, ", "), err) }
	p, err := d.finish(func(err error) { opts.Warn(named(err)) })
	if err != nil {
		return nil, named(err)
	}
	if p.Sources, err = d.sourceFiles.checksums(ctx, p); err != nil {
		return nil, err
	}
	return p, nil
}

func openAll(paths []string, files *mapped.Files, opts *Options) ([]*input, error) {
	var inputs []*input
	for _, path := range distinctFiles(paths, opts.Warn) {
		opened, err := open(path, files, opts.Arch)
		if err != nil {
			return nil, err
		}
		for _, in := range opened {
			// Queries know a module by its name and architecture.
			twin := func(o *input) bool { return o.Name == in.Name && o.Arch == in.Arch }
			if slices.ContainsFunc(inputs, twin) {
				in.Name = filepath.ToSlash(path)
			}
			for base, n := in.Name, 2; slices.ContainsFunc(inputs, twin); n++ {
				in.Name = fmt.Sprintf("%s (%d)", base, n)
			}
			inputs = append(inputs, in)
		}
	}
	return inputs, nil
}

// distinctFiles drops each path that leads to the same file as an earlier one,
// as the links that "lib*.so*" matches do.
func distinctFiles(paths []string, warn func(error)) []string {
	var distinct []string
	var infos []fs.FileInfo
	for _, path := range paths {
		info, _ := os.Stat(path) // opening the file reports any error
		if i := slices.IndexFunc(infos, func(other fs.FileInfo) bool { return os.SameFile(info, other) }); i >= 0 {
			warn(fmt.Errorf("%s: is the same file as %s, and is counted once", path, distinct[i]))
			continue
		}
		distinct = append(distinct, path)
		infos = append(infos, info)
	}
	return distinct
}

func open(path string, files *mapped.Files, arch string) ([]*input, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, patherr.Cause(err))
	}
	if info.IsDir() && isDSYM(path) {
		return nil, fmt.Errorf("%s: %w", path, &objfile.DebugFileError{Kind: objfile.DSYMBundle})
	}
	data, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	binaries, err := container.OpenBinary(data)
	if err == nil && arch != "" {
		binaries, err = selectArch(binaries, arch)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	var inputs []*input
	for _, b := range binaries {
		b.Name, b.Path = filepath.Base(path), absolute
		inputs = append(inputs, &input{Binary: b, path: path, built: info.ModTime()})
	}
	return inputs, nil
}

// isDSYM reports whether a folder is a bundle that dsymutil wrote.
func isDSYM(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, "Contents", "Resources", "DWARF"))
	return err == nil && info.IsDir()
}

func selectArch(binaries []*objfile.Binary, arch string) ([]*objfile.Binary, error) {
	var have []string
	for i, b := range binaries {
		if b.Arch == isa.Canonical(arch) {
			return binaries[i : i+1], nil
		}
		have = append(have, b.Arch)
	}
	return nil, fmt.Errorf("has no code for %s, only for %s", arch, strings.Join(have, " and "))
}
