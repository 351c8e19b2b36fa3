package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/dwarf"
	"github.com/binsize/binsize/internal/debuginfo/symsrv"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// part is a file with a part of the DWARF: a dwz file, a .dwp package, a .dwo
// file, or an object file that holds its own split unit.
type part struct {
	buildID  string
	sections objfile.DebugSections
}

func parsePart(data []byte) (part, error) {
	binaries, err := container.Open(data)
	if err != nil {
		return part{}, err
	}
	sets := binaries[0].DWARF()
	if len(sets) == 0 {
		return part{}, errors.New("has no DWARF")
	}
	return part{binaries[0].BuildID, sets[0]}, nil
}

// partCache opens each file only once, however many units it serves.
type partCache struct {
	opened sync.Map // from a place to a func() (part, error)
}

func (c *partCache) open(at place) (part, error) {
	open, _ := c.opened.LoadOrStore(at, sync.OnceValues(func() (part, error) {
		data, err := at.open()
		if err != nil {
			return part{}, err
		}
		p, err := parsePart(data)
		if err != nil {
			return part{}, fmt.Errorf("%s: %w", at.path, err)
		}
		return p, nil
	}))
	return open.(func() (part, error))()
}

// first offers the files at some places to use, until it accepts one. If it accepts
// none, the error is that of the first file, or says that the wanted one is missing.
func (c *partCache) first(wanted string, places []place, use func(path string, p part) error) error {
	var firstErr error
	for _, at := range places {
		if !at.exists() {
			continue
		}
		p, err := c.open(at)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		err = use(at.path, p)
		if err == nil {
			return nil
		}
		firstErr = cmp.Or(firstErr, fmt.Errorf("%s: %w", at.path, err))
	}
	return cmp.Or(firstErr, fmt.Errorf("%s: %w", wanted, ErrPartMissing))
}

// shared opens the file that dwz moved the common entries of a debug file to.
func (s *search) shared(ctx context.Context, links objfile.Links, debugFile place) (objfile.DebugSections, error) {
	check := func(p part) error {
		if links.SharedID == "" {
			return nil
		}
		return s.expect("build ID", p.buildID, links.SharedID)
	}
	var sections objfile.DebugSections
	use := func(_ string, p part) error {
		sections = p.sections
		return check(p)
	}
	err := s.parts.first(links.Shared, s.sharedPlaces(links, debugFile), use)
	if err == nil {
		return sections, nil
	}
	m := symsrv.Module{Convention: objfile.GNUConvention, Name: srcpath.Base(links.Shared), BuildID: links.SharedID}
	result := s.servers.Find(ctx, m, func(data []byte) error {
		p, err := parsePart(data)
		if err != nil {
			return err
		}
		return check(p)
	})
	for _, problem := range result.Problems {
		s.Warn(problem)
	}
	if result.Path != "" {
		err = s.parts.first(links.Shared, []place{{s.disk, result.Path}}, use)
	}
	return sections, err
}

func (s *search) sharedPlaces(links objfile.Links, debugFile place) []place {
	var places []place
	name := srcpath.Base(links.Shared)
	_, belowTree, _ := strings.Cut(strings.ReplaceAll(links.Shared, `\`, "/"), ".dwz/")
	for _, dir := range append(s.debugDirs(), s.self.at(systemDir)) {
		places = slices.Concat(places, inBuildIDTree(dir, links.SharedID), dir.join(".dwz").within(belowTree), dir.within(name))
	}
	for _, dir := range debugFile.folders() {
		places = slices.Concat(places, dir.recorded(links.Shared), dir.within(name))
	}
	return places
}

// splitFinder returns a function that finds the split units for the skeleton units in a debug file.
func (s *search) splitFinder(debugFile place) dwarf.SplitFinder {
	dirs := slices.Compact(slices.Concat(s.debugDirs(), debugFile.folders(), s.self.folders()))
	packages := sync.OnceValue(func() []place { return s.packages(dirs, debugFile) })
	return func(name, compDir string, use func(string, dwarf.Sections) error) error {
		recorded := name
		if !filepath.IsAbs(name) {
			recorded = filepath.Join(compDir, name)
		}
		places := slices.Concat(packages(), s.self.at(".").recorded(recorded))
		for _, dir := range dirs {
			places = append(places, dir.within(recorded, name, srcpath.Base(name))...)
		}
		return s.parts.first(recorded, places, func(path string, p part) error { return use(path, p.sections.Split) })
	}
}

// packages returns the .dwp files in some folders that are named for the binary or its debug file.
func (s *search) packages(dirs []place, debugFile place) []place {
	places, name := slices.Clone(s.packageFile), s.self.base()
	for _, dir := range dirs {
		places = append(places, dir.within(name+".dwp", stem(name)+".dwp", debugFile.base()+".dwp")...)
		// The skeleton units may have stayed in the binary, and the package gone into its debug file.
		for _, at := range dir.within(s.flatNames()...) {
			if debugFile == s.self && s.holdsPackage(at) {
				places = append(places, at)
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(places), place.isMissing)
}

func (s *search) holdsPackage(at place) bool {
	p, err := s.parts.open(at)
	return err == nil && len(p.sections.Split) > 0
}
