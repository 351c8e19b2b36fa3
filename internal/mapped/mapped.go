// Package mapped maps input files into memory.
package mapped

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/edsrzf/mmap-go"
)

// Files is a set of read-only mappings that end together. The zero value is
// ready for use, by several goroutines at once.
type Files struct {
	mu   sync.Mutex
	maps []mmap.MMap
}

// Open returns the contents of a file, valid until Close. An error starts with
// the path, and wraps [fs.ErrNotExist] if there is no such file.
func (f *Files) Open(path string) ([]byte, error) {
	data, err := open(path)
	if err != nil {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.maps = append(f.maps, data)
	return data, nil
}

func open(path string) (mmap.MMap, error) {
	// Look before opening: opening a pipe would block.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("is a folder, not a file")
	case !info.Mode().IsRegular():
		return nil, errors.New("is not a regular file")
	case info.Size() == 0:
		return nil, errors.New("file is empty")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	return data, errors.Join(err, file.Close())
}

// Close unmaps all the files.
func (f *Files) Close() error {
	var err error
	for _, m := range f.maps {
		err = errors.Join(err, m.Unmap())
	}
	f.maps = nil
	return err
}
