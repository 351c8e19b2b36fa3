package mapped

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/binsize/binsize/internal/base/patherr"
)

// FS is a file system that inputs are read from. Unlike those of [fs.FS], its
// paths have the host's syntax, and may be absolute or contain "..", because
// they come from users and from binaries. It is safe for concurrent use.
//
// [*Files] is the host's own file system, and [FromFS] adapts any other.
type FS interface {
	// Open returns the contents of a file, which the caller must not change. An
	// error starts with the path, and wraps [fs.ErrNotExist] if there is no such file.
	Open(path string) ([]byte, error)

	// These behave like the functions of the same names in os and path/filepath.
	Stat(path string) (fs.FileInfo, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	Abs(path string) (string, error)
	EvalSymlinks(path string) (string, error)
}

// Stat calls [os.Stat].
func (*Files) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// ReadDir calls [os.ReadDir].
func (*Files) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// Abs calls [filepath.Abs].
func (*Files) Abs(path string) (string, error) { return filepath.Abs(path) }

// EvalSymlinks calls [filepath.EvalSymlinks].
func (*Files) EvalSymlinks(path string) (string, error) { return filepath.EvalSymlinks(path) }

// FromFS returns an FS that reads the files of fsys into memory. Paths are
// relative to its root, and no file has a path that is absolute or leads out of
// the root. If fsys is nil, there are no files at all.
func FromFS(fsys fs.FS) FS { return &adapter{fsys} }

type adapter struct{ fsys fs.FS }

// name returns the name that the underlying file system has for a path.
func (a *adapter) name(path string) (string, error) {
	name := filepath.ToSlash(filepath.Clean(path))
	if a.fsys == nil || !fs.ValidPath(name) {
		return "", &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return name, nil
}

func (a *adapter) Open(path string) ([]byte, error) {
	data, err := a.read(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, patherr.Cause(err))
	}
	return data, nil
}

func (a *adapter) read(path string) ([]byte, error) {
	name, err := a.name(path)
	if err != nil {
		return nil, err
	}
	info, err := fs.Stat(a.fsys, name)
	if err != nil {
		return nil, err
	}
	if err := checkReadable(info); err != nil {
		return nil, err
	}
	return fs.ReadFile(a.fsys, name)
}

func (a *adapter) Stat(path string) (fs.FileInfo, error) {
	name, err := a.name(path)
	if err != nil {
		return nil, err
	}
	return fs.Stat(a.fsys, name)
}

func (a *adapter) ReadDir(path string) ([]fs.DirEntry, error) {
	name, err := a.name(path)
	if err != nil {
		return nil, err
	}
	return fs.ReadDir(a.fsys, name)
}

// Abs returns the path from the root, which is the working folder too.
func (a *adapter) Abs(path string) (string, error) { return filepath.Clean(path), nil }

// EvalSymlinks returns the path itself, and leaves any links to the underlying file system.
func (a *adapter) EvalSymlinks(path string) (string, error) { return filepath.Clean(path), nil }

// checkReadable returns an error unless a file is a regular one with some contents.
func checkReadable(info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return errors.New("is a folder, not a file")
	case !info.Mode().IsRegular():
		return errors.New("is not a regular file")
	case info.Size() == 0:
		return errors.New("file is empty")
	}
	return nil
}
