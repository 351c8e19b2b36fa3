package attribute

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/binsize/binsize/internal/base/patherr"
	"github.com/binsize/binsize/internal/debuginfo/locate"
)

// folderFile is a regular file in a folder.
type folderFile struct {
	name string // its path from the folder, with slashes
	info fs.FileInfo
}

// addFolder adds the files in the input, which is a folder.
func (w *walk) addFolder(top location) error {
	if isProfileFolder(w.input.path) {
		return errors.New("is a profile already")
	}
	files, err := w.listFolder(w.input.path, "", nil)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return errors.New("is a folder with no files in it")
	}
	neighbours, err := w.disk.Confine(w.input.path)
	if err != nil {
		return patherr.Cause(err)
	}
	w.b.ReserveModules(len(files))
	index := locate.NewIndex(len(files), func(i int) string { return filepath.Join(w.input.path, files[i].name) })
	for _, entry := range files {
		w.unpacker.AddInputSize(entry.info.Size())
	}
	for i, entry := range files {
		w.opts.Progress("Reading "+w.memberOf, int64(i), int64(len(files)))
		at := location{name: top.folder + entry.name, folder: top.folder + entry.name + "/", depth: 1}
		f := &file{
			path: filepath.Join(w.input.path, entry.name), neighbours: neighbours,
			absolutePath: filepath.Join(w.input.absolutePath, entry.name), modified: entry.info.ModTime(),
			member: &locate.Member{Name: entry.name, Index: index},
		}
		f.data, err = w.disk.Read(f.path)
		if err != nil {
			w.addUnreadable(at, entry.info.Size(), entry.info.Size(), err)
			continue
		}
		if err := w.addMember(f, at); err != nil {
			return err
		}
	}
	return nil
}

// listFolder appends the regular files below a folder, whose names start with
// prefix. It follows no link, since the target is either outside the input or counted already.
func (w *walk) listFolder(dir, prefix string, files []folderFile) ([]folderFile, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && prefix == "" {
		return nil, patherr.Cause(err)
	}
	if err != nil {
		w.warnings.add(prefix, "", errors.New("the folder is left out: "+patherr.Cause(err).Error()))
	}
	for _, entry := range entries {
		name, path := prefix+entry.Name(), filepath.Join(dir, entry.Name())
		switch {
		case entry.IsDir() && isProfileFolder(path):
			w.warnings.add(name, "", errors.New("is a profile, so it is left out"))
		case entry.IsDir():
			if files, err = w.listFolder(path, name+"/", files); err != nil {
				return nil, err
			}
		case entry.Type().IsRegular():
			if err := w.unpacker.CountMember(len(name)); err != nil {
				return nil, err
			}
			if info, err := entry.Info(); err == nil { // or else it has just been removed
				files = append(files, folderFile{name, info})
			}
		}
	}
	return files, w.ctx.Err()
}

// isProfileFolder recognises the output of an earlier run. If it counted, a
// folder would grow each time that its profile was written into it.
func isProfileFolder(path string) bool {
	for _, name := range []string{"modules.parquet", "ranges.parquet", "views.sql"} {
		if _, err := os.Lstat(filepath.Join(path, name)); err != nil {
			return false
		}
	}
	return true
}
