package mapped_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestFromFS(t *testing.T) {
	files := mapped.FromFS(fstest.MapFS{"lib/a.debug": {Data: []byte("a")}, "empty": {}})
	data, err := files.Open(filepath.FromSlash("./bin/../lib/a.debug"))
	testenv.Must(t, err)
	testenv.Equal(t, "contents", string(data), "a")

	for _, path := range []string{"absent", "/lib/a.debug", "../lib/a.debug"} {
		if _, err := files.Open(path); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
	for path, want := range map[string]string{"lib": "lib: is a folder, not a file", "empty": "empty: file is empty"} {
		if _, err := files.Open(path); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
	if _, err := mapped.FromFS(nil).Stat("."); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("without a file system: got %v", err)
	}
}
