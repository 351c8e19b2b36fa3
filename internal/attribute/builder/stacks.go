package builder

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/memory"
)

// maxListed is how many children of a stack are kept in a linked list; any more go
// into a hash table. Most stacks have fewer, and walking a list of recently added
// rows misses the cache less often than a lookup in the table.
const maxListed = 8

// stackTable merges the builder's frames into distinct stacks. The stacks refer to distinct functions and
// to the builder's paths, so those columns must be renumbered afterwards.
type stackTable struct {
	format.Stacks
	tooDeep bool // some frames were deeper than format.MaxDepth

	frames      []Frame
	functionIDs idMap   // from the builder's functions to the distinct ones
	stackIDs    idMap   // by frame; none until the frame is first used
	chain       []int32 // a buffer for the method of

	links       []stackLinks        // by stack
	unlisted    intern.Table[Frame] // the outermost stacks, and the children past maxListed
	unlistedIDs idMap               // from those to stacks
}

type stackLinks struct{ firstChild, nextSibling int32 }

func newStackTable(frames []Frame, functionIDs idMap) *stackTable {
	n := len(frames)
	s := &stackTable{frames: frames, functionIDs: functionIDs, stackIDs: memory.Zeros[int32](n), links: memory.Make[stackLinks](0, n)}
	for i := range s.stackIDs {
		s.stackIDs[i] = none
	}
	for _, column := range []*[]int32{&s.ParentID, &s.FunctionID, &s.CallPathID, &s.CallLine, &s.Depth} {
		*column = memory.Make[int32](0, n)
	}
	return s
}

// replaceFrames replaces the frame of each range with its stack, and numbers the stacks in preorder.
//
// Functions come in the order of their code, although tables and data lie before that.
// Neighbouring rows of the ranges and of the stacks then have similar ids, which compress well.
func (s *stackTable) replaceFrames(ranges *format.Ranges, sections []format.Section) {
	var later [][]int32
	for lo, hi := 0, 0; lo < ranges.Len(); lo = hi {
		section := ranges.SectionID[lo]
		count, _ := slices.BinarySearch(ranges.SectionID[lo:], section+1)
		hi = lo + count
		if frames := ranges.StackID[lo:hi]; sections[section].Kind == format.SectionCode {
			s.replace(frames)
		} else {
			later = append(later, frames)
		}
	}
	for _, frames := range later {
		s.replace(frames)
	}

	// The frames' ids are no longer needed, so their memory is used again.
	ids, spare := s.stackIDs[:s.Len()], memory.Zeros[int32](s.Len())
	s.links = nil
	preorder(ids, s.ParentID, spare)
	ids.apply(ranges.StackID, s.ParentID)
	for _, column := range []*[]int32{&s.ParentID, &s.FunctionID, &s.CallPathID, &s.CallLine, &s.Depth} {
		for old, id := range ids {
			spare[id] = (*column)[old]
		}
		*column, spare = spare, *column
	}
}

// preorder fills in the new id of each node of a forest in which parents come
// before their children. Siblings keep their order. scratch has a zero for each node.
func preorder(ids idMap, parents, scratch []int32) {
	descendants := scratch
	for node, parent := range slices.Backward(parents) {
		if parent != none {
			descendants[parent] += 1 + descendants[node]
		}
	}
	// Once a node has its id, its element of scratch holds the id for its next child instead.
	nextChild, nextRoot := scratch, int32(0)
	for node, parent := range parents {
		next := &nextRoot
		if parent != none {
			next = &nextChild[parent]
		}
		ids[node] = *next
		*next += 1 + descendants[node]
		nextChild[node] = ids[node] + 1
	}
}

func (s *stackTable) replace(frames []int32) {
	for i, frame := range frames {
		frames[i] = s.of(frame)
	}
}

// of returns the stack of a frame, which may be none.
func (s *stackTable) of(frame int32) int32 {
	if frame == none || s.stackIDs[frame] != none {
		return s.stackIDs.of(frame)
	}
	// Walk up to the nearest ancestor that has a stack, and then back down.
	s.chain = s.chain[:0]
	for ; frame != none && s.stackIDs[frame] == none; frame = s.frames[frame].Parent {
		s.chain = append(s.chain, frame)
	}
	stack := s.stackIDs.of(frame)
	for _, id := range slices.Backward(s.chain) {
		if stack != none && s.Depth[stack] >= format.MaxDepth {
			s.tooDeep = true
		} else {
			f := s.frames[id]
			stack = s.findOrAdd(Frame{Parent: stack, Function: s.functionIDs[f.Function], CallPath: f.CallPath, CallLine: max(f.CallLine, 0)})
		}
		s.stackIDs[id] = stack
	}
	return stack
}

// findOrAdd returns the stack for a call, whose Parent is a stack and whose Function is a distinct one.
func (s *stackTable) findOrAdd(call Frame) int32 {
	if call.Parent != none {
		link := &s.links[call.Parent].firstChild
		for range maxListed {
			id := *link
			if id == none {
				*link = int32(s.Len())
				return s.add(call)
			}
			if s.FunctionID[id] == call.Function && s.CallLine[id] == call.CallLine && s.CallPathID[id] == call.CallPath {
				return id
			}
			link = &s.links[id].nextSibling
		}
	}
	i := s.unlisted.ID(call)
	if int(i) == len(s.unlistedIDs) {
		s.unlistedIDs = append(s.unlistedIDs, s.add(call))
	}
	return s.unlistedIDs[i]
}

func (s *stackTable) add(call Frame) int32 {
	depth := int32(0)
	if call.Parent != none {
		depth = s.Depth[call.Parent] + 1
	}
	s.ParentID = append(s.ParentID, call.Parent)
	s.FunctionID = append(s.FunctionID, call.Function)
	s.CallPathID = append(s.CallPathID, call.CallPath)
	s.CallLine = append(s.CallLine, call.CallLine)
	s.Depth = append(s.Depth, depth)
	s.links = append(s.links, stackLinks{none, none})
	return int32(s.Len() - 1)
}
