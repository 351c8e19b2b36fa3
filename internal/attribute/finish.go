package attribute

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/names"
)

// usage marks the rows of the draft that some range needs.
type usage struct {
	frames, functions, symbols, units, paths []bool
}

// renumbering has a new id for each row of a table.
type renumbering []int32

func (r renumbering) of(id int32) int32 {
	if id == none {
		return none
	}
	return r[id]
}

// apply renumbers columns of ids in place.
func (r renumbering) apply(columns ...[]int32) {
	for _, ids := range columns {
		parallel.Batches(len(ids), 1<<16, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				ids[i] = r.of(ids[i])
			}
		})
	}
}

// finish makes the profile. Each id depends only on what the ranges hold, not on how the draft came by it.
func (d *draft) finish(warn func(error)) (*format.Profile, error) {
	p, used := d.profile, d.usage()
	n := &d.naming
	n.readRest(d, used)
	if err := n.checkSize(); err != nil {
		return nil, err
	} else if count := n.stayedMangled.Load(); count > 0 {
		warn(fmt.Errorf("some names (%d) stay mangled: they are %w", count, names.ErrLimit))
	}

	// Stacks need only know which functions are equal, so the text is put in order meanwhile.
	var functions renumbering
	text := parallel.Go(func() { functions = n.finish(p, d.languages.Values) })
	symbols, units := d.finishSymbols(used, n.functionIDs), d.finishUnits(used)
	stacks := newStackTable(d.frames, n.functionIDs)
	ranges := d.ranges.rows()
	for i, frame := range ranges.StackID {
		ranges.StackID[i] = stacks.of(frame)
	}
	symbols.apply(ranges.SymbolID)
	units.apply(ranges.UnitID)
	p.Ranges, p.Stacks = joinAlike(ranges), stacks.Stacks
	if text.Wait(); stacks.tooDeep {
		warn(fmt.Errorf("calls that are inlined deeper than the limit of %d count as their callers", format.MaxDepth))
	}

	functions.apply(p.Stacks.FunctionID, p.Symbols.FunctionID)
	n.paths.apply(p.Stacks.CallPathID, p.Ranges.PathID)
	n.linkageNames.apply(p.Symbols.LinkageNameID)
	d.finishAliases(symbols, n.aliases)

	p.FillStrippedSizes()
	var self, total []int64
	sums := parallel.Go(func() { self, total = p.FunctionBytes() })
	summary := group.Summarize(p)
	sums.Wait()
	p.Summary, p.Functions.SelfBytes, p.Functions.TotalBytes = summary, self, total
	return p, nil
}

func mark(marks []bool, ids ...int32) {
	for _, id := range ids {
		if id != none {
			marks[id] = true
		}
	}
}

func (d *draft) usage() usage {
	u := usage{
		frames: memory.Zeros[bool](len(d.frames)), functions: make([]bool, len(d.functions)), symbols: make([]bool, len(d.symbols)),
		units: make([]bool, len(d.units.Values)), paths: make([]bool, len(d.paths.Values)),
	}
	ranges := d.ranges.rows()
	defer parallel.Go(func() {
		mark(u.symbols, ranges.SymbolID...)
		mark(u.units, ranges.UnitID...)
	}).Wait()
	mark(u.frames, ranges.StackID...)
	mark(u.paths, ranges.PathID...)
	for i, f := range slices.Backward(d.frames) {
		if u.frames[i] {
			mark(u.frames, f.Parent)
			mark(u.functions, f.Function)
			mark(u.paths, f.CallPath, d.functions[f.Function].path)
		}
	}
	return u
}

func (d *draft) finishUnits(used usage) renumbering {
	ids := make(renumbering, len(d.units.Values))
	for i, u := range d.units.Values {
		if used.units[i] {
			own(&u.Source, &u.Object, &u.Archive, &u.Language)
			ids[i] = int32(len(d.profile.Units))
			d.profile.Units = append(d.profile.Units, u)
		}
	}
	return ids
}

// finishSymbols orders the symbols. In place of a linkage name it leaves the symbol's id in the draft.
func (d *draft) finishSymbols(used usage, functions renumbering) renumbering {
	order := make([]int32, 0, len(d.symbols))
	for i, ok := range used.symbols {
		if ok {
			order = append(order, int32(i))
		}
	}
	slices.SortFunc(order, func(i, j int32) int {
		a, b := &d.symbols[i], &d.symbols[j]
		return cmp.Or(cmp.Compare(a.section, b.section), cmp.Compare(a.start, b.start), cmp.Compare(i, j))
	})
	ids, n := make(renumbering, len(d.symbols)), len(order)
	t := format.Symbols{
		SectionID: make([]int32, n), Start: make([]int64, n), Size: make([]int64, n),
		FunctionID: make([]int32, n), LinkageNameID: order, DuplicateOf: make([]int32, n),
	}
	for id, i := range order {
		s := &d.symbols[i]
		ids[i] = int32(id)
		t.SectionID[id], t.Start[id], t.Size[id] = s.section, int64(s.start), int64(s.size)
		t.FunctionID[id], t.DuplicateOf[id] = functions[d.frames[s.frame].Function], none
		if first, ok := d.duplicates[i]; ok && used.symbols[first] {
			t.DuplicateOf[id] = ids[first]
		}
	}
	d.profile.Symbols = t
	return ids
}

func (d *draft) finishAliases(symbols, names renumbering) {
	var rows [][2]int32
	for i, a := range d.aliases {
		if names[i] != none {
			rows = append(rows, [2]int32{symbols[a.symbol], names[i]})
		}
	}
	slices.SortFunc(rows, func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) })
	t := &d.profile.Aliases
	for _, row := range slices.Compact(rows) {
		t.SymbolID, t.NameID = append(t.SymbolID, row[0]), append(t.NameID, row[1])
	}
}
