package pe

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
)

// The data that follows a handler's address in an unwind record is private to that
// handler, and the image need not name the handler. So each of the three layouts that
// Microsoft's compiler writes is tried, and counts only if all its addresses fit.

// handlerReader finds what the data of exception handlers refers to: funclets, destructors, filters and type descriptors.
type handlerReader struct {
	*imageFile
	targets []uint32
	fits    bool
	// budget is how many more entries may be read. Functions can share their tables, so nothing else bounds the work.
	budget int
}

// read returns the RVAs that the handler data at a file offset names. The result is valid until the next call.
func (r *handlerReader) read(offset int64) []uint32 {
	data := cursor.Little(r.bin.Data)
	data.Seek(uint64(offset))
	first := data.U32()
	info := r.at(first)
	r.targets, r.fits = r.targets[:0], true
	switch {
	case info.Err() != nil || r.isCode(first):
		r.scopeTable(&data, first)
	case isFuncInfo3(info):
		r.funcInfo3(&info)
	default:
		r.funcInfo4(&info)
	}
	if !r.fits {
		return nil
	}
	return r.targets
}

func (r *handlerReader) isCode(rva uint32) bool {
	part := r.partOf(rva)
	return part != format.None && r.bin.Sections[part].Kind == format.SectionCode
}

// code records the RVA of a function, which may be 0 for none.
func (r *handlerReader) code(rva uint32) {
	if rva != 0 {
		r.targets, r.fits = append(r.targets, rva), r.fits && r.isCode(rva)
	}
}

// typeDescriptor records the RVA of the type that a clause catches, which is 0 if it catches all.
func (r *handlerReader) typeDescriptor(rva uint32) {
	if rva != 0 {
		r.targets, r.fits = append(r.targets, rva), r.fits && r.partOf(rva) != format.None
	}
}

// each calls entry for count entries at c, as long as they fit.
func (r *handlerReader) each(c *cursor.Cursor, count uint32, entry func()) {
	for ; count > 0 && r.fits; count-- {
		entry()
		r.budget--
		r.fits = r.fits && c.Err() == nil && r.budget > 0
	}
}

// scopeTable reads the data of __C_specific_handler, for __try blocks.
func (r *handlerReader) scopeTable(c *cursor.Cursor, count uint32) {
	const alwaysHandle = 1 // in place of a filter
	r.each(c, count, func() {
		begin, end, filter := c.U32(), c.U32(), c.U32()
		c.U32() // where the function continues
		r.fits = r.isCode(begin) && begin <= end
		if filter != alwaysHandle {
			r.code(filter)
		}
	})
}

func isFuncInfo3(c cursor.Cursor) bool {
	const firstMagic, versions, magicMask = 0x19930520, 3, 1<<29 - 1
	return c.U32()&magicMask-firstMagic < versions
}

// funcInfo3 reads the data of __CxxFrameHandler3, whose fields all have 32 bits.
func (r *handlerReader) funcInfo3(c *cursor.Cursor) {
	c.U32() // the magic number
	stateCount, states := c.U32(), r.at(c.U32())
	blockCount, blocks := c.U32(), r.at(c.U32())
	r.each(&states, stateCount, func() {
		states.U32() // the next state
		r.code(states.U32())
	})
	r.each(&blocks, blockCount, func() {
		blocks.Skip(12) // three states
		clauseCount, clauses := blocks.U32(), r.at(blocks.U32())
		r.each(&clauses, clauseCount, func() {
			clauses.U32() // flags
			r.typeDescriptor(clauses.U32())
			clauses.U32() // the caught object's offset in the frame
			r.code(clauses.U32())
			clauses.Skip(uint64(r.bin.PointerSize - 4)) // In a 64-bit image, the frame's offset follows.
		})
	})
}

// funcInfo4 reads the data of __CxxFrameHandler4, which has optional fields and compressed numbers.
func (r *handlerReader) funcInfo4(c *cursor.Cursor) {
	const hasOptimizerFlags, hasStates, hasBlocks, reserved = 0x04, 0x08, 0x10, 0x80
	const noAction, funclet = 0, 3 // The other two kinds of action are a destructor with its object's offset.
	flags := c.U8()
	r.fits = flags&reserved == 0
	if flags&hasOptimizerFlags != 0 {
		compressed(c)
	}
	if flags&hasStates != 0 {
		states := r.at(c.U32())
		r.each(&states, compressed(&states), func() {
			kind := compressed(&states) & 3
			if kind != noAction {
				r.code(states.U32())
			}
			if kind != noAction && kind != funclet {
				compressed(&states)
			}
		})
	}
	if flags&hasBlocks != 0 {
		blocks := r.at(c.U32())
		r.each(&blocks, compressed(&blocks), func() {
			for range 3 { // states
				compressed(&blocks)
			}
			clauses := r.at(blocks.U32())
			r.each(&clauses, compressed(&clauses), func() { r.catchClause4(&clauses) })
		})
	}
}

func (r *handlerReader) catchClause4(c *cursor.Cursor) {
	const hasQualifiers, hasType, hasObject, continuesAtRVA = 1, 2, 4, 8
	flags := c.U8()
	if flags&hasQualifiers != 0 {
		compressed(c)
	}
	if flags&hasType != 0 {
		r.typeDescriptor(c.U32())
	}
	if flags&hasObject != 0 {
		compressed(c)
	}
	r.code(c.U32())
	for range flags >> 4 & 3 { // the places where the function continues
		if flags&continuesAtRVA != 0 {
			c.U32()
		} else {
			compressed(c)
		}
	}
}

// compressed reads a number of 1 to 5 bytes. Each low bit that is set in the first byte adds one byte.
func compressed(c *cursor.Cursor) uint32 {
	value := uint32(c.U8())
	if value&15 == 15 {
		return c.U32()
	}
	length := 1
	for ; value>>(length-1)&1 == 1; length++ {
		value |= uint32(c.U8()) << (8 * length)
	}
	return value >> length
}
