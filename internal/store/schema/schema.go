// Package schema maps a profile to the Parquet tables that SPEC.md defines, for
// the writer and the reader. The tables and columns are those that the struct
// tags of package format declare.
package schema

import (
	"reflect"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/tabular"
)

// The keys of each table's Parquet metadata.
const (
	VersionKey = "binsize.version"
	IDKey      = "binsize.profile_id"
)

// Table is one Parquet file of a profile.
type Table struct {
	*tabular.Table
	Columns []*Column // with "id", if it has one
}

// Tables lists all the tables.
var Tables = newTables()

// The tables that other packages treat specially.
var (
	Ranges    = named("ranges")
	Stacks    = named("stacks")
	Strings   = named("strings")
	Functions = named("functions")
	Symbols   = named("symbols")
	Modules   = named("modules")
	Labels    = named("labels")
	Summary   = named("summary")
)

func newTables() (tables []*Table) {
	for _, declared := range tabular.Describe(reflect.TypeFor[format.Profile]()) {
		t := &Table{Table: &declared}
		if t.HasID {
			t.Columns = append(t.Columns, rowID())
		}
		for i := range declared.Columns {
			t.Columns = append(t.Columns, newColumn(&declared, &declared.Columns[i]))
		}
		tables = append(tables, t)
	}
	return tables
}

func named(name string) *Table {
	return Tables[slices.IndexFunc(Tables, func(t *Table) bool { return t.Name == name })]
}

// File returns the name of the table's file.
func (t *Table) File() string { return t.Name + ".parquet" }

// Make allocates n rows of the table in p, for the given columns at least.
func (t *Table) Make(p *format.Profile, n int, columns []*Column) {
	switch {
	case t == Strings:
		p.Strings = memory.Zeros[string](n)
	case t.OfRows:
		t.In(p).Set(reflect.MakeSlice(t.In(p).Type(), n, n))
	default:
		for _, c := range columns {
			c.make(p, n)
		}
	}
}

// present returns the columns to write for p: all but the optional slices that it leaves nil.
func (t *Table) present(p *format.Profile) []*Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool {
		return c.MayBeMissing && !t.OfRows && c.declared.In(t.In(p)).IsNil()
	})
}

// groupRows returns the most rows in a row group of the table.
func (t *Table) groupRows() int {
	switch {
	case t == Strings:
		return 1 << 14
	case t.OfRows:
		return 1 << 16
	}
	return 1 << 17
}
