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

// ErrCacheUnwritable means that a download has nowhere to go.
var ErrCacheUnwritable = errors.New("cannot write to the cache")

// tooLargeError means that a file exceeds the limit for its server, in bytes.
type tooLargeError struct{ limit int64 }

func (e *tooLargeError) Error() string {
	return fmt.Sprintf("is larger than the download limit of %d bytes", e.limit)
}

// cache is a folder of unpacked files under the names that servers give them.
// It is empty if there is no cache.
type cache string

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

// store unpacks and checks a file of at most limit bytes, and only then gives it its name.
func (c cache) store(f file, r io.Reader, limit int64, check func([]byte) error) (string, error) {
	if c == "" {
		return "", fmt.Errorf("%w: it has no folder", ErrCacheUnwritable)
	}
	path := c.path(f)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", fmt.Errorf("%w: %w", ErrCacheUnwritable, err)
	}
	write := func(w io.Writer) error { return unpack(w, r, limit) }
	err := atomicfile.Checked(path, write, func(staged string) error { return withFile(staged, check) })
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

func isCabinet(data []byte) bool { return bytes.HasPrefix(data, []byte(cab.Magic)) }

// unpack copies a file, undoing gzip and cabinets. It detects them by their magic
// numbers, since a server's headers and a file's name often mislead.
func unpack(w io.Writer, r io.Reader, limit int64) error {
	const maxLayers = 2 // a .gz file may be gzipped again for the transfer
	for layer := 0; ; layer++ {
		buffered := bufio.NewReaderSize(r, 256<<10)
		magic, err := buffered.Peek(len(cab.Magic))
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case isCabinet(magic):
			return cab.Unpack(w, buffered)
		case bytes.HasPrefix(magic, []byte(gzipMagic)) && layer < maxLayers:
			r, err = gzip.NewReader(buffered)
			if err != nil {
				return err
			}
			continue
		}
		n, err := io.Copy(w, io.LimitReader(buffered, limit+1))
		if n > limit {
			return &tooLargeError{limit}
		}
		return err
	}
}

// withFile calls use with the contents of a file. An error in opening it does not name the file.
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
