package attribute

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/base/patherr"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// file is an input: a name, bytes, and a file system for its neighbours.
type file struct {
	path       string // in neighbours, as the caller gave it
	data       []byte
	neighbours mapped.FS

	// These two are set only for a file on the disk.
	absolutePath string
	modified     time.Time
}

func (f *file) onDisk() bool { return f.absolutePath != "" }

// readFiles maps the files at the given paths. It skips each path that leads to
// the same file as an earlier one, as the links that "lib*.so*" matches do.
func readFiles(disk *mapped.Files, paths []string, warn func(error)) ([]file, error) {
	var files []file
	var infos []fs.FileInfo
	for _, path := range paths {
		info, err := disk.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, patherr.Cause(err))
		}
		if info.IsDir() && isDSYM(disk, path) {
			return nil, fmt.Errorf("%s: %w", path, &objfile.DebugFileError{Kind: objfile.DSYMBundle})
		}
		if i := slices.IndexFunc(infos, func(other fs.FileInfo) bool { return os.SameFile(info, other) }); i >= 0 {
			warn(fmt.Errorf("%s: is the same file as %s, and is counted once", path, files[i].path))
			continue
		}
		data, err := disk.Open(path)
		if err != nil {
			return nil, err
		}
		absolutePath, err := disk.Abs(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{path: path, data: data, neighbours: disk, absolutePath: absolutePath, modified: info.ModTime()})
		infos = append(infos, info)
	}
	return files, nil
}

// isDSYM reports whether a folder is a bundle that dsymutil wrote.
func isDSYM(disk mapped.FS, dir string) bool {
	info, err := disk.Stat(filepath.Join(dir, "Contents", "Resources", "DWARF"))
	return err == nil && info.IsDir()
}

// binary is the contents of a file, or one slice of a universal binary. It becomes one module.
type binary struct {
	*objfile.Binary
	file *file
}

// openBinaries reads the headers of the files. If arch is not empty, it takes only that slice of each.
func openBinaries(files []file, arch string) ([]binary, error) {
	// Queries identify a module by its name and architecture.
	type identity struct{ name, arch string }
	taken := map[identity]bool{}
	var binaries []binary
	for i := range files {
		f := &files[i]
		opened, err := container.OpenBinary(f.data)
		if err == nil && arch != "" {
			opened, err = selectArch(opened, arch)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.path, err)
		}
		for _, bin := range opened {
			bin.Name, bin.Path = filepath.Base(f.path), f.absolutePath
			if taken[identity{bin.Name, bin.Arch}] {
				bin.Name = filepath.ToSlash(f.path)
			}
			for n := 2; taken[identity{bin.Name, bin.Arch}]; n++ {
				bin.Name = fmt.Sprintf("%s (%d)", filepath.ToSlash(f.path), n)
			}
			taken[identity{bin.Name, bin.Arch}] = true
			binaries = append(binaries, binary{bin, f})
		}
	}
	return binaries, nil
}

func selectArch(binaries []*objfile.Binary, arch string) ([]*objfile.Binary, error) {
	var available []string
	for i, b := range binaries {
		if b.Arch == isa.Canonical(arch) {
			return binaries[i : i+1], nil
		}
		available = append(available, b.Arch)
	}
	return nil, fmt.Errorf("has no code for %s, only for %s", arch, strings.Join(available, " and "))
}
