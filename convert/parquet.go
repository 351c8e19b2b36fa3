package convert

import (
	"bufio"
	"bytes"
	"encoding/base64"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/parquet-go/parquet-go"
)

// writeParquet writes the flat table. With an Arrow schema beside its own,
// pandas and Polars load the names as categories instead of millions of strings.
func writeParquet(w *bufio.Writer, v *view) error {
	var schema bytes.Buffer
	if err := ipc.NewWriter(&schema, ipc.WithSchema(arrowSchema(arrowName))).Close(); err != nil {
		return err
	}
	out := parquet.NewGenericWriter[record](w, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(1<<20),
		parquet.KeyValueMetadata("ARROW:schema", base64.StdEncoding.EncodeToString(schema.Bytes())))
	batch := make([]record, 0, 4096)
	for r := range v.records() {
		if batch = append(batch, r); len(batch) == cap(batch) {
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
