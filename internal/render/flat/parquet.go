package flat

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/binsize/binsize/internal/render/view"
)

// WriteParquet writes the table as a Parquet file. It includes an Arrow schema,
// so that pandas and Polars load the names as categories instead of millions of strings.
func WriteParquet(w *bufio.Writer, v *view.View) error {
	if layoutOf(v).dominators {
		return writeParquet(w, v, func(r fullRecord) fullRecord { return r })
	}
	return writeParquet(w, v, func(r fullRecord) record { return record{r.nameColumns, r.numberColumns} })
}

// writeParquet writes the columns that type T has.
func writeParquet[T any](w *bufio.Writer, v *view.View, columns func(fullRecord) T) error {
	schema, err := layoutOf(v).encodedSchema()
	if err != nil {
		return err
	}
	out := parquet.NewGenericWriter[T](w,
		parquet.Compression(&parquet.Zstd),
		parquet.MaxRowsPerRowGroup(1<<20),
		parquet.KeyValueMetadata("ARROW:schema", base64.StdEncoding.EncodeToString(schema)))
	batch := make([]T, 0, 4096)
	for r := range records(v) {
		batch = append(batch, columns(r))
		if len(batch) == cap(batch) {
			if _, err := out.Write(batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	if _, err := out.Write(batch); err != nil {
		return err
	}
	return out.Close()
}

// RecognizeParquet reports whether a file that ends with tail was written by
// [WriteParquet]. The footer has the Arrow schema, and the name of the library.
func RecognizeParquet(tail []byte) bool {
	hasSchema := func(l layout) bool {
		schema, err := l.encodedSchema()
		return err == nil && bytes.Contains(tail, base64.StdEncoding.AppendEncode(nil, schema))
	}
	return bytes.HasSuffix(tail, []byte("PAR1")) && bytes.Contains(tail, []byte("parquet-go")) && slices.ContainsFunc(layouts, hasSchema)
}
