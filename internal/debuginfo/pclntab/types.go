package pclntab

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
)

// The kinds of type whose descriptors have more than the common fields.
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
	flagExtraStar    = 1 << 1 // its name is stored as that of a pointer to it
	flagNamed        = 1 << 2
	flagMaskOnDemand = 1 << 4
)

// object is data that the compiler or the linker made, and that no symbol names.
type object struct {
	name, pkg     string
	address, size uint64
}

// descriptor is the start of a type descriptor, which all kinds have.
type descriptor struct {
	address      uint64
	pointerBytes uint64 // how much of a value the collector scans
	flags, kind  uint8
	name         uint32 // offsets from the start of the types
	pointer      uint32
}

// typeWalker finds the type descriptors, by following references from the runtime's lists.
type typeWalker struct {
	*table
	serves  func(r region, owner uint64)
	seen    map[uint64]bool
	pending []uint64
	found   []object
	budget  uint64 // bytes of descriptors that the types have room for
}

// objects returns the type descriptors, interface tables and the index of functions.
// It reports the names, masks and list entries that belong to each.
func (t *table) objects(serves func(r region, owner uint64)) []object {
	w := &typeWalker{table: t, serves: serves, seen: map[uint64]bool{}, budget: uint64(len(t.at(t.types).data))}
	objects := t.bucketsObject()
	if t.packedTypes {
		w.followPackedTypes()
		objects = append(objects, w.packedItabs()...)
	} else {
		w.followListedTypes()
		objects = append(objects, w.listedItabs()...)
	}
	w.drain()
	w.fillGaps()
	return append(objects, w.found...)
}

func (w *typeWalker) followListedTypes() {
	for links := w.typeLinks; len(links.data) >= 4; links = links.from(4) {
		offset, _ := w.uint32At(links.data, 0)
		w.follow(w.types + uint64(offset))
		w.serves(links.first(4), w.types+uint64(offset))
	}
}

func (w *typeWalker) listedItabs() []object {
	var itabs []object
	for links := w.itabLinks; len(links.data) > 0; links = links.from(w.words(1)) {
		if o, ok := w.itab(w.word(links.address)); ok {
			itabs = append(itabs, o)
			w.serves(links.first(w.words(1)), o.address)
		}
	}
	return itabs
}

func (w *typeWalker) followPackedTypes() {
	for rest := w.typeLinks; len(rest.data) > 0; {
		d, ok := w.descriptor(rest.address)
		if !ok {
			return
		}
		w.follow(d.address)
		rest = rest.from(w.partsOf(&d).size)
		rest = rest.from(-rest.address & (w.words(1) - 1))
	}
}

func (w *typeWalker) packedItabs() []object {
	var itabs []object
	for rest := w.itabLinks; len(rest.data) > 0; {
		o, ok := w.itab(rest.address)
		if !ok {
			break
		}
		itabs = append(itabs, o)
		rest = rest.from(o.size)
	}
	return itabs
}

// drain visits the pending descriptors, and all that they lead to.
func (w *typeWalker) drain() {
	for ; len(w.pending) > 0; w.pending = w.pending[1:] {
		if d, ok := w.descriptor(w.pending[0]); ok {
			name, pkg := w.qualifiedName(&d)
			if size := w.visit(&d); size > 0 {
				w.found = append(w.found, object{"type:" + name, pkg, d.address, size})
			}
		}
	}
}

// fillGaps finds the descriptors that only code refers to, such as those of closures. They lie among the others.
func (w *typeWalker) fillGaps() {
	known := slices.SortedFunc(slices.Values(w.found), func(a, b object) int { return cmp.Compare(a.address, b.address) })
	if w.packedTypes { // the last descriptor ends where the itabs start
		known = append(known, object{address: w.itabLinks.address})
	}
	for i := 1; i < len(known); i++ {
		before := known[i-1]
		end := min(known[i].address, before.address+uint64(len(w.at(before.address).data)))
		for at := before.address + before.size; at+w.commonSize() <= end; at += w.words(1) {
			// Every name is stored with a star, so that the pointer type can share it.
			if d, ok := w.descriptor(at); ok && d.flags&flagExtraStar != 0 {
				if name, _ := w.nameAt(w.types + uint64(d.name)); name[0] == '*' {
					w.follow(at)
				}
			}
		}
	}
	w.drain()
}

// bucketsObject returns the index by which the runtime finds a function: four
// bytes for each 4096 of code, and one for each 256.
func (t *table) bucketsObject() []object {
	first, _ := t.uint32At(t.functions.data, 0)
	last, _ := t.uint32At(t.functions.data, 8*uint64(t.count))
	span := uint64(last - first)
	if r := t.at(t.buckets).first((span+4095)/4096*4 + (span+255)/256); len(r.data) > 0 {
		return []object{{"runtime.findfunctab", "runtime", r.address, uint64(len(r.data))}}
	}
	return nil
}

func (w *typeWalker) follow(address uint64) {
	if address > w.types && address < w.typesEnd && !w.seen[address] {
		w.seen[address] = true
		w.pending = append(w.pending, address)
	}
}

// commonSize is the size of what all descriptors start with.
func (w *typeWalker) commonSize() uint64 { return w.words(4) + 16 }

func (w *typeWalker) descriptor(address uint64) (descriptor, bool) {
	c := w.cursor(w.at(address))
	size := c.Uint(w.PointerSize)
	d := descriptor{address: address, pointerBytes: c.Uint(w.PointerSize)}
	c.Skip(4)
	d.flags = c.U8()
	alignment, fieldAlignment := c.U8(), c.U8()
	aligned := bits.OnesCount8(alignment) == 1 && bits.OnesCount8(fieldAlignment) == 1
	d.kind = c.U8()
	c.Skip(w.words(2))
	d.name, d.pointer = c.U32(), c.U32()
	return d, c.Err() == nil && aligned && d.pointerBytes <= size &&
		d.kind&kindMask != 0 && d.kind&kindMask <= kindUnsafePointer && w.spelling(&d) != ""
}

// nameAt returns the text of an encoded name, and all its bytes.
func (w *typeWalker) nameAt(address uint64) (string, region) {
	const hasTag, hasPackage = 2, 4
	r := w.at(address)
	c := w.cursor(r)
	flags, name := c.U8(), cursor.String(c.Bytes(c.ULEB()))
	if flags&hasTag != 0 {
		c.Skip(c.ULEB())
	}
	if flags&hasPackage != 0 {
		c.Skip(4)
	}
	if c.Err() != nil || address <= w.types || address >= w.typesEnd {
		return "", region{}
	}
	return name, r.first(uint64(c.Pos()))
}

// spelling returns a type as the compiler prints it, as in "*http.Server".
func (w *typeWalker) spelling(d *descriptor) string {
	name, _ := w.nameAt(w.types + uint64(d.name))
	if d.flags&flagExtraStar != 0 {
		return strings.TrimPrefix(name, "*")
	}
	return name
}

// qualifiedName spells out the import path of a named type, or of pointers, slices
// and arrays of one. Other types are in no package.
func (w *typeWalker) qualifiedName(d *descriptor) (name, pkg string) {
	named, prefix := *d, ""
	for depth := 0; depth < 8 && named.flags&flagNamed == 0; depth++ {
		if kind := named.kind & kindMask; kind != kindPointer && kind != kindSlice && kind != kindArray {
			break
		}
		named, _ = w.descriptor(w.word(named.address + w.commonSize()))
		prefix = strings.TrimSuffix(w.spelling(d), w.spelling(&named))
	}
	if named.flags&flagNamed != 0 && named.flags&flagUncommon != 0 {
		offset, _ := w.uint32At(w.at(named.address+w.fixedSize(&named)).data, 0)
		pkg, _ = w.nameAt(w.types + uint64(offset))
	}
	if _, base, ok := strings.Cut(w.spelling(&named), "."); ok && pkg != "" && pkg != "go.shape" {
		// As in symbols, dots in the last folder are escaped.
		folder := strings.LastIndexByte(pkg, '/') + 1
		return prefix + pkg[:folder] + strings.ReplaceAll(pkg[folder:], ".", "%2e") + "." + base, pkg
	}
	return w.spelling(d), ""
}

// fixedSize returns the size of a descriptor up to the end of its kind's own fields.
func (w *typeWalker) fixedSize(d *descriptor) uint64 {
	size := w.commonSize()
	switch d.kind & kindMask {
	case kindPointer, kindSlice, kindFunc:
		return size + w.words(1)
	case kindChan:
		return size + w.words(2)
	case kindArray:
		return size + w.words(3)
	case kindInterface, kindStruct:
		return size + w.words(4)
	case kindMap: // Go 1.24 replaced buckets with groups, and Go 1.27 added their strides
		if w.packedTypes {
			return size + w.words(11)
		}
		if cell, _ := w.descriptor(w.word(d.address + size + w.words(2))); strings.HasPrefix(w.spelling(&cell), "map.bucket") {
			return size + w.words(4) + 8
		}
		return size + w.words(8)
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

func (w *typeWalker) partsOf(d *descriptor) parts {
	const uncommonSize = 16
	p := parts{items: d.address + w.fixedSize(d)}
	if d.flags&flagUncommon != 0 {
		c := w.cursor(w.at(p.items))
		p.packagePath, p.methodCount = c.U32(), uint64(c.U16())
		p.items += uncommonSize
	}
	p.itemCount, p.itemSize = w.items(d)
	p.itemCount = min(p.itemCount, math.MaxUint32) // so that no size overflows
	p.methods = p.items + p.itemCount*p.itemSize
	p.size = p.methods + p.methodCount*methodSize - d.address
	return p
}

// visit follows a descriptor's references and returns its size, or 0 if that is implausible.
func (w *typeWalker) visit(d *descriptor) uint64 {
	own, p := d.address+w.commonSize(), w.partsOf(d)
	if p.size > w.budget {
		return 0
	}
	w.budget -= p.size

	w.claimCommon(d)
	w.claimName(w.types+uint64(p.packagePath), d)
	for i := range map[uint8]uint64{kindPointer: 1, kindSlice: 1, kindChan: 1, kindArray: 2, kindMap: 3}[d.kind&kindMask] {
		w.follow(w.word(own + w.words(i)))
	}
	for i := range p.itemCount {
		switch at := p.items + i*p.itemSize; d.kind & kindMask {
		case kindFunc:
			w.follow(w.word(at))
		case kindStruct:
			w.claimName(w.word(at), d)
			w.follow(w.word(at + w.words(1)))
		case kindInterface:
			w.method(at, d)
		}
	}
	for i := range p.methodCount {
		w.method(p.methods+i*methodSize, d)
	}
	return p.size
}

// items returns how many parameters, fields or interface methods a descriptor lists, and the size of each.
func (w *typeWalker) items(d *descriptor) (count, size uint64) {
	own := d.address + w.commonSize()
	switch d.kind & kindMask {
	case kindFunc:
		const variadic = 0x8000
		c := w.cursor(w.at(own))
		return uint64(c.U16()) + uint64(c.U16()&^variadic), w.words(1)
	case kindStruct:
		return w.word(own + w.words(2)), w.words(3)
	case kindInterface:
		return w.word(own + w.words(2)), 8
	}
	return 0, 0
}

func (w *typeWalker) claimCommon(d *descriptor) {
	w.follow(w.types + uint64(d.pointer))
	// A type and the pointer to it have one name between them.
	if d.kind&kindMask != kindPointer {
		w.claimName(w.types+uint64(d.name), d)
	} else if target, _ := w.descriptor(w.word(d.address + w.commonSize())); target.name != d.name {
		w.claimName(w.types+uint64(d.name), d)
	}
	if d.flags&flagMaskOnDemand == 0 && d.kind&kindGCProgram == 0 {
		mask := w.at(w.word(d.address + w.words(3) + 8))
		w.serves(mask.first((d.pointerBytes/w.words(1)+7)/8), d.address)
	}
}

func (w *typeWalker) claimName(address uint64, d *descriptor) {
	_, r := w.nameAt(address)
	w.serves(r, d.address)
}

// method reads the offsets of a method's name and type.
func (w *typeWalker) method(address uint64, d *descriptor) {
	c := w.cursor(w.at(address))
	w.claimName(w.types+uint64(c.U32()), d)
	w.follow(w.types + uint64(c.U32()))
}

// itab reads the table of the methods with which a type implements an interface.
func (w *typeWalker) itab(address uint64) (object, bool) {
	iface, ok := w.descriptor(w.word(address))
	concrete, ok2 := w.descriptor(w.word(address + w.words(1)))
	methods, _ := w.items(&iface)
	if !ok || !ok2 || methods > w.budget {
		return object{}, false
	}
	w.follow(iface.address)
	w.follow(concrete.address)
	ifaceName, _ := w.qualifiedName(&iface)
	name, pkg := w.qualifiedName(&concrete)
	// It has two types, a hash and the methods. If the type lacks a method, it has one nil in their place.
	if w.packedTypes && w.word(address+w.words(3)) == 0 {
		methods = 1
	}
	return object{"go:itab." + name + "," + ifaceName, pkg, address, w.words(3 + methods)}, true
}
