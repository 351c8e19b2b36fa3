package group

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
)

// The names of the remainders, which are the rows for bytes that a dimension cannot name.
const (
	Padding   = "[padding]"     // fill between owners
	Headers   = "[headers]"     // the structure of the file or of a table
	Shared    = "[shared]"      // used by several owners
	Unowned   = "[unowned]"     // no owner is known
	Files     = "[plain files]" // the members of a package that are not binaries
	DebugInfo = "[debug info]"  // all debug sections, where the dimension needs a symbol
	NoSource  = "[no source]"   // has an owner, but no known file or line
	NoSegment = "[no segment]"  // outside all segments
	NoRegion  = "[no region]"   // outside all memory regions
	Other     = "[other]"       // in no category, or in rows that a limit hides
)

// The symbols that extraction makes for the memory that a linker script reserves.
// They have no unit or file, and keep their names in those dimensions.
const (
	reservedStack = "[stack]"
	reservedHeap  = "[heap]"
	reservedBoth  = "[heap and stack]"
)

var remainders = [...]string{Padding, Headers, Shared, Unowned, Files, DebugInfo, NoSource, NoSegment, NoRegion, Other, reservedStack, reservedHeap, reservedBoth}

// The key of a remainder is the bitwise complement of its index in remainders, and so is negative.
const (
	keyPadding = ^int32(iota)
	keyHeaders
	keyShared
	keyUnowned
	keyFiles
	keyDebugInfo
	keyNoSource
	keyNoSegment
	keyNoRegion
	keyOther
	keyStack
	keyHeap
	keyHeapAndStack
)

// IsRemainder reports whether a name is that of a remainder.
func IsRemainder(name string) bool {
	return strings.HasPrefix(name, "[") && slices.Contains(remainders[:], name)
}

// Ownerless returns the row of range i, which has no function, in a dimension that needs a symbol.
func Ownerless(p *format.Profile, i int) string { return remainders[^withoutSymbol(p, i)] }

// Unplaced is [Ownerless] for a view that goes by units, and so tells the
// padding, headers and shared bytes of a debug section apart.
func Unplaced(p *format.Profile, i int) string { return remainders[^remainder(p, i, keyUnowned)] }

func withoutSymbol(p *format.Profile, i int) int32 {
	if isDebugInfo(p, i) {
		return keyDebugInfo
	}
	return remainder(p, i, keyUnowned)
}

func isDebugInfo(p *format.Profile, i int) bool {
	return p.Sections[p.Ranges.SectionID[i]].Kind == format.SectionDebug
}

func isPlainFile(p *format.Profile, i int) bool {
	return p.Modules[p.Sections[p.Ranges.SectionID[i]].ModuleID].Format == format.FormatFile
}

// withoutSource is [remainder] for the dimensions of units and files.
func withoutSource(p *format.Profile, i int, ifOwned int32) int32 {
	if symbol := p.Ranges.SymbolID[i]; symbol != format.None {
		switch p.Text(p.Functions.NameID[p.Symbols.FunctionID[symbol]]) {
		case reservedStack:
			return keyStack
		case reservedHeap:
			return keyHeap
		case reservedBoth:
			return keyHeapAndStack
		}
	}
	return remainder(p, i, ifOwned)
}

// remainder returns the key for a range in which a dimension found nothing to
// name. If the range has a symbol or a unit all the same, that key is ifOwned.
func remainder(p *format.Profile, i int, ifOwned int32) int32 {
	r := &p.Ranges
	switch {
	case r.Kind[i] == format.RangePadding:
		return keyPadding
	case r.Kind[i] == format.RangeHeaders:
		return keyHeaders
	case r.Kind[i] == format.RangeShared:
		return keyShared
	case isPlainFile(p, i):
		return keyFiles
	case r.SymbolID[i] == format.None && r.UnitID[i] == format.None:
		return keyUnowned
	case isDebugInfo(p, i):
		return keyDebugInfo
	}
	return ifOwned
}
