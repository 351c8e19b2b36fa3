package extract

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/debuginfo"
)

// stackTable turns the draft's frames into distinct stacks, numbered by first use.
type stackTable struct {
	frames    []debuginfo.Frame
	functions renumbering // makes equal functions of the frames one
	ids       renumbering // by frame; none until it is used
	distinct  interner[debuginfo.Frame]
	depths    []int32
	chain     []int32
}

func newStackTable(frames []debuginfo.Frame, functions renumbering) *stackTable {
	s := &stackTable{frames: frames, functions: functions, ids: slices.Repeat([]int32{none}, len(frames)), depths: make([]int32, 0, len(frames))}
	s.distinct.reserve(len(frames))
	return s
}

// of returns the stack of a frame.
func (s *stackTable) of(frame int32) int32 {
	s.chain = s.chain[:0]
	for ; frame != none && s.ids[frame] == none; frame = s.frames[frame].Parent {
		s.chain = append(s.chain, frame)
	}
	stack := s.ids.of(frame)
	for _, frame := range slices.Backward(s.chain) {
		stack = s.child(stack, s.frames[frame])
		s.ids[frame] = stack
	}
	return stack
}

func (s *stackTable) child(parent int32, f debuginfo.Frame) int32 {
	depth := int32(0)
	if parent != none {
		if depth = s.depths[parent] + 1; depth > format.MaxDepth {
			return parent
		}
	}
	id := s.distinct.id(debuginfo.Frame{Parent: parent, Function: s.functions[f.Function], CallPath: f.CallPath, CallLine: max(f.CallLine, 0)})
	if int(id) == len(s.depths) {
		s.depths = append(s.depths, depth)
	}
	return id
}

// columns returns the table. Its functions and paths are still to be renumbered.
func (s *stackTable) columns() format.Stacks {
	n := len(s.depths)
	t := format.Stacks{
		ParentID: make([]int32, n), FunctionID: make([]int32, n), CallPathID: make([]int32, n), CallLine: make([]int32, n), Depth: s.depths,
	}
	for i, f := range s.distinct.values {
		t.ParentID[i], t.FunctionID[i], t.CallPathID[i], t.CallLine[i] = f.Parent, f.Function, f.CallPath, f.CallLine
	}
	return t
}
