package attribute

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names"
)

// evictions is how many times the mapped files are evicted from memory while the
// debug info is read. Most of their pages are read only once.
const evictions = 8

// readDebugInfo returns the units of all the readers. What cannot be read is only a warning.
func readDebugInfo(ctx context.Context, readers []debuginfo.Reader, l *layout, symtab *symbolTable, disk *mapped.Files, report *reporter) []*debuginfo.Unit {
	var evicted atomic.Int64
	job := &debuginfo.Job{
		IsCode:     l.isCode,
		SymbolsAt:  symtab.namedAt,
		HasSymbols: symtab.hasNames,
		Footprints: slices.ContainsFunc(l.bin.Sections, func(s objfile.Section) bool { return s.Debug == "info" }),
		Warn:       report.warn,
		Canceled:   ctx.Err,
		Progress: func(done, total int64) {
			report.progress("Reading", done, total)
			due := evictions * done / max(total, 1)
			if evicted.Swap(due) < due {
				disk.Evict()
			}
		},
	}
	var all []*debuginfo.Unit
	for _, read := range readers {
		units, err := read(job)
		if err != nil && ctx.Err() == nil {
			report.warn(fmt.Errorf("debug info is unreadable: %w", err))
		}
		all = append(all, units...)
	}
	return all
}

// debugInfo is a module's debug info, once its paths, functions and frames are in the builder.
type debugInfo struct {
	units  []*debugUnit
	bodies []body
	// linesOnly is a flat list of the code that has lines but no function, as
	// assembly does. The ID of a span is an index in bodies.
	linesOnly []interval.Span
}

// debugUnit is a unit of debug info, with the builder's ids for its parts.
type debugUnit struct {
	*debuginfo.Unit
	id         int32 // none for a batch of work that is no compile unit
	pathIDs    []int32
	firstFrame int32
}

// pathID returns the builder's id for an index in the unit's paths, which may be none.
func (u *debugUnit) pathID(index int32) int32 {
	if index == none {
		return none
	}
	return u.pathIDs[index]
}

// frameID returns the builder's id for an index in the unit's frames, which may be none.
func (u *debugUnit) frameID(index int32) int32 {
	if index == none {
		return none
	}
	return u.firstFrame + index
}

// body is a variable, or a contiguous part of a function, that lies in the binary.
type body struct {
	*debuginfo.Body
	unit *debugUnit
	place
}

// frameID returns the builder's id for the body's outermost frame, or none if it has only lines.
func (b *body) frameID() int32 { return b.unit.frameID(b.Frame) }

// runsFrom returns the body's runs, starting with the one that holds a position.
func (b *body) runsFrom(pos uint64) []debuginfo.Run {
	runs := b.unit.Runs[b.FirstRun:b.EndRun]
	if pos == b.pos {
		return runs
	}
	next := sort.Search(len(runs), func(i int) bool { return b.pos+uint64(runs[i].Offset) > pos })
	return runs[next-1:]
}

// addDebugInfo moves the paths, functions and frames of the units to the builder, and finds the positions of their bodies.
func addDebugInfo(b *builder.Builder, m *module, units []*debuginfo.Unit, symtab *symbolTable) *debugInfo {
	var functions, frames, bodies int
	for _, u := range units {
		functions += len(u.Functions)
		frames += len(u.Frames)
		bodies += len(u.Bodies)
	}
	// Later, each symbol that the debug info does not describe adds a function and a frame.
	symbols := len(symtab.symbols())
	b.ReserveFrames(functions+symbols, frames+symbols)

	debug := &debugInfo{bodies: make([]body, 0, bodies)}
	var linesOnly []interval.Span
	for _, u := range units {
		unit := addUnit(b, m, u)
		debug.units = append(debug.units, unit)
		for i := range u.Bodies {
			body := body{Body: &u.Bodies[i], unit: unit}
			if body.ThreadLocal {
				locateThreadLocal(m.bin, body.Body)
			}
			body.place = m.placeAddress(sectionOfBody(b, m, symtab, &body), body.Address)
			if !body.valid() {
				continue
			}
			if body.Frame == none {
				linesOnly = append(linesOnly, interval.Span{Lo: body.pos, Hi: body.endFor(body.Size), ID: int32(len(debug.bodies))})
			}
			debug.bodies = append(debug.bodies, body)
		}
	}
	debug.linesOnly = interval.Flatten(nil, linesOnly)
	return debug
}

func addUnit(b *builder.Builder, m *module, u *debuginfo.Unit) *debugUnit {
	unit := &debugUnit{Unit: u, id: unitID(b, m, u), pathIDs: make([]int32, len(u.Paths)), firstFrame: int32(len(b.Frames))}
	for i, path := range u.Paths {
		unit.pathIDs[i] = b.PathID(path)
	}
	firstFunction := int32(len(b.Functions))
	language := b.LanguageID(u.Language)
	for _, f := range u.Functions {
		b.AddFunction(builder.Function{Name: f.Name, Path: unit.pathID(f.Path), Language: language})
	}
	for _, instance := range u.Instances {
		b.AddInstance(builder.Instance{Function: firstFunction + instance.Function, Line: instance.Line, Arguments: instance.Arguments})
	}
	for _, f := range u.Frames {
		b.AddFrame(builder.Frame{
			Parent:   unit.frameID(f.Parent),
			Function: firstFunction + f.Function,
			CallPath: unit.pathID(f.CallPath),
			CallLine: f.CallLine,
		})
	}
	for _, body := range u.Bodies {
		if body.Data && body.Frame != none {
			b.FunctionOf(unit.frameID(body.Frame)).Kind = format.FunctionObject
		}
	}
	u.Paths, u.Functions, u.Frames = nil, nil, nil // frees their memory
	return unit
}

// unitID returns the builder's id for a unit of debug info, or none if that is only a batch of work.
func unitID(b *builder.Builder, m *module, u *debuginfo.Unit) int32 {
	if u.Source == "" && u.Object == "" {
		return none
	}
	unit := format.Unit{ModuleID: m.id, Source: u.Source, Object: u.Object, Archive: u.Archive, Language: u.Language}
	if m.bin.Library {
		unit.Archive = m.bin.Name
	}
	return b.UnitID(unit)
}

// locateThreadLocal makes the address and size of a thread-local variable those of its bytes in the binary.
func locateThreadLocal(bin *objfile.Binary, variable *debuginfo.Body) {
	if bin.ThreadDescriptor > 0 {
		variable.Size = bin.ThreadDescriptor
	} else {
		variable.Address += bin.ThreadLocal
	}
}

// sectionOfBody returns the index of the binary's section that holds a body, or
// none. If several sections have its address, as overlays do, a symbol with the
// same name decides, or else one with the same size.
func sectionOfBody(b *builder.Builder, m *module, symtab *symbolTable, body *body) int32 {
	best := m.likeliestSection(body.Address, !body.Data)
	if best == none {
		return none
	}
	candidates := 0
	for i := range m.sectionsAt(body.Address) {
		s := &m.bin.Sections[i]
		if s.Overlaps && body.ThreadLocal {
			return i
		}
		if !s.Overlaps && s.Kind == m.bin.Sections[best].Kind {
			candidates++
		}
	}
	if candidates <= 1 || body.Frame == none {
		return best
	}
	name := names.Demangle(b.FunctionOf(body.frameID()).Name)
	for _, s := range symtab.from(body.Address) {
		if s.Address != body.Address {
			break
		}
		if names.Demangle(s.Name) == name {
			return s.Section
		}
		if s.Size == body.Size && s.Data == body.Data {
			best = s.Section
		}
	}
	return best
}
