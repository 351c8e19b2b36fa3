package reader

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/patherr"
	"github.com/binsize/binsize/internal/store/columnar"
	"github.com/binsize/binsize/internal/store/schema"
)

var errMixed = errors.New("the tables are mixed")

// opener opens a file of a profile by its name.
type opener func(name string) (data io.ReaderAt, size int64, err error)

// open opens some tables of a profile. It starts again if the profile is replaced meanwhile.
func open(name string, tables []*schema.Table) (*Reader, error) {
	for {
		before, err := os.Stat(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, patherr.Cause(err))
		}
		r := &Reader{name: name, files: map[string]*columnar.File{}, loaded: map[*schema.Column]bool{}}
		if err = r.openTables(before, tables); err == nil {
			return r, nil
		}
		r.Close()
		// A new folder may reuse the inode number, so compare the modification time too.
		after, _ := os.Stat(name)
		replaced := after != nil && (!os.SameFile(before, after) || !before.ModTime().Equal(after.ModTime()))
		if !replaced {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
}

func (r *Reader) openTables(info fs.FileInfo, tables []*schema.Table) (err error) {
	source := func(name string) (io.ReaderAt, int64, error) { return r.openFile(filepath.Join(r.name, name)) }
	if !info.IsDir() {
		if source, err = r.openZip(); err != nil {
			return err
		}
	}
	err = r.openFrom(source, tables)
	// What is named as a profile is taken for one, however damaged it is.
	if err != nil && !strings.Contains(filepath.Base(r.name), ".binsize") && !errors.Is(err, fs.ErrPermission) && !hasTable(source) {
		return ErrNotProfile
	}
	return err
}

func (r *Reader) openFrom(source opener, tables []*schema.Table) error {
	var missing []string
	for _, t := range tables {
		data, size, err := source(t.File())
		if errors.Is(err, fs.ErrNotExist) {
			if !t.Optional {
				missing = append(missing, t.File())
			}
			continue
		}
		if err == nil {
			r.files[t.Name], err = openTable(t, data, size)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", t.File(), err)
		}
	}
	switch {
	case len(missing) == 0:
		return r.checkIDs(slices.DeleteFunc(slices.Clone(tables), func(t *schema.Table) bool { return r.files[t.Name] == nil }))
	case len(r.files) == 0 && len(tables) == len(schema.Tables):
		return ErrNotProfile
	}
	return fmt.Errorf("the profile is incomplete: it lacks %s", strings.Join(missing, ", "))
}

func (r *Reader) openFile(name string) (io.ReaderAt, int64, error) {
	// Look before opening: opening a pipe would block.
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, 0, errors.New("is not a regular file")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, 0, patherr.Cause(err)
	}
	r.handles = append(r.handles, file)
	info, err := file.Stat()
	if err != nil {
		return nil, 0, patherr.Cause(err)
	}
	return file, info.Size(), nil
}

// hasTable reports whether any file that is named like a table was written as one. Other Parquet files may have such names too.
func hasTable(source opener) bool {
	return slices.ContainsFunc(schema.Tables, func(t *schema.Table) bool {
		data, size, err := source(t.File())
		if err != nil {
			return false
		}
		f, err := columnar.Open(data, size)
		return err == nil && f.Metadata(schema.VersionKey) != ""
	})
}

func openTable(t *schema.Table, data io.ReaderAt, size int64) (*columnar.File, error) {
	f, err := columnar.Open(data, size)
	if err != nil {
		return nil, err
	}
	version, err := strconv.Atoi(f.Metadata(schema.VersionKey))
	switch {
	case err != nil || version < 1:
		return nil, fmt.Errorf("not a table of a profile: its metadata has no %s", schema.VersionKey)
	case version > format.Version:
		return nil, fmt.Errorf("format version %d is newer than this binsize, which reads up to %d; upgrade binsize", version, format.Version)
	case f.Metadata(schema.IDKey) == "":
		return nil, fmt.Errorf("its metadata has no %s", schema.IDKey)
	}
	for _, c := range t.Columns {
		if !f.Has(c.Name) && !c.MayBeMissing {
			return nil, fmt.Errorf("the column %s is missing", c.Name)
		}
	}
	return f, nil
}

// checkIDs takes the id that most tables have as the profile's, and names the others.
func (r *Reader) checkIDs(tables []*schema.Table) error {
	count, common := map[string]int{}, ""
	for _, t := range tables {
		id := r.files[t.Name].Metadata(schema.IDKey)
		count[id]++
		if count[id] > count[common] {
			common = id
		}
	}
	var mismatched []string
	for _, t := range tables {
		if r.files[t.Name].Metadata(schema.IDKey) != common {
			mismatched = append(mismatched, t.File())
		}
	}
	if len(mismatched) > 0 {
		return fmt.Errorf("%w: %s came from another profile", errMixed, strings.Join(mismatched, ", "))
	}
	return nil
}
