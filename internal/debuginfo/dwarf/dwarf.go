// Package dwarf reads the functions, inlined calls, lines and variables of DWARF
// 2 to 5. Section numbers in comments are those of the DWARF 5 standard.
//
// It does only what a size profile needs, which makes it many times faster than
// debug/dwarf: units are scanned in parallel as they are inflated, entries are
// decoded in place by a plan made for each abbreviation, and types are stepped over.
package dwarf

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
)

// Input is the debug info of one binary.
type Input struct {
	Sections  objfile.DebugSections
	ByteOrder binary.ByteOrder
	// Shared opens the file that dwz moved common entries to. It may be nil.
	Shared func() (objfile.DebugSections, error)
	// Split finds the split units that Sections does not hold. It may be nil.
	Split SplitFinder
}

// Sections maps the names of DWARF sections, without prefix or suffix, to their contents.
type Sections = map[string]objfile.DebugSection

// SplitFinder calls use with each file that may hold the split unit of a skeleton
// unit, until use returns nil. The skeleton gives the file's name and folder.
type SplitFinder func(name, compDir string, use func(path string, split Sections) error) error

// reader is what the scanners of one input share.
type reader struct {
	job         *debuginfo.Job
	member      string
	wasmGlobals map[uint32]uint64
	described   describedFunctions
	budget      debuginfo.Budget
	split       splitFiles
	footprints  *footprints // nil unless they are wanted
}

// Read is a [debuginfo.Reader] for in.
func Read(in Input, job *debuginfo.Job) ([]*debuginfo.Unit, error) {
	r := &reader{job: job, member: in.Sections.Member, wasmGlobals: in.Sections.Globals, split: splitFiles{own: in.Sections.Split, find: in.Split}}
	if job.Footprints {
		r.footprints = newFootprints()
	}
	f := newFile(in.ByteOrder, job.Warn, &r.budget)
	f.shared = sync.OnceValue(func() *file { return openShared(in, job.Warn, &r.budget) })
	defer f.open(in.Sections.ByName).Wait()

	var next, done atomic.Int64
	parallel.For(runtime.GOMAXPROCS(0), func(int) {
		s := newScanner(r)
		for r.budget.Err() == nil && job.Err() == nil {
			u := f.unit(int(next.Add(1)) - 1)
			if u == nil {
				return
			}
			u.readErr = s.read(u)
			job.Progress(done.Add(int64(len(u.data)-u.offset)), in.Sections.ByName["info"].Size)
		}
	})

	if err := cmp.Or(job.Err(), r.budget.Err()); err != nil {
		return nil, err
	}
	settlePaths(f.wait())
	mapLinkPaths(f.wait())
	var units []*debuginfo.Unit
	for _, u := range f.wait() {
		if u.readErr != nil {
			job.Warn(u.readErr)
		}
		if u.isCompileUnit() {
			units = append(units, u.result)
		}
	}
	if r.footprints != nil {
		units = append(units, r.footprints.finish(f, in.Sections.ByName))
	}
	return units, nil
}

func openShared(in Input, warn func(error), budget *debuginfo.Budget) *file {
	if in.Shared == nil {
		warn(errors.New(".debug_info refers to a supplementary file that it does not name"))
		return nil
	}
	sections, err := in.Shared()
	if err != nil {
		warn(fmt.Errorf("some names are missing: %w", err))
		return nil
	}
	f := newFile(in.ByteOrder, warn, budget)
	f.open(sections.ByName).Wait()
	return f
}

func infoError(err error) error { return fmt.Errorf(".debug_info %w", err) }

// isCompileUnit is false for a type unit, a partial unit, and one that cannot be read.
func (u *unit) isCompileUnit() bool {
	return u.prepare() == nil && (u.root.tag == tagCompileUnit || u.root.tag == tagSkeletonUnit)
}

// read fills u.result as far as it can, and returns the first error.
func (s *scanner) read(u *unit) error {
	if err := u.prepare(); err != nil {
		return err
	}
	if s.footprints != nil {
		s.footprints.measure(u)
	}
	if !u.isCompileUnit() {
		return nil
	}
	entries := u
	var splitErr error
	if u.root.has.has(atDwoName) {
		entries, splitErr = s.split.unit(u)
		if splitErr != nil {
			entries = u // the skeleton still gives lines
		}
	}
	scanErr := s.scan(entries, u.result)
	s.describe(entries, u.result)
	u.uncertain = s.uncertain
	if s.linkTime {
		u.linkPaths = s.linkPaths()
	}
	return cmp.Or(splitErr, scanErr)
}

// describe sets the fields that say what a unit is.
func (s *scanner) describe(u *unit, out *debuginfo.Unit) {
	out.Language, out.Object, out.Evidence = u.language, s.member, format.EvidenceDWARF
	out.Producer = u.root.text(atProducer)
	if strings.HasPrefix(out.Producer, "Dart ") { // Its compiler states no language.
		out.Language = "dart"
	}
	name := cmp.Or(u.root.text(atName), u.root.text(atDwoName))
	// rustc appends the name of the code generation unit to that of the crate's root file.
	for _, separator := range []string{"/@/", `\@\`} {
		if source, object, ok := strings.Cut(name, separator); ok {
			name, out.Object = source, cmp.Or(s.member, object)
		}
	}
	switch {
	case name == artificial:
		out.Object = "(link-time optimisation)"
	case u.language == "go":
		out.Source = name // an import path
	case name != "":
		source := u.resolve(name)
		out.Source = source.path
		if source.fromRoot != "" {
			s.uncertain = append(s.uncertain, uncertainPath{sourceIndex, source.fromRoot})
		}
	}
}
