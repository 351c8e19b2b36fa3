package format

import (
	"cmp"

	"github.com/binsize/binsize/internal/base/memory"
)

// ValidateLoaded checks the invariants that keep code that walks a profile from
// looping forever or indexing out of range. It is the part of [Profile.Validate]
// that works on a partly loaded profile: it skips the columns that are nil, and
// assumes that the others are equally long and have their ids in range.
func (p *Profile) ValidateLoaded() error {
	return cmp.Or(p.checkStacks(), p.checkDuplicates(), p.checkCopies(), p.checkInputSections(), p.checkOwnersArePaired(), p.checkRangesFit(), p.checkReferences())
}

func (p *Profile) checkStacks() error {
	t := &p.Stacks
	depths := memory.Zeros[int32](t.Len())
	for i, parent := range t.ParentID {
		if int(parent) >= i {
			return rowError("stacks", i, "its parent does not come before it")
		}
		if parent != None {
			depths[i] = depths[parent] + 1
		}
		if depths[i] > MaxDepth {
			return rowError("stacks", i, "it is deeper than the limit of %d", MaxDepth)
		}
		if t.Depth != nil && t.Depth[i] != depths[i] {
			return rowError("stacks", i, "its depth is %d, not %d", t.Depth[i], depths[i])
		}
	}
	return nil
}

func (p *Profile) checkDuplicates() error {
	for i, first := range p.Symbols.DuplicateOf {
		if int(first) >= i {
			return rowError("symbols", i, "it duplicates a symbol that does not come before it")
		}
	}
	return nil
}

func (p *Profile) checkInputSections() error {
	linkedWith := p.Symbols.LinkedWith
	for i, first := range linkedWith {
		if int(first) >= i || first != None && linkedWith[first] != None {
			return rowError("symbols", i, "it is linked with a symbol that is not the first of its input section")
		}
	}
	return nil
}

func (p *Profile) checkOwnersArePaired() error {
	t := &p.Ranges
	if t.SymbolID == nil {
		return nil
	}
	for i, stack := range t.StackID {
		if (stack == None) != (t.SymbolID[i] == None) {
			return rowError("ranges", i, "it has only one of a stack and a symbol")
		}
	}
	return nil
}

func (p *Profile) checkRangesFit() error {
	t := &p.Ranges
	if p.Sections == nil || t.Start == nil || t.Size == nil {
		return nil
	}
	for i, id := range t.SectionID {
		s, start := &p.Sections[id], t.Start[i]
		if t.Size[i] > max(0, s.Size-start) || t.Zerofill != nil && t.Zerofill[i] > s.Size+s.Zerofill-start {
			return rowError("ranges", i, "it reaches beyond its section")
		}
	}
	return nil
}
