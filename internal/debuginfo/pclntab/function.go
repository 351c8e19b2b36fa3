package pclntab

import (
	"math"
	"sort"

	"github.com/binsize/binsize/internal/base/cursor"
)

const (
	// none is the offset of a file or of function data that does not exist.
	none = math.MaxUint32

	valuesInlineIndex = 2 // PCDATA_InlTreeIndex
)

// The kinds of function data.
const (
	dataArgumentMaps = iota
	dataLocalMaps
	dataStackObjects
	dataInlineTree
	dataDefers
	dataArguments
	dataArgumentLiveness
	dataWrapped
)

// function is the runtime's _func.
type function struct {
	address uint64
	room    uint64 // up to the next function
	name    uint32 // offset in names
	unit    uint32 // index of its compile unit's first entry in unitFiles
	// Offsets in values, of the tables that give each instruction's frame size, file and line.
	frameSizes, files, lines uint32
	// Arrays of offsets, in values and in funcData.
	values, data []byte
	record       region
}

// function reads the i-th function, and reports whether it is intact.
func (t *table) function(i int) (function, bool) {
	c := t.cursor(t.functions.from(8 * uint64(i)))
	entry, record, next := c.U32(), t.functions.from(uint64(c.U32())), c.U32()
	f := function{address: t.textAddress(entry), room: uint64(next - entry)}
	c = t.cursor(record)
	repeated := c.U32()
	f.name = c.U32()
	c.Skip(8) // the size of the arguments, and where deferred calls return
	f.frameSizes, f.files, f.lines = c.U32(), c.U32(), c.U32()
	values := c.U32()
	f.unit = c.U32()
	if t.magic == magic120 {
		c.Skip(4) // first line
	}
	c.Skip(3) // id and flags
	data := c.U8()
	f.values, f.data = c.Bytes(4*uint64(values)), c.Bytes(4*uint64(data))
	f.record = record.first(uint64(c.Pos()))
	return f, c.Err() == nil && repeated == entry && next >= entry && values <= math.MaxUint8
}

func (t *table) name(offset uint32) string { return cursor.StringAt(t.names.data, uint64(offset)) }

// fileOffset returns where in files the name of one of a function's files is, or none.
func (t *table) fileOffset(f *function, file int32) uint32 {
	if offset, ok := t.uint32At(t.unitFiles.data, 4*(uint64(f.unit)+uint64(file))); ok && file >= 0 {
		return offset
	}
	return none
}

func (t *table) fileName(f *function, file int32) string {
	return cursor.StringAt(t.files.data, uint64(t.fileOffset(f, file)))
}

// dataOf returns the function data of a kind, and whatever follows it.
func (t *table) dataOf(f *function, kind int) region {
	if offset, ok := t.uint32At(f.data, 4*uint64(kind)); ok && offset != none {
		return t.funcData.from(uint64(offset))
	}
	return region{}
}

// step gives a value to the instructions up to an offset in their function.
type step struct {
	end   uint32
	value int32
}

// steps is a decoded table of values by instruction.
type steps []step

// decode appends the table at an offset of values to dst, and returns its size in
// bytes. Each step is a change of value in zigzag form, and a number of instructions.
func (t *table) decode(dst steps, f *function, offset uint32) (steps, int) {
	if offset == 0 {
		return dst, 0
	}
	c := t.cursor(t.values.from(uint64(offset)))
	value, end := int32(-1), uint64(0)
	for {
		change := uint32(c.ULEB())
		if change == 0 && end > 0 {
			return dst, c.Pos()
		}
		value += int32(-(change & 1) ^ change>>1)
		length := uint64(uint32(c.ULEB())) * t.quantum
		if c.Err() != nil || end+length > f.room || uint64(len(dst)) > f.room {
			return dst, c.Pos()
		}
		end += length
		dst = append(dst, step{uint32(end), value})
	}
}

// at returns the value for an instruction, or -1.
func (s steps) at(offset uint32) int32 {
	if i := sort.Search(len(s), func(i int) bool { return s[i].end > offset }); i < len(s) {
		return s[i].value
	}
	return -1
}

// end returns the size of the code that the table covers.
func (s steps) end() uint32 {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1].end
}

// inlinedCall is an entry of a function's inline tree.
type inlinedCall struct {
	name uint32
	site uint32 // offset of an instruction that has the call's position
}

func (t *table) inlinedCallSize() uint64 {
	if t.magic == magic118 {
		return 20
	}
	return 16
}

// inlineTree reads which call each instruction is from, and the calls. A call's
// parent is the one that its site is from, so the highest index gives their number.
func (t *table) inlineTree(indexes steps, calls []inlinedCall, f *function) (steps, []inlinedCall) {
	offset, _ := t.uint32At(f.values, 4*valuesInlineIndex)
	indexes, _ = t.decode(indexes, f, offset)
	count := uint64(0)
	for _, s := range indexes {
		count = max(count, uint64(max(0, int64(s.value)+1)))
	}
	c := t.cursor(t.dataOf(f, dataInlineTree))
	for range c.Count(min(count, f.room), int(t.inlinedCallSize())) {
		entry := c.Sub(t.inlinedCallSize())
		if entry.Skip(4); t.magic == magic118 {
			entry.Skip(8) // the position, which the site gives too
		}
		calls = append(calls, inlinedCall{name: entry.U32(), site: entry.U32()})
	}
	return indexes, calls
}
