package mapped

import (
	"fmt"
	"io/fs"
	"path/filepath"
)

// Confine returns a view of the disk in which no symbolic link within a folder
// leads out of it: such a link seems not to exist. Paths outside the folder work as usual.
func (f *Files) Confine(folder string) (FS, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return nil, err
	}
	return &confined{Files: f, absolute: absolute, resolved: resolved}, nil
}

type confined struct {
	*Files
	absolute, resolved string // the folder, before and after following the links to it
}

func isWithin(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// check returns an error if a path starts within the folder and ends outside it.
func (c *confined) check(path string) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if !isWithin(c.absolute, absolute) && !isWithin(c.resolved, absolute) {
		return nil
	}
	target, err := filepath.EvalSymlinks(absolute)
	if err != nil || !isWithin(c.resolved, target) {
		return fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return nil
}

func (c *confined) Open(path string) ([]byte, error) {
	if err := c.check(path); err != nil {
		return nil, err
	}
	return c.Files.Open(path)
}

func (c *confined) Stat(path string) (fs.FileInfo, error) {
	if err := c.check(path); err != nil {
		return nil, err
	}
	return c.Files.Stat(path)
}

func (c *confined) ReadDir(path string) ([]fs.DirEntry, error) {
	if err := c.check(path); err != nil {
		return nil, err
	}
	return c.Files.ReadDir(path)
}

func (c *confined) EvalSymlinks(path string) (string, error) {
	if err := c.check(path); err != nil {
		return "", err
	}
	return c.Files.EvalSymlinks(path)
}
