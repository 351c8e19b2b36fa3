package schema

import (
	"fmt"
	"reflect"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/tabular"
	"github.com/binsize/binsize/internal/store/columnar"
)

// Column ties a Parquet column to its place in a profile.
type Column struct {
	columnar.Field
	codec
	Refers       string // the table whose ids it holds, if any
	MayBeMissing bool   // whether a stored profile may lack it

	table    *tabular.Table
	declared *tabular.Column // nil for "id"
}

// A codec moves the values of one column between a profile and batches.
type codec interface {
	// Get fills b with b.Rows rows, from the given one on.
	Get(p *format.Profile, row int, b *columnar.Batch)
	// Set is the inverse of Get. [Column.Check] must have accepted b.
	Set(p *format.Profile, row int, b *columnar.Batch)
	// make allocates n rows, if the column is a slice of its own.
	make(p *format.Profile, n int)
}

func newColumn(t *tabular.Table, declared *tabular.Column) *Column {
	c := &Column{
		Field:  columnar.Field{Name: declared.Name, Type: storedType(declared.Type), Optional: declared.Nullable},
		Refers: declared.Refers, MayBeMissing: declared.Optional, table: t, declared: declared,
	}
	isEnum := declared.Type.Kind() == reflect.Uint8
	switch {
	case declared.Dictionary, isEnum && !t.OfRows:
		c.Encoding = columnar.Dictionary
	case declared.Delta, declared.Type.Kind() == reflect.String:
		c.Encoding = columnar.Delta
	}
	switch {
	case t.Name == "strings":
		c.codec = stringsCodec{}
	case t.OfRows:
		c.codec = rowCodec{t, declared}
	case isEnum:
		c.codec = enumCodec{t, declared}
	case c.Type == columnar.Int32:
		c.codec = numberCodec[int32]{t, declared}
	default:
		c.codec = numberCodec[int64]{t, declared}
	}
	return c
}

func storedType(t reflect.Type) columnar.Type {
	switch t.Kind() {
	case reflect.Int32:
		return columnar.Int32
	case reflect.Int64:
		return columnar.Int64
	case reflect.Uint64:
		return columnar.Uint64
	case reflect.Bool:
		return columnar.Bool
	case reflect.Struct: // a format.Optional
		return storedType(t.Field(optionalValue).Type)
	}
	return columnar.Text
}

// IDs returns the slice of a column that holds ids, in a table that is a struct of slices.
func (c *Column) IDs(p *format.Profile) []int32 {
	return *numberCodec[int32]{c.table, c.declared}.slice(p)
}

// Check returns an error unless all the numbers in b suit the column. row is
// the number of b's first row, and rows gives the length of any table.
func (c *Column) Check(row int, b *columnar.Batch, rows func(table string) int) error {
	if c.declared == nil {
		return checkRowIDs(row, b)
	}
	if c.Type != columnar.Int32 && c.Type != columnar.Int64 {
		return nil
	}
	most := c.declared.Max(rows)
	for _, v := range b.Ints {
		switch {
		case v >= 0 && v <= most:
		case c.Refers != "":
			return fmt.Errorf("id %d is out of range: %s has %d rows", v, c.Refers, most+1)
		default:
			return fmt.Errorf("the value %d is out of range", v)
		}
	}
	return nil
}

// rowID returns the column that numbers the rows. A profile in memory does not keep it.
func rowID() *Column {
	return &Column{Field: columnar.Field{Name: "id", Encoding: columnar.Delta}, codec: rowIDCodec{}}
}

type rowIDCodec struct{}

func (rowIDCodec) Get(_ *format.Profile, row int, b *columnar.Batch) {
	for i := range b.Rows {
		b.Ints = append(b.Ints, int64(row+i))
	}
}

func (rowIDCodec) Set(*format.Profile, int, *columnar.Batch) {}

func (rowIDCodec) make(*format.Profile, int) {}

func checkRowIDs(row int, b *columnar.Batch) error {
	for i, id := range b.Ints {
		if id != int64(row+i) {
			return fmt.Errorf("row %d has the id %d", row+i, id)
		}
	}
	return nil
}
