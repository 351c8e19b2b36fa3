package macho

import (
	"debug/macho"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// threadPC reads the initial program counter from LC_UNIXTHREAD, or returns 0.
func (f *reader) threadPC(c cursor.Cursor) uint64 {
	// These are the numbers of registers that precede it in the state of a thread.
	var before uint64
	switch f.cpu {
	case macho.Cpu386:
		before = 10
	case macho.CpuArm:
		before = 15
	case macho.CpuAmd64:
		before = 16
	case macho.CpuArm64:
		before = 32
	default:
		return 0
	}
	c.Skip(8 + before*uint64(f.PointerSize)) // the flavor and the count come first
	return c.Uint(f.PointerSize)
}

// addRoots records what dyld, the runtime or other modules use.
func (t *tableReader) addRoots() {
	if t.mainOffset != 0 {
		t.addFunctionRoot(format.RootEntry, t.BaseAddress+t.mainOffset)
	} else if t.entry != 0 {
		t.addFunctionRoot(format.RootEntry, t.entry)
	}
	t.addExports()
	for i, header := range t.headers {
		s := &t.Sections[i]
		switch {
		case !s.Loaded || s.Size == 0:
		case header.kind == sectionInitializerOffsets:
			for c := t.cursor(t.ExtentOf(s)); c.Len() >= 4; {
				t.addFunctionRoot(format.RootInitializer, t.BaseAddress+uint64(c.U32()))
			}
		case header.kind == sectionInitializers:
			t.to.Graph.AddRoot(format.RootInitializer, objfile.At(s.Address), uint64(s.Size))
		case header.kind == sectionFinalizers:
			t.to.Graph.AddRoot(format.RootFinalizer, objfile.At(s.Address), uint64(s.Size))
		case header.keep && s.Kind != format.SectionCode, slices.Contains(swiftLists, s.Name):
			t.to.Graph.AddRoot(format.RootRuntime, objfile.At(s.Address), uint64(s.Size))
		}
	}
}

// swiftLists are the sections that Swift's runtime searches. Objective-C's have an attribute that says so.
var swiftLists = []string{"__swift5_types", "__swift5_protos", "__swift5_proto", "__swift5_entry"}

func (t *tableReader) addFunctionRoot(kind format.RootKind, pointer uint64) {
	if t.cpu == macho.CpuArm {
		pointer &^= 1 // bit 0 selects Thumb
	}
	t.to.Graph.AddRoot(kind, objfile.At(pointer), 0)
}

// addExports reads the export trie, or the external symbols of a file that has none.
func (t *tableReader) addExports() {
	add := func(address uint64) {
		if t.sectionAt(address) >= 0 {
			t.to.Graph.AddRoot(format.RootExport, objfile.At(address), 0)
		}
	}
	if t.exports.Size() > 0 {
		_ = t.walkExports(func(node *exportNode) { // Symbols has warned of any error
			if node.defined {
				add(node.address)
			}
		})
		return
	}
	for _, n := range t.nlists() {
		if n.is(symbolInSection) && n.kind&symbolExternal != 0 {
			add(n.value)
		}
	}
}

// addBoundPointer records a word of data that dyld binds by name. It leaves out
// the pointer tables, whose slots have entries of their own.
func (t *tableReader) addBoundPointer(address uint64, owner objfile.Entry) {
	if t.to.Graph == nil {
		return
	}
	target, ok := owner.Place()
	section := t.loaded.Index(address)
	if !ok || section == format.None {
		return
	}
	switch t.headers[section].kind {
	case sectionPointers, sectionLazyPointers, sectionLazyDylibPointers, sectionThreadLocalPointers:
	default:
		t.to.Graph.AddReference(format.ReferencePointer, objfile.At(address), target)
	}
}
