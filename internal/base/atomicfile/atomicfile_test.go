package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/binsize/binsize/internal/testing/testenv"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func anything(string) error { return nil }

// pair fills a folder with two files of the same text.
func pair(s string) func(string) error {
	return func(dir string) error {
		return errors.Join(Create(filepath.Join(dir, "a"), text(s)), Create(filepath.Join(dir, "b"), text(s)))
	}
}

func read(path ...string) string {
	data, _ := os.ReadFile(filepath.Join(path...))
	return string(data)
}

func wantOnly(t *testing.T, dir string, names ...string) {
	t.Helper()
	entries, _ := os.ReadDir(dir)
	if !slices.EqualFunc(entries, names, func(e os.DirEntry, name string) bool { return e.Name() == name }) {
		t.Errorf("the folder holds %v, want %v", entries, names)
	}
}

func TestFailureLeavesTheOld(t *testing.T) {
	parent := t.TempDir()
	file, dir := filepath.Join(parent, "file"), filepath.Join(parent, "dir")
	testenv.Must(t, File(file, text("old")))
	testenv.Must(t, Dir(dir, anything, pair("old")))
	broken := errors.New("broken")
	err1 := File(file, func(w io.Writer) error { return errors.Join(text("new")(w), broken) })
	err2 := Dir(dir, anything, func(dir string) error { return errors.Join(pair("new")(dir), broken) })
	if !errors.Is(err1, broken) || !errors.Is(err2, broken) || read(file) != "old" || read(dir, "b") != "old" {
		t.Errorf("%v, %v; contents %q, %q", err1, err2, read(file), read(dir, "b"))
	}
	wantOnly(t, parent, "dir", "file")
}

func TestWritersTakeTurns(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "count")
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			err := Dir(dir, anything, func(fresh string) error {
				n, _ := strconv.Atoi(read(dir, "a"))
				return pair(strconv.Itoa(n + 1))(fresh)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if got := read(dir, "a"); got != "20" {
		t.Errorf("counted to %s", got)
	}
	wantOnly(t, filepath.Dir(dir), "count")
}

func TestNextRunCompletesTwoRenames(t *testing.T) {
	parent := t.TempDir()
	w := workspace{dir: filepath.Join(parent, prefix+"killed"), target: filepath.Join(parent, "out")}
	for dir, s := range map[string]string{w.fresh(): "new", w.aside(): "old"} {
		testenv.Must(t, os.MkdirAll(dir, 0o777))
		testenv.Must(t, pair(s)(dir))
	}
	testenv.Must(t, File(filepath.Join(parent, "other"), text("")))
	if got := read(w.target, "a"); got != "new" {
		t.Errorf("got %q", got)
	}
	wantOnly(t, parent, "other", "out")
}

func TestAReplacedFolderKeepsItsPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	dir := filepath.Join(t.TempDir(), "private")
	testenv.Must(t, Dir(dir, anything, func(dir string) error { return Create(filepath.Join(dir, "a"), text("old")) }))
	testenv.Must(t, os.Chmod(dir, 0o750))
	testenv.Must(t, os.Chmod(filepath.Join(dir, "a"), 0o640))
	testenv.Must(t, Dir(dir, anything, pair("new")))
	for name, want := range map[string]os.FileMode{".": 0o750, "a": 0o640, "b": 0o640} {
		info, err := os.Stat(filepath.Join(dir, name))
		testenv.Must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has the mode %v, want %v", name, info.Mode().Perm(), want)
		}
	}
}
