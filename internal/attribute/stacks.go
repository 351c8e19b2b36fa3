package attribute

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/debuginfo"
)

// maxListed is how many children of a stack are found by walking a list. Most
// have fewer, and those lie close together, while a hash table's slots do not.
const maxListed = 8

// stackTable turns the draft's frames into distinct stacks, numbered by first
// use. Their functions and paths are still to be renumbered.
type stackTable struct {
	format.Stacks
	frames    []debuginfo.Frame
	functions renumbering // makes equal functions of the frames one
	ids       renumbering // by frame; none until it is used
	chain     []int32
	tooDeep   bool

	links       []stackLinks
	unlisted    intern.Table[debuginfo.Frame]
	unlistedIDs []int32
}

type stackLinks struct{ firstChild, nextSibling int32 }

func newStackTable(frames []debuginfo.Frame, functions renumbering) *stackTable {
	n := len(frames)
	s := &stackTable{frames: frames, functions: functions, ids: memory.Zeros[int32](n), links: memory.Make[stackLinks](0, n)}
	for i := range s.ids {
		s.ids[i] = none
	}
	for _, column := range []*[]int32{&s.ParentID, &s.FunctionID, &s.CallPathID, &s.CallLine, &s.Depth} {
		*column = memory.Make[int32](0, n)
	}
	return s
}

// of returns the stack of a frame.
func (s *stackTable) of(frame int32) int32 {
	if frame == none || s.ids[frame] != none {
		return s.ids.of(frame)
	}
	s.chain = s.chain[:0]
	for ; frame != none && s.ids[frame] == none; frame = s.frames[frame].Parent {
		s.chain = append(s.chain, frame)
	}
	stack := s.ids.of(frame)
	for _, frame := range slices.Backward(s.chain) {
		if f := s.frames[frame]; stack == none || s.Depth[stack] < format.MaxDepth {
			stack = s.find(debuginfo.Frame{Parent: stack, Function: s.functions[f.Function], CallPath: f.CallPath, CallLine: max(f.CallLine, 0)})
		} else {
			s.tooDeep = true
		}
		s.ids[frame] = stack
	}
	return stack
}

// find returns the stack that makes a call, which it adds if it is new.
func (s *stackTable) find(f debuginfo.Frame) int32 {
	if f.Parent != none {
		link := &s.links[f.Parent].firstChild
		for range maxListed {
			id := *link
			if id == none {
				*link = int32(s.Len())
				return s.add(f)
			} else if s.FunctionID[id] == f.Function && s.CallLine[id] == f.CallLine && s.CallPathID[id] == f.CallPath {
				return id
			}
			link = &s.links[id].nextSibling
		}
	}
	i := s.unlisted.ID(f)
	if int(i) == len(s.unlistedIDs) {
		s.unlistedIDs = append(s.unlistedIDs, s.add(f))
	}
	return s.unlistedIDs[i]
}

func (s *stackTable) add(f debuginfo.Frame) int32 {
	depth := int32(0)
	if f.Parent != none {
		depth = s.Depth[f.Parent] + 1
	}
	s.ParentID, s.FunctionID, s.Depth = append(s.ParentID, f.Parent), append(s.FunctionID, f.Function), append(s.Depth, depth)
	s.CallPathID, s.CallLine = append(s.CallPathID, f.CallPath), append(s.CallLine, f.CallLine)
	s.links = append(s.links, stackLinks{none, none})
	return int32(s.Len() - 1)
}
