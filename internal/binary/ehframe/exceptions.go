package ehframe

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// ExceptionTable is a language-specific data area (LSDA), with the function that it is for.
type ExceptionTable struct{ Address, Function uint64 }

// ExceptionMetadata gives exception tables to their functions. A table does not
// state its size, but they fill a section of their own, so each ends at the next.
func ExceptionMetadata(b *objfile.Binary, tables []ExceptionTable, to *objfile.Metadata) {
	image := b.LoadedImage()
	starts := make([]uint64, len(tables))
	for i, table := range tables {
		starts[i] = table.Address
	}
	slices.Sort(starts)
	if to.Graph != nil && !b.Unlinked {
		readExceptionTables(b, tables, to)
	}
	for _, table := range tables {
		s := image.Section(table.Address)
		if s == nil || !holdsExceptionTables(s.Name) {
			continue
		}
		end := s.Address + uint64(s.Size)
		if next, _ := slices.BinarySearch(starts, table.Address+1); next < len(starts) {
			end = min(end, starts[next])
		}
		to.Serves(s.FileOffset+int64(table.Address-s.Address), int64(end-table.Address), table.Function)
	}
}

// holdsExceptionTables recognises the name in ELF, in Mach-O, and truncated to eight bytes in PE.
func holdsExceptionTables(section string) bool {
	return strings.Contains(section, "gcc_exc") || strings.HasPrefix(section, armTables)
}

// tableReader reads what exception tables refer to. Their layout is GCC's: a header,
// a table of call sites, the lists of actions that those lead to, and a table of types.
type tableReader struct {
	reader
	graph    *objfile.Graph
	function objfile.Place
	isARM    bool
	// budget is how many more records the file has room for. It bounds the work on damaged tables.
	budget int
}

// readExceptionTables leads each function to the type info that its catch clauses and exception
// specifications name, and records its first landing pad. It skips the rest of a damaged table.
func readExceptionTables(b *objfile.Binary, tables []ExceptionTable, to *objfile.Metadata) {
	image := b.LoadedImage()
	t := tableReader{graph: to.Graph, budget: len(b.Data)}
	for _, table := range tables {
		s := image.Section(table.Address)
		if s == nil {
			continue
		}
		t.reader, t.function = newReader(b, s, b.Contents(s)), objfile.At(table.Function)
		t.isARM = strings.HasPrefix(s.Name, armTables)
		t.Seek(table.Address - s.Address)
		if t.isARM && !t.readARMHeader() {
			continue
		}
		if firstPad, ok := t.readTable(); ok {
			to.Build.Unwinders = append(to.Build.Unwinders, objfile.Unwinder{Function: table.Function, FirstLandingPad: firstPad})
		}
	}
}

const armTables = ".ARM.extab"

func (t *tableReader) refer(address uint64) {
	if address != 0 {
		t.graph.AddReference(format.ReferenceException, t.function, objfile.At(address))
	}
}

// spend uses up one unit of the budget, and reports whether there was one.
func (t *tableReader) spend() bool {
	t.budget--
	return t.budget >= 0
}

// readARMHeader reads the personality routine and skips the unwind instructions.
// It reports false for the compact model, which has no table in GCC's layout. See
// the Exception Handling ABI for the Arm Architecture.
func (t *tableReader) readARMHeader() bool {
	here, first := uint32(t.address)+uint32(t.Pos()), t.U32()
	if isCompact := first>>31 != 0; isCompact || t.Err() != nil {
		return false
	}
	t.refer(uint64(here+uint32(int32(first<<1)>>1)) &^ 1)
	furtherWords := t.U32() >> 24
	t.Skip(4 * uint64(furtherWords))
	return true
}

// readTable returns the offset of the function's first landing pad, if it has any of its own. GCC
// moves clean-up code to a cold part, whose table has call sites but no landing pads. The offset is then 0.
func (t *tableReader) readTable() (firstPad uint64, ok bool) {
	landingPads := t.pointer(t.U8()) // 0 if they are in the function itself
	t.refer(landingPads)
	typeEncoding := t.U8()
	var typesEnd uint64
	if typeEncoding != encodingOmitted {
		distance := t.ULEB()
		typesEnd = uint64(t.Pos()) + distance
	}
	encoding := t.U8()
	sites := reader{t.Sub(t.ULEB()), t.address, t.pointerSize}
	firstPad, actions := t.readCallSites(sites, encoding)
	if typeEncoding != encodingOmitted {
		t.referToTypes(t.usedTypes(actions, typesEnd), typeEncoding, typesEnd)
	}
	return firstPad, landingPads == 0 && sites.Len() > 0
}

// readCallSites returns the lowest offset of a landing pad, and the position of each call site's first action.
func (t *tableReader) readCallSites(sites reader, encoding uint8) (firstPad uint64, actions []uint64) {
	for sites.Len() > 0 && t.spend() {
		sites.number(encoding) // the start
		sites.number(encoding) // the length
		if pad := sites.number(encoding); pad != 0 && (firstPad == 0 || pad < firstPad) {
			firstPad = pad
		}
		// Actions are counted from 1, and 0 means that there is only cleanup.
		if action := sites.ULEB(); action != 0 {
			actions = append(actions, uint64(t.Pos())+action-1)
		}
	}
	return firstPad, actions
}

// referToTypes leads the function to some entries of its table of types.
func (t *tableReader) referToTypes(indexes []uint64, typeEncoding uint8, typesEnd uint64) {
	if t.isARM {
		// The entries are R_ARM_TARGET2, which is relative on Linux and on bare metal, whatever the table says.
		typeEncoding = encodingPCRelative | encodingSigned | encodingUData4
	}
	for _, index := range indexes {
		// The entries are numbered backwards from the end of the table, starting at 1.
		entry := t.reader
		entry.Seek(typesEnd - index*t.encodedSize(typeEncoding))
		if address := entry.pointer(typeEncoding); entry.Err() == nil {
			t.refer(address)
		}
	}
}

// usedTypes follows lists of actions, and returns the numbers of the types that they name.
func (t *tableReader) usedTypes(actions []uint64, typesEnd uint64) []uint64 {
	var types []uint64
	seen := map[uint64]bool{}
	for _, first := range actions {
		for at := first; !seen[at] && t.spend(); {
			seen[at] = true
			c := t.Cursor
			c.Seek(at)
			filter := c.SLEB()
			switch {
			case filter > 0:
				types = append(types, uint64(filter))
			case filter < 0 && !t.isARM:
				types = t.appendSpecification(types, typesEnd+uint64(-filter)-1)
			}
			here, next := uint64(c.Pos()), c.SLEB()
			if next == 0 {
				break
			}
			at = here + uint64(next)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// appendSpecification reads an exception specification: the numbers of types, ended by 0.
func (t *tableReader) appendSpecification(types []uint64, at uint64) []uint64 {
	c := t.Cursor
	c.Seek(at)
	for index := c.ULEB(); index != 0 && t.spend(); index = c.ULEB() {
		types = append(types, index)
	}
	return types
}

// encodedSize returns the size of a value whose encoding has a fixed size.
func (r *reader) encodedSize(encoding uint8) uint64 {
	switch encoding & encodingFormMask &^ encodingSigned {
	case encodingUData2:
		return 2
	case encodingUData4:
		return 4
	case encodingUData8:
		return 8
	}
	return uint64(r.pointerSize)
}
