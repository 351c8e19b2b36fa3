package locate

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/debuginfo/breakpad"
	"github.com/binsize/binsize/internal/debuginfo/pdb"
	"github.com/binsize/binsize/internal/debuginfo/sourcemap"
)

var (
	errForeign = errors.New("not a debug file: expected ELF, PE, Mach-O or WebAssembly with DWARF, a .dSYM bundle, a PDB, Breakpad symbols or the source map of a WebAssembly module")
	errPackage = errors.New("holds only split DWARF")
)

// debugFile is what one file has to offer. Its object and its reader may each be nil.
type debugFile struct {
	object  *objfile.Binary // for its symbols
	reader  debuginfo.Reader
	isDWARF bool
}

// load uses a file, or the right file of a .dSYM bundle.
func (s *search) load(ctx context.Context, at place) error {
	info, err := at.stat()
	if err != nil || !info.IsDir() {
		return s.loadFile(ctx, at)
	}
	best := fmt.Errorf("%s: is a folder, %w", at.path, errForeign)
	for _, file := range at.join(bundleFolder).children() {
		err := s.loadFile(ctx, file)
		if err == nil {
			return nil
		}
		if errors.Is(best, errForeign) {
			best = err
		}
	}
	return best
}

func (s *search) loadFile(ctx context.Context, at place) error {
	data, err := at.open()
	if err != nil {
		return err
	}
	f, err := s.open(ctx, at, data)
	if err != nil {
		return fmt.Errorf("%s: %w", at.path, err)
	}
	s.use(at, f)
	s.found.Size += int64(len(data))
	return nil
}

// open tells the kind of a debug file by its magic number, and checks that it is from the binary's build.
func (s *search) open(ctx context.Context, at place, data []byte) (debugFile, error) {
	if f, err := s.openPDB(data); !errors.Is(err, pdb.ErrNotPDB) {
		return f, err
	}
	if f, err := s.openBreakpad(data); !errors.Is(err, breakpad.ErrNotBreakpad) {
		return f, err
	}
	if f, err := s.openSourceMap(data); !errors.Is(err, sourcemap.ErrNotSourceMap) {
		return f, err
	}
	if f, err := s.openObject(ctx, at, data); !errors.Is(err, objfile.ErrUnknownFormat) {
		return f, err
	}
	return debugFile{}, errForeign
}

func (s *search) openPDB(data []byte) (debugFile, error) {
	f, err := pdb.Open(data)
	if err != nil {
		return debugFile{}, err
	}
	return debugFile{reader: f.Reader(s.binary)}, s.sameDebugID(f.DebugID())
}

func (s *search) openBreakpad(data []byte) (debugFile, error) {
	f, err := breakpad.Open(data)
	if err != nil {
		return debugFile{}, err
	}
	opened := debugFile{reader: f.Reader(s.binary.BaseAddress)}
	if f.DebugID == "" && f.CodeID != "" { // as for a binary from MinGW
		return opened, s.sameID("code ID", f.CodeID, s.binary.CodeID)
	}
	return opened, s.sameDebugID(f.DebugID)
}

func (s *search) openSourceMap(data []byte) (debugFile, error) {
	if s.binary.Links.Convention != objfile.WebConvention {
		return debugFile{}, sourcemap.ErrNotSourceMap
	}
	m, err := sourcemap.Parse(data)
	if err != nil {
		return debugFile{}, err
	}
	reader, err := m.Reader(s.binary)
	if misfit, ok := errors.AsType[*sourcemap.MisfitError](err); ok {
		err = s.expect("number of mappings that miss an instruction", strconv.Itoa(misfit.Count), "")
	}
	return debugFile{reader: reader}, err
}

// openObject opens a debug file that has the format of a binary. Of a universal
// binary it takes the slice that matches.
func (s *search) openObject(ctx context.Context, at place, data []byte) (debugFile, error) {
	candidates, err := container.Open(data)
	if err != nil {
		return debugFile{}, err
	}
	mismatch := errForeign
	for i, d := range candidates {
		if d.DebugOnly == objfile.DWARFPackage {
			return debugFile{}, errPackage
		}
		err := s.sameBuild(d)
		if err == nil {
			return debugFile{object: d, reader: s.dwarfReader(ctx, d, at), isDWARF: true}, nil
		}
		if i == 0 || d.Arch == s.binary.Arch {
			mismatch = err
		}
	}
	return debugFile{}, mismatch
}
