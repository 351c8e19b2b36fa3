// Package load opens what a command's PROFILE argument stands for: a stored
// profile, a binary that is extracted on the fly, or, if there is no argument,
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
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/patherr"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/extraction"
	"github.com/binsize/binsize/internal/store/archive"
	"github.com/binsize/binsize/reader"
)

// Source is an open profile. A stored one is read only as far as it is asked for.
type Source struct {
	Path string

	stored    *reader.Reader
	extracted *format.Profile
}

// Open opens a PROFILE argument, which may be empty. Progress and warnings go to stderr.
func Open(path string, stderr io.Writer) (*Source, error) {
	if path == "" {
		var err error
		if path, err = onlyProfile(); err != nil {
			return nil, err
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, patherr.Cause(err))
	}
	if archive.Is(path) {
		return nil, fmt.Errorf("%s: is an archive; use binsize-query history, or name one of its product=P/release=R folders", path)
	}
	s := &Source{Path: path}
	s.stored, err = reader.Open(path)
	if errors.Is(err, reader.ErrNotProfile) && !info.IsDir() {
		s.extracted, err = extractBinary(path, stderr)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func extractBinary(path string, stderr io.Writer) (*format.Profile, error) {
	return new(extraction.Flags).Run(context.Background(), cli.NewStatus(stderr, true), path)
}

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

// Close closes the files. What was loaded stays valid.
func (s *Source) Close() error {
	if s.stored == nil {
		return nil
	}
	return s.stored.Close()
}

// Name returns the last part of the path, without ".binsize".
func (s *Source) Name() string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(s.Path), ".zip"), ".binsize")
}

// Ranges returns how many ranges there are, without loading them.
func (s *Source) Ranges() int {
	if s.stored == nil {
		return s.extracted.Ranges.Len()
	}
	return s.stored.Rows("ranges")
}

// Load returns a profile that has at least the named tables and columns, and
// those of earlier calls. See [reader.Reader.Load].
func (s *Source) Load(names ...string) (*format.Profile, error) {
	if s.stored == nil {
		return s.extracted, nil
	}
	return s.stored.Load(names...)
}

// LoadAll returns the whole profile.
func (s *Source) LoadAll() (*format.Profile, error) {
	if s.stored == nil {
		return s.extracted, nil
	}
	return s.stored.LoadAll()
}

// LoadAt returns a profile that has at least the ranges that hold the places.
// See [reader.Reader.LoadAt].
func (s *Source) LoadAt(places ...reader.Place) (*format.Profile, error) {
	if s.stored == nil {
		return s.extracted, nil
	}
	return s.stored.LoadAt(places...)
}

// IndexColumns is what selectors, expressions and categories read.
var IndexColumns = []string{
	"strings", "units", "aliases", "ranges.stack_id", "ranges.symbol_id", "ranges.unit_id", "ranges.path_id",
	"stacks.parent_id", "stacks.function_id", "stacks.call_path_id",
	"functions.name_id", "functions.scope_id", "functions.path_id", "functions.kind",
}

// Select loads what the options need and the named tables and columns, and
// then is [selection.Apply].
func (s *Source) Select(o selection.Options, names ...string) (*selection.Selection, error) {
	names = slices.Concat(names, []string{"modules", "sections", "ranges.size", "ranges.zerofill"})
	if !o.Whole() {
		names = append(names, IndexColumns...)
	}
	p, err := s.Load(names...)
	if err != nil {
		return nil, err
	}
	return selection.Apply(p, o)
}
