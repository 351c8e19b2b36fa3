package pclntab

import (
	"bytes"
	"errors"
	"strings"

	"github.com/binsize/binsize/internal/binary/objfile"
)

// newestRelease is the minor version of the latest Go release whose layout is known.
const newestRelease = 27

// The fields of moduledata that all releases share, as indexes of words.
const (
	fieldFunctionsSize = 14 // len(pclntable)
	fieldBuckets       = 19 // findfunctab
	fieldMinPC         = 20
	fieldText          = 22
)

// layout says at which word the other fields of moduledata are. Go changes them
// without changing the table's magic number.
type layout struct {
	magic                     uint32
	types, typesEnd, funcData uint64
	textParts                 uint64 // textsectmap
	// packedTypes is set from Go 1.27 on. The lists typelinks and itablinks, which
	// followed textsectmap, are gone. What they listed is stored consecutively.
	packedTypes bool
}

var layouts = []layout{
	{magic: magic118, types: 35, typesEnd: 36, funcData: 38, textParts: 39},                    // Go 1.18
	{magic: magic120, types: 37, typesEnd: 38, funcData: 40, textParts: 41},                    // Go 1.20 added covctrs
	{magic: magic120, types: 37, typesEnd: 38, funcData: 40, textParts: 42},                    // Go 1.26 added epclntab
	{magic: magic120, types: 37, typesEnd: 39, funcData: 43, textParts: 45, packedTypes: true}, // Go 1.27
}

// module is what the runtime's moduledata says. If its layout is unknown, only
// text and buckets are set. That is enough for functions and their lines.
type module struct {
	text    uint64
	buckets uint64 // findfunctab

	knownLayout     bool
	textParts       []textPart
	types, typesEnd uint64
	funcData        chunk
	initTasks       chunk // pointers to the lists of each package's initializers

	packedTypes          bool
	typeLinks, itabLinks chunk // offsets and pointers; with packedTypes, the descriptors and itabs themselves
}

// textPart gives the address of some code, where the text is too large for one section.
type textPart struct{ from, to, address uint64 }

var errUnknownModule = errors.New("the Go runtime's module data is damaged, or from a Go release that is not supported")

func (t *table) readModule() error {
	address, ok := t.findModule()
	if !ok {
		address, ok = t.findRelocatedModule()
	}
	if !ok {
		return errors.New("no moduledata refers to the function table")
	}
	fields := moduleFields{&t.image, address}
	shared := module{text: fields.word(fieldText), buckets: fields.word(fieldBuckets)}
	firstEntry, _ := t.uint32At(t.functions.data, 0)
	t.shift = t.offsetShift(firstEntry)
	if fields.word(fieldMinPC) != (shared.text+uint64(firstEntry))<<t.shift {
		return errUnknownModule
	}
	t.functions = t.functions.first(fields.word(fieldFunctionsSize))
	t.count = min(t.count, (len(t.functions.data)-4)/indexEntrySize)
	for _, l := range layouts {
		if l.magic != t.magic {
			continue
		}
		t.module = fields.read(l, shared)
		if t.hasValidTextParts() && t.hasValidTypes() && t.hasValidInlineTrees() {
			return nil
		}
	}
	t.module = shared
	return nil
}

// moduleFields reads the moduledata at an address.
type moduleFields struct {
	image   *image
	address uint64
}

func (f moduleFields) word(field uint64) uint64 {
	return f.image.word(f.address + f.image.words(field))
}

// slice returns the elements of a slice, or nothing if the field is not one that a linker wrote.
func (f moduleFields) slice(field, elementSize uint64) chunk {
	length, capacity := f.word(field+1), f.word(field+2)
	if length != capacity {
		return chunk{}
	}
	return f.image.at(f.word(field)).first(length * elementSize)
}

// read adds to m the fields that depend on the layout.
func (f moduleFields) read(l layout, m module) module {
	const maxTextParts = 256
	mem := f.image
	m.knownLayout, m.packedTypes = true, l.packedTypes
	m.types, m.typesEnd, m.funcData = f.word(l.types), f.word(l.typesEnd), mem.at(f.word(l.funcData))
	for parts := f.slice(l.textParts, mem.words(3)); len(parts.data) > 0 && len(m.textParts) < maxTextParts; parts = parts.from(mem.words(3)) {
		at := parts.address
		m.textParts = append(m.textParts, textPart{mem.word(at), mem.word(at + mem.words(1)), mem.word(at + mem.words(2))})
	}
	// After the lists of types come ptab, pluginpath and pkghashes, and from Go 1.21 inittasks.
	const toInitTasks = 3 + 2 + 3
	if l.packedTypes {
		m.initTasks = f.slice(l.textParts+3+toInitTasks, mem.words(1))
		typesSize, itabsOffset, itabsSize := f.word(l.types+1), f.word(l.typesEnd+1), f.word(l.typesEnd+2)
		// The first word is left free, so that no type has the offset 0.
		m.typeLinks = mem.at(m.types).first(typesSize).from(mem.words(1))
		m.itabLinks = mem.at(m.types + itabsOffset).first(itabsSize)
	} else {
		m.initTasks = f.slice(l.textParts+9+toInitTasks, mem.words(1))
		m.typeLinks, m.itabLinks = f.slice(l.textParts+3, 4), f.slice(l.textParts+6, mem.words(1))
	}
	return m
}

func (t *table) hasValidTextParts() bool {
	return len(t.textParts) > 0 && t.textParts[0].from == 0 && t.textParts[0].address == t.text
}

// hasValidTypes checks that the first of the listed types has a descriptor.
func (t *table) hasValidTypes() bool {
	first := t.typeLinks.address
	if !t.packedTypes {
		offset, _ := t.uint32At(t.typeLinks.data, 0)
		first = t.types + uint64(offset)
	}
	_, ok := t.descriptor(first)
	return ok
}

// hasValidInlineTrees checks that most of the first inlined calls have a name, and a site in their function.
func (t *table) hasValidInlineTrees() bool {
	const sampleSize = 100
	var valid, invalid int
	for i := 0; i < t.count && valid+invalid < sampleSize; i++ {
		f, ok := t.function(i)
		if !ok {
			continue
		}
		_, calls := t.inlineTree(nil, nil, &f)
		for _, call := range calls {
			if t.isNameStart(call.name) && uint64(call.site) < f.room {
				valid++
			} else {
				invalid++
			}
		}
	}
	return len(t.funcData.data) > 0 && valid >= invalid
}

func (t *table) isNameStart(offset uint32) bool {
	return offset > 0 && int64(offset) < int64(len(t.names.data)) && t.names.data[offset-1] == 0
}

// isModule reports whether the pointers at an address are those that moduledata starts with.
func (t *table) isModule(address uint64) bool {
	return t.word(address) == t.header.address && t.word(address+t.words(1)) == t.names.address
}

// findModule searches the writable data for the moduledata, which starts with a pointer to the table.
func (t *table) findModule() (uint64, bool) {
	want := make([]byte, 8)
	t.ByteOrder.PutUint64(want, t.header.address)
	want = want[:t.PointerSize]
	if t.PointerSize == 4 {
		t.ByteOrder.PutUint32(want, uint32(t.header.address))
	}
	for i := range t.Sections {
		s := &t.Sections[i]
		if !strings.Contains(s.Permissions, "w") {
			continue
		}
		for r := t.chunkOf(s); ; r = r.from(1) {
			pos := bytes.Index(r.data, want)
			if pos < 0 {
				break
			}
			r = r.from(uint64(pos))
			if t.isModule(r.address) {
				return r.address, true
			}
		}
	}
	return 0, false
}

// findRelocatedModule is findModule for a position-independent file that stores pointers only in its relocations.
func (t *table) findRelocatedModule() (uint64, bool) {
	var tables objfile.Metadata
	t.Metadata(&tables, func(error) {}) // the extraction reads these tables too, and gives the warnings
	t.relocated = make(map[uint64]uint64, len(tables.Pointers))
	for _, p := range tables.Pointers {
		t.relocated[p.From] = p.To
	}
	for _, p := range tables.Pointers {
		if p.To == t.header.address && t.isModule(p.From) {
			return p.From, true
		}
	}
	return 0, false
}
