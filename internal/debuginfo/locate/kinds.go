package locate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/debuginfo/breakpad"
	"github.com/binsize/binsize/internal/debuginfo/pdb"
)

var (
	errForeign = errors.New("not a debug file: expected ELF, PE, Mach-O or WebAssembly with DWARF, a .dSYM bundle, a PDB or Breakpad symbols")
	errPackage = errors.New("holds only split DWARF")
)

// debugFile is what one file has to offer. Either part may be missing.
type debugFile struct {
	object *objfile.Binary // for its symbols
	reader debuginfo.Reader
}

// kinds each check that a file is from the binary's build, and open it. They
// return errForeign if its magic number is that of another kind.
var kinds = []func(s *search, path string, data []byte) (debugFile, error){
	(*search).openPDB,
	(*search).openBreakpad,
	(*search).openObject,
}

// load uses a file, or the right file of a .dSYM bundle.
func (s *search) load(path string) error {
	var first error
	for _, file := range bundleFiles(path) {
		data, err := s.files.Open(file)
		if err == nil {
			var f debugFile
			if f, err = s.open(file, data); err == nil {
				s.use(file, f)
				return nil
			}
			err = fmt.Errorf("%s: %w", file, err)
		}
		if first == nil || errors.Is(first, errForeign) {
			first = err
		}
	}
	if first == nil {
		return fmt.Errorf("%s: is a folder, %w", path, errForeign)
	}
	return first
}

// bundleFiles returns the debug files in a folder, if it is a .dSYM bundle. For
// anything but a folder it returns the path itself.
func bundleFiles(path string) []string {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}
	}
	return children(filepath.Join(path, "Contents", "Resources", "DWARF"))
}

// children returns the paths in a folder, in order, or none if it is unreadable.
func children(dir string) []string {
	entries, _ := os.ReadDir(dir)
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(dir, entry.Name())
	}
	return paths
}

func (s *search) open(path string, data []byte) (debugFile, error) {
	for _, open := range kinds {
		if f, err := open(s, path, data); !errors.Is(err, errForeign) {
			return f, err
		}
	}
	return debugFile{}, errForeign
}

func (s *search) openPDB(_ string, data []byte) (debugFile, error) {
	f, err := pdb.Open(data)
	if errors.Is(err, pdb.ErrNotPDB) {
		return debugFile{}, errForeign
	} else if err != nil {
		return debugFile{}, err
	}
	return debugFile{reader: f.Reader(s.binary)}, s.sameDebugID(f.DebugID())
}

func (s *search) openBreakpad(_ string, data []byte) (debugFile, error) {
	f, err := breakpad.Open(data)
	if errors.Is(err, breakpad.ErrNotBreakpad) {
		return debugFile{}, errForeign
	} else if err != nil {
		return debugFile{}, err
	}
	return debugFile{reader: f.Reader(s.binary.BaseAddress)}, s.sameDebugID(f.DebugID)
}

// openObject opens a debug file that has the format of a binary.
func (s *search) openObject(path string, data []byte) (debugFile, error) {
	slices, err := objfile.Open(data)
	if errors.Is(err, objfile.ErrUnknownFormat) {
		return debugFile{}, errForeign
	} else if err != nil {
		return debugFile{}, err
	}
	mismatch := errForeign
	for i, d := range slices {
		if isPackage(d) {
			return debugFile{}, errPackage
		}
		err := s.sameBuild(d)
		if err == nil {
			return debugFile{d, s.dwarfReader(d, path)}, nil
		}
		if i == 0 || d.Arch == s.binary.Arch {
			mismatch = err
		}
	}
	return debugFile{}, mismatch
}
