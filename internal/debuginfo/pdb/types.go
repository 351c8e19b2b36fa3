package pdb

import (
	"hash/maphash"
	"math"
	"sync/atomic"

	"github.com/binsize/binsize/internal/base/cursor"
)

// The kinds of type and ID record, which cvinfo.h calls LF_.
const (
	leafModifier       = 0x1001
	leafPointer        = 0x1002
	leafProcedure      = 0x1008
	leafMemberFunction = 0x1009
	leafArguments      = 0x1201
	leafArray          = 0x1503
	leafClass          = 0x1504
	leafStructure      = 0x1505
	leafUnion          = 0x1506
	leafEnum           = 0x1507
	leafInterface      = 0x1519
	leafFunctionID     = 0x1601
	leafMemberID       = 0x1602
	leafBuildInfo      = 0x1603
	leafSubstrings     = 0x1604
	leafString         = 0x1605
	leafClass2         = 0x1608
	leafStructure2     = 0x1609
	leafUnion2         = 0x160a
	leafInterface2     = 0x160b
	leafChar           = 0x8000
	leafShort          = 0x8001
	leafUshort         = 0x8002
	leafLong           = 0x8003
	leafUlong          = 0x8004
	leafQuad           = 0x8009
	leafUquad          = 0x800a
)

// firstRecord is the lowest index that is a record's; those below are built-in types.
const firstRecord = 0x1000

// maxTypeDepth bounds a chain of types, which in a damaged file may be a cycle.
const maxTypeDepth = 24

// typeTable finds the records of the type or the ID stream by their index ("The PDB TPI and IPI Streams").
type typeTable struct {
	stream  *stream
	offsets []uint32
	// sizes has the size of each class by the hash of its name, since most
	// records refer to a class's declaration. It is 0 if definitions disagree.
	sizes map[uint64]uint32
	seed  maphash.Seed
	// pastLimit is set once a type has exceeded maxTypeDepth or maxNameSize.
	pastLimit atomic.Bool
}

func (t *typeTable) load(s *stream) error {
	*t = typeTable{stream: s, sizes: map[uint64]uint32{}, seed: maphash.MakeSeed()}
	if s.size == 0 {
		return nil
	}
	c := s.cursor(0, 20)
	_, start, first, end, size := c.U32(), int64(c.U32()), c.U32(), c.U32(), int64(c.U32())
	if first != firstRecord {
		c.Failf("the first type is %#x", first)
		return c.Err()
	}
	t.offsets = make([]uint32, 0, min(int64(end-first), s.size/4))
	return s.records(start, start+size, func(offset int64, kind uint16, body []byte) {
		t.offsets = append(t.offsets, uint32(offset))
		if tag, ok := readTag(kind, cursor.Little(body)); ok && kind != leafEnum && !tag.declaration {
			key := maphash.String(t.seed, tag.key)
			if earlier, ok := t.sizes[key]; ok && earlier != tag.size {
				tag.size = 0
			}
			t.sizes[key] = tag.size
		}
	})
}

// record returns the kind and contents of a record, or 0.
func (t *typeTable) record(index uint32) (uint16, cursor.Cursor) {
	if index < firstRecord || uint64(index-firstRecord) >= uint64(len(t.offsets)) {
		return 0, cursor.Cursor{}
	}
	return t.stream.recordAt(int64(t.offsets[index-firstRecord]))
}

// tag is a class, structure, union or enumeration.
type tag struct {
	name        string
	key         string // the same in its declaration and its definition
	declaration bool
	size        uint32
	underlying  uint32 // type of an enumeration
}

func readTag(kind uint16, c cursor.Cursor) (t tag, ok bool) {
	const isDeclaration, hasUniqueName = 0x80, 0x200
	var flags uint32
	switch kind {
	case leafClass, leafStructure, leafInterface:
		flags = c.U32() >> 16
		c.Skip(12)
	case leafUnion:
		flags = c.U32() >> 16
		c.Skip(4)
	case leafClass2, leafStructure2, leafInterface2:
		flags = c.U32()
		c.Skip(12)
		readNumber(&c)
	case leafUnion2:
		flags = c.U32()
		c.Skip(4)
		readNumber(&c)
	case leafEnum:
		_, t.underlying, _ = c.U32(), c.U32(), c.U32()
		t.name = c.CString()
		return t, true
	default:
		return t, false
	}
	t.declaration, t.size, t.name = flags&isDeclaration != 0, readNumber(&c), c.CString()
	t.key = t.name
	if flags&hasUniqueName != 0 {
		t.key = c.CString()
	}
	return t, true
}

// readNumber reads a numeric leaf that is a size or a count. It returns 0 for one beyond 32 bits.
func readNumber(c *cursor.Cursor) uint32 {
	switch kind := c.U16(); kind {
	case leafChar:
		return uint32(c.U8())
	case leafShort, leafUshort:
		return uint32(c.U16())
	case leafLong, leafUlong:
		return c.U32()
	case leafQuad, leafUquad:
		if v := c.U64(); v <= math.MaxUint32 {
			return uint32(v)
		}
		return 0
	default:
		return uint32(kind)
	}
}

// sizeOf returns the size of a type, or 0 if it is unknown.
func (t *typeTable) sizeOf(index uint32) uint32 {
	for range maxTypeDepth {
		if index < firstRecord {
			return builtinSize(index)
		}
		kind, c := t.record(index)
		tag, _ := readTag(kind, c)
		switch {
		case kind == leafModifier:
			index = c.U32()
		case kind == leafEnum:
			index = tag.underlying
		case kind == leafPointer:
			c.Skip(4)
			const sizeShift, sizeMask = 13, 0x3f
			return c.U32() >> sizeShift & sizeMask
		case kind == leafArray:
			c.Skip(8)
			return readNumber(&c)
		case tag.declaration:
			return t.sizes[maphash.String(t.seed, tag.key)]
		default:
			return tag.size
		}
	}
	t.pastLimit.Store(true)
	return 0
}

// builtins are the types that the low byte of an index below firstRecord stands
// for, under the names that they have on other systems.
var builtins = [256]struct {
	name string
	size uint32
}{
	0x03: {"void", 0}, 0x08: {"HRESULT", 4},
	0x10: {"signed char", 1}, 0x11: {"short", 2}, 0x12: {"long", 4}, 0x13: {"long long", 8}, 0x14: {"__int128", 16},
	0x20: {"unsigned char", 1}, 0x21: {"unsigned short", 2}, 0x22: {"unsigned long", 4},
	0x23: {"unsigned long long", 8}, 0x24: {"unsigned __int128", 16},
	0x30: {"bool", 1}, 0x40: {"float", 4}, 0x41: {"double", 8}, 0x42: {"long double", 10},
	0x43: {"__float128", 16}, 0x46: {"_Float16", 2}, 0x50: {"float _Complex", 8}, 0x51: {"double _Complex", 16},
	0x68: {"signed char", 1}, 0x69: {"unsigned char", 1}, 0x70: {"char", 1}, 0x71: {"wchar_t", 2},
	0x72: {"short", 2}, 0x73: {"unsigned short", 2}, 0x74: {"int", 4}, 0x75: {"unsigned int", 4},
	0x76: {"long long", 8}, 0x77: {"unsigned long long", 8}, 0x78: {"__int128", 16}, 0x79: {"unsigned __int128", 16},
	0x7a: {"char16_t", 2}, 0x7b: {"char32_t", 4}, 0x7c: {"char8_t", 1},
}

func builtinSize(index uint32) uint32 {
	const direct, pointer32, pointer64 = 0, 4, 6
	switch index >> 8 {
	case direct:
		return builtins[index].size
	case pointer32:
		return 4
	case pointer64:
		return 8
	}
	return 0
}
