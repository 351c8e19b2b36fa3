package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dataset"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/internal/store/column"
)

// Sizes is a size in each domain. See [format.Domain].
type Sizes struct {
	File, Stripped, VM, Flash, RAM int64
	DebugInfo                      int64 // the part of File that is in debug sections

	// Compressed is null if the profile lacks that domain.
	Compressed format.Optional[int64]
}

// Info describes a profile as a whole.
type Info struct {
	Sizes
	// CompressionIsEstimate says that Compressed is not the real size of a package, but what DEFLATE would give.
	CompressionIsEstimate bool
	Detail                format.Detail
	Ranges                int // how many runs of bytes the profile tells apart
	// Unattributed is the file bytes that have neither a symbol nor a unit, and are not headers or padding.
	Unattributed int64
	// Unreached is the file bytes of the symbols that no root leads to, and ExportsOnly of
	// those that only exports do. They are null unless all modules have a reference graph.
	Unreached, ExportsOnly format.Optional[int64]
	Modules                []ModuleInfo
	Regions                []format.Region // empty unless extraction had a linker map that lists them
	Labels                 []format.Label
}

// ModuleInfo is a module and its sizes.
type ModuleInfo struct {
	format.Module
	Sizes
}

// Sizes returns the size of the whole profile. It loads no large table.
func (p *Profile) Sizes(ctx context.Context) (Sizes, error) {
	if err := ctx.Err(); err != nil {
		return Sizes{}, err
	}
	tables, err := p.data.Load()
	if err != nil {
		return Sizes{}, err
	}
	return sizesOf(tables.Sections), nil
}

// Info returns a profile's sizes, modules, memory regions and labels.
func (p *Profile) Info(ctx context.Context) (*Info, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	tables, err := p.data.Load(column.Labels, column.Regions)
	if err != nil {
		return nil, err
	}
	unattributed, err := p.data.Unattributed()
	if err != nil {
		return nil, err
	}
	info := &Info{
		Sizes: sizesOf(tables.Sections), Ranges: p.data.Ranges(), Unattributed: unattributed,
		CompressionIsEstimate: tables.CompressionIsEstimate(), Detail: tables.Detail(),
		Regions: slices.Clone(tables.Regions), Labels: slices.Clone(tables.Labels),
	}
	if graph.Check(tables) == nil {
		if err := p.addReach(ctx, info); err != nil {
			return nil, err
		}
	}
	sectionsOf := make([][]format.Section, len(tables.Modules))
	for _, section := range tables.Sections {
		sectionsOf[section.ModuleID] = append(sectionsOf[section.ModuleID], section)
	}
	for id, module := range tables.Modules {
		info.Modules = append(info.Modules, ModuleInfo{Module: module, Sizes: sizesOf(sectionsOf[id])})
	}
	return info, nil
}

// addReach fills in what no root reaches and what only exports do. The summary has both.
func (p *Profile) addReach(ctx context.Context, info *Info) error {
	byReach, err := p.Top(ctx, TopOptions{By: ByReach})
	if errors.Is(err, ErrNoGraph) {
		return nil // another producer may store references without the column reach
	}
	if err != nil {
		return err
	}
	info.Unreached, info.ExportsOnly = format.Some[int64](0), format.Some[int64](0)
	for _, row := range byReach.Rows {
		switch row.Name {
		case format.ReachUnreached.String():
			info.Unreached.Value = row.Bytes
		case format.ReachExportsOnly.String():
			info.ExportsOnly.Value = row.Bytes
		}
	}
	return nil
}

func sizesOf(sections []format.Section) Sizes {
	p := &format.Profile{Sections: sections}
	sizes := Sizes{
		File:      p.Total(format.DomainFile),
		Stripped:  p.Total(format.DomainStripped),
		VM:        p.Total(format.DomainVM),
		Flash:     p.Total(format.DomainFlash),
		RAM:       p.Total(format.DomainRAM),
		DebugInfo: dataset.DebugBytes(p, format.DomainFile),
	}
	if p.Has(format.DomainCompressed) {
		sizes.Compressed = format.Some(p.Total(format.DomainCompressed))
	}
	return sizes
}

// Verify reads the whole profile, and checks its checksums, its ids, and that every byte counts exactly once.
func (p *Profile) Verify(ctx context.Context) error {
	tables, err := p.Tables(ctx)
	if err != nil {
		return err
	}
	if err := tables.Validate(); err != nil {
		return fmt.Errorf("%s: %w", p.Name, err)
	}
	return nil
}
