package format

import (
	"fmt"
	"reflect"

	"github.com/binsize/binsize/internal/base/tabular"
)

var tables = tabular.Describe(reflect.TypeFor[Profile]())

// rows returns the length of the named table.
func (p *Profile) rows(table string) int {
	for i := range tables {
		if tables[i].Name == table {
			return tables[i].Len(p)
		}
	}
	return 0
}

// columnChecks returns a check of each column against its declaration.
func (p *Profile) columnChecks() (checks []func() error) {
	for i := range tables {
		for j := range tables[i].Columns {
			checks = append(checks, func() error { return p.checkColumn(&tables[i], &tables[i].Columns[j]) })
		}
	}
	return checks
}

// checkColumn checks that a column has a value for each row, and that each is in range.
func (p *Profile) checkColumn(t *tabular.Table, c *tabular.Column) error {
	lo, hi := int64(0), c.Max(p.rows)
	if c.Nullable {
		lo = c.Null()
	}
	if enum, ok := reflect.Zero(c.Type).Interface().(interface{ count() int }); ok {
		hi = int64(enum.count()) - 1
	}
	table := t.In(p)
	value := func(row int) reflect.Value { return c.In(table.Index(row)) }
	row := 0
	if !t.OfRows {
		values := c.In(table)
		if c.Optional && values.IsNil() {
			return nil
		}
		if values.Len() != t.Len(p) {
			return fmt.Errorf("%s: column %s has %d of %d rows", t.Name, c.Name, values.Len(), t.Len(p))
		}
		value = values.Index
		row = countWithin(values, lo, hi)
	}
	for rows := t.Len(p); row < rows; row++ {
		n, isNumber := number(value(row))
		if !isNumber {
			return nil
		}
		if n < lo || n > hi {
			return rowError(t.Name, row, "%s %d is out of range", c.Name, n)
		}
	}
	return nil
}

// number returns a size, an id or an enum as an int64. Other values have no range.
func number(v reflect.Value) (n int64, ok bool) {
	switch {
	case v.CanInt():
		return v.Int(), true
	case v.Kind() == reflect.Uint8:
		return int64(v.Uint()), true
	case v.Type() == reflect.TypeFor[Optional[int64]]():
		return v.Interface().(Optional[int64]).Value, true
	case v.Type() == reflect.TypeFor[Optional[int32]]():
		return int64(v.Interface().(Optional[int32]).Or(None)), true
	}
	return 0, false
}

// countWithin returns how many values at the start of a slice lie from lo to hi.
// It is the fast path for millions of rows, which reflection would visit one by one.
func countWithin(values reflect.Value, lo, hi int64) int {
	switch slice := values.Interface().(type) {
	case []int32:
		return firstOutside(slice, lo, hi)
	case []int64:
		return firstOutside(slice, lo, hi)
	}
	return firstOutside(values.Bytes(), lo, hi)
}

func firstOutside[T uint8 | int32 | int64](values []T, lo, hi int64) int {
	for i, v := range values {
		if int64(v) < lo || int64(v) > hi {
			return i
		}
	}
	return len(values)
}
