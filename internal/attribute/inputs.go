package attribute

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/binsize/binsize/internal/attribute/costs"
	"github.com/binsize/binsize/internal/attribute/dartsnapshot"
	"github.com/binsize/binsize/internal/base/decompress"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/base/patherr"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/pack"
	"github.com/binsize/binsize/internal/debuginfo/locate"
)

// file is an input or a member of one: a name, bytes, and a file system for its neighbours.
type file struct {
	path       string // in neighbours, as the caller gave it
	data       []byte
	neighbours mapped.FS
	isFolder   bool // then it has no data

	// These two are set only for a file on the disk.
	absolutePath string
	modified     time.Time

	// The rest is set only for a member of a package or a folder.
	member   *locate.Member
	deflated []byte        // the raw DEFLATE stream of exactly data, if the package has one
	stream   *costs.Stream // set if it is compressed together with the members before it
	stored   bool          // no compression applies to it, so each of its bytes is one to download
}

func (f *file) onDisk() bool { return f.absolutePath != "" }

// costs returns what the compressed sizes of the file's parts are measured from.
func (f *file) costs() costs.File {
	return costs.File{Data: f.data, Deflated: f.deflated, Stored: f.stored}
}

// costsAsWhole returns the compressed size of a file that is not divided.
func (f *file) costsAsWhole() *costs.Curve {
	switch {
	case f.stored:
		return costs.Measure(f.costs())
	case f.deflated != nil:
		return costs.Even(int64(len(f.data)), int64(len(f.deflated)))
	case f.stream != nil:
		return f.stream.Next(f.data)
	}
	return costs.Whole(f.data)
}

// name returns the last element of the file's path. That of "." is the folder's own name.
func (f *file) name() string {
	if f.isFolder {
		return filepath.Base(f.absolutePath)
	}
	return filepath.Base(f.path)
}

// readFiles maps the files at the given paths. It skips each path that leads to
// the same file as an earlier one, as the links that "lib*.so*" matches do.
func readFiles(disk *mapped.Files, paths []string, warn func(error)) ([]file, error) {
	type seenFile struct {
		path string
		info fs.FileInfo
	}
	var files []file
	seen := map[uint64][]seenFile{}
	for _, path := range paths {
		info, err := disk.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, patherr.Cause(err))
		}
		if info.IsDir() && isDSYM(disk, path) {
			return nil, fmt.Errorf("%s: %w", path, &objfile.DebugFileError{Kind: objfile.DSYMBundle})
		}
		fingerprint := mapped.Fingerprint(info)
		similar := seen[fingerprint]
		if i := slices.IndexFunc(similar, func(other seenFile) bool { return os.SameFile(info, other.info) }); i >= 0 {
			warn(fmt.Errorf("%s: is the same file as %s, and is counted once", path, similar[i].path))
			continue
		}
		seen[fingerprint] = append(similar, seenFile{path, info})

		f := file{path: path, neighbours: disk, isFolder: info.IsDir(), modified: info.ModTime()}
		if f.absolutePath, err = disk.Abs(path); err != nil {
			return nil, err
		}
		if !f.isFolder {
			if f.data, err = disk.Open(path); err != nil {
				return nil, err
			}
		}
		files = append(files, f)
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

// input is a file or a folder that the caller named.
type input struct {
	*file
	kind     inputKind
	binaries []pendingBinary // if its kind is binaryInput
}

type inputKind int

const (
	binaryInput inputKind = iota
	packageInput
	folderInput
	snapshotInput // the JSON that describes a Dart snapshot
)

// openInput tells what a file is. Of a binary it reads the headers, and finds the files that the options name for it.
func (x *extraction) openInput(f *file) (input, error) {
	switch {
	case f.isFolder:
		return input{file: f, kind: folderInput}, nil
	case dartsnapshot.Recognize(f.data):
		return input{file: f, kind: snapshotInput}, nil
	case pack.Is(f.data):
		return input{file: f, kind: packageInput}, nil
	}
	opened, err := container.OpenBinary(f.data)
	if errors.Is(err, objfile.ErrUnknownFormat) {
		if pack.EndsAsZip(f.data) {
			return input{file: f, kind: packageInput}, nil
		}
		if decompress.Recognize(f.data) != nil {
			return input{}, fmt.Errorf("%s: is compressed, and holds no tar file with files in it; if it is a binary, decompress it first", f.path)
		}
		err = fmt.Errorf("%w, nor a zip, tar or Debian package", err)
	}
	if err == nil && x.opts.Arch != "" {
		opened, err = selectArch(opened, x.opts.Arch)
	}
	if err != nil {
		return input{}, fmt.Errorf("%s: %w", f.path, err)
	}
	in := input{file: f, kind: binaryInput}
	for _, bin := range opened {
		bin.Name, bin.Path = x.names.take(bin.Arch, f.name(), filepath.ToSlash(f.path)), f.absolutePath
		pending, err := x.named.match(x.ctx, binary{bin, f}, x.disk, x.opts)
		if err != nil {
			return input{}, err
		}
		in.binaries = append(in.binaries, pending)
	}
	return in, nil
}

func selectArch(binaries []*objfile.Binary, arch string) ([]*objfile.Binary, error) {
	var available []string
	for i, b := range binaries {
		if b.Arch == isa.Canonical(arch) {
			return binaries[i : i+1], nil
		}
		available = append(available, b.Arch)
	}
	return nil, noCodeFor(arch, available)
}

func noCodeFor(arch string, available []string) error {
	return fmt.Errorf("has no code for %s, only for %s", arch, strings.Join(available, " and "))
}

// moduleNames gives out names, so that no two modules have the same name and
// architecture, by which queries identify them. A value counts the requests for its key.
type moduleNames map[moduleKey]int

type moduleKey struct{ name, arch string }

// take returns the first of the candidates that is free, or else the last one with a number.
func (names moduleNames) take(arch string, candidates ...string) string {
	var key moduleKey
	for _, name := range candidates {
		key = moduleKey{strings.ToValidUTF8(name, "\uFFFD"), arch}
		if names[key] == 0 {
			names[key] = 1
			return key.name
		}
	}
	for {
		names[key]++
		numbered := moduleKey{fmt.Sprintf("%s (%d)", key.name, names[key]), arch}
		if names[numbered] == 0 {
			names[numbered] = 1
			return numbered.name
		}
	}
}
