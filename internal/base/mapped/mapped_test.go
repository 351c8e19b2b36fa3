//go:build unix

package mapped_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/base/parallel"
)

func TestAFileThatChangesWhileItIsRead(t *testing.T) {
	const size = 1 << 17
	cut := func(to int64) func(string) error { return func(path string) error { return os.Truncate(path, to) } }
	vanish := func(path string) error { _ = cut(0)(path); return os.Remove(path) }
	replace := func(path string) error { _ = os.Remove(path); return os.WriteFile(path, []byte("new"), 0o666) }
	for where, run := range map[string]func(read func()){
		"caller": func(read func()) { read() },
		"task":   func(read func()) { parallel.Go(read).Wait() },
		"nested": func(read func()) { parallel.For(4, func(int) { parallel.For(4, func(int) { read() }) }) },
	} {
		for i, c := range []struct {
			change func(path string) error
			want   string
		}{{cut(10), "changed while"}, {cut(size - 1), "changed while"}, {vanish, "was truncated"}, {replace, ""}} {
			path := filepath.Join(t.TempDir(), "input")
			if err := os.WriteFile(path, make([]byte, size), 0o666); err != nil {
				t.Fatal(err)
			}
			var files mapped.Files
			err := files.During(func() error {
				data, err := files.Open(path)
				if err == nil {
					err = c.change(path)
					run(func() { _ = bytes.IndexByte(data, 1) })
				}
				return err
			})
			if c.want == "" && err != nil || c.want != "" && !strings.HasPrefix(fmt.Sprint(err), path+": "+c.want) {
				t.Errorf("%s, change %d: got %v, want %q", where, i, err, c.want)
			}
		}
	}
}

func TestOtherPanicsGoOnWithTheirStack(t *testing.T) {
	defer func() {
		if text := fmt.Sprint(recover()); !strings.HasPrefix(text, "a bug") || !strings.Contains(text, "mapped_test.go") {
			t.Errorf("the panic is %s", text)
		}
	}()
	_ = new(mapped.Files).During(func() error {
		parallel.For(9, func(int) { panic("a bug") })
		return nil
	})
}
