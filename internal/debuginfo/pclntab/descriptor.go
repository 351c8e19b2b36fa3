package pclntab

import (
	"math"
	"math/bits"
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
)

// The kinds of type, from internal/abi. The descriptors of lower kinds have only the common fields.
const (
	kindArray = iota + 17
	kindChan
	kindFunc
	kindInterface
	kindMap
	kindPointer
	kindSlice
	kindString
	kindStruct
	kindUnsafePointer

	kindMask      = 0x1f
	kindGCProgram = 0x40 // before Go 1.24
)

// The flags of a type.
const (
	flagUncommon     = 1 << 0 // it has a package or methods
	flagExtraStar    = 1 << 1 // its name is stored with a leading star, so that its pointer type can share it
	flagNamed        = 1 << 2
	flagMaskOnDemand = 1 << 4
)

// descriptor has the fields that the descriptors of all kinds of type share.
type descriptor struct {
	address      uint64
	pointerBytes uint64 // how much of a value the garbage collector scans
	flags, kind  uint8
	name         uint32 // an offset from the start of the types
	pointer      uint32 // the offset of the type that points to this one
}

// elementTypes returns how many pointers to other types follow the common fields.
func (d *descriptor) elementTypes() uint64 {
	switch d.kind & kindMask {
	case kindPointer, kindSlice, kindChan:
		return 1
	case kindArray: // the element, and the slice of it
		return 2
	case kindMap: // the key, the element, and the bucket or group
		return 3
	}
	return 0
}

// commonSize returns the size of the fields that all descriptors share.
func (t *table) commonSize() uint64 { return t.words(4) + 16 }

// descriptor reads the descriptor at an address, and reports whether it is plausible.
func (t *table) descriptor(address uint64) (descriptor, bool) {
	c := t.cursor(t.at(address))
	size := c.Uint(t.PointerSize)
	d := descriptor{address: address, pointerBytes: c.Uint(t.PointerSize)}
	c.Skip(4) // the hash
	d.flags = c.U8()
	alignment, fieldAlignment := c.U8(), c.U8()
	aligned := bits.OnesCount8(alignment) == 1 && bits.OnesCount8(fieldAlignment) == 1
	d.kind = c.U8()
	c.Skip(t.words(2)) // the equality function and the pointer mask
	d.name, d.pointer = c.U32(), c.U32()
	return d, c.Err() == nil && aligned && d.pointerBytes <= size &&
		d.kind&kindMask != 0 && d.kind&kindMask <= kindUnsafePointer && t.spelling(&d) != ""
}

// nameAt decodes the name at an address. It also returns the encoded bytes, with the field tag if there is one.
func (t *table) nameAt(address uint64) (string, chunk) {
	const hasTag, hasPackage = 2, 4
	r := t.at(address)
	c := t.cursor(r)
	flags, name := c.U8(), cursor.String(c.Bytes(c.ULEB()))
	if flags&hasTag != 0 {
		c.Skip(c.ULEB())
	}
	if flags&hasPackage != 0 {
		c.Skip(4)
	}
	if c.Err() != nil || address <= t.types || address >= t.typesEnd {
		return "", chunk{}
	}
	return name, r.first(uint64(c.Pos()))
}

// spelling returns a type as the compiler prints it, as in "*http.Server".
func (t *table) spelling(d *descriptor) string {
	name, _ := t.nameAt(t.types + uint64(d.name))
	if d.flags&flagExtraStar != 0 {
		return strings.TrimPrefix(name, "*")
	}
	return name
}

// qualifiedName returns the name of a type with its whole import path, and that path.
// Only a named type, or a pointer, slice or array of one, is in a package.
func (t *table) qualifiedName(d *descriptor) (name, pkg string) {
	named, prefix := *d, ""
	for depth := 0; depth < 8 && named.flags&flagNamed == 0; depth++ {
		if kind := named.kind & kindMask; kind != kindPointer && kind != kindSlice && kind != kindArray {
			break
		}
		named, _ = t.descriptor(t.word(named.address + t.commonSize()))
		prefix = strings.TrimSuffix(t.spelling(d), t.spelling(&named))
	}
	if named.flags&flagNamed != 0 && named.flags&flagUncommon != 0 {
		offset, _ := t.uint32At(t.at(named.address+t.fixedSize(&named)).data, 0)
		pkg, _ = t.nameAt(t.types + uint64(offset))
	}
	if _, base, ok := strings.Cut(t.spelling(&named), "."); ok && pkg != "" && pkg != "go.shape" {
		return prefix + symbolPrefix(pkg) + base, pkg
	}
	return t.spelling(d), ""
}

// fixedSize returns the size of a descriptor up to the end of its kind's own fields.
func (t *table) fixedSize(d *descriptor) uint64 {
	size := t.commonSize()
	switch d.kind & kindMask {
	case kindPointer, kindSlice, kindFunc:
		return size + t.words(1)
	case kindChan:
		return size + t.words(2)
	case kindArray:
		return size + t.words(3)
	case kindInterface, kindStruct:
		return size + t.words(4)
	case kindMap: // Go 1.24 replaced buckets with groups, and Go 1.27 added their strides
		if t.packedTypes {
			return size + t.words(11)
		}
		if cell, _ := t.descriptor(t.word(d.address + size + t.words(2))); strings.HasPrefix(t.spelling(&cell), "map.bucket") {
			return size + t.words(4) + 8
		}
		return size + t.words(8)
	}
	return size
}

// methodSize is the size of the runtime's Method: the offsets of a name, a type and two functions.
const methodSize = 16

// parts locates what follows the fields of a descriptor.
type parts struct {
	packagePath uint32 // an offset from the start of the types
	// The items are the parameters of a function, the fields of a struct or the methods of an interface.
	items, itemCount, itemSize uint64
	methods, methodCount       uint64
	size                       uint64 // of the whole descriptor
}

func (t *table) partsOf(d *descriptor) parts {
	const uncommonSize = 16
	p := parts{items: d.address + t.fixedSize(d)}
	if d.flags&flagUncommon != 0 {
		c := t.cursor(t.at(p.items))
		p.packagePath, p.methodCount = c.U32(), uint64(c.U16())
		p.items += uncommonSize
	}
	p.itemCount, p.itemSize = t.items(d)
	p.itemCount = min(p.itemCount, math.MaxUint32) // so that no size overflows
	p.methods = p.items + p.itemCount*p.itemSize
	p.size = p.methods + p.methodCount*methodSize - d.address
	return p
}

// items returns how many parameters, fields or interface methods a descriptor lists, and the size of each.
func (t *table) items(d *descriptor) (count, size uint64) {
	own := d.address + t.commonSize()
	switch d.kind & kindMask {
	case kindFunc:
		const variadic = 0x8000
		c := t.cursor(t.at(own))
		return uint64(c.U16()) + uint64(c.U16()&^variadic), t.words(1)
	case kindStruct:
		return t.word(own + t.words(2)), t.words(3)
	case kindInterface:
		return t.word(own + t.words(2)), 8
	}
	return 0, 0
}
