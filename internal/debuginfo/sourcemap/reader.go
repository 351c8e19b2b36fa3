package sourcemap

import (
	"fmt"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/xref"
	"github.com/binsize/binsize/internal/debuginfo"
)

// MisfitError means that a map is not that of the module. A map has no ID
// that would tell, but its positions then miss the module's instructions.
type MisfitError struct{ Count int }

func (e *MisfitError) Error() string {
	return fmt.Sprintf("%d of its positions are not those of instructions", e.Count)
}

// A function is some code, with the mappings that lie in it.
type function struct {
	address  uint64
	code     objfile.Extent
	mappings []mapping
}

// Reader returns a reader of the lines of a module's functions, or a [*MisfitError].
func (m *Map) Reader(b *objfile.Binary) (debuginfo.Reader, error) {
	functions := m.functionsOf(b)
	// Tools put a few mappings where the code is gone, so only more than one in a hundred shows another build.
	misfits := len(m.mappings) - countFitting(b, m.mappings, functions)
	if 100*misfits > len(m.mappings) {
		return nil, &MisfitError{misfits}
	}
	return func(*debuginfo.Job) ([]*debuginfo.Unit, error) { return []*debuginfo.Unit{m.unit(functions)}, nil }, nil
}

// functionsOf divides the mappings among the functions of a module.
func (m *Map) functionsOf(b *objfile.Binary) []function {
	var functions []function
	for _, symbol := range b.Symbols(func(error) {}) { // the extraction reads them too, and gives the warnings
		section := &b.Sections[symbol.Section]
		if symbol.Data || section.Kind != format.SectionCode {
			continue
		}
		start := section.FileOffset + int64(symbol.Address-section.Address)
		end := start + int64(symbol.Size)
		functions = append(functions, function{symbol.Address, objfile.Extent{Offset: start, Data: b.Data[start:end]}, between(m.mappings, start, end)})
	}
	return functions
}

// between returns the mappings from one offset up to another.
func between(mappings []mapping, from, to int64) []mapping {
	index := func(offset int64) int {
		return sort.Search(len(mappings), func(i int) bool { return mappings[i].offset >= offset })
	}
	return mappings[index(from):index(to)]
}

// countFitting counts the mappings that lie at an instruction, or in the few bytes between those of two functions.
func countFitting(b *objfile.Binary, all []mapping, functions []function) int {
	const maxSizeField = 5
	scanner := xref.NewScanner(xref.Target{Set: isa.Lookup(b.Arch)})
	var starts []int
	count, previousEnd := 0, int64(0)
	for _, f := range functions {
		count += len(between(all, max(previousEnd, f.code.Offset-maxSizeField), f.code.Offset))
		previousEnd = f.code.Offset + f.code.Size()
		starts = slices.AppendSeq(starts[:0], scanner.WasmInstructions(f.code.Data))
		for _, at := range f.mappings {
			// The locals come before the first instruction. What follows the last may be instructions that the scanner does not know.
			next, found := slices.BinarySearch(starts, int(at.offset-f.code.Offset))
			if found || next == 0 || next == len(starts) {
				count++
			}
		}
	}
	return count + len(between(all, previousEnd, previousEnd+1))
}

// unit returns the lines of the functions, whose names are left to the module's symbols.
func (m *Map) unit(functions []function) *debuginfo.Unit {
	var b debuginfo.Builder
	var lines []debuginfo.Line
	paths := make([]int32, len(m.sources))
	for i, source := range m.sources {
		paths[i] = b.Path(source)
	}
	add := func(address uint64, at mapping) {
		line := debuginfo.Line{Address: address, Path: debuginfo.None}
		if at.source != debuginfo.None && paths[at.source] != debuginfo.None {
			line.Path, line.Line = paths[at.source], at.line
		}
		lines = append(lines, line)
	}
	for _, f := range functions {
		home, ok := f.home()
		if !ok {
			continue
		}
		// A function is taken to be in the file of its first byte, which only counts its locals.
		lines = lines[:0]
		add(f.address, home)
		for _, at := range f.mappings {
			add(f.address+uint64(max(1, at.offset-f.code.Offset)), at)
		}
		b.Code(debuginfo.None, f.address, f.address+uint64(f.code.Size()), lines)
	}
	return b.Finish(&debuginfo.Unit{})
}

// home returns the first mapping in the file that defines a function, if it has any lines.
// That is the file of its last line: inlined code often starts a function, but hardly ever ends one.
func (f *function) home() (mapping, bool) {
	for _, last := range slices.Backward(f.mappings) {
		if last.source != debuginfo.None {
			return f.mappings[slices.IndexFunc(f.mappings, func(at mapping) bool { return at.source == last.source })], true
		}
	}
	return mapping{}, false
}
