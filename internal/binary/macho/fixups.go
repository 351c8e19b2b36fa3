package macho

// What dyld patches at load: the opcodes of <mach-o/loader.h>, and the chains
// of <mach-o/fixup-chains.h> that have replaced them.

import (
	"fmt"
	"math"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// The opcodes of rebase info, which are the high four bits of a byte. The low four are an immediate operand.
const (
	rebaseDone = iota
	rebaseSetType
	rebaseSetSegmentAndOffset
	rebaseAddOffset
	rebaseAddScaledImmediate
	rebaseImmediateTimes
	rebaseTimes
	rebaseAndAddOffset
	rebaseTimesSkipping
)

// The opcodes of binding info, which have the same layout.
const (
	bindDone = iota
	bindSetLibraryImmediate
	bindSetLibrary
	bindSetSpecialLibrary
	bindSetSymbol
	bindSetType
	bindSetAddend
	bindSetSegmentAndOffset
	bindAddOffset
	bindOnce
	bindAndAddOffset
	bindAndAddScaledImmediate
	bindTimesSkipping
	bindThreaded // used on early arm64e
)

// rebaseInfo gives each run of opcodes to the data that it patches.
func (t *tableReader) rebaseInfo() error {
	c := t.cursor(t.rebases)
	var address uint64
	width := uint64(t.PointerSize)
	budget := uint64(len(t.image)) / width
	for from := 0; c.Len() > 0; {
		op := c.U8()
		immediate := uint64(op & 0x0f)
		var count, skip uint64
		switch op >> 4 {
		case rebaseDone:
			return nil
		case rebaseSetType:
		case rebaseSetSegmentAndOffset:
			if immediate >= uint64(len(t.segments)) {
				c.Failf("there is no segment %d", immediate)
				break
			}
			address = t.segments[immediate].Address + c.ULEB()
		case rebaseAddOffset:
			address += c.ULEB()
		case rebaseAddScaledImmediate:
			address += immediate * width
		case rebaseImmediateTimes:
			count = immediate
		case rebaseTimes:
			count = c.ULEB()
		case rebaseAndAddOffset:
			count, skip = 1, c.ULEB()
		case rebaseTimesSkipping:
			count, skip = c.ULEB(), c.ULEB()
		default:
			c.Failf("opcode %#x is unknown", op)
		}
		if count > budget {
			c.Failf("it patches more pointers than the file has room for")
		} else if count > 0 {
			budget -= count
			// If the first and the last have different owners, the bytes are shared.
			t.to.AddWithin(t.rebases, from, c.Pos(), objfile.Entry{Owner: address})
			t.to.AddWithin(t.rebases, from, c.Pos(), objfile.Entry{Owner: address + (count-1)*(width+skip)})
			address, from = t.rebase(address, count, width+skip), c.Pos()
		}
	}
	return c.Err()
}

// rebase records count pointers that lie stride bytes apart, and returns the address after them.
func (t *tableReader) rebase(address, count, stride uint64) (next uint64) {
	for range count {
		if target := t.loaded.Pointer(address); target != 0 {
			t.to.Pointers = append(t.to.Pointers, objfile.Pointer{From: address, To: target})
		}
		address += stride
	}
	return address
}

// bindInfo gives each run of opcodes to the symbol that it binds.
func (t *tableReader) bindInfo(table objfile.Extent) error {
	c := t.cursor(table)
	owner := objfile.HeaderEntry
	var address uint64
	width := uint64(t.PointerSize)
	budget := uint64(len(t.image)) / width
	for from := 0; c.Len() > 0; {
		op := c.U8()
		switch op >> 4 {
		case bindDone:
			// This opcode is a zero byte. It ends each lazy binding, and also pads the table.
			endsRun := from != c.Pos()-1
			endsLazyBinding := table.Offset == t.lazyBinds.Offset && from > 0 && table.Data[from-1] != 0
			if endsRun || endsLazyBinding {
				t.to.AddWithin(table, from, c.Pos(), owner)
			}
			from = c.Pos()
		case bindSetLibraryImmediate, bindSetSpecialLibrary, bindSetType:
		case bindSetLibrary, bindSetAddend:
			c.ULEB()
		case bindSetSegmentAndOffset:
			address = c.ULEB()
			if segment := int(op & 0x0f); segment < len(t.segments) {
				address += t.segments[segment].Address
			}
		case bindAddOffset:
			address += c.ULEB()
		case bindSetSymbol:
			const overridesWeak = 0x08 // such a symbol is only announced, and no binding follows
			owner = t.named(c.CString())
			if op&overridesWeak != 0 {
				t.to.AddWithin(table, from, c.Pos(), owner)
				from = c.Pos()
			}
		case bindOnce, bindAndAddOffset, bindAndAddScaledImmediate, bindTimesSkipping:
			count, skip := readBindOperands(&c, op, width)
			count = min(count, budget)
			budget -= count
			for range count {
				t.addBoundPointer(address, owner)
				address += width + skip
			}
			t.to.AddWithin(table, from, c.Pos(), owner)
			from = c.Pos()
		case bindThreaded:
			if op&0x0f == 0 {
				c.ULEB()
			}
		default:
			c.Failf("opcode %#x is unknown", op)
		}
	}
	return c.Err()
}

// readBindOperands returns how many pointers an opcode binds, and how many bytes it skips after each.
func readBindOperands(c *cursor.Cursor, op uint8, width uint64) (count, skip uint64) {
	switch op >> 4 {
	case bindAndAddOffset:
		return 1, c.ULEB()
	case bindAndAddScaledImmediate:
		return 1, uint64(op&0x0f) * width
	case bindTimesSkipping:
		return c.ULEB(), c.ULEB()
	}
	return 1, 0
}

// chainedFixups gives each import its entry and its name, and records the pointers of the chains.
func (t *tableReader) chainedFixups() error {
	if t.fixups.Size() == 0 {
		return nil
	}
	c := t.cursor(t.fixups)
	version, starts, imports, names := c.U32(), c.U32(), c.U32(), c.U32()
	count, importFormat, nameFormat := c.U32(), c.U32(), c.U32()
	if version != 0 || importFormat < 1 || importFormat > 3 || nameFormat != 0 {
		return fmt.Errorf("version %d with import format %d and name format %d is not supported", version, importFormat, nameFormat)
	}
	t.to.AddWithin(t.fixups, 0, int(imports), objfile.HeaderEntry)
	c.Seek(uint64(imports))
	size := 2 << importFormat // 4, 8 or 16 bytes
	nameBudget := t.NameBudget()
	for range c.Count(uint64(count), size) {
		entry := c.Sub(uint64(size))
		offset := entry.U32() >> 9
		if importFormat == 3 {
			offset = entry.U32()
		}
		at := uint64(names) + uint64(offset)
		name, err := nameBudget.StringAt(t.fixups.Data, at)
		if err != nil {
			return err
		}
		t.boundNames = append(t.boundNames, name)
		if name != "" {
			t.to.AddWithin(t.fixups, c.Pos()-size, c.Pos(), t.named(name))
			t.to.AddWithin(t.fixups, int(at), int(at)+len(name)+1, t.named(name))
		}
	}
	c.Seek(uint64(starts))
	budget := len(t.image) / 4
	for range c.Count(uint64(c.U32()), 4) {
		if offset := c.U32(); offset != 0 {
			segment := t.cursor(t.fixups)
			segment.Seek(uint64(starts) + uint64(offset))
			t.segmentChains(&segment, &budget)
			if segment.Err() != nil {
				return segment.Err()
			}
		}
	}
	return c.Err()
}

// segmentChains follows the chain of each page. Each page and each link uses up one
// unit of the budget, which bounds the work on a damaged file.
func (t *tableReader) segmentChains(c *cursor.Cursor, budget *int) {
	const noChain = 0x8000 // also set where a page has several, which only 32-bit formats need
	c.Skip(4)
	pageSize, pointerFormat, address := uint64(c.U16()), c.U16(), t.BaseAddress+c.U64()
	c.Skip(4)
	for page := range uint64(c.Count(uint64(c.U16()), 2)) {
		offset := uint64(c.U16())
		*budget--
		for ; offset&noChain == 0 && offset < pageSize && *budget >= 0; *budget-- {
			at := address + page*pageSize + offset
			word := t.loaded.Pointer(at)
			target, rebase, next := chainedPointer(pointerFormat, word, t.BaseAddress)
			if rebase {
				t.to.Pointers = append(t.to.Pointers, objfile.Pointer{From: at, To: target})
			} else if ordinal := chainedOrdinal(pointerFormat, word); ordinal < len(t.boundNames) && t.boundNames[ordinal] != "" {
				t.addBoundPointer(at, t.named(t.boundNames[ordinal]))
			}
			if next == 0 {
				break
			}
			offset += next
		}
		if *budget < 0 {
			c.Failf("it patches more pointers than the file has room for")
			return
		}
	}
}

// The formats of the pointers in a chain (DYLD_CHAINED_PTR_*).
const (
	chainArm64e       = 1
	chainPlain        = 2
	chainPlainOffset  = 6
	chainArm64eKernel = 7
	chainArm64eUser   = 9
	chainArm64eUser24 = 12
)

// chainedOrdinal returns the number of the import that a link of a chain is bound to.
func chainedOrdinal(pointerFormat uint16, word uint64) int {
	switch pointerFormat {
	case chainPlain, chainPlainOffset, chainArm64eUser24:
		return int(word & 0xffffff)
	case chainArm64e, chainArm64eKernel, chainArm64eUser:
		return int(word & 0xffff)
	}
	return math.MaxInt
}

// chainedPointer decodes a link of a chain: where it points unless it is bound
// by name, and how many bytes on the next link is. An unknown format ends the chain.
func chainedPointer(pointerFormat uint16, word, base uint64) (target uint64, rebase bool, next uint64) {
	bits := func(from, count uint) uint64 { return word >> from & (1<<count - 1) }
	switch pointerFormat {
	case chainPlain:
		return bits(0, 36), bits(63, 1) == 0, 4 * bits(51, 12)
	case chainPlainOffset:
		return base + bits(0, 36), bits(63, 1) == 0, 4 * bits(51, 12)
	case chainArm64e, chainArm64eKernel, chainArm64eUser, chainArm64eUser24:
		target, next = base+bits(0, 43), 8*bits(51, 11)
		if signed := bits(63, 1) != 0; signed {
			target = base + bits(0, 32)
		} else if pointerFormat == chainArm64e {
			target = bits(0, 43)
		}
		if pointerFormat == chainArm64eKernel {
			next /= 2
		}
		return target, bits(62, 1) == 0, next
	}
	return 0, false, 0
}
