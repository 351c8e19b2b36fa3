// Package query answers questions about size profiles: what is largest, what
// changed between builds, and whether a build is within its budget.
//
// Open a stored profile with [Open], or wrap a freshly extracted one with [New].
// Questions about one profile, such as [Profile.Top], are its methods. [Diff],
// [Compare] and [History] take several builds. Every answer adds up to the bytes
// that its [Selection] takes.
package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dataset"
	"github.com/binsize/binsize/internal/analysis/detail"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/store/column"
)

// Profile is an open profile. It loads only the columns that its questions
// need, and is safe for concurrent use.
type Profile struct {
	// Name is what results and errors call the profile. Open sets it to the path,
	// and New to the name of the first module. Change it only before the first query.
	Name string

	data *dataset.Dataset
}

// Open opens a profile folder, or a zip file of one. For any other file or
// folder, the error wraps reader.ErrNotProfile.
func Open(path string) (*Profile, error) {
	data, err := dataset.Open(path)
	if err != nil {
		return nil, err
	}
	return &Profile{Name: path, data: data}, nil
}

// New wraps a valid profile in memory. Queries never change it, and the caller must not either.
func New(p *format.Profile) *Profile {
	profile := &Profile{data: dataset.New(p)}
	if len(p.Modules) > 0 {
		profile.Name = p.Modules[0].Name
	}
	return profile
}

// Close closes the profile's files. Results stay valid, but further queries may fail.
func (p *Profile) Close() error { return p.data.Close() }

// Tables loads and returns the whole profile, which the caller must not change.
func (p *Profile) Tables(ctx context.Context) (*format.Profile, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return p.data.LoadAll()
}

// Modules returns the binaries that the profile describes. It loads no large table.
func (p *Profile) Modules(ctx context.Context) ([]format.Module, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	tables, err := p.data.Load()
	if err != nil {
		return nil, err
	}
	return slices.Clone(tables.Modules), nil
}

// Detail returns how much the profile knows of the code within a symbol. It loads no large table.
func (p *Profile) Detail(ctx context.Context) (format.Detail, error) {
	modules, err := p.Modules(ctx)
	return (&format.Profile{Modules: modules}).Detail(), err
}

// Reduce returns a profile in memory that has at most the given detail, or p itself if that has no
// more. The result gives the same answer as p to each question that it can answer.
func (p *Profile) Reduce(ctx context.Context, level format.Detail) (*Profile, error) {
	has, err := p.Detail(ctx)
	if err != nil || has >= level {
		return p, err
	}
	tables, err := p.Tables(ctx)
	if err != nil {
		return nil, err
	}
	return &Profile{Name: p.Name, data: dataset.New(detail.Reduce(tables, level))}, nil
}

// checkDetail returns an error that wraps a [*format.DetailError] if the profile has less than the given detail.
func (p *Profile) checkDetail(needed format.Detail) error {
	tables, err := p.data.Load()
	if err != nil {
		return err
	}
	return p.blame(tables.CheckDetail(needed))
}

// selectBytes applies a selection, with the named columns loaded. With a
// [*NoMatchError] the result is still valid, for callers that need a match in
// only one of several builds.
func (p *Profile) selectBytes(ctx context.Context, s Selection, columns ...column.Name) (*selection.Selection, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	selected, err := p.data.Select(s.options(), columns...)
	return selected, p.blame(publicError(err))
}

// blame adds the profile's name to an error about what the profile lacks.
func (p *Profile) blame(err error) error {
	_, lacksDetail := errors.AsType[*format.DetailError](err)
	if lacksDetail || errors.Is(err, ErrNoRegions) || errors.Is(err, ErrNoGraph) || errors.Is(err, format.ErrNoCosts) {
		return fmt.Errorf("%s: %w", p.Name, err)
	}
	return err
}
