package pdb

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
)

// mergedModule is where MSVC's link-time code generation puts the data of all modules.
const mergedModule = "* CIL *"

// reader is what the workers share. Once it is loaded, only its caches change.
type reader struct {
	file   *File
	bin    *objfile.Binary
	budget debuginfo.Budget

	sections      sections
	modules       []module
	contributions contributions
	strings       []byte
	types, ids    typeTable
	publics       []variable
	globals       [][]variable    // by module; the last element has those of no module
	cFunctions    map[string]bool // the public functions whose names are not decorated

	idNames []cachedName // by ID
	exports func() map[moduleID]uint32
}

// Reader returns the reader of the debug info, for the binary that it describes.
// The reader returns a unit for each of the linker's inputs, then one for the
// variables of no module, and last one for the public symbols.
func (f *File) Reader(b *objfile.Binary) debuginfo.Reader {
	return func(job *debuginfo.Job) ([]*debuginfo.Unit, error) {
		r := &reader{file: f, bin: b}
		if err := r.load(job.Warn); err != nil {
			return nil, cmp.Or(f.chunkErr(), err)
		}
		units := r.readModules(job)
		if err := cmp.Or(job.Err(), f.chunkErr(), r.budget.Err()); err != nil {
			return nil, err
		}
		for _, c := range r.contributions {
			if u := units[c.module]; r.modules[c.module].object != mergedModule {
				u.Extents = append(u.Extents, debuginfo.Extent{Lo: r.address(c.lo), Hi: r.address(c.hi)})
			}
		}
		starts := r.addStarts(nil, units...)
		unassigned := r.variablesWithoutModule(starts)
		starts = r.addStarts(starts, unassigned)
		units = append(units, unassigned)
		parallel.For(len(units), func(i int) { r.fillSizes(units[i], starts) })
		if r.types.pastLimit.Load() {
			job.Warn(fmt.Errorf("some types form a cycle, or are truncated at the limit of %d levels or %d KiB", maxTypeDepth, maxNameSize>>10))
		}
		return append(units, r.publicSymbols(starts)), nil
	}
}

func (r *reader) address(rva uint32) uint64 { return r.bin.BaseAddress + uint64(rva) }
func (r *reader) rva(address uint64) uint32 { return uint32(address - r.bin.BaseAddress) }

func (r *reader) load(warn func(error)) (err error) {
	f := r.file
	r.budget.Grant(f.size)
	r.sections, err = f.sections()
	if err != nil {
		return err
	}
	if f.fastLink {
		warn(errors.New("a PDB from /DEBUG:FASTLINK lacks most debug info; link with /DEBUG:FULL"))
	}
	r.modules, err = f.modules()
	if err != nil {
		warn(fmt.Errorf("list of modules: %w", err))
	}
	r.contributions, err = f.contributions(r.sections, len(r.modules))
	if err != nil {
		warn(fmt.Errorf("section contributions: %w", err))
	}
	steps := []struct {
		what string
		run  func() error
		err  error
	}{
		{what: "type stream", run: func() error { return r.types.load(f.stream(typeStream)) }},
		{what: "public symbols", run: r.loadPublics},
		{what: "global symbols", run: r.loadGlobals},
		{what: "ID stream", run: func() error { return r.ids.load(f.stream(idStream)) }},
	}
	parallel.For(len(steps), func(i int) { steps[i].err = steps[i].run() })
	for _, step := range steps {
		if step.err != nil {
			warn(fmt.Errorf("%s: %w", step.what, step.err))
		}
	}
	r.strings = f.stringTable()
	r.idNames = make([]cachedName, len(r.ids.offsets))
	r.exports = sync.OnceValue(r.readExports)
	return nil
}

func (r *reader) readModules(job *debuginfo.Job) []*debuginfo.Unit {
	var total int64
	for _, m := range r.modules {
		total += m.stream.size
	}
	var done atomic.Int64
	units := make([]*debuginfo.Unit, len(r.modules))
	errs := make([]error, len(r.modules))
	parallel.Workers(len(r.modules), func() func(int) {
		w := newWorker(r)
		return func(i int) {
			if job.Err() == nil && r.budget.Spend(int(r.modules[i].stream.size)) {
				units[i], errs[i] = w.read(i)
			}
			job.Progress(done.Add(r.modules[i].stream.size), total)
		}
	})
	for i, err := range errs {
		if err != nil {
			job.Warn(fmt.Errorf("module %s: %w", r.modules[i].object, err))
		}
	}
	return units
}
