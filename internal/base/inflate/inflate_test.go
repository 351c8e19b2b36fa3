package inflate_test

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"io"
	"math/rand/v2"
	"testing"

	peer "github.com/klauspost/compress/zlib"

	"github.com/binsize/binsize/internal/base/inflate"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func deflate(t testing.TB, data []byte, level int) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := zlib.NewWriterLevel(&out, level)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// sample has bytes of very unequal frequency, for long codes, and repeats at all distances.
func sample(random *rand.Rand, size int) []byte {
	var data []byte
	for len(data) < size {
		if len(data) == 0 || random.IntN(8) > 0 {
			data = append(data, byte(random.ExpFloat64()*9))
			continue
		}
		distance := 1 + random.IntN(min(len(data), 1<<random.IntN(16)))
		for range random.IntN(1 << random.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:size]
}

func TestInflatesWhatTheStandardLibraryDeflates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{0, 1, 10, 300, 70_000, 2_500_000} {
		want := sample(random, size)
		for _, level := range []int{zlib.NoCompression, zlib.HuffmanOnly, zlib.BestSpeed, zlib.DefaultCompression} {
			calls := 0
			got, err := inflate.Zlib(deflate(t, want, level), size, func(prefix []byte) {
				if calls++; !bytes.HasPrefix(want, prefix) {
					t.Errorf("size %d, level %d: a prefix of %d bytes is wrong", size, level, len(prefix))
				}
			})
			if err != nil || !bytes.Equal(got, want) || calls <= size/2_000_000 {
				t.Errorf("size %d, level %d: %d bytes after %d prefixes, error %v", size, level, len(got), calls, err)
			}
		}
	}
}

func TestRefusesAWrongSizeACutAndAFlippedBit(t *testing.T) {
	want := sample(rand.New(rand.NewPCG(2, 2)), 2000)
	data := deflate(t, want, zlib.DefaultCompression)
	for _, size := range []int{0, len(want) - 1, len(want) + 1} {
		if _, err := inflate.Zlib(data, size, nil); err == nil {
			t.Errorf("a size of %d is accepted", size)
		}
	}
	for i := range data {
		if _, err := inflate.Zlib(data[:i], len(want), nil); err == nil {
			t.Errorf("a cut at %d is accepted", i)
		}
		data[i] ^= 1
		if got, err := inflate.Zlib(data, len(want), nil); err == nil && !bytes.Equal(got, want) {
			t.Errorf("a flipped bit at %d gives other data", i)
		}
		data[i] ^= 1
	}
}

func TestEverySizeThatIsTooSmall(t *testing.T) {
	text := testenv.ReadFixture(t, "elf/wordcount.cpp")
	data := deflate(t, text, zlib.DefaultCompression)
	for size := range text {
		if _, err := inflate.Zlib(data, size, nil); err == nil {
			t.Errorf("%d bytes fit in %d", len(text), size)
		}
	}
}

func FuzzZlib(f *testing.F) {
	for _, size := range []int{5, 200, 3000} {
		f.Add(deflate(f, sample(rand.New(rand.NewPCG(3, 3)), size), zlib.DefaultCompression))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var want []byte
		r, err := zlib.NewReader(bytes.NewReader(data))
		if err == nil {
			want, err = io.ReadAll(r)
		}
		_, _ = inflate.Zlib(data, len(want)/2, nil)
		got, ourErr := inflate.Zlib(data, len(want), nil)
		// A preset dictionary is refused here.
		if err == nil && data[1]&0x20 == 0 && (ourErr != nil || !bytes.Equal(got, want)) {
			t.Fatalf("%d bytes, want %d; error %v", len(got), len(want), ourErr)
		}
	})
}

func BenchmarkZlib(b *testing.B) {
	file := testenv.ReadFixture(b, "elf/wordcount")
	f, err := elf.NewFile(bytes.NewReader(file))
	if err != nil {
		b.Fatal(err)
	}
	const headerSize = 24
	info := f.Section(".debug_info")
	data, size := file[info.Offset+headerSize:info.Offset+info.FileSize], int(info.Size)
	b.Run("binsize", func(b *testing.B) {
		for b.SetBytes(int64(size)); b.Loop(); {
			if _, err := inflate.Zlib(data, size, nil); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("klauspost", func(b *testing.B) {
		for b.SetBytes(int64(size)); b.Loop(); {
			r, err := peer.NewReader(bytes.NewReader(data))
			if err != nil {
				b.Fatal(err)
			}
			if _, err := io.ReadFull(r, make([]byte, size)); err != nil {
				b.Fatal(err)
			}
		}
	})
}
