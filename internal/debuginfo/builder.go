package debuginfo

import (
	"math"
	"slices"
	"sort"

	"github.com/binsize/binsize/internal/base/interval"
)

// Line is a row of a line table. It gives the source line of the addresses from
// Address up to the next row. If Path is None, they have no line.
type Line struct {
	Address    uint64
	Path, Line int32
}

// Builder makes units, one after another, in buffers that it reuses.
//
// For each function, add its frames, call Inline for each stretch of each
// inlined call, Code for each contiguous part, and then EndFunction.
type Builder struct {
	// Budget, if not nil, is charged for each run. Once it is exceeded, Code adds nothing.
	Budget    *Budget
	steps     int
	exhausted bool

	unit    Unit
	paths   map[string]int32
	pending []interval.Span // the calls of Inline since the last call of Code
	inlines []interval.Span // the innermost call at each address; ID is the frame
}

// Path returns the index of a source path.
func (b *Builder) Path(path string) int32 {
	if path == "" {
		return None
	}
	id, ok := b.paths[path]
	if !ok {
		if b.paths == nil {
			b.paths = map[string]int32{}
		}
		id = int32(len(b.unit.Paths))
		b.paths[path] = id
		b.unit.Paths = append(b.unit.Paths, path)
	}
	return id
}

// PathWithChecksum is like Path, and also records the file's checksum if the
// path is new. An empty or all-zero sum means that the compiler computed none.
func (b *Builder) PathWithChecksum(path, algorithm string, sum []byte) int32 {
	known := len(b.unit.Paths)
	id := b.Path(path)
	isNew := len(b.unit.Paths) > known
	if isNew && slices.ContainsFunc(sum, func(c byte) bool { return c != 0 }) {
		b.unit.Checksums = append(b.unit.Checksums, Checksum{Path: id, Algorithm: algorithm, Sum: sum})
	}
	return id
}

// Function adds a function and returns its index.
func (b *Builder) Function(f Function) int32 {
	b.unit.Functions = append(b.unit.Functions, f)
	return int32(len(b.unit.Functions) - 1)
}

// Instance describes a function that has been added.
func (b *Builder) Instance(instance Instance) { b.unit.Instances = append(b.unit.Instances, instance) }

// Frame adds a frame and returns its index.
func (b *Builder) Frame(f Frame) int32 {
	b.unit.Frames = append(b.unit.Frames, f)
	return int32(len(b.unit.Frames) - 1)
}

// Outermost adds a frame without a parent and returns its index.
func (b *Builder) Outermost(function int32) int32 {
	return b.Frame(Frame{Parent: None, Function: function, CallPath: None})
}

// Inline records that an inlined call covers the addresses from lo up to hi. Where
// calls overlap, the frame that was added last is the innermost.
func (b *Builder) Inline(frame int32, lo, hi uint64) {
	b.pending = append(b.pending, interval.Span{Lo: lo, Hi: hi, Rank: frame, ID: frame})
}

// Code adds the body from lo up to hi of the outermost frame, merging the
// inlined calls and lines in one sweep. The lines are ordered by address and may
// reach beyond the body; of several at one address, the last applies.
func (b *Builder) Code(frame int32, lo, hi uint64, lines []Line) {
	if hi <= lo || hi-lo > math.MaxUint32 || b.exhausted {
		return
	}
	if len(b.pending) > 0 {
		b.inlines = interval.Flatten(b.inlines[:0], b.pending)
		b.pending = b.pending[:0]
	}
	inlines := interval.From(b.inlines, lo)
	lines = lines[max(0, sort.Search(len(lines), func(i int) bool { return lines[i].Address > lo })-1):]

	runs := b.unit.Runs
	first := len(runs)
	run := Run{Path: None}
	for pos := lo; pos < hi; {
		end := hi
		for ; len(lines) > 0 && lines[0].Address <= pos; lines = lines[1:] {
			run.Path, run.Line = lines[0].Path, lines[0].Line
		}
		if len(lines) > 0 {
			end = min(end, lines[0].Address)
		}
		if len(inlines) > 0 && inlines[0].Hi <= pos {
			inlines = inlines[1:]
		}
		run.Frame = frame
		if len(inlines) > 0 && inlines[0].Lo <= pos {
			run.Frame, end = inlines[0].ID, min(end, inlines[0].Hi)
		} else if len(inlines) > 0 {
			end = min(end, inlines[0].Lo)
		}
		// run still has the previous run's offset, so the two are equal unless the frame or line changed.
		if len(runs) == first || runs[len(runs)-1] != run {
			run.Offset = uint32(pos - lo)
			runs = append(runs, run)
		}
		pos = end
	}
	b.unit.Runs = runs
	b.Spend(len(runs) - first)
	b.unit.Bodies = append(b.unit.Bodies, Body{
		Address: lo, Size: hi - lo, Frame: frame, FirstRun: int32(first), EndRun: int32(len(runs)),
	})
}

// EndFunction forgets the inlined calls.
func (b *Builder) EndFunction() {
	b.pending, b.inlines = b.pending[:0], b.inlines[:0]
}

// Whole adds a body that is all one run, such as a variable or a public symbol,
// declared at a line of the function's file. It sets the body's runs and frame, which it returns.
func (b *Builder) Whole(body Body, f Function, line int32) int32 {
	body.Frame = b.Outermost(b.Function(f))
	body.FirstRun = int32(len(b.unit.Runs))
	body.EndRun = body.FirstRun + 1
	b.unit.Runs = append(b.unit.Runs, Run{Frame: body.Frame, Path: f.Path, Line: line})
	b.unit.Bodies = append(b.unit.Bodies, body)
	return body.Frame
}

// Finish fills the tables of u from what was added, and starts a new unit.
func (b *Builder) Finish(u *Unit) *Unit {
	u.Paths, u.Functions = take(&b.unit.Paths), take(&b.unit.Functions)
	u.Frames, u.Bodies, u.Runs = take(&b.unit.Frames), take(&b.unit.Bodies), take(&b.unit.Runs)
	u.Checksums, u.Instances = take(&b.unit.Checksums), take(&b.unit.Instances)
	clear(b.paths)
	b.EndFunction()
	return u
}

// take returns a copy of a buffer, and empties the buffer for reuse.
func take[T any](buffer *[]T) []T {
	all := slices.Clone(*buffer)
	*buffer = (*buffer)[:0]
	return all
}
