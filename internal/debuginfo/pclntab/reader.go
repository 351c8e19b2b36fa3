package pclntab

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names"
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
	doubt := t.doubt(len(readers) > 0)
	if doubt == nil {
		return slices.Insert(readers, 0, t.read)
	}
	return append(readers, func(job *debuginfo.Job) ([]*debuginfo.Unit, error) {
		job.Warn(doubt)
		return t.read(job)
	})
}

// doubt returns a warning if the table's layout is unknown, or is from a later release than the known ones.
func (t *table) doubt(hasDWARF bool) error {
	release := t.release()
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

// Reader returns a reader of b's Go table, or nil if b is not from Go.
func Reader(b *objfile.Binary) debuginfo.Reader {
	if readers := AddReader(nil, b); len(readers) > 0 {
		return readers[0]
	}
	return nil
}

// goPackage is what goes into one unit.
type goPackage struct {
	functions []function
	objects   []object
}

func (t *table) read(job *debuginfo.Job) ([]*debuginfo.Unit, error) {
	functions := t.intactFunctions()
	if len(functions) == 0 {
		return nil, errors.New("the Go function table is damaged")
	} else if len(functions) < t.count {
		job.Warn(fmt.Errorf("%d entries of the Go function table are damaged", t.count-len(functions)))
	}
	packages := map[string]goPackage{}
	unitPackages := t.unitPackages(functions)
	for _, f := range functions {
		name := unitPackages[f.unit]
		if f.files == 0 { // C, or one of the linker's marks
			name = ""
		}
		p := packages[name]
		p.functions = append(p.functions, f)
		packages[name] = p
	}
	for _, o := range t.objects(func(region, uint64) {}) {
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
			units[i] = b.unit(order[i], packages[order[i]])
			job.Progress(done.Add(1), int64(len(order)))
		}
	})
	return units, nil
}

func (t *table) intactFunctions() []function {
	var functions []function
	for i := range t.count {
		if f, ok := t.function(i); ok && len(t.at(f.address).data) > 0 {
			f.room = min(f.room, uint64(len(t.at(f.address).data)))
			functions = append(functions, f)
		}
	}
	return functions
}

// votes finds the most common of some names.
type votes map[string]int

func (v votes) winner() string {
	best := ""
	for name, n := range v {
		if best == "" || cmp.Or(cmp.Compare(v[best], n), cmp.Compare(name, best)) < 0 {
			best = name
		}
	}
	return best
}

func vote[K comparable](ballots map[K]votes, key K, name string, weight int) {
	if name == "" {
		return
	}
	if ballots[key] == nil {
		ballots[key] = votes{}
	}
	ballots[key][name] += weight
}

// unitPackages names the compile units, which the table only numbers. One name
// is no guide: a package may define functions for another, holds the generic
// code that it instantiates, and has assembly without any package in its name.
// So a unit is in the package that most functions from its folder are in.
func (t *table) unitPackages(functions []function) map[uint32]string {
	folders, packages, fallback := map[uint32]votes{}, map[string]votes{}, map[uint32]votes{}
	var files steps
	for i := range functions {
		f := &functions[i]
		files, _ = t.decode(files[:0], f, f.files)
		name, file := t.name(f.name), t.fileName(f, files.at(0))
		if file == "" {
			continue
		}
		folder, pkg := path.Dir(file), packageOf(name)
		vote(fallback, f.unit, pkg, 1)
		if file == "<autogenerated>" || strings.Contains(name, "[") {
			continue
		}
		weight := 1
		if strings.HasSuffix(folder, pkg) {
			weight = len(functions)
		}
		vote(folders, f.unit, folder, 1)
		vote(packages, folder, pkg, weight)
	}
	result := map[uint32]string{}
	for unit, v := range fallback {
		result[unit] = v.winner()
	}
	for unit, v := range folders {
		result[unit] = cmp.Or(packages[v.winner()].winner(), result[unit])
	}
	return result
}

func packageOf(name string) string {
	if pkg := names.Package(name, "", "go"); !strings.HasPrefix(pkg, "[") {
		return pkg
	}
	return ""
}

// builder makes units in buffers that it reuses.
type builder struct {
	*table
	debuginfo.Builder
	files, lines, indexes steps
	calls                 []inlinedCall
	rows                  []debuginfo.Line
	paths                 map[uint32]int32 // by offset in the table's files
	callees               map[uint32]int32 // by offset in its names
}

func (b *builder) unit(name string, p goPackage) *debuginfo.Unit {
	b.paths, b.callees = map[uint32]int32{}, map[uint32]int32{}
	for i := range p.functions {
		b.addFunction(&p.functions[i])
	}
	for _, o := range p.objects {
		b.Whole(debuginfo.Body{Address: o.address, Size: o.size, Data: true}, debuginfo.Function{Name: o.name, Path: debuginfo.None}, 0)
	}
	unit := &debuginfo.Unit{Source: name, Evidence: format.EvidencePclntab}
	if name != "" {
		unit.Language = "go"
	}
	b.Finish(unit)
	inferPaths(unit)
	return unit
}

func (b *builder) addFunction(f *function) {
	b.files, _ = b.decode(b.files[:0], f, f.files)
	b.lines, _ = b.decode(b.lines[:0], f, f.lines)
	if b.lines.end() == 0 {
		// It has no size of its own, and the symbol table may know better.
		b.Whole(debuginfo.Body{Address: f.address, Size: f.room, Weak: true}, debuginfo.Function{Name: b.name(f.name), Path: debuginfo.None}, 0)
		return
	}
	b.indexes, b.calls = b.inlineTree(b.indexes[:0], b.calls[:0], f)

	// The frame of call i is outermost+1+i.
	outermost := b.Outermost(b.Function(debuginfo.Function{Name: b.name(f.name), Path: debuginfo.None}))
	for i, call := range b.calls {
		parent := b.indexes.at(call.site)
		if parent < 0 || int(parent) >= i {
			parent = -1
		}
		b.Frame(debuginfo.Frame{
			Parent: outermost + 1 + parent, Function: b.callee(call.name),
			CallPath: b.path(f, b.files.at(call.site)), CallLine: max(0, b.lines.at(call.site)),
		})
	}
	from := f.address
	for _, s := range b.indexes {
		to := f.address + uint64(s.end)
		if s.value >= 0 && int(s.value) < len(b.calls) && from < to {
			b.Inline(outermost+1+s.value, from, to)
		}
		from = to
	}
	b.Code(outermost, f.address, f.address+uint64(b.lines.end()), b.mergeLines(f))
	b.EndFunction()
}

// mergeLines joins the tables of files and of lines.
func (b *builder) mergeLines(f *function) []debuginfo.Line {
	b.rows = b.rows[:0]
	pos := uint32(0)
	for files, lines := b.files, b.lines; len(files) > 0 && len(lines) > 0; {
		b.rows = append(b.rows, debuginfo.Line{Address: f.address + uint64(pos), Path: b.path(f, files[0].value), Line: max(0, lines[0].value)})
		if pos = min(files[0].end, lines[0].end); files[0].end == pos {
			files = files[1:]
		}
		if lines[0].end == pos {
			lines = lines[1:]
		}
	}
	return b.rows
}

func (b *builder) path(f *function, file int32) int32 {
	offset := b.fileOffset(f, file)
	id, ok := b.paths[offset]
	if !ok {
		id = b.Path(b.fileName(f, file))
		b.paths[offset] = id
	}
	return id
}

func (b *builder) callee(name uint32) int32 {
	id, ok := b.callees[name]
	if !ok {
		id = b.Function(debuginfo.Function{Name: b.name(name), Path: debuginfo.None})
		b.callees[name] = id
	}
	return id
}

// inferPaths gives each function the file of its first line or call, since the
// table does not say where functions are declared.
func inferPaths(u *debuginfo.Unit) {
	suggest := func(frame, path int32) {
		if f := &u.Functions[u.Frames[frame].Function]; f.Path == debuginfo.None {
			f.Path = path
		}
	}
	for _, run := range u.Runs {
		suggest(run.Frame, run.Path)
	}
	for _, frame := range u.Frames {
		if frame.Parent != debuginfo.None {
			suggest(frame.Parent, frame.CallPath)
		}
	}
}
