// Package locate finds the debug info of a binary, wherever it lives, and makes
// sure that it is from the same build. No reader of debug info opens a file:
// they get their bytes from here.
package locate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/debuginfo/pclntab"
	"github.com/binsize/binsize/internal/debuginfo/symsrv"
)

var (
	// ErrNotFolder means that one of [Options.DebugDirs] is a file.
	ErrNotFolder = errors.New("is not a folder")
	// ErrPartMissing is in the warning that a part of the debug info is nowhere to
	// be found: a .dwo file, the shared file of dwz, or an object file of a debug map.
	ErrPartMissing = errors.New("not found")
)

// Input is a binary and where it came from.
type Input struct {
	Binary *objfile.Binary
	Path   string // in Neighbours
	// Neighbours is searched for the files beside the binary, for the paths that
	// the binary records, and for the system's debug files.
	Neighbours mapped.FS
	Member     *Member // nil unless it came in a package or a folder
}

// Options say where to look, besides the usual places.
type Options struct {
	DebugFile string // a file or a .dSYM bundle, preferred to all else
	DebugDirs []string
	Symbols   symsrv.Options

	// Warn may be nil. The readers call it too, from any goroutine.
	Warn func(error)
}

// Found is the debug info of one binary.
type Found struct {
	Path    string             // the main file of debug info, if there is any
	FS      mapped.FS          // the file system that Path is in
	Size    int64              // of the files that were used, apart from the binary
	Symbols []objfile.Symbol   // from a debug file; their Section indexes are the binary's
	Readers []debuginfo.Reader // best first; none if nothing was found
	Tried   []string           // where else it looked, for a person to read
}

// search is the state of one call of DebugInfo.
type search struct {
	Options
	binary  *objfile.Binary
	self    place // of the binary
	member  *Member
	disk    mapped.FS
	servers *symsrv.Client
	parts   partCache

	found    Found
	hasDWARF bool // whether one of the readers is for DWARF
	hasPDB   bool // whether one is for a PDB, or for Breakpad symbols, which may be made from one

	tried       []place
	packageFile []place // DebugFile, if that is a .dwp
	refused     error   // why the first file that the options pointed at was of no use
}

// DebugInfo looks for the debug info of a binary. The files and folders in opts,
// and the cache of downloads, are read through disk. What it returns is valid as
// long as the contents of the files are. The readers may download further parts,
// for which they use ctx.
//
// It is no error to find nothing, unless opts point at a file that is of no use.
// If that file is from another build, the error is a [*MismatchError]. For a member
// of a package, only [Options.DebugFile] can cause such an error.
func DebugInfo(ctx context.Context, in Input, disk mapped.FS, opts Options) (Found, error) {
	if opts.Warn == nil {
		opts.Warn = func(error) {}
	}
	for _, dir := range opts.DebugDirs {
		if err := checkFolder(disk, dir); err != nil {
			return Found{}, err
		}
	}
	servers, err := symsrv.New(opts.Symbols)
	if err != nil {
		return Found{}, err
	}
	s := &search{Options: opts, binary: in.Binary, self: place{in.Neighbours, in.Path}, member: in.Member, disk: disk, servers: servers}
	if err := s.run(ctx); err != nil {
		return Found{}, err
	}
	s.addGoTables()
	if len(s.found.Symbols) == 0 {
		s.found.Symbols = s.miniSymbols()
	}
	s.found.Tried = append(byFolder(s.tried), s.found.Tried...)
	return s.found, nil
}

func checkFolder(disk mapped.FS, dir string) error {
	info, err := disk.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: no such folder of debug files", dir)
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s: %w", dir, ErrNotFolder)
	}
	return err
}

// run tries each kind of place in turn, until it has all the debug info.
func (s *search) run(ctx context.Context) error {
	steps := []func(context.Context) error{s.inDebugFile, s.inBinary, s.inDebugDirs, s.nearby, s.inPackage, s.inDebugMap, s.onServers}
	for _, step := range steps {
		if err := cmp.Or(step(ctx), ctx.Err()); err != nil {
			return err
		}
		if s.done() {
			return nil
		}
	}
	// A package often has binaries of one name, and a folder of debug files has the file of only one.
	if !s.hasDWARF && s.member == nil {
		return s.refused
	}
	if s.refused != nil {
		s.Warn(fmt.Errorf("ignored %w", s.refused))
	}
	if s.hasDWARF {
		s.Warn(fmt.Errorf("%s: only the code with DWARF has source lines, because %s was %w", s.self.path, s.binary.DebugName, ErrPartMissing))
	}
	return nil
}

// done reports whether the search is over. One source of debug info is enough,
// except that a Windows binary can mix objects that have CodeView, which goes
// into its PDB, with objects that have DWARF, which stays in the binary.
func (s *search) done() bool {
	if s.hasPDB {
		return s.hasDWARF || !holdsDWARF(s.binary) || !s.namesPDB()
	}
	return s.hasDWARF && !s.namesPDB()
}

func (s *search) namesPDB() bool {
	return s.binary.Links.Convention == objfile.MicrosoftConvention && s.binary.DebugName != ""
}

// use takes what a file has to offer. One with only symbols does not end the search.
func (s *search) use(at place, f debugFile) {
	if f.object != nil {
		if symbols := s.symbolsOf(f.object, at.path); len(symbols) > len(s.found.Symbols) {
			s.found.Symbols = symbols
		}
	}
	if f.reader == nil || f.isDWARF && s.hasDWARF {
		return
	}
	if s.found.Path == "" || s.found.Path == s.self.path {
		s.found.Path, s.found.FS = at.path, at.fs
	}
	s.found.Readers = append(s.found.Readers, f.reader)
	if f.isDWARF {
		s.hasDWARF = true
	} else {
		s.hasPDB = true
	}
}

// addGoTables adds a reader for the tables of a Go binary, before or after its DWARF.
func (s *search) addGoTables() {
	readers := pclntab.AddReader(s.found.Readers, s.binary)
	if len(readers) > len(s.found.Readers) && s.found.Path == "" {
		s.found.Path, s.found.FS = s.self.path, s.self.fs
	}
	s.found.Readers = readers
}

func (s *search) inDebugFile(ctx context.Context) error {
	if s.DebugFile == "" {
		return nil
	}
	at := place{s.disk, s.DebugFile}
	s.tried = append(s.tried, at)
	err := s.load(ctx, at)
	if errors.Is(err, errPackage) {
		s.packageFile = []place{at}
		return nil
	}
	return err
}

func (s *search) inBinary(ctx context.Context) error {
	s.use(s.self, debugFile{reader: s.dwarfReader(ctx, s.binary, s.self), isDWARF: true})
	return nil
}

func (s *search) inDebugDirs(ctx context.Context) error {
	for _, dir := range s.debugDirs() {
		for _, err := range s.tryAll(ctx, s.placesIn(dir)) {
			s.refuse(err)
		}
	}
	return nil
}

// refuse keeps an error to return if nothing better is found.
func (s *search) refuse(err error) { s.refused = cmp.Or(s.refused, err) }

func (s *search) nearby(ctx context.Context) error {
	refused := s.tryAll(ctx, s.usualPlaces())
	if !s.done() {
		for _, err := range refused {
			s.Warn(fmt.Errorf("ignored %w", err))
		}
	}
	return nil
}

func (s *search) onServers(ctx context.Context) error {
	result := s.servers.Find(ctx, s.module(), func(data []byte) error {
		// If a server states no length, a broken download looks complete, and text has no length of its own.
		if bytes.HasPrefix(data, []byte("MODULE ")) && !bytes.HasSuffix(data, []byte("\n")) {
			return errors.New("is cut off in the middle of a line")
		}
		_, err := s.open(ctx, place{fs: s.disk}, data)
		return err
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	s.found.Tried = append(s.found.Tried, result.Tried...)
	for _, err := range result.Problems {
		_, mismatch := errors.AsType[*MismatchError](err)
		if mismatch && len(s.Symbols.Servers) > 0 && result.Path == "" {
			s.refuse(err)
		} else {
			s.Warn(err)
		}
	}
	if result.Path == "" {
		return nil
	}
	return s.load(ctx, place{s.disk, result.Path})
}

// module returns the binary as symbol servers know it.
func (s *search) module() symsrv.Module { return symsrv.ModuleOf(s.binary, s.self.base()) }

// tryAll loads the files that exist until the search is done. It skips a file
// that only happens to have such a name, and returns an error for each one that
// is stale or broken.
func (s *search) tryAll(ctx context.Context, places []place) (refused []error) {
	self, _ := s.self.stat() // nil is the same file as no other
	for _, at := range places {
		if s.done() {
			break
		}
		info, err := at.stat()
		isSelf := at == s.self || err == nil && os.SameFile(info, self)
		if isSelf || slices.Contains(s.tried, at) {
			continue
		}
		s.tried = append(s.tried, at)
		if errors.Is(err, fs.ErrPermission) {
			s.Warn(err)
		}
		if err != nil {
			continue
		}
		if err := s.load(ctx, at); err != nil && !errors.Is(err, errForeign) && !errors.Is(err, errPackage) {
			refused = append(refused, err)
		}
	}
	return refused
}
