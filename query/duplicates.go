package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/duplicates"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// ErrNoDuplicates is wrapped by the error of [Profile.Duplicates] for a profile whose producer did not look for them.
var ErrNoDuplicates = errors.New("the profile has no table of duplicates")

// DuplicateKind says what is duplicated.
type DuplicateKind string

// The kinds of duplicate.
const (
	DuplicateFunction DuplicateKind = "function"
	DuplicateData     DuplicateKind = "data" // read-only, with or without a name
	DuplicateFile     DuplicateKind = "file" // a member of a package or a folder
)

// DuplicatesOptions adjusts [Profile.Duplicates].
type DuplicatesOptions struct {
	// Selection chooses the copies that may go. The one that stays may be anywhere.
	Selection Selection
	// Unfoldable adds the identical functions that a linker leaves alone, such as those with an exception table.
	Unfoldable bool
	Limit      int // the most rows before [Other]; 0 for all
}

// DuplicatesResult is the answer of [Profile.Duplicates].
type DuplicatesResult struct {
	Domain format.Domain
	Total  int64                   // what keeping one copy of everything would save
	ByKind map[DuplicateKind]int64 // adds up to Total
	Rows   []DuplicateRow          // they add up to Total
	// UnfoldableBytes is what [DuplicatesOptions.Unfoldable] adds to Total, whether or not it is set.
	UnfoldableBytes int64
	// Uncompared names the binaries whose functions could not be compared, such as those of an unknown instruction set.
	Uncompared []string
	Matches    []Match
}

// DuplicateRow is something that is there more than once. It is named after its first place.
type DuplicateRow struct {
	Item
	Kind   DuplicateKind // empty in the row [Other]
	Copies int
	Size   int64 // of one copy, in the file
	// Bytes is what keeping one copy would save. For functions, it includes the padding that aligns them.
	Bytes  int64
	Places []DuplicatePlace // one for each copy; nil in the row [Other]
}

// DuplicatePlace says where one copy is.
type DuplicatePlace struct {
	Name string
	// Anonymous says that the copy is data without a name. Name is then that of its owner.
	Anonymous bool
	File      string // the source file that defines it, or ""
	Module    string
	Section   string                  // empty for a whole file
	Address   format.Optional[uint64] // as the binary's symbols give it
}

// Duplicates returns the functions, data and files that are there more than once, the largest saving first.
func (p *Profile) Duplicates(ctx context.Context, opts DuplicatesOptions) (*DuplicatesResult, error) {
	if err := p.checkCompared(ctx); err != nil {
		return nil, err
	}
	selected, err := p.selectBytes(ctx, opts.Selection, duplicates.Columns...)
	if err != nil {
		return nil, err
	}
	tables := selected.Profile
	classes, all := duplicates.Find(selected), duplicates.FindAll(selected)
	result := &DuplicatesResult{
		Domain: opts.Selection.Domain, ByKind: map[DuplicateKind]int64{}, UnfoldableBytes: totalSaving(all) - totalSaving(classes),
		Uncompared: uncompared(tables), Matches: publicMatches(selected.Matches),
	}
	if opts.Unfoldable {
		classes = all
	}
	root := srcpath.CommonRoot(selected.Paths())
	other := DuplicateRow{Item: Item{Name: Other}}
	for i, class := range classes {
		result.Total += class.Saving
		result.ByKind[DuplicateKind(class.Kind)] += class.Saving
		if opts.Limit <= 0 || i < opts.Limit {
			result.Rows = append(result.Rows, duplicateRow(tables, class, root))
			continue
		}
		other.Hidden++
		other.Copies += len(class.Copies)
		other.Bytes += class.Saving
	}
	if other.Hidden > 0 {
		result.Rows = append(result.Rows, other)
	}
	return result, nil
}

func totalSaving(classes []duplicates.Class) (total int64) {
	for i := range classes {
		total += classes[i].Saving
	}
	return total
}

// checkCompared fails, before a large table is loaded, if the profile lacks its duplicates.
func (p *Profile) checkCompared(ctx context.Context) error {
	modules, err := p.Modules(ctx)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(modules, func(m format.Module) bool { return m.Compared }):
		return nil
	case slices.ContainsFunc(modules, func(m format.Module) bool { return m.Format == format.FormatDart }):
		return fmt.Errorf("%s: %w, because a Dart snapshot's JSON does not hold its bytes", p.Name, ErrNoDuplicates)
	}
	return fmt.Errorf("%s: %w; to get it, extract the binary or its package again with this release of binsize", p.Name, ErrNoDuplicates)
}

func uncompared(p *format.Profile) []string {
	var names []string
	for i := range p.Modules {
		m := &p.Modules[i]
		hasGraph := m.Graph == format.GraphScanned || m.Graph == format.GraphRelocations
		if m.IsBinary() && (!m.Compared || !hasGraph) {
			names = append(names, m.Name)
		}
	}
	return names
}

func duplicateRow(p *format.Profile, class duplicates.Class, root string) DuplicateRow {
	row := DuplicateRow{
		Item: Item{Name: class.Copies[0].Name, File: class.Copies[0].Path, Root: root},
		Kind: DuplicateKind(class.Kind), Copies: len(class.Copies), Size: class.Size, Bytes: class.Saving,
	}
	for _, c := range class.Copies {
		m := &p.Modules[c.Module]
		place := DuplicatePlace{Name: c.Name, Anonymous: c.Anonymous, File: c.Path, Module: m.Name}
		if c.Section != format.None {
			s := &p.Sections[c.Section]
			place.Section = s.Name
			if s.Loaded {
				place.Address = format.Some(m.BaseAddress + s.Address + uint64(c.Start))
			}
		}
		row.Places = append(row.Places, place)
	}
	return row
}
