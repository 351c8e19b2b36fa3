package macho

import (
	"debug/macho"
	"fmt"

	"github.com/binsize/binsize/internal/binary/ehframe"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// tableReader is the state of one call of Metadata.
type tableReader struct {
	*reader
	to      *objfile.Metadata
	defined map[string]uint64
	imports map[string]int
	// boundNames has the name of each import of the chained fixups, by its ordinal.
	boundNames []string
	// personalities has the address of the pointer to each routine that __unwind_info names.
	personalities []uint64
	loaded        objfile.LoadedImage
	handlers      []ehframe.ExceptionTable
}

// Metadata reads the tables that dyld, the unwinder and debuggers use.
func (f *reader) Metadata(to *objfile.Metadata, warn func(error)) {
	t := &tableReader{reader: f, to: to, defined: f.definitions(), imports: map[string]int{}, loaded: f.LoadedImage()}
	for _, table := range []struct {
		name string
		read func() error
	}{
		{"indirect symbols", t.indirectTables}, // first, so that an import is placed at its stub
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
		t.handlers = append(t.handlers, ehframe.Metadata(f.Binary, s, to, warn)...)
	}
	ehframe.ExceptionMetadata(f.Binary, t.handlers, to)
	t.symbolTable()
	t.exportTrie()
	t.addressTables()
	t.to.AddWithin(f.signature, 0, len(f.signature.Data), objfile.HeaderEntry)
	if to.Graph != nil {
		t.addRoots()
	}
}

// named returns the owner for a stored name: a symbol of the binary, or else an import.
func (t *tableReader) named(raw string) objfile.Entry {
	if address, ok := t.defined[raw]; ok {
		return objfile.Entry{Owner: address}
	}
	index, ok := t.imports[raw]
	if !ok {
		index = t.to.AddImport(symbolName(raw))
		t.imports[raw] = index
	}
	return objfile.ImportEntry(index)
}

func (t *tableReader) ownerOf(n *nlist) objfile.Entry {
	switch {
	case n.is(symbolUndefined) && n.raw != "":
		return t.named(n.raw)
	case !n.is(symbolInSection) || t.sectionAt(n.value) < 0:
		return objfile.HeaderEntry
	}
	return objfile.Entry{Owner: n.value}
}

func (t *tableReader) symbolTable() {
	functions := map[uint64]uint64{} // by the address of their exception table, which has a symbol
	for _, table := range t.handlers {
		functions[table.Address] = table.Function
	}
	owner := objfile.HeaderEntry
	for i, n := range t.nlists() {
		if function, ok := functions[n.value]; ok {
			n.value = function
		}
		switch {
		case n.kind == stabFunction && n.raw == "", n.kind == stabEndFunction: // these end the one before
		case n.kind == stabBeginFunction, n.kind == stabFunction, n.kind == stabStatic:
			owner = objfile.Entry{Owner: n.value}
		case n.kind == stabGlobal:
			owner = t.named(n.raw)
		default:
			owner = t.ownerOf(&n)
		}
		t.to.AddWithin(t.symtab, i*t.symbolSize(), (i+1)*t.symbolSize(), owner)
		if n.raw != "" {
			t.to.AddWithin(t.strtab, int(n.nameOffset), int(n.nameOffset)+len(n.raw)+1, owner)
		}
	}
	if len(t.strtab.Data) > 1 && t.strtab.Data[0] == ' ' { // the linker gives this name to nameless symbols
		t.to.AddWithin(t.strtab, 0, 2, objfile.HeaderEntry)
	}
}

// indirectTables reads the stubs and pointer tables, whose slots the indirect symbols name.
func (t *tableReader) indirectTables() error {
	budget := t.NameBudget()
	for i, header := range t.headers {
		size := t.PointerSize
		switch header.kind {
		case sectionStubs:
			size = int(header.stubSize)
		case sectionPointers, sectionLazyPointers, sectionLazyDylibPointers, sectionThreadLocalPointers:
		default:
			continue
		}
		table := t.ExtentOf(&t.Sections[i])
		c := t.cursor(t.indirect)
		c.Seek(4 * uint64(header.firstIndirect))
		for pos := 0; size > 0 && size <= len(table.Data)-pos && c.Len() >= 4; pos += size {
			owner := objfile.SharedEntry // the slot of a local symbol has no name
			if index := c.U32(); uint64(index) < uint64(t.symbolCount()) {
				n := t.symbol(int(index))
				if err := budget.Spend(len(n.raw)); err != nil {
					return err
				}
				owner = t.ownerOf(&n)
			}
			t.to.AddWithin(table, pos, pos+size, owner)
			t.to.AddWithin(t.indirect, c.Pos()-4, c.Pos(), owner)
			if header.kind == sectionLazyPointers {
				t.stubHelper(t.Sections[i].Address+uint64(pos), owner)
			}
		}
	}
	return nil
}

// stubHelper finds the code that a lazy pointer leads to until it is bound.
func (t *tableReader) stubHelper(pointer uint64, owner objfile.Entry) {
	var header, size int
	switch t.cpu {
	case macho.CpuAmd64:
		header, size = 16, 10
	case macho.CpuArm64:
		header, size = 24, 12
	default:
		return
	}
	target := t.loaded.Pointer(pointer)
	if s := t.Section("__stub_helper"); s != nil && target-s.Address < uint64(s.Size) {
		pos := int(target - s.Address)
		t.to.AddWithin(t.ExtentOf(s), pos, pos+size, owner)
		if pos == header {
			t.to.AddWithin(t.ExtentOf(s), 0, header, objfile.SharedEntry)
		}
	}
}

// exportTrie gives a name the nodes that only it needs. Common prefixes are shared.
func (t *tableReader) exportTrie() {
	_ = t.walkExports(func(node *exportNode) { // Symbols has warned of any error
		owner := objfile.SharedEntry
		switch {
		case node.reexport:
			owner = t.named(string(node.name))
		case node.defined && t.sectionAt(node.address) >= 0:
			owner = objfile.Entry{Owner: node.address}
		case node.leaf:
			owner = objfile.HeaderEntry
		}
		t.to.AddWithin(t.exports, node.from, node.to, owner)
		if !node.leaf {
			owner = objfile.SharedEntry
		}
		t.to.AddWithin(t.exports, node.edgeFrom, node.edgeTo, owner)
	})
}

// addressTables reads the tables whose entries simply start with an address.
func (t *tableReader) addressTables() {
	t.walkFunctionStarts(func(address uint64, _ bool, from, to int) {
		t.to.AddWithin(t.functionStarts, from, to, objfile.Entry{Owner: address})
	})
	each := func(table objfile.Extent, size, width int, base uint64) {
		for c := t.cursor(table); c.Len() >= size; c.Skip(uint64(size - width)) {
			from := c.Pos()
			t.to.AddWithin(table, from, from+size, objfile.Entry{Owner: base + c.Uint(width)})
		}
	}
	each(t.dataInCode, 8, 4, t.BaseAddress)
	each(t.ExtentOf(t.Section("__compact_unwind")), 3*t.PointerSize+8, t.PointerSize, t.shift)
	for i, header := range t.headers {
		if s := &t.Sections[i]; s.Loaded {
			each(header.relocations, 8, 4, s.Address)
		}
	}
}
