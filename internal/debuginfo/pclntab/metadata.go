package pclntab

import (
	"bytes"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// Metadata gives the bytes of the Go runtime's tables to the functions and
// types that they describe, and adds Go's roots and references to the graph. It is silent about a table that cannot be read, since
// the reader from [AddReader] reports that.
func Metadata(b *objfile.Binary, to *objfile.Metadata) {
	t, _ := open(b)
	if t == nil {
		return
	}
	found := t.findings()
	if t.wasm != nil {
		found = t.wasm.translate(found)
	}
	to.Entries = append(found.entries, to.Entries...)
	if g := to.Graph; g != nil {
		g.References = append(g.References, found.references...)
		g.Roots = append(g.Roots, found.roots...)
	}
}

// findings is what the tables add to a binary's metadata.
type findings struct {
	entries    []objfile.Entry
	references []objfile.Reference
	roots      []objfile.Root
}

func (t *table) findings() findings {
	functions := t.intactFunctions()
	index := t.index(functions)
	const batch = 512
	parts := make([][]objfile.Entry, (len(functions)+batch-1)/batch)
	parallel.Batches(len(functions), batch, func(lo, hi int) {
		c := &claimer{table: t, tableIndex: index}
		for i := lo; i < hi; i++ {
			c.claimFunction(&functions[i])
		}
		parts[lo/batch] = c.entries
	})

	c := &claimer{table: t, entries: slices.Concat(parts...)}
	for i := range uint64(t.count) {
		row := t.functions.from(indexEntrySize * i).first(indexEntrySize)
		entry, _ := t.uint32At(row.data, 0)
		c.assign(row, t.textAddress(entry))
	}
	c.headers(t.header)
	c.headers(t.functions.from(indexEntrySize * uint64(t.count)).first(4)) // the end of the last function
	for slots := t.unitFiles; len(slots.data) >= 4; slots = slots.from(4) {
		if offset, _ := t.uint32At(slots.data, 0); offset == noOffset { // the linker dropped all the code of this file
			c.headers(slots.first(4))
		}
	}
	for _, system := range t.fileSystems() {
		for _, f := range system.files {
			c.assign(f.path, f.entry.address)
		}
	}
	_, references := t.objects(c.assign)
	initializers := t.initializers(c.assign)
	return findings{c.entries, references, initializers}
}

// tableIndex has the facts about all functions that are needed to find the bytes of any one.
type tableIndex struct {
	outlined   map[uint32]bool // the name offsets of the functions that are not only inlined
	dataStarts []uint64        // the sorted addresses of all function data, whose sizes are not stored
}

func (t *table) index(functions []function) *tableIndex {
	index := &tableIndex{outlined: make(map[uint32]bool, len(functions)), dataStarts: []uint64{t.buckets}}
	for i := range functions {
		f := &functions[i]
		index.outlined[f.name] = true
		for kind := range len(f.data) / 4 {
			if r := t.dataOf(f, kind); len(r.data) > 0 {
				index.dataStarts = append(index.dataStarts, r.address)
			}
		}
	}
	slices.Sort(index.dataStarts)
	index.dataStarts = slices.Compact(index.dataStarts)
	return index
}

// claimer collects entries. The linker stores equal tables only once, so several
// functions may claim the same bytes, which then count as shared.
type claimer struct {
	*table
	*tableIndex
	entries []objfile.Entry

	// These are buffers that are reused for each function.
	steps steps
	calls []inlinedCall
	ids   []uint32
}

// assign gives the bytes of r to the function or type at the address owner.
func (c *claimer) assign(r chunk, owner uint64) {
	if len(r.data) > 0 {
		c.entries = append(c.entries, objfile.Entry{FileOffset: r.offset, Size: int64(len(r.data)), Owner: owner})
	}
}

func (c *claimer) headers(r chunk) {
	c.entries = append(c.entries, objfile.Entry{FileOffset: r.offset, Size: int64(len(r.data)), Kind: format.RangeHeaders})
}

// cString returns the string at an offset in r, including its terminating zero.
func cString(r chunk, offset uint32) chunk {
	r = r.from(uint64(offset))
	return r.first(uint64(bytes.IndexByte(r.data, 0) + 1))
}

func (c *claimer) claimFunction(f *function) {
	c.assign(f.record, f.address)
	c.assign(cString(c.names, f.name), f.address)
	c.claimValues(f, f.frameSizes)
	c.claimValues(f, f.lines)
	for i := uint64(0); i < uint64(len(f.values)); i += 4 {
		offset, _ := c.uint32At(f.values, i)
		c.claimValues(f, offset)
	}

	c.claimFiles(f)
	c.steps, c.calls = c.inlineTree(c.steps[:0], c.calls[:0], f)
	c.claimInlinedNames(f, c.calls)
	for kind := range len(f.data) / 4 {
		c.claimData(f, kind, len(c.calls))
	}
}

// claimFiles claims the function's table of files, and the entry and name of each file in it.
func (c *claimer) claimFiles(f *function) {
	c.ids = c.ids[:0]
	for _, s := range c.claimValues(f, f.files) {
		c.ids = append(c.ids, uint32(s.value))
	}
	for _, file := range distinct(c.ids) {
		if offset := c.fileOffset(f, int32(file)); offset != noOffset {
			c.assign(c.unitFiles.from(4*(uint64(f.unit)+uint64(file))).first(4), f.address)
			c.assign(cString(c.files, offset), f.address)
		}
	}
}

// claimInlinedNames claims the names of the callees that have no code of their own.
func (c *claimer) claimInlinedNames(f *function, calls []inlinedCall) {
	c.ids = c.ids[:0]
	for _, call := range calls {
		c.ids = append(c.ids, call.name)
	}
	for _, name := range distinct(c.ids) {
		if !c.outlined[name] {
			c.assign(cString(c.names, name), f.address)
		}
	}
}

// distinct removes repeats, in place.
func distinct(ids []uint32) []uint32 {
	slices.Sort(ids)
	return slices.Compact(ids)
}

// claimValues claims the table at an offset in values. It returns the decoded table, which the next call overwrites.
func (c *claimer) claimValues(f *function, offset uint32) steps {
	var size int
	c.steps, size = c.decode(c.steps[:0], f, offset)
	c.assign(c.values.from(uint64(offset)).first(uint64(size)), f.address)
	return c.steps
}

// claimData claims the function data of a kind. That ends at the latest where the next
// function data starts. Before Go 1.26 other things may lie in between, so the size is
// computed from the contents where the kind allows that.
func (c *claimer) claimData(f *function, kind, inlinedCalls int) {
	r := c.dataOf(f, kind)
	if len(r.data) == 0 {
		return
	}
	size := uint64(64) // an upper bound for the other kinds, in case no function data follows
	data := c.cursor(r)
	switch kind {
	case dataArgumentMaps, dataLocalMaps:
		size = 8 + uint64(data.U32())*((uint64(data.U32())+7)/8)
	case dataStackObjects:
		size = c.words(1) + 16*data.Uint(c.PointerSize)
	case dataInlineTree:
		size = uint64(inlinedCalls) * c.inlinedCallSize()
	case dataArguments:
		size = uint64(bytes.IndexByte(r.first(256).data, 0xff) + 1)
	case dataWrapped:
		size = 4
	}
	if next, _ := slices.BinarySearch(c.dataStarts, r.address+1); next < len(c.dataStarts) {
		gap := c.dataStarts[next] - r.address
		if gap < size || kind == dataDefers || kind == dataArgumentLiveness {
			size = gap
		}
	}
	c.assign(r.first(size), f.address)
}
