package pdb

import (
	"bytes"
	"compress/flate"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// deflateStreams writes a PDB as MSFZ in chunks so small that records cross them.
// The first half of each stream is compressed, and the second is stored.
func deflateStreams(t testing.TB, data []byte) []byte {
	t.Helper()
	const headerSize, chunkSize = 80, 333
	streams, err := readStreams(data)
	testenv.Must(t, err)
	file := make([]byte, headerSize)
	var directory, plain, table []byte
	for _, s := range streams {
		if s.size < 2 {
			directory = append(directory, pack(-1)...)
			continue
		}
		contents := s.bytes(0, s.size)
		first, second := contents[:s.size/2], contents[s.size/2:]
		directory = append(directory, pack(len(first), len(plain)%chunkSize, 1<<31|uint32(len(plain)/chunkSize))...)
		directory = append(directory, pack(len(second), uint64(len(file)), 0)...)
		plain, file = append(plain, first...), append(file, second...)
	}
	for part := range slices.Chunk(plain, chunkSize) {
		var packed bytes.Buffer
		w, _ := flate.NewWriter(&packed, flate.HuffmanOnly)
		_, _ = w.Write(part)
		testenv.Must(t, w.Close())
		table = append(table, pack(uint64(len(file)), compressionDeflate, packed.Len(), len(part))...)
		file = append(file, packed.Bytes()...)
	}
	copy(file, pack([]byte(msfzMagic), uint64(0), uint64(len(file)), uint64(len(file)+len(directory)),
		len(streams), compressionNone, len(directory), len(directory), len(table)/20, len(table)))
	return slices.Concat(file, directory, table)
}

func TestCompressedPDBs(t *testing.T) {
	b, data := fixture(t, "x64")
	want := read(t, b, data)
	for name, packed := range map[string][]byte{
		"Microsoft's encoder": testenv.ReadFixture(t, "pe/x64.pdz"),
		"small chunks":        deflateStreams(t, data),
	} {
		if diff := cmp.Diff(want, read(t, b, packed), sameUnits); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestDamagedCompressedPDBs(t *testing.T) {
	b, data := fixture(t, "x64")
	sound := deflateStreams(t, data)
	lastChunk := len(sound) - 20
	patched := func(offset, value int) []byte {
		return slices.Concat(sound[:offset], pack(value), sound[offset+4:])
	}
	for want, damaged := range map[string][]byte{
		"truncated":        sound[:len(sound)-1],
		"version 1 ":       patched(32, 1),
		"limit of 1100":    patched(lastChunk+16, 1<<30),
		"compression 9 is": patched(lastChunk-20*3+8, 9),
		"lies outside":     patched(lastChunk+16, 0),
	} {
		f, err := Open(damaged)
		if err == nil {
			for _, c := range f.chunks {
				c.contents()
			}
			_, err = f.Reader(b)(newJob(func(error) {}))
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzCompressed(f *testing.F) {
	b, data := fixture(f, "x64")
	f.Add(deflateStreams(f, data))
	f.Add(testenv.ReadFixture(f, "pe/x64.pdz"))
	f.Fuzz(func(_ *testing.T, data []byte) {
		if file, err := Open(data); err == nil {
			_, _ = file.Reader(b)(newJob(func(error) {}))
		}
	})
}
