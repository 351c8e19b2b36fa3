package table

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/binsize/binsize/internal/base/escape"
)

// Object is a JSON object whose keys keep their order.
type Object []Field

// Field is a member of an [Object].
type Field struct {
	Key   string
	Value any
}

// With returns a copy of the object with one more member.
func (o Object) With(key string, value any) Object {
	return append(slices.Clip(o), Field{key, value})
}

// MarshalJSON implements [json.Marshaler].
func (o Object) MarshalJSON() ([]byte, error) {
	b := bytes.NewBufferString("{")
	encoder := newEncoder(b)
	for i, f := range o {
		if i > 0 {
			b.WriteByte(',')
		}
		if err := encoder.Encode(f.Key); err != nil {
			return nil, err
		}
		b.WriteByte(':')
		if err := encoder.Encode(f.Value); err != nil {
			return nil, err
		}
	}
	b.WriteByte('}')
	return b.Bytes(), nil
}

// Objects returns the rows in the form that JSON output has.
func (t *Table) Objects() []Object {
	shown := t.keyedColumns()
	objects := make([]Object, len(t.Rows))
	for r, row := range t.Rows {
		objects[r] = make(Object, len(shown))
		for i, c := range shown {
			objects[r][i] = Field{t.Columns[c].Key, exact(row[c])}
		}
	}
	return objects
}

func (t *Table) writeJSON(w *bytes.Buffer) error {
	value := t.Value
	if value == nil {
		value = t.Fields.With("rows", t.Objects())
	}
	var b bytes.Buffer
	encoder := newEncoder(&b)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	w.Write(escape.AppendJSON(nil, b.Bytes()))
	return nil
}

func newEncoder(b *bytes.Buffer) *json.Encoder {
	encoder := json.NewEncoder(b)
	encoder.SetEscapeHTML(false)
	return encoder
}
