package schema

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/store/columnar"
)

type profile = format.Profile

// Column ties a Parquet column to its place in a profile.
type Column struct {
	columnar.Field
	// Added says that a profile may lack the column, because it was added after
	// the first release. Such a column is nullable, and reads as null where it is missing.
	Added  bool
	Refers string                         // the table whose ids it holds, if any
	IDs    func(*format.Profile) *[]int32 // its slice, if it holds ids and is in a large table

	// Make allocates its n rows. It is nil if the table does that.
	Make func(p *format.Profile, n int)
	// Get fills b with b.Rows rows, from the given one on.
	Get func(p *format.Profile, row int, b *columnar.Batch)
	// Set is the inverse of Get. It trusts Check to have passed b.
	Set func(p *format.Profile, row int, b *columnar.Batch)
}

// Check returns an error unless all the numbers in b suit the column. row is
// the number of b's first row, and rows gives the length of any table.
func (c *Column) Check(row int, b *columnar.Batch, rows func(table string) int) error {
	limit := uint64(math.MaxInt64)
	switch {
	case c.Type != columnar.Int32 && c.Type != columnar.Int64:
		return nil
	case c.Name == "id":
		for i, id := range b.Ints {
			if id != int64(row+i) {
				return fmt.Errorf("row %d has the id %d", row+i, id)
			}
		}
		return nil
	case c.Refers != "":
		limit = uint64(rows(c.Refers))
	case c.Type == columnar.Int32:
		limit = math.MaxInt32 + 1
	}
	for _, v := range b.Ints {
		if uint64(v) < limit {
			continue
		}
		if c.Refers != "" {
			return fmt.Errorf("id %d is out of range: %s has %d rows", v, c.Refers, limit)
		}
		return fmt.Errorf("the value %d is out of range", v)
	}
	return nil
}

func (c Column) encoded(e columnar.Encoding) Column {
	c.Encoding = e
	return c
}

func (c Column) added() Column {
	c.Added = true
	return c
}

func (c Column) refers(table string) Column {
	c.Refers = table
	return c
}

// rowID is the column that numbers the rows. A profile in memory does not store it.
var rowID = Column{
	Field: columnar.Field{Name: "id", Encoding: columnar.Delta},
	Get: func(_ *profile, row int, b *columnar.Batch) {
		for i := range b.Rows {
			b.Ints = append(b.Ints, int64(row+i))
		}
	},
	Set: func(*profile, int, *columnar.Batch) {},
}

func intType[T int32 | int64]() columnar.Type {
	if _, ok := any(T(0)).(int64); ok {
		return columnar.Int64
	}
	return columnar.Int32
}

// numbers is a column of a large table that has no nulls.
func numbers[T int32 | int64](name string, slice func(*profile) *[]T) Column {
	return Column{
		Field: columnar.Field{Name: name, Type: intType[T]()},
		Make:  func(p *profile, n int) { *slice(p) = memory.Zeros[T](n) },
		Get: func(p *profile, row int, b *columnar.Batch) {
			ints := slices.Grow(b.Ints, b.Rows)[:b.Rows]
			for i, v := range (*slice(p))[row:][:len(ints)] {
				ints[i] = int64(v)
			}
			b.Ints = ints
		},
		Set: func(p *profile, row int, b *columnar.Batch) {
			dst := (*slice(p))[row:]
			for i, v := range b.Ints {
				if v != 0 { // fresh memory that stays zero costs nothing
					dst[i] = T(v)
				}
			}
		},
	}
}

// nullable is a column of a large table in which one value stands for null.
func nullable(name string, null int32, slice func(*profile) *[]int32) Column {
	c := numbers(name, slice)
	setAll := c.Set
	c.Optional = true
	c.Get = func(p *profile, row int, b *columnar.Batch) {
		ints, present, n := slices.Grow(b.Ints, b.Rows)[:b.Rows], slices.Grow(b.Present, b.Rows)[:b.Rows], 0
		for i, v := range (*slice(p))[row:][:len(present)] {
			var has uint8
			if v != null {
				has = 1
			}
			ints[n], present[i], n = int64(v), has, n+int(has) // no branch that could be mispredicted
		}
		b.Ints, b.Present = ints[:n], present
	}
	c.Set = func(p *profile, row int, b *columnar.Batch) {
		if len(b.Present) == 0 {
			setAll(p, row, b)
			return
		}
		dst, ints, next := (*slice(p))[row:][:len(b.Present)], b.Ints, 0
		ints = append(ints, 0) // is read for the nulls at the end
		for i, present := range b.Present {
			v := int32(ints[next])
			if present == 0 {
				v = null
			}
			dst[i], next = v, next+int(present)
		}
	}
	return c
}

func ids(name, table string, slice func(*profile) *[]int32) Column {
	c := numbers(name, slice).refers(table)
	c.IDs = slice
	return c
}

func optionalIDs(name, table string, slice func(*profile) *[]int32) Column {
	c := nullable(name, format.None, slice).refers(table)
	c.IDs = slice
	return c
}

type word interface {
	~uint8
	fmt.Stringer
}

// words is a column of a large table that stores an enumeration as text.
func words[T word](name string, parse func(string) T, slice func(*profile) *[]T) Column {
	return Column{
		Field: columnar.Field{Name: name, Type: columnar.Text, Encoding: columnar.Dictionary},
		Make:  func(p *profile, n int) { *slice(p) = memory.Zeros[T](n) },
		Get: func(p *profile, row int, b *columnar.Batch) {
			var next [256]int64 // place in the dictionary, plus one
			ints := b.Ints
			for _, v := range (*slice(p))[row : row+b.Rows] {
				if next[v] == 0 {
					b.Texts = append(b.Texts, v.String())
					next[v] = int64(len(b.Texts))
				}
				ints = append(ints, next[v]-1)
			}
			b.Ints, b.Indexed = ints, true
		},
		Set: func(p *profile, row int, b *columnar.Batch) {
			dst, parsed := (*slice(p))[row:], make([]T, len(b.Texts))
			for i, s := range b.Texts {
				parsed[i] = parse(s)
			}
			if !b.Indexed {
				copy(dst, parsed)
			}
			for i, place := range b.Ints {
				dst[i] = parsed[place]
			}
		},
	}
}

// cells is a column of a small table. get appends the value of a row to a
// batch, unless it is null, and set takes it from there.
func cells[R any](f columnar.Field, rows func(*profile) *[]R, get func(*R, *columnar.Batch), set func(*R, *columnar.Batch, int)) Column {
	return Column{
		Field: f,
		Get: func(p *profile, row int, b *columnar.Batch) {
			for i := range b.Rows {
				before := b.Values()
				get(&(*rows(p))[row+i], b)
				b.Present = append(b.Present, uint8(b.Values()-before))
			}
		},
		Set: func(p *profile, row int, b *columnar.Batch) {
			next := 0
			for i := range b.Rows {
				if len(b.Present) == 0 || b.Present[i] != 0 {
					set(&(*rows(p))[row+i], b, next)
					next++
				}
			}
		},
	}
}

// small makes the columns of a table that is a slice of rows.
type small[R any] func(*profile) *[]R

func (rows small[R]) table(name string, columns ...Column) *Table {
	return &Table{
		Name: name, Columns: columns, groupRows: 1 << 16,
		Len:  func(p *profile) int { return len(*rows(p)) },
		Make: func(p *profile, n int) { *rows(p) = make([]R, n) },
	}
}

func (rows small[R]) textColumn(name string, optional bool, field func(*R) *string) Column {
	return cells(columnar.Field{Name: name, Type: columnar.Text, Optional: optional, Encoding: columnar.Delta}, rows,
		func(r *R, b *columnar.Batch) {
			if s := *field(r); s != "" || !optional {
				b.Texts = append(b.Texts, strings.ToValidUTF8(s, "\uFFFD"))
			}
		},
		func(r *R, b *columnar.Batch, i int) { *field(r) = b.Text(i) })
}

func (rows small[R]) text(name string, field func(*R) *string) Column {
	return rows.textColumn(name, false, field)
}

func (rows small[R]) optionalText(name string, field func(*R) *string) Column {
	return rows.textColumn(name, true, field)
}

func (rows small[R]) moduleID(field func(*R) *int32) Column {
	return cells(columnar.Field{Name: "module_id"}, rows,
		func(r *R, b *columnar.Batch) { b.Ints = append(b.Ints, int64(*field(r))) },
		func(r *R, b *columnar.Batch, i int) { *field(r) = int32(b.Ints[i]) }).refers("modules")
}

func (rows small[R]) bytes(name string, field func(*R) *int64) Column {
	return cells(columnar.Field{Name: name, Type: columnar.Int64}, rows,
		func(r *R, b *columnar.Batch) { b.Ints = append(b.Ints, *field(r)) },
		func(r *R, b *columnar.Batch, i int) { *field(r) = b.Ints[i] })
}

func (rows small[R]) flag(name string, field func(*R) *bool) Column {
	return cells(columnar.Field{Name: name, Type: columnar.Bool}, rows,
		func(r *R, b *columnar.Batch) {
			var v int64
			if *field(r) {
				v = 1
			}
			b.Ints = append(b.Ints, v)
		},
		func(r *R, b *columnar.Batch, i int) { *field(r) = b.Ints[i] != 0 })
}

func (rows small[R]) optionalBytes(name string, field func(*R) *format.Optional[int64]) Column {
	return cells(columnar.Field{Name: name, Type: columnar.Int64, Optional: true}, rows,
		func(r *R, b *columnar.Batch) {
			if v := field(r); v.Valid {
				b.Ints = append(b.Ints, v.Value)
			}
		},
		func(r *R, b *columnar.Batch, i int) { *field(r) = format.Some(b.Ints[i]) })
}

func (rows small[R]) optionalFlag(name string, field func(*R) *format.Optional[bool]) Column {
	return cells(columnar.Field{Name: name, Type: columnar.Bool, Optional: true}, rows,
		func(r *R, b *columnar.Batch) {
			if v := field(r); v.Valid && v.Value {
				b.Ints = append(b.Ints, 1)
			} else if v.Valid {
				b.Ints = append(b.Ints, 0)
			}
		},
		func(r *R, b *columnar.Batch, i int) { *field(r) = format.Some(b.Ints[i] != 0) })
}

// address is null in the rows where isSet, if there is one, is false.
func (rows small[R]) address(name string, field func(*R) *uint64, isSet func(*R) *bool) Column {
	return cells(columnar.Field{Name: name, Type: columnar.Uint64, Optional: isSet != nil}, rows,
		func(r *R, b *columnar.Batch) {
			if isSet == nil || *isSet(r) {
				b.Ints = append(b.Ints, int64(*field(r)))
			}
		},
		func(r *R, b *columnar.Batch, i int) {
			*field(r) = uint64(b.Ints[i])
			if isSet != nil {
				*isSet(r) = true
			}
		})
}
