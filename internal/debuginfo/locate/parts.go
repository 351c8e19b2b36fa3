package locate

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// part is a file with a part of the DWARF: a dwz file, a .dwo or a .dwp.
type part struct {
	*objfile.Binary
	sections objfile.DebugSections
}

var errNowhere = errors.New("not found; name its folder with --debug-dir")

// shared opens the file that dwz moved the common entries of a debug file to.
func (s *search) shared(links objfile.Links, from string) (sections objfile.DebugSections, err error) {
	check := func(p part) error {
		if links.SharedID == "" {
			return nil
		}
		return s.expect("build ID", p.BuildID, links.SharedID)
	}
	use := func(_ string, p part) error {
		sections = p.sections
		return check(p)
	}
	if err = s.firstPart(links.Shared, s.sharedPlaces(links, from), use); err == nil {
		return sections, nil
	}
	m := format.Module{Name: srcpath.Base(links.Shared), Format: "elf", BuildID: links.SharedID}
	result := s.servers.Find(m, func(data []byte) error {
		p, err := partIn(data)
		if err != nil {
			return err
		}
		return check(p)
	})
	for _, problem := range result.Problems {
		s.Warn(problem)
	}
	if result.Path != "" {
		err = s.firstPart(links.Shared, []string{result.Path}, use)
	}
	return sections, err
}

func (s *search) sharedPlaces(links objfile.Links, from string) []string {
	var places []string
	_, belowTree, _ := strings.Cut(strings.ReplaceAll(links.Shared, `\`, "/"), ".dwz/")
	for _, dir := range slices.Concat(s.DebugDirs, []string{systemDir}) {
		places = slices.Concat(places, buildIDPath(dir, links.SharedID),
			within(filepath.Join(dir, ".dwz"), belowTree), within(dir, srcpath.Base(links.Shared)))
	}
	for _, dir := range folders(from) {
		if srcpath.IsLocal(links.Shared) {
			places = append(places, resolve(dir, links.Shared))
		}
		places = append(places, within(dir, srcpath.Base(links.Shared))...)
	}
	return places
}

// split returns the [dwarf.Input.Split] for the skeleton units in a debug file.
func (s *search) split(from string) func(string, string, func(string, objfile.DebugSections) error) error {
	dirs := slices.Compact(slices.Concat(s.DebugDirs, folders(from), folders(s.path)))
	packages := sync.OnceValue(func() []string {
		places, name := []string{s.packageFile}, filepath.Base(s.path)
		for _, dir := range dirs {
			places = append(places, within(dir, name+".dwp", stem(name)+".dwp", filepath.Base(from)+".dwp")...)
		}
		return slices.DeleteFunc(slices.Compact(places), func(path string) bool { return !exists(path) })
	})
	return func(name, compDir string, use func(string, objfile.DebugSections) error) error {
		places, recorded := slices.Clone(packages()), resolve(compDir, name)
		if srcpath.IsLocal(recorded) {
			places = append(places, recorded)
		}
		for _, dir := range dirs {
			places = append(places, within(dir, recorded, name, srcpath.Base(name))...)
		}
		return s.firstPart(recorded, places, func(path string, p part) error { return use(path, p.sections) })
	}
}

// firstPart offers files to use until it accepts one. Failing that, it says
// what is wrong with the first that exists, or that the wanted one is nowhere.
func (s *search) firstPart(wanted string, paths []string, use func(path string, p part) error) error {
	var first error
	for _, path := range paths {
		if !exists(path) {
			continue
		}
		p, err := s.openPart(path)
		if err == nil {
			if err = use(path, p); err == nil {
				return nil
			}
			err = fmt.Errorf("%s: %w", path, err)
		}
		first = cmp.Or(first, err)
	}
	return cmp.Or(first, fmt.Errorf("%s: %w", wanted, errNowhere))
}

// openPart maps a file only once, however many units it serves.
func (s *search) openPart(path string) (part, error) {
	open, _ := s.parts.LoadOrStore(path, sync.OnceValues(func() (part, error) {
		data, err := s.files.Open(path)
		if err != nil {
			return part{}, err
		}
		p, err := partIn(data)
		if err != nil {
			return part{}, fmt.Errorf("%s: %w", path, err)
		}
		return p, nil
	}))
	return open.(func() (part, error))()
}

func partIn(data []byte) (part, error) {
	binaries, err := objfile.Open(data)
	if err != nil {
		return part{}, err
	}
	sets := binaries[0].DWARF()
	if len(sets) == 0 {
		return part{}, errors.New("has no DWARF")
	}
	return part{binaries[0], sets[0]}, nil
}

// isPackage reports whether d is a .dwp file.
func isPackage(d *objfile.Binary) bool { return d.Section(".debug_cu_index") != nil }
