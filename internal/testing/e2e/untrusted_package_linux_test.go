package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/flate"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/testing/packtest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

const (
	mebibyte  = 1 << 20
	bombBytes = 4 << 30
)

// zipBomb returns a zip file whose one member inflates to bombBytes, whatever size it states.
func zipBomb(t *testing.T, statedSize uint64) []byte {
	var block, out bytes.Buffer
	deflater, err := flate.NewWriter(&block, flate.BestCompression)
	testenv.Must(t, err)
	_, _ = deflater.Write(make([]byte, mebibyte))
	testenv.Must(t, deflater.Flush())
	const lastBlock = "\x03\x00"
	stream := append(bytes.Repeat(block.Bytes(), bombBytes/mebibyte), lastBlock...)

	z := zip.NewWriter(&out)
	w, err := z.CreateRaw(&zip.FileHeader{Name: "zeros", Method: zip.Deflate, CompressedSize64: uint64(len(stream)), UncompressedSize64: statedSize})
	testenv.Must(t, err)
	_, _ = w.Write(stream)
	testenv.Must(t, z.Close())
	return out.Bytes()
}

// tarBomb returns a .tar.zst file with one member of bombBytes.
func tarBomb(t *testing.T) []byte {
	var header bytes.Buffer
	testenv.Must(t, tar.NewWriter(&header).WriteHeader(&tar.Header{Name: "zeros", Size: bombBytes}))
	zeros := packtest.Compress(t, "zst", make([]byte, 16*mebibyte))
	return slices.Concat(packtest.Compress(t, "zst", header.Bytes()), bytes.Repeat(zeros, bombBytes/(16*mebibyte)+1))
}

// nested returns a zip file in which each level has some copies of the next.
func nested(t *testing.T, levels, copies int, data []byte) []byte {
	for range levels {
		files := make([]packtest.File, copies)
		for i := range files {
			files[i] = packtest.File{Name: fmt.Sprint(i, ".zip"), Data: data}
		}
		data = packtest.Zip(t, zip.Deflate, files...)
	}
	return data
}

func TestUntrustedPackagesEndSafely(t *testing.T) {
	text := []byte("text")
	escapes := []packtest.File{{Name: "../escaped", Data: text}, {Name: "../../escaped", Data: text}}
	loops := []packtest.File{{Name: "a", Link: "b"}, {Name: "b", Link: "a"}, {Name: "c/up", Link: ".."}, {Name: "file", Data: text}}
	for _, test := range []struct {
		input   string
		refusal string // or else it gets a profile
		warning string
	}{
		{input: packtest.Write(t, "bomb.zip", zipBomb(t, bombBytes)), refusal: "decompression bomb"},
		{input: packtest.Write(t, "liar.zip", zipBomb(t, 1000)), warning: "zeros: is damaged"},
		{input: packtest.Write(t, "bomb.tar.zst", tarBomb(t)), refusal: "decompression bomb"},
		{input: packtest.Write(t, "layers.zip", nested(t, 4, 16, make([]byte, mebibyte))), refusal: "decompression bomb"},
		{input: packtest.Write(t, "deep.zip", nested(t, 20, 1, text)), refusal: "nested deeper than the limit"},
		{input: packtest.Write(t, "long.zip", packtest.Zip(t, zip.Store, packtest.File{Name: strings.Repeat("a/", 5000) + "a"})), refusal: "over the limit"},
		{input: packtest.Write(t, "escapes.zip", packtest.Zip(t, zip.Deflate, escapes...))},
		{input: packtest.Write(t, "escapes.tar", packtest.Tar(t, slices.Concat(loops, escapes)...))},
		{input: packtest.Folder(t, loops...)},
	} {
		t.Run(filepath.Base(test.input), func(t *testing.T) {
			out, temporary, neighbours := t.TempDir(), t.TempDir(), listing(t, filepath.Dir(test.input))
			t.Setenv("TMPDIR", temporary)
			o := capped(t, out, "binsize-extract", "-q", "-o", "p", test.input)
			if test.refusal != "" {
				if !o.refused(test.input, test.refusal) || listing(t, out) != "" {
					t.Errorf("%v, leaving %q\n%s", o.ProcessState, listing(t, out), o.stderr)
				}
			} else {
				if !o.Success() || listing(t, out) != "p" || !strings.Contains(o.stderr, test.warning) {
					t.Fatalf("%v, leaving %q\n%s", o.ProcessState, listing(t, out), o.stderr)
				}
				succeed(t, out, "binsize-query", "verify", "p")
			}
			testenv.Equal(t, "temporary files", listing(t, temporary), "")
			testenv.Equal(t, "beside the input", listing(t, filepath.Dir(test.input)), neighbours)
			if beside := listing(t, filepath.Dir(out)); strings.Contains(beside, "escaped") {
				t.Errorf("beside the output: %s", beside)
			}
		})
	}
}
