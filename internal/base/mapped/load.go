package mapped

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/edsrzf/mmap-go"

	"github.com/binsize/binsize/internal/base/patherr"
)

// ErrTemporaryFile means that a temporary file could not be written or mapped.
var ErrTemporaryFile = errors.New("cannot keep its unpacked contents in a temporary file")

// Read is like Open, for one of very many files, which may be empty. Since a
// process can have only so many mappings, it copies a small file to the heap.
// Its error does not name the path.
func (f *Files) Read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() && info.Size() < largeFile {
		data, err := os.ReadFile(path)
		return data, patherr.Cause(err)
	}
	m, err := open(path)
	if err != nil {
		return nil, patherr.Cause(err)
	}
	f.add(m)
	return m.data, nil
}

// Load returns all that r yields, which is expected to be size bytes, or an unknown
// number if that is 0. Large contents go to a temporary file, which Close removes.
// An error is either the reader's or wraps [ErrTemporaryFile].
func (f *Files) Load(r io.Reader, size int64) ([]byte, error) {
	var head bytes.Buffer
	if size < largeFile {
		head.Grow(int(size) + bytes.MinRead)
		if _, err := head.ReadFrom(io.LimitReader(r, largeFile)); err != nil {
			return nil, err
		}
		if head.Len() < largeFile {
			return slices.Clip(head.Bytes()), nil
		}
	}
	m, err := spool(io.MultiReader(&head, r))
	if err != nil {
		return nil, err
	}
	f.add(m)
	return m.data, nil
}

// spool copies r to a temporary file, and maps that.
func spool(r io.Reader) (m mapping, err error) {
	file, err := os.CreateTemp("", "binsize-")
	if err != nil {
		return mapping{}, temporaryFileError(err)
	}
	// Where an open file can be removed, nothing is left behind even if the process is killed.
	_ = os.Remove(file.Name())
	defer func() {
		file.Close()
		if err != nil {
			_ = os.Remove(file.Name())
		}
	}()
	size, err := io.Copy(temporaryWriter{file}, r)
	if err != nil {
		return mapping{}, err
	}
	if size == 0 { // an empty file cannot be mapped
		return mapping{}, io.ErrUnexpectedEOF
	}
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return mapping{}, temporaryFileError(err)
	}
	return mapping{path: file.Name(), data: data}, nil
}

// temporaryWriter marks its errors, so that they can be told from those of the reader.
type temporaryWriter struct{ file *os.File }

func (w temporaryWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	if err != nil {
		return n, temporaryFileError(err)
	}
	return n, nil
}

func temporaryFileError(err error) error {
	return fmt.Errorf("%w in %s: %w", ErrTemporaryFile, os.TempDir(), patherr.Cause(err))
}

// Release gives up, ahead of Close, contents that Read or Load returned. Nothing may point into them any more.
func (f *Files) Release(data []byte) {
	if len(data) < largeFile {
		return
	}
	isData := func(m mmap.MMap) bool { return &m[0] == &data[0] && len(m) == len(data) }
	f.mu.Lock()
	defer f.mu.Unlock()
	i := slices.IndexFunc(f.maps, func(m mapping) bool { return isData(m.data) })
	if i >= 0 {
		f.large = slices.DeleteFunc(f.large, isData)
		_ = f.maps[i].close() // at worst the mapping stays until the process ends
		f.maps = slices.Delete(f.maps, i, i+1)
	}
}
