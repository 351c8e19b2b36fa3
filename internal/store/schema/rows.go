package schema

import (
	"reflect"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/tabular"
	"github.com/binsize/binsize/internal/store/columnar"
)

// The fields of a [format.Optional].
const optionalValue, optionalValid = 0, 1

// rowCodec is the codec of any column of a small table, which is a slice of rows.
type rowCodec struct {
	table  *tabular.Table
	column *tabular.Column
}

func (rowCodec) make(*format.Profile, int) {}

// cell returns the column's value in a row, and the bool that says whether it
// is set. Where there is no such bool, isSet is the zero Value.
func (c rowCodec) cell(row reflect.Value) (value, isSet reflect.Value) {
	value = c.column.In(row)
	if value.Kind() == reflect.Struct {
		return value.Field(optionalValue), value.Field(optionalValid)
	}
	isSet, _ = c.column.Condition(row)
	return value, isSet
}

func (c rowCodec) isNull(value, isSet reflect.Value) bool {
	if isSet.IsValid() {
		return !isSet.Bool()
	}
	return c.column.Nullable && value.IsZero()
}

func (c rowCodec) Get(p *format.Profile, row int, b *columnar.Batch) {
	rows := c.table.In(p)
	for i := range b.Rows {
		value, isSet := c.cell(rows.Index(row + i))
		if c.isNull(value, isSet) {
			b.Present = append(b.Present, 0)
			continue
		}
		b.Present = append(b.Present, 1)
		appendValue(b, value)
	}
}

func appendValue(b *columnar.Batch, value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		b.Texts = append(b.Texts, strings.ToValidUTF8(value.String(), "\uFFFD"))
	case reflect.Uint8:
		b.Texts = append(b.Texts, enumText(value.Type(), byte(value.Uint())))
	case reflect.Uint64:
		b.Ints = append(b.Ints, int64(value.Uint()))
	case reflect.Bool:
		var bit int64
		if value.Bool() {
			bit = 1
		}
		b.Ints = append(b.Ints, bit)
	default:
		b.Ints = append(b.Ints, value.Int())
	}
}

func (c rowCodec) Set(p *format.Profile, row int, b *columnar.Batch) {
	rows, next := c.table.In(p), 0
	for i := range b.Rows {
		if len(b.Present) > 0 && b.Present[i] == 0 {
			continue
		}
		value, isSet := c.cell(rows.Index(row + i))
		setValue(value, b, next)
		if isSet.IsValid() {
			isSet.SetBool(true)
		}
		next++
	}
}

// setValue sets value to the batch's value number i.
func setValue(value reflect.Value, b *columnar.Batch, i int) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(b.Text(i))
	case reflect.Uint8:
		value.SetUint(uint64(enumParsers[value.Type()](b.Text(i))))
	case reflect.Uint64:
		value.SetUint(uint64(b.Ints[i]))
	case reflect.Bool:
		value.SetBool(b.Ints[i] != 0)
	default:
		value.SetInt(b.Ints[i])
	}
}
