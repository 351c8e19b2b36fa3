package format

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"unicode/utf8"
)

// MaxDepth is the greatest depth of a stack.
const MaxDepth = 4096

// Validate returns an error that names the first table and row to break an
// invariant of SPEC.md. It is safe on any contents.
func (p *Profile) Validate() error {
	// The checks of a stage run side by side, and rely on the stages before it.
	for _, stage := range [][]func() error{
		{p.checkRangeColumns, p.checkOtherColumns, p.checkStrings, p.checkSections},
		{p.checkModules, p.checkStacks, p.checkSymbols},
		{p.checkRanges, p.checkFunctions, p.checkSummary},
	} {
		errs := make([]error, len(stage))
		var wg sync.WaitGroup
		for i, check := range stage {
			wg.Go(func() { errs[i] = check() })
		}
		if wg.Wait(); cmp.Or(errs...) != nil {
			return cmp.Or(errs...)
		}
	}
	return nil
}

func rowError(table string, row int, problem string, args ...any) error {
	return fmt.Errorf("%s: row %d: %s", table, row, fmt.Sprintf(problem, args...))
}

// within checks that a column has n values, each from lo to hi.
func within[T ~uint8 | int32 | int64](table, column string, values []T, n int, lo, hi int64) error {
	if len(values) != n {
		return fmt.Errorf("%s: column %s has %d of %d rows", table, column, len(values), n)
	}
	for i, v := range values {
		if int64(v) < lo || int64(v) > hi {
			return rowError(table, i, "%s %d is out of range", column, v)
		}
	}
	return nil
}

const most = math.MaxInt64

// last returns the highest id in a table of n rows.
func last(n int) int64 { return int64(n) - 1 }

func (p *Profile) checkRangeColumns() error {
	r, s, y := &p.Ranges, &p.Stacks, &p.Symbols
	text, section := last(len(p.Strings)), last(len(p.Sections))
	return cmp.Or(
		within("ranges", "section_id", r.SectionID, r.Len(), 0, section),
		within("ranges", "start", r.Start, r.Len(), 0, most),
		within("ranges", "size", r.Size, r.Len(), 0, most),
		within("ranges", "zerofill", r.Zerofill, r.Len(), 0, most),
		within("ranges", "stack_id", r.StackID, r.Len(), None, last(s.Len())),
		within("ranges", "path_id", r.PathID, r.Len(), None, text),
		within("ranges", "line", r.Line, r.Len(), 0, most),
		within("ranges", "symbol_id", r.SymbolID, r.Len(), None, last(y.Len())),
		within("ranges", "unit_id", r.UnitID, r.Len(), None, last(len(p.Units))),
		within("ranges", "kind", r.Kind, r.Len(), 0, last(len(rangeKinds))),
		within("ranges", "evidence", r.Evidence, r.Len(), 0, last(len(evidences))),
	)
}

func (p *Profile) checkOtherColumns() error {
	s, f, y, a := &p.Stacks, &p.Functions, &p.Symbols, &p.Aliases
	text, section := last(len(p.Strings)), last(len(p.Sections))
	return cmp.Or(
		within("stacks", "parent_id", s.ParentID, s.Len(), None, last(s.Len())),
		within("stacks", "function_id", s.FunctionID, s.Len(), 0, last(f.Len())),
		within("stacks", "call_path_id", s.CallPathID, s.Len(), None, text),
		within("stacks", "call_line", s.CallLine, s.Len(), 0, most),
		within("stacks", "depth", s.Depth, s.Len(), 0, MaxDepth),
		within("functions", "name_id", f.NameID, f.Len(), 0, text),
		within("functions", "scope_id", f.ScopeID, f.Len(), None, text),
		within("functions", "package_id", f.PackageID, f.Len(), None, text),
		within("functions", "path_id", f.PathID, f.Len(), None, text),
		within("functions", "kind", f.Kind, f.Len(), 0, last(len(functionKinds))),
		within("functions", "self_bytes", f.SelfBytes, f.Len(), 0, most),
		within("functions", "total_bytes", f.TotalBytes, f.Len(), 0, most),
		within("symbols", "section_id", y.SectionID, y.Len(), 0, section),
		within("symbols", "start", y.Start, y.Len(), 0, most),
		within("symbols", "size", y.Size, y.Len(), 0, most),
		within("symbols", "function_id", y.FunctionID, y.Len(), 0, last(f.Len())),
		within("symbols", "linkage_name_id", y.LinkageNameID, y.Len(), None, text),
		within("symbols", "duplicate_of", y.DuplicateOf, y.Len(), None, last(y.Len())),
		within("aliases", "symbol_id", a.SymbolID, a.Len(), 0, last(y.Len())),
		within("aliases", "name_id", a.NameID, a.Len(), 0, text),
	)
}

func (p *Profile) checkStrings() error {
	for i, s := range p.Strings {
		if !utf8.ValidString(s) {
			return rowError("strings", i, "it is not valid UTF-8")
		}
		if i > 0 && s <= p.Strings[i-1] {
			return rowError("strings", i, "it is repeated or out of order")
		}
	}
	return nil
}

func (p *Profile) checkSections() error {
	room := int64(math.MaxInt64) // so that no sum of bytes overflows
	for i, s := range p.Sections {
		switch {
		case s.ModuleID < 0 || int(s.ModuleID) >= len(p.Modules):
			return rowError("sections", i, "module_id %d is out of range", s.ModuleID)
		case int(s.Kind) >= len(sectionKinds):
			return rowError("sections", i, "kind %d is out of range", s.Kind)
		case s.Size < 0 || s.Zerofill < 0 || s.FileOffset < 0 || s.Size > room || s.Zerofill > room-s.Size:
			return rowError("sections", i, "its size or offset is out of range")
		case s.StrippedSize.Value < 0 || s.StrippedSize.Value > s.Size:
			return rowError("sections", i, "stripped_size %d is out of range", s.StrippedSize.Value)
		}
		room -= s.Size + s.Zerofill
	}
	for i, u := range p.Units {
		if u.ModuleID < 0 || int(u.ModuleID) >= len(p.Modules) {
			return rowError("units", i, "module_id %d is out of range", u.ModuleID)
		}
	}
	for i, r := range p.Regions {
		if r.ModuleID < 0 || int(r.ModuleID) >= len(p.Modules) || r.Size < 0 || r.Used < 0 {
			return rowError("regions", i, "its module or size is out of range")
		}
	}
	for i := 1; i < len(p.Sources); i++ {
		if p.Sources[i].Path <= p.Sources[i-1].Path {
			return rowError("sources", i, "it is repeated or out of order")
		}
	}
	return nil
}

// checkModules checks that the sections of each module tile its part of the file.
func (p *Profile) checkModules() error {
	var inFile []int
	for i := range p.Sections {
		if p.Sections[i].Size > 0 {
			inFile = append(inFile, i)
		}
	}
	slices.SortStableFunc(inFile, func(a, b int) int { return cmp.Compare(p.Sections[a].FileOffset, p.Sections[b].FileOffset) })
	covered := make([]int64, len(p.Modules))
	for _, i := range inFile {
		s := &p.Sections[i]
		if next := p.Modules[s.ModuleID].FileOffset + covered[s.ModuleID]; s.FileOffset != next {
			return rowError("sections", i, "%q starts at file offset %d, but what is before it ends at %d", s.Name, s.FileOffset, next)
		}
		covered[s.ModuleID] += s.Size
	}
	for i, m := range p.Modules {
		if m.FileOffset < 0 {
			return rowError("modules", i, "file_offset %d is out of range", m.FileOffset)
		}
		if covered[i] != m.FileSize {
			return rowError("modules", i, "the sections of %q cover %d of its %d bytes", m.Name, covered[i], m.FileSize)
		}
	}
	return nil
}

func (p *Profile) checkStacks() error {
	t := &p.Stacks
	for i, parent := range t.ParentID {
		var depth int32
		if int(parent) >= i {
			return rowError("stacks", i, "its parent does not come before it")
		} else if parent != None {
			depth = t.Depth[parent] + 1
		}
		if t.Depth[i] != depth {
			return rowError("stacks", i, "its depth is %d, not %d", t.Depth[i], depth)
		}
	}
	return nil
}

func (p *Profile) checkSymbols() error {
	t := &p.Symbols
	for i, id := range t.SectionID {
		s := &p.Sections[id]
		switch {
		case i > 0 && cmp.Or(cmp.Compare(t.SectionID[i-1], id), cmp.Compare(t.Start[i-1], t.Start[i])) > 0:
			return rowError("symbols", i, "it is out of order")
		case t.Size[i] > s.Size+s.Zerofill-t.Start[i]:
			return rowError("symbols", i, "it reaches beyond %q", s.Name)
		case int(t.DuplicateOf[i]) >= i:
			return rowError("symbols", i, "it duplicates a symbol that does not come before it")
		}
	}
	a := &p.Aliases
	for i := 1; i < a.Len(); i++ {
		if cmp.Or(cmp.Compare(a.SymbolID[i-1], a.SymbolID[i]), cmp.Compare(a.NameID[i-1], a.NameID[i])) >= 0 {
			return rowError("aliases", i, "it is repeated or out of order")
		}
	}
	return nil
}

// checkRanges checks that the ranges tile each section, and that each one's owners agree.
func (p *Profile) checkRanges() error {
	outermost := make([]int32, p.Stacks.Len())
	for i, parent := range p.Stacks.ParentID {
		if outermost[i] = p.Stacks.FunctionID[i]; parent != None {
			outermost[i] = outermost[parent]
		}
	}
	t, i := &p.Ranges, 0
	for id := range p.Sections {
		s := &p.Sections[id]
		var end int64
		for ; i < t.Len() && int(t.SectionID[i]) == id; i++ {
			if err := p.checkRange(i, s, end, outermost); err != nil {
				return rowError("ranges", i, "in %q: %v", s.Name, err)
			}
			end += t.Size[i] + t.Zerofill[i]
		}
		if end != s.Size+s.Zerofill {
			return rowError("sections", id, "the ranges of %q cover %d of its %d bytes", s.Name, end, s.Size+s.Zerofill)
		}
	}
	if i < t.Len() {
		return rowError("ranges", i, "it is out of order")
	}
	return nil
}

func (p *Profile) checkRange(i int, s *Section, start int64, outermost []int32) error {
	t := &p.Ranges
	size, zerofill, stack, symbol, unit := t.Size[i], t.Zerofill[i], t.StackID[i], t.SymbolID[i], t.UnitID[i]
	switch {
	case t.Start[i] != start:
		return fmt.Errorf("it starts at %d, but what is before it ends at %d", t.Start[i], start)
	case (size > 0) == (zerofill > 0):
		return errors.New("exactly one of size and zerofill must be above zero")
	case size > 0 && size > s.Size-start:
		return errors.New("it reaches beyond the section's bytes in the file")
	case zerofill > 0 && (start < s.Size || zerofill > s.Size+s.Zerofill-start):
		return errors.New("it reaches outside the section's zerofill")
	case (stack == None) != (symbol == None):
		return errors.New("it has only one of a stack and a symbol")
	case symbol != None && outermost[stack] != p.Symbols.FunctionID[symbol]:
		return errors.New("its stack does not start with its symbol's function")
	case symbol != None && p.Sections[p.Symbols.SectionID[symbol]].ModuleID != s.ModuleID,
		unit != None && p.Units[unit].ModuleID != s.ModuleID:
		return errors.New("its owner is in another module")
	}
	return nil
}

func (p *Profile) checkFunctions() error {
	self, total := p.FunctionBytes()
	for i := range self {
		if t := &p.Functions; t.SelfBytes[i] != self[i] || t.TotalBytes[i] != total[i] {
			return rowError("functions", i, "self_bytes and total_bytes are %d and %d, but its ranges have %d and %d",
				t.SelfBytes[i], t.TotalBytes[i], self[i], total[i])
		}
	}
	return nil
}

// checkSummary checks that each dimension that is there adds up to each module.
func (p *Profile) checkSummary() error {
	type sum struct{ file, vm int64 }
	want := map[string]sum{}
	for _, m := range p.Modules {
		want[m.Name] = sum{}
	}
	for i := range p.Sections {
		s := &p.Sections[i]
		name := p.Modules[s.ModuleID].Name
		want[name] = sum{want[name].file + s.Size, want[name].vm + DomainVM.Count(s, s.Size, s.Zerofill)}
	}
	got := map[[2]string]sum{}
	var dimensions []string
	for i, row := range p.Summary {
		whole, ok := want[row.Module]
		key := [2]string{row.Dimension, row.Module}
		switch so := got[key]; {
		case !ok:
			return rowError("summary", i, "no module is called %q", row.Module)
		case row.FileBytes < 0 || row.VMBytes < 0 || row.FileBytes > whole.file-so.file || row.VMBytes > whole.vm-so.vm:
			return rowError("summary", i, "the dimension %q has more bytes than %q", row.Dimension, row.Module)
		default:
			got[key] = sum{so.file + row.FileBytes, so.vm + row.VMBytes}
		}
		dimensions = append(dimensions, row.Dimension)
	}
	slices.Sort(dimensions)
	for _, dimension := range slices.Compact(dimensions) {
		for _, m := range p.Modules {
			if have := got[[2]string{dimension, m.Name}]; have != want[m.Name] {
				return fmt.Errorf("summary: the dimension %q has %d file and %d memory bytes of %q, not %d and %d",
					dimension, have.file, have.vm, m.Name, want[m.Name].file, want[m.Name].vm)
			}
		}
	}
	return nil
}
