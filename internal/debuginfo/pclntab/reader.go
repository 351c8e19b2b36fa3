package pclntab

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
)

// AddReader adds a reader of b's Go table to the readers of its DWARF, if any.
// It reads functions and type descriptors, with one unit for each package.
// If b is not from Go, the readers are returned as they are.
//
// The first reader to describe a function wins. That is normally the table: Go's
// DWARF lacks the lines of some first instructions, and the files of inlined
// functions. A table whose layout may be misunderstood comes last, with a warning.
func AddReader(readers []debuginfo.Reader, b *objfile.Binary) []debuginfo.Reader {
	t, err := open(b)
	if err != nil {
		return append(readers, func(job *debuginfo.Job) ([]*debuginfo.Unit, error) {
			job.Warn(err)
			return nil, nil
		})
	}
	if t == nil {
		return readers
	}
	doubt := t.doubt(releaseOf(b), len(readers) > 0)
	if doubt == nil {
		return slices.Insert(readers, 0, t.read)
	}
	return append(readers, func(job *debuginfo.Job) ([]*debuginfo.Unit, error) {
		job.Warn(doubt)
		return t.read(job)
	})
}

// doubt returns a warning if the table's layout is unknown, or is from a later release than the known ones.
func (t *table) doubt(release int, hasDWARF bool) error {
	cause := "the Go runtime's tables have a layout that binsize does not know"
	if release > newestRelease {
		cause = fmt.Sprintf("built with Go 1.%d, and binsize knows the runtime's tables only up to Go 1.%d", release, newestRelease)
	} else if t.knownLayout {
		return nil
	}
	switch {
	case hasDWARF:
		return fmt.Errorf("%s; functions, lines and inlined calls are taken from DWARF instead", cause)
	case t.knownLayout:
		return fmt.Errorf("%s; they look unchanged and were used, but a build with DWARF (without -ldflags=-w) is safer", cause)
	}
	return fmt.Errorf("%s; inlined calls and types are missing, so build with DWARF (without -ldflags=-w)", cause)
}

// goPackage has the functions and objects of one unit.
type goPackage struct {
	functions []function
	objects   []object
}

func (t *table) read(job *debuginfo.Job) ([]*debuginfo.Unit, error) {
	functions := t.intactFunctions()
	if len(functions) == 0 {
		return nil, errors.New("the Go function table is damaged")
	}
	if len(functions) < t.count {
		job.Warn(fmt.Errorf("%d entries of the Go function table are damaged", t.count-len(functions)))
	}
	packages := map[string]goPackage{}
	unitPackages := t.unitPackages(functions)
	for _, f := range functions {
		name := unitPackages[f.unit]
		if f.files == 0 { // C code, or a marker that the linker inserted
			name = ""
		}
		p := packages[name]
		p.functions = append(p.functions, f)
		packages[name] = p
	}
	objects, _ := t.objects(func(chunk, uint64) {})
	for _, o := range append(objects, t.embeddedObjects(job, functions)...) {
		p := packages[o.pkg]
		p.objects = append(p.objects, o)
		packages[o.pkg] = p
	}

	order := slices.Sorted(maps.Keys(packages))
	units := make([]*debuginfo.Unit, len(order))
	var done atomic.Int64
	parallel.Workers(len(order), func() func(int) {
		b := &builder{table: t}
		return func(i int) {
			if job.Err() != nil {
				return
			}
			units[i] = b.unit(order[i], packages[order[i]])
			job.Progress(done.Add(1), int64(len(order)))
		}
	})
	if err := job.Err(); err != nil {
		return nil, err
	}
	return units, nil
}

// intactFunctions returns the functions whose records are whole and whose code is in the file.
func (t *table) intactFunctions() []function {
	var functions []function
	for i := range t.count {
		f, ok := t.function(i)
		if room := t.roomAt(f.address); ok && room > 0 {
			f.room = min(f.room, room)
			functions = append(functions, f)
		}
	}
	return functions
}

// roomAt returns how many program counters a function can have that starts at one, or 0 if no code is there.
func (m *image) roomAt(pc uint64) uint64 {
	if m.wasm == nil {
		return uint64(len(m.at(pc).data))
	}
	if _, ok := m.wasm.function(pc); ok {
		return 1 << resumeBits
	}
	return 0
}
