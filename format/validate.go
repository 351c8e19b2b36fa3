package format

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/binsize/binsize/internal/base/parallel"
)

// MaxDepth is the greatest depth of a stack.
const MaxDepth = 4096

// RowError says which row of a table breaks an invariant.
type RowError struct {
	Table   string
	Row     int
	Problem string
}

func (e *RowError) Error() string { return fmt.Sprintf("%s: row %d: %s", e.Table, e.Row, e.Problem) }

func rowError(table string, row int, problem string, args ...any) error {
	return &RowError{table, row, fmt.Sprintf(problem, args...)}
}

// Validate returns an error that names the first table and row to break an
// invariant of SPEC.md. It is safe on any contents.
func (p *Profile) Validate() error {
	// The checks of a stage run concurrently, and rely on the stages before it.
	for _, stage := range [][]func() error{
		p.columnChecks(),
		{p.checkStrings, p.checkSections, p.checkSources},
		{p.checkModules, p.ValidateLoaded, p.checkSymbols},
		{p.checkRanges, p.checkFunctions, p.checkCosts, p.checkSummary},
	} {
		errs := make([]error, len(stage))
		parallel.For(len(stage), func(i int) { errs[i] = stage[i]() })
		if err := cmp.Or(errs...); err != nil {
			return err
		}
	}
	return nil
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
	remaining := int64(math.MaxInt64) // so that no sum of bytes overflows
	for i, s := range p.Sections {
		switch {
		case s.Size > remaining || s.Zerofill > remaining-s.Size:
			return rowError("sections", i, "its size or offset is out of range")
		case s.StrippedSize.Value > s.Size:
			return rowError("sections", i, "stripped_size %d is out of range", s.StrippedSize.Value)
		}
		remaining -= s.Size + s.Zerofill
	}
	return nil
}

func (p *Profile) checkSources() error {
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
		if covered[i] != m.FileSize {
			return rowError("modules", i, "the sections of %q cover %d of its %d bytes", m.Name, covered[i], m.FileSize)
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
		outermost[i] = p.Stacks.FunctionID[i]
		if parent != None {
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
	case zerofill > 0 && start < s.Size:
		return errors.New("its zerofill starts within the section's bytes in the file")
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
