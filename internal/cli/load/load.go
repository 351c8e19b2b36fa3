// Package load opens what a command's PROFILE argument stands for: a stored
// profile, a binary or package that is extracted on the fly, or, if there is no argument,
// the only profile in the current folder.
package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/patherr"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/extraction"
	"github.com/binsize/binsize/internal/store/archive"
	"github.com/binsize/binsize/query"
	"github.com/binsize/binsize/reader"
)

// Opener opens the PROFILE arguments of one command, and remembers the files
// behind them, so that the command's output cannot replace one.
type Opener struct {
	// Extraction says how to read an argument that is a binary.
	Extraction extraction.Flags

	opened  []*query.Profile
	inputs  []string
	modules []format.Module
}

// Open opens a PROFILE argument, which may be empty. The profile's Name is its
// path, and it stays open until [Opener.Close]. Progress and warnings go to stderr.
func (o *Opener) Open(ctx context.Context, path string, stderr io.Writer) (*query.Profile, error) {
	chosen := path == ""
	if chosen {
		var err error
		if path, err = onlyProfile(); err != nil {
			return nil, err
		}
	}
	p, err := o.open(ctx, path, stderr)
	if err != nil {
		return nil, err
	}
	o.opened = append(o.opened, p)
	modules, err := p.Modules(ctx)
	if err != nil {
		return nil, err
	}
	o.inputs = append(append(o.inputs, path), profiledFiles(path, modules)...)
	o.modules = append(o.modules, modules...)
	if chosen {
		if err := checkCurrent(path, modules); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (o *Opener) open(ctx context.Context, path string, stderr io.Writer) (*query.Profile, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, patherr.Cause(err))
	}
	if archive.Is(path) {
		return nil, fmt.Errorf("%s: is an archive; use binsize-query history, or name one of its product=P/release=R folders", path)
	}
	p, err := query.Open(path)
	// A folder of that name is a profile that has lost its tables, and not an app.
	isNamedAsProfile := info.IsDir() && filepath.Ext(filepath.Clean(path)) == ".binsize"
	if !errors.Is(err, reader.ErrNotProfile) || isNamedAsProfile {
		return p, err
	}
	tables, err := o.Extraction.Run(ctx, cli.NewStatus(stderr, true), path)
	if err != nil {
		return nil, err
	}
	p = query.New(tables)
	p.Name = path
	return p, nil
}

// onlyProfile returns the one profile in the current folder.
func onlyProfile() (string, error) {
	found, _ := filepath.Glob("*.binsize") // the pattern is valid
	found = slices.DeleteFunc(found, func(name string) bool { return strings.HasPrefix(name, ".") })
	switch len(found) {
	case 0:
		return "", cli.Usagef("there is no *.binsize in this folder; name a profile or a binary, or run binsize-extract first")
	case 1:
		return found[0], nil
	}
	return "", cli.Usagef("there are several profiles in this folder; name one of %s", strings.Join(found, ", "))
}

// CheckOutput refuses an -o that would replace a profile opened so far, a file that
// it was made from, a file that the flags name, or one of the other inputs.
func (o *Opener) CheckOutput(output string, others ...string) error {
	if err := cli.CheckOutput(output, slices.Concat(others, o.inputs, o.Extraction.DebugFiles, o.Extraction.Maps)...); err != nil {
		return err
	}
	if folder := profiledFolderOf(output, o.modules); folder != "" {
		return cli.Usagef("-o %s would overwrite a file of the input %s; name a file outside that folder", output, folder)
	}
	// A profile doesn't record all of its debug info, such as .dwo files, so no such file is replaced.
	if output != "-" && isBuildProduct(output) {
		return cli.Usagef("-o %s would overwrite a binary or debug info, or a package; name another file", output)
	}
	return nil
}

// Close closes all the profiles.
func (o *Opener) Close() {
	for _, p := range o.opened {
		p.Close()
	}
}
