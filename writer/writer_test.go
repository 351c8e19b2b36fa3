package writer_test

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/reader"
	"github.com/binsize/binsize/writer"
)

func write(t testing.TB, p *format.Profile) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "app.binsize")
	testenv.Must(t, writer.Write(dir, p))
	return dir
}

// contents returns all the files below a folder.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	testenv.Must(t, filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		files[strings.TrimPrefix(path, dir)] = string(data)
		return err
	}))
	return files
}

func TestSameBytesAtAnyThreadCount(t *testing.T) {
	p := profiletest.Random(1, 140_000)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := contents(t, write(t, p))
	runtime.GOMAXPROCS(5)
	if !reflect.DeepEqual(one, contents(t, write(t, p))) {
		t.Error("1 and 5 threads wrote different bytes")
	}
}

func TestReplacesOnlyAProfile(t *testing.T) {
	add := func(name string) func(string) error {
		return func(dir string) error { return os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o666) }
	}
	for _, c := range []struct {
		name    string
		profile bool
		prepare func(dir string) error
		refusal string
	}{
		{"empty folder", false, func(string) error { return nil }, ""},
		{"damaged profile", true, add("ranges.parquet"), ""},
		{"profile with notes", true, add("notes.txt"), `holds "notes.txt"`},
		{"another's table", false, add("summary.parquet"), "not a profile"},
		{"file", false, func(dir string) error { os.Remove(dir); return add("")(dir) }, "is a file"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "out")
			testenv.Must(t, os.Mkdir(dir, 0o777))
			if c.profile {
				testenv.Must(t, writer.Write(dir, profiletest.Random(1, 10)))
			}
			testenv.Must(t, c.prepare(dir))
			before := contents(t, filepath.Dir(dir))
			err := writer.Write(dir, profiletest.Small())
			if c.refusal == "" {
				testenv.Must(t, err)
				if !reflect.DeepEqual(contents(t, dir), contents(t, write(t, profiletest.Small()))) {
					t.Error("the new profile is not there")
				}
			} else if err == nil || !strings.Contains(err.Error(), c.refusal) || !reflect.DeepEqual(before, contents(t, filepath.Dir(dir))) {
				t.Errorf("got %v, want %q and nothing changed", err, c.refusal)
			}
		})
	}
}

func TestRefusesAnInvalidProfile(t *testing.T) {
	p := profiletest.Small()
	p.Ranges.Size = nil
	if err := writer.Write(filepath.Join(t.TempDir(), "out"), p); err == nil {
		t.Error("wrote it")
	}
}

func TestReadersSeeOneOfTwoWriters(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot rename a folder that is being read")
	}
	profiles := []*format.Profile{profiletest.Small(), profiletest.Random(1, 50)}
	dir := write(t, profiles[0])
	var all sync.WaitGroup
	for _, p := range profiles {
		all.Go(func() {
			for range 10 {
				if err := writer.Write(dir, p); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for range 100 {
		if p, err := reader.Read(dir); err != nil || !reflect.DeepEqual(p, profiles[0]) && !reflect.DeepEqual(p, profiles[1]) {
			t.Errorf("read neither profile: %v", err)
		}
	}
	all.Wait()
	if entries, _ := os.ReadDir(filepath.Dir(dir)); len(entries) != 1 {
		t.Errorf("leftovers: %v", entries)
	}
}

func BenchmarkWrite(b *testing.B) {
	p := profiletest.Random(1, 1_000_000)
	for b.Loop() {
		write(b, p)
	}
}
