package schema_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/store/schema"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/reader"
)

var benchProfile = flag.String("profile", "", "a stored profile for BenchmarkRanges, in place of a random one")

// libraryRange asks parquet-go for the encodings that binsize uses. A zero is null.
type libraryRange struct {
	SectionID int32  `parquet:"section_id,dict"`
	Start     int64  `parquet:"start,delta"`
	Size      int64  `parquet:"size,dict"`
	Zerofill  int64  `parquet:"zerofill,dict"`
	StackID   int32  `parquet:"stack_id,optional,delta"`
	PathID    int32  `parquet:"path_id,optional,dict"`
	Line      int32  `parquet:"line,optional"`
	SymbolID  int32  `parquet:"symbol_id,optional,delta"`
	UnitID    int32  `parquet:"unit_id,optional,dict"`
	Kind      string `parquet:"kind,dict"`
	Evidence  string `parquet:"evidence,dict"`
}

// BenchmarkRanges encodes the largest table with binsize's page coder and with parquet-go's writer.
func BenchmarkRanges(b *testing.B) {
	p := profiletest.Random(1, 500_000)
	if *benchProfile != "" {
		var err error
		p, err = reader.Read(*benchProfile)
		testenv.Must(b, err)
	}
	r := &p.Ranges
	b.Run("binsize", func(b *testing.B) {
		var encoded *schema.Encoded
		for b.Loop() {
			var err error
			encoded, err = schema.Encode(&format.Profile{Ranges: *r})
			testenv.Must(b, err)
		}
		dir := b.TempDir()
		testenv.Must(b, encoded.Write(dir))
		info, err := os.Stat(filepath.Join(dir, schema.Ranges.File()))
		testenv.Must(b, err)
		b.ReportMetric(float64(info.Size()), "bytes")
	})
	b.Run("parquet-go", func(b *testing.B) {
		rows := make([]libraryRange, r.Len())
		for i := range rows {
			rows[i] = libraryRange{
				r.SectionID[i], r.Start[i], r.Size[i], r.Zerofill[i], r.StackID[i] + 1, r.PathID[i] + 1,
				r.Line[i], r.SymbolID[i] + 1, r.UnitID[i] + 1, r.Kind[i].String(), r.Evidence[i].String(),
			}
		}
		var file bytes.Buffer
		for b.Loop() {
			file.Reset()
			testenv.Must(b, parquet.Write(&file, rows, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(1<<17)))
		}
		b.ReportMetric(float64(file.Len()), "bytes")
	})
}
