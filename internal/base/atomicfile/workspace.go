package atomicfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// prefix starts the name of every workspace.
const prefix = ".binsize-stage-"

// workspace is the hidden folder in which one destination is prepared. Its
// writer holds a lock on a file in it, so one that can be locked is a leftover.
type workspace struct {
	dir    string
	target string
	lock   *os.File
	held   bool // whether a signal may clear it; guarded by active
}

func (w *workspace) lockPath() string { return filepath.Join(w.dir, "lock") }
func (w *workspace) fresh() string    { return filepath.Join(w.dir, "new", filepath.Base(w.target)) }
func (w *workspace) aside() string    { return filepath.Join(w.dir, "old", filepath.Base(w.target)) }

// inWorkspace calls work with the empty, locked workspace of path.
func inWorkspace(path string, work func(*workspace) error) error {
	target, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	parent := filepath.Dir(target)
	sweep(parent)

	// Some file systems ignore case, and a name may be too long to add to.
	sum := sha256.Sum256([]byte(strings.ToLower(filepath.Base(target))))
	w := &workspace{dir: filepath.Join(parent, fmt.Sprintf("%s%x", prefix, sum[:8])), target: target}
	defer untrack(w)
	track(w)
	if err := w.prepare(); err != nil {
		return err
	}
	return work(w)
}

// prepare acquires and empties the workspace. A signal waits for that, but not for another writer.
func (w *workspace) prepare() error {
	active.Lock()
	defer active.Unlock()
	if w.acquire(false) != nil {
		active.Unlock()
		err := w.acquire(true)
		if active.Lock(); err != nil {
			return err
		}
	}
	w.held = true
	if err := w.empty(); err != nil {
		return err
	}
	return os.Mkdir(filepath.Dir(w.fresh()), 0o777)
}

// sweep clears what killed writers left in a folder.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, e := range entries {
		if e.IsDir() && strings.HasPrefix(e.Name(), prefix) {
			if w := (&workspace{dir: filepath.Join(parent, e.Name())}); w.acquire(false) == nil {
				w.release()
			}
		}
	}
}

// acquire makes and locks the workspace, which its last holder may be removing.
func (w *workspace) acquire(wait bool) error {
	for {
		if err := os.Mkdir(w.dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		file, err := os.OpenFile(w.lockPath(), os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			if info, _ := os.Lstat(w.dir); errors.Is(err, fs.ErrNotExist) && (info == nil || info.IsDir()) {
				continue
			}
			_ = os.Remove(w.dir)
			return err
		}
		// A file system without locks can still be written, by one writer at a time.
		if err := lock(file, wait); err != nil && !wait {
			file.Close()
			return err
		}
		held, err := file.Stat()
		if current, _ := os.Stat(w.lockPath()); err == nil && current != nil && os.SameFile(held, current) {
			w.lock = file
			return nil
		}
		file.Close()
		if err != nil {
			return err
		}
	}
}

// empty completes a swap that stopped between its two renames, and removes all but the lock.
func (w *workspace) empty() error {
	fresh, old := filepath.Join(w.dir, "new"), filepath.Join(w.dir, "old")
	moved, _ := os.ReadDir(old)
	for _, e := range moved {
		target := filepath.Join(filepath.Dir(w.dir), e.Name())
		if _, err := os.Lstat(target); errors.Is(err, fs.ErrNotExist) && os.Rename(filepath.Join(fresh, e.Name()), target) != nil {
			if err := os.Rename(filepath.Join(old, e.Name()), target); err != nil {
				return err
			}
		}
	}
	if err := os.RemoveAll(old); err != nil {
		return err
	}
	return os.RemoveAll(fresh)
}

// release removes the workspace. What it cannot remove is left for a later sweep.
func (w *workspace) release() {
	_ = w.empty()
	unlock(w.lock)
	_ = os.Remove(w.dir)
}

// commit moves the new contents into place.
func (w *workspace) commit(move func(from, to string) error) error {
	active.Lock() // a signal waits for the outcome
	err := move(w.fresh(), w.target)
	active.Unlock()
	syncDir(filepath.Dir(w.target))
	return err
}

// swap replaces a folder: in one step, where the file system can exchange two.
func (w *workspace) swap(from, to string) error {
	if _, err := os.Lstat(to); err != nil {
		return os.Rename(from, to)
	}
	if exchange(from, to) == nil {
		return nil
	}
	if err := os.Mkdir(filepath.Dir(w.aside()), 0o777); err != nil {
		return err
	}
	if err := os.Rename(to, w.aside()); err != nil {
		return err
	}
	err := os.Rename(from, to)
	if err != nil {
		_ = os.Rename(w.aside(), to)
	}
	return err
}
