package convert

import (
	"bufio"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

const arrowBatch = 1 << 16

var arrowName = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}

// arrowSchema describes the flat table, with the given type for its text.
func arrowSchema(text arrow.DataType) *arrow.Schema {
	var fields []arrow.Field
	for _, name := range textColumns {
		fields = append(fields, arrow.Field{Name: name, Type: text, Nullable: true})
	}
	return arrow.NewSchema(append(fields,
		arrow.Field{Name: "line", Type: arrow.PrimitiveTypes.Int32, Nullable: true},
		arrow.Field{Name: "address", Type: arrow.PrimitiveTypes.Uint64, Nullable: true},
		arrow.Field{Name: "file_offset", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
		arrow.Field{Name: "size", Type: arrow.PrimitiveTypes.Int64},
	), nil)
}

// writeArrow writes the flat table as an IPC file. Such a file has one
// dictionary for a column, so a first pass collects the names.
func writeArrow(w *bufio.Writer, v *view) error {
	var names [len(textColumns)]index[string]
	for r := range v.records() {
		for i, text := range r.texts() {
			if text != "" {
				names[i].add(text)
			}
		}
	}
	var dictionaries []arrow.Array
	for i := range names {
		values := array.NewStringBuilder(memory.DefaultAllocator)
		values.AppendValues(names[i].Values, nil)
		dictionaries = append(dictionaries, values.NewArray())
	}

	schema := arrowSchema(arrowName)
	out, err := ipc.NewFileWriter(w, ipc.WithSchema(schema))
	if err != nil {
		return err
	}
	batch := array.NewRecordBuilder(memory.DefaultAllocator, arrowSchema(arrowName.IndexType))
	flush := func() error {
		plain := batch.NewRecordBatch()
		columns := plain.Columns()
		for i, dictionary := range dictionaries {
			columns[i] = array.NewDictionaryArray(arrowName, columns[i], dictionary)
		}
		return out.Write(array.NewRecordBatch(schema, columns, plain.NumRows()))
	}
	for r := range v.records() {
		if batch.Field(0).Len() == arrowBatch {
			if err := flush(); err != nil {
				return err
			}
		}
		appendRecord(batch.Fields(), &names, &r)
	}
	if err := flush(); err != nil {
		return err
	}
	return out.Close()
}

func appendRecord(fields []array.Builder, names *[len(textColumns)]index[string], r *record) {
	for i, text := range r.texts() {
		if text == "" {
			fields[i].AppendNull()
		} else {
			fields[i].(*array.Int32Builder).Append(names[i].id(text))
		}
	}
	numbers := fields[len(textColumns):]
	line := &r.Line
	if r.Line == 0 {
		line = nil
	}
	appendNumber(numbers[0].(*array.Int32Builder), line)
	appendNumber(numbers[1].(*array.Uint64Builder), r.Address)
	appendNumber(numbers[2].(*array.Int64Builder), r.FileOffset)
	numbers[3].(*array.Int64Builder).Append(r.Size)
}

type numberBuilder[T any] interface {
	Append(T)
	AppendNull()
}

func appendNumber[T any](b numberBuilder[T], value *T) {
	if value == nil {
		b.AppendNull()
	} else {
		b.Append(*value)
	}
}
