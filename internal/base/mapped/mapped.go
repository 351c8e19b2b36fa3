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
	// large has the mappings that are worth evicting, and unevicted counts the bytes read since the last time.
	large     []mmap.MMap
	unevicted int64
	size      int64
}

type mapping struct {
	path string
	data mmap.MMap
	info fs.FileInfo // from before it was mapped; nil for a temporary file
}

// Open returns the contents of a file, valid until Close. An error starts with
// the path, and wraps [fs.ErrNotExist] if there is no such file.
func (f *Files) Open(path string) ([]byte, error) {
	m, err := open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, patherr.Cause(err))
	}
	f.add(m)
	return m.data, nil
}

func (f *Files) add(m mapping) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.maps = append(f.maps, m)
	if len(m.data) >= largeFile {
		f.large = append(f.large, m.data)
	}
	if m.info != nil {
		f.size += m.info.Size()
	}
}

func (m mapping) close() error {
	err := m.data.Unmap()
	if m.info == nil {
		_ = os.Remove(m.path) // it is gone already, except on Windows
	}
	return err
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

// Size returns the bytes of all the files that have been opened.
func (f *Files) Size() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.size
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

// largeFile is the size from which a file is worth evicting, and is not copied to the heap.
const largeFile = 32 << 20

// Evict frees the memory of what has been read so far. It can still be read again.
func (f *Files) Evict() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, data := range f.large {
		memory.Evict(data)
	}
	f.unevicted = 0
}

// Passed notes that a reader has moved past some bytes, and calls Evict from time
// to time. A pass over a large file then takes little memory.
func (f *Files) Passed(size int64) {
	f.mu.Lock()
	f.unevicted += size
	due := f.unevicted >= largeFile/2
	f.mu.Unlock()
	if due {
		f.Evict()
	}
}

// Close unmaps all the files.
func (f *Files) Close() error {
	var err error
	for _, m := range f.maps {
		err = errors.Join(err, m.close())
	}
	f.maps, f.large = nil, nil
	return err
}
