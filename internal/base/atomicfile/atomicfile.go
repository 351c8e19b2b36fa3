// Package atomicfile writes files and folders that appear whole or not at all.
//
// The new contents are made in a hidden folder beside their destination, and
// then renamed. They lie two levels down in it, where a pattern that matches
// the destination and its siblings cannot see them.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// File replaces the file at path with what fill writes, or leaves it as it
// was. A device or pipe is written in place. The writer is buffered.
func File(path string, fill func(io.Writer) error) error {
	info, err := os.Stat(path)
	exists := err == nil
	switch {
	case exists && info.IsDir():
		return fmt.Errorf("%s: is a folder, not a file", path)
	case exists && (!info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/")):
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return named(path, err)
		}
		defer file.Close()
		return named(path, buffered(file, fill))
	}
	return named(path, inWorkspace(path, func(w *workspace) error {
		if err := Create(w.fresh(), fill); err != nil {
			return err
		}
		if exists {
			_ = os.Chmod(w.fresh(), info.Mode().Perm()) // not every file system has modes
		}
		return w.commit(os.Rename)
	}))
}

// Checked is [File] for a regular file that takes its name only if check, given
// its staged path, accepts it.
func Checked(path string, fill func(io.Writer) error, check func(staged string) error) error {
	return inWorkspace(path, func(w *workspace) error {
		if err := Create(w.fresh(), fill); err != nil {
			return err
		}
		if err := check(w.fresh()); err != nil {
			return err
		}
		return w.commit(os.Rename)
	})
}

// Dir replaces the folder at path with one that fill fills, or leaves it as it
// was. First allow must accept what is at path, or that nothing is; no other
// writer changes that until Dir returns. Missing parents are made.
func Dir(path string, allow, fill func(dir string) error) error {
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(path)), 0o777); err != nil {
		return named(path, err)
	}
	return named(path, inWorkspace(path, func(w *workspace) error {
		if err := allow(w.target); err != nil {
			return err
		}
		if isWorkingDir(w.target) {
			return errors.New("is the current folder, which cannot be replaced")
		}
		if err := os.Mkdir(w.fresh(), 0o777); err != nil {
			return err
		}
		if err := fill(w.fresh()); err != nil {
			return err
		}
		keepModes(w.target, w.fresh())
		syncDir(w.fresh())
		return w.commit(w.swap)
	}))
}

// keepModes gives a new folder, and the files in it, the permissions of the folder that it
// replaces. A file with no predecessor gets only the permissions that all the old files have.
// Errors are ignored, since not every file system has modes.
func keepModes(old, fresh string) {
	folder, err := os.Stat(old)
	if err != nil {
		return
	}
	modes, common := map[string]fs.FileMode{}, fs.ModePerm
	oldEntries, _ := os.ReadDir(old)
	for _, entry := range oldEntries {
		if info, err := os.Stat(filepath.Join(old, entry.Name())); err == nil {
			modes[entry.Name()] = info.Mode().Perm()
			common &= info.Mode().Perm()
		}
	}
	if len(modes) > 0 {
		entries, _ := os.ReadDir(fresh)
		for _, entry := range entries {
			mode, ok := modes[entry.Name()]
			if !ok {
				mode = common
			}
			_ = os.Chmod(filepath.Join(fresh, entry.Name()), mode)
		}
	}
	_ = os.Chmod(fresh, folder.Mode()&(fs.ModePerm|fs.ModeSetgid|fs.ModeSticky))
}

// Create writes a new file in the folder that [Dir] gives to fill, and waits
// until it is on the disk. The writer is buffered.
func Create(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := buffered(file, fill); err != nil {
		return err
	}
	if err := file.Sync(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return file.Close()
}

func buffered(w io.Writer, fill func(io.Writer) error) error {
	out := bufio.NewWriterSize(w, 1<<16)
	if err := fill(out); err != nil {
		return err
	}
	return out.Flush()
}

func isWorkingDir(path string) bool {
	here, err1 := os.Stat(".")
	there, err2 := os.Stat(path)
	return err1 == nil && err2 == nil && os.SameFile(here, there)
}

// syncDir asks for a folder's entries to reach the disk, where the system can do that.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}

// named starts an error with path, in place of any path of the workspace.
func named(path string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && (e.Path == path || strings.Contains(e.Path, prefix)) {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
