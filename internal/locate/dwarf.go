package locate

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/dwarf"
	"github.com/binsize/binsize/internal/objfile"
	"github.com/binsize/binsize/internal/parallel"
)

// dwarfReader returns a reader of the DWARF in d, or nil if it has none.
func (s *search) dwarfReader(d *objfile.Binary, path string) debuginfo.Reader {
	shared := sync.OnceValues(func() (objfile.DebugSections, error) { return s.shared(d.Links, path) })
	split := s.split(path)
	var members []member
	for _, sections := range d.DWARF() {
		if sections.ByName["info"].Size == 0 {
			continue
		}
		in := dwarf.Input{Sections: sections, ByteOrder: d.ByteOrder, Split: split}
		if d.Links.Shared != "" {
			in.Shared = shared
		}
		members = append(members, member{sections.Member, func(job *debuginfo.Job) ([]*debuginfo.Unit, error) {
			return dwarf.Read(in, job)
		}})
	}
	switch {
	case len(members) == 0:
		return nil
	case len(members) == 1:
		return members[0].read
	}
	return func(job *debuginfo.Job) ([]*debuginfo.Unit, error) { return readMembers(members, job) }
}

// member is one of several object files that each have debug info of their own.
type member struct {
	name string
	read debuginfo.Reader
}

// readMembers reads object files side by side. It fails only if all do.
func readMembers(members []member, job *debuginfo.Job) ([]*debuginfo.Unit, error) {
	units := make([][]*debuginfo.Unit, len(members))
	errs := make([]error, len(members))
	var done atomic.Int64
	parallel.For(len(members), func(i int) {
		m, part := members[i], *job
		part.Warn = func(err error) { job.Warn(fmt.Errorf("%s: %w", m.name, err)) }
		part.Progress = func(_, _ int64) {}
		var err error
		if units[i], err = m.read(&part); err != nil {
			errs[i] = fmt.Errorf("%s: %w", m.name, err)
		}
		job.Progress(done.Add(1), int64(len(members)))
	})
	if !slices.Contains(errs, nil) {
		return nil, cmp.Or(errs...)
	}
	for _, err := range errs {
		if err != nil {
			job.Warn(err)
		}
	}
	return slices.Concat(units...), nil
}

// shared opens the file that dwz moved the common entries of a debug file to.
func (s *search) shared(links objfile.Links, from string) (objfile.DebugSections, error) {
	var places []string
	_, below, inTree := strings.Cut(slashed(links.Shared), ".dwz/")
	for _, dir := range slices.Concat(s.DebugDirs, []string{systemDir}) {
		places = append(places, buildIDPath(dir, links.SharedID)...)
		if inTree {
			places = append(places, within(filepath.Join(dir, ".dwz"), below)...)
		}
		places = append(places, within(dir, baseName(links.Shared))...)
	}
	for _, dir := range folders(from) {
		if isLocal(links.Shared) {
			places = append(places, resolve(dir, links.Shared))
		}
		places = append(places, within(dir, baseName(links.Shared))...)
	}
	check := func(d *objfile.Binary) error {
		// A file that .debug_sup names has the ID in its own .debug_sup.
		if links.SharedID == "" || d.Links.SharedID == links.SharedID {
			return nil
		}
		return s.expect("build ID", d.BuildID, links.SharedID)
	}
	sections, err := s.firstDWARF(places, check)
	if err == nil {
		return sections, nil
	}
	result := s.servers.Find(format.Module{Name: baseName(links.Shared), Format: "elf", BuildID: links.SharedID}, func(data []byte) error {
		_, err := dwarfIn(data, check)
		return err
	})
	for _, problem := range result.Problems {
		s.Warn(problem)
	}
	if result.Path != "" {
		return s.firstDWARF([]string{result.Path}, nil)
	} else if errors.Is(err, errNowhere) {
		err = fmt.Errorf("%s: %w", links.Shared, err)
	}
	return sections, err
}

// split returns the opener of split units for the skeletons in a debug file.
func (s *search) split(from string) func(name, compDir string) (objfile.DebugSections, error) {
	dirs := slices.Concat(s.DebugDirs, folders(from), folders(s.path))
	openPackage := sync.OnceValues(func() (objfile.DebugSections, error) {
		places := []string{s.packageFile}
		for _, dir := range dirs {
			name := filepath.Base(s.path)
			places = append(places, within(dir, name+".dwp", stem(name)+".dwp", filepath.Base(from)+".dwp")...)
		}
		sections, err := s.firstDWARF(places, nil)
		if err != nil && !errors.Is(err, errNowhere) {
			s.Warn(err)
		}
		return sections, err
	})
	return func(name, compDir string) (objfile.DebugSections, error) {
		if sections, err := openPackage(); err == nil {
			return sections, nil
		}
		var places []string
		recorded := resolve(compDir, name)
		if isLocal(recorded) && filepath.IsAbs(recorded) {
			places = append(places, recorded)
		}
		for _, dir := range dirs {
			places = append(places, within(dir, recorded, name, baseName(name))...)
		}
		if isLocal(recorded) {
			places = append(places, recorded)
		}
		sections, err := s.firstDWARF(places, nil)
		if errors.Is(err, errNowhere) {
			err = fmt.Errorf("%s: %w", recorded, err)
		}
		return sections, err
	}
}

var errNowhere = errors.New("not found; name its folder with --debug-dir")

// firstDWARF returns the sections of the first of some files that passes check,
// which may be nil. Failing that, it says what is wrong with the first that exists.
func (s *search) firstDWARF(paths []string, check func(*objfile.Binary) error) (objfile.DebugSections, error) {
	var first error
	for _, path := range paths {
		if !exists(path) {
			continue
		}
		data, err := s.files.Open(path)
		if err != nil {
			first = cmp.Or(first, err)
			continue
		}
		sections, err := dwarfIn(data, check)
		if err == nil {
			return sections, nil
		}
		first = cmp.Or(first, fmt.Errorf("%s: %w", path, err))
	}
	return objfile.DebugSections{}, cmp.Or(first, errNowhere)
}

func dwarfIn(data []byte, check func(*objfile.Binary) error) (objfile.DebugSections, error) {
	binaries, err := objfile.Open(data)
	if err == nil && check != nil {
		err = check(binaries[0])
	}
	if err != nil {
		return objfile.DebugSections{}, err
	}
	sets := binaries[0].DWARF()
	if len(sets) == 0 {
		return objfile.DebugSections{}, errors.New("has no DWARF")
	}
	return sets[0], nil
}

// isPackage reports whether d is a .dwp file.
func isPackage(d *objfile.Binary) bool { return d.Section(".debug_cu_index") != nil }
