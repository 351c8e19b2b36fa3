package load

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/pack"
)

// profiledFiles returns the binaries and debug files that a profile was made
// from. They may have moved along with it, so it also returns those names beside the profile.
func profiledFiles(profile string, modules []format.Module) []string {
	var paths []string
	for _, m := range modules {
		for _, path := range []string{m.Path, m.DebugPath} {
			if path != "" {
				paths = append(paths, path, beside(profile, path))
			}
		}
	}
	return paths
}

// beside returns the path that file would have in the folder that holds the profile.
func beside(profile, file string) string {
	return filepath.Join(filepath.Dir(filepath.Clean(profile)), filepath.Base(file))
}

// isBuildProduct reports whether a file is a binary, a debug file or a package.
func isBuildProduct(path string) bool {
	var files mapped.Files
	err := files.During(func() error {
		data, err := files.Open(path)
		if err != nil || pack.Is(data) {
			return err
		}
		_, err = container.OpenBinary(data)
		return err
	})
	_, isDebugFile := errors.AsType[*objfile.DebugFileError](err)
	return err == nil || isDebugFile
}

// checkCurrent returns an error if one of a profile's binaries has been rebuilt
// since the profile was made. A binary that is gone proves nothing.
func checkCurrent(profile string, modules []format.Module) error {
	if path := changedInFolders(profile, modules); path != "" {
		return fmt.Errorf("%s: is out of date, because %s has changed since\n  run binsize-extract again, or name the folder; to use the old profile, name %s",
			profile, path, escape.Shell(profile))
	}
	for _, m := range modules {
		if m.Path == "" {
			continue
		}
		for _, path := range whereToLook(profile, m.Path) {
			isBinary, rebuilt := compare(profile, m, path)
			if rebuilt {
				return fmt.Errorf("%s: is out of date, because %s has been rebuilt since\n  run binsize-extract again, or name the binary; to use the old profile, name %s",
					profile, path, escape.Shell(profile))
			}
			if isBinary {
				break
			}
		}
	}
	return nil
}

// whereToLook returns the places of a profile's binary, the likeliest first. If
// it was read from outside the profile's folder, that folder may be a copy, with its own binary.
func whereToLook(profile, recorded string) []string {
	folder, _ := filepath.Abs(filepath.Dir(profile))
	if relative, err := filepath.Rel(folder, recorded); err == nil && filepath.IsLocal(relative) {
		return []string{recorded}
	}
	return []string{beside(profile, recorded), recorded}
}

// compare reports whether the file at path is a binary, or a package if m is one, and if so whether it is another build than m.
func compare(profile string, m format.Module, path string) (isBinary, rebuilt bool) {
	var files mapped.Files
	_ = files.During(func() error { // a file that cannot be read counts as no binary
		data, err := files.Open(path)
		if err != nil {
			return err
		}
		if m.IsStructure() {
			isBinary, rebuilt = true, m.Checksum != format.ModuleChecksum(data)
			return nil
		}
		binaries, err := container.Open(data)
		if err != nil {
			return err
		}
		isBinary = true
		newer := isNewer(path, profile)
		rebuilt = !slices.ContainsFunc(binaries, func(b *objfile.Binary) bool { return sameBuild(m, b, newer) })
		return nil
	})
	return isBinary, rebuilt
}

func sameBuild(m format.Module, b *objfile.Binary, newerThanProfile bool) bool {
	switch {
	case b.Arch != m.Arch || b.BuildID != m.BuildID:
		return false
	case m.BuildID != "" && b.FileSize < m.FileSize: // it has only been stripped
		return true
	case m.Checksum != "":
		return m.Checksum == format.ModuleChecksum(b.Data[b.FileOffset:b.FileOffset+b.FileSize])
	}
	return b.FileSize == m.FileSize && (m.BuildID != "" || !newerThanProfile)
}

func isNewer(path, than string) bool {
	a, errA := os.Stat(path)
	b, errB := os.Stat(than)
	return errA == nil && errB == nil && a.ModTime().After(b.ModTime())
}
