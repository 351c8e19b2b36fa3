package pclntab

import (
	"math"
	"sort"

	"github.com/binsize/binsize/internal/base/cursor"
)

const (
	// noOffset marks a file or function data that does not exist.
	noOffset = math.MaxUint32

	// indexEntrySize is the size of the runtime's functab: the offsets of a function's code and of its record.
	indexEntrySize = 8

	valuesInlineIndex = 2 // PCDATA_InlTreeIndex
)

// The kinds of function data, which internal/abi calls FUNCDATA_*.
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
	room    uint64 // the distance to the next function
	name    uint32 // offset in names
	unit    uint32 // index of its compile unit's first entry in unitFiles
	// Offsets in values, of the tables that give each instruction's frame size, file and line.
	frameSizes, files, lines uint32
	// These are arrays of 32-bit offsets, in the table's values and in its funcData.
	values, data []byte
	record       chunk
}

// function reads the i-th function, and reports whether it is intact.
func (t *table) function(i int) (function, bool) {
	c := t.cursor(t.functions.from(indexEntrySize * uint64(i)))
	entry := c.U32()
	record := t.functions.from(uint64(c.U32()))
	next := c.U32()
	f := function{address: t.textAddress(entry), room: uint64(next-entry) << t.shift}
	c = t.cursor(record)
	entryInRecord := c.U32()
	f.name = c.U32()
	c.Skip(8) // the size of the arguments, and where deferred calls return
	f.frameSizes, f.files, f.lines = c.U32(), c.U32(), c.U32()
	valuesCount := c.U32()
	f.unit = c.U32()
	if t.magic == magic120 {
		c.Skip(4) // first line
	}
	c.Skip(3) // id and flags
	dataCount := c.U8()
	f.values, f.data = c.Bytes(4*uint64(valuesCount)), c.Bytes(4*uint64(dataCount))
	f.record = record.first(uint64(c.Pos()))
	return f, c.Err() == nil && entryInRecord == entry && next >= entry && valuesCount <= math.MaxUint8
}

func (t *table) name(offset uint32) string { return cursor.StringAt(t.names.data, uint64(offset)) }

// fileOffset returns the offset in files of the name of a file that f uses, or noOffset.
func (t *table) fileOffset(f *function, file int32) uint32 {
	if offset, ok := t.uint32At(t.unitFiles.data, 4*(uint64(f.unit)+uint64(file))); ok && file >= 0 {
		return offset
	}
	return noOffset
}

func (t *table) fileName(f *function, file int32) string {
	return cursor.StringAt(t.files.data, uint64(t.fileOffset(f, file)))
}

// dataOf returns the function data of a kind. Its size is not stored, so the result runs to the end of the section.
func (t *table) dataOf(f *function, kind int) chunk {
	if offset, ok := t.uint32At(f.data, 4*uint64(kind)); ok && offset != noOffset {
		return t.funcData.from(uint64(offset))
	}
	return chunk{}
}

// step gives a value to the instructions from the end of the previous step up to end, an offset in their function.
type step struct {
	end   uint32
	value int32
}

// steps is a decoded table of values by instruction.
type steps []step

// decode appends to dst the table at an offset in values, and returns its encoded size.
// Each step is two varints: the zigzag-encoded change of the value, and a number of instructions.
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
	site uint32 // the offset of an instruction whose file and line are those of the call
}

func (t *table) inlinedCallSize() uint64 {
	if t.magic == magic118 {
		return 20
	}
	return 16
}

// inlineTree appends to indexes the inlined call that each instruction belongs to,
// and appends those calls to calls. Their number is not stored. But each call has at
// least one instruction, if only the site of a call within it, so the highest index gives it.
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
		entry.Skip(4) // the function's id, and padding
		if t.magic == magic118 {
			entry.Skip(8) // the file and line, which the site gives too
		}
		calls = append(calls, inlinedCall{name: entry.U32(), site: entry.U32()})
	}
	return indexes, calls
}
