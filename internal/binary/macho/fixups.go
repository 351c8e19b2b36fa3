package macho

// What dyld patches at load: the opcodes of <mach-o/loader.h>, and the chains
// of <mach-o/fixup-chains.h> that have replaced them.

import (
	"fmt"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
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
		case 0: // done
			return nil
		case 1: // set the type
		case 2:
			if immediate >= uint64(len(t.segments)) {
				c.Failf("there is no segment %d", immediate)
				break
			}
			address = t.segments[immediate].Address + c.ULEB()
		case 3:
			address += c.ULEB()
		case 4:
			address += immediate * width
		case 5:
			count = immediate
		case 6:
			count = c.ULEB()
		case 7:
			count, skip = 1, c.ULEB()
		case 8:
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
	for from := 0; c.Len() > 0; {
		op := c.U8()
		switch op >> 4 {
		case 0: // done; lazy bindings have one each, and the table is padded with them
			if from != c.Pos()-1 || table.Offset == t.lazyBinds.Offset && from > 0 && table.Data[from-1] != 0 {
				t.to.AddWithin(table, from, c.Pos(), owner)
			}
			from = c.Pos()
		case 1, 3, 5: // set the library or the type
		case 2, 6, 7, 8: // set the library, the addend or the address
			c.ULEB()
		case 4:
			if owner = t.named(c.CString()); op&0x08 != 0 { // overrides a weak definition, and binds nothing
				t.to.AddWithin(table, from, c.Pos(), owner)
				from = c.Pos()
			}
		case 9, 10, 11, 12: // bind, with no, one, no and two operands
			for range [...]int{0, 1, 0, 2}[op>>4-9] {
				c.ULEB()
			}
			t.to.AddWithin(table, from, c.Pos(), owner)
			from = c.Pos()
		case 13: // threaded binding on early arm64e
			if op&0x0f == 0 {
				c.ULEB()
			}
		default:
			c.Failf("opcode %#x is unknown", op)
		}
	}
	return c.Err()
}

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
	size := 2 << importFormat
	for range c.Count(uint64(count), size) {
		entry := c.Sub(uint64(size))
		offset := entry.U32() >> 9
		if importFormat == 3 {
			offset = entry.U32()
		}
		at := uint64(names) + uint64(offset)
		if name := cursor.StringAt(t.fixups.Data, at); name != "" {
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
			if t.segmentChains(&segment, &budget); segment.Err() != nil {
				return segment.Err()
			}
		}
	}
	return c.Err()
}

// segmentChains follows the chain of each page. Pages and links both use up the budget.
func (t *tableReader) segmentChains(c *cursor.Cursor, budget *int) {
	const noChain = 0x8000 // also set where a page has several, which only 32-bit formats need
	c.Skip(4)
	pageSize, pointerFormat, address := uint64(c.U16()), c.U16(), t.BaseAddress+c.U64()
	c.Skip(4)
	for page := range uint64(c.Count(uint64(c.U16()), 2)) {
		offset := uint64(c.U16())
		for *budget--; offset&noChain == 0 && offset < pageSize && *budget >= 0; *budget-- {
			at := address + page*pageSize + offset
			target, rebase, next := chainedPointer(pointerFormat, t.loaded.Pointer(at), t.BaseAddress)
			if rebase {
				t.to.Pointers = append(t.to.Pointers, objfile.Pointer{From: at, To: target})
			}
			if offset += next; next == 0 {
				break
			}
		}
		if *budget < 0 {
			c.Failf("it patches more pointers than the file has room for")
			return
		}
	}
}

// chainedPointer decodes a link of a chain: where it points unless it is bound
// by name, and how many bytes on the next link is. An unknown format ends the chain.
func chainedPointer(pointerFormat uint16, word, base uint64) (target uint64, rebase bool, next uint64) {
	bits := func(from, count uint) uint64 { return word >> from & (1<<count - 1) }
	const arm64e, plain, plainOffset, arm64eKernel, arm64eUser, arm64eUser24 = 1, 2, 6, 7, 9, 12
	switch pointerFormat {
	case plain:
		return bits(0, 36), bits(63, 1) == 0, 4 * bits(51, 12)
	case plainOffset:
		return base + bits(0, 36), bits(63, 1) == 0, 4 * bits(51, 12)
	case arm64e, arm64eKernel, arm64eUser, arm64eUser24:
		target, next = base+bits(0, 43), 8*bits(51, 11)
		if signed := bits(63, 1) != 0; signed {
			target = base + bits(0, 32)
		} else if pointerFormat == arm64e {
			target = bits(0, 43)
		}
		if pointerFormat == arm64eKernel {
			next /= 2
		}
		return target, bits(62, 1) == 0, next
	}
	return 0, false, 0
}
