package pdb

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/testing/testenv"
)

var sameUnits = cmpopts.EquateEmpty()

// pack concatenates little-endian values, and strings with a zero after them.
func pack(values ...any) (data []byte) {
	for _, v := range values {
		if s, ok := v.(string); ok {
			v = append([]byte(s), 0)
		} else if n, ok := v.(int); ok {
			v = uint32(n)
		}
		data, _ = binary.Append(data, binary.LittleEndian, v)
	}
	return data
}

// repack writes the streams of a PDB in shuffled pages of another size. The result
// is the whole file once skipped unused pages are put in after the first.
func repack(t testing.TB, data []byte, pageSize, skipped int) []byte {
	t.Helper()
	streams, err := readStreams(data)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	file := make([]byte, pageSize)
	store := func(contents []byte) (pages []byte) {
		first, count := len(file)/pageSize, (len(contents)+pageSize-1)/pageSize
		file = append(file, make([]byte, count*pageSize)...)
		for i, page := range random.Perm(count) {
			copy(file[(first+page)*pageSize:][:pageSize], contents[i*pageSize:])
			pages = append(pages, pack(skipped+first+page)...)
		}
		return pages
	}
	sizes, pages := pack(len(streams)), []byte(nil)
	for _, s := range streams {
		sizes, pages = append(sizes, pack(uint32(s.size))...), append(pages, store(s.bytes(0, s.size))...)
	}
	directory := pack(sizes, pages)
	list := store(store(directory))
	copy(file, pack([]byte(msfMagic), pageSize, 1, skipped+len(file)/pageSize, len(directory), 0, list))
	return file
}

func TestPagesOfAnySizeAndOrder(t *testing.T) {
	b, data := fixture(t, "x64")
	want := read(t, b, data)
	for pageSize := 512; pageSize <= 1<<16; pageSize *= 2 {
		if diff := cmp.Diff(want, read(t, b, repack(t, data, pageSize, 0)), sameUnits); diff != "" {
			t.Errorf("pages of %d bytes: %s", pageSize, diff)
		}
	}
	if diff := cmp.Diff(stacks(want[0], 0), stacks(readFixture(t, "x64-8k")[0], 0)); diff != "" {
		t.Errorf("/pdbpagesize:8192: %s", diff)
	}
}

func TestStreamsBeyondFourGigabytes(t *testing.T) {
	testenv.Linux(t) // for sparse files
	const pageSize, skipped = 8192, 600_000
	b, data := fixture(t, "x64")
	packed := repack(t, data, pageSize, skipped)
	file, err := os.Create(filepath.Join(t.TempDir(), "large.pdb"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for offset, part := range map[int64][]byte{0: packed[:pageSize], (skipped + 1) * pageSize: packed[pageSize:]} {
		if _, err := file.WriteAt(part, offset); err != nil {
			t.Fatal(err)
		}
	}
	var files mapped.Files
	defer files.Close()
	large, err := files.Open(file.Name())
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(read(t, b, data), read(t, b, large), sameUnits); diff != "" {
		t.Error(diff)
	}
}
