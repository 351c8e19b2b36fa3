// Package reader loads a stored profile, or just the parts that a question needs.
//
// A profile is a folder of Parquet tables, as SPEC.md defines it, or a zip file
// of one. Whatever is loaded has passed its checksums, and its ids are in
// range; [format.Profile.Validate] checks the rest.
package reader

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/store/column"
	"github.com/binsize/binsize/internal/store/columnar"
	"github.com/binsize/binsize/internal/store/schema"
)

// ErrNotProfile is wrapped by the error for a file or folder that is something
// else altogether, as opposed to a damaged profile.
var ErrNotProfile = errors.New("not a binsize profile")

// Reader is an open profile, for use by one goroutine at a time. It goes on
// reading the same profile if another takes its place.
type Reader struct {
	name    string
	handles []*os.File
	files   map[string]*columnar.File // by table
	loaded  map[*schema.Column]bool
	profile format.Profile
	err     error // why the profile is only partly filled in
}

// Open opens a profile. It reads no rows, but refuses a profile that is
// incomplete, is mixed from several, or has a newer format.
func Open(path string) (*Reader, error) { return open(path, schema.Tables) }

// Read loads all of a profile.
func Read(path string) (*format.Profile, error) {
	r, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.LoadAll()
}

// ReadSummary loads a profile's summary, for which it needs no other table.
func ReadSummary(path string) ([]format.SummaryRow, error) {
	// Open two small tables too, to detect a summary copied from another profile.
	r, err := open(path, []*schema.Table{schema.Modules, schema.Labels, schema.Summary})
	if err != nil && !errors.Is(err, errMixed) {
		r, err = open(path, []*schema.Table{schema.Summary})
	}
	if err != nil {
		return nil, err
	}
	defer r.Close()
	p, err := r.Load("summary")
	if err != nil {
		return nil, err
	}
	return p.Summary, nil
}

// Close closes the files. What was loaded stays valid.
func (r *Reader) Close() error {
	var err error
	for _, file := range r.handles {
		err = errors.Join(err, file.Close())
	}
	r.handles = nil
	return err
}

// Rows returns the length of a table, such as "ranges", without loading it.
func (r *Reader) Rows(table string) int {
	if f := r.files[table]; f != nil {
		return f.Rows()
	}
	return 0
}

// LoadAll is [Reader.Load] with every table.
func (r *Reader) LoadAll() (*format.Profile, error) {
	var names []string
	for _, t := range schema.Tables {
		names = append(names, t.Name)
	}
	return r.Load(names...)
}

// Load loads tables, such as "sections", and columns, such as "ranges.size".
// Each call adds to the same profile and returns it; the rest of it is empty.
//
// A column brings the first of its table along, so that the table's Len works.
// Tables that are one slice in memory are loaded whole. An optional table or
// column that the profile lacks stays empty.
func (r *Reader) Load(names ...string) (*format.Profile, error) {
	if r.err != nil {
		return nil, r.err
	}
	wanted, err := resolve(names)
	if err != nil {
		return nil, err
	}
	var jobs []job
	for _, t := range schema.Tables {
		if r.files[t.Name] == nil {
			continue
		}
		var columns []*schema.Column
		for _, c := range r.stored(t) {
			if wanted[c] && !r.loaded[c] {
				columns = append(columns, c)
				r.loaded[c] = true
			}
		}
		if len(columns) > 0 {
			jobs = append(jobs, r.plan(&r.profile, t, columns, 0, r.files[t.Name].Groups())...)
		}
	}
	r.err = r.run(jobs)
	if r.err == nil && len(jobs) > 0 {
		r.err = r.check(&r.profile)
	}
	if r.err != nil {
		return nil, r.err
	}
	r.forgetIncompleteGraph(&r.profile)
	r.forgetLostDuplicates(&r.profile)
	return &r.profile, nil
}

// forgetLostDuplicates makes a profile that has lost its table of duplicates read as one that was not compared.
func (r *Reader) forgetLostDuplicates(p *format.Profile) {
	if r.files[string(column.Duplicates)] != nil {
		return
	}
	for i := range p.Modules {
		p.Modules[i].Compared = false
	}
}

// forgetIncompleteGraph makes a profile that has lost a table of its reference
// graph read as one without a graph. Otherwise every symbol would seem unreached.
func (r *Reader) forgetIncompleteGraph(p *format.Profile) {
	if r.files[string(column.References)] != nil && r.files[string(column.Roots)] != nil {
		return
	}
	for i := range p.Modules {
		if m := &p.Modules[i]; m.Graph == format.GraphScanned || m.Graph == format.GraphRelocations {
			m.Graph = ""
		}
	}
}

// stored returns the columns of a table that its file has.
func (r *Reader) stored(t *schema.Table) []*schema.Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *schema.Column) bool { return !r.files[t.Name].Has(c.Name) })
}

// resolve returns the columns to load for the names that [Reader.Load] takes.
func resolve(names []string) (map[*schema.Column]bool, error) {
	wanted := map[*schema.Column]bool{}
	for _, name := range names {
		table, field, _ := strings.Cut(name, ".")
		i := slices.IndexFunc(schema.Tables, func(t *schema.Table) bool { return t.Name == table })
		if i < 0 {
			return nil, fmt.Errorf("a profile has no table %q", table)
		}
		t := schema.Tables[i]
		if field != "" && !slices.ContainsFunc(t.Columns, func(c *schema.Column) bool { return c.Name == field }) {
			return nil, fmt.Errorf("a profile has no column %q", name)
		}
		for i, c := range t.Columns {
			first := i == 0 || i == 1 && t.Columns[0].Name == "id"
			if first || t.OfRows || field == "" || field == c.Name {
				wanted[c] = true
			}
		}
	}
	return wanted, nil
}

// job is one column of one row group, and where it goes.
type job struct {
	table  *schema.Table
	column *schema.Column
	group  int
	into   *format.Profile
	row    int
}

// plan makes room in p for some columns of the row groups from lo up to hi.
func (r *Reader) plan(p *format.Profile, t *schema.Table, columns []*schema.Column, lo, hi int) (jobs []job) {
	rows := 0
	for group := lo; group < hi; group++ {
		for _, c := range columns {
			jobs = append(jobs, job{t, c, group, p, rows})
		}
		start, end := r.files[t.Name].Span(group)
		rows += end - start
	}
	if rows == 0 {
		return nil
	}
	t.Make(p, rows, columns)
	return jobs
}

func (r *Reader) run(jobs []job) error {
	errs := make([]error, len(jobs))
	parallel.Workers(len(jobs), func() func(int) {
		var decoder columnar.Decoder
		return func(i int) {
			j := jobs[i]
			file := r.files[j.table.Name]
			first, _ := file.Span(j.group)
			errs[i] = decoder.Decode(file, j.group, j.column.Field, func(row int, b *columnar.Batch) error {
				if err := j.column.Check(first+row, b, r.Rows); err != nil {
					return err
				}
				j.column.Set(j.into, j.row+row, b)
				return nil
			})
		}
	})
	for i, err := range errs {
		if err != nil {
			return fmt.Errorf("%s: %s: column %s: %w", r.name, jobs[i].table.File(), jobs[i].column.Name, err)
		}
	}
	return nil
}

// check validates what has been loaded into p.
func (r *Reader) check(p *format.Profile) error {
	err := p.ValidateLoaded()
	if bad, ok := errors.AsType[*format.RowError](err); ok {
		return fmt.Errorf("%s: %s.parquet: row %d: %s", r.name, bad.Table, bad.Row, bad.Problem)
	}
	return err
}
