package regions

import (
	"maps"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// What reserved memory is for. These index reservationNames.
const (
	forStack = iota
	forHeap
	forBoth
)

var reservationNames = []string{"[stack]", "[heap]", "[heap and stack]"}

// boundMarkers are the pairs of symbols with which linker scripts mark the two ends
// of a stack or a heap, in either order. They are in lower case and without
// underscores, so "stacktop" stands for __StackTop and for _stack_top.
var boundMarkers = []struct {
	one, other string
	purpose    int32
}{
	{"stacklimit", "stacktop", forStack},
	{"stackbottom", "stacktop", forStack},
	{"stackbase", "stacktop", forStack},
	{"stackstart", "stackend", forStack},
	{"sstack", "estack", forStack},
	{"heapbase", "heaplimit", forHeap},
	{"heapstart", "heapend", forHeap},
	{"sheap", "eheap", forHeap},
}

// The evidence for what some bytes of a section are, weakest first.
const (
	rankSectionName = iota
	rankMarkers
	rankSymbol
)

// Reserved returns symbols for the stacks and heaps that the linker script reserves.
// They leave out what the given symbols cover. The sections of bin must be those
// that [Assign] returned.
func Reserved(bin *objfile.Binary, symbols []objfile.Symbol) []objfile.Symbol {
	if !slices.ContainsFunc(bin.Sections, func(s objfile.Section) bool { return s.InRAM.Valid }) {
		return nil
	}
	markers := markersOf(bin)
	spans := make([][]interval.Span, len(bin.Sections))
	for i := range bin.Sections {
		if s := &bin.Sections[i]; s.InRAM.Or(false) && !s.Pseudo {
			spans[i] = append(reservedByName(bin, s, markers), reservedByMarkers(s, markers)...)
		}
	}
	for _, s := range symbols {
		if s.Section >= 0 && int(s.Section) < len(spans) && len(spans[s.Section]) > 0 {
			spans[s.Section] = append(spans[s.Section], interval.Span{Lo: s.Address, Hi: s.Address + s.Size, Rank: rankSymbol})
		}
	}
	var reserved []objfile.Symbol
	for i := range spans {
		for _, span := range interval.Flatten(nil, spans[i]) {
			if span.Rank != rankSymbol {
				reserved = append(reserved, objfile.Symbol{
					Name: reservationNames[span.ID], Address: span.Lo, Size: span.Hi - span.Lo, Section: int32(i), Data: true,
				})
			}
		}
	}
	return reserved
}

// markersOf returns the values of the linker script's symbols, with their names spelled as in boundMarkers.
func markersOf(bin *objfile.Binary) map[string]uint64 {
	if bin.Markers == nil {
		return nil
	}
	all, markers := bin.Markers(), map[string]uint64{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		markers[strings.ToLower(strings.ReplaceAll(name, "_", ""))] = all[name]
	}
	return markers
}

// reservedByName finds the purpose of an empty section such as .stack or .heap.
func reservedByName(bin *objfile.Binary, s *objfile.Section, markers map[string]uint64) []interval.Span {
	name := strings.ToLower(s.Name)
	isStack, isHeap := strings.Contains(name, "stack"), strings.Contains(name, "heap")
	if !isStack && !isHeap || !cursor.IsZero(bin.Contents(s)) {
		return nil
	}
	size := uint64(s.Size + s.Zerofill)
	whole := interval.Span{Lo: s.Address, Hi: s.Address + size, Rank: rankSectionName}
	// STM32Cube reserves both in ._user_heap_stack, the heap first.
	stackSize, hasStackSize := markers["minstacksize"]
	heapSize, hasHeapSize := markers["minheapsize"]
	switch {
	case !isStack:
		whole.ID = forHeap
	case !isHeap, hasHeapSize && heapSize == 0:
		whole.ID = forStack
	case hasStackSize && stackSize <= size:
		whole.ID = forHeap
		return []interval.Span{whole, {Lo: whole.Hi - stackSize, Hi: whole.Hi, Rank: rankMarkers, ID: forStack}}
	default:
		whole.ID = forBoth
	}
	return []interval.Span{whole}
}

// reservedByMarkers finds the stacks and heaps that lie within a section.
func reservedByMarkers(s *objfile.Section, markers map[string]uint64) []interval.Span {
	var spans []interval.Span
	for _, pair := range boundMarkers {
		one, hasOne := markers[pair.one]
		other, hasOther := markers[pair.other]
		lo, hi := min(one, other), max(one, other)
		if hasOne && hasOther && lo >= s.Address && hi-s.Address <= uint64(s.Size+s.Zerofill) {
			spans = append(spans, interval.Span{Lo: lo, Hi: hi, Rank: rankMarkers, ID: pair.purpose})
		}
	}
	return spans
}
