package objfile

import (
	"debug/macho"
	"fmt"
)

// machoTables is the state of one call of Metadata.
type machoTables struct {
	*machoFile
	to       *Metadata
	defined  map[string]uint64
	imports  map[string]int
	loaded   loadedImage
	handlers []exceptionTable
}

// Metadata reads the tables that dyld, the unwinder and debuggers use.
func (f *machoFile) Metadata(to *Metadata, warn func(error)) {
	t := &machoTables{machoFile: f, to: to, defined: f.definitions(), imports: map[string]int{}, loaded: f.loadedImage()}
	t.indirectTables() // first, so that an import is placed at its stub
	for _, table := range []struct {
		name string
		read func() error
	}{
		{"__unwind_info", t.unwindInfo},
		{"rebase info", t.rebaseInfo},
		{"binding info", func() error { return t.bindInfo(f.binds) }},
		{"weak binding info", func() error { return t.bindInfo(f.weakBinds) }},
		{"lazy binding info", func() error { return t.bindInfo(f.lazyBinds) }},
		{"chained fixups", t.chainedFixups},
	} {
		if err := table.read(); err != nil {
			warn(fmt.Errorf("%s: %w", table.name, err))
		}
	}
	// In an object file, relocations say what each record describes.
	if s := f.Section("__eh_frame"); s != nil && f.fileType != macho.TypeObj {
		t.handlers = append(t.handlers, f.ehFrameMetadata(s, to, warn)...)
	}
	f.exceptionMetadata(t.handlers, to)
	t.symbolTable()
	t.exportTrie()
	t.addressTables()
	t.to.give(f.signature, 0, len(f.signature.data), headerEntry)
}

// named returns the symbol of a stored name: the binary's own, or else an import.
func (t *machoTables) named(raw string) Entry {
	if address, ok := t.defined[raw]; ok {
		return Entry{Owner: address}
	}
	index, ok := t.imports[raw]
	if !ok {
		index = t.to.addImport(machoSymbolName(raw))
		t.imports[raw] = index
	}
	return importEntry(index)
}

func (t *machoTables) ownerOf(n *nlist) Entry {
	switch {
	case n.is(machoUndefined) && n.raw != "":
		return t.named(n.raw)
	case !n.is(machoInSection) || t.sectionAt(n.value) < 0:
		return headerEntry
	}
	return Entry{Owner: n.value}
}

func (t *machoTables) symbolTable() {
	functions := map[uint64]uint64{} // by the address of their exception table, which has a symbol
	for _, table := range t.handlers {
		functions[table.address] = table.function
	}
	owner := headerEntry
	for i, n := range t.nlists() {
		if function, ok := functions[n.value]; ok {
			n.value = function
		}
		switch {
		case n.kind == stabFunction && n.raw == "", n.kind == stabEndFunction: // these end the one before
		case n.kind == stabBeginFunction, n.kind == stabFunction, n.kind == stabStatic:
			owner = Entry{Owner: n.value}
		case n.kind == stabGlobal:
			owner = t.named(n.raw)
		default:
			owner = t.ownerOf(&n)
		}
		t.to.give(t.symtab, i*t.symbolSize(), (i+1)*t.symbolSize(), owner)
		if n.raw != "" {
			t.to.give(t.strtab, int(n.nameOffset), int(n.nameOffset)+len(n.raw)+1, owner)
		}
	}
	if len(t.strtab.data) > 1 && t.strtab.data[0] == ' ' { // the linker's name for what has none
		t.to.give(t.strtab, 0, 2, headerEntry)
	}
}

// indirectTables reads the stubs and pointer tables, whose slots the indirect symbols name.
func (t *machoTables) indirectTables() {
	for i, header := range t.headers {
		size := t.PointerSize
		switch header.kind {
		case machoStubs:
			size = int(header.stubSize)
		case machoPointers, machoLazyPointers, machoLazyDylibPointers, machoThreadLocalPointers:
		default:
			continue
		}
		table := t.extentOf(&t.Sections[i])
		c := t.cursor(t.indirect)
		c.Seek(4 * uint64(header.firstIndirect))
		for pos := 0; size > 0 && size <= len(table.data)-pos && c.Len() >= 4; pos += size {
			owner := sharedEntry // the slot of a local symbol has no name
			if index := c.U32(); uint64(index) < uint64(t.symbolCount()) {
				n := t.symbol(int(index))
				owner = t.ownerOf(&n)
			}
			t.to.give(table, pos, pos+size, owner)
			t.to.give(t.indirect, c.Pos()-4, c.Pos(), owner)
			if header.kind == machoLazyPointers {
				t.stubHelper(t.Sections[i].Address+uint64(pos), owner)
			}
		}
	}
}

// stubHelper finds the code that a lazy pointer leads to until it is bound.
func (t *machoTables) stubHelper(pointer uint64, owner Entry) {
	header, size := 24, 12
	if t.cpu == macho.CpuAmd64 {
		header, size = 16, 10
	} else if t.cpu != macho.CpuArm64 {
		return
	}
	target := t.loaded.word(pointer)
	if s := t.Section("__stub_helper"); s != nil && target-s.Address < uint64(s.Size) {
		pos := int(target - s.Address)
		t.to.give(t.extentOf(s), pos, pos+size, owner)
		if pos == header {
			t.to.give(t.extentOf(s), 0, header, sharedEntry)
		}
	}
}

// exportTrie gives a name the nodes that only it needs. Common prefixes are shared.
func (t *machoTables) exportTrie() {
	_ = t.walkExports(func(node *exportNode) { // Symbols has warned of any error
		owner := sharedEntry
		switch {
		case node.reexport:
			owner = t.named(string(node.name))
		case node.defined && t.sectionAt(node.address) >= 0:
			owner = Entry{Owner: node.address}
		case node.leaf:
			owner = headerEntry
		}
		t.to.give(t.exports, node.from, node.to, owner)
		if !node.leaf {
			owner = sharedEntry
		}
		t.to.give(t.exports, node.edgeFrom, node.edgeTo, owner)
	})
}

// addressTables reads the tables whose entries simply start with an address.
func (t *machoTables) addressTables() {
	t.walkFunctionStarts(func(address uint64, _ bool, from, to int) {
		t.to.give(t.functionStarts, from, to, Entry{Owner: address})
	})
	each := func(table extent, size, width int, base uint64) {
		for c := t.cursor(table); c.Len() >= size; c.Skip(uint64(size - width)) {
			from := c.Pos()
			t.to.give(table, from, from+size, Entry{Owner: base + c.Uint(width)})
		}
	}
	each(t.dataInCode, 8, 4, t.BaseAddress)
	each(t.extentOf(t.Section("__compact_unwind")), 3*t.PointerSize+8, t.PointerSize, t.shift)
	for i, header := range t.headers {
		if s := &t.Sections[i]; s.Loaded {
			each(header.relocations, 8, 4, s.Address)
		}
	}
}
