package pclntab

import (
	"bytes"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// Metadata gives the bytes of the Go runtime's tables to the functions and
// types that they describe. [Reader] reports a table that cannot be read.
func Metadata(b *objfile.Binary, to *objfile.Metadata) {
	t, _ := open(b)
	if t == nil {
		return
	}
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

	c := &claimer{table: t, entries: slices.Concat(append(parts, to.Entries)...)}
	for i := range uint64(t.count) {
		row := t.functions.from(8 * i).first(8)
		entry, _ := t.uint32At(row.data, 0)
		c.serves(row, t.textAddress(entry))
	}
	c.headers(t.header)
	c.headers(t.functions.from(8 * uint64(t.count)).first(4))
	for slots := t.unitFiles; len(slots.data) >= 4; slots = slots.from(4) {
		if offset, _ := t.uint32At(slots.data, 0); offset == none { // a file whose code was all dropped
			c.headers(slots.first(4))
		}
	}
	t.objects(c.serves)
	to.Entries = c.entries
}

// tableIndex is what one must know of all functions to find the bytes of each.
type tableIndex struct {
	outlined   map[uint32]bool // the names of functions that have code of their own
	dataStarts []uint64        // sorted addresses of function data, which has no sizes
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

// claimer collects entries. The linker stores equal tables once, and those end up shared.
type claimer struct {
	*table
	*tableIndex
	entries []objfile.Entry
	steps   steps
	calls   []inlinedCall
	seen    []uint32
}

func (c *claimer) serves(r region, owner uint64) {
	if len(r.data) > 0 {
		c.entries = append(c.entries, objfile.Entry{FileOffset: r.offset, Size: int64(len(r.data)), Owner: owner})
	}
}

func (c *claimer) headers(r region) {
	c.entries = append(c.entries, objfile.Entry{FileOffset: r.offset, Size: int64(len(r.data)), Kind: format.RangeHeaders})
}

// text returns the zero-ended string at an offset of r.
func text(r region, offset uint32) region {
	r = r.from(uint64(offset))
	return r.first(uint64(bytes.IndexByte(r.data, 0) + 1))
}

func (c *claimer) claimFunction(f *function) {
	c.serves(f.record, f.address)
	c.serves(text(c.names, f.name), f.address)
	c.claimValues(f, f.frameSizes)
	c.claimValues(f, f.lines)
	for i := uint64(0); i < uint64(len(f.values)); i += 4 {
		offset, _ := c.uint32At(f.values, i)
		c.claimValues(f, offset)
	}

	c.claimValues(f, f.files)
	c.seen = c.seen[:0]
	for _, s := range c.steps {
		c.seen = append(c.seen, uint32(s.value))
	}
	for _, file := range c.distinct() {
		if offset := c.fileOffset(f, int32(file)); offset != none {
			c.serves(c.unitFiles.from(4*(uint64(f.unit)+uint64(file))).first(4), f.address)
			c.serves(text(c.files, offset), f.address)
		}
	}

	c.steps, c.calls = c.inlineTree(c.steps[:0], c.calls[:0], f)
	c.seen = c.seen[:0]
	for _, call := range c.calls {
		c.seen = append(c.seen, call.name)
	}
	for _, name := range c.distinct() {
		if !c.outlined[name] {
			c.serves(text(c.names, name), f.address)
		}
	}
	for kind := range len(f.data) / 4 {
		c.claimData(f, kind)
	}
}

func (c *claimer) distinct() []uint32 {
	slices.Sort(c.seen)
	return slices.Compact(c.seen)
}

// claimValues leaves the table in c.steps.
func (c *claimer) claimValues(f *function, offset uint32) {
	var size int
	c.steps, size = c.decode(c.steps[:0], f, offset)
	c.serves(c.values.from(uint64(offset)).first(uint64(size)), f.address)
}

// claimData takes function data up to where the next starts. Before Go 1.26
// other things lie in between, so it takes less where the data tells its size.
func (c *claimer) claimData(f *function, kind int) {
	r := c.dataOf(f, kind)
	if len(r.data) == 0 {
		return
	}
	size := uint64(64) // more than the small kinds need, should one come last
	data := c.cursor(r)
	switch kind {
	case dataArgumentMaps, dataLocalMaps:
		size = 8 + uint64(data.U32())*((uint64(data.U32())+7)/8)
	case dataStackObjects:
		size = c.words(1) + 16*data.Uint(c.PointerSize)
	case dataInlineTree:
		size = uint64(len(c.calls)) * c.inlinedCallSize()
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
	c.serves(r.first(size), f.address)
}
