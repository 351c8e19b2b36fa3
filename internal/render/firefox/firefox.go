// Package firefox writes the Firefox Profiler's processed profile format,
// version 70, which src/types/profile.ts in the profiler's repository defines.
//
// Each row of the view becomes a sample. Its weight is its size, and its time is
// its offset in the binary.
package firefox

import (
	"bufio"
	"math"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/render/downsample"
	"github.com/binsize/binsize/internal/render/index"
	"github.com/binsize/binsize/internal/render/view"
)

// profile holds the tables of the format. [format.None] in a column is written
// as null or -1, whichever that column uses.
type profile struct {
	*view.View
	strings index.Table[string]
	sources index.Table[source]
	symbols index.Table[int32] // ids of symbols in the size profile
	funcs   index.Table[function]
	frames  frameTable
	samples sampleTable
	endTime int64

	// These make it quick to find an existing entry.
	callFuncs    index.Map[callFunc]
	sharedFrames index.Map[frame]
	nodeFrames   []int32 // for each container, its frame plus one, or 0

	lineAddresses map[moduleFile]int32 // see [profile.addressIn]; nil until it is needed

	calls []view.Call // a buffer that is reused
}

type function struct{ name, lib, source int32 }

// A callFunc is all that determines the function of a call.
type callFunc struct {
	view.FunctionKey
	lib int32
}

// frameTable is both the frame table and the stack table. Each frame has a
// stack of its own, so one id stands for both.
type frameTable struct {
	parent, function, line, category  []int32
	lib, address, inlineDepth, symbol []int32
}

// A frame has the columns that tell frames without a native symbol apart.
type frame struct{ parent, function, line, category int32 }

func (t *frameTable) len() int32 { return int32(len(t.parent)) }

func (t *frameTable) add(f frame) int32 {
	t.parent = index.Append(t.parent, f.parent)
	t.function = index.Append(t.function, f.function)
	t.line = index.Append(t.line, f.line)
	t.category = index.Append(t.category, f.category)
	t.lib = index.Append(t.lib, format.None)
	t.address = index.Append(t.address, format.None)
	t.inlineDepth = index.Append(t.inlineDepth, 0)
	t.symbol = index.Append(t.symbol, format.None)
	return t.len() - 1
}

type sampleTable struct {
	stack        []int32
	time, weight []int64
}

// Write writes a view as JSON.
func Write(w *bufio.Writer, v *view.View) error {
	p := &profile{View: v, nodeFrames: memory.Zeros[int32](v.Tree.Len())}
	p.addSamples()
	return p.encode(w)
}

// addSamples adds a sample for each row.
//
// To show a source file, the profiler sends samply the address of the first
// frame in that file, and that address must have a line. So the frames of code
// with lines are added first, and the other rows get theirs afterwards.
func (p *profile) addSamples() {
	type deferredRow struct {
		view.Row
		sample int
	}
	var deferred []deferredRow
	timeline := newTimeline(p.View)
	for r := range p.Rows() {
		stack := int32(format.None)
		if (r.Line != 0 && p.IsCode(r)) || p.Plan.Detail == downsample.ByNode {
			stack = p.rowStack(r)
		} else {
			deferred = index.Append(deferred, deferredRow{r, len(p.samples.stack)})
		}
		p.samples.stack = index.Append(p.samples.stack, stack)
		p.samples.time = index.Append(p.samples.time, timeline.place(r))
		p.samples.weight = index.Append(p.samples.weight, r.Size)
	}
	for _, d := range deferred {
		p.samples.stack[d.sample] = p.rowStack(d.Row)
	}
	p.endTime = timeline.end
}

// rowStack returns the stack of a row, adding the frames that it needs.
func (p *profile) rowStack(r view.Row) int32 {
	var container int32
	container, p.calls = p.Calls(p.calls, r)
	category := p.rowCategory(r)
	if len(p.calls) == 0 {
		return p.nodeFrame(container, p.nodeStack(p.Tree.Parent[container]), category)
	}

	section, _ := p.Section(r)
	lib := section.ModuleID
	if p.Base != nil {
		lib = format.None
	}
	address, symbol := p.codeAddress(r)
	stack := p.nodeStack(container)
	for depth, c := range p.calls {
		f := frame{stack, p.callFunc(c, lib), c.Line, category}
		existing := p.frames.len()
		if symbol == format.None {
			stack = p.sharedFrame(c.Node, f)
		} else {
			// The callers need frames with this address too, or the assembly view shows wrong totals.
			stack = p.frames.add(f)
		}
		if stack < existing || section.Kind != format.SectionCode {
			continue
		}
		p.frames.inlineDepth[stack], p.frames.symbol[stack] = int32(depth), symbol
		if address != format.None {
			p.frames.address[stack], p.frames.lib[stack] = address, lib
		}
	}
	return stack
}

// codeAddress returns a row's address within its library, and its native symbol.
//
// A native symbol enables the assembly view. That would mislead for a row that is
// the sum of a source line, or whose binary has changed, so those get no symbol.
// They do get an address, which is needed to ask for their source.
func (p *profile) codeAddress(r view.Row) (address, symbol int32) {
	section, start := p.Section(r)
	relative := section.Address + uint64(start)
	if r.Detail == downsample.ByNode || section.Kind != format.SectionCode || !section.Loaded || relative > math.MaxInt32 {
		return format.None, format.None
	}
	ranges, symbols := &p.Profile.Ranges, &p.Profile.Symbols
	id := ranges.SymbolID[r.Range]
	if !r.Detail.HasAddresses() || id == format.None || p.ChangedBinaries[section.ModuleID] {
		return int32(relative), format.None
	}
	inBody := symbols.SectionID[id] == ranges.SectionID[r.Range] && symbols.Start[id] <= start && start < symbols.Start[id]+symbols.Size[id]
	if !inBody {
		return int32(relative), format.None
	}
	return int32(relative), p.symbols.ID(id)
}

// nodeStack returns the stack of a container, or None for the root.
func (p *profile) nodeStack(n int32) int32 {
	if n == tree.Root {
		return format.None
	}
	if p.nodeFrames[n] == 0 {
		parent := p.nodeStack(p.Tree.Parent[n])
		p.nodeFrames[n] = p.nodeFrame(n, parent, p.nodeCategory(n, parent)) + 1
	}
	return p.nodeFrames[n] - 1
}

// nodeFrame finds or adds a frame of a container.
func (p *profile) nodeFrame(n, parent, category int32) int32 {
	if p.Tree.Kind[n].IsFunction() {
		return p.keeperFrame(n, parent, category)
	}
	return p.sharedFrame(n, frame{parent, p.nodeFunc(n), 0, category})
}

// sharedFrame finds or adds a frame of a node.
func (p *profile) sharedFrame(node int32, f frame) int32 {
	id, ok := p.sharedFrames.Get(node, f)
	if !ok {
		id = p.frames.add(f)
		p.sharedFrames.Put(node, f, id)
	}
	return id
}

// nodeFunc returns the entry in the function table for a node that is not a function.
func (p *profile) nodeFunc(n int32) int32 {
	return p.funcs.ID(function{p.strings.ID(p.Label(n)), format.None, format.None})
}

// callFunc returns the entry in the function table for a call.
func (p *profile) callFunc(c view.Call, lib int32) int32 {
	key := callFunc{p.FunctionKey(c), lib}
	id, ok := p.callFuncs.Get(key.Function, key)
	if ok {
		return id
	}
	file := int32(format.None)
	if path := key.Profile.Text(c.Path); path != "" {
		file = p.sources.ID(source{path, lib != format.None && hasPDB(&p.Profile.Modules[lib])})
	}
	id = p.funcs.ID(function{p.strings.ID(p.Label(c.Node)), lib, file})
	p.callFuncs.Put(key.Function, key, id)
	return id
}
