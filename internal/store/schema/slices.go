package schema

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/tabular"
	"github.com/binsize/binsize/internal/store/columnar"
)

// This file has the codecs of the large tables, in which each column is a slice.
// They use reflection once for each batch, to find that slice.

// numberCodec is the codec of sizes, lines and ids.
type numberCodec[T int32 | int64] struct {
	table  *tabular.Table
	column *tabular.Column
}

func (c numberCodec[T]) slice(p *format.Profile) *[]T {
	return c.column.In(c.table.In(p)).Addr().Interface().(*[]T)
}

func (c numberCodec[T]) make(p *format.Profile, n int) { *c.slice(p) = memory.Zeros[T](n) }

func (c numberCodec[T]) Get(p *format.Profile, row int, b *columnar.Batch) {
	values := (*c.slice(p))[row:][:b.Rows]
	ints := slices.Grow(b.Ints, b.Rows)[:b.Rows]
	if !c.column.Nullable {
		for i, v := range values {
			ints[i] = int64(v)
		}
		b.Ints = ints
		return
	}
	// Every value is written, and a null is overwritten by the next. That avoids an unpredictable branch.
	null, present, n := T(c.column.Null()), slices.Grow(b.Present, b.Rows)[:b.Rows], 0
	for i, v := range values {
		var has uint8
		if v != null {
			has = 1
		}
		ints[n], present[i] = int64(v), has
		n += int(has)
	}
	b.Ints, b.Present = ints[:n], present
}

func (c numberCodec[T]) Set(p *format.Profile, row int, b *columnar.Batch) {
	values := (*c.slice(p))[row:]
	if len(b.Present) == 0 {
		for i, v := range b.Ints {
			if v != 0 { // pages that stay zero take no memory
				values[i] = T(v)
			}
		}
		return
	}
	null, next := T(c.column.Null()), 0
	ints := b.Ints
	ints = append(ints, 0) // this is read, and ignored, for the nulls at the end
	for i, present := range b.Present {
		v := T(ints[next])
		if present == 0 {
			v = null
		}
		values[i] = v
		next += int(present)
	}
}

// enumCodec is the codec of an enum, which is stored as text.
type enumCodec struct {
	table  *tabular.Table
	column *tabular.Column
}

func (c enumCodec) slice(p *format.Profile) reflect.Value { return c.column.In(c.table.In(p)) }

func (c enumCodec) make(p *format.Profile, n int) { c.slice(p).SetBytes(memory.Zeros[byte](n)) }

func (c enumCodec) Get(p *format.Profile, row int, b *columnar.Batch) {
	var places [256]int64 // of each value in the dictionary, plus one
	ints := b.Ints
	for _, v := range c.slice(p).Bytes()[row : row+b.Rows] {
		if places[v] == 0 {
			b.Texts = append(b.Texts, enumText(c.column.Type, v))
			places[v] = int64(len(b.Texts))
		}
		ints = append(ints, places[v]-1)
	}
	b.Ints, b.Indexed = ints, true
}

func (c enumCodec) Set(p *format.Profile, row int, b *columnar.Batch) {
	values, parsed := c.slice(p).Bytes()[row:], make([]byte, len(b.Texts))
	parse := enumParsers[c.column.Type]
	for i, text := range b.Texts {
		parsed[i] = parse(text)
	}
	if !b.Indexed {
		copy(values, parsed)
	}
	for i, place := range b.Ints {
		values[i] = parsed[place]
	}
}

func enumText(enum reflect.Type, v byte) string {
	return reflect.ValueOf(v).Convert(enum).Interface().(fmt.Stringer).String()
}

// enumParsers has a parser for each enum of package format.
var enumParsers = map[reflect.Type]func(string) byte{
	reflect.TypeFor[format.RangeKind]():     func(s string) byte { return byte(format.ParseRangeKind(s)) },
	reflect.TypeFor[format.Evidence]():      func(s string) byte { return byte(format.ParseEvidence(s)) },
	reflect.TypeFor[format.SectionKind]():   func(s string) byte { return byte(format.ParseSectionKind(s)) },
	reflect.TypeFor[format.FunctionKind]():  func(s string) byte { return byte(format.ParseFunctionKind(s)) },
	reflect.TypeFor[format.ReferenceKind](): func(s string) byte { return byte(format.ParseReferenceKind(s)) },
	reflect.TypeFor[format.RootKind]():      func(s string) byte { return byte(format.ParseRootKind(s)) },
	reflect.TypeFor[format.Reach]():         func(s string) byte { return byte(format.ParseReach(s)) },
}

// stringsCodec is the codec of the table of strings.
type stringsCodec struct{}

func (stringsCodec) make(*format.Profile, int) {}

func (stringsCodec) Get(p *format.Profile, row int, b *columnar.Batch) {
	b.Texts = append(b.Texts, p.Strings[row:row+b.Rows]...)
}

func (stringsCodec) Set(p *format.Profile, row int, b *columnar.Batch) {
	for i := range b.Rows {
		p.Strings[row+i] = b.Text(i)
	}
}
