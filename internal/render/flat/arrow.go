package flat

import (
	"bufio"
	"bytes"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/binsize/binsize/internal/render/index"
	"github.com/binsize/binsize/internal/render/view"
)

// arrowBatch is the number of rows in a record batch.
const arrowBatch = 1 << 16

// arrowText is the type of the text columns.
var arrowText = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}

// arrowSchema describes the table, with the given type for its text columns.
func (l layout) arrowSchema(text arrow.DataType) *arrow.Schema {
	var fields []arrow.Field
	for _, name := range l.textColumns() {
		fields = append(fields, arrow.Field{Name: name, Type: text, Nullable: true})
	}
	fields = append(fields,
		arrow.Field{Name: "line", Type: arrow.PrimitiveTypes.Int32, Nullable: true},
		arrow.Field{Name: "address", Type: arrow.PrimitiveTypes.Uint64, Nullable: true},
		arrow.Field{Name: "file_offset", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
		arrow.Field{Name: "size", Type: arrow.PrimitiveTypes.Int64},
	)
	if l.dominators {
		fields = append(fields, arrow.Field{Name: "retained_bytes", Type: arrow.PrimitiveTypes.Int64, Nullable: true})
	}
	return arrow.NewSchema(fields, nil)
}

// encodedSchema returns the table's schema as an Arrow IPC stream without any rows.
func (l layout) encodedSchema() ([]byte, error) {
	var stream bytes.Buffer
	err := ipc.NewWriter(&stream, ipc.WithSchema(l.arrowSchema(arrowText))).Close()
	return stream.Bytes(), err
}

// WriteArrow writes the table as an Arrow IPC file. Such a file has a single
// dictionary for each column, so a first pass collects the names.
func WriteArrow(w *bufio.Writer, v *view.View) error {
	l := layoutOf(v)
	names := make([]index.Table[string], len(l.textColumns()))
	for r := range records(v) {
		texts := r.texts()
		for i, text := range texts[:len(names)] {
			if text != "" {
				names[i].Add(text)
			}
		}
	}
	var dictionaries []arrow.Array
	for i := range names {
		values := array.NewStringBuilder(memory.DefaultAllocator)
		values.AppendValues(names[i].Values(), nil)
		dictionaries = append(dictionaries, values.NewArray())
	}

	schema := l.arrowSchema(arrowText)
	out, err := ipc.NewFileWriter(w, ipc.WithSchema(schema))
	if err != nil {
		return err
	}
	// The builder collects plain indexes, which flush joins with the dictionaries.
	batch := array.NewRecordBuilder(memory.DefaultAllocator, l.arrowSchema(arrowText.IndexType))
	flush := func() error {
		plain := batch.NewRecordBatch()
		columns := plain.Columns()
		for i, dictionary := range dictionaries {
			columns[i] = array.NewDictionaryArray(arrowText, columns[i], dictionary)
		}
		return out.Write(array.NewRecordBatch(schema, columns, plain.NumRows()))
	}
	for r := range records(v) {
		if batch.Field(0).Len() == arrowBatch {
			if err := flush(); err != nil {
				return err
			}
		}
		l.appendRecord(batch.Fields(), names, &r)
	}
	if err := flush(); err != nil {
		return err
	}
	return out.Close()
}

// RecognizeArrow reports whether a file that starts with head was written by [WriteArrow].
func RecognizeArrow(head []byte) bool {
	const magic, endOfStream = "ARROW1\x00\x00", "\xff\xff\xff\xff\x00\x00\x00\x00"
	return slices.ContainsFunc(layouts, func(l layout) bool {
		schema, err := l.encodedSchema()
		return err == nil && bytes.HasPrefix(head, append([]byte(magic), bytes.TrimSuffix(schema, []byte(endOfStream))...))
	})
}

func (l layout) appendRecord(fields []array.Builder, names []index.Table[string], r *fullRecord) {
	texts := r.texts()
	for i, text := range texts[:len(names)] {
		if text == "" {
			fields[i].AppendNull()
		} else {
			fields[i].(*array.Int32Builder).Append(names[i].ID(text))
		}
	}
	numbers := fields[len(names):]
	line := &r.Line
	if r.Line == 0 {
		line = nil
	}
	appendNumber(numbers[0].(*array.Int32Builder), line)
	appendNumber(numbers[1].(*array.Uint64Builder), r.Address)
	appendNumber(numbers[2].(*array.Int64Builder), r.FileOffset)
	numbers[3].(*array.Int64Builder).Append(r.Size)
	if l.dominators {
		appendNumber(numbers[4].(*array.Int64Builder), r.RetainedBytes)
	}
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
