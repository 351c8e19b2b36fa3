package symsrv

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/binsize/binsize/internal/base/atomicfile"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/debuginfo/cab"
)

const (
	gzipMagic = "\x1f\x8b"
	// maxFileSize stops a download that has no end before it fills a large disk.
	maxFileSize = 64 << 30
)

// cache is a folder of unpacked files under the names that servers give them.
// It is empty if the system has no place for one.
type cache string

func defaultCache() cache {
	if dir := os.Getenv("BINSIZE_CACHE_DIR"); dir != "" {
		return cache(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return cache(filepath.Join(dir, "binsize", "symbols"))
}

func (c cache) path(f file) string {
	name := f.names[0]
	if f.layout == layoutMozilla {
		name = strings.TrimSuffix(name, ".gz")
	}
	return filepath.Join(string(c), filepath.FromSlash(name))
}

// lookup returns the path of a file if it is there and sound. A damaged one is
// replaced by the next download.
func (c cache) lookup(f file, check func([]byte) error) string {
	if c == "" || withFile(c.path(f), check) != nil {
		return ""
	}
	return c.path(f)
}

// store unpacks and checks a file, and only then gives it its name.
func (c cache) store(f file, r io.Reader, check func([]byte) error) (string, error) {
	path, err := c.path(f), errors.New("there is no home folder")
	if c != "" {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err != nil {
		return "", fmt.Errorf("cannot write to the cache, which BINSIZE_CACHE_DIR can move: %w", err)
	}
	err = atomicfile.Checked(path, func(w io.Writer) error { return unpack(w, r) }, func(staged string) error { return withFile(staged, check) })
	// On Windows the renaming fails if another process came first and has the file open.
	if err == nil || c.lookup(f, check) != "" {
		return path, nil
	}
	for range strings.Count(f.names[0], "/") {
		path = filepath.Dir(path)
		_ = os.Remove(path) // only if it is empty
	}
	return "", err
}

func isPacked(data []byte) bool { return bytes.HasPrefix(data, []byte(cab.Magic)) }

// unpack copies a file, undoing gzip and cabinets. It goes by their magic
// numbers, since a server's headers and a file's name often mislead.
func unpack(w io.Writer, r io.Reader) error {
	const maxLayers = 2 // a .gz file may be gzipped again for the transfer
	for layer := 0; ; layer++ {
		buffered := bufio.NewReaderSize(r, 256<<10)
		magic, err := buffered.Peek(len(cab.Magic))
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case isPacked(magic):
			return cab.Unpack(w, buffered)
		case bytes.HasPrefix(magic, []byte(gzipMagic)) && layer < maxLayers:
			if r, err = gzip.NewReader(buffered); err != nil {
				return err
			}
			continue
		}
		n, err := io.Copy(w, io.LimitReader(buffered, maxFileSize))
		if n == maxFileSize {
			return fmt.Errorf("is larger than the limit of %d GiB", maxFileSize>>30)
		}
		return err
	}
}

// withFile lends the contents of a file to use. An error in opening it does not name the file.
func withFile(path string, use func([]byte) error) error {
	var files mapped.Files
	return files.During(func() error {
		data, err := files.Open(path)
		if err != nil {
			return errors.Unwrap(err)
		}
		return use(data)
	})
}
