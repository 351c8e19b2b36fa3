// Package mapped maps input files into memory.
package mapped

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"runtime/debug"
	"sync"

	"github.com/edsrzf/mmap-go"

	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/patherr"
)

// Files is a set of read-only mappings that are closed together. The zero value is
// ready for use, by several goroutines at once.
type Files struct {
	mu   sync.Mutex
	maps []mapping
}

type mapping struct {
	path string
	data mmap.MMap
	info fs.FileInfo // from before it was mapped
}

// Open returns the contents of a file, valid until Close. An error starts with
// the path, and wraps [fs.ErrNotExist] if there is no such file.
func (f *Files) Open(path string) ([]byte, error) {
	m, err := open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, patherr.Cause(err))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.maps = append(f.maps, m)
	return m.data, nil
}

func open(path string) (mapping, error) {
	// Look before opening: opening a pipe would block.
	info, err := os.Stat(path)
	if err != nil {
		return mapping{}, err
	}
	if err := checkReadable(info); err != nil {
		return mapping{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return mapping{}, err
	}
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	return mapping{path, data, info}, errors.Join(err, file.Close())
}

// Size returns the bytes of all the files together.
func (f *Files) Size() (size int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, m := range f.maps {
		size += m.info.Size()
	}
	return size
}

// During calls work, which opens and reads the files, and then closes them.
//
// Reading a mapped file that has been truncated, or whose disk has gone, is a
// memory fault. During turns such a fault in work, or in a goroutine of package
// parallel, into an error that names the file. It also returns an error if a file
// was modified meanwhile, since work may have read parts of two versions.
// Replacing a file with a new one is harmless.
func (f *Files) During(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		panicked := recover()
		if changed := f.checkUnchanged(panicked); changed != nil {
			err = changed
		} else if panicked != nil {
			panic(panicked)
		}
		err = errors.Join(err, f.Close())
	}()
	return work()
}

type memoryFault interface {
	error
	Addr() uintptr
}

// checkUnchanged returns an error if a file has changed, or if the value of a panic is a fault in one.
func (f *Files) checkUnchanged(panicked any) error {
	cause, _ := panicked.(error)
	fault, faulted := errors.AsType[memoryFault](cause)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, m := range f.maps {
		now, err := os.Stat(m.path)
		switch {
		case err == nil && os.SameFile(now, m.info) && (now.Size() != m.info.Size() || !now.ModTime().Equal(m.info.ModTime())):
			return fmt.Errorf("%s: changed while it was being read; is a build still writing it?", m.path)
		case faulted && fault.Addr()-reflect.ValueOf(m.data).Pointer() < uintptr(len(m.data)):
			return fmt.Errorf("%s: was truncated or became unreadable while it was being read", m.path)
		}
	}
	return nil
}

// minEvictSize is the size of the smallest file that is worth evicting.
const minEvictSize = 32 << 20

// Evict frees the memory of what has been read so far. It can still be read again.
func (f *Files) Evict() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, m := range f.maps {
		if len(m.data) >= minEvictSize {
			memory.Evict(m.data)
		}
	}
}

// Close unmaps all the files.
func (f *Files) Close() error {
	var err error
	for _, m := range f.maps {
		err = errors.Join(err, m.data.Unmap())
	}
	f.maps = nil
	return err
}
