package pclntab

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/debuginfo"
)

// builder makes units in buffers that it reuses.
type builder struct {
	*table
	debuginfo.Builder
	files, lines, indexes steps
	calls                 []inlinedCall
	rows                  []debuginfo.Line
	paths                 map[uint32]int32 // by offset in the table's files
	callees               map[uint32]int32 // by offset in the table's names
}

func (b *builder) unit(name string, p goPackage) *debuginfo.Unit {
	b.paths, b.callees = map[uint32]int32{}, map[uint32]int32{}
	for i := range p.functions {
		b.addFunction(&p.functions[i])
	}
	for _, o := range p.objects {
		b.addObject(o)
	}
	unit := &debuginfo.Unit{Source: name, Evidence: format.EvidencePclntab}
	if name != "" {
		unit.Language = "go"
	}
	b.Finish(unit)
	inferPaths(unit)
	return unit
}

func (b *builder) addObject(o object) {
	add := func(address, size uint64) {
		b.Whole(debuginfo.Body{Address: address, Size: size, Data: true}, debuginfo.Function{Name: o.name, Path: b.Path(o.file)}, 0)
	}
	if b.wasm == nil {
		add(o.address, o.size)
		return
	}
	for p := range b.wasm.pieces(o.address, o.size) {
		add(p.address, p.size)
	}
}

func (b *builder) addFunction(f *function) {
	b.files, _ = b.decode(b.files[:0], f, f.files)
	if b.wasm != nil {
		code, _ := b.wasm.function(f.address)
		b.Whole(debuginfo.Body{Address: code.Address, Size: code.Size}, debuginfo.Function{Name: b.name(f.name), Path: b.path(f, b.files.at(0))}, 0)
		return
	}
	b.lines, _ = b.decode(b.lines[:0], f, f.lines)
	if b.lines.end() == 0 {
		// Without lines the table gives no size, so a symbol for the function takes precedence.
		b.Whole(debuginfo.Body{Address: f.address, Size: f.room, Weak: true}, debuginfo.Function{Name: b.name(f.name), Path: debuginfo.None}, 0)
		return
	}
	b.indexes, b.calls = b.inlineTree(b.indexes[:0], b.calls[:0], f)

	// The frame of call i is outermost+1+i. A call's parent is the call that its site belongs to.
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

// mergeLines combines the function's table of files and its table of lines into rows.
func (b *builder) mergeLines(f *function) []debuginfo.Line {
	b.rows = b.rows[:0]
	pos := uint32(0)
	for files, lines := b.files, b.lines; len(files) > 0 && len(lines) > 0; {
		b.rows = append(b.rows, debuginfo.Line{Address: f.address + uint64(pos), Path: b.path(f, files[0].value), Line: max(0, lines[0].value)})
		pos = min(files[0].end, lines[0].end)
		if files[0].end == pos {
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
