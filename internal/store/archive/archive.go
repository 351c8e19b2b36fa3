// Package archive keeps the profiles of many releases in one folder, laid out
// so that each table is a Hive-partitioned data set.
package archive

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/atomicfile"
	"github.com/binsize/binsize/internal/base/patherr"
	"github.com/binsize/binsize/internal/store/schema"
)

var (
	// ErrReleaseExists means that a release cannot be added without replacing one.
	ErrReleaseExists = errors.New("the archive has this release already")
	// ErrNotArchive means that a folder holds no products.
	ErrNotArchive = errors.New("not an archive of releases")
)

// Release is one profile of an archive.
type Release struct {
	Product string
	Name    string
	Dir     string
}

// Slot returns where a release would go in the archive at dir. It fails if the release
// exists and force is not set, so that a command can find that out before it extracts.
func Slot(dir, product, release string, force bool) (Release, error) {
	productDir, err1 := folder("product", product)
	releaseDir, err2 := folder("release", release)
	if err := cmp.Or(err1, err2); err != nil {
		return Release{}, err
	}
	if _, err := os.Stat(filepath.Join(dir, schema.Ranges.File())); err == nil {
		return Release{}, fmt.Errorf("%s: is a profile, not an archive", dir)
	}
	r := Release{product, release, filepath.Join(dir, productDir, releaseDir)}
	if err := checkFree(r.Dir, force); err != nil {
		return Release{}, fmt.Errorf("%s: %w", r.Dir, err)
	}
	return r, nil
}

func checkFree(dir string, force bool) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 && !force {
		return ErrReleaseExists
	}
	return schema.Replaceable(dir)
}

// Add stores p in the archive at dir, which it creates if necessary. The release appears whole
// or not at all. If several processes add the same release without force, exactly one succeeds.
func Add(dir, product, release string, force bool, p *format.Profile) (Release, error) {
	r, err := Slot(dir, product, release, force)
	if err != nil {
		return r, err
	}
	if err := schema.Store(r.Dir, p, func(dir string) error { return checkFree(dir, force) }); err != nil {
		return r, err
	}
	return r, writeViews(filepath.Join(dir, schema.ViewsFile))
}

// writeViews brings the views up to date, unless the file is someone else's.
func writeViews(path string) error {
	views := []byte(schema.ArchiveViews())
	firstLine, _, _ := bytes.Cut(views, []byte("\n"))
	if old, err := os.ReadFile(path); err == nil && (bytes.Equal(old, views) || !bytes.HasPrefix(old, firstLine)) {
		return nil
	}
	return atomicfile.File(path, func(w io.Writer) error {
		_, err := w.Write(views)
		return err
	})
}

// Is reports whether dir is laid out as an archive.
func Is(dir string) bool {
	products, _ := partitions(dir, "product")
	return len(products) > 0
}

// List returns the releases of one product, or of all if product is empty, by
// product and then in version order. It is an error if there are none.
func List(dir, product string) ([]Release, error) {
	products, err := partitions(dir, "product")
	if err != nil {
		return nil, err
	}
	var releases []Release
	var known []string
	for _, p := range products {
		known = append(known, p.name)
		if product != "" && p.name != product {
			continue
		}
		found, err := partitions(p.dir, "release")
		if err != nil {
			return nil, err
		}
		for _, r := range found {
			releases = append(releases, Release{p.name, r.name, r.dir})
		}
	}
	switch {
	case len(products) == 0:
		return nil, fmt.Errorf("%s: %w", dir, ErrNotArchive)
	case product != "" && !slices.Contains(known, product):
		return nil, fmt.Errorf("%s: no product is called %q; there are %s", dir, product, strings.Join(known, ", "))
	case len(releases) == 0:
		return nil, fmt.Errorf("%s: there are no releases yet", dir)
	}
	keys := map[string]string{}
	for _, r := range releases {
		keys[r.Name] = versionKey(r.Name)
	}
	slices.SortFunc(releases, func(a, b Release) int {
		return cmp.Or(cmp.Compare(a.Product, b.Product), cmp.Compare(keys[a.Name], keys[b.Name]), cmp.Compare(a.Name, b.Name))
	})
	return releases, nil
}

type partition struct{ name, dir string }

// partitions returns the folders in dir that are named key=value.
func partitions(dir, key string) ([]partition, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, patherr.Cause(err))
	}
	var found []partition
	for _, e := range entries {
		if value, ok := strings.CutPrefix(e.Name(), key+"="); ok && !e.Type().IsRegular() {
			found = append(found, partition{unescape(value), filepath.Join(dir, e.Name())})
		}
	}
	return found, nil
}
