// Package locate finds the debug info of a binary, wherever it lives, and makes
// sure that it is from the same build. No reader of debug info opens a file:
// they get their bytes from here.
package locate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/debuginfo/pclntab"
	"github.com/binsize/binsize/internal/debuginfo/symsrv"
)

// Options say where to look, besides the usual places.
type Options struct {
	DebugFile string // a file or a .dSYM bundle, preferred to all else
	DebugDirs []string
	Servers   []string // URLs or folders, asked before those that the environment names
	Offline   bool     // use no network; caches and folders are still read

	// Warn and Progress may be nil. Readers call them too, from any goroutine.
	Warn func(error)
	// Progress reports the bytes of a download. The total is 0 if it is unknown.
	Progress func(what string, done, total int64)
}

// Found is the debug info of one binary.
type Found struct {
	Path    string             // file that holds the best of it, if there is any
	Symbols []objfile.Symbol   // from a debug file; their Section indexes are the binary's
	Readers []debuginfo.Reader // best first; none if nothing was found
	Tried   []string           // where else it looked, for a person to read
}

// steps are tried in order, until one adds a reader.
var steps = []func(*search) error{
	(*search).inDebugFile,
	(*search).inBinary,
	(*search).inDebugDirs,
	(*search).nearby,
	(*search).inDebugMap,
	(*search).onServers,
}

// search is the state of one call of Find.
type search struct {
	Options
	binary  *objfile.Binary
	path    string // of the binary
	files   *mapped.Files
	servers *symsrv.Client
	found   Found

	tried       []string // paths
	parts       sync.Map // see openPart
	packageFile string   // DebugFile, if that is a .dwp
	refused     error    // why the first file that the options pointed at was of no use
}

// Find looks for the debug info of b, which was read from path. What it returns
// is valid until files is closed.
//
// To find nothing is no error, unless the options point at a file that is of no
// use. If that is because it is from another build, the error is a [*MismatchError].
func Find(b *objfile.Binary, path string, files *mapped.Files, opts Options) (Found, error) {
	if opts.Warn == nil {
		opts.Warn = func(error) {}
	}
	for _, dir := range opts.DebugDirs {
		if err := checkFolder(dir); err != nil {
			return Found{}, err
		}
	}
	servers, err := symsrv.New(symsrv.Options{Servers: opts.Servers, Offline: opts.Offline, Progress: opts.Progress})
	if err != nil {
		return Found{}, err
	}
	s := &search{Options: opts, binary: b, path: path, files: files, servers: servers}
	for _, step := range steps {
		if err := step(s); err != nil {
			return Found{}, err
		}
		if s.done() {
			break
		}
	}
	if !s.done() && s.refused != nil {
		return Found{}, s.refused
	}
	// Go's own table comes first: its DWARF lacks some first lines, and the files of inlined functions.
	if reader := pclntab.Reader(b); reader != nil {
		s.found.Path = cmp.Or(s.found.Path, path)
		s.found.Readers = slices.Insert(s.found.Readers, 0, reader)
	}
	if len(s.found.Symbols) == 0 {
		s.found.Symbols = s.miniSymbols()
	}
	s.found.Tried = append(byFolder(s.tried), s.found.Tried...)
	return s.found, nil
}

func checkFolder(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: no such folder of debug files", dir)
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s: is not a folder; name one file with --debug-file", dir)
	}
	return err
}

func (s *search) done() bool { return len(s.found.Readers) > 0 }

// use takes what a file has to offer. One with only symbols does not end the search.
func (s *search) use(path string, f debugFile) {
	if f.object != nil {
		if symbols := s.symbolsOf(f.object, path); len(symbols) > len(s.found.Symbols) {
			s.found.Symbols = symbols
		}
	}
	if f.reader != nil {
		if !s.done() {
			s.found.Path = path
		}
		s.found.Readers = append(s.found.Readers, f.reader)
	}
}

func (s *search) inDebugFile() error {
	if s.DebugFile == "" {
		return nil
	}
	s.tried = append(s.tried, s.DebugFile)
	err := s.load(s.DebugFile)
	if errors.Is(err, errPackage) {
		s.packageFile = s.DebugFile
		return nil
	}
	return err
}

func (s *search) inBinary() error {
	s.use(s.path, debugFile{reader: s.dwarfReader(s.binary, s.path)})
	return nil
}

func (s *search) inDebugDirs() error {
	for _, dir := range s.DebugDirs {
		s.tryAll(s.placesIn(dir), s.refuse)
	}
	return nil
}

// refuse keeps an error for the case that nothing better is found.
func (s *search) refuse(err error) { s.refused = cmp.Or(s.refused, err) }

func (s *search) nearby() error {
	var refused []error
	s.tryAll(s.usualPlaces(), func(err error) { refused = append(refused, err) })
	if !s.done() {
		for _, err := range refused {
			s.Warn(fmt.Errorf("ignored %w", err))
		}
	}
	return nil
}

func (s *search) onServers() error {
	result := s.servers.Find(s.module(), func(data []byte) error {
		// A server that states no length can break off unnoticed, and text has no length either.
		if bytes.HasPrefix(data, []byte("MODULE ")) && !bytes.HasSuffix(data, []byte("\n")) {
			return errors.New("is cut off in the middle of a line")
		}
		_, err := s.open("", data)
		return err
	})
	s.found.Tried = append(s.found.Tried, result.Tried...)
	for _, err := range result.Problems {
		if _, ok := errors.AsType[*MismatchError](err); ok && len(s.Servers) > 0 && result.Path == "" {
			s.refuse(err)
		} else {
			s.Warn(err)
		}
	}
	if result.Path == "" {
		return nil
	}
	return s.load(result.Path)
}

// module returns the binary as symbol servers know it.
func (s *search) module() format.Module {
	m := s.binary.Module
	m.Name = filepath.Base(s.path)
	return m
}

// tryAll loads the paths that exist until one has debug info. A file that only
// happens to have such a name is passed over; a stale or broken one is refused.
func (s *search) tryAll(paths []string, refuse func(error)) {
	self, _ := os.Stat(s.path) // nil is the same file as no other
	for _, path := range paths {
		if s.done() {
			return
		}
		info, err := os.Stat(path)
		if slices.Contains(s.tried, path) || err == nil && os.SameFile(info, self) {
			continue
		}
		s.tried = append(s.tried, path)
		if errors.Is(err, fs.ErrPermission) {
			s.Warn(err)
		}
		if err != nil {
			continue
		}
		if err := s.load(path); err != nil && !errors.Is(err, errForeign) && !errors.Is(err, errPackage) {
			refuse(err)
		}
	}
}
