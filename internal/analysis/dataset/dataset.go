// Package dataset loads a profile for analysis. It reads only the columns that
// a question needs, is safe for concurrent use, and is the one place that fills
// in what an older release or another producer left out.
package dataset

import (
	"slices"
	"sync"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/store/column"
	"github.com/binsize/binsize/reader"
)

// Dataset is a stored profile or one in memory. The profiles that its methods
// return share their columns, and must not be changed.
type Dataset struct {
	mu       sync.Mutex
	stored   *reader.Reader  // nil for a profile in memory
	inMemory *format.Profile // nil for a stored profile
	sections []format.Section
	indexes  map[indexKey]*selection.Index

	remadeSummary func() ([]format.SummaryRow, error) // works once
}

func newDataset(stored *reader.Reader, inMemory *format.Profile) *Dataset {
	d := &Dataset{stored: stored, inMemory: inMemory, indexes: map[indexKey]*selection.Index{}}
	d.remadeSummary = sync.OnceValues(d.summarize)
	return d
}

// Open opens a stored profile. It reads no rows yet.
func Open(path string) (*Dataset, error) {
	stored, err := reader.Open(path)
	if err != nil {
		return nil, err
	}
	return newDataset(stored, nil), nil
}

// New returns the data set of a valid profile in memory, which it never changes.
func New(p *format.Profile) *Dataset { return newDataset(nil, p) }

// Close closes the files. What was loaded stays valid.
func (d *Dataset) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stored == nil {
		return nil
	}
	return d.stored.Close()
}

// Ranges returns the number of ranges without loading them.
func (d *Dataset) Ranges() int {
	if d.stored == nil {
		return d.inMemory.Ranges.Len()
	}
	return d.stored.Rows(string(column.Ranges))
}

// Load returns a profile that has the modules, the sections, and at least the
// named tables and columns.
func (d *Dataset) Load(names ...column.Name) (*format.Profile, error) {
	return d.snapshot(func(r *reader.Reader) (*format.Profile, error) { return r.Load(column.Texts(names)...) })
}

// LoadAll returns the whole profile.
func (d *Dataset) LoadAll() (*format.Profile, error) {
	return d.snapshot((*reader.Reader).LoadAll)
}

// LoadAt returns a profile that has at least the ranges that hold the places.
// See [reader.Reader.LoadAt].
func (d *Dataset) LoadAt(places ...reader.Place) (*format.Profile, error) {
	return d.snapshot(func(r *reader.Reader) (*format.Profile, error) { return r.LoadAt(places...) })
}

// snapshot returns a shallow copy of the profile that load returns. The reader
// adds later columns to its own profile, so it never writes to a copy that is in use.
func (d *Dataset) snapshot(load func(*reader.Reader) (*format.Profile, error)) (*format.Profile, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.completeSections(); err != nil {
		return nil, err
	}
	p := d.inMemory
	if d.stored != nil {
		var err error
		p, err = load(d.stored)
		if err != nil {
			return nil, err
		}
	}
	snapshot := *p
	snapshot.Sections = d.sections
	return &snapshot, nil
}

// importColumns tell the ranges of imports from the others. See [format.Profile.StripSparesImports].
var importColumns = []column.Name{column.RangeSize, column.RangeSymbol, column.SymbolFunction, column.FunctionKind}

// DomainColumns returns the tables and columns that [format.Profile.RangeBytes] reads for
// a domain. The exception is [format.DomainStripped], for which [Dataset.Select] may load more.
func DomainColumns(domain format.Domain) []column.Name {
	columns := []column.Name{column.RangeSize, column.RangeZerofill}
	if domain == format.DomainCompressed {
		columns = append(columns, column.Costs, column.RangeSymbol, column.RangeUnit, column.RangeKind)
	}
	return columns
}

// completeSections loads the sections once, and gives each a stripped size if it has none.
func (d *Dataset) completeSections() error {
	if d.sections != nil {
		return nil
	}
	p, err := d.read(column.Modules, column.Sections)
	if err != nil {
		return err
	}
	incomplete := slices.ContainsFunc(p.Sections, func(s format.Section) bool { return !s.StrippedSize.Valid })
	if incomplete && p.StripSparesImports() {
		if p, err = d.read(importColumns...); err != nil {
			return err
		}
	}
	completed := *p
	if incomplete {
		completed.Sections = slices.Clone(p.Sections)
		completed.FillStrippedSizes()
	}
	d.sections = completed.Sections
	return nil
}

// read returns the profile as its producer made it. The caller holds the lock.
func (d *Dataset) read(names ...column.Name) (*format.Profile, error) {
	if d.stored == nil {
		return d.inMemory, nil
	}
	return d.stored.Load(column.Texts(names)...)
}

// Select loads what the options need and the named tables and columns, and
// calls [selection.Apply]. Its result is valid with a [*selection.NoMatchError] too.
func (d *Dataset) Select(o selection.Options, names ...column.Name) (*selection.Selection, error) {
	p, err := d.Load()
	if err != nil {
		return nil, err
	}
	if err := o.CheckProfile(p); err != nil {
		return nil, err
	}
	names = slices.Concat(names, DomainColumns(o.Domain))
	if !o.Whole() {
		names = append(names, selection.Columns...)
	}
	if o.Domain == format.DomainStripped && p.StripSparesImports() {
		names = append(names, importColumns...)
	}
	if p, err = d.Load(names...); err != nil {
		return nil, err
	}
	if o.Whole() {
		return selection.Apply(p, o)
	}
	return d.index(p, o).Apply(o)
}

// indexKey is what an index depends on, besides the profile.
type indexKey struct {
	inlined bool
	domain  format.Domain
}

// index returns an index of p, which has [selection.Columns] loaded. It shares the work of earlier selections.
func (d *Dataset) index(p *format.Profile, o selection.Options) *selection.Index {
	d.mu.Lock()
	defer d.mu.Unlock()
	key := indexKey{o.Inlined, o.Domain}
	if d.indexes[key] == nil {
		d.indexes[key] = o.NewIndex(p)
	}
	return d.indexes[key].With(p)
}
