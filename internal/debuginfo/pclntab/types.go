package pclntab

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/internal/binary/objfile"
)

// object is data that the compiler or the linker made, and that no symbol names.
type object struct {
	name, pkg     string
	file          string // only an embedded file has one
	address, size uint64
}

// typeWalker finds the type descriptors, by following references from the runtime's lists.
type typeWalker struct {
	*table
	assign     func(r chunk, owner uint64)
	seen       map[uint64]bool
	pending    []uint64
	found      []object
	references []objfile.Reference
	budget     uint64 // how many more bytes of descriptors the section has room for, which bounds the work
}

// objects returns the type descriptors, interface tables and the index of functions.
// It calls assign for the names, pointer masks and list entries that belong to each.
// It also returns the references that descriptors store as offsets.
func (t *table) objects(assign func(r chunk, owner uint64)) ([]object, []objfile.Reference) {
	w := &typeWalker{table: t, assign: assign, seen: map[uint64]bool{}, budget: uint64(len(t.at(t.types).data))}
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
	return append(objects, w.found...), w.references
}

func (w *typeWalker) followListedTypes() {
	for links := w.typeLinks; len(links.data) >= 4; links = links.from(4) {
		offset, _ := w.uint32At(links.data, 0)
		w.follow(w.types + uint64(offset))
		w.assign(links.first(4), w.types+uint64(offset))
	}
}

func (w *typeWalker) listedItabs() []object {
	var itabs []object
	for links := w.itabLinks; len(links.data) > 0; links = links.from(w.words(1)) {
		if o, ok := w.itab(w.word(links.address)); ok {
			itabs = append(itabs, o)
			w.assign(links.first(w.words(1)), o.address)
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
		rest = rest.from(w.partsOf(&d).size).aligned(w.words(1))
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
				w.found = append(w.found, object{name: "type:" + name, pkg: pkg, address: d.address, size: size})
			}
		}
	}
}

// fillGaps finds the descriptors that only code refers to, such as those of closures.
// It searches the gaps between the descriptors that are already known.
func (w *typeWalker) fillGaps() {
	known := slices.SortedFunc(slices.Values(w.found), func(a, b object) int { return cmp.Compare(a.address, b.address) })
	if w.packedTypes { // the last descriptor ends where the itabs start
		known = append(known, object{address: w.itabLinks.address})
	}
	for i := 1; i < len(known); i++ {
		before := known[i-1]
		end := min(known[i].address, before.address+uint64(len(w.at(before.address).data)))
		for at := before.address + before.size; at+w.commonSize() <= end; at += w.words(1) {
			// A name that starts with the promised star rules out a chance match.
			if d, ok := w.descriptor(at); ok && d.flags&flagExtraStar != 0 {
				if name, _ := w.nameAt(w.types + uint64(d.name)); name[0] == '*' {
					w.follow(at)
				}
			}
		}
	}
	w.drain()
}

// bucketsObject returns findfunctab, the index by which the runtime finds the function
// at an address. It has four bytes for each 4096 bytes of code, and one for each 256.
func (t *table) bucketsObject() []object {
	first, _ := t.uint32At(t.functions.data, 0)
	last, _ := t.uint32At(t.functions.data, indexEntrySize*uint64(t.count))
	span := uint64(last - first)
	if r := t.at(t.buckets).first((span+4095)/4096*4 + (span+255)/256); len(r.data) > 0 {
		return []object{{name: "runtime.findfunctab", pkg: "runtime", address: r.address, size: uint64(len(r.data))}}
	}
	return nil
}

// follow queues the descriptor at an address, unless it has been seen.
func (w *typeWalker) follow(address uint64) {
	if address > w.types && address < w.typesEnd && !w.seen[address] {
		w.seen[address] = true
		w.pending = append(w.pending, address)
	}
}

// visit follows a descriptor's references and returns its size, or 0 if that is implausible.
func (w *typeWalker) visit(d *descriptor) uint64 {
	p := w.partsOf(d)
	if p.size > w.budget {
		return 0
	}
	w.budget -= p.size

	w.claimCommon(d)
	w.claimName(w.types+uint64(p.packagePath), d)
	for i := range d.elementTypes() {
		w.follow(w.word(d.address + w.commonSize() + w.words(i)))
	}
	for i := range p.itemCount {
		at := p.items + i*p.itemSize
		switch d.kind & kindMask {
		case kindFunc:
			w.follow(w.word(at))
		case kindStruct:
			w.claimName(w.word(at), d)
			w.follow(w.word(at + w.words(1)))
		case kindInterface:
			w.visitMethod(at, d)
		}
	}
	for i := range p.methodCount {
		w.visitMethod(p.methods+i*methodSize, d)
		w.referToCode(d, p.methods+i*methodSize)
	}
	return p.size
}

// claimCommon follows the pointer type, and claims the type's name and pointer mask.
func (w *typeWalker) claimCommon(d *descriptor) {
	w.followOffset(d, d.pointer)
	// A pointer type shares the name of its target, which keeps it.
	if d.kind&kindMask != kindPointer {
		w.claimName(w.types+uint64(d.name), d)
	} else if target, _ := w.descriptor(w.word(d.address + w.commonSize())); target.name != d.name {
		w.claimName(w.types+uint64(d.name), d)
	}
	if d.flags&flagMaskOnDemand == 0 && d.kind&kindGCProgram == 0 {
		mask := w.at(w.word(d.address + w.words(3) + 8))
		w.assign(mask.first((d.pointerBytes/w.words(1)+7)/8), d.address)
	}
}

func (w *typeWalker) claimName(address uint64, d *descriptor) {
	_, r := w.nameAt(address)
	w.assign(r, d.address)
}

// visitMethod claims a method's name and follows its type.
func (w *typeWalker) visitMethod(address uint64, d *descriptor) {
	c := w.cursor(w.at(address))
	w.claimName(w.types+uint64(c.U32()), d)
	w.followOffset(d, c.U32())
}

// itab reads the table of the methods with which a type implements an interface.
func (w *typeWalker) itab(address uint64) (object, bool) {
	iface, hasInterface := w.descriptor(w.word(address))
	concrete, hasConcrete := w.descriptor(w.word(address + w.words(1)))
	methods, _ := w.items(&iface)
	if !hasInterface || !hasConcrete || methods > w.budget {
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
	return object{name: "go:itab." + name + "," + ifaceName, pkg: pkg, address: address, size: w.words(3 + methods)}, true
}
