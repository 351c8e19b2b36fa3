package columnar

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/format"
	"pgregory.net/rapid"
)

func TestIntegersRoundTrip(t *testing.T) {
	var encoder Encoder
	rapid.Check(t, func(t *rapid.T) {
		field := Field{Name: "n", Optional: true}
		field.Type = rapid.SampledFrom([]Type{Int32, Int64, Uint64}).Draw(t, "type")
		field.Encoding = rapid.SampledFrom([]Encoding{Plain, Delta, Dictionary}).Draw(t, "encoding")
		values := rapid.Int64()
		if field.Type == Int32 {
			values = rapid.Int64Range(math.MinInt32, math.MaxInt32)
		}
		var b Batch
		for _, v := range rapid.SliceOfN(values, 1, 400).Draw(t, "values") {
			for range rapid.SampledFrom([]int{1, 1, 1, 9, 70}).Draw(t, "repeats") {
				b.Rows++
				if b.Present = append(b.Present, uint8(min(1, uint64(v)%7))); uint64(v)%7 != 0 {
					b.Ints = append(b.Ints, v)
				}
			}
		}
		want := slices.Clone(b.Ints)
		chunk, err := encoder.Encode(field, &b)
		var data bytes.Buffer
		if err != nil || Write(&data, []Field{field}, [][]Chunk{{chunk}}, nil) != nil {
			t.Fatal(err)
		}
		f, err := Open(bytes.NewReader(data.Bytes()), int64(data.Len()))
		if err != nil {
			t.Fatal(err)
		}
		err = new(Decoder).Decode(f, 0, field, func(_ int, got *Batch) error {
			if !slices.Equal(got.Ints, want) || len(want) < b.Rows && !slices.Equal(got.Present, b.Present) {
				t.Fatalf("got %v, want %v", got.Ints, want)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

// FuzzRows starts behind the checksums and the compression, where changed bytes seldom get.
func FuzzRows(f *testing.F) {
	for _, field := range []Field{
		{Type: Int32}, {Type: Int32, Encoding: Delta}, {Type: Int64, Encoding: Delta}, {Type: Int64, Encoding: Dictionary},
		{Type: Bool}, {Type: Text}, {Type: Text, Encoding: Delta},
	} {
		b := Batch{Rows: 3, Ints: []int64{1, 0, 1}}
		if field.Type == Text {
			b.Ints, b.Texts = nil, []string{"a", "ab", "b"}
		}
		e := Encoder{level: 1}
		encoding := e.encodeValues(new(Chunk), field, &b)
		f.Add(uint8(field.Type), uint8(encoding), uint16(3), []byte{6, 1}, e.values)
	}
	f.Fuzz(func(t *testing.T, kind, encoding uint8, rows uint16, levels, body []byte) {
		d := Decoder{field: Field{Type: Type(kind) % (Text + 1), Optional: true}}
		d.column = column{physical: d.field.Type.physical(), optional: true}
		d.dict = Batch{Rows: 2, Ints: []int64{1, 0}, Texts: []string{"a", "b"}}
		d.batch.Reset(int(rows))
		if d.decodeRows(levels, format.Encoding(encoding), body) != nil {
			return
		}
		if nulls := bytes.Count(d.batch.Present, []byte{0}); d.batch.Values()+nulls != int(rows) {
			t.Errorf("%d values and %d nulls in %d rows", d.batch.Values(), nulls, rows)
		}
	})
}
