package columnar

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"io"
	"maps"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// Write writes a Parquet file. Each row group has one chunk for each field.
func Write(w io.Writer, fields []Field, groups [][]Chunk, metadata map[string]string) error {
	footer := format.FileMetaData{Version: 2, CreatedBy: "binsize version 1.0.0", Schema: schema(fields)}
	for range fields {
		footer.ColumnOrders = append(footer.ColumnOrders, format.ColumnOrder{Value: new(format.TypeDefinedOrder)})
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		footer.KeyValueMetadata = append(footer.KeyValueMetadata, format.KeyValue{Key: key, Value: metadata[key]})
	}

	out := bufio.NewWriterSize(w, 1<<16) // keeps the first error for Flush
	_, _ = out.WriteString(magic)
	offset := int64(len(magic))
	for i, chunks := range groups {
		group := format.RowGroup{NumRows: chunks[0].meta.NumValues, FileOffset: offset, Ordinal: int16(i)}
		for _, c := range chunks {
			if c.meta.DataPageOffset > 0 {
				c.meta.DictionaryPageOffset = offset
			}
			c.meta.DataPageOffset += offset
			group.Columns = append(group.Columns, format.ColumnChunk{MetaData: c.meta})
			group.TotalByteSize += c.meta.TotalUncompressedSize
			group.TotalCompressedSize += c.meta.TotalCompressedSize
			offset += c.meta.TotalCompressedSize
			_, _ = out.Write(c.Data)
		}
		footer.NumRows += group.NumRows
		footer.RowGroups = append(footer.RowGroups, group)
	}

	data, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	if err != nil {
		return err
	}
	tail := binary.LittleEndian.AppendUint32([]byte(footerSumMagic), crc32.ChecksumIEEE(data))
	tail = binary.LittleEndian.AppendUint32(append(tail, data...), uint32(len(data)))
	_, _ = out.Write(append(tail, magic...))
	return out.Flush()
}

func schema(fields []Field) []format.SchemaElement {
	elements := []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(fields)))}}
	for _, f := range fields {
		e := format.SchemaElement{Name: f.Name, Type: thrift.New(f.Type.physical()), RepetitionType: thrift.New(format.Required)}
		if f.Optional {
			e.RepetitionType.Set(format.Optional)
		}
		switch f.Type {
		case Text:
			e.ConvertedType.Set(deprecated.UTF8)
			e.LogicalType.Value = new(format.StringType)
		case Uint64:
			e.ConvertedType.Set(deprecated.Uint64)
			e.LogicalType.Value = &format.IntType{BitWidth: 64}
		}
		elements = append(elements, e)
	}
	return elements
}
