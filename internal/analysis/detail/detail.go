// Package detail makes a profile smaller by leaving out its source lines, or its inlined calls too.
//
// Symbols, units, sections, the reference graph and the compressed sizes all stay. So a
// reduced profile gives the same answer as the full one to each question that it can answer.
package detail

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
)

const none = format.None

// Reduce returns a whole, valid profile with at most the given detail. It does
// not change p, but the result shares columns with it, or is p itself.
func Reduce(p *format.Profile, level format.Detail) *format.Profile {
	if level <= p.Detail() {
		return p
	}
	reduced := *p
	reduced.Modules = slices.Clone(p.Modules)
	for i := range reduced.Modules {
		reduced.Modules[i].Detail = level.String()
	}
	if level == format.DetailInlines {
		reduced.Ranges = mergeRanges(&p.Ranges, func(i int) place { return place{p.Ranges.StackID[i], p.Ranges.PathID[i]} })
		return &reduced
	}

	stacks := newFlatStacks(p)
	reduced.Ranges = mergeRanges(&p.Ranges, func(i int) place { return place{stacks.ofRange(i), none} })
	reduced.Stacks = stacks.table()
	reduced.Sources = nil
	// The place of a reference within its symbol leads only to a line or an inlined call.
	reduced.References.Offset, reduced.References.LastOffset = slices.Repeat([]int32{none}, p.References.Len()), nil
	dropUnusedFunctions(&reduced)
	dropUnusedStrings(&reduced)
	reduced.Functions.SelfBytes, reduced.Functions.TotalBytes = reduced.FunctionBytes()
	return &reduced
}

// A place is what a range keeps of its position in the source.
type place struct{ stack, path int32 }

// mergeRanges returns the ranges with new places and without lines. It merges the neighbours that have become equal.
func mergeRanges(r *format.Ranges, placeOf func(i int) place) format.Ranges {
	var merged format.Ranges
	var previous place
	for i := range r.Len() {
		at := placeOf(i)
		if i > 0 && at == previous && haveSameOwner(r, i-1, i) {
			last := merged.Len() - 1
			merged.Size[last] += r.Size[i]
			merged.Zerofill[last] += r.Zerofill[i]
			continue
		}
		previous = at
		merged.SectionID = append(merged.SectionID, r.SectionID[i])
		merged.Start = append(merged.Start, r.Start[i])
		merged.Size = append(merged.Size, r.Size[i])
		merged.Zerofill = append(merged.Zerofill, r.Zerofill[i])
		merged.StackID = append(merged.StackID, at.stack)
		merged.PathID = append(merged.PathID, at.path)
		merged.SymbolID = append(merged.SymbolID, r.SymbolID[i])
		merged.UnitID = append(merged.UnitID, r.UnitID[i])
		merged.Kind = append(merged.Kind, r.Kind[i])
		merged.Evidence = append(merged.Evidence, r.Evidence[i])
	}
	merged.Line = make([]int32, merged.Len())
	return merged
}

// haveSameOwner reports whether two ranges differ in nothing but their extents and their positions in the source.
func haveSameOwner(r *format.Ranges, i, j int) bool {
	return r.SectionID[i] == r.SectionID[j] && r.SymbolID[i] == r.SymbolID[j] && r.UnitID[i] == r.UnitID[j] &&
		r.Kind[i] == r.Kind[j] && r.Evidence[i] == r.Evidence[j] && (r.Size[i] == 0) == (r.Size[j] == 0)
}

// flatStacks are stacks without inlined calls. A string literal keeps its
// frame, directly below the outermost function, because the frame is its only name.
type flatStacks struct {
	profile *format.Profile
	frames  intern.Table[frame]
	ofOld   []int32 // for each old stack, the new one, or None if that has not been needed yet
}

type frame struct{ parent, function int32 }

func newFlatStacks(p *format.Profile) *flatStacks {
	s := &flatStacks{profile: p, ofOld: slices.Repeat([]int32{none}, p.Stacks.Len())}
	// Numbered in the order of the symbols, neighbouring ranges have similar ids, which compress well.
	for _, function := range p.Symbols.FunctionID {
		s.frames.ID(frame{none, function})
	}
	return s
}

// ofRange returns the new stack of a range, or None.
func (s *flatStacks) ofRange(i int) int32 {
	p := s.profile
	old := p.Ranges.StackID[i]
	if old == none {
		return none
	}
	if s.ofOld[old] == none {
		stack := s.frames.ID(frame{none, p.Symbols.FunctionID[p.Ranges.SymbolID[i]]})
		if innermost := p.Stacks.FunctionID[old]; p.Stacks.ParentID[old] != none && p.Functions.Kind[innermost] != format.FunctionCode {
			stack = s.frames.ID(frame{stack, innermost})
		}
		s.ofOld[old] = stack
	}
	return s.ofOld[old]
}

func (s *flatStacks) table() format.Stacks {
	n := len(s.frames.Values)
	t := format.Stacks{
		ParentID:   make([]int32, n),
		FunctionID: make([]int32, n),
		CallPathID: slices.Repeat([]int32{none}, n),
		CallLine:   make([]int32, n),
		Depth:      make([]int32, n),
	}
	for id, f := range s.frames.Values {
		t.ParentID[id], t.FunctionID[id] = f.parent, f.function
		if f.parent != none {
			t.Depth[id] = 1
		}
	}
	return t
}
