// Package tabular reads the declarations of tables and columns from struct tags.
// The structs of package format are the one place that declares them. Validation,
// the reader and the writer all work from what this package finds there.
//
// A field with the tag `table:"NAME,OPTION,..."` is a table. It is either a struct
// of equally long slices, one for each column, or a slice of rows. A field of
// that struct or row with the tag `column:"NAME,OPTION,..."` is a column. A slice
// of strings is a table with the one column "value".
//
// The options of a table are:
//
//	id           it has a first column "id" that numbers its rows, and is not kept in memory
//	optional     a stored profile may lack it
//
// The options of a column are:
//
//	null         it may be null, which in memory is -1 in a slice of ids, and otherwise the zero value
//	none         it may be null, which in its slice is -1, since 0 is a value
//	if=FIELD     it is null in the rows where that bool field is false
//	refers=NAME  it holds ids of that table
//	optional     a stored profile may lack it; as a slice it is then nil, and in a row null
//	delta        it is smallest with a delta encoding
//	dictionary   it is smallest with a dictionary
package tabular

import (
	"math"
	"reflect"
	"strings"
)

// Table is the declaration of one table.
type Table struct {
	Name     string
	HasID    bool
	Optional bool
	OfRows   bool // whether it is a slice of rows rather than a struct of slices
	Columns  []Column

	field int
}

// Column is the declaration of one column.
type Column struct {
	Name              string
	Type              reflect.Type // of one value
	Nullable          bool
	Optional          bool
	Refers            string
	Delta, Dictionary bool

	nullIsNone     bool
	field, ifField []int // indexes in the struct; field is nil in a slice of strings
}

// Describe returns the tables of a struct type. It panics on a malformed tag.
func Describe(profile reflect.Type) []Table {
	var tables []Table
	for i := range profile.NumField() {
		field := profile.Field(i)
		name, options, _ := strings.Cut(field.Tag.Get("table"), ",")
		t := Table{Name: name, OfRows: field.Type.Kind() == reflect.Slice, field: i}
		for option := range strings.FieldsFuncSeq(options, isComma) {
			switch option {
			case "id":
				t.HasID = true
			case "optional":
				t.Optional = true
			default:
				panic("tabular: " + field.Name + " has the unknown option " + option)
			}
		}
		t.Columns = describeColumns(field.Type)
		tables = append(tables, t)
	}
	return tables
}

func isComma(r rune) bool { return r == ',' }

func describeColumns(table reflect.Type) (columns []Column) {
	holder := table
	if table.Kind() == reflect.Slice {
		holder = table.Elem()
	}
	if holder.Kind() == reflect.String {
		return []Column{{Name: "value", Type: holder, Delta: true}}
	}
	for field := range holder.Fields() {
		if tag, ok := field.Tag.Lookup("column"); ok {
			columns = append(columns, describeColumn(holder, field, tag))
		}
	}
	return columns
}

func describeColumn(holder reflect.Type, field reflect.StructField, tag string) Column {
	name, options, _ := strings.Cut(tag, ",")
	c := Column{Name: name, Type: field.Type, field: field.Index}
	if c.Type.Kind() == reflect.Slice {
		c.Type = c.Type.Elem()
	}
	for option := range strings.FieldsFuncSeq(options, isComma) {
		switch key, value, _ := strings.Cut(option, "="); key {
		case "null":
			c.Nullable = true
		case "none":
			c.Nullable, c.nullIsNone = true, true
		case "if":
			flag, _ := holder.FieldByName(value)
			c.Nullable, c.ifField = true, flag.Index
		case "refers":
			c.Refers = value
		case "optional":
			c.Optional = true
		case "delta":
			c.Delta = true
		case "dictionary":
			c.Dictionary = true
		default:
			panic("tabular: " + field.Name + " has the unknown option " + option)
		}
	}
	return c
}

// In returns the table within the struct that profile points to.
func (t *Table) In(profile any) reflect.Value { return reflect.ValueOf(profile).Elem().Field(t.field) }

// Len returns the number of rows that the table has in the struct that profile points to.
func (t *Table) Len(profile any) int {
	if t.OfRows {
		return t.In(profile).Len()
	}
	return t.Columns[0].In(t.In(profile)).Len()
}

// In returns the column's value in a row, or its slice in a struct of slices.
func (c *Column) In(holder reflect.Value) reflect.Value {
	if c.field == nil {
		return holder
	}
	return holder.FieldByIndex(c.field)
}

// Condition returns the bool that says whether the column has a value in a row, if it has the option "if".
func (c *Column) Condition(row reflect.Value) (flag reflect.Value, ok bool) {
	if c.ifField == nil {
		return reflect.Value{}, false
	}
	return row.FieldByIndex(c.ifField), true
}

// Null returns the number that stands for null in memory.
func (c *Column) Null() int64 {
	if c.Refers != "" || c.nullIsNone {
		return -1
	}
	return 0
}

// Max returns the largest number that the column may hold. The smallest, apart from null, is 0.
// rows gives the length of any table.
func (c *Column) Max(rows func(table string) int) int64 {
	switch {
	case c.Refers != "":
		return int64(rows(c.Refers)) - 1
	case c.Type.Kind() == reflect.Int32:
		return math.MaxInt32
	}
	return math.MaxInt64
}
