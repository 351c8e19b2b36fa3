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
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/binsize/binsize/internal/cab"
	"github.com/binsize/binsize/internal/mapped"
)

const (
	partialPrefix = ".partial-"
	gzipMagic     = "\x1f\x8b"
	// maxFileSize stops a download that has no end before it fills a large disk.
	maxFileSize = 64 << 30
)

// cache is a folder of unpacked files under the names that servers give them, so
// it is a symbol server itself. It is empty if the system has no place for one.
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

func (c cache) path(f file) string { return filepath.Join(string(c), filepath.FromSlash(f.names[0])) }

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
	partial, err := c.create()
	if err != nil {
		return "", fmt.Errorf("cannot write to the cache, which BINSIZE_CACHE_DIR can move: %w", err)
	}
	defer os.Remove(partial.Name())
	err = unpack(partial, r)
	if err == nil {
		err = partial.Sync()
	}
	if err := errors.Join(err, partial.Close()); err != nil {
		return "", err
	}
	if err := withFile(partial.Name(), check); err != nil {
		return "", err
	}
	path := c.path(f)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	// On Windows this fails if another process came first and has the file open.
	if err := os.Rename(partial.Name(), path); err != nil && c.lookup(f, check) == "" {
		return "", err
	}
	return path, nil
}

// create starts a file, and clears away those of runs that were killed.
func (c cache) create() (*os.File, error) {
	if c == "" {
		return nil, errors.New("there is no home folder")
	}
	if err := os.MkdirAll(string(c), 0o777); err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(string(c))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), partialPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(string(c), entry.Name())) // or the next run will
		}
	}
	return os.CreateTemp(string(c), partialPrefix)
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
			return errors.New("is implausibly large")
		}
		return err
	}
}

// withFile lends the contents of a file to use. An error does not name the file.
func withFile(path string, use func([]byte) error) error {
	var files mapped.Files
	defer files.Close()
	data, err := files.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	return use(data)
}
