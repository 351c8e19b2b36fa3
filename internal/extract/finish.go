package extract

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/debuginfo"
)

// usage marks the rows of the draft that some range needs.
type usage struct {
	frames, functions, symbols, units, paths []bool
}

// renumbering has the profile's id for each row of a table of the draft.
type renumbering []int32

func (r renumbering) of(id int32) int32 {
	if id == none {
		return none
	}
	return r[id]
}

// finish makes the profile. Each id depends only on what the ranges hold, not on how the draft came by it.
func (d *draft) finish() *format.Profile {
	used := d.usage()
	text := d.finishNames(used)
	symbols := d.finishSymbols(used, text)
	d.finishRanges(text, symbols, d.finishUnits(used))
	p := d.profile
	p.Functions.SelfBytes, p.Functions.TotalBytes = p.FunctionBytes()
	return p
}

func (d *draft) usage() usage {
	u := usage{
		frames: make([]bool, len(d.frames)), functions: make([]bool, len(d.functions)), symbols: make([]bool, len(d.symbols)),
		units: make([]bool, len(d.units.values)), paths: make([]bool, len(d.paths.values)),
	}
	mark := func(marks []bool, id int32) {
		if id != none {
			marks[id] = true
		}
	}
	for i := range d.ranges {
		r := &d.ranges[i]
		mark(u.frames, r.frame)
		mark(u.symbols, r.symbol)
		mark(u.units, r.unit)
		mark(u.paths, r.path)
	}
	for i, f := range slices.Backward(d.frames) {
		if u.frames[i] {
			mark(u.frames, f.Parent)
			mark(u.functions, f.Function)
			mark(u.paths, f.CallPath)
			mark(u.paths, d.functions[f.Function].path)
		}
	}
	return u
}

func (d *draft) finishUnits(used usage) renumbering {
	ids := make(renumbering, len(d.units.values))
	for i, u := range d.units.values {
		if used.units[i] {
			own(&u.Source, &u.Object, &u.Archive, &u.Language)
			ids[i] = int32(len(d.profile.Units))
			d.profile.Units = append(d.profile.Units, u)
		}
	}
	return ids
}

func (d *draft) finishSymbols(used usage, text *naming) renumbering {
	var order []int32
	for i, ok := range used.symbols {
		if ok {
			order = append(order, int32(i))
		}
	}
	slices.SortFunc(order, func(i, j int32) int {
		a, b := &d.symbols[i], &d.symbols[j]
		return cmp.Or(cmp.Compare(a.section, b.section), cmp.Compare(a.start, b.start), cmp.Compare(i, j))
	})
	ids, t := make(renumbering, len(d.symbols)), &d.profile.Symbols
	for id, i := range order {
		s := &d.symbols[i]
		ids[i] = int32(id)
		t.SectionID, t.Start, t.Size = append(t.SectionID, s.section), append(t.Start, int64(s.start)), append(t.Size, int64(s.size))
		t.FunctionID = append(t.FunctionID, text.functions[d.frames[s.frame].Function])
		t.LinkageNameID = append(t.LinkageNameID, text.linkageNames[i])
		t.DuplicateOf = append(t.DuplicateOf, none)
		if first, ok := d.duplicates[i]; ok && used.symbols[first] {
			t.DuplicateOf[id] = ids[first]
		}
	}

	var rows [][2]int32
	for i, a := range d.aliases {
		if text.aliases[i] != none {
			rows = append(rows, [2]int32{ids[a.symbol], text.aliases[i]})
		}
	}
	slices.SortFunc(rows, func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) })
	a := &d.profile.Aliases
	for _, row := range slices.Compact(rows) {
		a.SymbolID, a.NameID = append(a.SymbolID, row[0]), append(a.NameID, row[1])
	}
	return ids
}

// finishRanges numbers the stacks by first use, and joins the neighbours that turn out to be alike.
func (d *draft) finishRanges(text *naming, symbols, units renumbering) {
	stacks := stackTable{draft: d, text: text, ids: slices.Repeat([]int32{none}, len(d.frames))}
	stacks.distinct.ids = make(map[debuginfo.Frame]int32, len(d.frames))
	joined := d.ranges[:0]
	for _, r := range d.ranges {
		r.frame, r.path, r.symbol, r.unit = stacks.of(r.frame), text.paths.of(r.path), symbols.of(r.symbol), units.of(r.unit)
		if last := len(joined) - 1; last >= 0 && joined[last].attribution == r.attribution {
			joined[last].size += r.size
		} else {
			joined = append(joined, r)
		}
	}
	d.ranges, d.frames = nil, nil

	n := len(joined)
	t := format.Ranges{
		SectionID: make([]int32, n), Start: make([]int64, n), Size: make([]int64, n), Zerofill: make([]int64, n),
		StackID: make([]int32, n), PathID: make([]int32, n), Line: make([]int32, n), SymbolID: make([]int32, n),
		UnitID: make([]int32, n), Kind: make([]format.RangeKind, n), Evidence: make([]format.Evidence, n),
	}
	for i, r := range joined {
		if i > 0 && joined[i-1].section == r.section {
			t.Start[i] = t.Start[i-1] + joined[i-1].size
		}
		if r.zerofill {
			t.Zerofill[i] = r.size
		} else {
			t.Size[i] = r.size
		}
		t.SectionID[i], t.StackID[i], t.PathID[i], t.Line[i] = r.section, r.frame, r.path, r.line
		t.SymbolID[i], t.UnitID[i], t.Kind[i], t.Evidence[i] = r.symbol, r.unit, r.kind, r.evidence
	}
	d.profile.Ranges = t
}

// stackTable turns the draft's frames into distinct stacks.
type stackTable struct {
	*draft
	text     *naming
	ids      []int32 // by frame; none until it is used
	distinct interner[debuginfo.Frame]
	chain    []int32
}

func (s *stackTable) of(frame int32) int32 {
	s.chain = s.chain[:0]
	for ; frame != none && s.ids[frame] == none; frame = s.frames[frame].Parent {
		s.chain = append(s.chain, frame)
	}
	stack := renumbering(s.ids).of(frame)
	for _, frame := range slices.Backward(s.chain) {
		stack = s.child(stack, s.frames[frame])
		s.ids[frame] = stack
	}
	return stack
}

func (s *stackTable) child(parent int32, f debuginfo.Frame) int32 {
	t, depth := &s.profile.Stacks, int32(0)
	if parent != none {
		if depth = t.Depth[parent] + 1; depth > format.MaxDepth {
			return parent
		}
	}
	f = debuginfo.Frame{Parent: parent, Function: s.text.functions[f.Function], CallPath: s.text.paths.of(f.CallPath), CallLine: max(f.CallLine, 0)}
	id := s.distinct.id(f)
	if int(id) == t.Len() {
		t.ParentID, t.FunctionID, t.Depth = append(t.ParentID, parent), append(t.FunctionID, f.Function), append(t.Depth, depth)
		t.CallPathID, t.CallLine = append(t.CallPathID, f.CallPath), append(t.CallLine, f.CallLine)
	}
	return id
}
