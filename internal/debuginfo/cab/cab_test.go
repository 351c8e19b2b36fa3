package cab

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/flate"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// sample returns bytes with near and far repeats, runs, and x86 calls.
func sample(size int, r *rand.Rand) []byte {
	data := []byte("sample")
	for len(data) < size {
		switch r.IntN(5) {
		case 0:
			data = binary.LittleEndian.AppendUint32(append(data, 0xe8), uint32(r.IntN(4*size)-2*size))
		case 1:
			data = binary.LittleEndian.AppendUint64(data, r.Uint64())
		case 2:
			data = append(data, bytes.Repeat(data[len(data)-1-r.IntN(3):], r.IntN(100))...)
		default:
			from := r.IntN(len(data))
			data = append(data, data[from:min(len(data), from+r.IntN(300))]...)
		}
	}
	return data[:size]
}

func lzxCabinet(data []byte, windowBits int, callRange int32, r *rand.Rand) []byte {
	return cabinet(methodLZX|windowBits<<8, len(data), encodeLZX(data, windowBits, callRange, r))
}

// mszipCabinet has blocks that refer to the one before, as makecab's do and gcab's don't.
func mszipCabinet(t testing.TB, data []byte) []byte {
	var blocks [][]byte
	for pos := 0; pos < len(data); pos += blockSize {
		block := bytes.NewBufferString("CK")
		w, err := flate.NewWriterDict(block, flate.BestCompression, data[max(0, pos-blockSize):pos])
		if err != nil {
			t.Fatal(err)
		}
		if _, err := w.Write(data[pos:min(len(data), pos+blockSize)]); err != nil || w.Close() != nil {
			t.Fatal("cannot deflate")
		}
		blocks = append(blocks, block.Bytes())
	}
	return cabinet(methodMSZIP, len(data), blocks)
}

func expectContents(t *testing.T, packed, want []byte) {
	t.Helper()
	var got bytes.Buffer
	if err := Unpack(&got, bytes.NewReader(packed)); err != nil || !bytes.Equal(got.Bytes(), want) {
		t.Errorf("got %d bytes that differ from the %d that were packed; error: %v", got.Len(), len(want), err)
	}
}

func writeFile(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAgreesWithCabextract(t *testing.T) {
	check := func(t *testing.T, packed, data []byte) {
		expectContents(t, packed, data)
		t.Run("cabextract", func(t *testing.T) {
			if testenv.Run(t, "cabextract", "-qp", writeFile(t, "f.cab", packed)) != string(data) {
				t.Error("the test's encoder is wrong")
			}
		})
	}
	for windowBits := 15; windowBits <= 21; windowBits++ {
		t.Run(fmt.Sprint("LZX ", windowBits), func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, uint64(windowBits)))
			data := sample(300_000+5<<windowBits/2, r) // enough for the window to slide
			check(t, lzxCabinet(data, windowBits, int32(windowBits%2*len(data)), r), data)
		})
	}
	t.Run("MSZIP", func(t *testing.T) {
		data := sample(150_000, rand.New(rand.NewPCG(2, 2)))
		check(t, mszipCabinet(t, data), data)
	})
}

func TestReadsWhatGcabWrites(t *testing.T) {
	data := sample(100_001, rand.New(rand.NewPCG(3, 3)))
	for _, flags := range []string{"-cn", "-cnz"} {
		path := filepath.Join(t.TempDir(), "a.pd_")
		testenv.Run(t, "gcab", flags, path, writeFile(t, "a.pdb", data), writeFile(t, "second", []byte("more")))
		packed, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		expectContents(t, packed, data)

		packed[len(packed)/2] ^= 1
		if err := Unpack(io.Discard, bytes.NewReader(packed)); err == nil || !strings.Contains(err.Error(), "wrong checksum") {
			t.Errorf("gcab %s with one bit flipped: %v", flags, err)
		}
	}
}

func TestCutCabinetIsAnError(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	packed := lzxCabinet(sample(40_000, r), 15, 0, r)
	for size := 0; size < len(packed); size += 1 + size/8 {
		if Unpack(io.Discard, bytes.NewReader(packed[:size])) == nil {
			t.Errorf("%d of %d bytes unpack without an error", size, len(packed))
		}
	}
}

func FuzzUnpack(f *testing.F) {
	r := rand.New(rand.NewPCG(5, 5))
	for range 6 {
		f.Add(lzxCabinet(sample(600, r), 15, 1000, r))
	}
	f.Add(mszipCabinet(f, sample(600, r)))
	f.Fuzz(func(_ *testing.T, data []byte) { _ = Unpack(io.Discard, bytes.NewReader(data)) })
}

func BenchmarkLZX(b *testing.B) {
	r := rand.New(rand.NewPCG(6, 6))
	data := sample(4<<20, r)
	packed := lzxCabinet(data, 21, 12_000_000, r)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if err := Unpack(io.Discard, bytes.NewReader(packed)); err != nil {
			b.Fatal(err)
		}
	}
}
